//! Writing JSON.

use serde::ser::{Error, SerializeMap};
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::convert::conformed;
use crate::{ConvertError, Kind, Type, Value};

/// As in a statefile: where `ty` says `any`, the value is written beside its own type.
pub fn encode(value: &Value, ty: &Type) -> Result<String, ConvertError> {
    let value = conformed(value, ty)?;
    text(&value, &Typed(&value, ty))
}

/// As `jsonencode` writes it.
pub fn to_string(value: &Value) -> Result<String, ConvertError> {
    text(value, &Plain(value))
}

fn text(value: &Value, form: &impl Serialize) -> Result<String, ConvertError> {
    if !value.is_wholly_known() {
        return Err(ConvertError::new("an unknown value cannot be written as JSON"));
    }
    let json = serde_json::to_string(form).map_err(|error| ConvertError::new(error.to_string()))?;
    // OpenTofu escapes what is special in a web page. These characters only ever appear inside strings.
    if json.is_ascii() && !json.bytes().fold(false, |found, byte| found | matches!(byte, b'<' | b'>' | b'&')) {
        return Ok(json);
    }
    let mut escaped = String::with_capacity(json.len());
    let mut written = 0;
    for (at, special) in json.match_indices(['<', '>', '&', '\u{2028}', '\u{2029}']) {
        escaped.push_str(&json[written..at]);
        escaped.extend(special.chars().map(|character| format!("\\u{:04x}", u32::from(character))));
        written = at + special.len();
    }
    Ok(escaped + &json[written..])
}

/// For `serde_json`: a value without types, and with null for an unknown. An infinity is an error.
pub struct Plain<'a>(pub &'a Value);

impl Serialize for Plain<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0.kind() {
            Kind::Null(_) | Kind::Unknown(_) => serializer.serialize_unit(),
            Kind::Bool(truth) => serializer.serialize_bool(*truth),
            Kind::String(text) => serializer.serialize_str(text),
            Kind::Number(number) => match number.to_i64() {
                Some(small @ 1..0x20_0000_0000_0000) => serializer.serialize_i64(small),
                _ if number.is_infinite() => Err(Error::custom("an infinite number cannot be written as JSON")),
                _ => RawValue::from_string(number.to_string()).map_err(Error::custom)?.serialize(serializer),
            },
            Kind::List(items) | Kind::Set(items) | Kind::Tuple(items) => {
                serializer.collect_seq(items.iter().map(Plain))
            }
            Kind::Map(fields) | Kind::Object(fields) => {
                serializer.collect_map(fields.iter().map(|(key, value)| (key, Plain(value))))
            }
        }
    }
}

struct Typed<'a>(&'a Value, &'a Type);

impl Serialize for Typed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Typed(value, ty) = *self;
        if *ty == Type::Any && value.ty() != Type::Any {
            let mut wrapper = serializer.serialize_map(Some(2))?;
            wrapper.serialize_entry("value", &Plain(value))?;
            wrapper.serialize_entry("type", &value.ty())?;
            return wrapper.end();
        }
        match (value.items(), value.entries()) {
            (Some(items), _) => serializer.collect_seq(items.iter().zip(ty.parts()).map(|(item, ty)| Typed(item, ty))),
            (_, Some(entries)) => {
                serializer.collect_map(entries.iter().zip(ty.parts()).map(|((key, value), ty)| (key, Typed(value, ty))))
            }
            _ => Plain(value).serialize(serializer),
        }
    }
}
