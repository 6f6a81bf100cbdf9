//! `ignore_drift` in a run: its checks, the merged configuration, and what the plan says of it.

use yuba_lang::{Diagnostic, Diagnostics};
use yuba_value::{Marks, Path, Stored, Value};

use super::choice::propose_update;
use crate::change::drift::{Ambiguity, Kept, Merged, Sides, Watched};
use crate::change::drift::{is_alike, last_applied, merge, part_with_marks, record};
use crate::config::{IgnoreDrift, Ignored, IgnoredPath};
use crate::provider::Remote;
use crate::walk::{Client, Site, unknown_as_null};
use crate::{Baseline, Note, Proposal};

/// One instance's `ignore_drift`. Without one, nothing is watched and nothing is recorded.
pub(super) struct Drift<'a> {
    site: &'a Site<'a>,
    written: Option<&'a IgnoreDrift>,
    watched: Watched,
}

impl<'a> Drift<'a> {
    pub fn of(site: &'a Site<'a>) -> Result<Drift<'a>, Diagnostics> {
        let lifecycle = &site.resource.lifecycle;
        let written = lifecycle.ignore_drift.as_ref();
        let watched = match written {
            None => Watched::default(),
            Some(written) if !site.walk.context.proposals.has(Proposal::IgnoreDrift) => {
                return Err(Diagnostic::error("Unknown argument")
                    .at(&written.name)
                    .detail("OpenTofu's `lifecycle` has no argument `ignore_drift`.")
                    .help("It is a proposal. Add `ignore-drift` to `-proposals`, or use `ignore_changes`.")
                    .into());
            }
            Some(written) => Watched::new(&site.schema.block, &written.ignored, &lifecycle.ignore_changes)?,
        };
        Ok(Drift { site, written, watched })
    }

    pub fn record(&self, config: &Value) -> Baseline {
        self.written
            .map(|_| record(&self.site.schema.block, &self.watched, &unknown_as_null(config)))
            .unwrap_or_default()
    }

    /// What a no-op stores in place of `recorded`. With the proposal off, a plan has no record to speak of.
    pub fn moved_record(&self, config: &Value, recorded: &Baseline) -> Option<Baseline> {
        let is_on = self.site.walk.context.proposals.has(Proposal::IgnoreDrift);
        is_on.then(|| self.record(config)).filter(|new| new != recorded)
    }

    fn comparable(&self, config: &Value) -> Value {
        self.site.schema.block.null_write_only(config).unmark_deep()
    }

    /// What an apply needs to tell edits as its plan did, where the final configuration will not say.
    pub fn as_planned(&self, config: &Value) -> Option<Stored> {
        let planned = self.written.map(|_| self.comparable(config))?;
        Stored::new(planned).ok().filter(|planned| !planned.is_wholly_known())
    }

    /// The configuration for the provider. With no `live` object it is `config`, once its blocks can be told apart.
    pub fn merge(
        &self,
        baseline: &Baseline,
        (config, planned): (&Value, Option<&Stored>),
        live: &Value,
    ) -> Result<Merged, Diagnostics> {
        let unmerged = Merged { config: config.clone(), kept: Vec::new() };
        let Some(written) = self.written else { return Ok(unmerged) };
        let own = self.comparable(config);
        let sides = Sides {
            base: last_applied(baseline, &own).unmark_deep(),
            planned: planned.map_or_else(|| own.clone(), Stored::value),
            config: config.unmark_deep(),
            live: if live.is_null() { unknown_as_null(&own) } else { live.unmark_deep() },
        };
        match merge(&self.site.schema.block, &self.watched, &sides) {
            Ok(merged) if !live.is_null() => Ok(Merged { config: merged.config.with_marks_of(config), ..merged }),
            // Blocks that differ only in unknowns may yet come apart.
            Err(Ambiguity(path)) if !live.is_null() || sides.planned.at(&path).is_none_or(Value::is_wholly_known) => {
                Err(Diagnostic::error("Cannot tell blocks apart")
                    .at(&written.name)
                    .detail(format!(
                        "Under `[*]`, blocks pair up by their other attributes, and several of {}{path} have the \
                         same ones, in the configuration or in the live object.",
                        self.site.address
                    ))
                    .help("Give each block an attribute of its own, or end the path before `[*]`.")
                    .into())
            }
            _ => Ok(unmerged),
        }
    }

    /// Names the drift that was kept, and warns of any that may be an edit.
    pub async fn notes(
        &self,
        client: &Client<'_>,
        (baseline, config, prior): (&Baseline, &Value, &Remote),
        mut kept: Vec<Kept>,
    ) -> Vec<Note> {
        let Some(written) = self.written.filter(|_| !kept.is_empty()) else { return Vec::new() };
        // A default, or another spelling of the same value, is no drift. Only the provider can tell: ask what it
        // would have put back.
        if let Ok((_, reverted, _)) = propose_update(self.site, client, prior, config, &[]).await {
            let (live, reverted) = (prior.value.unmark_deep(), reverted.object.value.unmark_deep());
            kept.retain(|Kept { path, .. }| {
                !is_alike(&part_with_marks(&live, path), &part_with_marks(&reverted, path))
            });
        }
        let config = self.site.schema.block.mark_sensitive(&self.site.schema.block.null_write_only(config));
        let marked = [last_applied(baseline, &config), config, prior.value.clone()];
        let (mut notes, mut adopted) = (Vec::new(), Vec::new());
        for kept in kept {
            let is_adopted = !baseline.covers(&kept.path);
            let Some(note) = note(kept, &marked) else { continue };
            if let (true, Note::KeptDrift { path, .. }) = (is_adopted, &note) {
                adopted.push(format!("`{path}`"));
            }
            notes.push(note);
        }
        notes.dedup_by(|a, b| match (a, b) {
            (Note::KeptDrift { path, live, .. }, Note::KeptDrift { path: earlier, .. }) => {
                path == earlier && live.marks().hides_content()
            }
            _ => false,
        });
        adopted.dedup();
        if !adopted.is_empty() {
            let detail = format!(
                "{} differs from its configuration at {}, and no record says which of the two changed. The live \
                 value stays, and an apply records the configuration as the baseline.",
                self.site.address,
                adopted.join(", ")
            );
            let warning = Diagnostic::warning("No baseline for ignore_drift").at(&written.name).detail(detail);
            self.site.walk.note(warning.help("To have the configured value, apply once without `ignore_drift`."));
        }
        notes
    }
}

