//! Changes that a plan can only sketch. An apply leaves them alone, and a later plan decides them.

use serde::{Deserialize, Serialize};
use yuba_value::{Cause, CauseKind, Origin, Path, Str, Type, Value};

use super::{Change, Plan};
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
    /// Whether it is its `import` block that waits.
    #[serde(default)]
    pub is_import: bool,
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

impl Plan {
    /// `outputs`, with those that this plan defers as unknowns: whatever is stored for them may be out of date.
    pub fn with_deferred_outputs(&self, outputs: Value) -> Value {
        let unknown = |name: &Str| {
            let kind = CauseKind::Deferred { unit: self.label.as_str().into(), output: name.clone() };
            let origin = Origin::new(Cause { kind, path: Path::default(), from_outside: true });
            (name.clone(), Value::unknown(Type::Any, origin))
        };
        let settled = outputs.entries().unwrap_or_default().iter();
        let settled = settled.filter(|(name, _)| !self.deferred_outputs.contains(name)).cloned();
        Value::object(settled.chain(self.deferred_outputs.iter().map(unknown)))
    }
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
