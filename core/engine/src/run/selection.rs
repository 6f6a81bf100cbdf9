//! Which nodes and instances a run covers: all, or what `-target` and `-exclude` leave.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Graph, Item, NodeId};
use crate::{BlockAddr, Goal, InstanceAddr, Mode, ModuleAddr, PlanOptions, State, Target};

/// Every node, but for providers that nothing uses.
pub(super) fn everything(graph: &Graph, state: Option<&State>) -> Vec<bool> {
    let mut wanted: Vec<_> = graph.nodes.iter().map(|node| !matches!(node.item, Item::Provider(..))).collect();
    want_providers(graph, state.into_iter().flat_map(|state| &state.instances), &mut wanted);
    graph.add_ancestors(&mut wanted);
    wanted
}

fn want_providers<'s>(
    graph: &Graph,
    stored: impl Iterator<Item = (&'s InstanceAddr, &'s crate::Instance)>,
    wanted: &mut [bool],
) {
    let managed = stored.filter(|(address, _)| address.resource.mode == Mode::Managed);
    for id in managed.filter_map(|(address, instance)| graph.provider_of_stored(address, &instance.provider)) {
        wanted[id] = true;
    }
}

pub(super) struct Selection<'a> {
    options: &'a PlanOptions,
    pub wanted: Vec<bool>,
    /// Resources that a target names, as opposed to those that a target needs: only these are split by instance.
    named: Vec<bool>,
    /// Modules that a target needs whole, and so with the resources that were removed from them.
    whole_modules: Vec<ModuleAddr>,
    /// Modules whose call depends on something excluded, which keeps the resources that were removed from them too.
    held_modules: Vec<ModuleAddr>,
    /// What a destroy covers.
    pub doomed: Vec<InstanceAddr>,
}

