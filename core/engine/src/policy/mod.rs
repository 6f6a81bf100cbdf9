//! Rules over planned changes. A rule has three verdicts, because a value may not be known yet.

mod checker;
mod judge;
mod validate;

use serde::{Deserialize, Serialize};
use yuba_lang::{Diagnostic, Diagnostics, Severity};
use yuba_value::Str;

use crate::{Change, Config, Context, InstanceAddr, Plan};

pub use checker::Checker;
pub(crate) use checker::{check_before_apply, check_plan};
pub(crate) use judge::{Finding, Judge};
pub(crate) use validate::validate;

/// The headline of the error for a condition that is false.
pub const POLICY_FAILED: &str = "Policy failed";

/// How one rule came out for one change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verdict {
    pub name: Str,
    pub address: InstanceAddr,
    pub deposed: Option<Str>,
    pub status: PolicyStatus,
    /// Why it fails, or what it waits for. It holds no secret.
    pub message: Str,
    /// The change is deferred, so this verdict is for display, and the later plan decides.
    pub is_deferred: bool,
}

/// The worst of several is their joint status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PolicyStatus {
    Pass,
    Undecided,
    Fail,
}

impl PolicyStatus {
    pub fn name(self) -> &'static str {
        match self {
            PolicyStatus::Pass => "pass",
            PolicyStatus::Undecided => "undecided",
            PolicyStatus::Fail => "fail",
        }
    }
}

/// Records a verdict for each rule and each change that it covers.
pub(crate) fn judge_plan(context: &Context, config: &Config, plan: &mut Plan) -> Diagnostics {
    let (judge, mut report) = (Judge::new(context, Some(plan.planned_at), false), Diagnostics::default());
    let deferred = plan.deferred.iter().map(|deferred| (&deferred.change, true));
    for (change, is_deferred) in plan.changes.iter().map(|change| (change, false)).chain(deferred) {
        for policy in config.policies.iter().filter(|policy| policy.covers(change)) {
            let (status, message) = match judge.judge(policy, change, change.after.value()) {
                Finding::Pass => (PolicyStatus::Pass, Str::new()),
                Finding::Undecided(origin) => (PolicyStatus::Undecided, waits_for(&origin, change).into()),
                Finding::Fail(message, errors) => {
                    let severity = if is_deferred { Severity::Warning } else { Severity::Error };
                    report.extend(errors.into_iter().map(|error| Diagnostic { severity, ..error }));
                    (PolicyStatus::Fail, message)
                }
            };
            let (name, address, deposed) = (policy.name.clone(), change.address.clone(), change.deposed.clone());
            plan.policies.push(Verdict { name, address, deposed, status, message, is_deferred });
        }
    }
    report
}

fn waits_for(origin: &yuba_value::Origin, change: &Change) -> String {
    match &outside_causes(origin, change)[..] {
        [] => "Waits for a value that only its provider decides.".into(),
        causes => format!("Waits for {}.", causes.join(", ")),
    }
}

/// The causes of an unknown, but for the instance that holds it.
pub(crate) fn outside_causes(origin: &yuba_value::Origin, change: &Change) -> Vec<String> {
    let holder = change.address.to_string();
    let is_own = |kind: &_| matches!(kind, yuba_value::CauseKind::Instance(address) if *address == holder);
    origin.causes().iter().filter(|cause| !is_own(&cause.kind)).map(ToString::to_string).collect()
}
