//! `init`: checks that everything a plan needs is at hand, and remembers where to look. It downloads nothing.

use std::rc::Rc;

use yuba_engine::config::{StoreProvider, is_config_file};
use yuba_engine::{Config, OwnBackend, ProviderSource, State, Statefile, VersionConstraints};
use yuba_lang::{Diagnostic, Diagnostics};

use crate::arguments::grammar::Init;
use crate::backend::migrate::Migration;
use crate::backend::{Backends, Standing, given_arguments};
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
    let session =
        shell.open(Access { locking: flags.migrates().then_some(&flags.locking), ..Access::default() }).await?;
    let (config, mut diagnostics) = session.load(&flags.variables.inputs());
    if diagnostics.has_errors() {
        return Err(diagnostics);
    }
    // The provider of a `state_store` comes first, since the state is read through it.
    if let Some(StoreProvider { source, versions, .. }) = config.backend.provider()?.filter(|_| !shell.is_simulated) {
        let versions = config.required_providers.get(&source).unwrap_or(&versions);
        diagnostics.extend(find_real_provider(shell, &shell.plugins()?, &source, versions)?);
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

impl Init {
    fn migrates(&self) -> bool {
        self.migrate_state || self.force_copy
    }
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
    // It has been found already. A simulation needs no pack for a store, which has a stand-in.
    if let Some(provider) = config.backend.provider()? {
        needed.remove(&provider.source);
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
    let (terminal, backends) = (&session.shell.terminal, &session.backends);
    let given = given_arguments(&session.shell.folder, &config.backend.kind, &flags.backend_config)?;
    let own = OwnBackend { given, ..session.own_backend(config) };
    let standing = match flags.reconfigure {
        true => Standing { now: Backends::afresh(&own)?, recorded: None },
        false => backends.standing(&own)?,
    };
    let store = backends.open_present(&own, &standing).await?;
    let earlier = if flags.reconfigure { None } else { backends.left_behind(&own, &standing, &*store).await };
    match earlier {
        Some(earlier) if flags.migrates() => {
            let from = backends.open_settled(&own, &earlier).await.map_err(|failure| {
                failure.help("This is the earlier backend, which holds the state. `-reconfigure` leaves that behind.")
            })?;
            let has_one_place = standing.now.kind == "http" && !session.shell.is_simulated;
            Migration { from: &*from, to: &*store, has_one_place, terminal }.run().await?;
            // From here on, the copy is the one in use, whatever else fails.
            backends.record(&own, &standing.now)?;
        }
        Some(earlier) => return Err(backends.changed(&own, &earlier, &*store).await.into()),
        None if flags.migrates() => terminal.say("The state is not left behind anywhere, so there is nothing to copy."),
        None => {}
    }
    let statefile = Statefile::open(store.clone(), &session.context.workspace).await?;
    backends.record(&own, &standing.now)?;
    terminal.say(&format!("State: {}", statefile.place()));
    if backends.leaves_opentofu_behind(&own, &standing.now, &*store).await {
        terminal.report(&[Diagnostic::warning("OpenTofu still has the earlier backend")
            .detail(
                "Yuba does not write its record, so a plain `tofu init` offers to copy the old state over the new one.",
            )
            .help("Before using `tofu` here, run `tofu init -reconfigure` with the same `-backend-config`.")]);
    }
    Ok(statefile.state())
}
