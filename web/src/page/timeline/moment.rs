//! What the panes show at one point of the past. An apply has its plan, a moment for each operation, and its end.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use yuba_engine::{Operation, Stage};
use yuba_report::view::{Action, DiagnosticView, EventView, Summary};

use crate::Project;
use crate::history::said;
use crate::page::graph::{Overlay, Progress};
use crate::page::{counted, unit_name};
use crate::protocol::{Chapter, Planned, Replayed};

pub(in crate::page) struct Moment {
    pub step: usize,
    index: usize,
    pub count: usize,
    pub project: Rc<Project>,
    /// The same throughout a step, so that no node moves.
    pub planned: Rc<Planned>,
    /// That plan, with the statefiles and the cloud of this moment.
    pub listed: Rc<Planned>,
    pub overlay: Option<Rc<Overlay>>,
    pub errors: Vec<DiagnosticView>,
    pub caption: String,
    /// What the whole step is about, and what this moment adds to that.
    pub headline: String,
    pub progress: String,
    pub has_failed: bool,
    /// The files that the step wrote, unless it is the first.
    edited: Vec<String>,
}

pub(super) fn count(chapter: &Chapter) -> usize {
    chapter.run.as_ref().map_or(1, |run| run.operations.len() + 2)
}

pub(in crate::page) fn plan_in_brief(planned: &Planned) -> String {
    let Summary { add, change, destroy, .. } = planned.stack.summary;
    match planned.stack.diagnostics.iter().filter(|problem| problem.is_error).count() {
        0 if planned.is_locked_out() => "the state is locked".into(),
        0 if !planned.has_changes() => "no changes".into(),
        0 => format!("{add} to add, {change} to change, {destroy} to destroy"),
        errors => counted(errors, "error"),
    }
}

impl Moment {
    pub(super) fn of(present: &Project, step: usize, chapter: &Chapter, index: usize) -> Moment {
        let (taken, planned, count) = (&present.history.steps[step], chapter.planned.clone(), count(chapter));
        let errors: Vec<_> = planned.stack.diagnostics.iter().filter(|problem| problem.is_error).cloned().collect();
        let edited: Vec<_> = taken.files.keys().filter(|_| step > 0).cloned().collect();
        let edits = match edited.as_slice() {
            [] => String::new(),
            [path] => format!("Edited {path}. "),
            paths => format!("Edited {}. ", counted(paths.len(), "file")),
        };
        let headline = said(taken).unwrap_or(&taken.caption).to_owned();
        let mut moment = Moment {
            caption: String::new(),
            progress: format!("Plan: {}.", plan_in_brief(&planned)),
            headline,
            has_failed: !errors.is_empty(),
            project: chapter.project.clone(),
            listed: planned.clone(),
            overlay: None,
            step,
            index,
            count,
            planned,
            errors,
            edited,
        };
        if let (Some(run), Some(ended)) = (&chapter.run, index.checked_sub(1)) {
            moment.enter(run, ended, chapter.problems.is_empty());
        }
        if let Some(problem) = chapter.problems.first().filter(|_| moment.is_last()) {
            moment.progress.push_str(&format!(" {}. {}", problem.summary, problem.detail));
            moment.has_failed = true;
        }
        if chapter.diverges && moment.is_last() {
            moment
                .progress
                .push_str(" The replay ends elsewhere than your project: an ephemeral value or a pack differs.");
        }
        let stop = if moment.headline.ends_with(['.', '?', '!', ':', '…']) { "" } else { "." };
        let opening = if index == 0 { format!("{edits}{}{stop} ", moment.headline) } else { String::new() };
        moment.caption = opening + &moment.progress;
        moment
    }

    /// While an apply is under way, the position of its next moment.
    pub fn next_in_apply(&self) -> Option<f64> {
        (self.index > 0 && !self.is_last()).then(|| self.step as f64 + (self.index as f64 + 1.5) / self.count as f64)
    }

    pub(super) fn is_last(&self) -> bool {
        self.index + 1 == self.count
    }

    /// Where the slider stands.
    pub(super) fn position(&self) -> f64 {
        self.step as f64 + self.index as f64 / self.count as f64
    }

    pub(super) fn file_to_open(&self, open: Option<String>) -> Option<String> {
        let files = &self.project.files;
        let edited = self.edited.iter().filter(|path| Some(*path) == open.as_ref()).chain(&self.edited);
        edited.chain(&open).chain(files.keys()).find(|path| files.contains_key(*path)).cloned()
    }

