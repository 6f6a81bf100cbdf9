//! `kept_drift`, Yuba's own key on a resource change: what `ignore_drift` left as it is.

use serde::Serialize;
use yuba_engine::{Change, Note};
use yuba_value::Str;

use super::values::Known;

#[derive(Serialize)]
pub(super) struct KeptDrift<'a> {
    path: &'a Str,
    /// Both values are then left out.
    sensitive: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    configured: Option<Known>,
    #[serde(skip_serializing_if = "Option::is_none")]
    live: Option<Known>,
}

pub(super) fn kept(change: &Change) -> Vec<KeptDrift<'_>> {
    let kept = change.notes.iter().filter_map(|note| {
        let Note::KeptDrift { path, configured, live } = note else { return None };
        let sensitive = (configured.deep_marks() | live.deep_marks()).hides_content();
        let [configured, live] = [configured, live].map(|side| (!sensitive).then(|| Known(side.value())));
        Some(KeptDrift { path, sensitive, configured, live })
    });
    kept.collect()
}
