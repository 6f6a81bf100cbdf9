//! Starts an apply, and says what came of it.

use std::rc::Rc;

use super::{App, Freshness, Notice, Stage};
use crate::Project;
use crate::protocol::{Applied, Job};

/// A notice has no room for more.
const MAX_SPARED: usize = 3;

impl App {
    pub(super) fn can_apply(&self) -> bool {
        matches!(self.shown(), (Some(planned), Freshness::Current) if planned.has_changes() || planned.only_records())
            && !self.planner.is_busy()
    }

    pub(super) fn apply(&mut self) {
        if self.can_apply() {
            (self.stage, self.notice, self.undo) = (Stage::Applying, None, None);
            self.planner.start(Job::Apply(Project::clone(&self.project)));
        }
    }

    pub(super) fn accept_outcome(&mut self, Applied { world, summary, spared, problems }: Applied) {
        let is_error = problems.iter().any(|problem| problem.is_error);
        let outcome = if is_error { "The apply stopped early" } else { "Applied" };
        let (added, changed, destroyed) = (summary.add, summary.change, summary.destroy);
        let mut text = format!("{outcome}: {added} added, {changed} changed, {destroyed} destroyed.");
        if !is_error && self.last_good.as_ref().is_some_and(|planned| planned.deferred() > 0) {
            text.push_str(" What was deferred is now planned again.");
        }
        if !spared.is_empty() {
            text.push_str(" That is less than planned, since a plan assumes that unknown values will differ.");
            text.extend(spared.iter().take(MAX_SPARED).map(|sentence| format!("\n{sentence}")));
        }
        if spared.len() > MAX_SPARED {
            text.push_str(&format!("\nAnd {} more.", spared.len() - MAX_SPARED));
        }
        let problems = problems.into_iter().filter(|problem| problem.is_error).collect();
        (self.stage, self.notice) = (Stage::Editing, Some(Notice { is_error, text, problems }));
        Rc::make_mut(&mut self.project).world = world;
        self.save();
    }
}
