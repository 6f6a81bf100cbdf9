//! `.name`, `[key]` and `[*]`.

use yuba_value::{Kind, Refinements, Type, Value, convert, is_identifier, quote};

use super::{Faults, Scope, budget, describe, stand_in, value_of, within_limits};
use crate::syntax::{Step, StepKind};
use crate::{Diagnostic, Span, closest};

/// `try(map[key], …)` in a loop fails once for each element, so a large map gets no "did you mean".
const MOST_CANDIDATES: usize = 200;
const MOST_NAMES_LISTED: usize = 8;

pub(super) fn follow(mut value: Value, steps: &[Step], scope: &dyn Scope, faults: &mut Faults) -> Value {
    for Step { kind, span } in steps {
        value = match kind {
            StepKind::Attribute(name) => faults.keep(attribute(&value, name).map_err(|error| error.at(span))),
            StepKind::Index(key) => {
                let key = value_of(key, scope, faults);
                faults.keep(index(&value, &key).map_err(|error| error.at(span)))
            }
            StepKind::Splat(each) => within_limits(splat(value, each, span, scope, faults), span, faults),
        };
    }
    value
}

fn attribute(value: &Value, name: &str) -> Result<Value, Diagnostic> {
    if let Some(found) = value.get(name) {
        return Ok(found.clone().with_marks(value.marks()));
    }
    let unsupported = |help: &str| {
        Diagnostic::error("Unsupported attribute")
            .detail(format!("This value is {}, which has no attributes.", describe(value)))
            .help(help)
    };
    match value.ty() {
        _ if value.is_null() => Err(null_access(&format!("attribute `{name}`"))),
        Type::Any | Type::Map(_) | Type::Object(_) => by_name(value, &Value::string(name)),
        Type::List(_) | Type::Tuple(_) => {
            Err(unsupported(&format!("Write `[0].{name}` for one element, or `[*].{name}` for all of them.")))
        }
        Type::Set(_) => Err(unsupported(&format!("Write `[*].{name}` to read it from every element."))),
        Type::Bool | Type::Number | Type::String => Err(unsupported("")),
    }
}

fn index(value: &Value, key: &Value) -> Result<Value, Diagnostic> {
    let invalid = |detail: String| Diagnostic::error("Invalid index").detail(detail);
    let key_as = |ty: Type| {
        convert(key, &ty).map_err(|_| {
            invalid(format!("The index of {} must be {}, not {}.", describe(value), ty.with_article(), describe(key)))
        })
    };
    match (value.kind(), if value.is_known() { None } else { Some(value.ty()) }) {
        (Kind::Null(_), _) => Err(null_access("elements")),
        _ if key.is_null() => Err(invalid("The index is null.".into())),
        (_, Some(Type::Any)) => Ok(undecided(Type::Any, value, key)),
        _ if key.ty() == Type::Any => Ok(undecided(Type::Any, value, key)),
        (Kind::List(_) | Kind::Tuple(_), _) | (_, Some(Type::List(_) | Type::Tuple(_))) => {
            by_position(value, &key_as(Type::Number)?)
        }
        // Unlike `.name`, an index into an unknown object is not checked against its type.
        (_, Some(Type::Object(_))) => Ok(undecided(Type::Any, value, &key_as(Type::String)?)),
        (Kind::Map(_) | Kind::Object(_), _) | (_, Some(Type::Map(_))) => by_name(value, &key_as(Type::String)?),
        (Kind::Set(_), _) | (_, Some(Type::Set(_))) => Err(invalid("The elements of a set have no positions.".into())
            .help("Loop over it with `for`, or make it a list with `tolist(…)` or `sort(…)`.")),
        _ => Err(invalid(format!("This value is {}, which has no elements.", describe(value)))),
    }
}

/// As in OpenTofu, only the collection's marks pass to an element that is not decided yet.
fn undecided(ty: Type, collection: &Value, key: &Value) -> Value {
    let own = collection.as_unknown().map(|unknown| unknown.origin.clone()).unwrap_or_default();
    Value::unknown(ty, own.and(&key.origin())).with_marks(collection.marks())
}

fn by_position(value: &Value, key: &Value) -> Result<Value, Diagnostic> {
    let position = key.as_number().and_then(|number| usize::try_from(number.to_i64()?).ok());
    if let Some(item) = position.and_then(|position| value.items()?.get(position)) {
        return Ok(item.clone().with_marks(value.marks() | key.marks()));
    }
    let (number, length) = match (key.as_number(), value.ty()) {
        (Some(number), Type::Tuple(types)) => match position.and_then(|position| types.get(position)) {
            Some(ty) => return Ok(undecided(ty.clone(), value, key).with_marks(key.marks())),
            None => (number, types.len()),
        },
        (Some(number), _) if value.is_known() => (number, value.items().unwrap_or_default().len()),
        (_, ty) => return Ok(undecided(ty.element().cloned().unwrap_or(Type::Any), value, key)),
    };
    let error = Diagnostic::error("Invalid index");
    Err(match length {
        _ if (value.marks() | key.marks()).hides_content() => error.detail("There is no element at this index."),
        _ if !number.is_integer() => error.detail("An index must be a whole number."),
        _ if number.is_negative() => {
            error.detail("An index cannot be negative.").help("For the last element, use `element(…, -1)`.")
        }
        0 => error.detail("This collection is empty.").help("Use `one(…)` or `try(…, null)` if that is expected."),
        _ => error.detail(format!("There is no element {number}: indexes start at 0, and the last is {}.", length - 1)),
    })
}

