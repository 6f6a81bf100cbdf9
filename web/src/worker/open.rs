//! Plays a scenario, and makes a project of where it ends.

use std::collections::BTreeMap;

use yuba_engine::Argument;
use yuba_lang::Diagnostic;
use yuba_sim::{Run, Sandbox, Scenario, Step};

use super::jobs::errors;
use crate::Project;
use crate::protocol::Reply;

pub async fn run(sandbox: &mut Sandbox, name: &str, text: &str) -> Result<Reply, Diagnostic> {
    let scenario = Scenario::parse(name, text)?;
    (sandbox.variables, sandbox.proposals, sandbox.unknown, sandbox.upstream) = Default::default();
    let played = sandbox.load(&scenario).await;
    let problems = played.iter().flat_map(|step| errors(&step.diagnostics)).collect();
    let first_file = scenario.steps.iter().find_map(|step| match step {
        Step::Write { path, .. } if path.ends_with(".tf") => Some(path.clone()),
        _ => None,
    });
    // What an apply has bound is no longer unknown.
    let last_plan = last_run(&scenario).filter(|run| !run.applies);
    let project = Project {
        variables: last_run(&scenario).map(given_variables).unwrap_or_default(),
        proposals: last_run(&scenario).and_then(|run| run.proposals.clone()).unwrap_or_default(),
        unknown: last_plan.iter().flat_map(|run| &run.unknown).map(ToString::to_string).collect(),
        upstream: last_plan.and_then(|run| run.upstream).unwrap_or_default(),
        history: super::timeline::history_of(&scenario).into(),
        description: scenario.description,
        files: sandbox.files.clone(),
        world: sandbox.save(),
        ..Project::default()
    };
    Ok(Reply::Opened { project, first_file, problems })
}

/// The page plans on from where the scenario ends, so it takes over this run's options.
fn last_run(scenario: &Scenario) -> Option<&Run> {
    scenario.steps.iter().rev().find_map(|step| match step {
        Step::Run(run) => Some::<&Run>(run),
        _ => None,
    })
}

pub(super) fn given_variables(run: &Run) -> BTreeMap<String, String> {
    let assignment = |argument: &Argument| match argument {
        Argument::Variable(text) => text.split_once('=').map(|(name, value)| (name.to_owned(), value.to_owned())),
        Argument::File(_) => None,
    };
    run.arguments.iter().filter_map(assignment).collect()
}
