//! The override file: what probing cannot learn, and what it needs in order to learn the rest.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value as Json};
use yuba_engine::Mode;
use yuba_lang::Diagnostic;
use yuba_sim::pack::Facts;
use yuba_value::Str;

use super::settings::Arguments;
use crate::disk;

/// Valid values, by path.
pub type Samples = BTreeMap<String, Vec<Json>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Overrides {
    pub provider: Arguments,
    resource: BTreeMap<Str, Override>,
    data: BTreeMap<Str, Override>,
    ephemeral: BTreeMap<Str, Override>,
}

#[derive(Default, Deserialize)]
pub struct Override {
    #[serde(default)]
    pub samples: Samples,
    #[serde(flatten)]
    facts: Map<String, Json>,
}

impl Overrides {
    pub fn read(path: &Path) -> Result<Overrides, Diagnostic> {
        let bytes = disk::read(path).map_err(|error| disk::cannot_read(path, &error))?;
        let parsed = hcl::from_str(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}'));
        let overrides: Overrides = parsed.map_err(|why| invalid(format!("{}: {why}", disk::shown(path))))?;
        // A misspelt key should not wait for the probing to end.
        overrides.all().try_for_each(|(_, ty, own)| own.over(ty, &Facts::default()).map(drop))?;
        Ok(overrides)
    }

    pub fn all(&self) -> impl Iterator<Item = (Mode, &Str, &Override)> {
        [(Mode::Managed, &self.resource), (Mode::Data, &self.data), (Mode::Ephemeral, &self.ephemeral)]
            .into_iter()
            .flat_map(|(mode, types)| types.iter().map(move |(ty, own)| (mode, ty, own)))
    }

    pub fn samples(&self, ty: &str) -> Samples {
        self.resource.get(ty).map(|own| own.samples.clone()).unwrap_or_default()
    }
}

impl Override {
    /// Lists grow and maps gain entries. An entry that is null removes what was learnt.
    pub fn over(&self, ty: &str, learnt: &Facts) -> Result<Facts, Diagnostic> {
        let mut facts = serde_json::to_value(learnt).unwrap_or_default();
        for (key, given) in &self.facts {
            match (&mut facts[key], given) {
                (Json::Array(items), Json::Array(more)) => {
                    items.retain(|item| !more.contains(item));
                    items.extend(more.clone());
                }
                (slot, Json::Object(more)) => {
                    let mut entries = slot.as_object().cloned().unwrap_or_default();
                    entries.extend(more.clone());
                    entries.retain(|_, entry| !entry.is_null() || key == "values" || key == "defaults");
                    *slot = entries.into();
                }
                (slot, _) => *slot = given.clone(),
            }
        }
        serde_json::from_value(facts).map_err(|why| invalid(format!("For {ty}: {why}.")))
    }
}

pub fn invalid(detail: String) -> Diagnostic {
    Diagnostic::error("Invalid override file").detail(detail)
}
