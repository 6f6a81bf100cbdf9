//! Two kinds of sameness: structural, and the language's `==`.

use std::collections::HashSet;
use std::sync::Arc;

use crate::{Kind, Type, Value, set};

impl PartialEq for Value {
    fn eq(&self, other: &Value) -> bool {
        self.marks() == other.marks()
            && match (self.kind(), other.kind()) {
                (Kind::Null(a), Kind::Null(b)) => a == b,
                (Kind::Unknown(a), Kind::Unknown(b)) => a.ty == b.ty && a.refinements == b.refinements,
                (Kind::Bool(a), Kind::Bool(b)) => a == b,
                (Kind::Number(a), Kind::Number(b)) => a.equals(b),
                (Kind::String(a), Kind::String(b)) => a == b,
                (Kind::List(a), Kind::List(b)) | (Kind::Set(a), Kind::Set(b)) | (Kind::Tuple(a), Kind::Tuple(b)) => {
                    Arc::ptr_eq(a, b) || (a[..] == b[..] && (!a.is_empty() || a.element_type() == b.element_type()))
                }
                (Kind::Map(a), Kind::Map(b)) | (Kind::Object(a), Kind::Object(b)) => {
                    Arc::ptr_eq(a, b) || (a[..] == b[..] && (!a.is_empty() || a.element_type() == b.element_type()))
                }
                _ => false,
            }
    }
}

impl Value {
    /// The language's `==`. It carries the marks of all parts, except that comparing an object with null looks at none.
    pub fn equals(&self, other: &Value) -> Value {
        let marks = match (self.kind(), other.kind()) {
            (Kind::Object(_), Kind::Null(_)) | (Kind::Null(_), Kind::Object(_)) => self.marks() | other.marks(),
            _ => self.deep_marks() | other.deep_marks(),
        };
        let answer = match self.is_equal(other) {
            Some(truth) => Value::from(truth),
            None => Value::unknown(Type::Bool, self.origin().and(&other.origin())).not_null(),
        };
        answer.with_marks(marks)
    }

    /// The answer of `==` without marks; `None` while it depends on an unknown.
    pub fn is_equal(&self, other: &Value) -> Option<bool> {
        match (self.kind(), other.kind()) {
            (Kind::String(a), Kind::String(b)) => return Some(a == b),
            (Kind::Object(a), Kind::Object(b)) if Arc::ptr_eq(a, b) && self.is_wholly_known() => return Some(true),
            _ => {}
        }
        match (self.as_unknown(), other.as_unknown()) {
            (Some(_), Some(_)) => return None,
            (Some(unknown), None) => return if unknown.admits(other) { None } else { Some(false) },
            (None, Some(_)) => return other.is_equal(self),
            (None, None) => {}
        }
        if self.is_null() || other.is_null() {
            return Some(self.is_null() && other.is_null());
        }
        let (a, b) = (self.ty(), other.ty());
        if self.has_undecided_type() || other.has_undecided_type() {
            return if a.conforms_to(&b) || b.conforms_to(&a) { None } else { Some(false) };
        }
        if a != b {
            return Some(false);
        }
        match (self.kind(), other.kind()) {
            (Kind::Bool(a), Kind::Bool(b)) => Some(a == b),
            (Kind::Number(a), Kind::Number(b)) => Some(a.equals(b)),
            (Kind::Set(a), Kind::Set(b)) if !a.iter().chain(b.iter()).all(Value::is_known) => None,
            (Kind::Set(a), Kind::Set(b)) => {
                let members = |items: &[Value]| items.iter().map(set::identity).collect::<HashSet<_>>();
                Some(self.is_wholly_known() && other.is_wholly_known() && members(a) == members(b))
            }
            (Kind::List(a), Kind::List(b)) | (Kind::Tuple(a), Kind::Tuple(b)) if a.len() == b.len() => {
                // The first pair that is not equal decides, even if it is unknown and a later one differs.
                a.iter()
                    .zip(b.iter())
                    .map(|(a, b)| a.is_equal(b))
                    .find(|equal| *equal != Some(true))
                    .unwrap_or(Some(true))
            }
            (Kind::Map(a), Kind::Map(b)) | (Kind::Object(a), Kind::Object(b)) if a.len() == b.len() => {
                let mut answer = Some(true);
                for ((a_key, a), (b_key, b)) in a.iter().zip(b.iter()) {
                    match if a_key == b_key { a.is_equal(b) } else { Some(false) } {
                        Some(false) => return Some(false),
                        Some(true) => {}
                        None => answer = None,
                    }
                }
                answer
            }
            _ => Some(false),
        }
    }

    /// Whether the type may still change once the unknown parts are known.
    pub fn has_undecided_type(&self) -> bool {
        match self.as_unknown() {
            Some(unknown) => unknown.ty.has_any(),
            None => !self.is_wholly_known() && self.children().any(|(_, child)| child.has_undecided_type()),
        }
    }
}
