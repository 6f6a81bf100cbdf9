//! Picks the action for one managed instance, from what its provider would do.

use yuba_lang::Diagnostics;
use yuba_value::Value;

use super::drift::{Drift, overruled};
use super::planner::Planner;
use crate::change::drift::{Kept, Merged};
use crate::change::{ignore_changes, same_sensitivity, without_lengths};
use crate::config::Ignored;
use crate::provider::Remote;
use crate::walk::{Client, Proposed, Site};
use crate::{Action, Change, Goal, Object, Reason};

impl Planner<'_> {
    pub async fn choose(
        &self,
        site: &Site<'_>,
        client: &Client<'_>,
        prior: &Remote,
        stored: Option<&Object>,
        creates_first: bool,
    ) -> Result<Change, Diagnostics> {
        let is_triggered = self.is_triggered(site)?;
        let (config, nothing) = (site.config()?, client.nothing());
        client.validate(&config).await?;
        let is_tainted = stored.is_some_and(|object| object.tainted);
        let base = if is_tainted { &nothing } else { prior };
        let is_requested = is_triggered || self.options.replace.contains(&site.address);
        let (drift, recorded) = (Drift::of(site)?, stored.map(|object| object.baseline.clone()).unwrap_or_default());
        let merged = match self.options.goal {
            Goal::Converge => {
                drift.merge(&recorded, (&config, None), &if is_requested { &nothing } else { base }.value)?
            }
            _ => Merged { config: config.clone(), kept: Vec::new() },
        };
        let (mut action, Proposed { mut object, replace_paths }, _) =
            propose_update(site, client, base, &merged.config, &merged.kept).await?;
        let is_forced = action != Action::Create && is_requested;
        let reason = [
            (is_triggered, Reason::Triggered),
            (is_tainted, Reason::Tainted),
            (is_forced, Reason::Requested),
            (action.is_replace(), Reason::CannotUpdate),
        ];
        let reason = reason.into_iter().find_map(|(holds, reason)| holds.then_some(reason));
        if is_forced || action.is_replace() {
            // The new object starts from the configuration, with nothing ignored.
            object =
                client.plan(&Remote { private: object.private, ..nothing }, &config, &Ignored::default()).await?.object;
        }
        if is_tainted || is_forced || action.is_replace() {
            action = if creates_first { Action::CreateThenDelete } else { Action::DeleteThenCreate };
        }
        // The provider never hears of an update that changes only marks.
        let is_sent =
            action != Action::NoOp && (action != Action::Update || !is_same_content(&prior.value, &object.value));
        let write_only = if is_sent { site.schema.block.write_only_paths(&config) } else { Vec::new() };
        let mut change = self.change(client, action, &prior.value, &object.value)?;
        if matches!(action, Action::NoOp | Action::Update) {
            change.notes.extend(drift.notes(client, (&recorded, &config, prior), merged.kept).await);
            change.baseline = drift.moved_record(&config, &recorded).filter(|_| action == Action::NoOp);
            change.open_config = drift.as_planned(&config);
        }
        Ok(Change { reason, replace_paths, write_only, private: object.private, ..change })
    }
}

/// What the provider would do to make `prior` match the configuration, and the configuration that it was sent.
/// A replacement is answered as `DeleteThenCreate`.
pub(super) async fn propose_update(
    site: &Site<'_>,
    client: &Client<'_>,
    prior: &Remote,
    config: &Value,
    kept: &[Kept],
) -> Result<(Action, Proposed, Value), Diagnostics> {
    let ignored = &site.resource.lifecycle.ignore_changes;
    let mut sent = ignore_changes(&site.schema.block, ignored, &prior.value, config);
    if !prior.value.is_null() && (!ignored.paths.is_empty() || site.resource.lifecycle.ignore_drift.is_some()) {
        sent = without_lengths(&sent);
    }
    let proposed = client.plan(prior, &sent, &overruled(site, kept)).await?;
    let (before, after) = (&prior.value, &proposed.object.value);
    let action = if before.is_null() {
        Action::Create
    } else if !proposed.replace_paths.is_empty() {
        Action::DeleteThenCreate
    } else if is_same_content(before, after) && same_sensitivity(before, after) {
        Action::NoOp
    } else {
        Action::Update
    };
    Ok((action, proposed, sent))
}

pub(super) fn is_same_content(a: &Value, b: &Value) -> bool {
    a.unmark_deep().is_equal(&b.unmark_deep()) == Some(true)
}
