//! Turns references into edges, and reports those that lead nowhere, even where they would never be evaluated.

use rustc_hash::FxHashMap;
use yuba_lang::syntax::{Body, Expr, Step, StepKind};
use yuba_lang::{Diagnostic, Diagnostics, Span};
use yuba_value::Str;

use super::{Graph, Item, NodeId, Use};
use crate::config::{Condition, Import, Repetition, Resource};
use crate::reference::{
    Reference, literal_key, literal_step, one_output, out_of_place, span_with, undeclared, visit_body,
};
use crate::{Key, Mode};

pub(super) fn link(graph: &mut Graph, report: &mut Diagnostics) {
    let mut imports = FxHashMap::<NodeId, Vec<&Import>>::default();
    for import in &graph.config.root().imports {
        match graph.of_block(&import.block) {
            Some(id) => imports.entry(id).or_default().push(import),
            None => report.push(
                Diagnostic::error("Nothing to import into")
                    .at(&import.span)
                    .detail(format!("The configuration declares no `{}`.", import.block))
                    .help("Add that resource block. Yuba does not generate configuration."),
            ),
        }
    }
    for id in 0..graph.nodes.len() {
        let module = graph.nodes[id].module;
        let mut linker = Linker { graph, id, place: Place::plain(module), report: Diagnostics::default() };
        linker.node();
        imports.remove(&id).into_iter().flatten().for_each(|import| linker.import(import));
        let found = linker.report;
        let node = &mut graph.nodes[id];
        node.needs.sort_unstable();
        let count = |id| node.needs.partition_point(|&need| need <= id) - node.needs.partition_point(|&need| need < id);
        node.named_instances.retain(|&id, keys| keys.len() == count(id));
        node.needs.dedup();
        node.is_broken = found.has_errors();
        report.extend(found);
    }
}

/// Where an expression stands, which decides the names that it may use.
#[derive(Clone, Copy)]
struct Place {
    module: usize,
    has_count: bool,
    has_each: bool,
    has_self: bool,
}

impl Place {
    fn plain(module: usize) -> Place {
        Place { module, has_count: false, has_each: false, has_self: false }
    }

    fn inside(module: usize, repetition: &Repetition) -> Place {
        let has_count = matches!(repetition, Repetition::Count(_));
        Place { has_count, has_each: matches!(repetition, Repetition::ForEach(_)), ..Place::plain(module) }
    }
}

struct Linker<'g, 'a> {
    graph: &'g mut Graph<'a>,
    id: NodeId,
    place: Place,
    report: Diagnostics,
}

