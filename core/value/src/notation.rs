//! Types as text: for people, as constraints, and in the JSON notation of statefiles and providers.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt;

use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Str, Type, Value, is_identifier, quote};

impl Type {
    /// Reads the JSON notation, to the depth that values may have. `serde_json` alone stops at less than half of it.
    pub fn from_json(json: &str) -> serde_json::Result<Type> {
        let mut reader = serde_json::Deserializer::from_str(json);
        reader.disable_recursion_limit();
        Type::deserialize(&mut reader)
    }

    /// `list of string`. It names no attribute, so it is safe to say of a sensitive value.
    pub fn friendly_name(&self) -> String {
        match self.element() {
            Some(Type::Any) | None => self.keyword().into(),
            Some(element) => format!("{} of {}", self.keyword(), element.friendly_name()),
        }
    }

    /// `a list of string`, `an object`.
    pub fn with_article(&self) -> String {
        match self {
            Type::Any => "a value of any type".into(),
            Type::Object(_) => "an object".into(),
            _ => format!("a {}", self.friendly_name()),
        }
    }

    fn keyword(&self) -> &'static str {
        match self {
            Type::Any => "any",
            Type::Bool => "bool",
            Type::Number => "number",
            Type::String => "string",
            Type::List(_) => "list",
            Type::Set(_) => "set",
            Type::Map(_) => "map",
            Type::Tuple(_) => "tuple",
            Type::Object(_) => "object",
        }
    }
}

/// As a type constraint: `list(string)`.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::List(element) | Type::Set(element) | Type::Map(element) => write!(f, "{}({element})", self.keyword()),
            Type::Tuple(elements) => {
                write!(f, "tuple([{}])", elements.iter().map(Type::to_string).collect::<Vec<_>>().join(", "))
            }
            Type::Object(object) if object.attributes().is_empty() => f.write_str("object({})"),
            Type::Object(object) => {
                let attributes = object.attributes().iter().map(|(name, ty)| {
                    let key = if is_identifier(name) { name.to_string() } else { quote(name) };
                    if object.is_optional(name) { format!("{key} = optional({ty})") } else { format!("{key} = {ty}") }
                });
                write!(f, "object({{ {} }})", attributes.collect::<Vec<_>>().join(", "))
            }
            _ => f.write_str(self.keyword()),
        }
    }
}

impl Serialize for Type {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let keyword = self.keyword();
        match self {
            Type::Any => serializer.serialize_str("dynamic"),
            Type::Bool | Type::Number | Type::String => serializer.serialize_str(keyword),
            Type::List(element) | Type::Set(element) | Type::Map(element) => (keyword, element).serialize(serializer),
            Type::Tuple(elements) => (keyword, elements).serialize(serializer),
            Type::Object(object) => {
                let attributes = AsMap(object.attributes());
                match object.optional() {
                    [] => (keyword, attributes).serialize(serializer),
                    optional => (keyword, attributes, optional).serialize(serializer),
                }
            }
        }
    }
}

struct AsMap<'a>(&'a [(Str, Type)]);

impl Serialize for AsMap<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, ty)| (name, ty)))
    }
}

impl<'de> Deserialize<'de> for Type {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Type, D::Error> {
        thread_local!(static DEPTH: Cell<u32> = const { Cell::new(0) });
        let depth = DEPTH.get();
        if depth > Value::MOST_DEPTH {
            return Err(de::Error::custom("a type nests too deeply"));
        }
        DEPTH.set(depth + 1);
        let ty = deserializer.deserialize_any(Notation);
        DEPTH.set(depth);
        ty
    }
}

struct Notation;

impl<'de> Visitor<'de> for Notation {
    type Value = Type;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(r#"a type, such as "string" or ["list", "number"]"#)
    }

    fn visit_str<E: de::Error>(self, keyword: &str) -> Result<Type, E> {
        match keyword {
            "dynamic" => Ok(Type::Any),
            "bool" => Ok(Type::Bool),
            "number" => Ok(Type::Number),
            "string" => Ok(Type::String),
            _ => Err(E::invalid_value(de::Unexpected::Str(keyword), &self)),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<Type, A::Error> {
        fn next<'de, T: Deserialize<'de>, A: SeqAccess<'de>>(parts: &mut A) -> Result<T, A::Error> {
            parts.next_element()?.ok_or_else(|| de::Error::invalid_length(0, &Notation))
        }
        match next::<Str, A>(&mut parts)?.as_str() {
            "list" => next(&mut parts).map(Type::list),
            "set" => next(&mut parts).map(Type::set),
            "map" => next(&mut parts).map(Type::map),
            "tuple" => next::<Vec<Type>, A>(&mut parts).map(Type::tuple),
            "object" => {
                let attributes: BTreeMap<Str, Type> = next(&mut parts)?;
                Ok(Type::object_with_optional(attributes, parts.next_element()?.unwrap_or_default()))
            }
            other => Err(de::Error::invalid_value(de::Unexpected::Str(other), &self)),
        }
    }
}
