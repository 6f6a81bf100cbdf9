//! Carries out jobs in the sandbox, and redacts what comes of them.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use yuba_engine::stack::{Progress, Receiver, StackPlan, UnitEvent};
use yuba_engine::{Argument, Change, Note, PlanOptions};
use yuba_lang::{Diagnostic, Diagnostics};
use yuba_report::view::{self, DiagnosticView, Secrets, Summary};
use yuba_sim::{Run, Sandbox, Scenario, Step};

use super::wording::adapt_to_page;
use super::{cloud, order, orphans, packs, spared};
use crate::Project;
use crate::protocol::{Job, Planned, Reply, Variable};

pub async fn run(sandbox: &mut Sandbox, job: Job) -> Reply {
    let reply = match job {
        Job::Open { name, text } => open(sandbox, &name, &text).await,
        Job::Plan(project) => plan(sandbox, project).await,
        Job::Apply(project) => apply(sandbox, project).await,
        Job::EditCloud { world, place, edit } => match restore(sandbox, &world) {
            Ok(()) => Ok(cloud::edit(sandbox, &place, edit).await),
            Err(problem) => Err(problem),
        },
        Job::CheckPacks(files) => Ok(packs::check(files).await),
    };
    reply.unwrap_or_else(|problem| {
        let told = view::diagnostics(&[problem], &Secrets::default()).into_iter().map(|problem| {
            let place = problem.place.map(|place| format!(" ({}:{})", place.file, place.line)).unwrap_or_default();
            format!("{}{place}. {} {}", problem.summary, problem.detail, problem.help)
        });
        Reply::Failed(told.collect())
    })
}

async fn open(sandbox: &mut Sandbox, name: &str, text: &str) -> Result<Reply, Diagnostic> {
    let scenario = Scenario::parse(name, text)?;
    (sandbox.variables, sandbox.proposals) = Default::default();
    let played = sandbox.load(&scenario).await;
    let problems = played.iter().flat_map(|step| errors(&step.diagnostics)).collect();
    let first_file = scenario.steps.iter().find_map(|step| match step {
        Step::Write { path, .. } if path.ends_with(".tf") => Some(path.clone()),
        _ => None,
    });
    let project = Project {
        variables: last_run(&scenario).map(given_variables).unwrap_or_default(),
        proposals: last_run(&scenario).and_then(|run| run.proposals.clone()).unwrap_or_default(),
        description: scenario.description,
        files: sandbox.files.clone(),
        world: sandbox.save(),
        ..Project::default()
    };
    Ok(Reply::Opened { project, first_file, problems })
}

/// The page plans on from where the scenario ends, so it takes over this run's `-var` values and proposals.
fn last_run(scenario: &Scenario) -> Option<&Run> {
    scenario.steps.iter().rev().find_map(|step| match step {
        Step::Run(run) => Some::<&Run>(run),
        _ => None,
    })
}

fn given_variables(run: &Run) -> BTreeMap<String, String> {
    let assignment = |argument: &Argument| match argument {
        Argument::Variable(text) => text.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())),
        Argument::File(_) => None,
    };
    run.arguments.iter().filter_map(assignment).collect()
}

fn restore(sandbox: &mut Sandbox, world: &str) -> Result<(), Diagnostic> {
    sandbox.reset();
    if world.is_empty() { Ok(()) } else { sandbox.restore(world) }
}

fn take_up(sandbox: &mut Sandbox, project: Project) -> Result<(), Diagnostic> {
    (sandbox.files, sandbox.variables, sandbox.proposals) = (project.files, project.variables, project.proposals);
    restore(sandbox, &project.world)
}

