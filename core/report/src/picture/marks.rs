//! What the graph says of a node besides its action.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use yuba_engine::stack::{StackPlan, UnitPlan};
use yuba_engine::{Change, Note};

use crate::view::{Node, PolicyStatus, Proposal, StackView};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Policy(PolicyStatus),
    Shorthand,
    KeptDrift,
    Pair,
    WriteOnly,
}

impl Mark {
    /// The style class, the word on the node, and its meaning in the legend.
    pub fn wording(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Mark::Policy(PolicyStatus::Pass) => ("pass", "policy passes", "every rule"),
            Mark::Policy(PolicyStatus::Undecided) => ("undecided", "policy undecided", "until a value is known"),
            Mark::Policy(PolicyStatus::Fail) => ("fail", "policy fails", "some rule"),
            Mark::Shorthand => ("proposal", "shorthand", "proposal enabled-shorthand"),
            Mark::KeptDrift => ("proposal", "kept drift", "proposal ignore-drift"),
            Mark::Pair => ("proposal", "pair", "proposal coupled-attributes"),
            Mark::WriteOnly => ("write-only", "write-only", "never stored"),
        }
    }

    fn of(proposal: Proposal) -> Option<Mark> {
        match proposal {
            Proposal::EnabledShorthand => Some(Mark::Shorthand),
            Proposal::IgnoreDrift => Some(Mark::KeptDrift),
            Proposal::CoupledAttributes => Some(Mark::Pair),
            Proposal::UnknownInputs | Proposal::StorePlugins => None,
        }
    }
}

/// By unit and instance.
pub struct Marks<'a>(HashMap<(&'a str, &'a str), BTreeSet<Mark>>);

impl<'a> Marks<'a> {
    /// The lists are those of [`sending_write_only`] and [`coupled`].
    pub fn of(stack: &'a StackView, write_only: &'a [(String, String)], coupled: &'a [(String, String)]) -> Marks<'a> {
        let mut marks = HashMap::<_, BTreeSet<_>>::new();
        for unit in &stack.units {
            for change in unit.plan.changes.iter().chain(&unit.plan.drift) {
                let own = marks.entry((unit.path.as_str(), change.address.as_str())).or_default();
                own.extend(change.notes.iter().filter_map(|note| Mark::of(note.proposal)));
            }
        }
        let mut marks = Marks(marks);
        for (instances, mark) in [(write_only, Mark::WriteOnly), (coupled, Mark::Pair)] {
            instances.iter().for_each(|(unit, address)| marks.add(unit, address, mark));
        }
        marks
    }

    pub fn add(&mut self, unit: &'a str, address: &'a str, mark: Mark) {
        self.0.entry((unit, address)).or_default().insert(mark);
    }

    pub fn on(&self, unit: &str, node: &Node) -> BTreeSet<Mark> {
        let of_instances = node.instances.iter().filter_map(|(address, _)| self.0.get(&(unit, address.as_str())));
        let of_block = node.switch.as_ref().and_then(|switch| Mark::of(switch.proposal?));
        of_instances.flatten().copied().chain(of_block).chain(node.policy.map(Mark::Policy)).collect()
    }
}

/// What a deferred block waits for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Awaited {
    pub unit: String,
    pub block: String,
    /// Such as `var.zones`.
    pub names: BTreeSet<String>,
}

pub fn awaited(unit: &UnitPlan) -> impl Iterator<Item = Awaited> {
    let mut by_block = BTreeMap::<_, BTreeSet<_>>::new();
    for deferred in &unit.plan.deferred {
        let names = deferred.why.awaited.iter().map(ToString::to_string);
        by_block.entry(deferred.change.address.block().to_string()).or_default().extend(names);
    }
    by_block.into_iter().map(|(block, names)| Awaited { unit: unit.path.to_string(), block, names })
}

pub fn sending_write_only(plan: &StackPlan) -> Vec<(String, String)> {
    instances_where(plan, |change| !change.write_only.is_empty())
}

pub fn coupled(plan: &StackPlan) -> Vec<(String, String)> {
    instances_where(plan, |change| change.notes.iter().any(|note| matches!(note, Note::Coupled { .. })))
}

/// The unit and address of each instance whose change passes the test.
fn instances_where(plan: &StackPlan, test: fn(&Change) -> bool) -> Vec<(String, String)> {
    let changes = plan.units.iter().flat_map(|unit| unit.plan.changes.iter().map(move |change| (unit, change)));
    let passing = changes.filter(|(_, change)| test(change));
    passing.map(|(unit, change)| (unit.path.to_string(), change.address.to_string())).collect()
}
