//! What a type's schema does not tell: how the real provider plans it, and what its values look like.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use yuba_engine::{AttributeSchema, BlockSchema};
use yuba_value::{Str, Value, json};

/// A path here is names joined by dots, with no indexes: `launch_template.version` covers every such block.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Facts {
    /// The provider uses the old SDK for this type.
    #[serde(skip_serializing_if = "is_default")]
    pub legacy: bool,
    /// These facts were not learnt from the real provider.
    #[serde(skip_serializing_if = "is_default")]
    pub guess: bool,
    /// An override file had a say in these facts.
    #[serde(skip_serializing_if = "is_default")]
    pub overridden: bool,
    /// What an unset attribute is planned as. A computed one that is not listed is unknown on create.
    #[serde(skip_serializing_if = "is_default")]
    pub defaults: BTreeMap<String, serde_json::Value>,
    /// The attributes and blocks whose change forces a replacement. For a block, that is a change in their number.
    #[serde(skip_serializing_if = "is_default")]
    pub replaces: BTreeMap<String, Replaces>,
    /// Blocks that the provider fills in when none is written.
    #[serde(skip_serializing_if = "is_default")]
    pub computed_blocks: BTreeSet<String>,
    /// Computed attributes that an update leaves unknown, each with the siblings whose change does it; none for any.
    #[serde(skip_serializing_if = "is_default")]
    pub unknown_on_update: BTreeMap<String, Vec<Str>>,
    /// Each configurable attribute that has a computed sibling to report its outcome.
    #[serde(skip_serializing_if = "is_default")]
    pub pairs: BTreeMap<Str, Str>,
    /// What a computed attribute turns out to be. In a string, `{hex:N}`, `{letters:N}`, `{digits:N}`, `{uuid}`,
    /// `{now}`, `{region}`, `{account}`, `{partition}` and `{ATTRIBUTE}` are filled in.
    #[serde(skip_serializing_if = "is_default")]
    pub values: BTreeMap<String, serde_json::Value>,
    /// Groups of arguments of which at most one may be set.
    #[serde(skip_serializing_if = "is_default")]
    pub conflicts: Vec<Vec<Str>>,
    /// Groups of arguments of which at least one must be set.
    #[serde(skip_serializing_if = "is_default")]
    pub needs_one_of: Vec<Vec<Str>>,
    /// Arguments that are only valid along with others.
    #[serde(skip_serializing_if = "is_default")]
    pub needs: BTreeMap<Str, Vec<Str>>,
    /// The strings that an attribute accepts.
    #[serde(skip_serializing_if = "is_default")]
    pub choices: BTreeMap<String, Vec<Str>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Replaces {
    Always,
    /// Unless the new value is one of these.
    UnlessTo(Vec<serde_json::Value>),
    /// Unless the change is of one of these kinds.
    Unless(Vec<Move>),
    /// Any change inside a block, not only in the number of blocks.
    Within,
}

/// A kind of change to one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Move {
    Set,
    Unset,
    /// Of a number, or from `false` to `true`.
    Increase,
    Decrease,
    Change,
}

impl Move {
    /// For two values that differ. `None` where the old SDK, which takes an empty value for none, sees no difference.
    pub fn between(old: Option<&Value>, new: Option<&Value>, is_legacy: bool) -> Option<Move> {
        let is_absent = |value: &&Value| if is_legacy { Move::is_zero(value) } else { value.is_null() };
        let order = |old: &Value, new: &Value| match (old.as_number(), new.as_number()) {
            (Some(old), Some(new)) => old.partial_cmp(new),
            _ => Some(old.as_bool()?.cmp(&new.as_bool()?)),
        };
        match (old.filter(|old| !is_absent(old)), new.filter(|new| !is_absent(new))) {
            (None, None) => None,
            (None, Some(_)) => Some(Move::Set),
            (Some(_), None) => Some(Move::Unset),
            (Some(old), Some(new)) => Some(match order(old, new) {
                Some(Ordering::Less) => Move::Increase,
                Some(_) => Move::Decrease,
                None => Move::Change,
            }),
        }
    }

    /// Null, empty, `false` or `0`.
    pub fn is_zero(value: &Value) -> bool {
        value.is_null()
            || value.items().is_some_and(<[_]>::is_empty)
            || value.entries().is_some_and(<[_]>::is_empty)
            || value.as_bool() == Some(false)
            || value.as_str().is_some_and(|text| text.is_empty())
            || value.as_number().is_some_and(|number| number.is_zero())
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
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
        let is_pair = |asked, actual| {
            let is_configurable = |path| {
                let (block, name) = owner(block, path)?;
                Some(block.attributes.get(name)?.is_configurable())
            };
            yuba_engine::provider::Pair::parse(asked, actual).is_some()
                && (is_configurable(asked), is_configurable(actual)) == (Some(true), Some(false))
        };
        if let Some((asked, actual)) = self.pairs.iter().find(|(asked, actual)| !is_pair(asked, actual)) {
            return Err(format!("`{asked}` and `{actual}` are not an argument and a computed-only sibling"));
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
