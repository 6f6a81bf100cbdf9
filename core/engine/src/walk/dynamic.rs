//! `dynamic` blocks: one block for each element of `for_each`, as far as `if` allows.

use yuba_lang::eval::Bindings;
use yuba_lang::syntax::{Block, Body, Expr};
use yuba_lang::{Diagnostic, Diagnostics, Scope, Span, evaluate};
use yuba_value::{Marks, PathStep, Str, Type, Value, convert};

use super::body::{Generated, Owner, decode};
use super::bulk::written_size;
use super::switch::block_condition;
use crate::config::reader::{check_labels, missing_argument, unexpected_argument, unexpected_block};
use crate::config::shorthand::switched_off;
use crate::{Nested, Nesting};

/// Of all that one `dynamic` block generates, with the blocks inside those.
const MOST_BYTES: u64 = 8 << 20;

struct Dynamic<'a> {
    name: &'a Str,
    nested: &'a Nested,
    header: &'a Span,
    content: &'a Block,
    /// With the name of its iterator.
    for_each: Option<(&'a Expr, Str)>,
    condition: Option<&'a Expr>,
    labels: Option<&'a Expr>,
}

fn invalid(span: &Span, detail: &str) -> Diagnostic {
    Diagnostic::error("Invalid dynamic block").at(span).detail(detail)
}

fn too_many(header: &Span) -> Diagnostic {
    let detail = format!("The blocks that this generates take more than {} MiB.", MOST_BYTES >> 20);
    Diagnostic::error("Too many generated blocks").at(header).detail(detail)
}

pub(super) fn dynamic(block: &Block, name: &Str, nested: &Nested, scope: &dyn Scope) -> Result<Generated, Diagnostics> {
    check_labels(block, 1)?;
    let body = block.body.with_blocks(&|kind| (kind == "content").then_some(0))?;
    if let Some(given) = body.attribute("if").filter(|given| !scope.accepts_shorthand(&given.name)) {
        let error = switched_off(&given.name, "A `dynamic` block", "`for_each = … ? [1] : []`");
        let missing = body.attribute("for_each").is_none().then(|| missing_argument("for_each", &block.header));
        return Err(missing.into_iter().chain([error]).collect());
    }
    Dynamic::read(&body, &block.header, name, nested)?.expand(scope)
}

