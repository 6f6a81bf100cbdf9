//! The order of an apply. Creates and updates follow the configuration's graph; deletes follow the
//! dependencies that the state recorded, in reverse, and are woven in between.

use std::collections::{BTreeMap, BTreeSet};

use crate::graph::{Graph, NodeId, cycles_in_order};
use crate::walk::{Task, Wait};
use crate::{Action, BlockAddr, Change, Goal, Mode, Plan};

/// The deletes of one block that happen together.
#[derive(Default)]
pub(super) struct Deletes<'a> {
    pub changes: Vec<&'a Change>,
    dependencies: BTreeSet<&'a BlockAddr>,
    /// After the block's creates, and after everything that used the old objects has let go of them.
    is_late: bool,
}

/// When orders contradict each other, the weaker gives way.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Strength {
    /// Between a delete and another block's create or update.
    Weak,
    /// Between two deletes.
    Strong,
}

/// Adds a task for each group of deletes to `tasks`, which holds one for each node. Answers the groups in that order.
pub(super) fn weave<'a>(graph: &Graph, plan: &'a Plan, tasks: &mut Vec<Task>) -> Vec<Deletes<'a>> {
    let groups = group(plan);
    let first = tasks.len();
    // Each entry reads: the first task waits on the second.
    let mut orders = Vec::new();
    let mut by_block = BTreeMap::<&BlockAddr, Vec<(usize, bool)>>::new();
    for (index, ((block, _), deletes)) in groups.iter().enumerate() {
        let providers =
            deletes.changes.iter().filter_map(|change| graph.provider_of_stored(&change.address, &change.provider));
        let waits = providers.collect::<BTreeSet<_>>().into_iter().map(|on| Wait { on, needs_success: true }).collect();
        tasks.push(Task { is_wanted: true, waits });
        // To forget touches nothing real, so it waits for nothing and holds up only the end of its module.
        if deletes.changes.iter().any(|change| change.action != Action::Forget) {
            by_block.entry(block).or_default().push((first + index, deletes.is_late));
        } else if let Some(end) = graph.config.index_of(&block.module).and_then(|module| graph.closing(module)) {
            orders.push((end, Wait { on: first + index, needs_success: true }, Some(Strength::Weak)));
        }
    }
    let writers = if by_block.is_empty() { BTreeMap::new() } else { writers(graph, plan) };
    let mut around = |writer: NodeId, (delete, is_late): (usize, bool), strength, needs_success| {
        let (task, on) = if is_late { (delete, writer) } else { (writer, delete) };
        orders.push((task, Wait { on, needs_success }, strength));
    };
    for (block, (writer, dependencies)) in &writers {
        // Within a block, each instance sees for itself whether its own other half succeeded.
        by_block.get(block).into_iter().flatten().for_each(|&delete| around(*writer, delete, None, false));
        let deletes = dependencies.iter().filter_map(|dependency| by_block.get(dependency)).flatten();
        deletes.for_each(|&delete| around(*writer, delete, Some(Strength::Weak), true));
    }
    for (index, deletes) in groups.values().enumerate() {
        for (writer, _) in deletes.dependencies.iter().filter_map(|dependency| writers.get(*dependency)) {
            around(*writer, (first + index, deletes.is_late), Some(Strength::Weak), true);
        }
    }
    for (index, deletes) in groups.values().enumerate() {
        let later = deletes.dependencies.iter().filter_map(|dependency| by_block.get(dependency)).flatten();
        let wait = Wait { on: first + index, needs_success: true };
        orders.extend(later.map(|&(task, _)| (task, wait, Some(Strength::Strong))));
    }
    orders.extend(checks_last(graph, plan, tasks));
    for strength in [Strength::Weak, Strength::Strong] {
        let ring = rings(tasks, &orders);
        orders.retain(|(task, wait, own)| *task != wait.on && (*own != Some(strength) || ring[*task] != ring[wait.on]));
    }
    orders.into_iter().for_each(|(task, wait, _)| tasks[task].waits.push(wait));
    groups.into_values().collect()
}

