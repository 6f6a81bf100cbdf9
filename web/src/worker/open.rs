//! Plays a scenario, and makes a project of where it ends.

use yuba_lang::Diagnostic;
use yuba_report::view::DiagnosticView;
use yuba_sim::{Sandbox, Scenario, Step};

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
    sandbox.take_options(None);
    let played = sandbox.load(scenario).await;
    let commands = scenario.steps.iter().filter(|step| !matches!(step, Step::Write { .. }));
    let unexpected = commands.zip(&played).filter(|(step, played)| played.fails_unexpectedly(step));
    let problems = unexpected.flat_map(|(_, played)| errors(&played.diagnostics)).collect();
    sandbox.take_options(scenario.last_run());
    let project = Project {
        variables: sandbox.variables.clone(),
        proposals: sandbox.proposals.clone(),
        unknown: sandbox.unknown.clone(),
        upstream: sandbox.upstream,
        history: super::timeline::history_of(scenario).into(),
        description: scenario.description.clone(),
        files: sandbox.files.clone(),
        world: sandbox.save(),
        ..Project::default()
    };
    (project, problems)
}
