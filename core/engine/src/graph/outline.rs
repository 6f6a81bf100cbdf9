//! The graph as people draw it: resources, and the root module's variables and outputs.

use std::fmt;

use yuba_lang::Span;
use yuba_value::Str;

use super::{Graph, Item};
use crate::{BlockAddr, Config};

pub struct Outline {
    pub nodes: Vec<(Endpoint, Span)>,
    /// Indexes into `nodes`: the dependency, then its dependent.
    pub edges: Vec<(usize, usize)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Endpoint {
    Variable(Str),
    Resource(BlockAddr),
    Output(Str),
}

/// Locals, providers, and the variables and outputs of called modules are folded into the edges.
pub fn outline(config: &Config) -> Outline {
    let (graph, _) = Graph::new(config, []);
    let mut nodes = Vec::new();
    let positions = graph.nodes.iter().enumerate().map(|(id, node)| {
        nodes.push(match node.item {
            Item::Variable(name, variable) if node.module == 0 => {
                (Endpoint::Variable(name.clone()), variable.span.clone())
            }
            Item::Output(name, output) if node.module == 0 => (Endpoint::Output(name.clone()), output.span.clone()),
            Item::Resource(_, resource) => (Endpoint::Resource(graph.block(id)?), resource.span.clone()),
            _ => return None,
        });
        Some(nodes.len() - 1)
    });
    let positions: Vec<_> = positions.collect();
    let mut edges = Vec::new();
    for (nearest, dependent) in graph.nearest(|id| positions[id].is_some()).iter().zip(&positions) {
        edges.extend(nearest.iter().filter_map(|&need| positions[need].zip(*dependent)));
    }
    Outline { nodes, edges }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Endpoint::Variable(name) => write!(f, "var.{name}"),
            Endpoint::Resource(block) => block.fmt(f),
            Endpoint::Output(name) => write!(f, "output.{name}"),
        }
    }
}
