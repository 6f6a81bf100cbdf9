//! The proposal `coupled-attributes`. An actual value is *in doubt* when an update changes what is asked for, and
//! the provider plans no change to the outcome. It is planned as unknown, but may well turn out as it was.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use yuba_lang::{Diagnostic, Diagnostics};
use yuba_value::{Cause, CauseKind, Kind, Origin, Path, PathStep, Str, Value};

use super::choice::{is_same_content, propose_update};
use super::drift::Drift;
use super::planner::Planner;
use crate::change::drift::Merged;
use crate::change::undecided_at;
use crate::graph::Item;
use crate::provider::{Pair, Pool, Remote};
use crate::walk::{Client, Site};
use crate::{Action, BlockSchema, Change, DeferralReason, Goal, InstanceAddr, Note, Plan, Proposal, Reason, Why};

#[derive(Default)]
pub(super) struct Doubts {
    /// By address, the parts that are unknown for no other reason. An empty path: the whole change has no other.
    paths: RefCell<FxHashMap<Str, Vec<Path>>>,
    /// The instances whose updates will decide them.
    pub deciders: RefCell<Vec<InstanceAddr>>,
}

impl Doubts {
    /// Whether the part at `path` would stay as it is, if every actual value did.
    pub fn covers(&self, address: &str, path: &Path) -> bool {
        let keys = |path: &Path| path.steps().iter().map(PathStep::as_key).collect::<Path>();
        self.paths.borrow().get(address).into_iter().flatten().any(|doubt| keys(path).starts_with(&keys(doubt)))
    }

    /// What a data source will read is in doubt too, if nothing else keeps its configuration unknown.
    pub fn follow_read(&self, address: &InstanceAddr, config: &Value) {
        if self.explains(&config.origin()) {
            self.add(address, vec![Path::default()]);
        }
    }

    fn add(&self, address: &InstanceAddr, paths: Vec<Path>) {
        if !paths.is_empty() {
            self.paths.borrow_mut().entry(address.to_string().into()).or_default().extend(paths);
        }
    }

    pub fn explains(&self, origin: &Origin) -> bool {
        let is_doubt = |cause: &Cause| matches!(&cause.kind, CauseKind::Instance(at) if self.covers(at, &cause.path));
        !origin.causes().is_empty() && origin.causes().iter().all(is_doubt)
    }

    /// `config`, had every value in doubt turned out as it was. `awaited` gains the causes of what was put back.
    fn dispelled(&self, config: &Value, prior: &Value, awaited: &mut Origin) -> Value {
        if config.is_wholly_known() || prior.is_null() {
            return config.clone();
        }
        let could_be_prior = match config.kind() {
            Kind::Unknown(unknown) => unknown.admits(&prior.unmark_deep()),
            // The elements of a set have no places by which to pair them.
            Kind::Set(_) => {
                let is_old = |item: &Value| prior.children().any(|(_, old)| is_same_content(item, old));
                config.children().count() >= prior.children().count()
                    && config.children().all(|(_, item)| !item.is_wholly_known() || is_old(item))
            }
            _ => {
                return config.map_children(|step, part| match prior.child(&step) {
                    Some(old) => self.dispelled(part, old, awaited),
                    None => part.clone(),
                });
            }
        };
        if !could_be_prior || !self.explains(&config.origin()) {
            return config.clone();
        }
        *awaited = awaited.and(&config.origin());
        prior.unmark_deep().with_marks(config.deep_marks())
    }
}

