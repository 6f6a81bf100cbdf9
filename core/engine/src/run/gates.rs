//! Decides the rules that a plan left undecided, before anything is done that they might forbid.
//!
//! A create or update is judged when its provider has planned it with every value known. That is too late for a
//! delete that comes first, so a gate holds such deletes back, and judges by planning the block again.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use yuba_lang::{Diagnostic, Diagnostics};
use yuba_value::{CauseKind, Origin, Str, Value};

use super::apply::Applier;
use super::ordering::Deletes;
use super::planner::Planner;
use super::selection::Selection;
use crate::config::Policy;
use crate::graph::NodeId;
use crate::moves::Moves;
use crate::policy::{Finding, Judge, outside_causes};
use crate::walk::{Phase, Task, Wait, Walk};
use crate::{Action, Change, Context, InstanceAddr, Plan, PlanOptions, PolicyStatus, Target};

pub(super) struct Undecided<'a> {
    rules: FxHashMap<(&'a InstanceAddr, Option<&'a Str>), Vec<&'a Str>>,
    /// The replacements that have passed their gate.
    cleared: RefCell<FxHashSet<InstanceAddr>>,
    /// The changes that a gate has refused, and told why.
    refused: RefCell<FxHashSet<InstanceAddr>>,
}

impl<'a> Undecided<'a> {
    pub fn of(plan: &'a Plan) -> Undecided<'a> {
        let mut rules = FxHashMap::<_, Vec<_>>::default();
        for verdict in plan.policies.iter().filter(|it| it.status == PolicyStatus::Undecided && !it.is_deferred) {
            rules.entry((&verdict.address, verdict.deposed.as_ref())).or_default().push(&verdict.name);
        }
        Undecided { rules, cleared: RefCell::default(), refused: RefCell::default() }
    }
}

/// By task, the changes of one block that have an undecided rule.
pub(super) type Gates<'a> = FxHashMap<usize, Vec<&'a Change>>;

impl<'a> Applier<'a> {
    fn open_rules(&self, change: &Change) -> Vec<&'a Policy> {
        let names = self.undecided.rules.get(&(&change.address, change.deposed.as_ref()));
        let policies = self.walk.graph.config.policies.iter();
        policies.filter(|policy| names.is_some_and(|names| names.contains(&&policy.name))).collect()
    }