fn by_name(value: &Value, key: &Value) -> Result<Value, Diagnostic> {
    if let Some(found) = key.as_str().and_then(|name| value.get(name)) {
        // OpenTofu passes the marks of a key to the element of a map, but not to the attribute of an object.
        let key_marks = if matches!(value.kind(), Kind::Map(_)) { key.marks() } else { Default::default() };
        return Ok(found.clone().with_marks(value.marks() | key_marks));
    }
    match (key.as_str(), value.entries(), value.as_unknown().map(|unknown| &unknown.ty)) {
        (Some(name), Some(entries), _) => Err(no_such_name(value, key, name, entries.iter().map(|(key, _)| &**key))),
        (Some(name), _, Some(Type::Object(object))) => match object.get(name) {
            Some(ty) => Ok(undecided(ty.clone(), value, key)),
            None => Err(no_such_name(value, key, name, object.attributes().iter().map(|(key, _)| &**key))),
        },
        _ => Ok(undecided(value.ty().element().cloned().unwrap_or(Type::Any), value, key)),
    }
}

fn no_such_name<'a>(
    value: &Value,
    key: &Value,
    name: &str,
    names: impl ExactSizeIterator<Item = &'a str> + Clone,
) -> Diagnostic {
    let (error, holder, part) = match value.kind() {
        Kind::Map(_) => (Diagnostic::error("Missing map key"), "map", "key"),
        _ => (Diagnostic::error("Unsupported attribute"), "object", "attribute"),
    };
    if key.marks().hides_content() {
        return error.detail(format!("This {holder} has no such {part}."));
    }
    let show = |name: &str| if is_identifier(name) { format!("`{name}`") } else { quote(name) };
    let error = error.detail(format!("This {holder} has no {part} {}.", show(name)));
    match names.len() {
        count if value.marks().hides_content() || count > MOST_CANDIDATES => error,
        0 => error.help("It is empty."),
        1..=MOST_NAMES_LISTED if name.len() < 3 || closest(name, names.clone()).is_none() => {
            error.help(format!("It has {}.", names.map(show).collect::<Vec<_>>().join(", ")))
        }
        _ => error.suggest(name, names),
    }
}

fn null_access(part: &str) -> Diagnostic {
    Diagnostic::error("Value is null")
        .detail(format!("This value is null, so it has no {part}."))
        .help("Check it with `!= null` first, or give a fallback with `try(…, null)`.")
}

fn splat(source: Value, each: &[Step], span: &Span, scope: &dyn Scope, faults: &mut Faults) -> Value {
    let (source, marks) = source.unmark();
    let is_sequence = matches!(source.ty(), Type::List(_) | Type::Set(_) | Type::Tuple(_));
    let result = match source.as_unknown() {
        _ if source.is_null() && is_sequence => faults.fail(null_access("elements").at(span)),
        _ if source.is_null() => Value::tuple([]),
        Some(unknown) if unknown.ty == Type::Any => source,
        Some(unknown) if is_sequence => {
            let ty = splat_type(&unknown.ty, each, scope, faults);
            Value::refined(ty, Refinements { not_null: true, ..unknown.refinements.clone() }, unknown.origin.clone())
        }
        // It may turn out to be null, and then the result is empty.
        Some(unknown) if !unknown.refinements.not_null => {
            follow(source.clone(), each, scope, faults);
            Value::unknown(Type::Any, unknown.origin.clone())
        }
        _ if is_sequence => splat_items(&source, each, span, scope, faults),
        _ => splat_items(&Value::tuple([source.with_marks(marks)]), each, span, scope, faults),
    };
    result.with_marks(marks)
}

fn splat_items(source: &Value, each: &[Step], span: &Span, scope: &dyn Scope, faults: &mut Faults) -> Value {
    let items = source.items().unwrap_or_default();
    if let Err(error) = budget::spend(items.len(), span) {
        return faults.fail(error);
    }
    let before = faults.count();
    let results: Vec<Value> = items.iter().map(|item| follow(item.clone(), each, scope, faults)).collect();
    if faults.count() > before {
        return stand_in(splat_type(&source.ty(), each, scope, &mut Faults::default()));
    }
    if matches!(source.kind(), Kind::Tuple(_)) {
        return Value::tuple(results);
    }
    if results.is_empty() {
        let ty = splat_type(&source.ty(), each, scope, faults);
        return Value::list(ty.element().cloned().unwrap_or(Type::Any), []);
    }
    let mut types = results.iter().map(Value::ty).filter(|ty| *ty != Type::Any);
    if types.next().is_some_and(|first| types.any(|ty| ty != first)) {
        let error = Diagnostic::error("Splat gives mixed types")
            .detail("A splat over a list or set gives a list, but these results differ in type.")
            .help("Use a `for` expression, which gives a tuple.");
        return faults.fail(error.at(span));
    }
    let list = Value::list(Type::Any, results);
    if matches!(source.kind(), Kind::Set(_)) && !source.has_known_length() && !list.is_wholly_known() {
        // An unknown may sort anywhere in the set, or turn out to be another of its members.
        return Value::refined(list.ty(), source.range(), source.origin()).with_marks(list.deep_marks());
    }
    list
}

fn splat_type(source: &Type, each: &[Step], scope: &dyn Scope, faults: &mut Faults) -> Type {
    let mut result_for = |element: &Type| follow(stand_in(element.clone()), each, scope, faults).ty();
    match source {
        Type::Tuple(elements) => Type::tuple(elements.iter().map(result_for)),
        _ => Type::list(result_for(source.element().unwrap_or(&Type::Any))),
    }
}
