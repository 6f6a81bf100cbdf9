//! When to plan, and which plan to show.

use std::rc::Rc;

use yuba_report::view::DiagnosticView;

use super::{App, Stage};
use crate::Project;
use crate::protocol::{Job, Planned};

/// How the plan on show relates to the text in the editor.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Freshness {
    Current,
    /// A newer one is on its way.
    Pending,
    /// The text has no good plan, so this is the last one that was good.
    Stale,
    /// There has been no good plan yet, so this is what could be planned despite the errors.
    Partial,
}

impl Freshness {
    pub(super) fn name(self) -> &'static str {
        match self {
            Freshness::Current => "current",
            Freshness::Pending => "pending",
            Freshness::Stale => "stale",
            Freshness::Partial => "partial",
        }
    }
}

impl App {
    /// The plan to draw.
    pub(super) fn shown(&self) -> (Option<Rc<Planned>>, Freshness) {
        let latest = self.latest.as_ref().map(|(planned, _)| planned);
        let is_broken = self.failure.is_some() || latest.is_some_and(|planned| planned.errored);
        let freshness = match &self.last_good {
            Some(_) if is_broken => Freshness::Stale,
            None if is_broken => Freshness::Partial,
            _ if self.is_planned() && self.stage == Stage::Editing => Freshness::Current,
            _ => Freshness::Pending,
        };
        (self.last_good.as_ref().or(latest).cloned(), freshness)
    }

    /// Those of the newest answer.
    pub(super) fn errors(&self) -> Vec<DiagnosticView> {
        let problems = self.latest.iter().flat_map(|(planned, _)| &planned.stack.diagnostics);
        problems.filter(|problem| problem.is_error).cloned().collect()
    }

    /// Whether the latest answer is about the project as it stands.
    pub(super) fn is_planned(&self) -> bool {
        let is_final = !self.is_outdated && self.planning.is_none();
        is_final && self.latest.as_ref().is_some_and(|(_, project)| *project == self.project)
    }

    /// Gives a free worker the next chore, or else the next plan.
    pub(super) fn work_if_due(&mut self) {
        if self.stage != Stage::Editing || self.planner.is_busy() {
            return;
        }
        if let Some(chore) = self.chores.pop_front() {
            self.start_chore(chore);
        } else if self.replay_if_due() {
            // The past is on show, so the plan can wait.
        } else if self.safety.paused.is_some() {
            self.failure = Some("Planning is paused.".into());
        } else if self.pause.is_none() && self.failure.is_none() && !self.is_planned() {
            (self.planning, self.is_outdated) = (Some(self.project.clone()), false);
            self.planner.start(Job::Plan(Project::clone(&self.project), self.exam()));
        } else {
            self.plan_variant_if_due();
        }
    }

    pub(super) fn accept_plan(&mut self, planned: Planned) {
        let planned = Rc::new(planned);
        self.keep_secrets_unsaved(&planned);
        if !planned.errored {
            self.last_good = Some(planned.clone());
        }
        self.latest = self.planning.take().map(|project| (planned, project));
        self.note_progress();
    }
}
