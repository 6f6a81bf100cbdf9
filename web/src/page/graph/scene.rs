//! What is left of the graph once it is filtered and folded. The picture and the list both show this.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use yuba_report::view::{Action, Graph, Node};

use super::face::Face;
use super::filter::Filter;
use super::folds::{Folds, modules};
use super::marks::{Mark, Marks};
use super::overlay::Lit;
use crate::page::{Selection, action_name, unit_name};
use crate::protocol::Planned;

/// A block, or a folded module.
pub struct Item {
    pub lane: usize,
    pub address: String,
    /// The graph's nodes that it stands for. There is at least one.
    pub members: Vec<usize>,
    pub is_module: bool,
    pub face: Face,
}

/// All of the graph's edges from one item to another.
pub struct Link {
    pub from: usize,
    pub to: usize,
    pub edges: Vec<usize>,
}

pub struct Scene {
    pub planned: Rc<Planned>,
    pub items: Vec<Item>,
    pub links: Vec<Link>,
    /// For each of the graph's nodes.
    pub item_of: Vec<Option<usize>>,
    /// How many nodes the filter hides, and how many the limit does.
    pub filtered: usize,
    pub left_out: usize,
}

impl Scene {
    /// A lit node is neither filtered nor folded. Past `limit` items, those that are lit or change are kept first.
    pub fn of(planned: &Rc<Planned>, filter: &Filter, folds: &Folds, lit: &Lit, limit: usize) -> Scene {
        let graph = &planned.stack.graph;
        let passes = passing(planned, filter);
        let passed: Vec<&Node> = graph.nodes.iter().zip(&passes).filter(|(_, it)| **it).map(|(node, _)| node).collect();
        let depth = folds.depth(&passed);

        let mut groups = HashMap::<_, Vec<usize>>::new();
        for (id, node) in graph.nodes.iter().enumerate().filter(|(id, _)| passes[*id] || lit.nodes.contains(id)) {
            let module = folds.around(&graph.lanes[node.lane].path, &node.address, depth);
            let address = module.filter(|_| !lit.nodes.contains(&id)).unwrap_or(&node.address);
            groups.entry((node.lane, address)).or_default().push(id);
        }
        let mut groups = Vec::from_iter(groups);
        let kept: usize = groups.iter().map(|(_, members)| members.len()).sum();
        groups.sort_by_cached_key(|(_, members)| {
            let is_idle = members.iter().all(|&id| graph.nodes[id].action == Action::NoOp);
            (!lit.nodes.contains(&members[0]), is_idle, members[0])
        });
        let left_out = groups.iter().skip(limit).map(|(_, members)| members.len()).sum();
        groups.truncate(limit);
        groups.sort_by_cached_key(|((lane, _), members)| (*lane, members[0]));

        let mut marks = Marks::of(&planned.stack, &planned.sends_write_only, &planned.coupled);
        // No statefile says whether a write-only value was ever sent, but the cloud does.
        for object in planned.cloud.objects.iter().filter(|object| !object.fingerprints.is_empty()) {
            marks.add(&object.unit, &object.instance.address, Mark::WriteOnly);
        }
        let item = |((lane, address), members): ((usize, &str), Vec<usize>)| {
            let (unit, first) = (&planned.stack.units[lane], &graph.nodes[members[0]]);
            let nodes: Vec<&Node> = members.iter().map(|&id| &graph.nodes[id]).collect();
            let marks = nodes.iter().flat_map(|node| marks.on(&unit.path, node)).collect();
            let is_module = address != first.address;
            let face = if is_module {
                Face::of_module(address, &nodes, marks, unit.plan.errored)
            } else {
                let awaited = planned.awaited.iter().find(|it| it.unit == unit.path && it.block == address);
                Face::of(first, marks, unit.plan.errored).awaiting(awaited)
            };
            Item { lane, address: address.into(), members, is_module, face }
        };
        let items: Vec<Item> = groups.into_iter().map(item).collect();
        let mut item_of = vec![None; graph.nodes.len()];
        for (index, item) in items.iter().enumerate() {
            item.members.iter().for_each(|&id| item_of[id] = Some(index));
        }
        let (links, filtered) = (links(graph, &item_of), graph.nodes.len() - kept);
        Scene { planned: planned.clone(), items, links, item_of, filtered, left_out }
    }

