//! Writes a project as a scenario, and plays that to find out what it cannot hold.

use std::collections::BTreeSet;
use std::rc::Rc;

use yuba_lang::Diagnostic;
use yuba_sim::{Link, Played, Run, Sandbox, Scenario, Step};

use super::jobs::restore;
use crate::Project;
use crate::history::{Deed, command};
use crate::protocol::{RecordedStep, Recording};

const WHOLE: &str = "scenario";

pub async fn run(
    sandbox: &mut Sandbox,
    mut project: Project,
    mut ephemeral: BTreeSet<String>,
) -> Result<Recording, Diagnostic> {
    let left_out = leave_out_ephemeral(&mut project, &mut ephemeral);
    let mut recording = Recording::default();
    if !left_out.is_empty() {
        let list = Vec::from_iter(left_out).join(", ");
        recording.caveats.push(format!("Left out, as ephemeral: {list}. A stand-in takes the place of a string."));
    }
    close_with_options(&mut project)?;
    let (mut files, mut world) = (Scenario::default(), Replay::new(sandbox, ephemeral));
    let Scenario { steps, mut captions, .. } = project.scenario()?;
    for (index, step) in steps.into_iter().enumerate() {
        let is_edit = matches!(&step, Step::Write { .. })
            || matches!(&step, Step::Remove { path } if world.sandbox.files.contains_key(path));
        let (step, fault) = world.play(step).await?;
        if is_edit {
            files.steps.push(step);
            continue;
        }
        let number = recording.steps.len() + 1;
        recording
            .caveats
            .extend(fault.map(|fault| format!("Step {number} fails when it is played, and is recorded so: {fault}.")));
        let (files, caption) = (std::mem::take(&mut files).to_string(), captions.remove(&index).unwrap_or_default());
        let command = step.to_string();
        let alone = super::timeline::history_of(&Scenario { steps: vec![step], ..Scenario::default() });
        let label = alone.steps.into_iter().map(|step| step.caption).collect();
        recording.steps.push(RecordedStep { files, command, label, caption });
    }
    recording.files = files.to_string();
    let ending = sandbox.save();
    restore(sandbox, &project.world)?;
    if !yuba_sim::is_same_world(&ending, &sandbox.save()) {
        recording.caveats.push(
            "It ends with other statefiles or another cloud than you have. A scenario holds no statefile that you \
             brought along, and its apply goes on with what was deferred."
                .into(),
        );
    }
    Ok(recording)
}

/// By the rules of a link. Answers what was left out, and completes the names.
fn leave_out_ephemeral(project: &mut Project, names: &mut BTreeSet<String>) -> BTreeSet<String> {
    let Project { files, variables, world, history, .. } = project.clone();
    let mut link = Link { files, variables, world, history: Rc::unwrap_or_clone(history), ..Link::default() };
    let mut left_out = link.leave_out_ephemeral(names, WHOLE);
    // A scenario has no cloud to leave anything out of.
    left_out.retain(|what| !what.starts_with("the cloud's"));
    (project.files, project.variables, project.world) = (link.files, link.variables, link.world);
    project.history = link.history.into();
    left_out
}

/// The page takes its options from a scenario's last run. If those are not the project's, a plan must give them.
fn close_with_options(project: &mut Project) -> Result<(), Diagnostic> {
    let options = |run: &Run| {
        let unknown = BTreeSet::from_iter(run.unknown.iter().filter(|_| !run.applies).map(ToString::to_string));
        let variables = run.variables();
        (variables, unknown, run.proposals.clone().unwrap_or_default(), run.upstream.unwrap_or_default())
    };
    let Project { variables, unknown, proposals, upstream, .. } = project.clone();
    if project.scenario()?.last_run().map(options).unwrap_or_default() != (variables, unknown, proposals, upstream) {
        let mut step = project.step(String::new(), Deed::Command(Vec::new()));
        let mut words = crate::history::run_words("plan", &step, &Default::default());
        words.extend((upstream != Default::default()).then(|| format!("-upstream={}", upstream.name())));
        step.deed = Deed::Command(words);
        Rc::make_mut(&mut project.history).steps.push(step);
    }
    Ok(())
}

struct Replay<'a> {
    sandbox: &'a mut Sandbox,
    ephemeral: BTreeSet<String>,
}

impl Replay<'_> {
    fn new(sandbox: &mut Sandbox, ephemeral: BTreeSet<String>) -> Replay<'_> {
        sandbox.reset();
        (sandbox.files, sandbox.variables, sandbox.proposals, sandbox.unknown, sandbox.upstream) = Default::default();
        Replay { sandbox, ephemeral }
    }

    /// Answers the step, with a stand-in for each ephemeral value that it turns out to need, and its first error.
    /// A run that fails is marked as meant to.
    async fn play(&mut self, mut step: Step) -> Result<(Step, Option<String>), Diagnostic> {
        let before = if matches!(step, Step::Run(_)) { self.sandbox.save() } else { String::new() };
        let mut untried = self.ephemeral.clone();
        loop {
            let played = self.sandbox.play(&step).await;
            let needed = Vec::from_iter(untried.iter().filter(|name| lacks(&played, name)).cloned());
            let (Step::Run(run), false) = (&step, needed.is_empty()) else {
                let fault = super::jobs::errors(&played.diagnostics).into_iter().next();
                let fault = fault.filter(|_| played.fails_unexpectedly(&step));
                if let (Step::Run(run), Some(_)) = (&step, &fault) {
                    step = command(&[run.words(), &["-expect-error".into()]].concat())?;
                }
                return Ok((step, fault.map(|fault| fault.summary)));
            };
            untried.retain(|name| !needed.contains(name));
            let stand_ins = needed.iter().map(|name| format!("-var={name}=left out of the {WHOLE}"));
            step = command(&Vec::from_iter(run.words().iter().cloned().chain(stand_ins)))?;
            restore(self.sandbox, &before)?;
        }
    }
}

fn lacks(played: &Played, name: &str) -> bool {
    let mut missing = played.diagnostics.iter().filter(|problem| problem.summary.starts_with("No value for"));
    missing.any(|problem| problem.detail.starts_with(&format!("`var.{name}`")))
}
