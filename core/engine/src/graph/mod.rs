//! What must be evaluated before what. A node is a block of the configuration, and stands for all its instances.

mod ancestry;
mod link;
mod outline;
mod providers;

use std::collections::BTreeMap;

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;
use yuba_lang::syntax::{Attribute, Step};
use yuba_lang::{Diagnostic, Diagnostics, Span};
use yuba_value::Str;

use crate::config::{Call, CheckBlock, Output, ProviderBlock, ProviderName, Repetition, Resource, Variable};
use crate::reference::{Reference, one_output};
use crate::{BlockAddr, Config, Key, ProviderAddr, ProviderSource, ResourceName};

pub use outline::{Endpoint, Outline, outline};
pub(crate) use providers::Binding;

pub(crate) type NodeId = usize;

pub(crate) struct Graph<'a> {
    pub config: &'a Config,
    pub nodes: Vec<Node<'a>>,
    /// Each node after those that it needs.
    pub order: Vec<NodeId>,
    /// By module index. `module.NAME` leads to the call's [`Item::Close`].
    names: FxHashMap<(usize, Reference), NodeId>,
    outputs: FxHashMap<(usize, Str), NodeId>,
    /// By module index; the root has none.
    openings: FxHashMap<usize, NodeId>,
    providers: FxHashMap<(usize, ProviderSource, Option<Str>), NodeId>,
    /// The provider configuration of each resource.
    pub bindings: FxHashMap<NodeId, Binding<'a>>,
    /// References into resources, to be checked once their schemas are known.
    pub uses: Vec<Use>,
    /// Providers whose functions are called, each with one of the calls.
    pub function_providers: BTreeMap<ProviderSource, Span>,
    ancestry: ancestry::Ancestry,
}

pub(crate) struct Node<'a> {
    /// An index into [`Config::modules`].
    pub module: usize,
    pub item: Item<'a>,
    pub needs: Vec<NodeId>,
    /// The resources of which it names only single instances, and their keys.
    pub named_instances: FxHashMap<NodeId, Vec<Key>>,
    /// What `depends_on` names, and the managed resources that are referred to directly.
    pub awaits: Vec<NodeId>,
    /// An error was already reported for it.
    pub is_broken: bool,
}

