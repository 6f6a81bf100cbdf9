//! Why a value does not fit a type, and where in it.

use std::fmt;

use crate::{Path, PathStep, Str, Type, Value, quote};

#[derive(Clone, Debug, PartialEq)]
pub struct ConvertError {
    pub path: Path,
    pub message: Str,
}

impl ConvertError {
    pub fn new(message: impl Into<Str>) -> ConvertError {
        ConvertError { path: Path::default(), message: message.into() }
    }

    pub(crate) fn required(ty: &Type) -> ConvertError {
        ConvertError::new(format!("{} is required", ty.with_article()))
    }

    pub(crate) fn too_deep() -> ConvertError {
        ConvertError::new(format!("it nests more than {} levels deep", Value::MOST_DEPTH))
    }

    /// The same error, seen from the collection that holds the faulty part at `step`.
    pub fn within(self, step: PathStep) -> ConvertError {
        ConvertError { path: [step].into_iter().chain(self.path.steps().iter().cloned()).collect(), ..self }
    }

    /// The keys of a marked value are part of its content, so the path stops there.
    pub(crate) fn discreet(self, root: &Value) -> ConvertError {
        let steps = self.path.steps().iter().scan(Some(root), |at, step| {
            let value = at.filter(|value| !value.marks().hides_content())?;
            *at = value.child(step);
            Some(step.clone())
        });
        if root.deep_marks().hides_content() { ConvertError { path: steps.collect(), ..self } } else { self }
    }
}

/// A clause: `attribute "a": a number is required`.
impl fmt::Display for ConvertError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for step in self.path.steps() {
            match step {
                PathStep::Attribute(name) => write!(f, "attribute {}: ", quote(name))?,
                PathStep::Key(key) => write!(f, "element {}: ", quote(key))?,
                PathStep::Index(index) => write!(f, "element {index}: ")?,
            }
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for ConvertError {}
