//! `validate`

use std::rc::Rc;

use yuba_engine::{Config, State};
use yuba_lang::Diagnostics;
use yuba_report::json;

use crate::arguments::grammar::Validate;
use crate::session::{Access, Session, Shell};
use crate::{Ending, Exit};

pub async fn run(shell: &Shell, flags: &Validate) -> Ending {
    let terminal = &shell.terminal;
    let session = shell.open(Access::default()).await?;
    let inputs = flags.variables.inputs();
    let (config, mut from_loading) = session.load(&inputs);
    if !config.has_errors {
        from_loading.extend(inputs.check(&session.context, &config));
    }
    let diagnostics = with_validation(&session, &config, from_loading).await;
    if flags.format.json {
        terminal.print_indented_json(&json::validation(&terminal.redact(&diagnostics)));
    } else {
        terminal.report(&diagnostics);
        if !diagnostics.has_errors() {
            let caveat = if diagnostics.is_empty() { "" } else { ", with the warnings above" };
            terminal.say(&format!("Success! The configuration is valid{caveat}."));
        }
    }
    Ok(if diagnostics.has_errors() { Exit::Failure } else { Exit::Success })
}

/// Adds what validation finds, also in a configuration that did not load whole, so that one run reports it all.
pub async fn with_validation(session: &Session<'_>, config: &Rc<Config>, mut diagnostics: Diagnostics) -> Diagnostics {
    diagnostics.extend(yuba_engine::validate(&session.context, config).await);
    // Only the schemas say which arguments in a source line are secret.
    if !diagnostics.is_empty()
        && let Ok(schemas) = yuba_engine::schemas_of(&session.context, config, &State::default()).await
    {
        session.shell.terminal.learn(config, &schemas);
    }
    diagnostics.tidy()
}
