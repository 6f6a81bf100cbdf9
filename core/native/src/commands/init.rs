//! `init`: checks that everything a plan needs is at hand, and remembers where to look. It downloads nothing.

use std::collections::BTreeMap;
use std::rc::Rc;

use yuba_engine::config::is_config_file;
use yuba_engine::{Backend, Config, ProviderSource, State, VersionConstraints};
use yuba_lang::eval::Constant;
use yuba_lang::syntax::parse_file;
use yuba_lang::{Diagnostic, Diagnostics, Folder, evaluate};
use yuba_value::{Str, Type, Value, convert};

use crate::arguments::grammar::Init;
use crate::plugin::{LOCK_FILE, Plugins};
use crate::session::{Access, Session, Shell};
use crate::{Ending, Exit, disk};

pub async fn run(shell: &Shell, flags: &Init) -> Ending {
    let terminal = &shell.terminal;
    if !flags.plugin_dir.is_empty() {
        // As in OpenTofu, an empty value forgets the folders.
        let folders: Vec<_> = flags.plugin_dir.iter().filter(|folder| !folder.is_empty()).cloned().collect();
        let is_typo = !folders.is_empty() && !folders.iter().any(|folder| std::path::Path::new(folder).is_dir());
        if is_typo && shell.data.plugin_folders().is_ok_and(|earlier| !earlier.is_empty()) {
            let detail = format!("`-plugin-dir` names no folder that exists: {}.", folders.join(", "));
            return Err(Diagnostic::error("No such folder").detail(detail).help("The earlier setting stays.").into());
        }
        shell.data.remember_plugin_folders(&folders)?;
    }
    let entries = shell.folder.list(".").map_err(|error| disk::cannot_read(".".as_ref(), &error))?;
    if !entries.iter().any(|entry| is_config_file(&entry.name)) {
        terminal.say("This folder has no configuration yet. Write a .tf file, or try `yuba stack plan`.");
        return Ok(Exit::Success);
    }
    let session = shell.open(Access::default()).await?;
    let (config, mut diagnostics) = session.load(&flags.variables.inputs());
    if diagnostics.has_errors() {
        return Err(diagnostics);
    }
    let state = if flags.backend { diagnostics.keep(settle_backend(&session, &config, flags).await) } else { None };
    list_remote_modules(shell, &config);
    diagnostics.extend(find_providers(&session, &config, &state.unwrap_or_default()).await?);
    if flags.upgrade && !shell.is_simulated && shell.folder.kind(LOCK_FILE).is_some() {
        let warning = Diagnostic::warning("Providers not upgraded").detail(format!("Yuba does not write {LOCK_FILE}."));
        diagnostics.push(warning.help("Run `tofu init -upgrade` to select newer versions."));
    }
    if diagnostics.has_errors() {
        return Err(diagnostics);
    }
    terminal.report(&diagnostics);
    terminal.say("Yuba is ready. `yuba plan` shows what would change.");
    Ok(Exit::Success)
}

fn list_remote_modules(shell: &Shell, config: &Config) {
    for module in config.modules.iter().filter(|module| module.parent.is_some() && !module.source.starts_with('.')) {
        shell.terminal.say(&format!("Module {}: {}", module.path, module.folder));
    }
}

/// Answers why each provider that is missing cannot be had.
async fn find_providers(session: &Session<'_>, config: &Config, state: &State) -> Result<Diagnostics, Diagnostic> {
    let (shell, context) = (session.shell, &session.context);
    let plugins = shell.plugins()?;
    let mut needed = config.required_providers.clone();
    // An object whose block is gone still needs its provider, to be destroyed.
    for source in state.instances.values().map(|instance| &instance.provider.source) {
        if !source.is_builtin() {
            needed.entry(source.clone()).or_default();
        }
    }
    let mut problems = Diagnostics::default();
    for (source, versions) in &needed {
        let found = if shell.is_simulated {
            let started = context.providers.start(&context.folder, source, versions).await;
            started.map(|_| shell.terminal.say(&format!("Provider {source}: simulated"))).map(|()| None)
        } else {
            find_real_provider(shell, &plugins, source, versions)
        };
        match found {
            Ok(warning) => problems.extend(warning),
            Err(error) if config.required_providers.contains_key(source) => problems.push(error),
            Err(error) => {
                let detail = format!("{} Only the state needs it, for objects that it still manages.", error.detail);
                problems.push(error.detail(detail));
            }
        }
    }
    Ok(problems)
}

/// May answer with a warning.
fn find_real_provider(
    shell: &Shell,
    plugins: &Plugins,
    source: &ProviderSource,
    versions: &VersionConstraints,
) -> Result<Option<Diagnostic>, Diagnostic> {
    let found = plugins.choose(&shell.folder, source, versions)?;
    let version = found.version.map_or("from `dev_overrides`".into(), |version| version.to_string());
    shell.terminal.say(&format!("Provider {source} {version}: {}", disk::shown(&found.program)));
    let Some(hash) = found.unchecked_hash else { return Ok(None) };
    shell.data.accept_hash(hash)?;
    let detail = format!("For {source}, {LOCK_FILE} has only hashes of zip archives. It is trusted as it is now.");
    Ok(Some(Diagnostic::warning("Provider not verified").detail(detail).help("`tofu init` adds its hash to the file.")))
}

async fn settle_backend(session: &Session<'_>, config: &Config, flags: &Init) -> Result<Rc<State>, Diagnostics> {
    let shell = session.shell;
    if flags.reconfigure || !flags.backend_config.is_empty() {
        let mut arguments = BTreeMap::new();
        for setting in &flags.backend_config {
            match setting.split_once('=') {
                Some((name, value)) => drop(arguments.insert(name.trim().into(), value.into())),
                None => arguments.extend(arguments_in(&shell.folder, setting)?),
            }
        }
        let given =
            Value::object(arguments.iter().map(|(name, value)| (Str::clone(name), Value::string(Str::clone(value)))));
        session.stores.layout(&shell.folder, &Backend { kind: config.backend.kind.clone(), config: given })?;
        shell.data.remember_backend_arguments(&config.backend.kind, arguments)?;
    }
    let state = session.read_state(config).await?;
    shell.terminal.say(&format!("State: {}", session.store(config).await?.place(&session.context.workspace)));
    Ok(state)
}

fn arguments_in(folder: &Folder, file: &str) -> Result<Vec<(Str, Str)>, Diagnostics> {
    let (body, problems) = parse_file(&folder.source(file)?);
    if problems.has_errors() {
        return Err(problems);
    }
    let invalid =
        || Diagnostic::error("Invalid backend argument").detail("Only strings, numbers and bools can be set here.");
    if let Some(block) = body.blocks.first() {
        return Err(invalid().at(&block.header).into());
    }
    let mut arguments = Vec::new();
    for attribute in body.attributes.iter() {
        let value = convert(&evaluate(&attribute.value, &Constant)?, &Type::String).ok();
        let text = value.as_ref().and_then(Value::as_str).ok_or_else(|| invalid().at(&attribute.value.span))?;
        arguments.push((attribute.name.text.clone(), text.clone()));
    }
    Ok(arguments)
}
