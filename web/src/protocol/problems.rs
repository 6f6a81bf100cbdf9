//! Recognises the errors that the page can help to mend.

use yuba_report::view::{DiagnosticView, Proposal};

/// Whether adding or removing a pack may mend this.
pub fn is_about_a_pack(problem: &DiagnosticView) -> bool {
    matches!(problem.summary.as_str(), "No pack for this provider" | "Damaged pack")
}

/// The proposal that a message says would mend it.
pub fn missing_proposal(problem: &DiagnosticView) -> Option<Proposal> {
    Proposal::ALL.into_iter().find(|each| problem.help.contains("proposal") && problem.help.contains(each.name()))
}
