//! `init`: checks that everything a plan needs is at hand, and remembers where to look. It downloads nothing.

use std::collections::BTreeMap;

use yuba_engine::config::is_config_file;
use yuba_engine::{Backend, Config};
use yuba_lang::eval::Constant;
use yuba_lang::syntax::parse_file;
use yuba_lang::{Diagnostic, Diagnostics, Folder, evaluate};
use yuba_value::{Str, Type, Value, convert};

use crate::arguments::grammar::Init;
use crate::session::{Access, Session, Shell};
use crate::{Ending, Exit, disk};

pub async fn run(shell: &Shell, flags: &Init) -> Ending {
    let terminal = &shell.terminal;
    if !flags.plugin_dir.is_empty() {
        // As in OpenTofu, an empty value forgets the folders.
        let folders: Vec<_> = flags.plugin_dir.iter().filter(|folder| !folder.is_empty()).cloned().collect();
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
    if flags.backend {
        diagnostics.keep(settle_backend(&session, &config, flags).await);
    }
    diagnostics.extend(find_providers(&session, &config).await?);
    if diagnostics.has_errors() {
        return Err(diagnostics);
    }
    terminal.report(&diagnostics);
    terminal.say("Yuba is ready. `yuba plan` shows what would change.");
    Ok(Exit::Success)
}

/// Answers why each provider that is missing cannot be had.
async fn find_providers(session: &Session<'_>, config: &Config) -> Result<Diagnostics, Diagnostic> {
    let (shell, context) = (session.shell, &session.context);
    let plugins = shell.plugins()?;
    let mut missing = Diagnostics::default();
    for (source, versions) in &config.required_providers {
        let found = if shell.is_simulated {
            context.providers.start(&context.folder, source, versions).await.map(|_| "simulated".into())
        } else {
            plugins.find(&context.folder, source, versions).map(|program| program.display().to_string())
        };
        if let Some(place) = missing.keep(found) {
            shell.terminal.say(&format!("Provider {source}: {place}"));
        }
    }
    Ok(missing)
}

async fn settle_backend(session: &Session<'_>, config: &Config, flags: &Init) -> Result<(), Diagnostics> {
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
    session.read_state(config).await?;
    shell.terminal.say(&format!("State: {}", session.store(config)?.place(&session.context.workspace)));
    Ok(())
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
