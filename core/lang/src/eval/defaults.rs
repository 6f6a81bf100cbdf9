//! The defaults of `optional(T, default)`, which are filled in before a value is converted.

use std::collections::BTreeMap;

use yuba_value::{Kind, PathStep, Str, Type, Value, convert, unify};

/// Has the shape of the type, wherever that holds a default.
#[derive(Clone, Debug, Default)]
pub(super) struct Defaults {
    /// For the attributes of an object.
    pub values: Vec<(Str, Value)>,
    /// For the parts of an object or a tuple, by [`PathStep::as_key`].
    pub parts: BTreeMap<PathStep, Defaults>,
    /// For every element of a list, set or map.
    pub element: Option<Box<Defaults>>,
}

impl Defaults {
    pub fn is_empty(&self) -> bool {
        self.values.is_empty() && self.parts.is_empty() && self.element.is_none()
    }

    /// A value of the wrong shape is left for the conversion to refuse.
    pub fn apply(&self, value: &Value) -> Value {
        if self.is_empty() {
            return value.clone();
        }
        let filled = match (value.items(), value.entries()) {
            (Some([_, ..]), _) => {
                let items: Vec<_> = value.children().map(|(step, item)| self.apply_to_part(&step, item)).collect();
                match (value.kind(), alike(value, &items)) {
                    (Kind::List(_), Some(items)) => Value::list(Type::Any, items),
                    (Kind::Set(_), Some(items)) => Value::set(Type::Any, items),
                    _ => Value::tuple(items),
                }
            }
            (_, Some(entries)) if !entries.is_empty() || !self.values.is_empty() => {
                let (keys, values): (Vec<_>, Vec<_>) = self.attributes(entries).into_iter().unzip();
                match alike(value, &values) {
                    Some(values) => Value::map(Type::Any, keys.into_iter().zip(values)),
                    None => Value::object(keys.into_iter().zip(values)),
                }
            }
            _ => return value.clone(),
        };
        filled.with_marks(value.marks())
    }

    fn apply_to_part(&self, step: &PathStep, part: &Value) -> Value {
        self.element.as_deref().or(self.parts.get(step)).map_or_else(|| part.clone(), |defaults| defaults.apply(part))
    }

    fn attributes(&self, given: &[(Str, Value)]) -> BTreeMap<Str, Value> {
        let complete = |name: &Str, value| self.apply_to_part(&PathStep::Key(name.clone()), value);
        let mut attributes: BTreeMap<_, _> =
            given.iter().map(|(name, value)| (name.clone(), complete(name, value))).collect();
        for (name, default) in &self.values {
            let value = match attributes.remove(name).filter(|given| !given.is_null()) {
                Some(given) if default.is_null() => given,
                Some(given) => given.not_null(),
                None => complete(name, default),
            };
            attributes.insert(name.clone(), value);
        }
        attributes
    }
}

/// The parts in one type, so that they can form a list, set or map like `original` again.
fn alike(original: &Value, parts: &[Value]) -> Option<Vec<Value>> {
    if matches!(original.kind(), Kind::Tuple(_) | Kind::Object(_)) {
        return None;
    }
    let ty = unify(&parts.iter().map(Value::ty).collect::<Vec<_>>())?;
    let parts: Vec<_> = parts.iter().map(|part| convert(part, &ty).ok()).collect::<Option<_>>()?;
    parts.windows(2).all(|pair| pair[0].ty() == pair[1].ty()).then_some(parts)
}
