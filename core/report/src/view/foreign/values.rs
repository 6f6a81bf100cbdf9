//! Joins the three trees of the plan JSON (known, unknown, sensitive) into one marked value.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;
use yuba_engine::Action;
use yuba_lang::Diagnostic;
use yuba_value::{Marks, Origin, Path, PathStep, Str, Type, Value, json};

use super::copies::SecretTexts;
use super::unreadable;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Difference<'a> {
    actions: Vec<String>,
    #[serde(borrow)]
    before: Option<&'a RawValue>,
    #[serde(borrow)]
    after: Option<&'a RawValue>,
    pub after_unknown: Json,
    before_sensitive: Json,
    after_sensitive: Json,
    replace_paths: Vec<Vec<Json>>,
    pub importing: Option<Json>,
}

impl Difference<'_> {
    pub fn action(&self) -> Result<Action, Diagnostic> {
        Ok(match self.actions.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            // Opening an ephemeral resource changes nothing.
            ["no-op" | "open"] => Action::NoOp,
            ["create"] => Action::Create,
            ["read"] => Action::Read,
            ["update"] => Action::Update,
            ["delete"] => Action::Delete,
            ["forget"] => Action::Forget,
            ["delete", "create"] => Action::DeleteThenCreate,
            ["create", "delete"] => Action::CreateThenDelete,
            _ => return Err(unreadable(format!("Yuba does not know the actions {:?}.", self.actions))),
        })
    }

    /// Before and after.
    pub fn sides(&self, secrets: &SecretTexts, is_sensitive: bool) -> Result<[Value; 2], Diagnostic> {
        let decode = |known: Option<&RawValue>| {
            json::decode_implied(known.map_or("null", RawValue::get))
                .map_err(|_| unreadable("One of its values is nested too deeply, or out of range."))
        };
        let (old, new) = (decode(self.before)?, decode(self.after)?);
        let side = |known, unknown, sensitive| Side {
            known: Some(known),
            unknown,
            sensitive: if is_sensitive { &Json::Bool(true) } else { sensitive },
        };
        let before = side(&old, &Json::Null, &self.before_sensitive);
        let after = side(&new, &self.after_unknown, &self.after_sensitive);
        Ok([before.join(after, secrets), after.join(before, secrets)])
    }

    /// Each side that has something sensitive in it, with its marks.
    pub fn marked_sides(&self) -> impl Iterator<Item = (Json, &Json)> {
        let sides = [(self.before, &self.before_sensitive), (self.after, &self.after_sensitive)].into_iter();
        let marked = sides.filter(|(_, marks)| any_true(marks));
        marked.filter_map(|(known, marks)| Some((serde_json::from_str(known?.get()).ok()?, marks)))
    }

    pub fn replace_paths(&self) -> Vec<Path> {
        let step = |step: &Json| match step.as_u64() {
            Some(index) => PathStep::Index(index as usize),
            None => PathStep::Key(step.as_str().unwrap_or_default().into()),
        };
        self.replace_paths.iter().map(|steps| steps.iter().map(step).collect()).collect()
    }
}

pub(super) fn any_true(tree: &Json) -> bool {
    match tree {
        Json::Array(items) => items.iter().any(any_true),
        Json::Object(entries) => entries.values().any(any_true),
        _ => *tree == true,
    }
}

/// One place in the three trees.
#[derive(Clone, Copy)]
struct Side<'a> {
    known: Option<&'a Value>,
    unknown: &'a Json,
    sensitive: &'a Json,
}

impl<'a> Side<'a> {
    fn item(self, index: usize) -> Side<'a> {
        let known = self.known.and_then(|known| known.items()?.get(index));
        Side { known, unknown: &self.unknown[index], sensitive: &self.sensitive[index] }
    }

    fn entry(self, name: &str) -> Side<'a> {
        let known = self.known.and_then(|known| known.get(name));
        Side { known, unknown: &self.unknown[name], sensitive: &self.sensitive[name] }
    }

    fn is_unmarked_copy(self, secrets: &SecretTexts) -> bool {
        *self.sensitive != true && self.known.and_then(Value::as_str).is_some_and(|text| secrets.are_in(text))
    }

    /// A copy of a secret hides the `other` side too, or the diff would say that the value stops being sensitive.
    fn join(self, other: Side, secrets: &SecretTexts) -> Value {
        let known = self.known.cloned().unwrap_or_else(|| Value::null(Type::Any));
        // Where the marks do not have the value's shape, the whole of it is hidden.
        let (value, marks_fit) = match (known.items(), known.entries()) {
            _ if *self.unknown == true => (Value::unknown(Type::Any, Origin::default()), true),
            (Some(items), _) => {
                let item = |index| self.item(index).join(other.item(index), secrets);
                (Value::tuple((0..items.len()).map(item)), self.sensitive.is_array())
            }
            (_, Some(entries)) => {
                let unknown = self.unknown.as_object().into_iter().flatten().filter(|(_, flag)| **flag == true);
                let names = entries.iter().map(|(name, _)| name.as_str()).chain(unknown.map(|(name, _)| name.as_str()));
                let entry = |name: &str| (Str::from(name), self.entry(name).join(other.entry(name), secrets));
                (Value::object(BTreeSet::from_iter(names).into_iter().map(entry)), self.sensitive.is_object())
            }
            _ => (known.clone(), false),
        };
        let is_marked = *self.sensitive == true || (!marks_fit && any_true(self.sensitive));
        let is_copy = self.is_unmarked_copy(secrets) || (!value.is_null() && other.is_unmarked_copy(secrets));
        if is_marked || is_copy { value.with_marks(Marks::SENSITIVE) } else { value }
    }
}

/// The JSON has a null for each argument that is not set, in a resource and in its lists of blocks.
pub(super) fn without_unset(value: &Value) -> Value {
    let Some(entries) = value.entries().filter(|_| value.marks().is_empty()) else { return value.clone() };
    let blocks = |value: &Value| match value.items() {
        Some(items) if value.marks().is_empty() => Value::tuple(items.iter().map(without_unset)),
        _ => value.clone(),
    };
    Value::object(entries.iter().filter(|(_, it)| !it.is_null()).map(|(name, it)| (name.clone(), blocks(it))))
}
