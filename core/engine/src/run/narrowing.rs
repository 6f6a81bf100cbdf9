//! What an apply with `-target` carries out. OpenTofu applies the targets a second time, to the changes alone, so
//! a planned change that no change to a target waits for is left for a later run.

use rustc_hash::{FxHashMap, FxHashSet};

use super::ordering::Deletes;
use crate::graph::{Graph, Item, NodeId};
use crate::walk::Task;
use crate::{Action, Change, Key, Mode, Plan};

#[derive(Default)]
pub(super) struct Undone<'a> {
    pub writes: Vec<&'a Change>,
    /// These include a replacement that makes its new object, and leaves the old one deposed.
    pub deletes: Vec<&'a Change>,
}

/// Turns off the tasks and deletes that no target leads to.
pub(super) fn narrow<'a>(graph: &Graph, plan: &'a Plan, tasks: &mut [Task], deletes: &mut [Deletes<'a>]) -> Undone<'a> {
    if plan.options.targets.is_empty() {
        return Undone::default();
    }
    let is_target = |change: &Change| plan.options.targets.iter().any(|target| target.contains(&change.address));
    let work = Work::new(graph, plan, tasks.len());
    let targets = work.changes.iter().filter(|(_, change)| is_target(change)).map(|&(id, _)| id);
    let is_named = |id| graph.block(id).is_some_and(|block| plan.options.targets.iter().any(|t| t.touches(&block)));
    let targets =
        targets.chain((0..graph.nodes.len()).filter(|&id| work.is_idle(id) && !work.is_dropped(id) && is_named(id)));
    let groups = (graph.nodes.len()..).zip(&*deletes);
    let targeted_deletes = groups.filter(|(_, group)| group.changes.iter().any(|change| is_target(change)));
    let reach = work.reach(tasks, targets.chain(targeted_deletes.map(|(id, _)| id)));

    // Whatever reads something that is left undone cannot be evaluated either.
    let mut is_left = vec![false; graph.nodes.len()];
    for &id in &graph.order {
        is_left[id] = !reach.tasks[id] && (work.is_busy[id] || work.needs(id).iter().any(|&need| is_left[need]));
        tasks[id].is_wanted &= !is_left[id];
    }
    let left = work.changes.iter().filter(|(id, change)| !reach.covers(*id, &change.address.key));
    let writes = Vec::from_iter(left.map(|&(_, change)| change));
    let unwritten = FxHashSet::from_iter(writes.iter().map(|&change| &change.address));
    let mut undone = Undone { writes, deletes: Vec::new() };
    for (id, group) in (graph.nodes.len()..).zip(deletes) {
        // What used the block waits for all its deletes, and so takes along the first half of a replacement.
        let own = group.changes.first().and_then(|change| graph.of_block(&change.address.block()));
        let is_awaited = !unwritten.is_empty()
            && (0..tasks.len()).any(|user| {
                reach.tasks[user]
                    && Some(user) != own
                    && !work.is_idle(user)
                    && tasks[user].waits.iter().any(|wait| wait.on == id)
            });
        group.changes.retain(|change| {
            !unwritten.contains(&change.address) || (is_awaited && change.action == Action::DeleteThenCreate)
        });
        undone.deletes.extend(group.changes.extract_if(.., |_| !reach.tasks[id]));
    }
    undone
}

/// Lets a node that names single instances go on when others of their block fail. Answers those instances, by node.
pub(super) fn wait_for_instances<'g>(
    graph: &'g Graph,
    plan: &Plan,
    tasks: &mut [Task],
) -> FxHashMap<NodeId, Vec<(NodeId, &'g Key)>> {
    let mut named = FxHashMap::<_, Vec<_>>::default();
    if graph.nodes.iter().all(|node| node.named_instances.is_empty()) {
        return named;
    }
    let work = Work::new(graph, plan, tasks.len());
    let busy = work.busy_instances();
    for (id, (node, task)) in graph.nodes.iter().zip(tasks).enumerate() {
        for wait in &mut task.waits {
            let keys = node.named_instances.get(&wait.on).into_iter().flatten().map(|key| (wait.on, key));
            if keys.clone().next().is_some() && keys.clone().all(|instance| busy.contains(&instance)) {
                wait.needs_success = false;
                named.entry(id).or_default().extend(keys);
            }
        }
    }
    named
}

/// Picks the root outputs again, without the resources that the apply has no work for. It reads those from the state.
pub(super) fn choose_outputs(graph: &Graph, plan: &Plan, unwritten: &[&Change], tasks: &mut [Task]) {
    let (targets, excludes) = (&plan.options.targets, &plan.options.excludes);
    if targets.is_empty() && excludes.is_empty() {
        return;
    }
    let (work, count) = (Work::new(graph, plan, tasks.len()), graph.nodes.len());
    let is_root_output = |id| graph.is_root_output(id);
    let unwritten = FxHashSet::from_iter(unwritten.iter().filter_map(|change| graph.of_block(&change.address.block())));
    let (mut on_covered, mut on_left_out) = (vec![false; count], vec![false; count]);
    for &id in &graph.order {
        let needs = work.needs(id);
        on_covered[id] = needs.iter().any(|&need| on_covered[need]);
        let is_partly_done = |need| unwritten.contains(need) && !graph.nodes[id].named_instances.contains_key(need);
        on_left_out[id] = needs.iter().any(|need| on_left_out[*need] || is_partly_done(need));
        if let Some(block) = graph.block(id).filter(|_| !work.is_dropped(id)) {
            let is_covered = match targets[..] {
                [] if work.is_idle(id) => {
                    !on_left_out[id] && !excludes.iter().any(|target| !target.has_keys() && target.touches(&block))
                }
                _ => tasks[id].is_wanted,
            };
            *if is_covered { &mut on_covered[id] } else { &mut on_left_out[id] } = true;
        }
    }
    let is_plain =
        |id: NodeId| matches!(graph.nodes[id].item, Item::Output(_, output) if output.preconditions.is_empty());
    let mut is_added =
        Vec::from_iter((0..count).map(|id| is_root_output(id) && is_plain(id) && on_covered[id] && !on_left_out[id]));
    (0..count).filter(|&id| is_root_output(id) && !on_covered[id]).for_each(|id| tasks[id].is_wanted = false);
    for &id in graph.order.iter().rev() {
        if is_added[id] && !std::mem::replace(&mut tasks[id].is_wanted, true) {
            let is_needed = |need: &&NodeId| !work.is_idle(id) || matches!(graph.nodes[**need].item, Item::Open(_));
            graph.nodes[id].needs.iter().filter(is_needed).for_each(|&need| is_added[need] = true);
        }
    }
}

