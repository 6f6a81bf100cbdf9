//! `stack plan`, `stack apply` and `stack destroy`

use std::rc::Rc;

use yuba_engine::stack::{self, Progress, StackContext, StackPlan, UnitEvent};
use yuba_engine::{Goal, PlanOptions};
use yuba_lang::Diagnostics;
use yuba_report::json::Message;
use yuba_report::{text, view};

use super::apply::{check_approval, read_saved, show_outputs};
use super::plan::{PlanEnding, Run, options};
use super::rescue::rescue;
use super::show::open_stack_plan;
use crate::arguments::grammar::{self, Selection, StackApply};
use crate::saved::Content;
use crate::session::{Access, Shell};
use crate::{Ending, Exit};

pub async fn plan(shell: &Shell, flags: &grammar::StackPlan) -> Ending {
    let options = options(&shell.folder, &flags.aim, &Selection::default())?;
    let run = Run::start(shell, Access::default(), &flags.running).await?;
    let plan = plan_and_show(&run, &options).await;
    run.keep_imports(&flags.result)?;
    let ending = PlanEnding { is_errored: plan.errored(), has_changes: plan.has_changes(), apply_with: "stack apply" };
    ending.finish(shell, &flags.result, || plan.to_bytes())
}

pub async fn apply(shell: &Shell, flags: &StackApply) -> Ending {
    let options = options(&shell.folder, &flags.aim, &Selection::default())?;
    check_approval(flags.file.is_some() || flags.auto_approve, &flags.running)?;
    let saved = flags.file.as_deref().map(|name| read_saved(shell, name, Content::StackPlan, &options)).transpose()?;
    let run = Run::start(shell, Access { is_applying: true, ..Access::default() }, &flags.running).await?;
    if let Some(saved) = saved {
        return carry_out(&run, &open_stack_plan(&run.session, &saved)?).await;
    }
    let plan = plan_and_show(&run, &options).await;
    if plan.errored() {
        return Ok(Exit::Failure);
    }
    if plan.has_changes() && !flags.auto_approve {
        run.approve(options.goal)?;
    }
    carry_out(&run, &plan).await
}

fn context_of(run: &Run<'_>) -> StackContext {
    let progress = run.progress.clone();
    let on_event = Rc::new(move |UnitEvent { unit, progress: step }| {
        if let Progress::Instance(event) = step {
            progress.observe(Some(unit), event);
        }
    });
    StackContext { on_event, ..StackContext::new(run.session.context.clone(), run.session.stores.clone()) }
}

async fn plan_and_show(run: &Run<'_>, options: &PlanOptions) -> StackPlan {
    let terminal = &run.session.shell.terminal;
    let plan = run.accompany(stack::plan(&context_of(run), &run.inputs, options)).await;
    let view = view::stack(&plan);
    if terminal.speaks_json() {
        for unit in &plan.units {
            terminal.send_all(Message::plan(&unit.plan).into_iter().map(|message| message.in_unit(&unit.path)));
        }
    } else if !plan.errored() || plan.has_changes() {
        terminal.print(text::stack(&view, terminal.color));
    }
    terminal.report_views(view.diagnostics);
    plan
}

async fn carry_out(run: &Run<'_>, plan: &StackPlan) -> Ending {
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
        terminal.report(&unit.diagnostics);
        if !unit.is_saved {
            losses.push(rescue(shell, &unit.path, &unit.state, planned.map_or("", |planned| &planned.place)));
        }
    }
    terminal.report(&outcome.diagnostics);
    losses.or_ok(())?;
    if !outcome.succeeded() {
        return Ok(Exit::Failure);
    }
    run.announce_completion(plan.units.first().map_or(Goal::Converge, |unit| unit.plan.options.goal));
    for unit in &outcome.units {
        show_outputs(terminal, Some(&unit.path), &unit.state);
    }
    Ok(Exit::Success)
}
