//! What came of an apply.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use yuba_report::view::{DiagnosticView, Summary};

/// Values by name, for the variables that were planned as unknown.
pub type Bindings = BTreeMap<String, String>;

/// Also when the apply was refused, or failed part of the way.
#[derive(Serialize, Deserialize)]
pub struct Applied {
    pub world: String,
    /// Whether it was stopped before anything changed.
    pub is_refused: bool,
    pub summary: Summary,
    /// A sentence for each planned change that turned out not to be needed.
    pub spared: Vec<String>,
    pub problems: Vec<DiagnosticView>,
}
