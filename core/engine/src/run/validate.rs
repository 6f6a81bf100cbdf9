//! Finds the errors that need neither values for variables, nor a state, nor a configured provider.

use std::collections::BTreeMap;

use yuba_lang::eval::{Constant, access};
use yuba_lang::syntax::Step;
use yuba_lang::{Diagnostic, Diagnostics};
use yuba_value::{Origin, Type, Value};

use super::selection::everything;
use crate::config::no_module;
use crate::graph::{Graph, Item, Use};
use crate::provider::Pool;
use crate::reference::literal_path;
use crate::walk::{Phase, Site, Walk};
use crate::{Config, Context, Schema};

pub async fn validate(context: &Context, config: &Config) -> Diagnostics {
    if config.has_errors {
        return Diagnostics::default();
    }
    let (mut graph, mut report) = Graph::new(config, []);
    report.extend(find_broken(context, &mut graph, &Pool::new(context, config)).await);
    report.tidy()
}

/// Marks each node that has an error, so that planning passes over it and its dependents.
pub(super) async fn find_broken(context: &Context, graph: &mut Graph<'_>, pool: &Pool<'_>) -> Diagnostics {
    let mut report = start_providers(graph, pool).await;
    report.extend(check_removals(graph.config));
    report.extend(crate::policy::validate(context, graph.config, pool).await);
    for Use { user, resource, steps } in std::mem::take(&mut graph.uses) {
        let source = graph.bindings.get(&resource).and_then(|binding| graph.source_of(binding.provider));
        let Some((source, (name, _))) = source.zip(graph.resource(resource)) else { continue };
        let schema = pool.schemas.borrow().resource(source, name).cloned();
        let found = schema.map(|schema| check_use(&schema, &steps)).unwrap_or_default();
        graph.nodes[user].is_broken |= found.has_errors();
        report.extend(found);
    }
    let given = BTreeMap::new();
    let walk = Walk::new(context, graph, pool, &given, (Phase::Validate, None));
    let succeeded = walk.run(&everything(graph, None), async |id| walk.each_instance(id, resource).await).await;
    report.extend(walk.report.take());
    drop(walk);
    graph.nodes.iter_mut().zip(succeeded).for_each(|(node, is_sound)| node.is_broken = !is_sound);
    report
}

/// Starts each provider that is used, and fetches each schema, which tells what a resource's `if` and `enabled` mean.
pub(super) async fn start_providers(graph: &mut Graph<'_>, pool: &Pool<'_>) -> Diagnostics {
    let mut report = Diagnostics::default();
    for (source, call) in &graph.function_providers {
        report.keep(pool.any(source).await.map_err(|error| error.or_at(Some(call))));
    }
    let mut missing = std::collections::BTreeSet::new();
    for (id, name, resource) in graph.resources().collect::<Vec<_>>() {
        let Some(source) = graph.bindings.get(&id).and_then(|binding| graph.source_of(binding.provider)) else {
            continue;
        };
        let schema = pool.schema(source, name).await;
        if let Ok(Schema { block, .. }) = &schema {
            let problems = resource.check_shorthands(&name.ty, block, &pool.context.proposals);
            graph.nodes[id].item = Item::Resource(name, resource.read_with(block));
            graph.nodes[id].is_broken |= problems.has_errors();
            report.extend(problems);
        } else if let Err(error) = schema {
            // A provider that cannot start is reported once, not for each of its resources.
            if pool.started(source).is_some() || missing.insert(source.clone()) {
                let required = graph.config.modules.iter().flat_map(|node| node.module.required_providers.values());
                let mut required =
                    required.filter(|required| required.source == *source && pool.started(source).is_none());
                report.push(error.or_at(Some(required.next().map_or(&resource.span, |required| &required.span))));
            }
            let provider = graph.bindings[&id].provider;
            graph.nodes[provider].is_broken |= pool.started(source).is_none();
            graph.nodes[id].is_broken = true;
        }
    }
    report
}

async fn resource(site: &Site<'_>) -> Result<Option<Value>, Diagnostics> {
    let mut report = Diagnostics::default();
    let whole = Value::unknown(site.schema.block.ty().clone(), Origin::default());
    for ignored in &site.resource.lifecycle.ignore_changes.paths {
        report.keep(access(whole.clone(), &ignored.steps, &Constant));
        let attribute = ignored.path.as_ref().and_then(|path| site.schema.block.attribute_at(path));
        if attribute.is_some_and(|attribute| !attribute.is_configurable()) {
            let detail = "Only the provider decides this attribute, so there is no change of yours to ignore.";
            site.walk.note(Diagnostic::warning("Nothing to ignore").at(&ignored.span).detail(detail));
        }
    }
    report.keep(super::drift::Drift::of(site));
    report.keep(site.preconditions());
    report.keep(site.postconditions(&Value::unknown(Type::Any, Origin::default())));
    if let Some(config) = report.keep(site.config()) {
        report.keep(site.validate(&config).await);
    }
    report.or_ok(None)
}

/// An attribute that the schema lacks is an error even inside `try`.
fn check_use(schema: &Schema, steps: &[Step]) -> Diagnostics {
    let whole = Value::unknown(schema.block.ty().clone(), Origin::default());
    if let Err(errors) = access(whole, steps, &Constant) {
        return errors;
    }
    let (Some(path), Some(first)) = (literal_path(steps), steps.first()) else { return Diagnostics::default() };
    let span = crate::reference::span_with(&first.span, steps);
    match schema.block.attribute_at(&path) {
        Some(attribute) if attribute.deprecated => Diagnostic::warning("Deprecated attribute")
            .at(&span)
            .detail("The provider's documentation says what to use instead.")
            .into(),
        _ => Diagnostics::default(),
    }
}

fn check_removals(config: &Config) -> Diagnostics {
    let mut report = Diagnostics::default();
    for node in &config.modules {
        for removed in &node.module.removals {
            let module = node.path.join(removed.from.module.steps());
            let declared = match &removed.from.resource {
                Some(name) => config.resource(&module, name).map(|resource| &resource.span),
                None => config.index_of(&module).and_then(|index| config.call(index)).map(|call| &call.span),
            };
            report.extend(declared.map(|declared| {
                Diagnostic::error("Invalid removal")
                    .at(&removed.span)
                    .detail(format!("This says that `{}` is removed, but it is still declared.", removed.from))
                    .label(declared, "declared here")
            }));
        }
    }
    report
}

pub(super) fn require_files(context: &Context, config: &Config) -> Result<(), Diagnostic> {
    if config.root().is_empty { Err(no_module(&context.folder)) } else { Ok(()) }
}
