//! `apply` and `destroy`

use std::rc::Rc;

use yuba_engine::{Config, Goal, Inputs, Plan, PlanOptions, State, Statefile, UnknownInput};
use yuba_lang::{Diagnostic, Diagnostics};
use yuba_report::json::Message;
use yuba_report::{text, view};

use super::plan::{Run, options};
use super::saved_backend;
use crate::arguments::grammar::{Apply, Approved, Running};
use crate::saved::{Content, SavedFile};
use crate::session::{Access, Shell};
use crate::store::Backup;
use crate::terminal::Terminal;
use crate::{Ending, Exit, leave_to_exit};

const OPERATION: &str = "OperationTypeApply";

pub async fn run(shell: &Shell, flags: &Apply) -> Ending {
    let options = options(&shell.folder, &flags.aim, &flags.selection)?;
    check_approval(flags.file.is_some() || flags.auto_approve, &flags.running)?;
    let saved = flags.file.as_deref().map(|name| read_saved(shell, name, Content::Plan, &options)).transpose()?;
    flags.approved.check(saved.as_ref())?;
    let backup = Backup::default().or_flag(flags.backup.as_deref());
    let access = Access { statefile: flags.state.as_deref(), backup, is_applying: true, ..Access::default() };
    let mut run = Run::start(shell, access, &flags.running).await?;
    if let Some(saved) = saved {
        return apply_saved(run, &saved).await;
    }
    let (config, warnings) = run.load().await?;
    let work = async |statefile: &Statefile| {
        let plan = run.plan(&config, statefile, &options, warnings).await;
        if plan.errored {
            return Ok(Exit::Failure);
        }
        if plan.has_changes() && !flags.auto_approve {
            run.approve(options.goal)?;
        }
        let exit = carry_out(&run, Some(config.clone()), &plan, &run.inputs, statefile).await;
        leave_to_exit((plan, config.clone(), statefile.state()));
        exit
    };
    run.session.with_statefile(&config, OPERATION, work).await
}

pub fn check_approval(is_approved: bool, flags: &Running) -> Result<(), Diagnostic> {
    if is_approved || !flags.json {
        return Ok(());
    }
    Err(cannot_ask("With `-json` there is no way to ask."))
}

impl Approved {
    pub fn check(&self, saved: Option<&SavedFile>) -> Result<(), Diagnostic> {
        if !self.unknown.is_empty() {
            return Err(Diagnostic::error("An apply needs every input")
                .detail("`-unknown` is a flag of `plan`.")
                .help("Save a plan with `plan -unknown=NAME -out=FILE`, and bind it with `apply -var=NAME=… FILE`."));
        }
        let Some(digest) = &self.digest else { return Ok(()) };
        let no_file = || Diagnostic::error("No saved plan").detail("`-digest` checks a saved plan, and none is named.");
        saved.ok_or_else(no_file)?.check_digest(digest)
    }
}

fn cannot_ask(cause: &str) -> Diagnostic {
    Diagnostic::error("Approval is needed").detail(cause).help("Add `-auto-approve`, or apply a saved plan.")
}

pub fn read_saved(shell: &Shell, name: &str, wanted: Content, options: &PlanOptions) -> Result<SavedFile, Diagnostic> {
    // OpenTofu lets the flags that made a plan be repeated, and follows the plan. Destroying is too grave for that.
    if options.goal == Goal::Destroy {
        return Err(Diagnostic::error("A saved plan decides what is done")
            .detail(format!("{name} cannot be turned into a plan to destroy."))
            .help("Save one with `plan -destroy -out=FILE`, and give it to `apply` without `-destroy`."));
    }
    let saved = SavedFile::read(name)?;
    saved.check_applicable(wanted, shell.is_simulated)?;
    Ok(saved)
}

