//! What came of an apply.

use serde::{Deserialize, Serialize};
use yuba_report::view::{DiagnosticView, Summary};

/// Also when the apply was refused, or failed part of the way.
#[derive(Serialize, Deserialize)]
pub struct Applied {
    pub world: String,
    pub summary: Summary,
    /// A sentence for each planned change that turned out not to be needed.
    pub spared: Vec<String>,
    pub problems: Vec<DiagnosticView>,
}