/// The paths at which the old SDK's plan is overruled. It stores some strings as digests, and would digest a kept one
/// again.
pub(super) fn overruled(site: &Site, kept: &[Kept]) -> Ignored {
    let Ignored { all, paths } = &site.resource.lifecycle.ignore_changes;
    let strings = kept.iter().filter(|kept| kept.within.is_empty() && kept.live.as_str().is_some());
    let paths = paths.iter().map(|ignored| ignored.path.clone()).chain(strings.map(|kept| Some(kept.path.clone())));
    let paths = paths.map(|path| IgnoredPath { span: site.resource.span.clone(), steps: Vec::new(), path });
    Ignored { all: all.clone(), paths: paths.collect() }
}

/// A mark in any version of the object hides the values. Inside a hidden map, the keys are hidden too.
fn note(Kept { path, within, configured, live }: Kept, marked: &[Value]) -> Option<Note> {
    let marks_at = |path: &Path, marks: fn(&Value) -> Marks| {
        marked.iter().fold(Marks::empty(), |all, whole| all | marks(&part_with_marks(whole, path)))
    };
    let mut holders = (1..=path.steps().len()).map(|length| Path::from_iter(path.steps()[..length].iter().cloned()));
    let marks = marks_at(&path, Value::deep_marks);
    let name = match holders.find(|holder| marks_at(holder, Value::marks).hides_content()) {
        Some(holder) => holder.to_string(),
        None if marks.hides_content() => path.to_string(),
        None => format!("{path}{within}"),
    };
    let [configured, live] = [configured, live].map(|side| Stored::new(side.with_marks(marks)).ok());
    Some(Note::KeptDrift { path: name.trim_start_matches('.').into(), configured: configured?, live: live? })
}
