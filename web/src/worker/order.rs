//! Lists each unit's changes after the changes that they depend on.

use std::collections::{BTreeSet, HashMap};

use yuba_report::view::{ChangeView, Graph, StackView};

pub fn sort_changes(StackView { units, graph, .. }: &mut StackView) {
    let mut ranks = HashMap::new();
    for (rank, node) in dependencies_first(graph).into_iter().map(|node| &graph.nodes[node]).enumerate() {
        ranks.extend(node.instances.iter().map(|(address, _)| ((node.lane, address.clone()), rank)));
    }
    for (lane, unit) in units.iter_mut().enumerate() {
        let rank = |change: &ChangeView| ranks.get(&(lane, change.address.clone())).copied();
        unit.plan.changes.sort_by_cached_key(rank);
        unit.plan.deferred.sort_by_cached_key(|deferred| rank(&deferred.change));
    }
}

/// Leaves out the nodes in and after a cycle.
fn dependencies_first(graph: &Graph) -> Vec<usize> {
    let mut awaited = vec![0_usize; graph.nodes.len()];
    let mut dependents = vec![Vec::new(); graph.nodes.len()];
    for edge in &graph.edges {
        awaited[edge.to] += 1;
        dependents[edge.from].push(edge.to);
    }
    let mut ready: BTreeSet<usize> = (0..awaited.len()).filter(|&node| awaited[node] == 0).collect();
    let mut order = Vec::new();
    while let Some(node) = ready.pop_first() {
        order.push(node);
        for &dependent in &dependents[node] {
            awaited[dependent] -= 1;
            if awaited[dependent] == 0 {
                ready.insert(dependent);
            }
        }
    }
    order
}