impl<'a> Dynamic<'a> {
    fn read(body: &'a Body, header: &'a Span, name: &'a Str, nested: &'a Nested) -> Result<Dynamic<'a>, Diagnostics> {
        let arguments = ["for_each", "iterator", "if", "labels"];
        let known = &arguments[..if nested.nesting == Nesting::Map { 4 } else { 3 }];
        if let Some(stray) = body.attributes.iter().find(|attribute| !known.contains(&attribute.name.text.as_str())) {
            return Err(unexpected_argument(&stray.name, "A `dynamic` block", known, &["content"]).into());
        }
        let [content] = &body.blocks[..] else {
            return Err(invalid(header, "It needs exactly one `content` block.").into());
        };
        if content.kind.text != "content" {
            return Err(unexpected_block(&content.kind, "A `dynamic` block", known, &["content"]).into());
        }
        let [for_each, iterator, condition, labels] = arguments.map(|name| Some(&*body.attribute(name)?.value));
        if for_each.is_none() && (condition.is_none() || iterator.is_some()) {
            return Err(missing_argument("for_each", header).into());
        }
        let iterator = match iterator {
            None => name.clone(),
            Some(given) => match given.as_native()?.as_reference() {
                Some((iterator, [])) => iterator.clone(),
                _ => return Err(invalid(&given.span, "`iterator` is a single name, without quotes.").into()),
            },
        };
        Ok(Dynamic { name, nested, header, content, for_each: for_each.zip(Some(iterator)), condition, labels })
    }

    /// An `if` that uses the iterator picks elements. Any other comes first, so that it can guard `for_each`.
    fn filter(&self) -> Option<&'a Expr> {
        let (condition, (_, iterator)) = self.condition.zip(self.for_each.as_ref())?;
        let mut uses_iterator = false;
        condition.visit_references(&mut |root, _, _| uses_iterator |= iterator == root);
        uses_iterator.then_some(condition)
    }

    fn collection(&self, scope: &dyn Scope) -> Result<Value, Diagnostics> {
        let guard = self.condition.filter(|_| self.filter().is_none());
        let guard = guard.map_or(Ok(true.into()), |guard| block_condition(guard, scope))?;
        let collection = match &self.for_each {
            _ if guard.as_bool() == Some(false) => Value::tuple([]),
            Some((for_each, _)) => evaluate(for_each, scope)?,
            None => Value::tuple([true.into()]),
        };
        let marks = collection.marks() | guard.marks();
        match &self.for_each {
            _ if !guard.is_known() => Ok(Value::unknown(Type::Any, guard.origin()).with_marks(marks)),
            Some((for_each, _)) if collection.is_null() || collection.ty().is_primitive() => {
                let error = invalid(&for_each.span, "`for_each` takes a list, set or map, which cannot be null.");
                Err(error.help("For a block that is there or not, write `condition ? [1] : []`.").into())
            }
            _ => Ok(collection.with_marks(marks)),
        }
    }

    fn expand(&self, scope: &dyn Scope) -> Result<Generated, Diagnostics> {
        let (collection, filter) = (self.collection(scope)?, self.filter());
        // Answers no block if the filter is false, and the reason if it cannot be told yet.
        let generate = |key: Value, value: Value| -> Result<Generated, Diagnostics> {
            let each = Value::object([("key".into(), key), ("value".into(), value)]).with_marks(collection.marks());
            let names = self.for_each.as_ref().map(|(_, iterator)| (iterator.clone(), each));
            let scope = Bindings { parent: scope, names: names.as_slice() };
            let is_kept = filter.map_or(Ok(true.into()), |filter| block_condition(filter, &scope))?;
            if is_kept.as_bool() == Some(false) {
                return Ok(Ok(Vec::new()));
            }
            let value = self.content(&scope, collection.marks() | is_kept.marks())?;
            Ok(match [&collection, &is_kept].into_iter().find(|decider| !decider.is_known()) {
                Some(undecided) => Err(undecided.origin()),
                None => Ok(vec![(self.label(&scope)?, self.header.clone(), value)]),
            })
        };
        if !collection.is_known() {
            let unknown = Value::unknown(Type::Any, collection.origin());
            return generate(unknown.clone(), unknown);
        }
        let is_set = matches!(collection.ty(), Type::Set(_));
        let mut bytes = 0;
        let generated = collection.children().map(|(step, value)| {
            let key = match step {
                PathStep::Attribute(key) | PathStep::Key(key) => Value::string(key),
                PathStep::Index(_) if is_set => value.clone(),
                PathStep::Index(index) => index.into(),
            };
            let generated = generate(key, value.clone())?;
            bytes += generated.iter().flatten().map(|(.., block)| written_size(block)).sum::<u64>();
            if bytes > MOST_BYTES { Err(too_many(self.header).into()) } else { Ok(generated) }
        });
        let generated = generated.collect::<Result<Vec<_>, Diagnostics>>()?;
        Ok(generated.into_iter().collect::<Result<Vec<_>, _>>().map(|each| each.into_iter().flatten().collect()))
    }

    /// What is written in the block takes the `marks` of what decided that it is there.
    fn content(&self, scope: &dyn Scope, marks: Marks) -> Result<Value, Diagnostics> {
        let (Block { body, header, .. }, schema) = (self.content, &self.nested.block);
        let value = decode(body, schema, Owner { name: self.name, header }, scope)?;
        let is_written = |name: &Str| schema.attributes.contains_key(name) && body.attribute(name).is_some();
        Ok(value.map_children(|step, part| match step {
            PathStep::Attribute(name) if is_written(&name) => part.clone().with_marks(marks),
            _ => part.clone(),
        }))
    }

    fn label(&self, scope: &dyn Scope) -> Result<Option<Str>, Diagnostics> {
        let Some(labels) = self.labels else { return Ok(None) };
        let first = evaluate(labels, scope)?.items().and_then(|items| items.first().cloned());
        let label = first.and_then(|label| convert(&label, &Type::String).ok()).filter(|l| l.marks().is_empty());
        let label = label.and_then(|label| label.as_str().cloned());
        Ok(Some(label.ok_or_else(|| invalid(&labels.span, "A label is a known string."))?))
    }
}
