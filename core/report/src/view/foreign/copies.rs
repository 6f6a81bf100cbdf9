//! A provider may copy a secret to an attribute that nothing marks, as `terraform_data` does from input to output.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use super::Document;

/// A shorter text turns up elsewhere by chance.
const SHORTEST: usize = 6;

#[derive(Default)]
pub(super) struct SecretTexts {
    /// Of sensitive variables. They are few, so they are also looked for inside other texts.
    variables: BTreeSet<String>,
    /// What is marked in any change.
    marked: BTreeSet<String>,
}

impl SecretTexts {
    pub fn of(document: &Document) -> SecretTexts {
        let mut texts = SecretTexts::default();
        for (name, variable) in document.configuration["root_module"]["variables"].as_object().into_iter().flatten() {
            if variable["sensitive"] == true || variable["ephemeral"] == true {
                gather(&document.variables[name]["value"], &Json::Bool(true), &mut texts.variables);
            }
        }
        let deferred = document.deferred_changes.iter().map(|deferred| &deferred.resource_change);
        let entries = document.resource_changes.iter().chain(&document.resource_drift).chain(deferred);
        let of_resources = entries.flat_map(|entry| entry.change.marked_sides());
        // An output is marked as a whole, even if it is a resource of which only one attribute is secret.
        let of_outputs = document.output_changes.values().flat_map(|output| output.marked_sides());
        for (value, marks) in of_resources.chain(of_outputs.filter(|(value, _)| value.is_string())) {
            gather(&value, marks, &mut texts.marked);
        }
        texts
    }

    pub fn are_in(&self, text: &str) -> bool {
        let is_part = |secret: &String| secret.len() >= SHORTEST && text.contains(secret);
        self.variables.contains(text)
            || (text.len() >= SHORTEST && (self.marked.contains(text) || self.variables.iter().any(is_part)))
    }
}

fn gather(value: &Json, marks: &Json, texts: &mut BTreeSet<String>) {
    let is_marked = *marks == true;
    match value {
        Json::String(text) if is_marked && !text.is_empty() => _ = texts.insert(text.clone()),
        Json::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                gather(item, if is_marked { marks } else { &marks[index] }, texts);
            }
        }
        Json::Object(entries) => {
            for (key, entry) in entries {
                gather(entry, if is_marked { marks } else { &marks[key] }, texts);
            }
        }
        _ => {}
    }
}
