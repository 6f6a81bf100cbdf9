//! OpenTofu's JSON formats, for programs. Values are borrowed and written straight out.
//!
//! [`plan`], [`stack`], [`state`] and [`outputs`] carry sensitive values, flagged. [`Message`]s are redacted.

mod checks;
mod configuration;
mod drift;
mod expression;
mod message;
mod plan;
mod policy;
mod state;
mod values;

pub use message::{Message, validation};
pub use plan::{plan, stack};
pub use state::{outputs, state};

fn is_false(flag: &bool) -> bool {
    !flag
}

/// An object of the entries that say something: as in OpenTofu, `false` and what is empty are left out.
fn sparse<const N: usize>(entries: [(&str, serde_json::Value); N]) -> serde_json::Value {
    use serde_json::Value;
    let says_something = |value: &Value| match value {
        Value::Null | Value::Bool(false) => false,
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(entries) => !entries.is_empty(),
        _ => true,
    };
    entries.into_iter().filter(|(_, value)| says_something(value)).collect()
}
