//! Changes that a plan can only sketch. An apply leaves them alone, and a later plan decides them.

use serde::{Deserialize, Serialize};
use yuba_value::Str;

use super::Change;
use crate::Proposal;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Deferred {
    pub why: Why,
    /// What would be done, as far as that is known.
    pub change: Change,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Why {
    pub reason: DeferralReason,
    /// The unknown values that it waits for, or the deferred instance that holds it up.
    pub awaited: Vec<Str>,
    /// Whether that instance depends on this one, and not this one on it.
    pub is_held: bool,
    /// The one that started the chain of deferrals.
    pub proposal: Proposal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DeferralReason {
    InstanceCountUnknown,
    ProviderConfigUnknown,
    ResourceConfigUnknown,
    DeferredPrereq,
}

impl DeferralReason {
    /// As the plan JSON has it.
    pub fn name(self) -> &'static str {
        match self {
            DeferralReason::InstanceCountUnknown => "instance_count_unknown",
            DeferralReason::ProviderConfigUnknown => "provider_config_unknown",
            DeferralReason::ResourceConfigUnknown => "resource_config_unknown",
            DeferralReason::DeferredPrereq => "deferred_prereq",
        }
    }
}
