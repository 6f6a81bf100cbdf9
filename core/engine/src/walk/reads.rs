//! Warns wherever an expression reads a write-only attribute, also through `[*]`, a computed key or `self`.

use yuba_lang::syntax::{Expr, Step, StepKind};
use yuba_lang::{Diagnostic, Span};
use yuba_value::Str;

use super::Walk;
use crate::config::Condition;
use crate::graph::{Item, NodeId};
use crate::reference::{Reference, visit_body};
use crate::write_only::written_key;

impl Walk<'_> {
    pub(super) fn note_write_only_reads(&self, id: NodeId) {
        if !self.pool.has_write_only.get() {
            return;
        }
        let node = &self.graph.nodes[id];
        // The arguments of a call are written in the module that makes it.
        let caller = self.graph.config.modules[node.module].parent.filter(|_| matches!(node.item, Item::Open(_)));
        let module = caller.unwrap_or(node.module);
        let look = |expr: &Expr| {
            expr.visit_references(&mut |root, span, steps| {
                let (read, taken) = match Reference::parse(root, span, steps) {
                    Ok((Reference::Itself, taken)) => (Some(id), taken),
                    Ok((named @ Reference::Resource(_), taken)) => (self.graph.named(module, named), taken),
                    _ => return,
                };
                if let Some(last) = read.and_then(|read| self.write_only_step(read, &steps[taken..])) {
                    let warning = Diagnostic::warning("A write-only attribute reads as null").at(&span.to(last));
                    self.note(warning.detail("Its value goes to the provider and is kept nowhere."));
                }
            });
        };
        let conditions = |all: &[Condition]| all.iter().flat_map(|it| [&it.test, &it.message]).for_each(|it| look(it));
        match node.item {
            Item::Local(local) => look(&local.value),
            Item::Output(_, output) => {
                look(&output.value);
                conditions(&output.preconditions);
            }
            Item::Resource(_, resource) => {
                visit_body(&resource.body, &mut Vec::new(), &mut |expr, _| look(expr));
                resource.repetition.expr().into_iter().for_each(look);
                conditions(&resource.lifecycle.preconditions);
                conditions(&resource.lifecycle.postconditions);
            }
            Item::Provider(_, Some((_, block))) => visit_body(&block.body, &mut Vec::new(), &mut |expr, _| look(expr)),
            Item::Variable(_, variable) => conditions(&variable.validations),
            Item::Check(_, check) => conditions(&check.assertions),
            Item::Open(call) => {
                let arguments = call.arguments.values().map(|argument| &*argument.value);
                arguments.chain(call.repetition.expr()).for_each(look);
            }
            Item::Provider(_, None) | Item::Close(_) => {}
        }
    }

    /// Of `steps`, which follow a reference to the resource `id`, the one that names a write-only attribute.
    fn write_only_step<'s>(&self, id: NodeId, steps: &'s [Step]) -> Option<&'s Span> {
        let source = self.graph.source_of(self.graph.bindings.get(&id)?.provider)?;
        let schemas = self.pool.schemas.borrow();
        let mut block = &*schemas.resource(source, self.graph.resource(id)?.0)?.block;
        for (name, span) in named_steps(steps) {
            if block.attributes.get(name).is_some_and(|attribute| attribute.write_only) {
                return Some(span);
            }
            block = block.nested(name).map_or(block, |nested| &nested.block);
        }
        None
    }
}

fn named_steps(steps: &[Step]) -> Vec<(&Str, &Span)> {
    let mut found = Vec::new();
    for step in steps {
        match &step.kind {
            StepKind::Attribute(name) => found.push((name, &step.span)),
            StepKind::Index(key) => found.extend(written_key(key).map(|name| (name, &step.span))),
            StepKind::Splat(inner) => found.extend(named_steps(inner)),
        }
    }
    found
}
