//! The object that a provider is asked to plan: the configuration, with computed attributes kept from the prior object.

use yuba_value::{Origin, PathStep, Type, Value};

use crate::{BlockSchema, Nested, Nesting};

/// One part of a value that may be null or unknown as a whole.
fn part(whole: &Value, step: &PathStep, ty: &Type) -> Value {
    match whole.child(step) {
        Some(part) => part.clone(),
        None if whole.is_known() => Value::null(ty.clone()),
        None => Value::unknown(ty.clone(), Origin::default()),
    }
}

/// With an unknown `prior`, every computed attribute that is not configured is unknown.
pub fn propose(schema: &BlockSchema, prior: &Value, config: &Value) -> Value {
    config.map_children(|step, configured| {
        let PathStep::Attribute(name) = &step else { return configured.clone() };
        match (schema.attributes.get(name), schema.nested(name)) {
            (Some(attribute), nested) if attribute.computed && configured.is_null() => {
                let before = part(prior, &step, &attribute.ty);
                // Values that only a configuration can have given mean that the attribute was removed from it.
                let was_configured = attribute.optional && nested.is_some_and(|n| holds_configured(n, &before));
                if was_configured { configured.clone() } else { before }
            }
            (_, Some(nested)) => propose_nested(nested, &part(prior, &step, &configured.ty()), configured),
            _ => configured.clone(),
        }
    })
}

fn propose_nested(nested: &Nested, prior: &Value, config: &Value) -> Value {
    let (block, nothing) = (&*nested.block, Value::null(Type::Any));
    match nested.nesting {
        Nesting::Single | Nesting::Group => propose(block, prior, config),
        Nesting::List => config.map_children(|step, item| propose(block, &part(prior, &step, block.ty()), item)),
        Nesting::Map => config.map_children(|step, item| propose(block, prior.child(&step).unwrap_or(&nothing), item)),
        Nesting::Set => {
            let mut unpaired: Vec<_> = prior.items().unwrap_or_default().iter().collect();
            config.map_children(|_, item| {
                let partner = unpaired.iter().position(|before| could_stem_from(block, before, item));
                propose(block, partner.map_or(&nothing, |index| unpaired.remove(index)), item)
            })
        }
    }
}

fn objects<'a>(nested: &Nested, value: &'a Value) -> Vec<&'a Value> {
    if nested.is_single() { vec![value] } else { value.children().map(|(_, object)| object).collect() }
}

fn holds_configured(nested: &Nested, value: &Value) -> bool {
    let entries = objects(nested, value).into_iter().flat_map(|object| object.entries().unwrap_or_default());
    entries.filter(|(_, part)| !part.is_null()).any(|(name, part)| {
        nested.block.attributes.get(name).is_some_and(|attribute| {
            !attribute.computed || attribute.nested.as_ref().is_some_and(|inner| holds_configured(inner, part))
        })
    })
}

/// Whether `prior` differs from `config` only in computed attributes that are not configured.
fn could_stem_from(schema: &BlockSchema, prior: &Value, config: &Value) -> bool {
    prior.entries().unwrap_or_default().iter().all(|(name, before)| {
        let Some(configured) = config.get(name) else { return false };
        match schema.nested(name) {
            _ if before == configured => true,
            _ if matches!(configured.ty(), Type::Set(_)) => false,
            Some(nested) if nested.is_single() => could_stem_from(&nested.block, before, configured),
            Some(nested) => before.children().all(|(step, item)| {
                configured.child(&step).is_some_and(|other| could_stem_from(&nested.block, item, other))
            }),
            None => configured.is_null() && schema.attributes.get(name).is_some_and(|attribute| attribute.computed),
        }
    })
}

/// The old SDK answers null where a block is absent, and the language says that it is empty.
pub fn fill_blocks(schema: &BlockSchema, value: &Value) -> Value {
    if schema.blocks.is_empty() {
        return value.clone();
    }
    value.map_children(|step, child| {
        let PathStep::Attribute(name) = &step else { return child.clone() };
        match schema.blocks.get(name).filter(|nested| nested.nesting != Nesting::Map && !nested.block.ty().has_any()) {
            Some(nested) if child.is_null() => nested.empty_value(),
            Some(nested) => nested.map_objects(child, |object| fill_blocks(&nested.block, object)),
            None => child.clone(),
        }
    })
}
