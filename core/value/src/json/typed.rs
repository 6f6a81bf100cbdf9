//! Reading JSON of a given type, in one pass. Every stored object comes through here on every plan.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::sync::Arc;

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::read::{Level, level, not_json};
use crate::convert::assemble;
use crate::{ConvertError, ObjectType, PathStep, Str, Type, Value, convert, quote};

/// Reads what [`encode`](super::encode) writes. An attribute that is left out is null.
pub fn decode(json: &str, ty: &Type) -> Result<Value, ConvertError> {
    read(json, &ty.without_optional(), Value::MOST_DEPTH)
}

fn read(json: &str, ty: &Type, depth_left: u32) -> Result<Value, ConvertError> {
    let (mut reader, failure) = (serde_json::Deserializer::from_str(json), Cell::default());
    reader.disable_recursion_limit();
    let value = Expected { ty, depth_left, failure: &failure }.deserialize(&mut reader);
    value
        .and_then(|value| reader.end().map(|()| value))
        .map_err(|error| failure.take().unwrap_or_else(|| not_json(error)))
}

/// The instances of a block follow each other and mostly state the same type, which they can then share.
fn stated_type(notation: &RawValue) -> serde_json::Result<Type> {
    thread_local!(static LAST: RefCell<(String, Type)> = const { RefCell::new((String::new(), Type::Any)) });
    LAST.with_borrow_mut(|last| {
        if last.0 != notation.get() {
            *last = (notation.get().into(), Type::from_json(notation.get())?);
        }
        Ok(last.1.clone())
    })
}

#[derive(Clone, Copy)]
struct Expected<'a> {
    ty: &'a Type,
    depth_left: u32,
    /// Serde's own errors cannot carry a path.
    failure: &'a Cell<Option<ConvertError>>,
}

impl<'a> Expected<'a> {
    fn part(self, ty: &'a Type) -> Expected<'a> {
        Expected { ty, depth_left: self.depth_left - 1, ..self }
    }

    fn refuse<E: de::Error>(self, error: ConvertError) -> E {
        self.failure.set(Some(error));
        E::custom("")
    }

    fn mismatch<E: de::Error>(self) -> E {
        self.refuse(match self.ty {
            Type::Any => ConvertError::new(r#"an object with "value" and "type" is required"#),
            ty => ConvertError::required(ty),
        })
    }

    fn failed_at(self, step: PathStep) {
        self.failure.set(self.failure.take().map(|error| error.within(step)));
    }

    /// From its text, since a number must keep every digit.
    fn primitive(self, raw: &RawValue) -> Result<Value, ConvertError> {
        match level(raw, self.depth_left)? {
            Level::Primitive(value) if value.is_null() => Ok(Value::null(self.ty.clone())),
            Level::Primitive(value) if *self.ty == Type::String && value.as_number().is_some() => {
                Ok(Value::string(raw.get()))
            }
            Level::Primitive(value) => convert(&value, self.ty),
            _ => Err(ConvertError::required(self.ty)),
        }
    }

    fn map<'de, A: MapAccess<'de>>(self, element: &'a Type, mut map: A) -> Result<Value, A::Error> {
        let (mut keys, mut values) = (Vec::new(), Vec::new());
        while let Some(key) = map.next_key::<Str>()? {
            let value = map.next_value_seed(self.part(element));
            values.push(value.inspect_err(|_| self.failed_at(PathStep::Key(key.clone())))?);
            keys.push(key);
        }
        assemble(self.ty, keys, values).map_err(|error| self.refuse(error))
    }

    fn object<'de, A: MapAccess<'de>>(self, object: &'a Arc<ObjectType>, mut map: A) -> Result<Value, A::Error> {
        let attributes = object.attributes();
        let mut entries = Vec::from_iter(attributes.iter().map(|(name, ty)| (name.clone(), Value::null(ty.clone()))));
        let mut next = 0;
        while let Some(name) = map.next_key::<Str>()? {
            // They nearly always come in order.
            if attributes.get(next).is_none_or(|(expected, _)| *expected != name) {
                let unexpected = |_| ConvertError::new(format!("attribute {} is not expected", quote(&name)));
                let found = attributes.binary_search_by(|(known, _)| known.cmp(&name)).map_err(unexpected);
                next = found.map_err(|error| self.refuse(error))?;
            }
            let value = map.next_value_seed(self.part(&attributes[next].1));
            entries[next].1 = value.inspect_err(|_| self.failed_at(PathStep::Attribute(name)))?;
            next += 1;
        }
        Ok(Value::object_of(object, entries))
    }

    /// A value beside its own type, which usually follows it.
    fn wrapped<'de, A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let (mut value, mut ty) = (None::<&RawValue>, None::<Type>);
        while let Some(name) = map.next_key::<Str>()? {
            match name.as_str() {
                "value" if value.is_none() => value = Some(map.next_value()?),
                "type" if ty.is_none() => {
                    let found = stated_type(map.next_value()?);
                    ty = Some(found.map_err(|error| self.refuse(ConvertError::new(error.to_string())))?);
                }
                _ => return Err(self.mismatch()),
            }
        }
        let (value, ty) = value.zip(ty).ok_or_else(|| self.mismatch())?;
        let depth_left = self.depth_left - u32::from(ty == Type::Any);
        read(value.get(), &ty.without_optional(), depth_left).map_err(|error| self.refuse(error))
    }
}

impl<'de> DeserializeSeed<'de> for Expected<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        match self.ty {
            _ if self.depth_left == 0 => Err(self.refuse(ConvertError::too_deep())),
            ty if ty.is_primitive() => {
                self.primitive(Deserialize::deserialize(deserializer)?).map_err(|error| self.refuse(error))
            }
            _ => deserializer.deserialize_any(self),
        }
    }
}

/// Each primitive is refused here, since serde's default message would quote it.
impl<'de> Visitor<'de> for Expected<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.ty.with_article())
    }

    fn visit_unit<E: de::Error>(self) -> Result<Value, E> {
        Ok(Value::null(self.ty.clone()))
    }

    fn visit_bool<E: de::Error>(self, _: bool) -> Result<Value, E> {
        Err(self.mismatch())
    }

    fn visit_i64<E: de::Error>(self, _: i64) -> Result<Value, E> {
        Err(self.mismatch())
    }

    fn visit_u64<E: de::Error>(self, _: u64) -> Result<Value, E> {
        Err(self.mismatch())
    }

    fn visit_f64<E: de::Error>(self, _: f64) -> Result<Value, E> {
        Err(self.mismatch())
    }

    fn visit_str<E: de::Error>(self, _: &str) -> Result<Value, E> {
        Err(self.mismatch())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        if !matches!(self.ty, Type::List(_) | Type::Set(_) | Type::Tuple(_)) {
            return Err(self.mismatch());
        }
        let mut values = Vec::new();
        for ty in self.ty.parts() {
            let item = items.next_element_seed(self.part(ty));
            let Some(value) = item.inspect_err(|_| self.failed_at(PathStep::Index(values.len())))? else { break };
            values.push(value);
        }
        match self.ty {
            Type::Tuple(types) if values.len() < types.len() || items.next_element::<IgnoredAny>()?.is_some() => {
                Err(self.mismatch())
            }
            Type::Tuple(_) => Ok(Value::tuple(values)),
            _ => assemble(self.ty, Vec::new(), values).map_err(|error| self.refuse(error)),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Value, A::Error> {
        match self.ty {
            Type::Map(element) => self.map(element, map),
            Type::Object(object) => self.object(object, map),
            Type::Any => self.wrapped(map),
            _ => Err(self.mismatch()),
        }
    }
}
