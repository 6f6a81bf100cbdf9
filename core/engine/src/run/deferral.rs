//! Deferral. The walk plans every instance, and names those that cannot be decided yet. Afterwards these leave
//! the plan's changes, and take along all that cannot be done without them.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};
use yuba_lang::{Diagnostic, Diagnostics};
use yuba_value::{Marks, Str, Value};

use super::apply::Applier;
use crate::graph::{Graph, Item, NodeId};
use crate::walk::Task;
use crate::{Action, Change, DeferralReason, Deferred, Goal, InstanceAddr, Mode, Plan, Proposal, State, Why};

/// An instance, and which of its deposed objects is meant, if any.
type ObjectKey = (InstanceAddr, Option<Str>);

#[derive(Default)]
pub(super) struct Deferrals {
    /// Those that are deferred for a reason of their own.
    seeds: RefCell<BTreeMap<ObjectKey, Why>>,
    /// The blocks that hold a seed, or depend on one that does.
    reached: RefCell<FxHashSet<NodeId>>,
    /// Errors that count only if their instance ends up not deferred.
    objections: RefCell<Vec<(InstanceAddr, Diagnostic)>>,
    /// Whether some seed waits for a value from outside the unit.
    pub awaits_input: Cell<bool>,
    /// Whether the unit takes an output that another unit defers.
    pub has_deferred_input: Cell<bool>,
}

impl Deferrals {
    pub fn defer(&self, id: Option<NodeId>, (address, deposed): (&InstanceAddr, Option<&Str>), why: Why) {
        self.reached.borrow_mut().extend(id);
        self.seeds.borrow_mut().insert((address.clone(), deposed.cloned()), why);
    }

    /// A destroy deletes what is stored, whichever instances the configuration would have.
    pub fn start_over(&self) {
        self.seeds.take();
    }

    /// Call before a block's instances are planned. Answers whether it depends on something deferred.
    pub fn enter(&self, graph: &Graph, id: NodeId) -> bool {
        let mut reached = self.reached.borrow_mut();
        let is_behind = !reached.is_empty() && graph.nearest_resources(id).iter().any(|need| reached.contains(need));
        reached.extend(is_behind.then_some(id));
        is_behind
    }

    /// Fails with `error` now, unless the change that it objects to may yet be deferred.
    pub fn object(&self, id: NodeId, address: &InstanceAddr, error: Diagnostic) -> Result<(), Diagnostics> {
        if !self.reached.borrow().contains(&id) {
            return Err(error.into());
        }
        self.objections.borrow_mut().push((address.clone(), error));
        Ok(())
    }

    /// Moves what is deferred out of the plan's changes. `stored` is the state that the plan started from.
    ///
    /// `deciders` are the updates that coupled attributes wait for. What an `approved` plan deferred stays deferred.
    pub fn settle(
        self,
        (graph, stored): (&Graph, &State),
        plan: &mut Plan,
        deciders: &[InstanceAddr],
        approved: &[Deferred],
    ) -> Diagnostics {
        let mut seeds = self.seeds.into_inner();
        let is_first_plan = approved.is_empty();
        let approved = still_deferred(graph, plan, approved);
        seeds.extend(approved.clone());
        let mut deferred = spread(graph, plan, seeds.clone());
        if !deciders.is_empty() && deciders.iter().all(|address| deferred.contains_key(&(address.clone(), None))) {
            // Waiting would hold up the very updates that it waits for, in this plan and in every later one.
            seeds.retain(|_, why| {
                (why.proposal, why.reason) != (Proposal::CoupledAttributes, DeferralReason::ResourceConfigUnknown)
                    || why.is_import
            });
            seeds.extend(approved);
            deferred = spread(graph, plan, seeds);
        }
        let objections = self.objections.into_inner().into_iter();
        let upheld = objections.filter(|(address, _)| !deferred.contains_key(&(address.clone(), None)));
        let mut report: Diagnostics = upheld.map(|(_, error)| error).collect();
        let open = Vec::from_iter(deferred.keys().map(|(at, _)| at).filter(|at| at.is_placeholder()).cloned());
        let taken = plan.changes.extract_if(.., |change| !deferred.is_empty() && deferred.contains_key(&key(change)));
        for change in Vec::from_iter(taken) {
            undo_early_effects(&mut plan.prior_state, stored, &change);
            // A placeholder speaks for the stored instances that it leaves alone.
            let is_told = |why: &Why| {
                why.reason == DeferralReason::InstanceCountUnknown
                    && !change.address.is_placeholder()
                    && is_idle(&change)
                    && open.iter().any(|open| open.stands_for(&change.address))
            };
            let why = deferred.remove(&key(&change)).filter(|why| !is_told(why));
            plan.deferred.extend(why.map(|why| Deferred { why, change }));
        }
        if is_first_plan && plan.options.goal == Goal::Converge && !self.awaits_input.get() {
            report.extend(stalled(plan));
        }
        report
    }
}

