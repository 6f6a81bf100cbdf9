//! The places in a configuration whose values no plan may hold, and so neither may the files that they read.

use yuba_lang::Span;
use yuba_lang::syntax::Body;

use crate::graph::{Graph, Item, Node};
use crate::write_only::write_only_expressions;
use crate::{Feeders, Mode, Named, Schemas};

/// Provider blocks, all that is ephemeral, write-only arguments, and the named values that feed any of these.
pub(super) fn places(graph: &Graph, schemas: &Schemas) -> Vec<Span> {
    let feeders = Feeders::new(graph.config, schemas);
    let is_unsaved = |node: &Node| match node.item {
        Item::Provider(..) => true,
        Item::Resource(name, _) => name.mode == Mode::Ephemeral,
        Item::Variable(_, variable) => variable.ephemeral,
        Item::Output(_, output) => output.ephemeral,
        _ => false,
    };
    let mut is_secret = Vec::from_iter(graph.nodes.iter().map(is_unsaved));
    let mut pending = Vec::from_iter((0..graph.nodes.len()).filter(|&id| is_secret[id]));
    while let Some(id) = pending.pop() {
        for &need in &graph.nodes[id].needs {
            let passes_on = !matches!(graph.nodes[need].item, Item::Resource(..) | Item::Open(_) | Item::Check(..));
            if passes_on && !std::mem::replace(&mut is_secret[need], true) {
                pending.push(need);
            }
        }
    }

    let mut places = Vec::new();
    for (node, is_secret) in graph.nodes.iter().zip(is_secret) {
        let counts = |named| is_secret || feeders.has(node.module, named);
        match node.item {
            Item::Local(local) if counts(Named::Local(local.name.text.clone())) => {
                places.push(local.value.span.clone());
            }
            Item::Output(name, output) if counts(Named::Output(name.clone())) => places.push(output.value.span.clone()),
            Item::Variable(name, _) if counts(Named::Variable(name.clone())) => {
                let given = graph.config.call(node.module).and_then(|call| call.arguments.get(name));
                places.extend(given.map(|given| given.value.span.clone()));
            }
            Item::Provider(_, Some((_, block))) => arguments(&block.body, &mut places),
            Item::Resource(_, resource) if is_secret => arguments(&resource.body, &mut places),
            Item::Resource(name, resource) => {
                let source = graph.config.modules[node.module].module.provider_source(&resource.provider.name.local);
                if let Some(schema) = schemas.resource(&source, name).filter(|schema| schema.block.has_write_only()) {
                    places.extend(write_only_expressions(&resource.body, &schema.block).map(|expr| expr.span));
                }
            }
            _ => {}
        }
    }
    places
}

/// One by one, since an override file may have given some of them.
fn arguments(body: &Body, places: &mut Vec<Span>) {
    places.extend(body.attributes.iter().map(|attribute| attribute.value.span.clone()));
    body.blocks.iter().for_each(|block| arguments(&block.body, places));
}

pub(super) fn lies_in(call: &Span, places: &[Span]) -> bool {
    places.iter().any(|place| place.source.name == call.source.name && (place.start..place.end).contains(&call.start))
}
