//! A plan, with all that the panes draw beside it.

use serde::{Deserialize, Serialize};
use yuba_report::view::{CloudView, StackView, StateView};

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Planned {
    pub stack: StackView,
    /// One for each of the stack's units.
    pub states: Vec<StateView>,
    /// Statefiles that hold objects but belong to no unit, with their places. While there are errors, a unit may
    /// only have failed to claim its own.
    pub orphans: Vec<(String, StateView)>,
    pub cloud: CloudView,
    pub variables: Vec<Variable>,
    /// The unit and address of each instance to which this plan sends a write-only value.
    pub sends_write_only: Vec<(String, String)>,
    /// Likewise of each that has a coupled pair. The stack's view leaves out those that do not change.
    pub coupled: Vec<(String, String)>,
    pub errored: bool,
}

/// A root variable that no upstream unit supplies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub description: String,
    /// The units that declare it.
    pub units: Vec<String>,
    pub is_secret: bool,
    pub is_ephemeral: bool,
}

impl Planned {
    /// Whether an apply would change no object, but store what `ignore_drift` compares later edits with.
    pub fn only_records(&self) -> bool {
        !self.has_changes() && self.stack.units.iter().any(|unit| unit.plan.records_baseline)
    }

    pub fn deferred(&self) -> usize {
        self.stack.units.iter().map(|unit| unit.plan.deferred.len()).sum()
    }

    pub fn has_changes(&self) -> bool {
        self.stack.units.iter().any(|unit| unit.plan.has_changes)
    }
}