    /// Adds a task before the deletes that a refusal would leave unrepaired: those that the block's change follows,
    /// and those of each replacement that could then not be finished.
    pub fn add_gates(&self, tasks: &mut Vec<Task>, deletes: &[Deletes]) -> Gates<'a> {
        let (graph, first) = (self.walk.graph, self.walk.graph.nodes.len());
        let mut by_block = FxHashMap::<NodeId, Vec<_>>::default();
        for change in self.waiting.borrow().values().filter(|change| !self.open_rules(change).is_empty()) {
            graph
                .of_block(&change.address.block())
                .into_iter()
                .for_each(|id| by_block.entry(id).or_default().push(*change));
        }
        let replaced = |group: &Deletes| {
            let change = group.changes.iter().find(|change| change.action == Action::DeleteThenCreate)?;
            graph.of_block(&change.address.block())
        };
        let replaced: Vec<_> = deletes.iter().map(replaced).collect();
        let mut gates = Gates::default();
        for &id in graph.order.iter().filter(|_| !deletes.is_empty()) {
            let Some(mut changes) = by_block.remove(&id) else { continue };
            changes.sort_by_key(|change| &change.address);
            let mut is_before = vec![false; first];
            graph.nodes[id].needs.iter().for_each(|&need| is_before[need] = true);
            graph.add_ancestors(&mut is_before);
            let (held, is_blocked) = hold_back(tasks, id, &is_before, &replaced);
            if held.is_empty() {
                continue;
            }
            let waits = (0..first).filter(|&on| is_before[on] && !is_blocked[on]);
            let gate = tasks.len();
            tasks.push(Task { is_wanted: true, waits: waits.map(|on| Wait { on, needs_success: true }).collect() });
            held.into_iter().for_each(|task| tasks[task].waits.push(Wait { on: gate, needs_success: true }));
            tasks[id].waits.push(Wait { on: gate, needs_success: false });
            gates.insert(gate, changes);
        }
        gates
    }

    /// Whether the deletes behind the gate may go ahead.
    pub async fn pass_gate(&self, changes: &[&Change]) -> bool {
        let Some(fresh) = self.walk.keep(Box::pin(self.plan_again(changes)).await) else { return false };
        let mut report = Diagnostics::default();
        for (change, fresh) in changes.iter().zip(fresh).filter(|(_, fresh)| fresh.action != Action::NoOp) {
            // The others can wait for their own turn.
            let is_due = change.action == Action::DeleteThenCreate;
            if report.keep(self.decide(change, &fresh.after.value(), is_due)).is_some() {
                self.undecided.cleared.borrow_mut().insert(change.address.clone());
            } else {
                self.undecided.refused.borrow_mut().insert(change.address.clone());
            }
        }
        self.walk.keep(report.or_ok(())).is_some()
    }

    /// From the state as it is now. What is still to be applied comes out as unknown as it was.
    async fn plan_again(&self, changes: &[&Change]) -> Result<Vec<Change>, Diagnostics> {
        let (outer, graph) = (self.walk, self.walk.graph);
        let target =
            |InstanceAddr { module, resource, key }: InstanceAddr| Target { module, resource: Some(resource), key };
        let replace =
            self.waiting.borrow().values().filter(|it| it.action.is_replace()).map(|it| it.address.clone()).collect();
        let targets = changes.iter().map(|change| target(change.address.clone())).collect();
        let options = PlanOptions { skip_refresh: true, targets, replace, ..PlanOptions::default() };
        let context = Context { on_event: Rc::new(drop), ..outer.context.clone() };
        let mut state = self.state.borrow().clone();
        let moves = Moves::apply(graph.config, &mut state, &mut Diagnostics::default());
        let selection = Selection::new(graph, &state, &options);
        let walk = Walk::new(&context, graph, outer.pool, outer.given, (Phase::Plan, Some(self.plan.planned_at)));
        let planner = Planner::new(&walk, &options, &selection, &moves, state);
        walk.attended(planner.run(), async || ()).await;
        let mut fresh = planner.changes.take();
        let found: Option<_> = changes.iter().map(|change| fresh.remove(&(change.address.clone(), None))).collect();
        found.ok_or_else(|| {
            let names: Vec<_> = changes.iter().map(|change| change.address.to_string()).collect();
            let mut report = walk.report.take();
            let detail = format!("{} could not be planned with the values known so far.", names.join(", "));
            report.push(Diagnostic::error("Policy is still undecided").detail(detail).help("Plan again."));
            report
        })
    }

    /// Before a create or an update, with the object as its provider has just planned it.
    pub fn allow_write(&self, change: &Change, after: &Value) -> Result<(), Diagnostics> {
        if self.undecided.refused.borrow().contains(&change.address) {
            return Err(Diagnostics::default());
        }
        self.decide(change, after, true)
    }

    pub fn allow_delete(&self, change: &Change) -> Result<(), Diagnostics> {
        if change.action == Action::CreateThenDelete || self.undecided.cleared.borrow().contains(&change.address) {
            return Ok(());
        }
        self.decide(change, &change.after.value(), true)
    }

    /// When the verdict `is_due`, a rule that is still undecided refuses the change.
    fn decide(&self, change: &Change, after: &Value, is_due: bool) -> Result<(), Diagnostics> {
        let judge = Judge::new(self.walk.context, Some(self.plan.planned_at), true);
        let mut report = Diagnostics::default();
        let is_gone =
            change.action == Action::DeleteThenCreate && self.state.borrow().object(&change.address, None).is_none();
        let fate = format!("{} was {}.", change.address, if is_gone { "not created again" } else { "left alone" });
        for policy in self.open_rules(change) {
            match judge.judge(policy, change, after.with_marks_of(&change.after)) {
                Finding::Fail(_, errors) => {
                    let noted =
                        |error: Diagnostic| if error.help.is_empty() { error.help(fate.clone()) } else { error };
                    report.extend(errors.into_iter().map(noted));
                }
                Finding::Undecided(origin) if is_due => report.push(still_undecided(policy, change, &origin, &fate)),
                Finding::Pass | Finding::Undecided(_) => {}
            }
        }
        report.or_ok(())
    }
}

