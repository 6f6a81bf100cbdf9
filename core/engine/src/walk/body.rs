//! Evaluates a block's body to the object that its schema describes, `dynamic` blocks included.

use std::collections::BTreeMap;
use std::sync::Arc;

use yuba_lang::syntax::{Attribute, Block, Body, Expr, ExprKind, Name};
use yuba_lang::{Diagnostic, Diagnostics, Scope, Span, evaluate};
use yuba_value::{Origin, Path, PathStep, Str, Type, Value, convert};

use super::all_of;
use super::dynamic::dynamic;
use crate::config::reader::{check_labels, missing_argument, unexpected_argument, unexpected_block};
use crate::{AttributeSchema, BlockSchema, Nested, Nesting};

/// The block that a body belongs to, for messages.
#[derive(Clone, Copy)]
pub(super) struct Owner<'a> {
    pub name: &'a str,
    pub header: &'a Span,
}

pub(super) fn decode(body: &Body, schema: &BlockSchema, owner: Owner, scope: &dyn Scope) -> Result<Value, Diagnostics> {
    let labels_of = |name: &str| match schema.blocks.get(name) {
        Some(nested) => Some(usize::from(nested.nesting == Nesting::Map)),
        None => (name == "dynamic").then_some(1),
    };
    let body = body.with_blocks(&labels_of)?;
    let mut written = BTreeMap::<&Str, Vec<&Block>>::new();
    for block in &body.blocks {
        written.entry(&kind_of(block).text).or_default().push(block);
    }
    check_names(&body, schema, owner)?;
    let attributes = schema.attributes.iter().map(|(name, attribute)| {
        let as_blocks = written.get(name).zip(written_as_blocks(attribute, &written, name));
        let as_blocks = as_blocks.map(|(blocks, nested)| nested_blocks(name, blocks, &nested, owner, scope));
        // `dynamic` blocks that generate nothing leave the argument unset. An empty one would remove what is there.
        let as_blocks = as_blocks.transpose()?.filter(|value| !value.is_known() || value.children().next().is_some());
        let value = match (body.attribute(name), as_blocks) {
            (Some(given), _) => argument(given, attribute, scope)?,
            (None, Some(value)) => value,
            (None, None) if attribute.required => return Err(missing_argument(name, owner.header).into()),
            (None, None) => Value::null(attribute.ty.clone()),
        };
        Ok((name.clone(), value))
    });
    let blocks = schema.blocks.iter().map(|(name, nested)| {
        let blocks = written.get(name).map_or(&[][..], Vec::as_slice);
        Ok((name.clone(), nested_blocks(name, blocks, nested, owner, scope)?))
    });
    all_of(attributes.chain(blocks)).map(Value::object)
}

/// For a `dynamic` block, the kind that it generates.
fn kind_of(block: &Block) -> &Name {
    block.labels.first().filter(|_| block.kind.text == "dynamic").unwrap_or(&block.kind)
}

/// The old SDK has arguments that hold a list or set of objects, and that people write as blocks.
fn object_element(attribute: &AttributeSchema) -> Option<(Nesting, &yuba_value::ObjectType)> {
    match (&attribute.ty, attribute.ty.element()?) {
        _ if attribute.nested.is_some() => None,
        (Type::List(_), Type::Object(object)) => Some((Nesting::List, object)),
        (Type::Set(_), Type::Object(object)) => Some((Nesting::Set, object)),
        _ => None,
    }
}

fn written_as_blocks(attribute: &AttributeSchema, written: &BTreeMap<&Str, Vec<&Block>>, name: &Str) -> Option<Nested> {
    let (nesting, object) = object_element(attribute).filter(|_| written.contains_key(name))?;
    let optional = |(name, ty): &(Str, Type)| {
        (name.clone(), AttributeSchema { optional: true, ..AttributeSchema::new(ty.clone()) })
    };
    let block = Arc::new(BlockSchema::new(object.attributes().iter().map(optional).collect(), BTreeMap::new()));
    Some(Nested { nesting, block, min_items: 0, max_items: 0 })
}

fn check_names(body: &Body, schema: &BlockSchema, owner: Owner) -> Result<(), Diagnostics> {
    let offered = || {
        let configurable = schema.attributes.iter().filter(|(_, attribute)| attribute.is_configurable());
        let arguments: Vec<_> = configurable.map(|(name, _)| name.as_str()).collect();
        (format!("`{}`", owner.name), arguments, schema.blocks.keys().map(Str::as_str).collect::<Vec<_>>())
    };
    let mut report = Diagnostics::default();
    for Attribute { name, .. } in body.attributes.iter().filter(|a| !schema.attributes.contains_key(&a.name.text)) {
        let (place, arguments, blocks) = offered();
        report.push(unexpected_argument(name, &place, &arguments, &blocks));
    }
    for kind in body.blocks.iter().map(kind_of).filter(|kind| !schema.blocks.contains_key(&kind.text)) {
        if schema.attributes.get(&kind.text).and_then(object_element).is_none() || body.attribute(&kind.text).is_some()
        {
            let (place, arguments, blocks) = offered();
            report.push(unexpected_block(kind, &place, &arguments, &blocks));
        }
    }
    report.or_ok(())
}

