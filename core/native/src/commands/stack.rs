//! `stack plan`, `stack apply` and `stack destroy`

use std::rc::Rc;

use yuba_engine::stack::{
    self, Progress, Rounds, StackContext, StackOutcome, StackPlan, UnitEvent, UnitPlan, Upstream,
};
use yuba_engine::{Goal, PlanOptions};
use yuba_lang::{Diagnostic, Diagnostics};
use yuba_report::json::Message;
use yuba_report::{text, view};

use super::apply::{check_approval, read_saved, show_outputs, show_weakened};
use super::plan::{PlanEnding, Run, options};
use super::show::open_stack_plan;
use crate::arguments::grammar::{self, Selection, StackApply};
use crate::rescue::{Rescue, Whereabouts};
use crate::saved::Content;
use crate::session::{Access, Shell};
use crate::{Ending, Exit, leave_to_exit};

pub async fn plan(shell: &Shell, flags: &grammar::StackPlan) -> Ending {
    let options = options(&shell.folder, &flags.aim, &Selection::default())?;
    let upstream: Upstream = flags.upstream.parse()?;
    let mut run = Run::start(shell, Access::default(), &flags.running).await?;
    run.withhold(&flags.result);
    let plan = plan_and_show(&run, &options, StackContext { upstream, ..context_of(&run) }).await;
    run.keep_imports(&flags.result)?;
    let apply_with = (upstream == Upstream::Planned).then_some("stack apply");
    let is_checked = flags.running.policy_command.is_some();
    let ending = PlanEnding { is_errored: plan.errored(), has_changes: plan.has_changes(), is_checked, apply_with };
    let exit = ending.finish(shell, &flags.result, || plan.to_bytes());
    leave_to_exit(plan);
    exit
}

pub async fn apply(shell: &Shell, flags: &StackApply) -> Ending {
    let options = options(&shell.folder, &flags.aim, &Selection::default())?;
    check_approval(flags.file.is_some() || flags.auto_approve, &flags.running)?;
    let saved = flags.file.as_deref().map(|name| read_saved(shell, name, Content::StackPlan, &options)).transpose()?;
    flags.approved.check(saved.as_ref())?;
    let run = Run::start(shell, Access { is_applying: true, ..Access::default() }, &flags.running).await?;
    if let Some(saved) = saved {
        let Some(outcome) = carry_out(&run, &open_stack_plan(&run.session, &saved)?).await? else {
            return Ok(Exit::Failure);
        };
        // Its approval covers nothing more, and the variables that it was made with may not be at hand.
        if outcome.has_deferred() {
            shell.terminal.report(&[Diagnostic::warning("Deferred changes remain")
                .detail("The saved plan is applied. What it deferred needs a review of its own.")
                .help("Run `yuba stack plan` again.")]);
        }
        return Ok(Exit::Success);
    }
    let mut rounds = Rounds::default();
    loop {
        let plan =
            plan_and_show(&run, &options, StackContext { finished: rounds.finished(), ..context_of(&run) }).await;
        if plan.errored() {
            return Ok(Exit::Failure);
        }
        if plan.has_changes() && !flags.auto_approve {
            run.approve(options.goal)?;
        }
        let Some(outcome) = carry_out(&run, &plan).await? else { return Ok(Exit::Failure) };
        if !rounds.goes_on(&outcome)? {
            return Ok(Exit::Success);
        }
        shell.terminal.say("\nPlanning what was deferred, now that more is known.\n");
    }
}

fn context_of(run: &Run<'_>) -> StackContext {
    let progress = run.progress.clone();
    let on_event = Rc::new(move |UnitEvent { unit, progress: step }| {
        if let Progress::Instance(event) = step {
            progress.observe(Some(unit), event);
        }
    });
    StackContext { on_event, ..StackContext::new(run.session.context.clone(), run.session.backends.clone()) }
}

async fn plan_and_show(run: &Run<'_>, options: &PlanOptions, context: StackContext) -> StackPlan {
    let terminal = &run.session.shell.terminal;
    let plan = run.accompany(stack::plan(&context, &run.inputs, options)).await;
    let view = view::stack(&plan);
    if terminal.speaks_json() {
        terminal.send_all(view.comparison.iter().map(Message::comparison));
        for unit in &plan.units {
            terminal.send_all(Message::plan(&unit.plan).into_iter().map(|message| message.in_unit(&unit.path)));
        }
    } else if !plan.errored() || plan.has_changes() {
        terminal.print(text::stack(&view, terminal.color));
    }
    terminal.report_views(view.diagnostics);
    plan
}

/// `None` after a failure, whose cause has been shown.
async fn carry_out(run: &Run<'_>, plan: &StackPlan) -> Result<Option<StackOutcome>, Diagnostics> {
    let (shell, terminal) = (run.session.shell, &run.session.shell.terminal);
    run.progress.take_summary();
    let outcome = run.accompany(stack::apply(&context_of(run), plan, &run.inputs)).await;
    let mut losses = Diagnostics::default();
    losses.keep(run.session.save_cloud());
    for unit in &outcome.units {
        let planned = plan.unit(&unit.path);
        if let Some(planned) = planned.filter(|_| !unit.diagnostics.is_empty()) {
            terminal.learn(&planned.config, &planned.plan.schemas);
        }
        if let Some((planned, replanned)) = planned.zip(unit.replanned.as_ref()) {
            show_weakened(terminal, Some(&unit.path), &planned.plan, replanned);
        }
        terminal.report(&unit.diagnostics);
        let whereabouts = Whereabouts {
            unit: Some(&unit.path),
            is_named: shell.is_simulated || planned.is_some_and(UnitPlan::is_terragrunt),
            ..run.session.whereabouts(planned.map_or(&run.session.context.workspace, |planned| &planned.plan.workspace))
        };
        let rescue = (!unit.is_saved).then(|| Rescue::keep(shell, &whereabouts, &unit.state));
        let place = planned.map_or("", |planned| &planned.place);
        losses.extend(whereabouts.advice(shell, rescue, place, unit.kept_lock.as_deref()));
    }
    terminal.report(&outcome.diagnostics);
    losses.or_ok(())?;
    if !outcome.succeeded() {
        return Ok(None);
    }
    run.announce_completion(plan.units.first().map_or(Goal::Converge, |unit| unit.plan.options.goal));
    for unit in &outcome.units {
        show_outputs(terminal, Some(&unit.path), &plan.concealed_state(&unit.path, &unit.state));
    }
    Ok(Some(outcome))
}