/// Whether some part of `value` is another unit's deferred output.
pub(super) fn is_partly_deferred(value: &Value) -> bool {
    match value.as_unknown() {
        Some(unknown) => unknown.origin.is_deferred(),
        None => !value.is_wholly_known() && value.children().any(|(_, part)| is_partly_deferred(part)),
    }
}

/// Whether some part of `value` is unknown, other than a deferred output: all that takes one of those is deferred.
pub(super) fn is_unbound(value: &Value) -> bool {
    match value.as_unknown() {
        Some(unknown) => !unknown.origin.is_deferred(),
        None => !value.is_wholly_known() && value.children().any(|(_, part)| is_unbound(part)),
    }
}

fn is_idle(change: &Change) -> bool {
    change.action == Action::NoOp && change.moved_from.is_none() && change.importing.is_none()
}

/// Whether it has nothing to do, whatever becomes of what it depends on.
fn is_unaffected(graph: &Graph, change: &Change) -> bool {
    let block = graph.of_block(&change.address.block()).and_then(|id| graph.resource(id));
    is_idle(change) && block.is_none_or(|(_, resource)| resource.lifecycle.replace_triggered_by.is_empty())
}

/// The changes that an `approved` plan deferred, by their own addresses or by a placeholder.
fn still_deferred(graph: &Graph, plan: &Plan, approved: &[Deferred]) -> BTreeMap<ObjectKey, Why> {
    let exact = FxHashMap::from_iter(approved.iter().map(|it| (key(&it.change), it)));
    let open = Vec::from_iter(approved.iter().filter(|it| it.change.address.is_placeholder()));
    let find = |change: &Change| {
        let found = exact.get(&key(change)).or(open.iter().find(|it| it.change.address.stands_for(&change.address)))?;
        (!is_unaffected(graph, change)).then(|| (key(change), found.why.clone()))
    };
    plan.changes.iter().filter(|_| !approved.is_empty()).filter_map(find).collect()
}

/// With nothing to apply and no input to wait for, every later plan would defer the same.
fn stalled(plan: &Plan) -> Option<Diagnostic> {
    let is_seed = |it: &&Deferred| it.why.reason != DeferralReason::DeferredPrereq;
    let seed = plan.deferred.iter().find(is_seed).filter(|_| plan.changes.iter().all(is_idle))?;
    let (address, awaited) = (&seed.change.address, seed.why.awaited.join(" and "));
    let error = Diagnostic::error("Deferral would never end")
        .detail(format!("{address} waits for {awaited}, but nothing that this plan may do makes that known."));
    Some(error.help("Apply what it waits for first, with `-target`."))
}

fn key(change: &Change) -> ObjectKey {
    (change.address.clone(), change.deposed.clone())
}

/// Planning puts an import into the prior state, and takes out a data source that is to be read again.
fn undo_early_effects(prior: &mut State, stored: &State, change: &Change) {
    if change.importing.is_some() {
        prior.take(&change.address, None);
    } else if let Some(old) =
        stored.instances.get(&change.address).filter(|_| change.address.resource.mode == Mode::Data)
    {
        prior.instances.insert(change.address.clone(), old.clone());
    }
}

