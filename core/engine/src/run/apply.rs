//! Carries out a plan, and keeps the statefile up to date while it does.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};
use yuba_lang::{Diagnostic, Diagnostics};
use yuba_value::Str;

use super::dropped::Dropped;
use super::gates::Undecided;
use super::narrowing::{choose_outputs, dropped_resources, narrow, wait_for_instances};
use super::ordering::weave;
use super::outputs::apply_outputs;
use super::selection::Selection;
use super::validate::start_providers;
use super::{interrupted, stored_providers};
use crate::graph::{Graph, Item, Node, NodeId};
use crate::inputs::{Given, not_saved, overridden};
use crate::kept_files::Lens;
use crate::provider::Pool;
use crate::walk::{Phase, Walk, schedule};
use crate::{Action, BlockAddr, Change, Config, Context, Goal, Inputs, InstanceAddr, Mode, Plan, State, Statefile};
use crate::{Check, Event, Key, Operation, Stage};

/// With the time that a save takes, this keeps every finished operation durable within a second. A save that takes
/// longer than this is waited out as long again, or a huge apply would do little else.
const SAVE_AFTER: Duration = Duration::from_millis(300);

pub struct Outcome {
    pub state: State,
    pub diagnostics: Diagnostics,
    /// When false, `state` holds work that the statefile lacks, and must be rescued.
    pub is_saved: bool,
}

pub(super) struct Applier<'a> {
    pub walk: &'a Walk<'a>,
    pub plan: &'a Plan,
    pub state: RefCell<State>,
    /// The changes to current objects that have not been reached yet.
    pub waiting: RefCell<FxHashMap<&'a InstanceAddr, &'a Change>>,
    /// By block, the stored instances that have no change and have not been reached yet.
    pub unreached: RefCell<FxHashMap<BlockAddr, BTreeSet<&'a InstanceAddr>>>,
    /// The old objects that `create_before_destroy` has set aside in this run.
    pub deposed: RefCell<FxHashMap<InstanceAddr, Str>>,
    /// The instances whose create, update, read or conditions failed, by their block and key.
    pub failed: RefCell<FxHashMap<(NodeId, Key), Vec<InstanceAddr>>>,
    /// Unlike a delete, to forget an object counts as work within its module.
    pub forgotten: Dropped,
    pub creates_first: Vec<bool>,
    pub is_needed: Vec<bool>,
    pub undecided: Undecided<'a>,
    statefile: &'a Statefile,
    /// When the oldest unsaved operation finished.
    unsaved_since: Cell<Option<Duration>>,
    last_save_took: Cell<Duration>,
    is_saving: Cell<bool>,
    pub cannot_save: Cell<bool>,
}

/// Uses the plan's own sources and variables; `inputs` give only the ephemeral ones.
pub async fn apply(context: &Context, plan: &Plan, inputs: &Inputs, statefile: &Statefile) -> Outcome {
    apply_loaded(context, None, plan, inputs, statefile).await
}

/// As [`apply`]. A caller that still has the configuration that it planned from spares it a second reading.
pub async fn apply_loaded(
    context: &Context,
    config: Option<Rc<Config>>,
    plan: &Plan,
    inputs: &Inputs,
    statefile: &Statefile,
) -> Outcome {
    let context = &Context { workspace: plan.workspace.clone(), proposals: plan.proposals.clone(), ..context.clone() };
    let prepared = check_plan(plan, statefile).map_err(Diagnostics::from).and_then(|()| {
        let config = config.map_or_else(|| plan.config(context).map(Rc::new), Ok)?;
        let given = bind_variables(context, plan, &config, inputs)?;
        crate::policy::check_before_apply(context, &config, plan)?;
        Ok((config, given))
    });
    let refused = |diagnostics: Diagnostics| Outcome {
        state: State::clone(&statefile.state()),
        diagnostics: diagnostics.tidy(),
        is_saved: true,
    };
    let (config, given) = match prepared {
        Ok(prepared) => prepared,
        Err(diagnostics) => return refused(diagnostics),
    };
    let (mut graph, mut report) = Graph::new(&config, stored_providers(&plan.prior_state));
    let pool = Pool::new(context, &config);
    report.extend(start_providers(&mut graph, &pool).await);
    report.extend(changed_providers(plan, &pool).await);
    if report.has_errors() {
        return refused(report);
    }
    let context = &Lens::for_apply(context, plan);
    let mut walk = Walk::new(context, &graph, &pool, &given, (Phase::Apply, Some(plan.planned_at)));
    walk.is_lenient = plan.options.goal == Goal::Destroy;
    let applier = Applier::new(&walk, plan, statefile);
    Box::pin(walk.attended(applier.run(), async || applier.save_if_due().await)).await;
    applier.conclude().await
}

