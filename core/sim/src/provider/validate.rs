//! The rules of a pack that its schema cannot state. The engine has already checked names, types and block counts.

use yuba_engine::provider::Problem;
use yuba_lang::Diagnostic;
use yuba_value::{Path, Str, Value};

use super::plan::dotted;
use crate::pack::Model;

/// As with the real provider, an unknown argument conflicts with nothing, but does need its companions.
pub(super) fn validate(model: &Model, config: &Value) -> Vec<Problem> {
    let is_unset = |name: &Str| {
        let is_block = model.schema.block.blocks.contains_key(name);
        config.get(name).is_none_or(|value| value.is_null() || (is_block && value.items().is_some_and(<[_]>::is_empty)))
    };
    let is_set = |name: &Str| !is_unset(name) && config.get(name).is_some_and(Value::is_known);
    let at = |name: &Str, diagnostic| Problem { diagnostic, path: Path::attribute(name.clone()) };
    let mut problems = Vec::new();
    for group in &model.facts.conflicts {
        if let [first, second, ..] = Vec::from_iter(group.iter().filter(|name| is_set(name)))[..] {
            let conflict = Diagnostic::error("Conflicting arguments")
                .detail(format!("`{first}` and `{second}` cannot both be set."))
                .help("Remove one of them.");
            problems.push(at(second, conflict));
        }
    }
    for group in model.facts.needs_one_of.iter().filter(|group| group.iter().all(is_unset)) {
        let missing = Diagnostic::error("Missing argument").detail(format!("One of {} is needed.", listed(group)));
        problems.push(missing.into());
    }
    for (name, others) in model.facts.needs.iter().filter(|(name, _)| !is_unset(name)) {
        if let Some(other) = others.iter().find(|other| is_unset(other)) {
            let missing = Diagnostic::error("Missing argument").detail(format!("`{name}` needs `{other}` to be set."));
            problems.push(at(name, missing));
        }
    }
    if !model.facts.choices.is_empty() {
        config.visit(&mut |path, value| {
            problems.extend(wrong_choice(model, path, value));
            true
        });
    }
    problems
}

fn wrong_choice(model: &Model, path: &Path, value: &Value) -> Option<Problem> {
    let (text, name) = (value.as_str()?, dotted(path));
    // Probing does not tell which checks ignore case or let an empty string pass, so all do.
    let allows = |choice: &Str| text.is_empty() || choice.eq_ignore_ascii_case(text);
    let choices = model.facts.choices.get(&name).filter(|choices| !choices.iter().any(allows))?;
    let diagnostic = Diagnostic::error("Invalid value").detail(format!("`{name}` is one of {}.", listed(choices)));
    Some(Problem { diagnostic, path: path.clone() })
}

fn listed(names: &[Str]) -> String {
    Vec::from_iter(names.iter().map(|name| format!("`{name}`"))).join(", ")
}
