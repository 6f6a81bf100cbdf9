//! A change that is left for a later plan.

use serde::{Deserialize, Serialize};
use yuba_engine::{Action, DeferralReason, Deferred, Why};

use super::{ChangeView, NoteView};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DeferredView {
    pub reason: DeferralReason,
    /// What would be done, worded as a possibility. Its first note says why it waits.
    pub change: ChangeView,
}

impl DeferredView {
    pub(super) fn new(deferred: &Deferred, mut change: ChangeView) -> DeferredView {
        let outlook = match change.action {
            _ if deferred.change.address.is_placeholder() => "its instances will be planned later",
            Action::NoOp => "so far it needs no change",
            Action::Create => "it will be created later",
            Action::Read => "it will be read later",
            Action::Update => "it may be updated later",
            Action::Delete => "it will be destroyed later",
            Action::Forget => "it will be forgotten later",
            Action::DeleteThenCreate | Action::CreateThenDelete => "it may be replaced later",
        };
        change.headline = format!("is deferred: {outlook}");
        change.notes.insert(0, NoteView { proposal: deferred.why.proposal, text: explain(&deferred.why) });
        DeferredView { reason: deferred.why.reason, change }
    }
}

pub(super) fn explain(why: &Why) -> String {
    let names: Vec<_> = why.awaited.iter().map(|name| name.as_str()).collect();
    let awaited = if names.is_empty() { "a value that is not known yet".into() } else { names.join(" and ") };
    match why.reason {
        DeferralReason::InstanceCountUnknown => format!("which instances there are depends on {awaited}"),
        DeferralReason::ProviderConfigUnknown => format!("its provider's configuration depends on {awaited}"),
        DeferralReason::ResourceConfigUnknown if why.is_import => format!("its import depends on {awaited}"),
        DeferralReason::ResourceConfigUnknown => format!("only {awaited} would replace it, and may turn out the same"),
        DeferralReason::DeferredPrereq if why.is_held => format!("{awaited} is deferred, and still depends on it"),
        DeferralReason::DeferredPrereq => format!("it depends on {awaited}, which is deferred"),
    }
}
