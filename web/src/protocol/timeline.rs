//! One step of a project's history, replayed and redacted.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use yuba_report::view::{DiagnosticView, EventView};

use super::Planned;
use crate::Project;

#[derive(Default, Serialize, Deserialize)]
pub struct Chapter {
    /// What the step's plan is about.
    pub project: Rc<Project>,
    /// The step's plan, with the statefiles and the cloud that it was made from.
    pub planned: Rc<Planned>,
    /// Set when the step applied that plan.
    pub run: Option<Replayed>,
    /// The errors of the step, but for those of its plan.
    pub problems: Vec<DiagnosticView>,
    /// Whether this is the last step, and the replay ended in another world than the project has.
    pub diverges: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Replayed {
    /// In the order in which they ended, each with its unit.
    pub operations: Vec<(String, EventView)>,
    pub resolutions: Vec<Resolution>,
    /// The same plan, with the statefiles and the cloud that the apply left.
    pub after: Rc<Planned>,
}

/// An unknown that became a value.
#[derive(Serialize, Deserialize)]
pub struct Resolution {
    /// An index into the graph's edges.
    pub edge: usize,
    /// How many operations had ended by then.
    pub after: usize,
    /// Empty where no short text says it.
    pub value: String,
}
