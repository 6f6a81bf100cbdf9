//! A backend as `init` leaves it: the block, and what `-backend-config` adds.

use std::collections::BTreeMap;

use yuba_engine::Backend;
use yuba_lang::Diagnostic;
use yuba_value::{Str, Value, json};

/// As JSON, so that a value compares equal to its record whatever its type was.
pub type Arguments = BTreeMap<Str, serde_json::Value>;

/// By default, the local backend of a folder that names none.
#[derive(Clone, PartialEq)]
pub struct Settled {
    pub kind: Str,
    /// `None` without a block.
    pub block: Option<Arguments>,
    pub given: Arguments,
}

impl Default for Settled {
    fn default() -> Settled {
        Settled { kind: Backend::default().kind, block: None, given: Arguments::new() }
    }
}

fn unrecordable(name: &str) -> Diagnostic {
    Diagnostic::error("Invalid backend argument").detail(format!("`{name}` cannot be written as JSON."))
}

pub fn arguments(values: &[(Str, Value)]) -> Result<Arguments, Diagnostic> {
    let encode = |(name, value): &(Str, Value)| {
        let encoded = json::to_string(&value.unmark_deep()).ok().and_then(|text| serde_json::from_str(&text).ok());
        Ok((name.clone(), encoded.ok_or_else(|| unrecordable(name))?))
    };
    values.iter().map(encode).collect()
}

impl Settled {
    pub fn written(block: Option<&Backend>) -> Result<Settled, Diagnostic> {
        let Some(Backend { kind, config }) = block else { return Ok(Settled::default()) };
        let block = Some(arguments(config.entries().unwrap_or_default())?);
        Ok(Settled { kind: kind.clone(), block, given: Arguments::new() })
    }

    /// Takes over what was given `earlier`, but for the arguments that have since been edited in the block.
    pub fn inheriting(mut self, earlier: &Settled) -> Settled {
        if self.kind == earlier.kind && (self.block.is_some() || earlier.block.is_none()) {
            let kept = earlier.given.iter().filter(|(name, _)| self.in_block(name) == earlier.in_block(name));
            self.given = kept.map(|(name, value)| (name.clone(), value.clone())).collect();
        }
        self
    }

    fn in_block(&self, name: &str) -> Option<&serde_json::Value> {
        self.block.as_ref()?.get(name).filter(|value| !value.is_null())
    }

    /// The arguments in force.
    pub fn merged(&self) -> Arguments {
        let all = self.block.iter().flatten().chain(&self.given);
        all.map(|(name, value)| (name.clone(), value.clone())).collect()
    }

    pub fn backend(&self) -> Result<Backend, Diagnostic> {
        let decode = |(name, value): (Str, serde_json::Value)| {
            let value = json::decode_implied(&value.to_string()).map_err(|_| unrecordable(&name))?;
            Ok((name, value))
        };
        let arguments = self.merged().into_iter().map(decode).collect::<Result<Vec<_>, Diagnostic>>()?;
        Ok(Backend { kind: self.kind.clone(), config: Value::object(arguments) })
    }
}
