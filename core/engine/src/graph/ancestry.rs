//! Which resources a node depends on, through any number of locals, variables and outputs.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{Graph, Item, NodeId};
use crate::{BlockAddr, Mode, ModuleAddr};

/// A state lists every ancestor of each resource, which grows with the square of a chain's length.
/// Past this many, it lists only the nearest; the order of deletes still follows from those.
const MOST_RECORDED: usize = 1000;

#[derive(Default)]
pub(super) struct Ancestry {
    nearest: OnceCell<Vec<Rc<[NodeId]>>>,
}

impl Graph<'_> {
    /// For each node, the nearest nodes that it needs among those that `counts`.
    pub(super) fn nearest(&self, counts: impl Fn(NodeId) -> bool) -> Vec<Rc<[NodeId]>> {
        let mut nearest: Vec<Rc<[NodeId]>> = vec![Rc::default(); self.nodes.len()];
        for &id in &self.order {
            let needs = &self.nodes[id].needs;
            let mut leading = needs.iter().filter(|&&need| counts(need) || !nearest[need].is_empty());
            nearest[id] = match (leading.next(), leading.next()) {
                (None, _) => continue,
                (Some(&only), None) if !counts(only) => nearest[only].clone(),
                _ => {
                    let behind = |need: &NodeId| if counts(*need) { vec![*need] } else { nearest[*need].to_vec() };
                    let mut found: Vec<_> = needs.iter().flat_map(behind).collect();
                    found.sort_unstable();
                    found.dedup();
                    found.into()
                }
            };
        }
        nearest
    }

    pub fn nearest_resources(&self, id: NodeId) -> &[NodeId] {
        &self.ancestry.nearest.get_or_init(|| self.nearest(|id| self.resource(id).is_some()))[id]
    }

    /// `None` when there are more than `limit`.
    fn resource_ancestors(&self, id: NodeId, limit: usize) -> Option<Vec<NodeId>> {
        let mut found = self.nearest_resources(id).to_vec();
        let mut seen = FxHashSet::with_capacity_and_hasher(32 * found.len().min(4), Default::default());
        seen.extend(found.iter().copied());
        let mut next = 0;
        while let Some(&ancestor) = found.get(next) {
            if found.len() > limit {
                return None;
            }
            found.extend(self.nearest_resources(ancestor).iter().filter(|&&further| seen.insert(further)));
            next += 1;
        }
        Some(found)
    }

    /// What a state records as the resource's `dependencies`, sorted.
    pub fn dependencies(&self, id: NodeId) -> Arc<[BlockAddr]> {
        let mut ancestors =
            self.resource_ancestors(id, MOST_RECORDED).unwrap_or_else(|| self.nearest_resources(id).into());
        // Within a module, ids are in the order of addresses, which leaves the costly sort little to do.
        ancestors.sort_unstable();
        let mut blocks: Vec<_> = ancestors.into_iter().filter_map(|ancestor| self.block(ancestor)).collect();
        blocks.sort();
        blocks.into()
    }

    /// What a data source or ephemeral resource waits for, and whether for all that is behind each as well.
    fn awaited(&self, id: NodeId) -> Vec<(NodeId, bool)> {
        if self.resource(id).is_some_and(|(_, resource)| resource.lifecycle.has_conditions()) {
            return self.nodes[id].needs.iter().map(|&need| (need, true)).collect();
        }
        let own = self.nodes[id].awaits.iter().map(|&awaited| (awaited, self.resource(awaited).is_none()));
        let modules = std::iter::successors(Some(self.nodes[id].module), |&index| self.config.modules[index].parent);
        let calls = modules.filter_map(|module| self.openings.get(&module)).map(|&open| &self.nodes[open]);
        own.chain(calls.flat_map(|call| call.awaits.iter().map(|&awaited| (awaited, true)))).collect()
    }

    /// The resources whose pending changes make this data source or ephemeral resource wait for apply.
    pub fn awaited_resources(&self, id: NodeId) -> Vec<NodeId> {
        let mut awaited = Vec::new();
        for (id, with_ancestors) in self.awaited(id) {
            awaited.extend(self.resource(id).map(|_| id));
            awaited
                .extend(with_ancestors.then(|| self.resource_ancestors(id, usize::MAX)).flatten().unwrap_or_default());
        }
        awaited
    }

    /// The modules that it waits for as a whole.
    pub fn awaited_modules(&self, id: NodeId) -> Vec<ModuleAddr> {
        let mut flags = vec![false; self.nodes.len()];
        self.awaited(id).into_iter().for_each(|(id, with_ancestors)| flags[id] |= with_ancestors);
        self.add_ancestors(&mut flags);
        self.whole_modules(&flags)
    }

    /// The modules whose end is flagged.
    pub fn whole_modules(&self, flags: &[bool]) -> Vec<ModuleAddr> {
        let ends = self
            .nodes
            .iter()
            .zip(flags)
            .filter(|(node, is_flagged)| **is_flagged && matches!(node.item, Item::Close(_)));
        ends.map(|(node, _)| self.config.modules[node.module].path.clone()).collect()
    }

    /// Flags every node that a flagged node needs.
    pub fn add_ancestors(&self, flags: &mut [bool]) {
        for &id in self.order.iter().rev() {
            if flags[id] {
                self.nodes[id].needs.iter().for_each(|&need| flags[need] = true);
            }
        }
    }

    /// For each node, whether it needs a node that `is_flagged`, however indirectly.
    pub fn descendants(&self, is_flagged: impl Fn(NodeId) -> bool) -> Vec<bool> {
        let mut below = vec![false; self.nodes.len()];
        for &id in &self.order {
            below[id] = self.nodes[id].needs.iter().any(|&need| below[need] || is_flagged(need));
        }
        below
    }

    /// An ephemeral resource is opened only for something that uses it, or for its own conditions.
    pub fn needed_ephemerals(&self) -> Vec<bool> {
        let is_user = |item: &Item| match item {
            Item::Resource(name, resource) => name.mode != Mode::Ephemeral || resource.lifecycle.has_conditions(),
            Item::Variable(_, variable) => !variable.validations.is_empty(),
            Item::Output(..) | Item::Check(..) | Item::Provider(..) | Item::Open(_) => true,
            Item::Local(_) | Item::Close(_) => false,
        };
        let mut flags: Vec<_> = self.nodes.iter().map(|node| is_user(&node.item)).collect();
        self.add_ancestors(&mut flags);
        flags
    }

    /// `create_before_destroy` spreads to everything that such a resource depends on, if it is `wanted`.
    pub fn creates_first(&self, wanted: &[bool]) -> Vec<bool> {
        let is_set = |item: &Item| matches!(item, Item::Resource(_, r) if r.lifecycle.create_before_destroy);
        let mut flags: Vec<_> =
            self.nodes.iter().zip(wanted).map(|(node, &is_wanted)| is_wanted && is_set(&node.item)).collect();
        self.add_ancestors(&mut flags);
        flags
    }
}