/// In a nested attribute, whatever is not required may be left out.
fn constraint(attribute: &AttributeSchema) -> Type {
    let Some(nested) = &attribute.nested else { return attribute.ty.clone() };
    let inner = || nested.block.attributes.iter();
    let optional = inner().filter(|(_, attribute)| !attribute.required).map(|(name, _)| name.clone()).collect();
    let object = Type::object_with_optional(inner().map(|(name, inner)| (name.clone(), constraint(inner))), optional);
    match nested.nesting {
        Nesting::Single | Nesting::Group => object,
        Nesting::List => Type::list(object),
        Nesting::Set => Type::set(object),
        Nesting::Map => Type::map(object),
    }
}

fn argument(given: &Attribute, schema: &AttributeSchema, scope: &dyn Scope) -> Result<Value, Diagnostics> {
    let (name, value) = (&given.name.text, evaluate(&given.value, scope)?);
    let fail = |summary, detail: String| Diagnostic::error(summary).at(&given.value.span).detail(detail);
    if !schema.is_configurable() && !value.is_null() && value.is_known() {
        let error = fail("Read-only attribute", format!("The provider decides `{name}`, so it cannot be set."));
        return Err(error.help("Remove the argument.").into());
    }
    let is_hidden = value.deep_marks().hides_content() || schema.write_only;
    Ok(convert(&value, &constraint(schema)).map_err(|why| {
        let why = if is_hidden { why.message.to_string() } else { why.to_string() };
        fail("Wrong type", format!("This value does not fit `{name}`: {why}."))
    })?)
}

/// The blocks of one kind, each with its label and place; or the origin of an unknown `for_each`.
pub(super) type Generated = Result<Vec<(Option<Str>, Span, Value)>, Origin>;

fn nested_blocks(
    name: &Str,
    blocks: &[&Block],
    nested: &Nested,
    owner: Owner,
    scope: &dyn Scope,
) -> Result<Value, Diagnostics> {
    if blocks.is_empty() && nested.min_items == 0 {
        return Ok(nested.empty_value());
    }
    let generated = all_of(blocks.iter().map(|block| {
        if block.kind.text == "dynamic" {
            return dynamic(block, name, nested, scope);
        }
        check_labels(block, usize::from(nested.nesting == Nesting::Map))?;
        let value = decode(&block.body, &nested.block, Owner { name, header: &block.header }, scope)?;
        Ok(Ok(vec![(block.labels.first().map(|label| label.text.clone()), block.header.clone(), value)]))
    }))?;
    let items: Vec<_> = match generated.into_iter().collect::<Result<Vec<_>, _>>() {
        Ok(items) => items.into_iter().flatten().collect(),
        Err(origin) => return Ok(Value::unknown(nested.block_type(), origin)),
    };
    let most = if nested.is_single() { 1 } else { nested.max_items };
    if let Some((_, span, _)) = items.get(most).filter(|_| most > 0) {
        let detail = format!("`{}` takes at most {most} `{name}` block(s).", owner.name);
        return Err(Diagnostic::error("Too many blocks").at(span).detail(detail).into());
    }
    if items.len() < nested.min_items {
        let detail = format!("`{}` needs at least {} `{name}` block(s).", owner.name, nested.min_items);
        return Err(Diagnostic::error("Missing block").at(owner.header).detail(detail).into());
    }
    let (element, is_open) = (nested.block.ty().clone(), nested.block_type() == Type::Any);
    let labelled = items.iter().map(|(label, _, value)| (label.clone().unwrap_or_default(), value.clone()));
    let mut values = items.iter().map(|(_, _, value)| value.clone());
    Ok(match nested.nesting {
        Nesting::Single | Nesting::Group => values.next().unwrap_or_else(|| nested.empty_value()),
        Nesting::List if is_open => Value::tuple(values),
        Nesting::List => Value::list(element, values),
        Nesting::Set => Value::set(element, values),
        Nesting::Map if is_open => Value::object(labelled),
        Nesting::Map => Value::map(element, labelled),
    })
}

/// Where OpenTofu reports a complaint about the part at `path`, and a nearer place if there is one.
pub(super) fn locate<'a>(mut body: &'a Body, mut header: &'a Span, path: &Path) -> (&'a Span, Option<&'a Span>) {
    let mut steps = path.steps();
    let nearer = loop {
        let [PathStep::Attribute(name) | PathStep::Key(name), rest @ ..] = steps else { break None };
        if let Some(Attribute { value, .. }) = body.attribute(name) {
            match rest {
                [] => return (&value.span, None),
                [step @ (PathStep::Index(_) | PathStep::Key(_))] => {
                    return (&written_element(value, step).unwrap_or(value).span, None);
                }
                _ => break Some(&value.span),
            }
        }
        let (index, rest) = if let [PathStep::Index(index), rest @ ..] = rest { (*index, rest) } else { (0, rest) };
        let blocks = body.blocks.iter().filter(|block| kind_of(block).text == *name);
        let Some(block) = blocks.take(index.saturating_add(1)).last() else { break None };
        let is_whole_path = rest.is_empty() && steps.len() == path.steps().len();
        if is_whole_path || block.kind.text == "dynamic" {
            break Some(&block.header);
        }
        (body, header, steps) = (&block.body, &block.header, rest);
    };
    (header, nearer)
}

fn written_element<'a>(collection: &'a Expr, step: &PathStep) -> Option<&'a Expr> {
    match (&collection.kind, step) {
        (ExprKind::Tuple(items), PathStep::Index(index)) => items.get(*index),
        (ExprKind::Object(entries), PathStep::Key(wanted)) => entries.iter().find_map(|(key, value)| {
            matches!(&key.kind, ExprKind::Literal(key) if key.as_str() == Some(wanted)).then_some(value)
        }),
        _ => None,
    }
}
