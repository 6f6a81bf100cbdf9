//! Joins the three trees of the plan JSON (known, unknown, sensitive) into one marked value.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value as Json;
use serde_json::value::RawValue;
use yuba_engine::Action;
use yuba_lang::Diagnostic;
use yuba_value::{Marks, Origin, Path, PathStep, Str, Type, Value, json};

use super::{Document, unreadable};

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

/// The texts of sensitive variables. A provider may copy one to an attribute that nothing marks.
pub(super) struct SecretTexts(Vec<String>);

impl SecretTexts {
    /// A shorter one turns up inside other texts by chance.
    const SHORTEST_PART: usize = 6;

    pub fn of(document: &Document) -> SecretTexts {
        let declared = document.configuration["root_module"]["variables"].as_object().into_iter().flatten();
        let sensitive = declared.filter(|(_, variable)| variable["sensitive"] == true || variable["ephemeral"] == true);
        let mut open: Vec<_> = sensitive.map(|(name, _)| &document.variables[name]["value"]).collect();
        let mut texts = Vec::new();
        while let Some(value) = open.pop() {
            match value {
                Json::String(text) if !text.is_empty() => texts.push(text.clone()),
                Json::Array(items) => open.extend(items),
                Json::Object(entries) => open.extend(entries.values()),
                _ => {}
            }
        }
        SecretTexts(texts)
    }

    fn are_in(&self, text: &str) -> bool {
        self.0.iter().any(|secret| text == secret || (secret.len() >= Self::SHORTEST_PART && text.contains(secret)))
    }
}

impl Difference<'_> {
    pub fn action(&self) -> Result<Action, Diagnostic> {
        Ok(match self.actions.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["no-op"] => Action::NoOp,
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
        let side = |known: Option<&RawValue>, unknown, sensitive| {
            let known = json::decode_implied(known.map_or("null", RawValue::get));
            let known = known.map_err(|_| unreadable("One of its values is nested too deeply, or out of range."))?;
            Ok::<_, Diagnostic>(join(&known, unknown, if is_sensitive { &Json::Bool(true) } else { sensitive }, secrets))
        };
        let before = side(self.before, &Json::Null, &self.before_sensitive)?;
        Ok([before, side(self.after, &self.after_unknown, &self.after_sensitive)?])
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

fn join(known: &Value, unknown: &Json, sensitive: &Json, secrets: &SecretTexts) -> Value {
    // Where the marks do not have the value's shape, the whole of it is hidden.
    let (value, marks_fit) = match (known.items(), known.entries()) {
        _ if *unknown == true => (Value::unknown(Type::Any, Origin::default()), true),
        (Some(items), _) => {
            let item = |(index, item)| join(item, &unknown[index], &sensitive[index], secrets);
            (Value::tuple(items.iter().enumerate().map(item)), sensitive.is_array())
        }
        (_, Some(entries)) => {
            let mut entries: BTreeMap<Str, Value> = entries.iter().cloned().collect();
            for (name, _) in unknown.as_object().into_iter().flatten().filter(|(_, flag)| **flag == true) {
                entries.insert(name.as_str().into(), Value::null(Type::Any));
            }
            let entry = |(name, value): (Str, Value)| {
                let value = join(&value, &unknown[name.as_str()], &sensitive[name.as_str()], secrets);
                (name, value)
            };
            (Value::object(entries.into_iter().map(entry)), sensitive.is_object())
        }
        _ => (known.clone(), false),
    };
    let is_marked = *sensitive == true || (!marks_fit && any_true(sensitive));
    let is_copy = value.as_str().is_some_and(|text| secrets.are_in(text));
    if is_marked || is_copy { value.with_marks(Marks::SENSITIVE) } else { value }
}
