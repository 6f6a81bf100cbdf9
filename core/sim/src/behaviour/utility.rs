//! What the random, null, local, time and tls providers share: their objects have no API behind them.

use yuba_engine::provider::Problem;
use yuba_lang::Diagnostic;
use yuba_value::{Path, Str, Value};

use super::{Behaviour, Call, Draft, at, integer};

/// Goes last, so that a type's own behaviour can import or be a guess.
pub(super) struct Utility;

impl Behaviour for Utility {
    fn import(&self, _call: &Call, _id: &str, _object: &mut Draft) -> Option<Result<(), Problem>> {
        Some(Err(Diagnostic::error("Not supported by the provider").detail("This type cannot be imported.").into()))
    }

    fn is_guess(&self) -> Option<bool> {
        Some(false)
    }

    fn has_unique_id(&self) -> bool {
        false
    }
}

/// A map whose change replaces the object, unless it only gains nulls.
pub(super) struct Keepers(pub &'static str);

impl Behaviour for Keepers {
    fn replaces(&self, call: &Call, planned: &Value, paths: &mut Vec<Path>) {
        let (Some(old), Some(new)) = (call.prior.get(self.0), planned.get(self.0)) else { return };
        let loses = old.entries().unwrap_or_default().iter().any(|(key, value)| new.get(key) != Some(value));
        let gains = new.entries().unwrap_or_default().iter().any(|(key, new)| !new.is_null() && old.get(key).is_none());
        set_replacing(paths, self.0, loses || gains);
    }
}

/// Arguments whose every change replaces the object, even from null to empty.
pub(super) struct Fixed(pub &'static [&'static str]);

impl Behaviour for Fixed {
    fn replaces(&self, call: &Call, planned: &Value, paths: &mut Vec<Path>) {
        self.0.iter().for_each(|name| set_replacing(paths, name, call.prior.get(name) != planned.get(name)));
    }
}

pub(super) fn set_replacing(paths: &mut Vec<Path>, name: &str, replaces: bool) {
    let path = Path::attribute(name);
    paths.retain(|other| !other.steps().starts_with(path.steps()));
    paths.extend(replaces.then_some(path));
    paths.sort();
}

pub(super) fn invalid(detail: impl Into<Str>) -> Diagnostic {
    Diagnostic::error("Invalid value").detail(detail)
}

pub(super) fn invalid_id(form: &str) -> Problem {
    Diagnostic::error("Invalid import id").detail(format!("The id is {form}.")).into()
}

pub(super) fn is_unset(object: &Value, name: &str) -> bool {
    object.get(name).is_none_or(Value::is_null)
}

pub(super) fn at_least(config: &Value, name: &str, least: i64) -> Result<(), Problem> {
    match integer(config, name) {
        Some(number) if number < least => Err(at(name, invalid(format!("`{name}` must be at least {least}.")))),
        _ => Ok(()),
    }
}

pub(super) fn needs_one_of(config: &Value, names: &[&str]) -> Result<(), Problem> {
    if names.iter().all(|name| is_unset(config, name)) {
        let detail = format!("One of `{}` is needed.", names.join("`, `"));
        return Err(Diagnostic::error("Missing argument").detail(detail).into());
    }
    Ok(())
}

/// The real providers have no fractions: each of their numbers is a 64-bit integer.
pub(super) struct WholeNumbers;

impl Behaviour for WholeNumbers {
    fn validate(&self, config: &Value) -> Result<(), Problem> {
        let is_odd = |value: &Value| value.as_number().is_some_and(|number| number.to_i64().is_none());
        match config.entries().unwrap_or_default().iter().find(|(_, value)| is_odd(value)) {
            Some((name, _)) => Err(at(name, invalid(format!("`{name}` must be a whole number that fits 64 bits.")))),
            None => Ok(()),
        }
    }
}

/// A type's own behaviours with the shared ones.
pub(super) fn with(own: &[&'static dyn Behaviour]) -> Vec<&'static dyn Behaviour> {
    let shared: &[&'static dyn Behaviour] = if own.is_empty() { &[] } else { &[&WholeNumbers, &Utility] };
    [own, shared].concat()
}