async fn plan(sandbox: &mut Sandbox, project: Project) -> Result<Reply, Diagnostic> {
    take_up(sandbox, project)?;
    // Before the plan, whose refresh gives moved objects addresses that are not saved until an apply.
    let cloud = cloud::survey(sandbox).await;
    let plan = sandbox.plan(&PlanOptions::default()).await;
    // Whatever keeps a state from being read is among the plan's errors too.
    let (stored, _) = sandbox.states().await;
    let stored: BTreeMap<_, _> = stored.iter().map(|unit| (&unit.path, unit)).collect();
    let state = |path| stored.get(path).map(|unit| view::state(&unit.state, &unit.schemas)).unwrap_or_default();
    let mut stack = view::stack(&plan);
    order::sort_changes(&mut stack);
    stack.diagnostics.iter_mut().for_each(adapt_to_page);
    // A project without units is only empty, and must not keep the last plan on show.
    let is_empty = plan.units.is_empty() && !stack.diagnostics.iter().any(|problem| problem.is_error);
    Ok(Reply::Planned(Planned {
        stack,
        cloud,
        orphans: orphans::find(sandbox, &plan).await,
        states: plan.units.iter().map(|unit| state(&unit.path)).collect(),
        variables: variables(&plan),
        sends_write_only: instances_where(&plan, |change| !change.write_only.is_empty()),
        coupled: instances_where(&plan, |change| change.notes.iter().any(|note| matches!(note, Note::Coupled { .. }))),
        errored: plan.errored() && !is_empty,
    }))
}

/// The unit and address of each instance whose change passes the test.
fn instances_where(plan: &StackPlan, test: fn(&Change) -> bool) -> Vec<(String, String)> {
    let changes = plan.units.iter().flat_map(|unit| unit.plan.changes.iter().map(move |change| (unit, change)));
    let passing = changes.filter(|(_, change)| test(change));
    passing.map(|(unit, change)| (unit.path.to_string(), change.address.to_string())).collect()
}

async fn apply(sandbox: &mut Sandbox, project: Project) -> Result<Reply, Diagnostic> {
    take_up(sandbox, project)?;
    let plan = sandbox.plan(&PlanOptions::default()).await;
    let events = Rc::new(RefCell::new(Vec::new()));
    let log = events.clone();
    let record = move |UnitEvent { unit, progress }| {
        if let Progress::Instance(event) = progress {
            log.borrow_mut().push((unit.to_string(), view::event(&event)));
        }
    };
    let problems = errors(&sandbox.apply(&plan, record).await.all_diagnostics());
    let (events, mut summary) = (events.take(), Summary::default());
    events.iter().for_each(|(_, event)| summary.count(event));
    let spared = if problems.is_empty() { spared::explain(&view::stack(&plan), &events) } else { Vec::new() };
    Ok(Reply::Applied { world: sandbox.save(), summary, spared, problems })
}

/// Without excerpts: the page links to the editor instead, and so needs to know no unit's secrets.
fn errors(diagnostics: &Diagnostics) -> Vec<DiagnosticView> {
    let views = view::diagnostics(diagnostics, &Secrets::default()).into_iter();
    views.filter(|view| view.is_error).map(|view| DiagnosticView { excerpts: Vec::new(), ..view }).collect()
}

fn variables(plan: &StackPlan) -> Vec<Variable> {
    let mut variables = BTreeMap::new();
    // Which of a blocked unit's variables come from upstream is not known.
    for unit in plan.units.iter().filter(|unit| unit.blocked_by.is_none()) {
        for (name, declared) in &unit.config.root().variables {
            let receiver = Some(Receiver::Variable(name.clone()));
            if unit.links.iter().any(|link| link.to == receiver) {
                continue;
            }
            let variable = variables.entry(name).or_insert_with(|| Variable {
                name: name.to_string(),
                description: declared.description.as_deref().unwrap_or_default().to_owned(),
                units: Vec::new(),
                is_secret: false,
                is_ephemeral: false,
            });
            variable.units.push(unit.path.to_string());
            variable.is_secret |= declared.sensitive || declared.ephemeral;
            variable.is_ephemeral |= declared.ephemeral;
        }
    }
    variables.into_values().collect()
}
