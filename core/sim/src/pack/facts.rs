//! What a type's schema does not tell: how the real provider plans it, and what its values look like.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use yuba_engine::{AttributeSchema, BlockSchema};
use yuba_value::{Str, Value, json};

/// A path here is names joined by dots, with no indexes: `launch_template.version` covers every such block.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Facts {
    /// The provider uses the old SDK for this type.
    pub legacy: bool,
    /// These facts were not learnt from the real provider.
    pub guess: bool,
    /// What an unset attribute is planned as. A computed one that is not listed is unknown on create.
    pub defaults: BTreeMap<String, serde_json::Value>,
    /// The attributes and blocks whose change forces a replacement. For a block, that is a change in their number.
    pub replaces: BTreeMap<String, Replaces>,
    /// Blocks that the provider fills in when none is written.
    pub computed_blocks: BTreeSet<String>,
    /// Computed attributes that an update leaves unknown, each with the siblings whose change does it; none for any.
    pub unknown_on_update: BTreeMap<String, Vec<Str>>,
    /// Each configurable attribute that has a computed sibling to report its outcome.
    pub pairs: BTreeMap<Str, Str>,
    /// What a computed attribute turns out to be. In a string, `{hex:N}`, `{letters:N}`, `{digits:N}`, `{uuid}`,
    /// `{now}`, `{region}`, `{account}`, `{partition}` and `{ATTRIBUTE}` are filled in.
    pub values: BTreeMap<String, serde_json::Value>,
    /// Groups of arguments of which at most one may be set.
    pub conflicts: Vec<Vec<Str>>,
    /// Groups of arguments of which at least one must be set.
    pub needs_one_of: Vec<Vec<Str>>,
    /// Arguments that are only valid along with others.
    pub needs: BTreeMap<Str, Vec<Str>>,
    /// The strings that an attribute accepts.
    pub choices: BTreeMap<String, Vec<Str>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Replaces {
    Always,
    /// Unless the new value is one of these.
    UnlessTo(Vec<serde_json::Value>),
}

impl Facts {
    /// Refuses a path that `block` lacks, and a value of the wrong type. An error is a clause.
    pub fn check(&self, block: &BlockSchema) -> Result<(), String> {
        let paths = (self.replaces.keys().chain(&self.computed_blocks).chain(self.choices.keys()))
            .chain(self.unknown_on_update.keys())
            .map(String::as_str);
        let names = (self.conflicts.iter().chain(&self.needs_one_of).chain(self.needs.values()).flatten())
            .chain(self.needs.keys().chain(self.pairs.keys()).chain(self.pairs.values()))
            .map(Str::as_str);
        let exists = |path| owner(block, path).is_some_and(|(block, name)| block.names().any(|own| own == name));
        if let Some(path) = paths.chain(names).find(|path| !exists(path)) {
            return Err(format!("the schema has no `{path}`"));
        }
        self.defaults.iter().chain(&self.values).try_for_each(|(path, value)| {
            let attribute = owner(block, path).and_then(|(block, name)| block.attributes.get(name));
            let attribute = attribute.ok_or_else(|| format!("the schema has no attribute `{path}`"))?;
            typed(value, attribute).map(drop).ok_or_else(|| format!("the value for `{path}` has the wrong type"))
        })
    }

    pub(crate) fn default_at(&self, path: &str, attribute: &AttributeSchema) -> Option<Value> {
        typed(self.defaults.get(path)?, attribute)
    }
}

/// The block that holds the last name of `path`, and that name.
fn owner<'a, 'b>(block: &'a BlockSchema, path: &'b str) -> Option<(&'a BlockSchema, &'b str)> {
    let mut names = path.split('.');
    let last = names.next_back()?;
    Some((names.try_fold(block, |block, name| Some(&*block.nested(name)?.block))?, last))
}

pub(crate) fn typed(value: &serde_json::Value, attribute: &AttributeSchema) -> Option<Value> {
    json::decode(&value.to_string(), &attribute.ty).ok()
}