async fn changed_providers(plan: &Plan, pool: &Pool<'_>) -> Diagnostics {
    let mut report = Diagnostics::default();
    for (source, planned) in &plan.provider_versions {
        let now = pool.any(source).await.ok().and_then(|provider| provider.version());
        report.extend(now.filter(|now| now != planned).map(|now| {
            Diagnostic::error("A provider has changed")
                .detail(format!("The plan was made with version {planned} of {source}, and this is {now}."))
                .help("Plan again, or put that version back.")
        }));
    }
    report
}

fn check_plan(plan: &Plan, statefile: &Statefile) -> Result<(), Diagnostic> {
    let (summary, detail) = if plan.errored {
        ("This plan cannot be applied", "It has errors, so it shows only part of what is needed.".into())
    } else if let Some(input) = plan.unknown_inputs.iter().find(|input| !input.is_upstream) {
        ("This plan cannot be applied", format!("The value of `var.{input}` is not known yet."))
    } else if let Some((name, _)) = plan.variables.iter().find(|(_, value)| super::deferral::is_unbound(value)) {
        ("This plan cannot be applied", format!("The value of `var.{name}` is not known yet."))
    } else {
        return plan.check_basis(statefile);
    };
    Err(Diagnostic::error(summary).detail(detail).help("Plan again."))
}

impl Plan {
    /// Refuses a statefile that is not as this plan found it.
    pub fn check_basis(&self, statefile: &Statefile) -> Result<(), Diagnostic> {
        let (basis, now, place) = (&self.prior_state, statefile.state(), statefile.place());
        let (summary, detail) = if basis.lineage != now.lineage && !basis.lineage.is_empty() {
            ("This plan is for another state", format!("{place} is not the state that the plan was made from."))
        } else if (&basis.lineage, basis.serial) != (&now.lineage, now.serial) {
            ("This plan is stale", format!("{place} has changed since the plan was made."))
        } else {
            return Ok(());
        };
        Err(Diagnostic::error(summary).detail(detail).help("Plan again."))
    }
}

fn bind_variables(
    context: &Context,
    plan: &Plan,
    config: &Config,
    inputs: &Inputs,
) -> Result<BTreeMap<Str, Given>, Diagnostics> {
    let (mut bound, (fresh, mut report)) = (plan.given(), inputs.collect(context, config.root()));
    let explicit = inputs.explicit(context, config.root());
    for (name, variable) in &config.root().variables {
        match fresh.get(name) {
            Some(given) if variable.ephemeral => drop(bound.insert(name.clone(), given.clone())),
            given if plan.backend_variables.contains(name) => bound.extend(given.map(|it| (name.clone(), it.clone()))),
            None if plan.ephemeral_variables.contains(name) => report.push(not_saved(name, variable)),
            given if explicit.contains(name) => report.extend(overridden(name, variable, given, bound.get(name))),
            _ => {}
        }
    }
    if report.has_errors() { Err(report) } else { Ok(bound) }
}

/// A module's output that nothing reads is not looked at again, and neither are its preconditions.
fn without_unused_outputs(graph: &Graph, wanted: Vec<bool>) -> Vec<bool> {
    let is_passive = |node: &Node| match node.item {
        Item::Output(..) => node.module > 0,
        _ => matches!(node.item, Item::Local(_) | Item::Close(_)),
    };
    let mut is_used =
        Vec::from_iter(graph.nodes.iter().zip(&wanted).map(|(node, &is_wanted)| is_wanted && !is_passive(node)));
    graph.add_ancestors(&mut is_used);
    is_used
}

