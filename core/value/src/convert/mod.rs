//! Converting a value to a type.

mod error;
mod possible;
mod unify;

pub use error::ConvertError;
pub use possible::can_convert;
pub use unify::unify;

use crate::{Kind, Marks, Number, ObjectType, PathStep, Refinements, Type, Unknown, Value};
use possible::{check, filled_in, missing_attribute, mixed_elements, part_types, target_element};

/// Keeps marks and origins. Where `to` says `any`, the value decides.
pub fn convert(value: &Value, to: &Type) -> Result<Value, ConvertError> {
    if *to == Type::Any || value.ty() == *to {
        return Ok(value.clone());
    }
    checked(value, to).map_err(|error| error.discreet(value))
}

fn checked(value: &Value, to: &Type) -> Result<Value, ConvertError> {
    check(&value.ty(), to)?;
    apply(value, to)
}

/// The types are already known to be convertible.
fn apply(value: &Value, to: &Type) -> Result<Value, ConvertError> {
    let from = value.ty();
    let converted = match (value.kind(), to) {
        _ if *to == Type::Any || from == *to => return Ok(value.clone()),
        (Kind::Null(_), _) => Value::null(filled_in(&from, to)),
        (Kind::Unknown(unknown), _) => unknown_as(unknown, filled_in(&from, to)),
        (Kind::Set(_), Type::List(_)) if !value.has_known_length() => {
            Value::unknown(filled_in(&from, to), value.origin())
        }
        (Kind::Bool(truth), Type::String) => Value::string(if *truth { "true" } else { "false" }),
        (Kind::Number(number), Type::String) => Value::string(crate::format_str!("{number}")),
        (Kind::String(text), Type::Number) => Number::parse(text).ok_or_else(|| ConvertError::required(to))?.into(),
        (Kind::String(text), Type::Bool) => match text.as_str() {
            "true" | "1" => true.into(),
            "false" | "0" => false.into(),
            _ => return Err(ConvertError::new("a bool is required: true or false, in lower case")),
        },
        (_, Type::List(_) | Type::Set(_) | Type::Map(_)) => collection(value, &from, to)?,
        (Kind::Tuple(_), Type::Tuple(types)) => {
            let items = value.children().zip(types.iter()).map(|((step, item), ty)| part(step, item, ty));
            Value::tuple(items.collect::<Result<Vec<_>, _>>()?)
        }
        (Kind::Map(_) | Kind::Object(_), Type::Object(to)) => object(value, to)?,
        _ => return Err(ConvertError::required(to)),
    };
    Ok(converted.with_marks(value.marks()))
}

fn part(step: PathStep, value: &Value, to: &Type) -> Result<Value, ConvertError> {
    apply(value, to).map_err(|error| error.within(step))
}

/// In OpenTofu, a null that is converted as part of an object, a set or a former set or list loses its marks.
fn bare_if_null(value: Value) -> Value {
    if value.is_null() { value.without_marks(Marks::all()) } else { value }
}

fn object(value: &Value, to: &ObjectType) -> Result<Value, ConvertError> {
    // The elements of a map were not checked against optional attributes, since it may lack those keys.
    let attribute_as = if matches!(value.kind(), Kind::Map(_)) { checked } else { apply };
    let attributes = to.attributes().iter().map(|(name, ty)| {
        let attribute = match value.get(name) {
            Some(given) => attribute_as(given, ty).map_err(|error| error.within(PathStep::Attribute(name.clone())))?,
            None if to.is_optional(name) => Value::null(ty.without_optional()),
            None => return Err(missing_attribute(name)),
        };
        Ok((name.clone(), bare_if_null(attribute)))
    });
    Ok(Value::object(attributes.collect::<Result<Vec<_>, _>>()?))
}

fn collection(value: &Value, from: &Type, to: &Type) -> Result<Value, ConvertError> {
    let element = target_element(from, to)?;
    let parts = value.children().map(|(step, child)| part(step.as_key(), child, &element));
    let mut parts = parts.collect::<Result<Vec<_>, _>>()?;
    if element.has_any() && !parts.is_empty() {
        // Each part filled in `any` its own way. Only some conversions look for a common type once more.
        let unifies = match to {
            Type::List(_) => matches!(from, Type::Tuple(_)),
            Type::Map(_) => element.element().is_some() || matches!(element, Type::Object(_)),
            _ => false,
        };
        if unifies {
            let shared = unify(&parts.iter().map(Value::ty).collect::<Vec<_>>()).ok_or_else(mixed_elements)?;
            parts = parts.iter().map(|part| checked(part, &shared)).collect::<Result<_, _>>()?;
        }
        let mut types = parts.iter().map(Value::ty).filter(|ty| *ty != Type::Any);
        if types.next().is_some_and(|first| types.any(|ty| ty != first)) {
            return Err(mixed_elements());
        }
    }
    let element = element.without_optional();
    Ok(match (from, to) {
        (Type::Tuple(_), Type::List(_)) => Value::list(element, parts),
        (_, Type::List(_)) => Value::list(element, parts.into_iter().map(bare_if_null)),
        (_, Type::Set(_)) => Value::set(element, parts.into_iter().map(bare_if_null)),
        _ => Value::map(element, value.entries().unwrap_or_default().iter().map(|(key, _)| key.clone()).zip(parts)),
    })
}

/// Whether it is null survives, and so does its length, except that a set may merge elements.
fn unknown_as(unknown: &Unknown, to: Type) -> Value {
    let (least, max_length) = match &unknown.ty {
        Type::Tuple(_) | Type::Object(_) => (part_types(&unknown.ty).len(), Some(part_types(&unknown.ty).len())),
        _ => (unknown.refinements.min_length, unknown.refinements.max_length),
    };
    let min_length = if matches!(to, Type::Set(_)) { least.min(1) } else { least };
    let not_null = unknown.refinements.not_null;
    let refinements = if to == unknown.ty {
        unknown.refinements.clone()
    } else {
        Refinements { not_null, min_length, max_length, ..Refinements::default() }
    };
    Value::refined(to, refinements, unknown.origin.clone())
}

/// The value itself where its type already fits, as the encodings need it.
pub(crate) fn conformed(value: &Value, ty: &Type) -> Result<Value, ConvertError> {
    if value.ty().conforms_to(ty) { Ok(value.clone()) } else { convert(value, ty) }
}

/// The list, set or map `ty` from decoded parts, which may disagree where it says `any`. Only a map uses `keys`.
pub(crate) fn assemble(ty: &Type, keys: Vec<crate::Str>, parts: Vec<Value>) -> Result<Value, ConvertError> {
    let element = ty.element().unwrap_or(&Type::Any);
    if element.has_any() {
        let mut types = parts.iter().map(Value::ty).filter(|ty| *ty != Type::Any);
        if types.next().is_some_and(|first| types.any(|ty| ty != first)) {
            let loose = if keys.is_empty() { Value::tuple(parts) } else { Value::object(keys.into_iter().zip(parts)) };
            return convert(&loose, ty);
        }
    }
    Ok(match ty {
        Type::List(_) => Value::list(element.clone(), parts),
        Type::Set(_) => Value::set(element.clone(), parts),
        _ => Value::map(element.clone(), keys.into_iter().zip(parts)),
    })
}
