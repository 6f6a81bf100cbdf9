//! Starts an apply, and says what came of it.

use super::{App, Freshness, Notice, Stage};
use crate::Project;
use crate::history::Deed;
use crate::protocol::{Applied, Bindings, Job, Planned};

/// A notice has no room for more.
const MAX_SPARED: usize = 3;

impl App {
    pub(super) fn can_apply(&self) -> bool {
        matches!(self.shown(), (Some(planned), Freshness::Current) if planned.can_be_applied())
            && !self.planner.is_busy()
    }

    pub(super) fn apply(&mut self) {
        match self.last_good.clone() {
            Some(planned) if self.can_apply() && planned.unbound().next().is_some() => self.ask_for_bindings(&planned),
            _ => self.start_apply(Bindings::new()),
        }
    }

    pub(super) fn start_apply(&mut self, bindings: Bindings) {
        if self.can_apply() {
            (self.stage, self.notice, self.undo) = (Stage::Applying, None, None);
            self.begin_step(Deed::Apply(bindings.clone()));
            self.planner.start(Job::Apply(Project::clone(&self.project), bindings));
        }
    }

    pub(super) fn accept_outcome(&mut self, applied: Applied) {
        let approved = self.last_good.clone().unwrap_or_default();
        let (text, is_error) = (report(&applied, &approved), !applied.problems.is_empty());
        if !is_error {
            self.keep_bindings(&approved);
        }
        // Even a failure is about the files as they were, so an edit outdates it.
        let notice = Notice { outlasts_edits: false, ..Notice::new(is_error, text, applied.problems) };
        (self.stage, self.notice) = (Stage::Editing, Some(notice));
        self.end_step(if applied.is_refused { "Apply, which was refused" } else { "Apply" }, applied.world);
        self.save();
    }
}

fn report(Applied { is_refused, summary, spared, problems, .. }: &Applied, approved: &Planned) -> String {
    let counts = format!("{} added, {} changed, {} destroyed.", summary.add, summary.change, summary.destroy);
    if *is_refused {
        return "The apply was refused, and nothing was changed.".into();
    } else if !problems.is_empty() {
        return format!("The apply stopped early: {counts}");
    }
    let mut text = format!("Applied: {counts}");
    if !spared.is_empty() {
        text.push_str(" That is less than planned, since a plan assumes that unknown values will differ.");
        text.extend(spared.iter().take(MAX_SPARED).map(|sentence| format!("\n{sentence}")));
    }
    if spared.len() > MAX_SPARED {
        text.push_str(&format!("\nAnd {} more.", spared.len() - MAX_SPARED));
    }
    let bound = Vec::from_iter(approved.unbound_variables());
    if !bound.is_empty() {
        text.push_str(&format!("\nNo longer unknown, and now under Variables: {}.", bound.join(", ")));
    }
    if approved.deferred() > 0 {
        text.push_str("\nWhat was deferred is now planned. Any change that it needs awaits another Apply.");
    }
    text
}
