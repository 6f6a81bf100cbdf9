//! How the rules of `*.policy.hcl` came out.

use serde::{Deserialize, Serialize};
use yuba_engine::{PolicyStatus, Verdict};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct VerdictView {
    /// The rule's.
    pub name: String,
    pub address: String,
    pub status: PolicyStatus,
    /// Why it fails, or what it waits for. Empty for a pass.
    pub message: String,
    /// The change is deferred, so a later plan decides.
    pub is_deferred: bool,
}

impl VerdictView {
    pub(crate) fn of(verdict: &Verdict) -> VerdictView {
        VerdictView {
            name: verdict.name.to_string(),
            address: verdict.address.to_string(),
            status: verdict.status,
            message: verdict.message.to_string(),
            is_deferred: verdict.is_deferred,
        }
    }
}
