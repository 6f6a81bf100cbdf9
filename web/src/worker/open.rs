//! Plays a scenario, and makes a project of where it ends.

use std::collections::BTreeMap;

use yuba_engine::Argument;
use yuba_lang::Diagnostic;
use yuba_report::view::DiagnosticView;
use yuba_sim::{Run, Sandbox, Scenario, Step};

use super::jobs::errors;
use crate::Project;
use crate::protocol::{Reply, Script};

pub async fn run(sandbox: &mut Sandbox, script: Script) -> Result<Reply, Diagnostic> {
    let scenario = Scenario::parse(&script.name, &script.text)?;
    let (project, problems) = play(sandbox, &scenario).await;
    let first_file = scenario.steps.iter().find_map(|step| match step {
        Step::Write { path, .. } if path.ends_with(".tf") && project.files.contains_key(path) => Some(path.clone()),
        _ => None,
    });
    let brief = super::lesson::brief(sandbox, script, &scenario, &project).await?;
    Ok(Reply::Opened { project, first_file, problems, brief })
}

pub async fn solve(sandbox: &mut Sandbox, Script { name, text }: &Script) -> Result<Reply, Diagnostic> {
    let solved =
        Scenario::parse(name, text)?.solved().ok_or_else(|| Diagnostic::error("This lesson has no solution"))?;
    let (project, problems) = play(sandbox, &solved).await;
    Ok(Reply::Solved(project, problems))
}

/// With the errors of the steps, but for those that a step is there to show.
pub(super) async fn play(sandbox: &mut Sandbox, scenario: &Scenario) -> (Project, Vec<DiagnosticView>) {
    (sandbox.variables, sandbox.proposals, sandbox.unknown, sandbox.upstream) = Default::default();
    let played = sandbox.load(scenario).await;
    let commands = scenario.steps.iter().filter(|step| !matches!(step, Step::Write { .. }));
    let unexpected = commands.zip(&played).filter(|(step, _)| !matches!(step, Step::Run(run) if run.expects_error));
    let problems = unexpected.flat_map(|(_, played)| errors(&played.diagnostics)).collect();
    // What an apply has bound is no longer unknown.
    let last_plan = scenario.last_run().filter(|run| !run.applies);
    let project = Project {
        variables: scenario.last_run().map(given_variables).unwrap_or_default(),
        proposals: scenario.last_run().and_then(|run| run.proposals.clone()).unwrap_or_default(),
        unknown: last_plan.iter().flat_map(|run| &run.unknown).map(ToString::to_string).collect(),
        upstream: last_plan.and_then(|run| run.upstream).unwrap_or_default(),
        history: super::timeline::history_of(scenario).into(),
        description: scenario.description.clone(),
        files: sandbox.files.clone(),
        world: sandbox.save(),
        ..Project::default()
    };
    (project, problems)
}

pub(super) fn given_variables(run: &Run) -> BTreeMap<String, String> {
    let assignment = |argument: &Argument| match argument {
        Argument::Variable(text) => text.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())),
        Argument::File(_) => None,
    };
    run.arguments.iter().filter_map(assignment).collect()
}
