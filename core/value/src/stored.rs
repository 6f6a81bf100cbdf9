//! The only form in which a value may enter a plan or a state.

use std::ops::Deref;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Kind, Marks, Number, Path, Str, Type, Unknown, Value};

/// A value with no ephemeral part.
#[derive(Clone, Debug, PartialEq)]
pub struct Stored(Value);

impl Stored {
    /// Fails with the path of the first ephemeral part.
    pub fn new(value: Value) -> Result<Stored, Path> {
        if !value.deep_marks().contains(Marks::EPHEMERAL) {
            return Ok(Stored(value));
        }
        Err(value.marked_paths(Marks::EPHEMERAL).into_iter().next().unwrap_or_default())
    }

    pub fn null(ty: Type) -> Stored {
        Stored(Value::null(ty))
    }

    pub fn value(&self) -> Value {
        self.0.clone()
    }
}

impl Deref for Stored {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.0
    }
}

/// The saved form of a value. Tags are one letter, since a saved plan repeats them for every part.
#[derive(Serialize, Deserialize)]
enum Saved {
    #[serde(rename = "!")]
    Marked(u8, Stored),
    #[serde(rename = "0")]
    Null(Type),
    #[serde(rename = "?")]
    Unknown(Box<Unknown>),
    #[serde(rename = "b")]
    Bool(bool),
    #[serde(rename = "n")]
    Number(Number),
    #[serde(rename = "s")]
    String(Str),
    /// The element type is only given when there are no elements to tell it.
    #[serde(rename = "L")]
    List(Option<Type>, Vec<Stored>),
    #[serde(rename = "S")]
    Set(Option<Type>, Vec<Stored>),
    #[serde(rename = "M")]
    Map(Option<Type>, Vec<(Str, Stored)>),
    #[serde(rename = "T")]
    Tuple(Vec<Stored>),
    #[serde(rename = "O")]
    Object(Vec<(Str, Stored)>),
}

impl Serialize for Stored {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let items = |items: &[Value]| items.iter().cloned().map(Stored).collect();
        let fields =
            |fields: &[(Str, Value)]| fields.iter().cloned().map(|(key, value)| (key, Stored(value))).collect();
        let element = || self.ty().element().filter(|_| self.children().next().is_none()).cloned();
        let saved = match self.kind() {
            _ if !self.marks().is_empty() => Saved::Marked(self.marks().bits(), Stored(self.value().unmark().0)),
            Kind::Null(ty) => Saved::Null(ty.clone()),
            Kind::Unknown(unknown) => Saved::Unknown(Box::new(Unknown::clone(unknown))),
            Kind::Bool(truth) => Saved::Bool(*truth),
            // OpenTofu's saved plans drop the sign of a zero too.
            Kind::Number(number) if number.is_zero() => Saved::Number(number.abs()),
            Kind::Number(number) => Saved::Number(number.clone()),
            Kind::String(text) => Saved::String(text.clone()),
            Kind::List(parts) => Saved::List(element(), items(parts)),
            Kind::Set(parts) => Saved::Set(element(), items(parts)),
            Kind::Map(parts) => Saved::Map(element(), fields(parts)),
            Kind::Tuple(parts) => Saved::Tuple(items(parts)),
            Kind::Object(parts) => Saved::Object(fields(parts)),
        };
        saved.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Stored {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Stored, D::Error> {
        let items = |items: Vec<Stored>| items.into_iter().map(|item| item.0);
        let fields = |fields: Vec<(Str, Stored)>| fields.into_iter().map(|(key, value)| (key, value.0));
        let value = match Saved::deserialize(deserializer)? {
            Saved::Marked(marks, value) => value.0.with_marks(Marks::from_bits_truncate(marks)),
            Saved::Null(ty) => Value::null(ty),
            Saved::Unknown(unknown) => (*unknown).into(),
            Saved::Bool(truth) => truth.into(),
            Saved::Number(number) => number.into(),
            Saved::String(text) => Value::string(text),
            Saved::List(element, parts) => Value::list(element.unwrap_or(Type::Any), items(parts)),
            Saved::Set(element, parts) => Value::set(element.unwrap_or(Type::Any), items(parts)),
            Saved::Map(element, parts) => Value::map(element.unwrap_or(Type::Any), fields(parts)),
            Saved::Tuple(parts) => Value::tuple(items(parts)),
            Saved::Object(parts) => Value::object(fields(parts)),
        };
        Stored::new(value).map_err(|_| serde::de::Error::custom("a saved value is marked as ephemeral"))
    }
}