type Order = (usize, Wait, Option<Strength>);

/// For each task, a number that it shares with exactly those tasks that are in a cycle with it.
fn rings(tasks: &[Task], orders: &[Order]) -> Vec<usize> {
    let mut ring: Vec<_> = (0..tasks.len()).collect();
    if orders.is_empty() {
        return ring;
    }
    let mut waits: Vec<Vec<_>> = tasks.iter().map(|task| task.waits.iter().map(|wait| wait.on).collect()).collect();
    orders.iter().for_each(|(task, wait, _)| waits[*task].push(wait.on));
    for (number, members) in cycles_in_order(tasks.len(), |id| waits[id].iter().copied()).into_iter().enumerate() {
        members.into_iter().for_each(|id| ring[id] = number);
    }
    ring
}

/// A data source inside a `check` block looks at the world once every create and update is done.
fn checks_last(graph: &Graph, plan: &Plan, tasks: &mut Vec<Task>) -> Vec<Order> {
    let nested: Vec<_> = graph.resources().filter(|(_, _, resource)| resource.check.is_some()).collect();
    if nested.is_empty() || plan.options.goal != Goal::Converge {
        return Vec::new();
    }
    let managed = graph.resources().filter(|(_, name, _)| name.mode == Mode::Managed).map(|(id, ..)| id);
    let waits = managed.map(|on| Wait { on, needs_success: true }).collect();
    tasks.push(Task { is_wanted: false, waits });
    let wait = Wait { on: tasks.len() - 1, needs_success: true };
    nested.into_iter().map(|(id, ..)| (id, wait, Some(Strength::Weak))).collect()
}

/// The blocks that create, update or read something, with what their objects depended on until now, or a new one will.
fn writers(graph: &Graph, plan: &Plan) -> BTreeMap<BlockAddr, (NodeId, BTreeSet<BlockAddr>)> {
    let (mut writers, mut has_new) = (BTreeMap::new(), BTreeSet::new());
    for change in plan
        .changes
        .iter()
        .filter(|c| matches!(c.action, Action::Create | Action::Update | Action::Read) || c.action.is_replace())
    {
        let block = change.address.block();
        let Some(id) = graph.of_block(&block) else { continue };
        let stored = plan.prior_state.object(&change.address, None);
        let dependencies = &mut writers.entry(block).or_insert_with(|| (id, BTreeSet::new())).1;
        match stored {
            Some(object) => dependencies.extend(object.dependencies.iter().cloned()),
            None if has_new.insert(id) => dependencies.extend(graph.dependencies(id).iter().cloned()),
            None => {}
        }
    }
    writers
}

fn group(plan: &Plan) -> BTreeMap<(BlockAddr, bool), Deletes<'_>> {
    let deletes =
        plan.changes.iter().filter(|c| matches!(c.action, Action::Delete | Action::Forget) || c.action.is_replace());
    let deletes = deletes.filter_map(|c| Some((c, plan.prior_state.object(&c.address, c.deposed.as_ref())?)));
    let is_late = |change: &Change, object: &crate::Object| match change.action {
        Action::CreateThenDelete => true,
        Action::DeleteThenCreate => false,
        _ => change.deposed.is_some() || object.create_before_destroy,
    };
    // What a late delete depends on must outlive it.
    let late = deletes.clone().filter(|(change, object)| is_late(change, object));
    let held: BTreeSet<_> = late.flat_map(|(_, object)| &*object.dependencies).collect();
    let mut groups = BTreeMap::<_, Deletes>::new();
    for (change, object) in deletes {
        let block = change.address.block();
        let is_late = is_late(change, object) || (!change.action.is_replace() && held.contains(&block));
        let group = groups.entry((block, is_late)).or_default();
        group.is_late = is_late;
        group.changes.push(change);
        group.dependencies.extend(object.dependencies.iter().filter(|_| change.action != Action::Forget));
    }
    groups
}
