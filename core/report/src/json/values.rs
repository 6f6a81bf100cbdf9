//! A value is written as three trees: what is known, what is unknown, and what is sensitive.

use serde::{Serialize, Serializer};
use yuba_engine::Key;
use yuba_value::json::Plain;
use yuba_value::{Marks, Path, PathStep, Type, Value};

/// An unknown is left out of an object, and is null in an array.
pub(super) struct Known(pub Value);

/// `true` where the value is unknown.
pub(super) struct Unknowns<'a>(pub &'a Value);

/// `true` where the value is sensitive.
pub(super) struct Sensitives(pub Value);

pub(super) struct Steps<'a>(pub &'a Path);

impl Serialize for Known {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match (self.0.items(), self.0.entries()) {
            _ if self.0.is_wholly_known() => Plain(&self.0).serialize(serializer),
            (Some(items), _) => serializer.collect_seq(items.iter().cloned().map(Known)),
            (_, Some(entries)) => {
                let known = entries.iter().filter(|(_, value)| value.is_known());
                serializer.collect_map(known.map(|(key, value)| (key, Known(value.clone()))))
            }
            _ => serializer.serialize_unit(),
        }
    }
}

impl Serialize for Unknowns<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match (self.0.items(), self.0.entries()) {
            (Some(items), _) => serializer.collect_seq(items.iter().map(Unknowns)),
            (_, Some(entries)) => {
                let listed = entries.iter().filter(|(_, value)| !value.is_known() || is_collection(value));
                serializer.collect_map(listed.map(|(key, value)| (key, Unknowns(value))))
            }
            _ => serializer.serialize_bool(!self.0.is_known()),
        }
    }
}

impl Serialize for Sensitives {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let value = &self.0;
        if is_sensitive(value) || !has_shape(value) {
            return serializer.serialize_bool(is_sensitive(value));
        }
        let is_keyed = |ty: &Type| matches!(ty, Type::Map(_) | Type::Object(_));
        if value.entries().is_some() || value.as_unknown().is_some_and(|unknown| is_keyed(&unknown.ty)) {
            let entries = value.entries().unwrap_or_default().iter();
            let listed = entries.filter(|(_, value)| is_sensitive(value) || has_shape(value));
            return serializer.collect_map(listed.map(|(key, value)| (key, Sensitives(value.clone()))));
        }
        serializer.collect_seq(value.items().unwrap_or_default().iter().cloned().map(Sensitives))
    }
}

impl Serialize for Steps<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.steps().iter().map(|step| match step {
            PathStep::Attribute(name) | PathStep::Key(name) => serde_json::Value::from(name.as_str()),
            PathStep::Index(index) => (*index).into(),
        }))
    }
}

pub(super) fn is_sensitive(value: &Value) -> bool {
    value.marks().contains(Marks::SENSITIVE)
}

fn is_collection(value: &Value) -> bool {
    value.items().is_some() || value.entries().is_some()
}

/// A collection, known or not.
fn has_shape(value: &Value) -> bool {
    is_collection(value)
        || value.as_unknown().is_some_and(|unknown| !unknown.ty.is_primitive() && unknown.ty != Type::Any)
}

pub(super) fn index(key: &Key) -> serde_json::Value {
    match key {
        Key::Single | Key::Unknown => serde_json::Value::Null,
        Key::Index(index) => (*index).into(),
        Key::Name(name) => name.as_str().into(),
    }
}
