//! What depends on what. A node is a block, not an instance, so that the edges do not multiply with `count`.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use yuba_engine::{Action, Config, Endpoint, Mode, Note, Plan, outline};
use yuba_value::{CauseKind, Value};

use super::Place;
use super::switch::{Switch, Switches};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Graph {
    pub lanes: Vec<Lane>,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

/// One unit, and so one statefile.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lane {
    pub path: String,
    pub store: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    pub lane: usize,
    pub kind: NodeKind,
    pub address: String,
    /// The most drastic of its instances'.
    pub action: Action,
    pub instances: Vec<(String, Action)>,
    /// Whether some of it is left for a later plan. Such an instance is listed with no action.
    #[serde(default)]
    pub is_deferred: bool,
    /// Why its first deferred instance waits.
    #[serde(default)]
    pub deferred_because: Option<String>,
    /// Whether `ignore_drift` keeps a live value in some instance.
    #[serde(default)]
    pub keeps_drift: bool,
    /// The worst verdict of a policy on its instances.
    #[serde(default)]
    pub policy: Option<super::PolicyStatus>,
    /// The condition that switches it, or its module, off.
    pub disabled_by: Option<String>,
    /// That condition in full; or, when none is false, the nearest that could be.
    #[serde(default)]
    pub switch: Option<Switch>,
    /// `None` for what is only in the state.
    pub place: Option<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum NodeKind {
    Variable,
    Resource,
    Data,
    Ephemeral,
    Output,
}

/// From a dependency to its dependent, by their indexes in [`Graph::nodes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    /// Whether a value that is not known yet flows along it.
    pub is_unknown: bool,
}

/// The nodes of one lane.
pub(super) type Index = FxHashMap<Endpoint, usize>;

/// Without a plan, nothing acts and nothing is unknown.
pub fn graph(config: &Config, plan: Option<&Plan>) -> Graph {
    let mut graph = Graph::default();
    graph.add_lane(Lane::default(), config, plan);
    graph
}

impl Graph {
    pub(super) fn add_lane(&mut self, lane: Lane, config: &Config, plan: Option<&Plan>) -> Index {
        self.lanes.push(lane);
        let (outline, mut index) = (outline(config), Index::default());
        let ids: Vec<_> = outline.nodes.iter().map(|(endpoint, _)| self.node(endpoint.clone(), &mut index)).collect();
        for (id, (_, span)) in ids.iter().zip(&outline.nodes) {
            self.nodes[*id].place = Some(Place::of(span));
        }
        let mut unknown_flows = FxHashSet::default();
        if let Some(plan) = plan {
            unknown_flows = self.add_actions(plan, &mut index);
            self.add_conditions(config, plan, &index);
            for verdict in &plan.policies {
                let id = self.node(Endpoint::Resource(verdict.address.block()), &mut index);
                self.nodes[id].policy = self.nodes[id].policy.max(Some(verdict.status));
            }
        }
        let edges = outline.edges.iter().map(|&(from, to)| (ids[from], ids[to]));
        self.edges.extend(edges.map(|(from, to)| Edge { from, to, is_unknown: unknown_flows.contains(&(from, to)) }));
        index
    }

    pub(super) fn node(&mut self, endpoint: Endpoint, index: &mut Index) -> usize {
        *index.entry(endpoint).or_insert_with_key(|endpoint| {
            let kind = match endpoint {
                Endpoint::Variable(_) => NodeKind::Variable,
                Endpoint::Output(_) => NodeKind::Output,
                Endpoint::Resource(block) => match block.resource.mode {
                    Mode::Managed => NodeKind::Resource,
                    Mode::Data => NodeKind::Data,
                    Mode::Ephemeral => NodeKind::Ephemeral,
                },
            };
            self.nodes.push(Node {
                lane: self.lanes.len() - 1,
                kind,
                address: endpoint.to_string(),
                action: Action::NoOp,
                instances: Vec::new(),
                is_deferred: false,
                deferred_because: None,
                keeps_drift: false,
                policy: None,
                disabled_by: None,
                switch: None,
                place: None,
            });
            self.nodes.len() - 1
        })
    }