/// For each node, whether it is a resource of which the apply evaluates nothing.
pub(super) fn dropped_resources(graph: &Graph, plan: &Plan) -> Vec<bool> {
    let work = Work::new(graph, plan, graph.nodes.len());
    (0..graph.nodes.len()).map(|id| work.is_dropped(id)).collect()
}

/// The instances whose arguments or conditions the apply would evaluate.
struct Work<'g, 'a> {
    graph: &'g Graph<'g>,
    changes: Vec<(NodeId, &'a Change)>,
    is_busy: Vec<bool>,
    is_needed: Vec<bool>,
}

/// What the targets wait for.
struct Reach<'g> {
    tasks: Vec<bool>,
    /// A resource that is not needed whole is needed for the `instances` alone.
    is_whole: Vec<bool>,
    instances: FxHashSet<(NodeId, &'g Key)>,
}

impl<'g, 'a> Work<'g, 'a> {
    fn new(graph: &'g Graph<'g>, plan: &'a Plan, task_count: usize) -> Self {
        let with_work = |change: &'a Change| {
            let id = graph.of_block(&change.address.block())?;
            let has_work = match change.action {
                Action::Delete | Action::Forget => false,
                Action::NoOp => graph.resource(id)?.1.lifecycle.has_conditions(),
                _ => true,
            };
            has_work.then_some((id, change))
        };
        // A deferred target still waits for the changes that will decide it.
        let deferred = plan.deferred.iter().map(|deferred| &deferred.change);
        let changes = Vec::from_iter(plan.changes.iter().chain(deferred).filter_map(with_work));
        let mut is_busy = vec![false; task_count];
        graph.resources().for_each(|(id, name, _)| is_busy[id] = name.mode == Mode::Ephemeral);
        changes.iter().for_each(|&(id, _)| is_busy[id] = true);
        let mut is_needed = is_busy.clone();
        for &id in graph.order.iter().rev() {
            let (node, is_root_output) = (&graph.nodes[id], graph.is_root_output(id));
            let is_end = is_root_output || matches!(node.item, Item::Close(_));
            if is_needed[id] || is_root_output || matches!(node.item, Item::Check(..)) {
                node.needs.iter().for_each(|&need| is_needed[need] |= !is_end || graph.resource(need).is_none());
            }
        }
        Work { graph, changes, is_busy, is_needed }
    }

    /// Of such a resource, the apply works out only which instances there are.
    fn is_idle(&self, id: usize) -> bool {
        id < self.graph.nodes.len() && self.graph.resource(id).is_some() && !self.is_busy[id]
    }

    /// An idle resource drops out of the apply, unless more than a root output or a module's end needs it.
    fn is_dropped(&self, id: usize) -> bool {
        self.is_idle(id) && !self.is_needed[id]
    }

    fn needs(&self, id: NodeId) -> &'g [NodeId] {
        if self.is_dropped(id) { &[] } else { &self.graph.nodes[id].needs }
    }

    fn busy_instances(&self) -> FxHashSet<(NodeId, &'a Key)> {
        self.changes.iter().map(|&(id, change)| (id, &change.address.key)).collect()
    }

    fn reach(&self, tasks: &[Task], targets: impl Iterator<Item = usize>) -> Reach<'g> {
        let busy = self.busy_instances();
        let none = vec![false; tasks.len()];
        let mut reach = Reach { tasks: none.clone(), is_whole: none, instances: FxHashSet::default() };
        let mut pending = Vec::from_iter(targets.map(|id| (None, id)));
        while let Some((user, id)) = pending.pop() {
            let named = user.and_then(|user: usize| self.graph.nodes.get(user)?.named_instances.get(&id));
            match named.filter(|keys| keys.iter().all(|key| busy.contains(&(id, key)))) {
                Some(keys) => reach.instances.extend(keys.iter().map(|key| (id, key))),
                None => reach.is_whole[id] = true,
            }
            if std::mem::replace(&mut reach.tasks[id], true) {
                continue;
            } else if self.is_idle(id) {
                pending.extend(self.needs(id).iter().map(|&need| (Some(id), need)));
            } else {
                pending.extend(tasks[id].waits.iter().map(|wait| (Some(id), wait.on)));
            }
        }
        reach
    }
}

impl Reach<'_> {
    fn covers(&self, id: NodeId, key: &Key) -> bool {
        self.is_whole[id] || self.instances.contains(&(id, key))
    }
}