    /// Goes into the apply, to where so many operations have ended.
    fn enter(&mut self, run: &Replayed, ended: usize, is_complete: bool) {
        self.overlay = Some(Rc::new(overlay(&self.planned, run, ended, is_complete)));
        let Some((unit, event)) = run.operations.get(ended) else {
            let mut done = Summary::default();
            run.operations.iter().for_each(|(_, event)| done.count(event));
            let verdict = if is_complete { "Done" } else { "Stopped early" };
            self.progress =
                format!("{verdict}: {} added, {} changed, {} destroyed.", done.add, done.change, done.destroy);
            self.listed = run.after.clone();
            return;
        };
        self.has_failed = event.stage == Stage::Failed;
        let place = if unit == "." { String::new() } else { format!(" in {}", unit_name(unit)) };
        let (number, total, fate) = (ended + 1, run.operations.len(), if self.has_failed { " failed" } else { "" });
        self.progress = format!("{} `{}`{place}{fate} ({number} of {total}).", verb(event.operation), event.address);
        self.listed = Rc::new(midway(&self.planned, &run.after, &run.operations[..ended]));
    }
}

fn verb(operation: Operation) -> &'static str {
    match operation {
        Operation::Refresh => "Refreshing",
        Operation::Import => "Importing",
        Operation::Read => "Reading",
        Operation::Create => "Creating",
        Operation::Update => "Updating",
        Operation::Delete => "Destroying",
        Operation::Forget => "Forgetting",
        Operation::Open => "Opening",
        Operation::Renew => "Renewing",
        Operation::Close => "Closing",
    }
}

fn overlay(planned: &Planned, run: &Replayed, ended: usize, is_complete: bool) -> Overlay {
    let graph = &planned.stack.graph;
    let id = |node: usize| (graph.lanes[graph.nodes[node].lane].path.clone(), graph.nodes[node].address.clone());
    let mut nodes = BTreeMap::new();
    for (index, (unit, event)) in run.operations.iter().enumerate() {
        let progress = match event.stage {
            _ if index > ended => Progress::Waiting,
            Stage::Failed => Progress::Failed,
            _ if index == ended => Progress::Running,
            _ => Progress::Done,
        };
        let known = nodes.entry((unit.clone(), event.address.clone())).or_insert(progress);
        *known = progress.max(*known);
    }
    // After a failure, what was planned may never have started.
    for node in graph.nodes.iter().filter(|_| !is_complete) {
        for (address, _) in node.instances.iter().filter(|(_, action)| *action != Action::NoOp) {
            nodes.entry((graph.lanes[node.lane].path.clone(), address.clone())).or_insert(Progress::Waiting);
        }
    }
    let resolved = run.resolutions.iter().filter(|resolution| resolution.after <= ended);
    let edges = resolved.map(|it| ((id(graph.edges[it.edge].from), id(graph.edges[it.edge].to)), it.value.clone()));
    Overlay { nodes, edges: edges.collect() }
}

/// The statefiles and the cloud between two operations: an object is as it was, gone, or as the apply left it.
fn midway(before: &Planned, after: &Planned, ended: &[(String, EventView)]) -> Planned {
    let finished = ended.iter().filter(|(_, event)| event.stage == Stage::Finished && event.deposed.is_none());
    let mut is_made = HashMap::new();
    for (unit, event) in finished {
        *is_made.entry((unit.as_str(), event.address.as_str())).or_default() |= event.operation != Operation::Delete;
    }
    let fate = |unit: &str, address: &str| is_made.get(&(unit, address)).copied();
    let mut planned = before.clone();
    for ((state, last), unit) in planned.states.iter_mut().zip(&after.states).zip(&before.stack.units) {
        state.instances.retain(|it| fate(&unit.path, &it.address).is_none());
        state.instances.extend(last.instances.iter().filter(|it| fate(&unit.path, &it.address) == Some(true)).cloned());
        state.instances.sort_by(|one, other| one.address.cmp(&other.address));
    }
    let (objects, made) = (&mut planned.cloud.objects, after.cloud.objects.iter());
    objects.retain(|it| !it.is_newest || fate(&it.unit, &it.instance.address).is_none());
    objects.extend(made.filter(|it| it.is_newest && fate(&it.unit, &it.instance.address) == Some(true)).cloned());
    objects.sort_by(|one, other| (&one.unit, &one.ty).cmp(&(&other.unit, &other.ty)));
    planned
}
