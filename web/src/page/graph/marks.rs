//! What the graph says of a node besides its action.

use std::collections::{BTreeSet, HashMap};

use yuba_report::view::{Node, PolicyStatus, Proposal};

use crate::protocol::Planned;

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
            Proposal::UnknownInputs => None,
        }
    }
}

/// By unit and instance.
pub struct Marks<'a>(HashMap<(&'a str, &'a str), BTreeSet<Mark>>);

impl<'a> Marks<'a> {
    pub fn of(planned: &'a Planned) -> Marks<'a> {
        let mut marks = HashMap::<_, BTreeSet<_>>::new();
        for unit in &planned.stack.units {
            for change in unit.plan.changes.iter().chain(&unit.plan.drift) {
                let own = marks.entry((unit.path.as_str(), change.address.as_str())).or_default();
                own.extend(change.notes.iter().filter_map(|note| Mark::of(note.proposal)));
            }
        }
        for (instances, mark) in [(&planned.sends_write_only, Mark::WriteOnly), (&planned.coupled, Mark::Pair)] {
            for (unit, address) in instances {
                marks.entry((unit, address)).or_default().insert(mark);
            }
        }
        // No statefile says whether a write-only value was ever sent, but the cloud does.
        for object in planned.cloud.objects.iter().filter(|object| !object.fingerprints.is_empty()) {
            marks.entry((&object.unit, &object.instance.address)).or_default().insert(Mark::WriteOnly);
        }
        Marks(marks)
    }

    pub fn on(&self, unit: &str, node: &Node) -> BTreeSet<Mark> {
        let of_instances = node.instances.iter().filter_map(|(address, _)| self.0.get(&(unit, address.as_str())));
        let of_block = node.switch.as_ref().and_then(|switch| Mark::of(switch.proposal?));
        of_instances.flatten().copied().chain(of_block).chain(node.policy.map(Mark::Policy)).collect()
    }
}
