//! The only form in which a value may enter a plan or a state.

use std::ops::Deref;

use crate::{Marks, Path, Type, Value};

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
