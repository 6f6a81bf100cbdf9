//! One run of a unit's cards, as far as the filter lets them through.

use std::collections::HashSet;
use std::rc::Rc;

use yew::prelude::*;
use yuba_report::view::{Action, ChangeView, PlanView};

use super::MAX_OPEN_CARDS;
use super::change::{card, is_kept};
use super::paged::Paged;
use crate::page::graph::Filter;
use crate::page::{Selection, action_name};
use crate::protocol::Planned;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Kept,
    Drift,
    Acting,
    Deferred,
}

impl Kind {
    /// Cards are looked up by number, since copying thousands of changes at every redraw is slow.
    fn change(self, plan: &PlanView, number: usize) -> Option<&ChangeView> {
        match self {
            Kind::Kept | Kind::Acting => plan.changes.get(number),
            Kind::Drift => plan.drift.get(number),
            Kind::Deferred => plan.deferred.get(number).map(|each| &each.change),
        }
    }
}

/// What decides which cards show, and how.
pub struct Lens<'a> {
    pub filter: &'a Filter,
    pub selection: Option<&'a Selection>,
    /// The unit and name of each hop of the chain on show. Their cards are never hidden.
    pub lit: HashSet<(&'a str, &'a str)>,
    pub starts_open: bool,
}

pub struct Section {
    planned: Rc<Planned>,
    unit: usize,
    kind: Kind,
    /// The numbers of the changes that pass.
    pub shown: Vec<usize>,
}

impl Section {
    pub fn of(planned: &Rc<Planned>, unit: usize, kind: Kind, lens: &Lens) -> Section {
        let (path, plan) = (planned.stack.units[unit].path.as_str(), &planned.stack.units[unit].plan);
        let passes = |change: &ChangeView| {
            let is_shown = match kind {
                Kind::Kept if !is_kept(change) => return false,
                Kind::Acting if is_kept(change) => return false,
                Kind::Kept | Kind::Drift => lens.filter.shows(action_name(Action::NoOp), false),
                Kind::Acting => lens.filter.shows(action_name(change.action), true),
                Kind::Deferred => lens.filter.shows("deferred", true),
            };
            (is_shown && lens.filter.finds(path, &change.address)) || lens.lit.contains(&(path, &change.address))
        };
        let changes = (0..).map_while(|number| Some((number, kind.change(plan, number)?)));
        let shown = changes.filter(|(_, change)| passes(change)).map(|(number, _)| number).collect();
        Section { planned: planned.clone(), unit, kind, shown }
    }

    pub fn draw(self, heading: Option<&'static str>, lens: &Lens) -> Html {
        let Section { planned, unit, kind, shown } = self;
        let (path, plan) = (planned.stack.units[unit].path.as_str(), &planned.stack.units[unit].plan);
        let places = |test: &dyn Fn(&str) -> bool| {
            let passes = |place: &usize| kind.change(plan, shown[*place]).is_some_and(|it| test(&it.address));
            Vec::from_iter((0..shown.len()).filter(passes))
        };
        let chosen = lens.selection.iter().filter(|it| it.unit == path).flat_map(|it| &it.instances);
        let chosen: HashSet<&str> = chosen.map(String::as_str).collect();
        let mut selected = places(&|address| chosen.contains(address));
        if selected.len() > MAX_OPEN_CARDS {
            selected.truncate(1);
        }
        let pinned = places(&|address| lens.lit.contains(&(path, address)));
        let (length, wanted, starts_open) = (shown.len(), selected.first().copied(), lens.starts_open);
        let item = move |place: usize| {
            let (plan, is_deferred) = (&planned.stack.units[unit].plan, kind == Kind::Deferred);
            let Some(change) = kind.change(plan, shown[place]) else { return Html::default() };
            let verdicts = plan.policies.iter().filter(|_| matches!(kind, Kind::Acting | Kind::Deferred));
            let verdicts = verdicts.filter(|it| it.address == change.address && it.is_deferred == is_deferred);
            // A kept object's own card says what changed outside, so the card of its drift starts folded.
            let is_told = || plan.changes.iter().any(|other| other.address == change.address && is_kept(other));
            let starts_open = starts_open && (is_kept(change) || !is_told());
            card(change, verdicts.cloned().collect(), is_deferred, starts_open, selected.contains(&place))
        };
        html! {
            if length > 0 {
                { for heading.map(|heading| html! { <h4>{ heading }</h4> }) }
                <Paged key={lens.filter.key()} {length} {item} {wanted} {pinned} />
            }
        }
    }
}
