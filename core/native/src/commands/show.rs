//! `show`

use yuba_engine::stack::{StackContext, StackPlan};
use yuba_engine::{Config, Plan, Schemas, State};
use yuba_lang::{Diagnostic, Diagnostics};
use yuba_report::{json, text, view};

use crate::arguments::grammar::Show;
use crate::saved::{Content, SavedFile};
use crate::session::{Access, Session, Shell};
use crate::{Ending, Exit};

pub async fn run(shell: &Shell, flags: &Show) -> Ending {
    let (terminal, as_json) = (&shell.terminal, flags.format.json);
    let name = flags.file.as_deref().or(flags.plan.as_deref());
    let mut session = shell.open(Access { statefile: name, ..Access::default() }).await?;
    let Some(saved) = name.map(SavedFile::read).transpose()? else {
        let config = session.load_quietly(&flags.variables.inputs())?;
        return show_state(&session, &config, &*session.read_state(&config).await?, as_json).await;
    };
    match saved.content() {
        Content::Statefile if flags.plan.is_none() => {
            let config = session.load_quietly(&flags.variables.inputs())?;
            return show_state(&session, &config, &State::from_json(&saved.bytes, &saved.name)?, as_json).await;
        }
        Content::StackPlan => {
            let plan = open_stack_plan(&session, &saved)?;
            match as_json {
                true => terminal.print_json(&json::stack(&plan)?),
                false => terminal.print(text::stack(&view::stack(&plan), terminal.color)),
            }
        }
        Content::Plan if flags.plan.is_none() && !Plan::is_saved_plan(&saved.bytes) => {
            let detail = format!("{} is not a statefile, nor a plan that Yuba saved.", saved.name);
            return Err(Diagnostic::error("Cannot show this file").detail(detail).into());
        }
        Content::Plan | Content::Statefile => {
            let (plan, config) = open_plan(&mut session, &saved)?;
            match as_json {
                true => terminal.print_json(&json::plan(&plan, &config)?),
                false => terminal.print(text::plan(&view::plan(&plan, &config), terminal.color)),
            }
        }
    }
    if !as_json {
        terminal.say(&format!("\nDigest: {}", saved.digest));
    }
    Ok(Exit::Success)
}

pub fn open_plan(session: &mut Session<'_>, saved: &SavedFile) -> Result<(Plan, Config), Diagnostics> {
    let plan = Plan::from_bytes(&saved.bytes, &saved.name)?;
    (session.context.workspace, session.context.proposals) = (plan.workspace.clone(), plan.proposals.clone());
    let config = plan.config(&session.context)?;
    Ok((plan, config))
}

pub fn open_stack_plan(session: &Session<'_>, saved: &SavedFile) -> Result<StackPlan, Diagnostics> {
    let context = StackContext::new(session.context.clone(), session.backends.clone());
    StackPlan::from_bytes(&saved.bytes, &saved.name, &context)
}

async fn show_state(session: &Session<'_>, config: &Config, state: &State, as_json: bool) -> Ending {
    let terminal = &session.shell.terminal;
    let schemas = match state.instances.is_empty() {
        true => Schemas::default(),
        false => yuba_engine::schemas_of(&session.context, config, state).await?,
    };
    if as_json {
        terminal.print_json(&json::state(state, &schemas)?);
    } else if state.lineage.is_empty() && state.instances.is_empty() {
        let is_other_mode = !session.shell.is_simulated && session.shell.folder.kind(crate::simulation::HOME).is_some();
        terminal.say(if is_other_mode { "No state. Add `-simulate` to see the simulated one." } else { "No state." });
    } else {
        terminal.print(text::state(&view::state(state, &schemas), terminal.color));
    }
    Ok(Exit::Success)
}
