//! What the page and the worker say to each other. Each [`Job`] gets one [`Reply`].

use serde::{Deserialize, Serialize};
use yuba_report::view::{DiagnosticView, StackView, StateView, Summary};

use crate::Project;

#[derive(Serialize, Deserialize)]
pub enum Job {
    /// Play a scenario's steps.
    Open {
        name: String,
        text: String,
    },
    Plan(Project),
    /// The simulation is seeded, so planning the same project again gives the very plan that was on show.
    Apply(Project),
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// Sent once, unasked, when the worker can take jobs.
    Ready,
    Opened {
        project: Project,
        first_file: Option<String>,
        problems: Vec<DiagnosticView>,
    },
    Planned(Planned),
    /// Also when the apply failed part of the way.
    Applied {
        world: String,
        summary: Summary,
        /// A sentence for each planned change that turned out not to be needed.
        spared: Vec<String>,
        problems: Vec<DiagnosticView>,
    },
    /// The job could not be done at all, for this reason.
    Failed(String),
    /// The worker cannot go on, for this reason.
    Crashed(String),
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Planned {
    pub stack: StackView,
    /// One for each of the stack's units.
    pub states: Vec<StateView>,
    /// Statefiles that hold objects but belong to no unit, with their places. While there are errors, a unit may
    /// only have failed to claim its own.
    pub orphans: Vec<(String, StateView)>,
    pub variables: Vec<Variable>,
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
}

impl Planned {
    pub fn has_changes(&self) -> bool {
        self.stack.units.iter().any(|unit| unit.plan.has_changes)
    }
}
