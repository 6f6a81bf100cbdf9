//! The values of a store's arguments, decoded and checked against its schema.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::argument::{Argument, Kind};
use crate::{Error, Result, wire};

const MOST_DEPTH: usize = 64;

/// The arguments that a store was given. Each getter answers `None` for one that is unset, null, or of another type.
///
/// It does not implement `Debug`, because it holds credentials.
#[derive(Clone, Default)]
pub struct Config(Map<String, Value>);

impl Config {
    /// Whether the argument has a value other than null.
    pub fn is_set(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|value| !value.is_null())
    }

    /// The value of an [`Argument::string`].
    pub fn string(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str()
    }

    /// The value of an [`Argument::bool`].
    pub fn bool(&self, name: &str) -> Option<bool> {
        self.0.get(name)?.as_bool()
    }

    /// The value of an [`Argument::number`].
    pub fn number(&self, name: &str) -> Option<f64> {
        number(self.0.get(name)?)
    }

    /// The value of an [`Argument::list`].
    pub fn list(&self, name: &str) -> Option<Vec<&str>> {
        self.0.get(name)?.as_array()?.iter().map(Value::as_str).collect()
    }

    /// The value of an [`Argument::map`].
    pub fn map(&self, name: &str) -> Option<BTreeMap<&str, &str>> {
        self.0.get(name)?.as_object()?.iter().map(|(key, value)| Some((key.as_str(), value.as_str()?))).collect()
    }

    /// The members of an [`Argument::object`].
    pub fn object(&self, name: &str) -> Option<Config> {
        self.0.get(name)?.as_object().cloned().map(Config)
    }

    pub(crate) fn decode(encoded: Option<wire::DynamicValue>, arguments: &[Argument]) -> Result<Config> {
        let members: Option<Option<Map<String, Value>>> = match encoded.unwrap_or_default() {
            wire::DynamicValue { msgpack, .. } if !msgpack.is_empty() => {
                let mut decoder = rmp_serde::Deserializer::from_read_ref(&msgpack);
                decoder.set_max_depth(MOST_DEPTH);
                Deserialize::deserialize(&mut decoder).ok()
            }
            wire::DynamicValue { json, .. } if !json.is_empty() => serde_json::from_slice(&json).ok(),
            _ => Some(None),
        };
        // A decoder's own message may quote a credential.
        let members = members.ok_or_else(|| Error::failed("The configuration is not an object of known values"))?;
        let config = Config(members.unwrap_or_default());
        config.check(arguments, "")?;
        Ok(config)
    }

    fn check(&self, arguments: &[Argument], prefix: &str) -> Result<()> {
        let invalid = |name: &str, problem: &str| Err(Error::argument(format!("{prefix}{name}"), problem));
        if let Some(name) = self.0.keys().find(|name| arguments.iter().all(|argument| argument.name != **name)) {
            return invalid(name, "is not an argument of this store");
        }
        for Argument { name, kind, required, .. } in arguments {
            match kind {
                _ if !self.is_set(name) && *required => return invalid(name, "is required"),
                _ if !self.is_set(name) => {}
                Kind::String if self.string(name).is_none() => return invalid(name, "must be a string"),
                Kind::Bool if self.bool(name).is_none() => return invalid(name, "must be true or false"),
                Kind::Number if self.number(name).is_none() => return invalid(name, "must be a number"),
                Kind::List if self.list(name).is_none() => return invalid(name, "must be a list of strings"),
                Kind::Map if self.map(name).is_none() => return invalid(name, "must be a map of strings"),
                Kind::Object(members) => match self.object(name) {
                    Some(object) => object.check(members, &format!("{prefix}{name}."))?,
                    None => return invalid(name, "must be an object"),
                },
                _ => {}
            }
        }
        Ok(())
    }

    /// Every string within a sensitive argument.
    pub(crate) fn secrets(&self, arguments: &[Argument]) -> Vec<String> {
        let of = |argument: &Argument| match (self.0.get(&argument.name), &argument.kind) {
            (Some(value), _) if argument.sensitive => strings(value),
            (_, Kind::Object(members)) => self.object(&argument.name).unwrap_or_default().secrets(members),
            _ => Vec::new(),
        };
        arguments.iter().flat_map(of).collect()
    }
}

/// A number that neither an integer nor a float holds exactly, such as 0.1, travels as text.
fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok()).filter(|number| number.is_finite())
}

fn strings(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(members) => members.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
