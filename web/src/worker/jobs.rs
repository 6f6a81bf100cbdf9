//! Hands each job to the module that carries it out, and holds what those share.

use yuba_lang::{Diagnostic, Diagnostics};
use yuba_report::view::{self, DiagnosticView, Secrets};
use yuba_sim::Sandbox;

use super::{apply, cloud, open, packs, plan};
use crate::Project;
use crate::protocol::{Job, Reply, Script};

pub async fn run(sandbox: &mut Sandbox, job: Job) -> Reply {
    let reply = match job {
        Job::Open { name, text } => open::run(sandbox, Script { name, text }).await,
        Job::Study(script) => open::run(sandbox, script).await.map(|reply| match reply {
            Reply::Opened { brief, .. } => Reply::Studied(brief),
            other => other,
        }),
        Job::Solve(script) => open::solve(sandbox, &script).await,
        Job::OpenLink(fragment) => super::share::open(&fragment),
        Job::Share(sharing) => Ok(super::share::make(sandbox, *sharing)),
        Job::Export(exporting) => super::export::run(sandbox, *exporting).await,
        Job::Plan(project, exam) => plan::make(sandbox, project, exam.as_deref()).await.map(Reply::Planned),
        Job::PlanPinned(project) => plan::make(sandbox, project, None).await.map(Reply::Pinned),
        Job::Replay { project, step, ephemeral } => super::timeline::run(sandbox, project, step, ephemeral).await,
        Job::Apply(project, bindings) => apply::run(sandbox, project, bindings).await,
        Job::EditCloud { world, place, edit } => match restore(sandbox, &world) {
            Ok(()) => Ok(cloud::edit(sandbox, &place, edit).await),
            Err(problem) => Err(problem),
        },
        Job::Help(inquiry) => super::help::run(sandbox, *inquiry).await,
        Job::Transfer(transfer) => super::import::run(sandbox, *transfer).await,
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

pub(super) fn restore(sandbox: &mut Sandbox, world: &str) -> Result<(), Diagnostic> {
    sandbox.reset();
    if world.is_empty() { Ok(()) } else { sandbox.restore(world) }
}

pub(super) fn take_up(sandbox: &mut Sandbox, project: Project) -> Result<(), Diagnostic> {
    (sandbox.files, sandbox.variables, sandbox.proposals) = (project.files, project.variables, project.proposals);
    (sandbox.unknown, sandbox.upstream) = (project.unknown, project.upstream);
    restore(sandbox, &project.world)
}

/// Without excerpts: the page links to the editor instead, and so needs to know no unit's secrets.
pub(super) fn errors(diagnostics: &Diagnostics) -> Vec<DiagnosticView> {
    let views = view::diagnostics(diagnostics, &Secrets::default()).into_iter();
    views.filter(|view| view.is_error).map(|view| DiagnosticView { excerpts: Vec::new(), ..view }).collect()
}
