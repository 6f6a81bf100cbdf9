//! Holds a second plan, the pinned one, to set beside the current one.

mod rows;
mod view;

use std::rc::Rc;

use gloo::utils::window;
use web_sys::UrlSearchParams;
use yew::AttrValue;
use yuba_engine::Proposals;
use yuba_engine::stack::Upstream;

use super::{App, Notice, Pane, Stage};
use crate::Project;
use crate::protocol::{Job, OpeningPin, PinnedSide, Planned};

pub(super) use view::Comparison;

/// A plan, and the project that it is about.
pub(super) type Side = (Rc<Planned>, Rc<Project>);

#[derive(Default)]
pub(super) struct Pin {
    side: Option<Side>,
    /// What a scenario calls the pinned side.
    pub label: Option<AttrValue>,
    /// Set when the pinned plan follows the project, and differs from it only in this.
    variant: Option<Variant>,
    /// The project that the worker is planning for it.
    planning: Option<Rc<Project>>,
    /// The current plan that the variant was last planned to go with.
    partner: Option<Side>,
    /// The one that goes with `side`. While a newer pair is planned, the two on show are still of the same files.
    opposite: Option<Side>,
}

/// What is `None` is as in the project.
pub(super) struct Variant {
    pub proposals: Option<Proposals>,
    pub upstream: Option<Upstream>,
}

impl App {
    pub(super) fn toggle_pin(&mut self) {
        let side = self.latest.clone().filter(|_| self.pin.side.is_none());
        self.pin = Pin { side, planning: self.pin.planning.take(), ..Pin::default() };
    }

    /// The pinned side and the current one.
    pub(super) fn compared(&self) -> Option<(Side, Side)> {
        let current = self.pin.opposite.as_ref().or(self.latest.as_ref());
        self.pin.side.clone().zip(current.cloned()).filter(|_| self.past().is_none())
    }

    /// Compares the project, from now on, with itself under other options.
    pub(super) fn pin_variant(&mut self, variant: Variant) {
        self.pin = Pin { variant: Some(variant), planning: self.pin.planning.take(), ..Pin::default() };
        self.pane = Pane::Plan;
    }

    /// Follows a scenario's `$ pin`, unless the address has asked for another comparison.
    pub(super) fn pin_from_scenario(&mut self, OpeningPin { label, side }: OpeningPin) {
        if self.pin.variant.is_some() {
            return;
        }
        match side {
            PinnedSide::Variant(proposals, upstream) => self.pin_variant(Variant { proposals, upstream }),
            PinnedSide::Fixed(planned, project) => {
                (self.pin, self.pane) = (Pin { side: Some((planned, project)), ..Pin::default() }, Pane::Plan);
            }
        }
        self.pin.label = (!label.is_empty()).then(|| label.into());
    }

    /// Follows `?pin-proposals=` and `?pin-upstream=`.
    pub(super) fn pin_from_address_bar(&mut self) {
        let Ok(query) = window().location().search().and_then(|query| UrlSearchParams::new_with_str(&query)) else {
            return;
        };
        let proposals = query.get("pin-proposals").map(|names| names.parse()).transpose();
        match (proposals, query.get("pin-upstream").map(|name| name.parse()).transpose()) {
            (Ok(None), Ok(None)) => {}
            (Ok(proposals), Ok(upstream)) => self.pin_variant(Variant { proposals, upstream }),
            (Err(problem), _) | (_, Err(problem)) => {
                let problems = yuba_report::view::diagnostics(&[problem], &Default::default());
                self.notice = Some(Notice::error("The comparison in this address cannot be set up.", problems));
            }
        }
    }

    /// For a free worker.
    pub(super) fn plan_variant_if_due(&mut self) {
        let (Some(variant), Some(current)) = (&self.pin.variant, &self.latest) else { return };
        if !self.is_planned() || self.pin.partner.as_ref().is_some_and(|partner| Rc::ptr_eq(&partner.0, &current.0)) {
            return;
        }
        let mut project = Project::clone(&self.project);
        project.proposals = variant.proposals.clone().unwrap_or(project.proposals);
        project.upstream = variant.upstream.unwrap_or(project.upstream);
        (self.pin.planning, self.pin.partner) = (Some(Rc::new(project.clone())), Some(current.clone()));
        self.planner.start(Job::PlanPinned(project));
    }

    pub(super) fn accept_pinned(&mut self, planned: Planned) {
        if let Some(project) = self.pin.planning.take().filter(|_| self.pin.variant.is_some()) {
            (self.pin.side, self.pin.opposite) = (Some((Rc::new(planned), project)), self.pin.partner.clone());
        }
    }

    /// Whether it was the pinned plan that failed.
    pub(super) fn fail_pinned(&mut self, reason: &str) -> bool {
        let was_pinned = self.pin.planning.take().is_some() && self.stage == Stage::Editing && self.planning.is_none();
        if was_pinned {
            self.pin = Pin::default();
            self.notice = Some(Notice::error(format!("The plan to compare with cannot be made. {reason}"), Vec::new()));
        }
        was_pinned
    }
}
