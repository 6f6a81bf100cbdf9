//! Holds a provider's answers against what it was asked and what it promised.

use yuba_value::{Kind, Marks, Path, PathStep, Type, Value};

use crate::{BlockSchema, Nested, Nesting};

fn prefixed(step: PathStep, rest: &Path) -> Path {
    [step].into_iter().chain(rest.steps().iter().cloned()).collect()
}

fn is_equal(a: &Value, b: &Value) -> bool {
    a.is_equal(b) == Some(true)
}

/// Equal, where any unknown equals any other.
fn is_alike(a: &Value, b: &Value) -> bool {
    if a.is_wholly_known() || b.is_wholly_known() {
        return is_equal(a, b);
    }
    if let (Some(a), Some(b)) = (a.entries(), b.entries()) {
        return std::ptr::eq(a, b)
            || (a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.0 == b.0 && is_alike(&a.1, &b.1)));
    }
    let is_paired = a.is_known() == b.is_known() && a.children().count() == b.children().count();
    is_paired && a.children().zip(b.children()).all(|(a, b)| a.0.as_key() == b.0.as_key() && is_alike(a.1, b.1))
}

/// The first attribute that is planned as neither its configured nor its prior value.
pub(crate) fn invalid_plan(schema: &BlockSchema, prior: &Value, config: &Value, planned: &Value) -> Option<Path> {
    if planned.is_null() != config.is_null() || planned.is_known() != config.is_known() {
        return Some(Path::default());
    }
    let nothing = Value::null(Type::Any);
    config.entries()?.iter().find_map(|(name, configured)| {
        let (before, after) = (prior.get(name).unwrap_or(&nothing), planned.get(name).unwrap_or(&nothing));
        let is_allowed = is_alike(after, configured)
            || schema.attributes.get(name).is_some_and(|attribute| {
                (attribute.computed && (configured.is_null() || !attribute.optional))
                    || (attribute.write_only && after.is_null())
                    || (!before.is_null() && !configured.is_null() && is_alike(after, before))
            });
        let below = match schema.nested(name) {
            _ if is_allowed => None,
            Some(nested) => invalid_nested(nested, before, configured, after),
            None => Some(Path::default()),
        };
        Some(prefixed(PathStep::Attribute(name.clone()), &below?))
    })
}

fn invalid_nested(nested: &Nested, prior: &Value, config: &Value, planned: &Value) -> Option<Path> {
    if nested.is_single() {
        return invalid_plan(&nested.block, prior, config, planned);
    }
    if !config.is_known() || nested.nesting == Nesting::Set {
        // Elements of a set cannot be paired once the provider has filled them in.
        return (config.is_known() != planned.is_known()).then(Path::default);
    }
    if config.children().count() != planned.children().count() || config.is_null() != planned.is_null() {
        return Some(Path::default());
    }
    let nothing = Value::null(Type::Any);
    config.children().find_map(|(step, configured)| {
        let (before, after) = (prior.child(&step).unwrap_or(&nothing), planned.child(&step).unwrap_or(&nothing));
        Some(prefixed(step, &invalid_plan(&nested.block, before, configured, after)?))
    })
}

/// The first place where `actual` is not what `planned` promised. Neither has marks.
pub(crate) fn first_departure(planned: &Value, actual: &Value) -> Option<Path> {
    let holds = match (planned.kind(), actual.kind()) {
        (Kind::Unknown(promise), _) => !actual.is_known() || promise.admits(actual),
        (Kind::Set(promised), Kind::Set(found)) => {
            let fits = |promise: &Value, item: &Value| first_departure(promise, item).is_none();
            planned == actual
                || (found.len() <= promised.len()
                    && promised.iter().all(|promise| found.iter().any(|item| fits(promise, item)))
                    && found.iter().all(|item| promised.iter().any(|promise| fits(promise, item))))
        }
        _ if planned.items().map(<[_]>::len) != actual.items().map(<[_]>::len) => false,
        _ if planned.entries().map(<[_]>::len) != actual.entries().map(<[_]>::len) => false,
        _ if planned.items().is_some() || planned.entries().is_some() => {
            return planned.children().find_map(|(step, promise)| {
                let below = actual.child(&step).map_or(Some(Path::default()), |found| first_departure(promise, found));
                Some(prefixed(step, &below?))
            });
        }
        _ => is_equal(planned, actual),
    };
    (!holds).then(Path::default)
}

/// Of the paths that a provider says force a replacement, those whose value does change.
pub fn replacing_paths(schema: &BlockSchema, prior: &Value, planned: &Value, said: &[Path]) -> Vec<Path> {
    let at = |value: &Value, path: &Path| {
        let mut part = value;
        for step in path.steps() {
            match part.child(step) {
                Some(child) => part = child,
                None if part.is_known() => return Value::null(Type::Any),
                None => break,
            }
        }
        part.clone()
    };
    let is_write_only = |path: &Path| schema.attribute_at(path).is_some_and(|attribute| attribute.write_only);
    let changes = |path: &&Path| !is_equal(&at(prior, path), &at(planned, path)) || is_write_only(path);
    let mut paths: Vec<_> = said.iter().filter(|path| !prior.is_null() && changes(path)).cloned().collect();
    paths.sort();
    paths.dedup();
    paths
}

pub(crate) fn same_sensitivity(a: &Value, b: &Value) -> bool {
    a.marked_paths(Marks::SENSITIVE) == b.marked_paths(Marks::SENSITIVE)
}
