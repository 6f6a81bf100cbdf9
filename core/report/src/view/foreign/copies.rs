//! A provider may copy a secret to an attribute that nothing marks, as `terraform_data` does from input to output.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use super::Document;

/// A shorter text turns up elsewhere by chance.
const SHORTEST: usize = 6;

#[derive(Default)]
pub(super) struct SecretTexts {
    /// Of sensitive variables. A whole copy of one is hidden however short it is.
    variables: BTreeSet<String>,
    /// What is looked for inside other texts. Sorted, and none starts with another, so one search finds a match.
    parts: Vec<String>,
}

impl SecretTexts {
    pub fn of(document: &Document) -> SecretTexts {
        let (mut texts, mut marked) = (SecretTexts::default(), BTreeSet::new());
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
            gather(&value, marks, &mut marked);
        }
        let long = marked.iter().chain(&texts.variables).filter(|text| text.len() >= SHORTEST);
        texts.parts = Vec::from_iter(BTreeSet::from_iter(long.flat_map(|text| [text.clone(), json_escaped(text)])));
        texts.parts.dedup_by(|longer, shorter| longer.starts_with(shorter.as_str()));
        texts
    }

    pub fn are_in(&self, text: &str) -> bool {
        let starts_with_secret = |rest: &str| {
            let before = &self.parts[..self.parts.partition_point(|part| part.as_str() <= rest)];
            before.last().is_some_and(|part| rest.starts_with(part))
        };
        self.variables.contains(text) || text.char_indices().any(|(start, _)| starts_with_secret(&text[start..]))
    }
}

/// As it stands inside the result of `jsonencode`.
fn json_escaped(text: &str) -> String {
    let quoted = Json::from(text).to_string();
    quoted[1..quoted.len() - 1].replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026")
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