impl<'a> Selection<'a> {
    pub fn new(graph: &Graph, state: &State, options: &'a PlanOptions) -> Selection<'a> {
        let touched = |targets: &[Target], id| {
            !targets.is_empty() && graph.block(id).is_some_and(|block| targets.iter().any(|t| t.touches(&block)))
        };
        let ids = || 0..graph.nodes.len();
        let named: Vec<_> = ids().map(|id| touched(&options.targets, id)).collect();
        let doomed = if options.goal == Goal::Destroy { doomed(state, options) } else { Vec::new() };
        let (whole_modules, held_modules) = Default::default();
        let mut selection = Selection { options, wanted: named.clone(), named, whole_modules, held_modules, doomed };
        if !selection.is_partial() {
            selection.wanted = everything(graph, Some(state));
            return selection;
        }
        // The end of a module also waits for the stored resources that its configuration has lost.
        let removed = state.instances.keys().filter(|address| graph.of_block(&address.block()).is_none());
        let end_of = |address: &InstanceAddr| graph.closing(graph.config.index_of(&address.block().module)?);
        let removed = Vec::from_iter(removed.filter_map(|address| Some((address, end_of(address)?))));
        let ends_left_out = |selection: &Selection| {
            let left_out = removed.iter().filter(|(address, _)| !selection.covers_stored(None, address));
            FxHashSet::from_iter(left_out.map(|&(_, end)| end))
        };
        if options.targets.is_empty() {
            let ends = ends_left_out(&selection);
            let whole: Vec<_> = options.excludes.iter().filter(|target| !target.has_keys()).cloned().collect();
            let below = graph.descendants(|id| touched(&options.excludes, id) || ends.contains(&id));
            let modules = graph.config.modules.iter().enumerate();
            let held = modules.filter(|&(index, _)| graph.opening(index).is_some_and(|open| below[open]));
            selection.held_modules = held.map(|(_, module)| module.path.clone()).collect();
            selection.wanted =
                ids().map(|id| graph.resource(id).is_some() && !below[id] && !touched(&whole, id)).collect();
        }
        if !options.targets.is_empty() {
            graph.add_ancestors(&mut selection.wanted);
            selection.whole_modules = graph.whole_modules(&selection.wanted);
        }
        let covered = state.instances.iter().filter(|(address, _)| match graph.of_block(&address.block()) {
            Some(id) => selection.wanted[id] && selection.covers(Some(id), address),
            None => selection.covers_stored(None, address),
        });
        let doomed = selection.doomed.iter().filter_map(|address| state.instances.get_key_value(address));
        let mut wanted = selection.wanted.clone();
        want_providers(graph, covered.chain(doomed), &mut wanted);
        graph.add_ancestors(&mut wanted);
        // A root output or a validated variable follows when it depends on some resource, and on none that is left out.
        let (ends, left_out) = (FxHashSet::from_iter(removed.iter().map(|&(_, end)| end)), ends_left_out(&selection));
        let on_resource = graph.descendants(|id| graph.resource(id).is_some() || ends.contains(&id));
        let on_left_out =
            graph.descendants(|id| (graph.resource(id).is_some() && !wanted[id]) || left_out.contains(&id));
        let is_validated =
            |id: NodeId| matches!(graph.nodes[id].item, Item::Variable(_, v) if !v.validations.is_empty());
        ids().for_each(|id| {
            wanted[id] |= (graph.is_root_output(id) || is_validated(id)) && on_resource[id] && !on_left_out[id]
        });
        graph.add_ancestors(&mut wanted);
        Selection { wanted, ..selection }
    }

    pub fn providers_of_doomed(&self, graph: &Graph, state: &State) -> Vec<bool> {
        let mut wanted = vec![false; graph.nodes.len()];
        want_providers(
            graph,
            self.doomed.iter().filter_map(|address| state.instances.get_key_value(address)),
            &mut wanted,
        );
        graph.add_ancestors(&mut wanted);
        wanted
    }

    pub fn is_partial(&self) -> bool {
        !(self.options.targets.is_empty() && self.options.excludes.is_empty())
    }

    pub fn covers_stored(&self, id: Option<NodeId>, address: &InstanceAddr) -> bool {
        match id {
            Some(_) => self.covers(id, address),
            None if self.held_modules.contains(&address.block().module) => false,
            None => self.covers(id, address) || address.block().is_in(&self.whole_modules),
        }
    }

    /// `id` is the instance's block, if the configuration has one.
    pub fn covers(&self, id: Option<NodeId>, address: &InstanceAddr) -> bool {
        let PlanOptions { targets, excludes, .. } = self.options;
        let is_needed = targets.is_empty() || id.is_some_and(|id| !self.named[id]);
        (is_needed || targets.iter().any(|target| target.contains(address)))
            && !excludes.iter().any(|target| target.contains(address))
    }
}

/// A target takes its dependents with it; an exclusion keeps what it depends on.
pub(super) fn doomed(state: &State, options: &PlanOptions) -> Vec<InstanceAddr> {
    let is_targeted = !options.targets.is_empty();
    let named = if is_targeted { &options.targets } else { &options.excludes };
    let mut by_block = FxHashMap::<BlockAddr, Vec<&InstanceAddr>>::default();
    for (address, instance) in state.instances.iter().filter(|_| !named.is_empty()) {
        // By the block through which an instance is reached: one that it depends on, or its own.
        let dependencies = instance.objects().flat_map(|(_, object)| object.dependencies.iter().cloned());
        let blocks: Vec<_> = if is_targeted { dependencies.collect() } else { vec![address.block()] };
        blocks.into_iter().for_each(|block| by_block.entry(block).or_default().push(address));
    }
    let mut pending: Vec<_> =
        state.instances.keys().filter(|at| named.iter().any(|target| target.contains(at))).collect();
    let mut reached: FxHashSet<_> = pending.iter().copied().collect();
    while let Some(address) = pending.pop() {
        let dependencies =
            state.instances[address].objects().flat_map(|(_, object)| object.dependencies.iter().cloned());
        let blocks: Vec<_> = if is_targeted { vec![address.block()] } else { dependencies.collect() };
        let linked = blocks.iter().filter_map(|block| by_block.get(block)).flatten();
        // Two instances of one module have nothing to do with each other.
        let is_sibling = |other: &InstanceAddr| {
            other.module != address.module && other.module.without_keys() == address.module.without_keys()
        };
        pending.extend(linked.filter(|other| !is_sibling(other) && reached.insert(other)));
    }
    state.instances.keys().filter(|address| reached.contains(address) == is_targeted).cloned().collect()
}
