//! Several units as one picture.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use yuba_engine::stack::{Receiver, StackPlan, Upstream};
use yuba_engine::{Endpoint, Plan};
use yuba_value::Str;

use super::graph::Index;
use super::{DiagnosticView, Edge, Graph, Lane, PlanView, Secrets, Summary};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StackView {
    pub summary: Summary,
    /// In dependency order, like the graph's lanes.
    pub units: Vec<UnitView>,
    pub graph: Graph,
    /// The stack's own, and every unit's.
    pub diagnostics: Vec<DiagnosticView>,
    /// Set when the plan only reproduces today's tools, and cannot be applied.
    #[serde(default)]
    pub comparison: Option<Comparison>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// `stale` or `mock`
    pub upstream: String,
    pub notice: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UnitView {
    pub path: String,
    /// Where its statefile is.
    pub store: String,
    pub plan: PlanView,
}

pub fn stack(stack: &StackPlan) -> StackView {
    let diagnostics = super::diagnostics(&stack.all_diagnostics(), &Secrets::of_stack(stack));
    let mut view = StackView { diagnostics, graph: graph(stack), ..StackView::default() };
    view.comparison = stack.upstream.notice().map(|notice| Comparison {
        upstream: stack.upstream.name().into(),
        notice: format!("For comparison only, and never applied. {notice}"),
    });
    for (unit, plan) in stack.units.iter().zip(stack.concealed_plans()) {
        let plan = super::plan(&plan, &unit.config);
        view.summary += plan.summary;
        view.units.push(UnitView { path: unit.path.to_string(), store: unit.place.clone(), plan });
    }
    view
}

fn graph(stack: &StackPlan) -> Graph {
    let (mut graph, mut lanes) = (Graph::default(), FxHashMap::<&Str, (&Plan, Index)>::default());
    for unit in &stack.units {
        let hidden = unit.has_secret_backend().then(|| format!("{}/(sensitive value)", unit.config.backend.kind));
        let lane = Lane { path: unit.path.to_string(), store: hidden.unwrap_or_else(|| unit.place.clone()) };
        let index = graph.add_lane(lane, &unit.config, Some(&unit.plan));
        for link in &unit.links {
            let (Some((upstream, upstream_index)), Some(receiver)) = (lanes.get(&link.unit), &link.to) else {
                continue;
            };
            let outputs: Vec<_> = match (&link.output, receiver) {
                (Some(name), _) => vec![name],
                (None, Receiver::RemoteState(_)) => upstream.outputs.keys().collect(),
                (None, Receiver::Variable(_)) => Vec::new(),
            };
            graph.edges.extend(outputs.into_iter().filter_map(|name| {
                Some(Edge {
                    from: *upstream_index.get(&Endpoint::Output(name.clone()))?,
                    to: *index.get(&receiver.endpoint())?,
                    is_unknown: stack.upstream == Upstream::Planned
                        && upstream.outputs.get(name).is_some_and(|output| !output.after.is_wholly_known()),
                })
            }));
        }
        lanes.insert(&unit.path, (&unit.plan, index));
    }
    graph
}