    pub fn graph(&self) -> &Graph {
        &self.planned.stack.graph
    }

    pub fn unit(&self, item: &Item) -> &str {
        &self.graph().lanes[item.lane].path
    }

    /// The item's own node, unless it is a module.
    pub fn block(&self, item: &Item) -> Option<&Node> {
        (!item.is_module).then(|| &self.graph().nodes[item.members[0]])
    }

    /// The item that is, or holds, the selected block.
    pub fn holding(&self, Selection { unit, address, .. }: &Selection) -> Option<usize> {
        let Graph { lanes, nodes, .. } = self.graph();
        self.item_of[nodes.iter().position(|node| node.address == *address && lanes[node.lane].path == *unit)?]
    }

    pub fn description(&self, item: &Item) -> String {
        format!("{} in {}: {}", item.address, unit_name(self.unit(item)), item.face.fate)
    }
}

impl Item {
    /// The innermost module around it.
    pub fn parent(&self) -> Option<&str> {
        modules(&self.address).last()
    }
}

/// The address and action of each instance, or of the block if it has none.
pub fn parts(node: &Node) -> impl Iterator<Item = (&str, Action)> {
    let own = node.instances.is_empty().then_some((node.address.as_str(), node.action));
    node.instances.iter().map(|(address, action)| (address.as_str(), *action)).chain(own)
}

/// Whether the filter lets each of the graph's nodes through.
fn passing(planned: &Planned, filter: &Filter) -> Vec<bool> {
    let graph = &planned.stack.graph;
    if !filter.is_on() {
        return vec![true; graph.nodes.len()];
    }
    // A move or an import has no action, and nor has the variable that brings an unknown from another statefile.
    let carriers: HashSet<usize> = graph.edges.iter().filter(|edge| edge.is_unknown).map(|edge| edge.from).collect();
    let (mut remarked, mut deferred) = (HashSet::new(), HashSet::new());
    for (lane, unit) in planned.stack.units.iter().enumerate() {
        let changes = unit.plan.changes.iter().filter(|change| change.is_import || !change.remarks.is_empty());
        remarked.extend(changes.map(|change| (lane, change.address.as_str())));
        deferred.extend(unit.plan.deferred.iter().map(|each| (lane, each.change.address.as_str())));
    }
    let passes = |(id, node): (usize, &Node)| {
        let unit = &graph.lanes[node.lane].path;
        let is_found = filter.finds(unit, &node.address);
        parts(node).any(|(address, action)| {
            let waits = node.is_deferred && (node.instances.is_empty() || deferred.contains(&(node.lane, address)));
            let is_change =
                action != Action::NoOp || waits || carriers.contains(&id) || remarked.contains(&(node.lane, address));
            filter.shows(if waits { "deferred" } else { action_name(action) }, is_change)
                && (is_found || filter.finds(unit, address))
        })
    };
    graph.nodes.iter().enumerate().map(passes).collect()
}

fn links(graph: &Graph, item_of: &[Option<usize>]) -> Vec<Link> {
    let mut merged = BTreeMap::<_, Vec<usize>>::new();
    for (id, edge) in graph.edges.iter().enumerate() {
        if let Some((from, to)) = item_of[edge.from].zip(item_of[edge.to]).filter(|(from, to)| from != to) {
            merged.entry((to, from)).or_default().push(id);
        }
    }
    merged.into_iter().map(|((to, from), edges)| Link { from, to, edges }).collect()
}
