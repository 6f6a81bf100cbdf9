//! Replays a project's history up to one step, and redacts what happened in that step.

mod resolve;
mod steps;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use yuba_engine::stack::{Progress, StackPlan, UnitEvent};
use yuba_engine::{Operation, PlanOptions, Stage};
use yuba_lang::Diagnostic;
use yuba_report::view::{self, EventView};
use yuba_sim::Sandbox;

use super::jobs::{errors, restore};
use super::{cloud, plan};
use crate::Project;
use crate::history::{Deed, Step, command};
use crate::protocol::{Chapter, Planned, Replayed, Reply};

pub use steps::history_of;

/// What a step did, before it is redacted.
#[derive(Default)]
struct Taken {
    plan: Option<StackPlan>,
    /// `None` unless the plan was applied.
    events: Option<Vec<UnitEvent>>,
    problems: Vec<view::DiagnosticView>,
}

/// `ephemeral` has the values that no step keeps.
pub async fn run(
    sandbox: &mut Sandbox,
    project: Project,
    index: usize,
    ephemeral: BTreeMap<String, String>,
) -> Result<Reply, Diagnostic> {
    let history = &project.history;
    restore(sandbox, &history.start)?;
    sandbox.files.clear();
    let (mut before, mut taken) = (String::new(), Taken::default());
    for (number, step) in history.steps.iter().enumerate().take(index + 1) {
        prepare(sandbox, step, &ephemeral).await;
        if number == index {
            before = sandbox.save();
        }
        taken = take(sandbox, &step.deed).await?;
    }
    let (after, Taken { plan, events, problems }) = (sandbox.save(), taken);
    let diverges = index + 1 == history.steps.len() && !yuba_sim::is_same_world(&after, &project.world);
    let world = if plan.is_some() { before } else { after.clone() };
    let project = Rc::new(as_planned(sandbox, history.steps.get(index), world));
    let Some(plan) = plan else {
        // A change to the cloud is shown with the plan that follows from it.
        let survey = cloud::survey(sandbox).await;
        let plan = sandbox.plan(&PlanOptions::default()).await;
        let planned = Rc::new(plan::describe(sandbox, &plan, survey).await);
        return Ok(Reply::Replayed(Chapter { project, planned, run: None, problems, diverges }));
    };
    let planned = describe_in(sandbox, &project.world, &plan).await?;
    let mut run = None;
    if let Some(events) = events {
        let (after, operations) = (describe_in(sandbox, &after, &plan).await?, operations(events));
        let resolutions = resolve::resolutions(&planned, &after, &operations, problems.is_empty());
        run = Some(Replayed { operations, resolutions, after });
    }
    Ok(Reply::Replayed(Chapter { project, planned, run, problems, diverges }))
}

/// The project that the step planned, with the options that its command gave.
fn as_planned(sandbox: &Sandbox, step: Option<&Step>, world: String) -> Project {
    let Some(Step { variables, unknown, proposals, deed, .. }) = step.cloned() else { return Project::default() };
    let mut project =
        Project { files: sandbox.files.clone(), variables, unknown, proposals, world, ..Project::default() };
    if let Deed::Command(words) = deed
        && let Ok(yuba_sim::Step::Run(run)) = command(&words)
    {
        project.variables = run.variables();
        project.unknown = run.unknown.iter().map(ToString::to_string).collect();
        (project.proposals, project.upstream) = (run.proposals.unwrap_or_default(), run.upstream.unwrap_or_default());
    }
    project
}

async fn describe_in(sandbox: &mut Sandbox, world: &str, plan: &StackPlan) -> Result<Rc<Planned>, Diagnostic> {
    restore(sandbox, world)?;
    Ok(Rc::new(plan::describe(sandbox, plan, cloud::survey(sandbox).await).await))
}

async fn prepare(sandbox: &mut Sandbox, step: &Step, ephemeral: &BTreeMap<String, String>) {
    for (path, text) in step.files.clone() {
        match (text, &step.deed) {
            // In a scenario, writing over a local statefile replaces it.
            (Some(text), Deed::Command(_)) => _ = sandbox.play(&yuba_sim::Step::Write { path, text }).await,
            (Some(text), _) => _ = sandbox.files.insert(path, text),
            (None, _) => _ = sandbox.files.remove(&path),
        }
    }
    sandbox.variables = ephemeral.clone().into_iter().chain(step.variables.clone()).collect();
    (sandbox.unknown, sandbox.proposals) = (step.unknown.clone(), step.proposals.clone());
    sandbox.upstream = Default::default();
}

async fn take(sandbox: &mut Sandbox, deed: &Deed) -> Result<Taken, Diagnostic> {
    Ok(match deed {
        Deed::Command(words) => {
            let step = command(words)?;
            let mut played = sandbox.play(&step).await;
            let is_unplanned = played.plan.as_ref().is_some_and(StackPlan::errored);
            if let (yuba_sim::Step::Run(run), Some(plan)) = (&step, &mut played.plan) {
                name_from_top(&run.folder, plan, &mut played.events);
            }
            let problems = if is_unplanned { Vec::new() } else { errors(&played.diagnostics) };
            Taken { plan: played.plan, events: played.outcome.map(|_| played.events), problems }
        }
        Deed::Apply(bindings) => {
            let plan = sandbox.plan(&PlanOptions::default()).await;
            let events = Rc::new(RefCell::new(Vec::new()));
            let log = events.clone();
            // An unknown that is ephemeral has no binding here, and takes the value that it has now.
            sandbox.variables.extend(bindings.clone());
            let outcome = sandbox.apply(&plan, move |event| log.borrow_mut().push(event)).await;
            Taken { plan: Some(plan), events: Some(events.take()), problems: errors(&outcome.all_diagnostics()) }
        }
        Deed::Cloud { place, edit } => match cloud::edit(sandbox, place, edit.clone()).await {
            Reply::CloudRefused(problems) => Taken { problems, ..Taken::default() },
            _ => Taken::default(),
        },
    })
}

/// After `-chdir`, a run calls its root module `.`, while the statefiles are listed from the top of the project.
fn name_from_top(folder: &str, plan: &mut StackPlan, events: &mut [UnitEvent]) {
    if let [unit] = plan.units.as_mut_slice()
        && unit.path == "."
        && !folder.is_empty()
    {
        unit.path = folder.into();
        events.iter_mut().for_each(|event| event.unit = folder.into());
    }
}

/// What ended, well or badly. A refresh and an ephemeral resource change nothing, and count only when they fail.
fn operations(events: Vec<UnitEvent>) -> Vec<(String, EventView)> {
    let ended = |UnitEvent { unit, progress }| {
        let Progress::Instance(event) = progress else { return None };
        let is_aside =
            matches!(event.operation, Operation::Refresh | Operation::Open | Operation::Renew | Operation::Close);
        let counts = event.stage == Stage::Failed || (event.stage == Stage::Finished && !is_aside);
        // An id may be an upstream secret, which only the views of the statefiles know to hide.
        counts.then(|| (unit.to_string(), EventView { id: None, ..view::event(&event) }))
    };
    events.into_iter().filter_map(ended).collect()
}