    /// Answers the pairs of nodes between which an unknown flows.
    fn add_actions(&mut self, plan: &Plan, index: &mut Index) -> FxHashSet<(usize, usize)> {
        let (mut by_instance, mut planned) = (FxHashMap::default(), Vec::<(usize, &Value)>::new());
        let deferred = plan.deferred.iter().map(|deferred| (&deferred.change, true));
        for (change, is_deferred) in plan.changes.iter().map(|change| (change, false)).chain(deferred) {
            let action = if is_deferred { Action::NoOp } else { change.action };
            let id = self.node(Endpoint::Resource(change.address.block()), index);
            let (node, address) = (&mut self.nodes[id], change.address.to_string());
            node.action = std::cmp::max_by_key(node.action, action, |action| severity(*action));
            node.is_deferred |= is_deferred;
            node.keeps_drift |= change.notes.iter().any(|note| matches!(note, Note::KeptDrift { .. }));
            node.instances.push((address.clone(), action));
            by_instance.insert(address, id);
            planned.push((id, &change.after));
        }
        let mut flows = FxHashSet::default();
        for deferred in &plan.deferred {
            let id = self.node(Endpoint::Resource(deferred.change.address.block()), index);
            self.nodes[id].deferred_because.get_or_insert_with(|| super::deferred::explain(&deferred.why));
            // An unknown count or condition shows in no attribute.
            let awaited = deferred.why.awaited.iter().filter_map(|name| match name.strip_prefix("var.") {
                Some(input) => index.get(&Endpoint::Variable(input.split(['.', '[']).next()?.into())),
                None => by_instance.get(name.as_str()),
            });
            flows.extend(awaited.map(|&from| (from, id)));
        }
        for (name, output) in &plan.outputs {
            let id = self.node(Endpoint::Output(name.clone()), index);
            self.nodes[id].action = output.action;
            planned.push((id, &output.after));
        }
        for name in &plan.deferred_outputs {
            let id = self.node(Endpoint::Output(name.clone()), index);
            self.nodes[id].is_deferred = true;
        }
        for (to, value) in planned {
            value.visit(&mut |_, part| {
                for cause in part.as_unknown().into_iter().flat_map(|unknown| unknown.origin.causes()) {
                    let from = match &cause.kind {
                        CauseKind::Instance(address) => by_instance.get(address.as_str()),
                        CauseKind::Input(name) => index.get(&Endpoint::Variable(name.clone())),
                        CauseKind::Upstream { .. } | CauseKind::Deferred { .. } | CauseKind::Function(_) => None,
                    };
                    flows.extend(from.map(|from| (*from, to)));
                }
                !part.is_wholly_known()
            });
        }
        flows
    }

    /// A block is a ghost when it is switched off, and no other instance of its module keeps it alive.
    fn add_conditions(&mut self, config: &Config, plan: &Plan, index: &Index) {
        let mut switches = Switches::new(config, plan);
        for (endpoint, id) in index {
            let Endpoint::Resource(block) = endpoint else { continue };
            let (node, Some((switch, is_off))) = (&mut self.nodes[*id], switches.of(block)) else { continue };
            let is_going = node.instances.iter().all(|(_, action)| matches!(action, Action::Delete | Action::Forget));
            node.disabled_by = (is_off && is_going).then(|| switch.condition.clone());
            node.switch = Some(switch);
        }
    }
}

pub(super) fn severity(action: Action) -> u8 {
    match action {
        Action::NoOp => 0,
        Action::Read => 1,
        Action::Update => 2,
        Action::Create => 3,
        Action::Forget => 4,
        Action::Delete => 5,
        Action::CreateThenDelete | Action::DeleteThenCreate => 6,
    }
}
