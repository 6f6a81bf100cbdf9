//! When two values are the same, and which live block a configured one became. No value here has marks.

use yuba_value::{Kind, PathStep, Type, Value};

use super::Watched;
use super::paths::Shape;

pub(super) fn items(value: &Value) -> &[Value] {
    value.items().unwrap_or_default()
}

pub(super) fn is_set(value: &Value) -> bool {
    matches!(value.ty(), Type::Set(_))
}

/// Null, or a collection with nothing in it.
pub(super) fn is_blank(value: &Value) -> bool {
    value.is_null() || value.items().is_some_and(<[_]>::is_empty) || value.entries().is_some_and(<[_]>::is_empty)
}

/// What the old SDK stores for an attribute that is not set.
pub(super) fn is_zero(value: &Value) -> bool {
    match value.kind() {
        Kind::Bool(truth) => !truth,
        Kind::Number(number) => number.is_zero(),
        Kind::String(text) => text.is_empty(),
        _ => is_blank(value),
    }
}

/// A block without the attributes that say nothing, for a note.
pub(super) fn brief(value: &Value) -> Value {
    match value.kind() {
        Kind::Object(fields) => Value::object(fields.iter().filter(|(_, part)| !is_zero(part)).cloned()),
        _ => value.clone(),
    }
}

/// Equal in content. Types do not count, nor do unset attributes that only one version of a schema has.
pub(super) fn is_same(a: &Value, b: &Value) -> bool {
    if let (Some(left), Some(right)) = (a.items(), b.items()) {
        let in_order = left.len() == right.len() && left.iter().zip(right).all(|(a, b)| is_same(a, b));
        let covers = |all: &[Value], some: &[Value]| some.iter().all(|a| all.iter().any(|b| is_same(a, b)));
        return in_order || (is_set(a) && is_set(b) && covers(left, right) && covers(right, left));
    }
    if a.entries().is_some() && b.entries().is_some() {
        let is_map = [a, b].iter().any(|side| matches!(side.kind(), Kind::Map(_)));
        let may_lack = |part: &Value| part.is_null() || (!is_map && is_blank(part));
        return a.children().all(|(step, part)| b.child(&step).map_or(may_lack(part), |other| is_same(part, other)))
            && b.children().all(|(step, part)| a.child(&step).is_some() || may_lack(part));
    }
    a.is_equal(b) == Some(true)
}

/// The same, where null and empty are one.
pub(crate) fn is_alike(a: &Value, b: &Value) -> bool {
    is_same(a, b) || (is_blank(a) && is_blank(b))
}

/// What a live block may hold in an attribute that the configuration leaves unset.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unset {
    /// A computed or a zero value.
    Untouched,
    /// The old SDK fills in defaults that its schema does not tell of.
    Anything,
}

/// Whether applying `configured` could have given `live`.
pub(super) fn became(shape: Shape, configured: &Value, live: &Value, unset: Unset) -> bool {
    match (configured.kind(), live.items()) {
        (Kind::Object(_), _) if live.entries().is_some() => live.children().all(|(step, found)| {
            let shape = shape.child(&step);
            match configured.child(&step).filter(|part| !part.is_null()) {
                Some(part) => became(shape, part, found, unset),
                None => unset == Unset::Anything || shape.is_computed() || is_zero(found),
            }
        }),
        (Kind::List(parts) | Kind::Tuple(parts) | Kind::Set(parts), Some(found)) => {
            let fits = |part: &Value, found: &Value| became(shape.element(), part, found, unset);
            let all_fit = match is_set(live) {
                true => parts.iter().all(|part| found.iter().any(|found| fits(part, found))),
                false => parts.iter().zip(found).all(|(part, found)| fits(part, found)),
            };
            (parts.len() == found.len() && all_fit) || (parts.is_empty() && unset == Unset::Anything)
        }
        _ => is_alike(configured, live),
    }
}

/// For each of `configured`, the indexes of the `live` elements that it may have become. Close fits are settled
/// first, and what they take is not offered to loose ones.
pub(super) fn candidates(shape: Shape, configured: &[Value], live: &[Value]) -> Vec<Vec<usize>> {
    let (mut found, mut is_taken) = (vec![Vec::new(); configured.len()], vec![false; live.len()]);
    for unset in [None, Some(Unset::Untouched), Some(Unset::Anything)] {
        let fits = |a: &Value, b: &Value| unset.map_or_else(|| is_same(a, b), |unset| became(shape, a, b, unset));
        for (own, found) in configured.iter().zip(&mut found).filter(|(_, found)| found.is_empty()) {
            found.extend((0..live.len()).filter(|&index| !is_taken[index] && fits(own, &live[index])));
        }
        found.iter().flatten().for_each(|&index| is_taken[index] = true);
    }
    found
}

/// A block without its watched parts: what is left tells it from its neighbours.
pub(super) fn identity(watched: &Watched, value: &Value) -> Value {
    if watched.is_whole {
        return Value::null(value.ty());
    }
    let part = |step: &PathStep| watched.parts.get(step).or_else(|| watched.parts.get(&step.as_key()));
    let rest = value.map_children(|step, child| {
        part(&step).into_iter().chain(watched.each.as_deref()).fold(child.clone(), |child, w| identity(w, &child))
    });
    match rest.kind() {
        Kind::Map(entries) => {
            Value::map(entries.element_type().clone(), entries.iter().filter(|(_, part)| !part.is_null()).cloned())
        }
        _ => rest,
    }
}

/// `live` as a configuration could say it: without what only the provider decides, and with the write-only values
/// of `config`, which no live object holds.
pub(super) fn as_configuration(shape: Shape, live: &Value, config: Option<&Value>) -> Value {
    if shape.is_write_only() {
        return config.unwrap_or(live).clone();
    }
    if shape.is_read_only() {
        return Value::null(shape.attribute.map_or_else(|| live.ty(), |attribute| attribute.ty.clone()));
    }
    if shape.block.is_none() && shape.blocks.is_none() {
        return live.clone();
    }
    live.map_children(|step, part| {
        // A write-only value follows its block when the list was reordered outside.
        let moved = shape.blocks.filter(|nested| nested.block.has_write_only()).and_then(|nested| {
            let fits =
                |own: &&Value| became(shape.element(), &nested.block.null_write_only(own), part, Unset::Anything);
            config?.child(&step).filter(fits).or_else(|| items(config?).iter().find(fits))
        });
        as_configuration(shape.child(&step), part, moved.or_else(|| config?.child(&step)))
    })
}