impl Planner<'_> {
    /// Notes the pairs that are configured, defers a replacement that only a doubt calls for, and puts the stale
    /// actual values of an update in doubt.
    pub async fn couple(
        &self,
        site: &Site<'_>,
        client: &Client<'_>,
        prior: &Remote,
        mut change: Change,
    ) -> Result<Change, Diagnostics> {
        let pairs = self.walk.pool.pairs(&change.provider.source, &site.address.resource);
        if !pairs.is_empty() && self.walk.context.proposals.has(Proposal::CoupledAttributes) {
            change.notes.extend(notes(&pairs, &site.schema.block, &site.config()?, |_, _| true));
        }
        if self.options.goal != Goal::Converge || !(change.action == Action::Update || change.action.is_replace()) {
            return Ok(change);
        }
        if !self.doubts.paths.borrow().is_empty() {
            self.follow_doubts(site, client, prior, &change).await?;
        }
        let stale =
            if change.action == Action::Update { client.stale_paths(&prior.value, &change.after) } else { vec![] };
        let Some(first) = stale.first() else { return Ok(change) };
        if self.walk.context.proposals.has(Proposal::CoupledAttributes) {
            change.after = client.stored(undecided_at(&change.after, &stale, &site.address))?;
            self.doubts.add(&site.address, stale);
            self.doubts.deciders.borrow_mut().push(site.address.clone());
        } else if self
            .walk
            .graph
            .nodes
            .iter()
            .any(|it| !matches!(it.item, Item::Close(_)) && it.needs.contains(&site.id))
        {
            self.walk.note(may_be_stale(site, first));
        }
        Ok(change)
    }

    /// Asks the provider what would be left of `change` if every value in doubt turned out as it was.
    async fn follow_doubts(
        &self,
        site: &Site<'_>,
        client: &Client<'_>,
        prior: &Remote,
        change: &Change,
    ) -> Result<(), Diagnostics> {
        let Some(stored) = self.state.borrow().object(&site.address, None).cloned() else { return Ok(()) };
        let is_forced =
            stored.tainted || self.options.replace.contains(&site.address) || self.is_surely_triggered(site)?;
        let mut awaited = Origin::default();
        let config = self.doubts.dispelled(&site.config()?, &prior.value, &mut awaited);
        if is_forced || (awaited.causes().is_empty() && change.reason != Some(Reason::Triggered)) {
            return Ok(());
        }
        let Merged { config, kept } = Drift::of(site)?.merge(&stored.baseline, (&config, None), &prior.value)?;
        // The provider may refuse this made-up configuration. The change then stands as it is.
        let Ok((action, proposed, _)) = propose_update(site, client, prior, &config, &kept).await else {
            return Ok(());
        };
        match action {
            _ if action.is_replace() => {}
            _ if change.action.is_replace() => {
                let awaited = awaited.causes().iter().map(|cause| cause.to_string().into()).collect();
                let (reason, proposal) = (DeferralReason::ResourceConfigUnknown, Proposal::CoupledAttributes);
                let why = Why { reason, awaited, is_held: false, is_import: false, proposal };
                self.deferrals.defer(Some(site.id), (&site.address, None), why);
            }
            Action::NoOp => self.doubts.add(&site.address, vec![Path::default()]),
            _ => {
                let mut passed_on = Vec::new();
                change.after.visit(&mut |path, part| {
                    let sides = prior.value.at(path).zip(proposed.object.value.at(path));
                    let is_doubt = !part.is_wholly_known() && sides.is_some_and(|(old, new)| is_same_content(old, new));
                    passed_on.extend(is_doubt.then(|| path.clone()));
                    !is_doubt && !part.is_wholly_known()
                });
                self.doubts.add(&site.address, passed_on);
            }
        }
        Ok(())
    }
}

impl Client<'_> {
    fn stale_paths(&self, prior: &Value, planned: &Value) -> Vec<Path> {
        let pairs = self.walk.pool.pairs(&self.provider_address().source, &self.address.resource);
        pairs.iter().flat_map(|pair| pair.stale_paths(&self.schema.block, prior, planned)).collect()
    }

    /// What an apply holds the provider to: all that it `planned`, but for the values in doubt.
    pub fn promised(&self, prior: &Value, planned: &Value) -> Value {
        let is_on = self.walk.context.proposals.has(Proposal::CoupledAttributes);
        undecided_at(planned, &if is_on { self.stale_paths(prior, planned) } else { Vec::new() }, self.address)
    }
}

fn may_be_stale(site: &Site, actual: &Path) -> Diagnostic {
    Diagnostic::warning("Dependents may get an outdated value")
        .at(&site.resource.span)
        .detail(format!(
            "The provider plans no change to `{}{actual}`, though the argument whose outcome it reports changes.",
            site.address.resource
        ))
        .help("What reads it may need a second apply. Add `coupled-attributes` to `-proposals` to plan it as unknown.")
}

/// A note for each pair in `value` whose two sides pass the test.
fn notes(pairs: &[Pair], block: &BlockSchema, value: &Value, is_noted: fn(&Value, &Value) -> bool) -> Vec<Note> {
    let mut notes = Vec::new();
    for pair in pairs {
        for (within, holder) in pair.holders(block, value) {
            let sides = holder.get(&pair.asked).zip(holder.get(&pair.actual));
            if sides.is_some_and(|(asked, actual)| !asked.is_null() && is_noted(asked, actual)) {
                notes.push(Note::Coupled { within, asked: pair.asked.clone(), actual: pair.actual.clone() });
            }
        }
    }
    notes
}

/// Drift has no configuration to tell whether anything was asked for, so it shows the pairs whose sides differ.
pub(super) fn note_drifted_pairs(plan: &mut Plan, pool: &Pool) {
    if !plan.proposals.has(Proposal::CoupledAttributes) {
        return;
    }
    for change in &mut plan.drift {
        let (source, name) = (&change.provider.source, &change.address.resource);
        let pairs = pool.pairs(source, name);
        if let Some(schema) = pool.schemas.borrow().resource(source, name) {
            let differ = |asked: &Value, actual: &Value| !is_same_content(asked, actual);
            change.notes.extend(notes(&pairs, &schema.block, &change.after, differ));
        }
    }
}
