//! Whether one type can become another, whatever the value.

use super::{ConvertError, unify};
use crate::{PathStep, Type, quote};

/// Whether some value of type `from` converts to `to`. A given one may still fail, as `"x"` to a number does.
pub fn can_convert(from: &Type, to: &Type) -> bool {
    check(from, to).is_ok()
}

pub(super) fn check(from: &Type, to: &Type) -> Result<(), ConvertError> {
    let check_part = |step: PathStep, from, to| check(from, to).map_err(|error| error.within(step));
    match (from, to) {
        _ if from == to => Ok(()),
        (Type::Any, _) | (_, Type::Any) => Ok(()),
        (Type::String, Type::Bool | Type::Number) | (Type::Bool | Type::Number, Type::String) => Ok(()),
        (Type::List(from) | Type::Set(from), Type::List(to) | Type::Set(to)) | (Type::Map(from), Type::Map(to)) => {
            check(from, to).map_err(|error| ConvertError::new(format!("each element: {error}")))
        }
        (Type::Tuple(from), Type::Tuple(to)) if from.len() != to.len() => {
            Err(ConvertError::new(format!("a tuple of length {} is required", to.len())))
        }
        (Type::Tuple(from), Type::Tuple(to)) => from
            .iter()
            .zip(to.iter())
            .enumerate()
            .try_for_each(|(i, (from, to))| check_part(PathStep::Index(i), from, to)),
        (Type::Tuple(elements), Type::List(_) | Type::Set(_)) => {
            let to = target_element(from, to)?;
            let mut elements = elements.iter().enumerate();
            elements.try_for_each(|(i, from)| check(from, &to).map_err(|error| error.within(PathStep::Index(i))))
        }
        (Type::Object(object), Type::Map(_)) => {
            let to = target_element(from, to)?;
            let mut attributes = object.attributes().iter();
            attributes.try_for_each(|(key, from)| check(from, &to).map_err(|e| e.within(PathStep::Key(key.clone()))))
        }
        (Type::Object(from), Type::Object(to)) => {
            to.attributes().iter().try_for_each(|(name, ty)| match from.get(name) {
                Some(from) => check_part(PathStep::Attribute(name.clone()), from, ty),
                None if to.is_optional(name) => Ok(()),
                None => Err(missing_attribute(name)),
            })
        }
        (Type::Map(element), Type::Object(to)) => {
            let mut required = to.attributes().iter().filter(|(name, _)| !to.is_optional(name));
            required.try_for_each(|(name, ty)| check_part(PathStep::Attribute(name.clone()), element, ty))
        }
        _ => Err(ConvertError::new(format!("{} is required, not {}", to.with_article(), from.with_article()))),
    }
}

pub(super) fn missing_attribute(name: &str) -> ConvertError {
    ConvertError::new(format!("attribute {} is required", quote(name)))
}

pub(super) fn mixed_elements() -> ConvertError {
    ConvertError::new("all elements must have the same type")
}

/// The types of the parts of a tuple or an object.
pub(super) fn part_types(ty: &Type) -> Vec<Type> {
    match ty {
        Type::Tuple(elements) => elements.to_vec(),
        Type::Object(object) => object.attributes().iter().map(|(_, ty)| ty.clone()).collect(),
        _ => Vec::new(),
    }
}

/// What each part of `from` becomes in the collection type `to`: where that says `any`, the type they share.
pub(super) fn target_element(from: &Type, to: &Type) -> Result<Type, ConvertError> {
    match to.element() {
        Some(Type::Any) | None => {}
        Some(element) => return Ok(element.clone()),
    }
    let parts = part_types(from);
    if parts.is_empty() {
        return Ok(from.element().cloned().unwrap_or(Type::Any));
    }
    match unify(&parts) {
        Some(Type::Any) if matches!(from, Type::Tuple(_)) && parts.iter().any(|ty| *ty != Type::Any) => {
            Err(mixed_elements())
        }
        shared => shared.ok_or_else(mixed_elements),
    }
}

/// `to`, with each `any` filled in from `from`: the type of a converted null or unknown.
pub(super) fn filled_in(from: &Type, to: &Type) -> Type {
    let element = |to: &Type| match from.element() {
        Some(from) => filled_in(from, to),
        None if to.has_any() => filled_in(&unify(&part_types(from)).unwrap_or(Type::Any), to),
        None => to.without_optional(),
    };
    match (from, to) {
        (_, Type::Any) => from.clone(),
        _ if *from == Type::Any || !to.has_any() => to.without_optional(),
        (_, Type::List(to)) => Type::list(element(to)),
        (_, Type::Set(to)) => Type::set(element(to)),
        (_, Type::Map(to)) => Type::map(element(to)),
        (Type::Tuple(from), Type::Tuple(to)) => Type::tuple(from.iter().zip(to.iter()).map(|(a, b)| filled_in(a, b))),
        (_, Type::Object(to)) => Type::object(to.attributes().iter().map(|(name, ty)| {
            let given = if let Type::Object(object) = from { object.get(name) } else { from.element() };
            (name.clone(), filled_in(given.unwrap_or(&Type::Any), ty))
        })),
        _ => to.without_optional(),
    }
}
