//! Reading JSON of no given type, one level at a time, so that numbers keep their text.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::{ConvertError, Number, Str, Type, Value};

/// How many values the text can hold at most, without reading it.
pub fn most_parts(json: &str) -> usize {
    json.bytes().filter(|byte| matches!(byte, b',' | b'[' | b'{')).count() + 1
}

/// As `jsondecode` reads it: arrays are tuples and objects are objects.
pub fn decode_implied(json: &str) -> Result<Value, ConvertError> {
    implied(parse(json)?, Value::MOST_DEPTH).map_err(|error| ConvertError::new(error.message))
}

fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, ConvertError> {
    serde_json::from_str(json).map_err(not_json)
}

/// The library's messages about syntax give a line and a column, and quote nothing.
pub(super) fn not_json(error: serde_json::Error) -> ConvertError {
    ConvertError::new(format!("it is not valid JSON: {error}"))
}

pub(super) enum Level<'a> {
    Primitive(Value),
    Array(Vec<&'a RawValue>),
    Object(Vec<(Str, &'a RawValue)>),
}

pub(super) fn level(raw: &RawValue, depth_left: u32) -> Result<Level<'_>, ConvertError> {
    let json = raw.get();
    Ok(match json.as_bytes().first() {
        _ if depth_left == 0 => return Err(ConvertError::too_deep()),
        Some(b'[') => Level::Array(parse(json)?),
        Some(b'{') => Level::Object(parse::<Properties>(json)?.0),
        Some(b'"') if !json.contains('\\') => Level::Primitive(Value::string(&json[1..json.len() - 1])),
        Some(b'"') => Level::Primitive(Value::string(parse::<Str>(json)?)),
        Some(b'n') => Level::Primitive(Value::null(Type::Any)),
        Some(b't' | b'f') => Level::Primitive((json == "true").into()),
        _ => Level::Primitive(Number::parse(json).ok_or_else(|| ConvertError::new("a number is out of range"))?.into()),
    })
}

fn implied(raw: &RawValue, depth_left: u32) -> Result<Value, ConvertError> {
    match level(raw, depth_left)? {
        Level::Primitive(value) => Ok(value),
        Level::Array(items) => {
            Ok(Value::tuple(items.iter().map(|item| implied(item, depth_left - 1)).collect::<Result<Vec<_>, _>>()?))
        }
        Level::Object(properties) => {
            let mut attributes = BTreeMap::new();
            for (name, raw) in properties {
                let value = implied(raw, depth_left - 1)?;
                if attributes.insert(name, value.clone()).is_some_and(|earlier| earlier.ty() != value.ty()) {
                    return Err(ConvertError::new("an object has the same property twice, with different types"));
                }
            }
            Ok(Value::object(attributes))
        }
    }
}

/// In order, and with any duplicates.
struct Properties<'a>(Vec<(Str, &'a RawValue)>);

impl<'de> Deserialize<'de> for Properties<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Properties(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Properties<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(property) = map.next_entry()? {
            self.0.push(property);
        }
        Ok(self)
    }
}