impl<'a> Applier<'a> {
    fn new(walk: &'a Walk<'a>, plan: &'a Plan, statefile: &'a Statefile) -> Applier<'a> {
        let is_wanted =
            |change: &&Change| change.deposed.is_none() && !matches!(change.action, Action::Delete | Action::Forget);
        let planned = plan.changes.iter().chain(plan.deferred.iter().map(|deferred| &deferred.change));
        let changed: FxHashSet<_> =
            planned.filter(|change| change.deposed.is_none()).map(|change| &change.address).collect();
        let mut unreached = FxHashMap::<_, BTreeSet<_>>::default();
        for address in plan.prior_state.instances.keys().filter(|address| !changed.contains(address)) {
            unreached.entry(address.block()).or_default().insert(address);
        }
        let forgotten = plan.changes.iter().filter(|change| change.action == Action::Forget);
        Applier {
            walk,
            plan,
            unreached: RefCell::new(unreached),
            state: RefCell::new(plan.prior_state.clone()),
            waiting: RefCell::new(
                plan.changes.iter().filter(is_wanted).map(|change| (&change.address, change)).collect(),
            ),
            deposed: RefCell::default(),
            failed: RefCell::default(),
            forgotten: Dropped::new(walk.graph, &BTreeSet::from_iter(forgotten.map(|change| change.address.block()))),
            creates_first: walk.graph.creates_first(&vec![true; walk.graph.nodes.len()]),
            is_needed: walk.graph.needed_ephemerals(),
            undecided: Undecided::of(plan),
            statefile,
            unsaved_since: Cell::new(None),
            last_save_took: Cell::default(),
            is_saving: Cell::new(false),
            cannot_save: Cell::new(false),
        }
    }

    fn wanted(&self) -> Vec<bool> {
        let (graph, plan) = (self.walk.graph, self.plan);
        let mut wanted = match plan.options.goal {
            Goal::Converge => {
                return without_unused_outputs(graph, Selection::new(graph, &plan.prior_state, &plan.options).wanted);
            }
            Goal::Destroy | Goal::RefreshOnly => vec![false; graph.nodes.len()],
        };
        // Nothing is evaluated but outputs, and what configures the providers that have something to delete.
        let has_conditions = |name| graph.config.root().outputs.get(name).is_some_and(|o| !o.preconditions.is_empty());
        let open = plan.outputs.iter().filter(|(name, change)| {
            !change.after.is_wholly_known() || (plan.options.goal == Goal::RefreshOnly && has_conditions(*name))
        });
        open.filter_map(|(name, _)| graph.output(0, name)).for_each(|id| wanted[id] = true);
        let providers =
            plan.changes.iter().filter_map(|change| graph.provider_of_stored(&change.address, &change.provider));
        providers.for_each(|id| wanted[id] = true);
        graph.add_ancestors(&mut wanted);
        wanted
    }

    async fn run(&self) {
        let (walk, wanted) = (self.walk, self.wanted());
        // The prior state already holds what the plan imported, so it is imported as soon as that state is saved.
        for change in self.plan.changes.iter().filter(|change| change.importing.is_some()) {
            let (address, value) = (change.address.clone(), Some(change.before.clone()));
            (walk.context.on_event)(Event {
                address,
                deposed: None,
                operation: Operation::Import,
                stage: Stage::Finished,
                value,
            });
        }
        let mut tasks = walk.tasks(&wanted);
        let mut deletes = weave(walk.graph, self.plan, &mut tasks);
        let mut unwritten = Vec::new();
        if self.plan.options.goal == Goal::Converge {
            let undone = narrow(walk.graph, self.plan, &mut tasks, &mut deletes);
            undone.writes.iter().for_each(|change| _ = self.waiting.borrow_mut().remove(&change.address));
            let changes = undone.writes.iter().chain(&undone.deletes).filter(|change| change.action != Action::NoOp);
            changes.for_each(|change| walk.note(left_undone(&change.address)));
            unwritten = undone.writes;
        }
        if self.plan.options.goal != Goal::Destroy {
            choose_outputs(walk.graph, self.plan, &unwritten, &mut tasks);
        }
        self.leave_deferred(&mut tasks);
        let named = wait_for_instances(walk.graph, self.plan, &mut tasks);
        let gates = self.add_gates(&mut tasks, &deletes);
        let dropped = (self.plan.options.goal == Goal::RefreshOnly).then(|| dropped_resources(walk.graph, self.plan));
        let resource = async |id| self.resource(id, wanted[id] && !dropped.as_ref().is_some_and(|all| all[id])).await;
        schedule(&tasks, async |id| match id.checked_sub(wanted.len()).and_then(|index| deletes.get(index)) {
            Some(group) => {
                let work = walk.concurrently(&group.changes, async |change| self.delete(change).await);
                walk.keep(Box::pin(work).await).is_some()
            }
            None if gates.contains_key(&id) => self.pass_gate(&gates[&id]).await,
            None if named.get(&id).into_iter().flatten().any(|&(on, key)| !self.has_succeeded(on, key)) => false,
            None => walk.node(id, &resource).await,
        })
        .await;
    }

    /// Whether the instances of a block that have this key are done, though others may have failed.
    fn has_succeeded(&self, id: NodeId, key: &Key) -> bool {
        self.walk.has_value(id) && !self.failed.borrow().contains_key(&(id, key.clone()))
    }

    /// Call after each change to the state.
    pub async fn changed(&self) {
        self.unsaved_since.update(|since| since.or_else(|| Some(self.walk.context.machine.now())));
        self.save_if_due().await;
    }

    async fn save_if_due(&self) {
        let machine = &*self.walk.context.machine;
        let (now, wait) = (machine.now(), SAVE_AFTER.max(self.last_save_took.get()));
        let is_due = self.unsaved_since.get().is_some_and(|since| now.abs_diff(since) >= wait);
        if is_due && !self.cannot_save.get() && !self.is_saving.replace(true) {
            self.unsaved_since.set(None);
            let snapshot = self.state.borrow().clone();
            // No more is started that could not be recorded. The last attempt, at the end, reports the cause.
            self.cannot_save.set(self.statefile.save(snapshot, machine).await.is_err());
            self.last_save_took.set(machine.now().saturating_sub(now));
            self.is_saving.set(false);
        }
    }

    async fn conclude(self) -> Outcome {
        let (mut state, mut diagnostics) = (self.state.take(), self.walk.report.take());
        diagnostics.extend(self.walk.is_interrupted().then(interrupted));
        if self.cannot_save.get() {
            let detail = "No further operation was started once the state could not be saved.";
            diagnostics.push(Diagnostic::error("Apply stopped early").detail(detail));
        }
        self.record_baselines(&mut state, diagnostics.has_errors());
        let is_missed =
            |change: &&Change| change.address.resource.mode == Mode::Managed && change.action != Action::NoOp;
        let missed = self.waiting.take().into_values().filter(is_missed).map(|change| &change.address).min();
        if let Some(address) = missed.filter(|_| !diagnostics.has_errors()) {
            let detail = format!("The plan has {address}, but the configuration now gives other instances.");
            diagnostics.push(Diagnostic::error("The plan no longer fits").detail(detail).help("Plan again."));
        }
        apply_outputs(&mut state, self.plan, self.walk.graph.config, &self.walk.outputs.borrow());
        state.checks = match self.plan.options.goal {
            Goal::Converge => {
                // What was not looked at again keeps the plan's verdict.
                let latest =
                    |(now, planned): (Check, &Check)| if now.instances.is_empty() { planned.clone() } else { now };
                self.walk.checks().into_iter().zip(&self.plan.checks).map(latest).collect()
            }
            Goal::RefreshOnly => self.plan.checks.clone(),
            Goal::Destroy => Vec::new(),
        };
        let saved = self.statefile.save(state.clone(), &*self.walk.context.machine).await;
        let is_saved = diagnostics.keep(saved).is_some();
        let stamped = self.statefile.unsaved().unwrap_or_else(|| self.statefile.state());
        (state.lineage, state.serial) = (stamped.lineage.clone(), stamped.serial);
        Outcome { state, diagnostics: diagnostics.tidy(), is_saved }
    }
}

fn left_undone(address: &InstanceAddr) -> Diagnostic {
    Diagnostic::warning("A planned change is left undone")
        .detail(format!("No change to a target waits for {address}, so its own is not carried out in full."))
        .help("Target it too, or apply without `-target`.")
}
