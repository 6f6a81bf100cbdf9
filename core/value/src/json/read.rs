//! Reading JSON, one level at a time, so that numbers keep their text.

use std::collections::{BTreeMap, HashMap};
use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::convert::assemble;
use crate::{ConvertError, Number, PathStep, Str, Type, Value, convert, quote};

/// Reads what [`encode`](super::encode) writes. An attribute that is left out is null.
pub fn decode(json: &str, ty: &Type) -> Result<Value, ConvertError> {
    typed(parse(json)?, &ty.without_optional(), Value::MOST_DEPTH)
}

/// As `jsondecode` reads it: arrays are tuples and objects are objects.
pub fn decode_implied(json: &str) -> Result<Value, ConvertError> {
    implied(parse(json)?, Value::MOST_DEPTH).map_err(|error| ConvertError::new(error.message))
}

/// The library's messages about syntax give a line and a column, and quote nothing.
fn parse<'a, T: Deserialize<'a>>(json: &'a str) -> Result<T, ConvertError> {
    serde_json::from_str(json).map_err(|error| ConvertError::new(format!("it is not valid JSON: {error}")))
}

enum Level<'a> {
    Primitive(Value),
    Array(Vec<&'a RawValue>),
    Object(Vec<(Str, &'a RawValue)>),
}

fn level(raw: &RawValue, depth_left: u32) -> Result<Level<'_>, ConvertError> {
    let json = raw.get();
    Ok(match json.as_bytes().first() {
        _ if depth_left == 0 => return Err(ConvertError::too_deep()),
        Some(b'[') => Level::Array(parse(json)?),
        Some(b'{') => Level::Object(parse::<Properties>(json)?.0),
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

fn typed(raw: &RawValue, ty: &Type, depth_left: u32) -> Result<Value, ConvertError> {
    let part = |step: PathStep, raw, ty| typed(raw, ty, depth_left - 1).map_err(|error| error.within(step));
    let elements = |items: Vec<_>| -> Result<Vec<Value>, ConvertError> {
        items.into_iter().zip(ty.parts()).enumerate().map(|(i, (raw, ty))| part(PathStep::Index(i), raw, ty)).collect()
    };
    match (level(raw, depth_left)?, ty) {
        (Level::Primitive(value), _) if value.is_null() => Ok(Value::null(ty.clone())),
        (Level::Primitive(value), Type::String) if value.as_number().is_some() => Ok(Value::string(raw.get())),
        (Level::Primitive(value), Type::Bool | Type::Number | Type::String) => convert(&value, ty),
        (Level::Array(items), Type::List(_) | Type::Set(_)) => assemble(ty, Vec::new(), elements(items)?),
        (Level::Array(items), Type::Tuple(types)) if items.len() == types.len() => Ok(Value::tuple(elements(items)?)),
        (Level::Object(properties), Type::Map(element)) => {
            let values = properties.iter().map(|(key, raw)| part(PathStep::Key(key.clone()), raw, element));
            let values = values.collect::<Result<_, _>>()?;
            assemble(ty, properties.into_iter().map(|(key, _)| key).collect(), values)
        }
        (Level::Object(properties), Type::Object(object)) => {
            if let Some((name, _)) = properties.iter().find(|(name, _)| object.get(name).is_none()) {
                return Err(ConvertError::new(format!("attribute {} is not expected", quote(name))));
            }
            let given: HashMap<_, _> = properties.into_iter().collect();
            let attributes = object.attributes().iter().map(|(name, ty)| match given.get(name) {
                Some(raw) => Ok((name.clone(), part(PathStep::Attribute(name.clone()), raw, ty)?)),
                None => Ok((name.clone(), Value::null(ty.clone()))),
            });
            Ok(Value::object(attributes.collect::<Result<Vec<_>, ConvertError>>()?))
        }
        (Level::Object(properties), Type::Any) => match &properties[..] {
            [(a, value), (b, ty)] | [(b, ty), (a, value)] if a == "value" && b == "type" => {
                let ty = Type::from_json(ty.get()).map_err(|error| ConvertError::new(error.to_string()))?;
                typed(value, &ty.without_optional(), depth_left - u32::from(ty == Type::Any))
            }
            _ => Err(not_wrapped()),
        },
        (_, Type::Any) => Err(not_wrapped()),
        _ => Err(ConvertError::required(ty)),
    }
}

fn not_wrapped() -> ConvertError {
    ConvertError::new(r#"an object with "value" and "type" is required"#)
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