async fn apply_saved(mut run: Run<'_>, saved: &SavedFile) -> Ending {
    let terminal = &run.session.shell.terminal;
    let plan = Plan::from_bytes(&saved.bytes, &saved.name)?;
    let selected = &run.session.context.workspace;
    if plan.workspace != *selected {
        return Err(Diagnostic::error("Cannot apply this file")
            .detail(format!("{} is for the workspace `{}`, but `{selected}` is selected.", saved.name, plan.workspace))
            .help(format!("Run `yuba workspace select {}` first.", plan.workspace))
            .into());
    }
    run.session.context.proposals = plan.proposals.clone();
    let config = Rc::new(plan.config(&run.session.context)?);
    terminal.learn(&config, &plan.schemas);
    for name in run.inputs.missing(&run.session.context, &config) {
        let is_awaited = |input: &UnknownInput| input.name == name && input.path.is_empty();
        if plan.ephemeral_variables.contains(&name) || plan.unknown_inputs.iter().any(is_awaited) {
            run.ask_for(&config, &name);
        }
    }
    let work = async |statefile: &Statefile| {
        if plan.errored || !plan.awaits_inputs() {
            return carry_out(&run, Some(config.clone()), &plan, &run.inputs, statefile).await;
        }
        plan.check_basis(statefile)?;
        let (context, state) = (&run.session.context, statefile.state());
        let bound = run.accompany(yuba_engine::bind(context, &config, &plan, &run.inputs, &state)).await?;
        show_weakened(terminal, None, &plan, &bound.plan);
        carry_out(&run, None, &bound.plan, &bound.inputs, statefile).await
    };
    let (own, store) = saved_backend::reopen(&run.session, &plan, &config, &run.inputs).await?;
    run.session.locked(&own, store, &plan.workspace, OPERATION, work).await
}

/// Says which approved actions the real inputs made smaller.
pub fn show_weakened(terminal: &Terminal, unit: Option<&str>, approved: &Plan, replanned: &Plan) {
    let weakened = yuba_engine::weakened(approved, replanned);
    if !weakened.is_empty() {
        terminal.say(&format!("With its real inputs, {} does less than was approved:", unit.unwrap_or("the plan")));
        weakened.iter().for_each(|weakened| terminal.say(&format!("  {weakened}")));
    }
}

async fn carry_out(
    run: &Run<'_>,
    config: Option<Rc<Config>>,
    plan: &Plan,
    inputs: &Inputs,
    statefile: &Statefile,
) -> Ending {
    let terminal = &run.session.shell.terminal;
    run.progress.take_summary();
    let outcome = run.accompany(yuba_engine::apply_loaded(&run.session.context, config, plan, inputs, statefile)).await;
    let mut diagnostics = outcome.diagnostics;
    diagnostics.keep(run.session.save_cloud());
    if diagnostics.has_errors() {
        return Err(diagnostics);
    }
    terminal.report(&diagnostics);
    run.announce_completion(plan.options.goal);
    show_outputs(terminal, None, &outcome.state);
    Ok(Exit::Success)
}

pub fn show_outputs(terminal: &Terminal, unit: Option<&str>, state: &State) {
    match unit {
        Some(unit) if terminal.speaks_json() => terminal.send(Message::outputs(state).in_unit(unit)),
        None if terminal.speaks_json() => terminal.send(Message::outputs(state)),
        _ if state.outputs.is_empty() => {}
        _ => {
            terminal.say(&unit.map_or("\nOutputs:\n".into(), |unit| format!("\nOutputs of {unit}:\n")));
            terminal.print(text::outputs(&view::outputs(state)));
        }
    }
}

impl Run<'_> {
    pub fn approve(&self, goal: Goal) -> Result<(), Diagnostics> {
        if !self.may_ask {
            return Err(cannot_ask("Questions are turned off, by `-input=false` or TF_INPUT.").into());
        }
        let context = &self.session.context;
        let deed = match goal {
            Goal::Converge => "Make these changes",
            Goal::Destroy => "Delete all of this for good",
            Goal::RefreshOnly => "Record these changes in the state",
        };
        let workspace = match context.workspace.as_str() {
            crate::store::DEFAULT_WORKSPACE => String::new(),
            name => format!(", in the workspace `{name}`"),
        };
        let mode = if self.session.shell.is_simulated { " (simulated)" } else { "" };
        self.session.shell.terminal.confirm(&format!("{deed}{workspace}{mode}?"), &context.interrupt)
    }

    pub fn announce_completion(&self, goal: Goal) {
        let (terminal, summary) = (&self.session.shell.terminal, self.progress.take_summary());
        if terminal.speaks_json() {
            terminal.send(Message::applied(&summary, goal));
        } else {
            terminal.print(format!("\n{}", text::applied(&summary, goal, terminal.color).trim_start_matches('\n')));
        }
    }
}
