//! Takes a unit's backend arguments out of what is saved of it: `get_env` may have put credentials there.

use std::collections::BTreeMap;
use std::sync::Arc;

use yuba_lang::Span;
use yuba_lang::syntax::Body;
use yuba_value::{Str, Value};

use super::UnitPlan;
use super::terragrunt::{Outputs, Reader, Settings};
use super::unit::{Recipe, Unit};
use crate::Plan;

/// The plan and the recipe as they may be saved.
pub fn without_credentials(unit: &UnitPlan) -> (Plan, Recipe) {
    let (mut plan, mut recipe) = (unit.plan.clone(), unit.recipe.clone());
    let Some(block) = unit.config.root().backend.as_ref().filter(|_| unit.config.backend.kind != "local") else {
        return (plan, recipe);
    };
    plan.withhold_backend_variables(&unit.config);
    recipe.lacks_backend = !std::mem::take(&mut recipe.backend_arguments).is_empty();
    let original = &block.header.source.text;
    for text in recipe.layout.generated.values_mut().flatten().filter(|text| *text == original) {
        *text = with_null_arguments(original, &block.body);
        for bytes in plan.sources.0.values_mut().filter(|bytes| bytes.as_slice() == original.as_bytes()) {
            *bytes = Arc::new(text.clone().into_bytes().into());
        }
        recipe.lacks_backend = true;
    }
    (plan, recipe)
}

fn with_null_arguments(text: &str, body: &Body) -> String {
    fn values(body: &Body) -> Vec<&Span> {
        let own = body.attributes.iter().map(|attribute| &attribute.value.span);
        own.chain(body.blocks.iter().flat_map(|block| values(&block.body))).collect()
    }
    let mut spans = values(body);
    spans.sort_by_key(|span| span.start);
    let (mut blanked, mut done) = (String::new(), 0);
    for span in spans {
        let value = text.get(span.start as usize..span.end as usize).unwrap_or_default();
        blanked.extend([text.get(done..span.start as usize).unwrap_or_default(), "null"]);
        // Lines keep their numbers.
        blanked.extend(value.matches('\n'));
        done = span.end as usize;
    }
    blanked + text.get(done..).unwrap_or_default()
}

/// Forgets each environment variable that the unit's backend depends on, as a reading with another value shows.
pub fn unpin_backend(recipe: &mut Recipe, unit: &Unit, reader: &Reader, upstream: &Outputs) {
    let settings = unit.reading.as_ref().and_then(|reading| reading.settings.as_ref().ok());
    let Some(settings) = settings.filter(|_| unit.config.backend.kind != "local") else { return };
    let (consulted, usual) = (recipe.consulted.clone(), backend_settings(settings));
    let written = recipe.backend(&unit.config).config;
    let is_quoted = |text: &str| {
        let mut found = false;
        written.visit(&mut |_, part| {
            found |= part.as_str().is_some_and(|argument| argument.contains(text));
            true
        });
        found
    };
    recipe.consulted.environment.retain(|name, value| {
        let Some(value) = value else { return true };
        let mut altered = consulted.clone();
        altered.environment.insert(name.clone(), Some(format!("{value}0")));
        match reader.pinned_to(altered).read(unit.path(), upstream).settings {
            Ok(settings) => backend_settings(&settings) == usual,
            Err(_) => !is_quoted(value),
        }
    });
}

fn backend_settings(settings: &Settings) -> (Option<Value>, BTreeMap<Str, Value>) {
    let is_store = |text: &Str| text.contains("backend") || text.contains("state_store");
    let files = settings.generate.iter().filter_map(|(name, block)| Some((name.clone(), block.get("contents")?.value)));
    let files = files.filter(|(_, contents)| contents.as_str().is_some_and(is_store));
    (settings.remote_state.as_ref().map(|block| block.value.clone()), files.collect())
}