/// The seeds, their dependents, and the deletes and replacements of what any of these depends on in the state.
fn spread(graph: &Graph, plan: &Plan, mut deferred: BTreeMap<ObjectKey, Why>) -> BTreeMap<ObjectKey, Why> {
    let mut size = 0;
    while std::mem::replace(&mut size, deferred.len()) < deferred.len() {
        let (found, open): (Vec<_>, Vec<_>) = plan.changes.iter().partition(|it| deferred.contains_key(&key(it)));
        let behind = behind(graph, found.iter().copied());
        let mut held = FxHashMap::default();
        for &holder in &found {
            let object = plan.prior_state.object(&holder.address, holder.deposed.as_ref());
            for block in object.into_iter().flat_map(|object| &*object.dependencies) {
                held.entry(block).or_insert(holder);
            }
        }
        let current = FxHashMap::from_iter(found.iter().filter(|it| it.deposed.is_none()).map(|&it| (&it.address, it)));
        for change in open.into_iter().filter(|change| !is_unaffected(graph, change)) {
            let (address, destroys) = (&change.address, change.action == Action::Delete || change.action.is_replace());
            let nodes = [graph.of_block(&address.block()), graph.provider_of_stored(address, &change.provider)];
            // A deposed object outlives whatever is unfinished about its successor.
            let prerequisite = nodes.into_iter().flatten().find_map(|id| behind[id]).or(current.get(address).copied());
            let mut names = [address].into_iter().chain(&change.moved_from).filter(|_| destroys);
            let holder = names.find_map(|name| held.get(&name.block()).copied());
            let Some(cause) = prerequisite.or(holder) else { continue };
            let Some(proposal) = deferred.get(&key(cause)).map(|why| why.proposal) else { continue };
            let (awaited, is_held) = (vec![cause.address.to_string().into()], prerequisite.is_none());
            deferred.insert(
                key(change),
                Why { reason: DeferralReason::DeferredPrereq, awaited, is_held, is_import: false, proposal },
            );
        }
    }
    deferred
}

/// For each node, the nearest deferred change that it depends on. Nothing reads an object that is on its way out.
fn behind<'c>(graph: &Graph, deferred: impl Iterator<Item = &'c Change>) -> Vec<Option<&'c Change>> {
    let (mut own, mut behind) = (vec![None; graph.nodes.len()], vec![None; graph.nodes.len()]);
    for change in deferred.filter(|it| it.deposed.is_none() && !matches!(it.action, Action::Delete | Action::Forget)) {
        if let Some(id) = graph.of_block(&change.address.block()) {
            // A placeholder speaks for its whole block.
            own[id] = own[id].filter(|_| !change.address.is_placeholder()).or(Some(change));
        }
    }
    for &id in &graph.order {
        behind[id] = graph.nodes[id].needs.iter().find_map(|&need| own[need].or(behind[need]));
    }
    behind
}

/// The nodes that an apply cannot evaluate.
pub(super) fn blocked(graph: &Graph, deferred: &[Deferred]) -> Vec<NodeId> {
    if deferred.is_empty() {
        return Vec::new();
    }
    let behind = behind(graph, deferred.iter().map(|deferred| &deferred.change));
    (0..graph.nodes.len()).filter(|&id| behind[id].is_some()).collect()
}

/// Gives each root output that depends on something deferred its stored value, or none. Answers their names.
/// `more` are nodes that wait for another unit, or that an approved plan deferred.
pub(super) fn keep_outputs(
    graph: &Graph,
    plan: &Plan,
    more: Vec<NodeId>,
    values: &mut BTreeMap<Str, Value>,
) -> BTreeSet<Str> {
    let mut kept = BTreeSet::new();
    for id in BTreeSet::from_iter(
        blocked(graph, &plan.deferred).into_iter().chain(more).filter(|&id| graph.is_root_output(id)),
    ) {
        let Item::Output(name, output) = graph.nodes[id].item else { continue };
        if values.remove(name).is_some() {
            let marks = if output.sensitive { Marks::SENSITIVE } else { Marks::empty() };
            // One that is no longer sensitive is not shown before it has its new value.
            let stored = plan.prior_state.outputs.get(name).filter(|stored| output.sensitive || !stored.sensitive);
            values.extend(stored.map(|stored| (name.clone(), stored.value.value().with_marks(marks))));
            kept.insert(name.clone());
        }
    }
    kept
}

impl Applier<'_> {
    /// Turns off the tasks that depend on something deferred, and says that this apply is not the last.
    pub fn leave_deferred(&self, tasks: &mut [Task]) {
        let (graph, outputs) = (self.walk.graph, &self.plan.deferred_outputs);
        let kept = outputs.iter().filter_map(|name| graph.output(0, name));
        blocked(graph, &self.plan.deferred).into_iter().chain(kept).for_each(|id| tasks[id].is_wanted = false);
        let subject = match &self.plan.deferred[..] {
            [] if outputs.is_empty() => return,
            [] => "Some outputs were deferred, and are".into(),
            [only] => format!("{} was deferred, and is", only.change.address),
            [first, rest @ ..] => format!("{} and {} more were deferred, and are", first.change.address, rest.len()),
        };
        self.walk.note(
            Diagnostic::warning("Another plan is needed")
                .detail(format!("{subject} left untouched."))
                .help("Plan again, to decide the rest with the values that this apply makes known."),
        );
    }
}
