//! What an apply with `-target` carries out. OpenTofu applies the targets a second time, to the changes alone, so
//! a planned change that no change to a target waits for is left for a later run.

use rustc_hash::FxHashSet;

use super::ordering::Deletes;
use crate::graph::{Graph, NodeId};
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
    let groups = (graph.nodes.len()..).zip(&*deletes);
    let targeted_deletes = groups.filter(|(_, group)| group.changes.iter().any(|change| is_target(change)));
    let reach = work.reach(tasks, targets.chain(targeted_deletes.map(|(id, _)| id)));

    // Whatever reads something that is left undone cannot be evaluated either.
    let mut is_left = vec![false; graph.nodes.len()];
    for &id in &graph.order {
        let needs = if work.is_idle(id) { &graph.nodes[id].expansion_needs } else { &graph.nodes[id].needs };
        is_left[id] = !reach.tasks[id] && (work.is_busy[id] || needs.iter().any(|&need| is_left[need]));
        tasks[id].is_wanted &= !is_left[id];
    }
    let left = work.changes.iter().filter(|(id, change)| !reach.covers(*id, &change.address.key));
    let writes = Vec::from_iter(left.map(|&(_, change)| change));
    let unwritten = FxHashSet::from_iter(writes.iter().map(|&change| &change.address));
    let mut undone = Undone { writes, deletes: Vec::new() };
    for (id, group) in (graph.nodes.len()..).zip(deletes) {
        group.changes.retain(|change| !unwritten.contains(&change.address));
        undone.deletes.extend(group.changes.extract_if(.., |_| !reach.tasks[id]));
    }
    undone
}

/// The instances whose arguments or conditions the apply would evaluate.
struct Work<'g, 'a> {
    graph: &'g Graph<'g>,
    changes: Vec<(NodeId, &'a Change)>,
    is_busy: Vec<bool>,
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
        let changes = Vec::from_iter(plan.changes.iter().filter_map(with_work));
        let mut is_busy = vec![false; task_count];
        for (id, name, resource) in graph.resources() {
            is_busy[id] =
                name.mode == Mode::Ephemeral || (name.mode == Mode::Data && resource.lifecycle.has_conditions());
        }
        changes.iter().for_each(|&(id, _)| is_busy[id] = true);
        Work { graph, changes, is_busy }
    }

    /// Of such a resource, the apply works out only which instances there are.
    fn is_idle(&self, id: usize) -> bool {
        id < self.graph.nodes.len() && self.graph.resource(id).is_some() && !self.is_busy[id]
    }

    fn reach(&self, tasks: &[Task], targets: impl Iterator<Item = usize>) -> Reach<'g> {
        let busy = FxHashSet::from_iter(self.changes.iter().map(|&(id, change)| (id, &change.address.key)));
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
                pending.extend(self.graph.nodes[id].expansion_needs.iter().map(|&need| (Some(id), need)));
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
