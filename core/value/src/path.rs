//! The way from a value to one of its parts.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Kind, Str, Value};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Path(Vec<PathStep>);

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum PathStep {
    /// An attribute of an object.
    Attribute(Str),
    /// An element of a map.
    Key(Str),
    /// An element of a list or tuple, or of a set in its order.
    Index(usize),
}

impl PathStep {
    /// `.a` and `["a"]` name the same part; this is the one spelling to compare by.
    pub fn as_key(&self) -> PathStep {
        match self {
            PathStep::Attribute(name) => PathStep::Key(name.clone()),
            other => other.clone(),
        }
    }
}

impl Path {
    pub fn attribute(name: impl Into<Str>) -> Path {
        Path(vec![PathStep::Attribute(name.into())])
    }

    pub fn steps(&self) -> &[PathStep] {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn push(&mut self, step: PathStep) {
        self.0.push(step);
    }

    pub fn pop(&mut self) {
        self.0.pop();
    }

    pub fn join(&self, step: PathStep) -> Path {
        self.0.iter().cloned().chain([step]).collect()
    }

    pub fn starts_with(&self, prefix: &Path) -> bool {
        self.0.len() >= prefix.0.len() && self.0.iter().zip(&prefix.0).all(|(a, b)| a.as_key() == b.as_key())
    }
}

impl FromIterator<PathStep> for Path {
    fn from_iter<I: IntoIterator<Item = PathStep>>(steps: I) -> Path {
        Path(steps.into_iter().collect())
    }
}

/// As a suffix to an address: `.tags["Name"]`.
impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|step| match step {
            PathStep::Attribute(name) => write!(f, ".{name}"),
            PathStep::Key(key) => write!(f, "[{}]", crate::quote(key)),
            PathStep::Index(index) => write!(f, "[{index}]"),
        })
    }
}

impl Value {
    /// One part, with its own marks only.
    pub fn child(&self, step: &PathStep) -> Option<&Value> {
        match step {
            PathStep::Attribute(name) | PathStep::Key(name) => self.get(name),
            PathStep::Index(index) => self.items()?.get(*index),
        }
    }

    /// The part at `path`, with its own marks only.
    pub fn at(&self, path: &Path) -> Option<&Value> {
        path.0.iter().try_fold(self, Value::child)
    }

    /// The direct parts of a known collection, each with the step that reaches it.
    pub fn children(&self) -> impl Iterator<Item = (PathStep, &Value)> {
        let named = if matches!(self.kind(), Kind::Map(_)) { PathStep::Key } else { PathStep::Attribute };
        let items = self.items().unwrap_or_default().iter().enumerate().map(|(i, item)| (PathStep::Index(i), item));
        items.chain(self.entries().unwrap_or_default().iter().map(move |(key, value)| (named(key.clone()), value)))
    }

    /// The same kind of collection, with each part replaced by one of the same type.
    pub fn map_children(&self, mut replace: impl FnMut(PathStep, &Value) -> Value) -> Value {
        if let Kind::Object(fields) = self.kind() {
            let replaced = |(key, value): &(Str, _)| (key.clone(), replace(PathStep::Attribute(key.clone()), value));
            return Value::object_in_order(fields.iter().map(replaced).collect()).with_marks(self.marks());
        }
        let parts = self.children().map(|(step, child)| replace(step, child));
        let keys = self.entries().unwrap_or_default().iter().map(|(key, _)| key.clone());
        let rebuilt = match self.kind() {
            Kind::List(items) => Value::list(items.element_type().clone(), parts),
            Kind::Set(items) => Value::set(items.element_type().clone(), parts),
            Kind::Tuple(_) => Value::tuple(parts),
            Kind::Map(fields) => Value::map(fields.element_type().clone(), keys.zip(parts)),
            _ => return self.clone(),
        };
        rebuilt.with_marks(self.marks())
    }

    /// Visits this value, and the parts of each value for which `enter` answers true.
    pub fn visit(&self, enter: &mut impl FnMut(&Path, &Value) -> bool) {
        self.visit_from(&mut Path::default(), enter);
    }

    fn visit_from(&self, path: &mut Path, enter: &mut impl FnMut(&Path, &Value) -> bool) {
        if enter(path, self) {
            for (step, child) in self.children() {
                path.push(step);
                child.visit_from(path, enter);
                path.pop();
            }
        }
    }
}
