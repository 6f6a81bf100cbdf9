//! A plan, with all that the panes draw beside it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use yuba_report::picture::marks::Awaited;
use yuba_report::view::{CloudView, StackView, StateView, UnknownInputView};

use crate::project::variable_of;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Planned {
    pub stack: StackView,
    /// One for each of the stack's units.
    pub states: Vec<StateView>,
    /// Statefiles that hold objects but belong to no unit, with their places. While there are errors, a unit may
    /// only have failed to claim its own.
    pub orphans: Vec<(String, StateView)>,
    pub cloud: CloudView,
    pub causes: yuba_report::view::why::Causes,
    pub variables: Vec<Variable>,
    /// The unit and address of each instance to which this plan sends a write-only value.
    pub sends_write_only: Vec<(String, String)>,
    /// Likewise of each that has a coupled pair. The stack's view leaves out those that do not change.
    pub coupled: Vec<(String, String)>,
    pub awaited: Vec<Awaited>,
    /// One for each goal of the open lesson.
    pub verdicts: Vec<super::Verdict>,
    /// Whether errors kept the plan from being made.
    pub errored: bool,
    /// Whether its only errors are failed policies. Such a plan is worth reading, but is never applied.
    pub breaks_policy: bool,
    /// They stand for the errors that they cause, which the stack's diagnostics leave out.
    pub locks: Vec<HeldLock>,
}

/// Somebody else's lock on a unit's statefile.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeldLock {
    pub unit: String,
    pub place: String,
    /// The place as it may be shown.
    pub store: String,
    pub lock: yuba_sim::Lock,
}

/// With this, `Rc` knows a shared plan to be equal to itself without reading it, which every redraw asks.
impl Eq for Planned {}

/// A root variable that no upstream unit supplies.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub description: String,
    /// As declared. Empty when any type will do.
    pub ty: String,
    pub is_required: bool,
    /// On one line each. Units may differ in theirs, and a secret has none here.
    pub defaults: BTreeSet<String>,
    /// Why its value is refused.
    pub problems: BTreeSet<String>,
    /// The units that declare it.
    pub units: Vec<String>,
    pub is_secret: bool,
    pub is_ephemeral: bool,
}

impl Planned {
    /// Whether locks alone kept the plan from being made.
    pub fn is_locked_out(&self) -> bool {
        self.errored && !self.locks.is_empty() && !self.stack.diagnostics.iter().any(|problem| problem.is_error)
    }

    /// The unknown inputs that no upstream unit will supply.
    pub fn unbound(&self) -> impl Iterator<Item = &UnknownInputView> {
        self.stack.units.iter().flat_map(|unit| &unit.plan.unknown_inputs).filter(|input| !input.is_upstream)
    }

    pub fn unbound_variables(&self) -> BTreeSet<&str> {
        self.unbound().map(|input| variable_of(&input.name)).collect()
    }

    /// Whether some unit takes an output of another.
    pub fn is_stack(&self) -> bool {
        let graph = &self.stack.graph;
        graph.edges.iter().any(|edge| graph.nodes[edge.from].lane != graph.nodes[edge.to].lane)
    }

    /// Whether an apply would change no object, but store what `ignore_drift` compares later edits with.
    pub fn only_records(&self) -> bool {
        !self.has_changes() && self.stack.units.iter().any(|unit| unit.plan.records_baseline)
    }

    pub fn can_be_applied(&self) -> bool {
        // With everything deferred, binding the inputs is still the way forward.
        let defers_outputs = self.stack.units.iter().any(|unit| !unit.plan.deferred_outputs.is_empty());
        let awaits_binding = (self.deferred() > 0 || defers_outputs) && self.unbound().next().is_some();
        let is_barred = self.breaks_policy || self.stack.comparison.is_some();
        (self.has_changes() || self.only_records() || awaits_binding) && !is_barred
    }

    pub fn deferred(&self) -> usize {
        self.stack.units.iter().map(|unit| unit.plan.deferred.len()).sum()
    }

    pub fn has_changes(&self) -> bool {
        self.stack.units.iter().any(|unit| unit.plan.has_changes)
    }
}
