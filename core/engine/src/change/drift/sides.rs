//! The versions of an object that a merge compares.

use yuba_value::{PathStep, Type, Value};

use super::matching::{is_blank, is_same};

/// One place, in each version of an object. What a version lacks is null.
#[derive(Clone)]
pub(crate) struct Sides {
    /// The configuration as it was last applied.
    pub base: Value,
    /// The configuration as the plan saw it, without write-only values. Edits are told from this, so that an apply
    /// decides as its plan did, whatever the unknowns turn out to be.
    pub planned: Value,
    pub config: Value,
    pub live: Value,
}

pub(super) fn nothing() -> Value {
    Value::null(Type::Any)
}

impl Sides {
    pub(super) fn child(&self, step: &PathStep) -> Sides {
        let part = |whole: &Value| match whole.child(step) {
            Some(part) => part.clone(),
            None if whole.is_known() => nothing(),
            None => Value::unknown(Type::Any, Default::default()),
        };
        Sides {
            base: part(&self.base),
            planned: part(&self.planned),
            config: part(&self.config),
            live: part(&self.live),
        }
    }

    pub(super) fn is_edited(&self) -> bool {
        !is_same(&self.base, &self.planned)
    }

    /// What a merged collection with no elements is: null and empty differ to some providers.
    pub(super) fn blank(&self, empty: Value) -> Value {
        match (is_blank(&self.config), is_blank(&self.live)) {
            (true, is_live_blank) if !is_live_blank || self.is_edited() => self.config.clone(),
            (_, true) if self.live.is_null() => Value::null(empty.ty()),
            _ => empty,
        }
    }
}