pub(crate) enum Item<'a> {
    Variable(&'a Str, &'a Variable),
    Local(&'a Attribute),
    Output(&'a Str, &'a Output),
    Resource(&'a ResourceName, &'a Resource),
    Check(&'a Str, &'a CheckBlock),
    /// A default configuration in the root module may have no block.
    Provider(ProviderSource, Option<(&'a ProviderName, &'a ProviderBlock)>),
    /// Decides the module's instances. Everything in the module needs it.
    Open(&'a Call),
    /// Needs everything in the module, and gives `module.NAME` its value.
    Close(&'a Call),
}

pub(crate) struct Use {
    pub user: NodeId,
    pub resource: NodeId,
    /// The steps after the instance, as far as they are written out.
    pub steps: Vec<Step>,
}

impl<'a> Graph<'a> {
    /// `stored` are the providers that a state needs, whether the configuration does or not.
    pub fn new(config: &'a Config, stored: impl IntoIterator<Item = ProviderSource>) -> (Graph<'a>, Diagnostics) {
        let (nodes, order, names, outputs, openings, providers, bindings, uses, function_providers, ancestry) =
            Default::default();
        let mut graph = Graph {
            config,
            nodes,
            order,
            names,
            outputs,
            openings,
            providers,
            bindings,
            uses,
            function_providers,
            ancestry,
        };
        let mut report = Diagnostics::default();
        (0..config.modules.len()).for_each(|module| graph.declare(module));
        for source in stored.into_iter().chain(config.required_providers.keys().cloned()) {
            graph.default_provider(source);
        }
        graph.default_provider(ProviderSource::builtin());
        link::link(&mut graph, &mut report);
        graph.sort(&mut report);
        (graph, report)
    }

    fn add(&mut self, module: usize, item: Item<'a>) -> NodeId {
        let needs = self.openings.get(&module).copied().into_iter().collect();
        let (named_instances, awaits) = Default::default();
        self.nodes.push(Node { module, item, needs, named_instances, awaits, is_broken: false });
        self.nodes.len() - 1
    }

    fn add_named(&mut self, module: usize, name: Reference, item: Item<'a>) {
        let id = self.add(module, item);
        self.names.insert((module, name), id);
    }

    fn declare(&mut self, index: usize) {
        let (node, call) = (&self.config.modules[index], self.config.call(index));
        if let (Some(call), Some(parent)) = (call, node.parent) {
            let open = self.add(index, Item::Open(call));
            self.nodes[open].needs.extend(self.openings.get(&parent));
            self.openings.insert(index, open);
        }
        let (module, first) = (&*node.module, self.nodes.len());
        for (name, variable) in &module.variables {
            self.add_named(index, Reference::Variable(name.clone()), Item::Variable(name, variable));
        }
        for (name, local) in &module.locals {
            self.add_named(index, Reference::Local(name.clone()), Item::Local(local));
        }
        for (name, resource) in &module.resources {
            self.add_named(index, Reference::Resource(name.clone()), Item::Resource(name, resource));
        }
        for (name, output) in &module.outputs {
            let id = self.add(index, Item::Output(name, output));
            self.outputs.insert((index, name.clone()), id);
        }
        for (name, check) in &module.checks {
            self.add(index, Item::Check(name, check));
        }
        if let (Some(call), Some(parent), Some(step)) = (call, node.parent, node.path.steps().last()) {
            let close = self.add(index, Item::Close(call));
            self.nodes[close].needs.extend(first..close);
            self.names.insert((parent, Reference::Module(step.name.clone())), close);
            if let Some(outer) = self.closing(parent) {
                self.nodes[outer].needs.push(close);
            }
        }
        self.declare_providers(index);
    }

    pub fn is_root_output(&self, id: NodeId) -> bool {
        self.nodes[id].module == 0 && matches!(self.nodes[id].item, Item::Output(..))
    }

    pub fn opening(&self, module: usize) -> Option<NodeId> {
        self.openings.get(&module).copied()
    }

    pub fn closing(&self, module: usize) -> Option<NodeId> {
        let node = &self.config.modules[module];
        self.named(node.parent?, Reference::Module(node.path.steps().last()?.name.clone()))
    }

    pub fn named(&self, module: usize, reference: Reference) -> Option<NodeId> {
        self.names.get(&(module, reference)).copied()
    }

    pub fn output(&self, module: usize, name: &Str) -> Option<NodeId> {
        self.outputs.get(&(module, name.clone())).copied()
    }

    /// If `id` closes a module call and `steps` name one output of one instance: its key and name, and the steps taken.
    pub fn one_output<'s>(&self, id: NodeId, steps: &'s [Step]) -> Option<(Key, &'s Str, usize)> {
        let Item::Close(call) = self.nodes[id].item else { return None };
        let is_repeated = matches!(call.repetition, Repetition::Count(_) | Repetition::ForEach(_));
        one_output(steps).filter(|(key, ..)| is_repeated == (*key != Key::Single))
    }

    pub fn of_block(&self, block: &BlockAddr) -> Option<NodeId> {
        self.named(self.config.index_of(&block.module)?, Reference::Resource(block.resource.clone()))
    }

    pub fn of_provider(&self, address: &ProviderAddr) -> Option<NodeId> {
        let module = self.config.index_of(&address.module)?;
        self.providers.get(&(module, address.source.clone(), address.alias.clone())).copied()
    }

    pub fn resource(&self, id: NodeId) -> Option<(&'a ResourceName, &'a Resource)> {
        if let Item::Resource(name, resource) = self.nodes[id].item { Some((name, resource)) } else { None }
    }

    /// Of a resource, or of the module call that `id` closes.
    pub fn repetition(&self, id: NodeId) -> Option<&'a Repetition> {
        match self.nodes[id].item {
            Item::Resource(_, resource) => Some(&resource.repetition),
            Item::Close(call) => Some(&call.repetition),
            _ => None,
        }
    }

    pub fn resources(&self) -> impl Iterator<Item = (NodeId, &'a ResourceName, &'a Resource)> {
        (0..self.nodes.len()).filter_map(|id| self.resource(id).map(|(name, resource)| (id, name, resource)))
    }

    pub fn block(&self, id: NodeId) -> Option<BlockAddr> {
        let module = self.config.modules[self.nodes[id].module].path.clone();
        Some(BlockAddr { module, resource: self.resource(id)?.0.clone() })
    }

    /// What the node is called within its module, and where it is declared.
    pub fn label(&self, id: NodeId) -> (String, Option<&'a Span>) {
        match &self.nodes[id].item {
            Item::Variable(name, variable) => (format!("var.{name}"), Some(&variable.span)),
            Item::Local(local) => (format!("local.{}", local.name.text), Some(&local.name.span)),
            Item::Output(name, output) => (format!("output.{name}"), Some(&output.span)),
            Item::Resource(name, resource) => (name.to_string(), Some(&resource.span)),
            Item::Check(name, check) => (format!("check.{name}"), Some(&check.span)),
            Item::Provider(_, Some((name, block))) => (format!("provider.{name}"), Some(&block.span)),
            Item::Provider(source, None) => (format!("provider.{}", source.name), None),
            Item::Open(call) | Item::Close(call) => (String::new(), Some(&call.span)),
        }
    }

    /// The node's address, without keys.
    pub fn address(&self, id: NodeId) -> String {
        self.config.modules[self.nodes[id].module].path.qualify(self.label(id).0).trim_end_matches('.').into()
    }

    fn sort(&mut self, report: &mut Diagnostics) {
        for group in cycles_in_order(self.nodes.len(), |id| self.nodes[id].needs.iter().copied()) {
            if group.len() > 1 {
                report.push(self.cycle_error(&group));
                for &id in &group {
                    self.nodes[id].is_broken = true;
                    self.nodes[id].needs.clear();
                }
            }
            self.order.extend(group);
        }
    }

    /// Follows needs within the group until it comes round, which shows one plain loop.
    fn cycle_error(&self, group: &[NodeId]) -> Diagnostic {
        let mut position: FxHashMap<NodeId, Option<usize>> = group.iter().map(|&id| (id, None)).collect();
        let (mut trail, mut next) = (Vec::new(), group.iter().min().copied());
        while let Some(id) = next.filter(|id| position[id].is_none()) {
            position.insert(id, Some(trail.len()));
            trail.push(id);
            next = self.nodes[id].needs.iter().copied().find(|need| position.contains_key(need));
        }
        let ring = &trail[next.and_then(|id| position[&id]).unwrap_or(0)..];
        const SHOWN: usize = 12;
        let mut names: Vec<_> = ring.iter().take(SHOWN).map(|&id| self.address(id)).collect();
        names.extend((ring.len() > SHOWN).then(|| format!("{} more", ring.len() - SHOWN)));
        names.extend(names.first().cloned());
        let mut spans = ring.iter().take(SHOWN).filter_map(|&id| self.label(id).1);
        let error = Diagnostic::error("Cycle")
            .or_at(spans.next())
            .detail(format!("Each of these needs the next, so none can come first: {}.", names.join(" → ")))
            .help("Remove one of the references, or move the shared value into a local or a resource of its own.");
        spans.fold(error, |error, span| error.label(span, "part of the cycle"))
    }
}

/// The strongly connected groups, each after the groups that it needs.
pub(crate) fn cycles_in_order<I: Iterator<Item = usize>>(count: usize, needs: impl Fn(usize) -> I) -> Vec<Vec<usize>> {
    let mut graph = DiGraph::<(), ()>::with_capacity(count, count);
    (0..count).for_each(|_| _ = graph.add_node(()));
    for id in 0..count {
        needs(id).for_each(|need| _ = graph.add_edge(NodeIndex::new(id), NodeIndex::new(need), ()));
    }
    let groups = petgraph::algo::kosaraju_scc(&graph);
    groups.into_iter().map(|group| group.into_iter().map(NodeIndex::index).collect()).collect()
}