impl<'a> Linker<'_, 'a> {
    fn node(&mut self) {
        let (config, module) = (self.graph.config, self.place.module);
        let parent = config.modules[module].parent.unwrap_or(0);
        match self.graph.nodes[self.id].item {
            Item::Variable(name, variable) => {
                self.conditions(&variable.validations);
                if let Some((call, given)) = config.call(module).and_then(|c| Some((c, c.arguments.get(name)?))) {
                    self.place = Place::inside(parent, &call.repetition);
                    self.expr(&given.value, &[]);
                }
            }
            Item::Local(local) => self.expr(&local.value, &[]),
            Item::Output(_, output) => {
                self.expr(&output.value, &[]);
                self.conditions(&output.preconditions);
                self.depends_on(&output.depends_on);
            }
            Item::Resource(_, resource) => self.resource(resource),
            Item::Check(name, check) => {
                self.conditions(&check.assertions);
                let resources = config.modules[module].module.resources.iter();
                let own = resources.filter(|(_, resource)| resource.check.as_ref() == Some(name));
                for (data, _) in own {
                    let data = self.graph.named(module, Reference::Resource(data.clone()));
                    self.graph.nodes[self.id].needs.extend(data);
                }
            }
            Item::Provider(_, Some((_, block))) => {
                self.place.has_each = block.for_each.is_some();
                self.body(&block.body);
            }
            Item::Open(call) => {
                self.place = Place::plain(parent);
                call.repetition.expr().iter().for_each(|expr| self.expr(expr, &[]));
                self.depends_on(&call.depends_on);
                self.place = Place::inside(parent, &call.repetition);
                call.providers.values().flat_map(|passed| &passed.key).for_each(|key| self.expr(key, &[]));
            }
            Item::Provider(_, None) | Item::Close(_) => {}
        }
    }

    fn resource(&mut self, resource: &'a Resource) {
        resource.repetition.expr().iter().for_each(|expr| self.expr(expr, &[]));
        self.depends_on(&resource.depends_on);
        self.place = Place::inside(self.place.module, &resource.repetition);
        self.body(&resource.body);
        let lifecycle = &resource.lifecycle;
        resource.provider.key.iter().chain(&lifecycle.replace_triggered_by).for_each(|expr| self.expr(expr, &[]));
        self.conditions(&lifecycle.preconditions);
        self.place.has_self = true;
        self.conditions(&lifecycle.postconditions);
        if let Some(binding) = self.report.keep(self.graph.bind(self.place.module, resource)) {
            self.graph.nodes[self.id].needs.push(binding.provider);
            self.graph.bindings.insert(self.id, binding);
        }
    }

    fn import(&mut self, import: &Import) {
        if let (0, Some(named), Some((_, resource))) =
            (self.graph.nodes[self.id].module, &import.provider, self.graph.resource(self.id))
            && (resource.provider.span.is_none() || resource.provider.name != named.name)
        {
            let error = Diagnostic::error("Invalid import").or_at(named.span.as_ref());
            let error =
                error.detail("An import uses its resource's provider, and may only repeat that `provider` argument.");
            self.report.push(error.help("Name the provider in the `resource` block."));
        }
        self.place = Place::plain(0);
        import.for_each.iter().for_each(|expr| self.expr(expr, &[]));
        self.place.has_each = import.for_each.is_some();
        self.expr(&import.id, &[]);
        for step in import.to.as_reference().map_or(&[][..], |(_, steps)| steps) {
            if let StepKind::Index(key) = &step.kind {
                self.expr(key, &[]);
            }
        }
    }

    fn body(&mut self, body: &Body) {
        visit_body(body, &mut Vec::new(), &mut |expr, bound| self.expr(expr, bound));
    }

    fn conditions(&mut self, conditions: &[Condition]) {
        conditions.iter().flat_map(|condition| [&condition.test, &condition.message]).for_each(|e| self.expr(e, &[]));
    }

    fn expr(&mut self, expr: &Expr, bound: &[Str]) {
        expr.visit_references(&mut |root, span, steps| {
            if !bound.iter().any(|name| name == root) {
                let linked = self.reference(root, span, steps);
                self.report.keep(linked);
            }
        });
        expr.visit_calls(&mut |call| {
            let Some(local) = call.name.text.strip_prefix("provider::").and_then(|rest| rest.split("::").next()) else {
                return;
            };
            let module = &self.graph.config.modules[self.place.module].module;
            match module.required_providers.get(local) {
                Some(found) => _ = self.graph.function_providers.insert(found.source.clone(), call.name.span.clone()),
                None => self.report.push(Diagnostic::error("Unknown provider").at(&call.name.span).detail(format!(
                    "To call its functions, this module must list `{local}` in `required_providers`."
                ))),
            }
        });
    }

    fn depends_on(&mut self, items: &[Expr]) {
        for item in items {
            let invalid = || {
                Diagnostic::error("Invalid depends_on")
                    .at(&item.span)
                    .detail("Each item names a whole resource, instance or module, with any key written out.")
                    .help("Leave out the attribute: `aws_vpc.main`, not `aws_vpc.main.id`.")
            };
            let awaited = item.as_reference().ok_or_else(invalid).and_then(|(root, steps)| {
                let (reference, taken) = Reference::parse(root, &item.span, steps)?;
                let rest = &steps[taken..];
                let keys = usize::from(rest.first().and_then(literal_key).is_some());
                let allowed = match &reference {
                    Reference::Resource(_) => keys,
                    Reference::Module(_) => one_output(rest).map_or(keys, |(_, _, taken)| taken),
                    _ => 0,
                };
                if rest.len() > allowed { Err(invalid()) } else { self.resolve(&reference, &item.span, rest) }
            });
            if let Some(awaited) = self.report.keep(awaited).flatten().filter(|&awaited| awaited != self.id) {
                self.graph.nodes[self.id].needs.push(awaited);
                self.graph.nodes[self.id].awaits.push(awaited);
            }
        }
    }

    fn resolve(&self, reference: &Reference, span: &Span, rest: &[Step]) -> Result<Option<NodeId>, Diagnostic> {
        let Place { module, has_count, has_each, has_self } = self.place;
        let is_in_place = match reference {
            Reference::CountIndex => has_count,
            Reference::EachKey | Reference::EachValue => has_each,
            Reference::Itself => has_self,
            Reference::Variable(_) | Reference::Local(_) | Reference::Resource(_) | Reference::Module(_) => {
                let declared = &self.graph.config.modules[module].module;
                let id = self.graph.named(module, reference.clone());
                let id = id.ok_or_else(|| undeclared(reference, declared, span))?;
                // One output needs only what it is made from, so two modules may read each other's.
                return Ok(match self.graph.one_output(id, rest) {
                    Some((_, name, _)) => self.graph.output(self.graph.nodes[id].module, name),
                    None => Some(id),
                });
            }
            _ => true,
        };
        if is_in_place { Ok(None) } else { Err(out_of_place(reference, span)) }
    }

    fn reference(&mut self, root: &str, span: &Span, steps: &[Step]) -> Result<(), Diagnostic> {
        let (reference, taken) = Reference::parse(root, span, steps)?;
        let (span, rest) = (span_with(span, &steps[..taken]), &steps[taken..]);
        if reference == Reference::Itself && self.place.has_self {
            self.record_use(self.id, rest);
        }
        let Some(target) = self.resolve(&reference, &span, rest)? else { return Ok(()) };
        if target == self.id {
            return match self.graph.nodes[target].item {
                Item::Variable(..) => Ok(()),
                _ => Err(Diagnostic::error("Cycle")
                    .at(&span)
                    .detail(format!("`{reference}` refers to itself."))
                    .help(if self.place.has_self { "Write `self` here." } else { "Put the shared value in a local." })),
            };
        }
        self.graph.nodes[self.id].needs.push(target);
        match self.graph.nodes[target].item {
            Item::Resource(name, resource) => {
                if name.mode == Mode::Managed {
                    self.graph.nodes[self.id].awaits.push(target);
                }
                self.check_scoped(&reference, resource, &span)?;
                let key = rest.first().and_then(literal_key);
                let rest = &rest[usize::from(key.is_some())..];
                if let Some(key) = &key {
                    self.graph.nodes[self.id].named_instances.entry(target).or_default().push(key.clone());
                }
                check_key(&reference, &resource.repetition, key, rest, &span)?;
                self.record_use(target, rest);
            }
            Item::Output(name, output) => self.report.extend(output.deprecated.iter().map(|message| {
                Diagnostic::warning("Deprecated output").at(&span).detail(format!("`{reference}.{name}`: {message}"))
            })),
            _ => {}
        }
        Ok(())
    }

    fn record_use(&mut self, resource: NodeId, rest: &[Step]) {
        let steps: Vec<_> = rest.iter().take_while(|step| literal_step(step).is_some()).cloned().collect();
        if !steps.is_empty() {
            self.graph.uses.push(Use { user: self.id, resource, steps });
        }
    }

    fn check_scoped(&self, reference: &Reference, resource: &Resource, span: &Span) -> Result<(), Diagnostic> {
        match (&resource.check, &self.graph.nodes[self.id].item) {
            (Some(owner), Item::Check(user, _)) if owner == *user => Ok(()),
            (Some(owner), _) => Err(Diagnostic::error("Invalid reference")
                .at(span)
                .detail(format!("`{reference}` belongs to `check.{owner}`, and only its assertions can read it."))),
            (None, _) => Ok(()),
        }
    }
}

fn check_key(
    reference: &Reference,
    repetition: &Repetition,
    key: Option<Key>,
    rest: &[Step],
    span: &Span,
) -> Result<(), Diagnostic> {
    let has_attribute = matches!(rest.first().map(|step| &step.kind), Some(StepKind::Attribute(_)));
    let (argument, example) = match (repetition, key) {
        (Repetition::Count(_), None) if has_attribute => ("count", "[0]"),
        (Repetition::ForEach(_), None) if has_attribute => ("for_each", "[\"key\"]"),
        (Repetition::Single | Repetition::Enabled(_), Some(key)) => {
            return Err(Diagnostic::error("Unexpected instance key")
                .at(span)
                .detail(format!("`{reference}` has neither `count` nor `for_each`, so it takes no key."))
                .help(format!("Remove `{key}`.")));
        }
        _ => return Ok(()),
    };
    Err(Diagnostic::error("Missing instance key")
        .at(span)
        .detail(format!("`{reference}` has `{argument}`, so its attributes belong to its instances."))
        .help(format!("Pick one, as in `{reference}{example}`.")))
}