/// The deletes that must wait for the gate of the block `id`, and for each task whether it waits for one of them.
///
/// `is_before` marks the nodes that the block depends on. `replaced` has an entry for each group of deletes: its block,
/// if that is created again afterwards.
fn hold_back(
    tasks: &mut [Task],
    id: NodeId,
    is_before: &[bool],
    replaced: &[Option<NodeId>],
) -> (FxHashSet<usize>, Vec<bool>) {
    let groups = is_before.len()..is_before.len() + replaced.len();
    let block_of = |task: usize| *replaced.get(task.checked_sub(groups.start)?)?;
    let mut held: FxHashSet<_> = tasks[id].waits.iter().map(|wait| wait.on).filter(|on| groups.contains(on)).collect();
    loop {
        // The rule needs the creates and updates that would otherwise follow these deletes.
        for node in (0..groups.start).filter(|&node| is_before[node]) {
            let is_kept = |on| !held.contains(&on) || block_of(on).is_none_or(|block| block == node);
            tasks[node].waits.retain(|wait| is_kept(wait.on));
        }
        let is_blocked = waiting_on(tasks, held.iter().copied().chain([id]));
        let count = held.len();
        held.extend(groups.clone().filter(|&task| block_of(task).is_some_and(|block| is_blocked[block])));
        if held.len() == count {
            return (held, is_blocked);
        }
    }
}

/// For each task, whether it is among `held` or waits for one of them, however indirectly.
fn waiting_on(tasks: &[Task], held: impl Iterator<Item = usize>) -> Vec<bool> {
    let mut dependents = vec![Vec::new(); tasks.len()];
    for (id, task) in tasks.iter().enumerate() {
        task.waits.iter().for_each(|wait| dependents[wait.on].push(id));
    }
    let (mut is_waiting, mut pending) = (vec![false; tasks.len()], Vec::from_iter(held));
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_waiting[id], true) {
            pending.extend(&dependents[id]);
        }
    }
    is_waiting
}

fn still_undecided(policy: &Policy, change: &Change, origin: &Origin, fate: &str) -> Diagnostic {
    let address = Str::from(change.address.to_string());
    let sources = origin.causes().iter().filter_map(|cause| match &cause.kind {
        CauseKind::Instance(source) if *source != address => Some(source),
        _ => None,
    });
    let sources: std::collections::BTreeSet<_> = sources.collect();
    let flags: Vec<_> = sources.iter().map(|source| format!("-target='{source}'")).collect();
    let (awaited, help): (String, String) = match outside_causes(origin, change).join(", ") {
        causes if causes.is_empty() => (
            "a value that its provider decides only during the change".into(),
            "There is nothing to apply first. Set that attribute in the configuration, or change the rule.".into(),
        ),
        causes if flags.is_empty() => {
            (causes, "Make that value known in the plan, or use `create_before_destroy`.".into())
        }
        causes => (causes, format!("Apply that first, with `{}`, and plan again.", flags.join(" "))),
    };
    let error = Diagnostic::error("Policy is still undecided")
        .at(&policy.condition.span)
        .detail(format!("The policy `{}` waits for {awaited}. {fate}", policy.name))
        .help(help);
    Diagnostic { address, ..error }
}
