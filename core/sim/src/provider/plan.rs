//! Plans any type from its pack's facts: defaults, unknowns, and what forces a replacement.

use yuba_engine::{AttributeSchema, BlockSchema, Nested, Nesting};
use yuba_value::{Kind, Path, PathStep, Str, Type, Value, json};

use crate::behaviour::unknown;
use crate::pack::{Facts, Move, Replaces};

/// As facts name a path: its attributes, without indexes and keys.
pub(super) fn dotted(path: &Path) -> String {
    let names = path.steps().iter().filter_map(|step| match step {
        PathStep::Attribute(name) => Some(name.as_str()),
        _ => None,
    });
    Vec::from_iter(names).join(".")
}

pub(super) fn below(prefix: &str, name: &str) -> String {
    if prefix.is_empty() { name.into() } else { format!("{prefix}.{name}") }
}

/// One object of the configuration, with the one that it is to change.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub facts: &'a Facts,
    pub block: &'a BlockSchema,
    pub prefix: &'a str,
    pub config: &'a Value,
    pub prior: Option<&'a Value>,
    /// Whether the whole resource is new, not just this block of it.
    pub is_create: bool,
}

impl Place<'_> {
    /// The configuration with its gaps filled. Write-only values are left out.
    pub fn planned(self) -> Value {
        let planned = self.config.map_children(|step, configured| {
            let (PathStep::Attribute(name) | PathStep::Key(name)) = step else { return configured.clone() };
            let (path, prior) = (below(self.prefix, &name), self.prior.and_then(|prior| prior.get(&name)));
            match (self.block.attributes.get(&name), self.block.nested(&name)) {
                (Some(attribute), _) if attribute.write_only => Value::null(attribute.ty.clone()),
                (Some(attribute), _) if configured.is_null() => self.unset(attribute, &path, prior),
                (Some(attribute), None)
                    if attribute.computed && self.is_create && self.configured(configured, None).is_null() =>
                {
                    unknown(attribute.ty.clone())
                }
                (None, Some(nested)) if is_empty(configured) && self.facts.computed_blocks.contains(&path) => {
                    prior.cloned().unwrap_or_else(|| unknown(nested.block_type()))
                }
                (_, Some(nested)) => self.nested(nested, &path, configured, prior),
                _ => self.configured(configured, prior),
            }
        });
        self.prior.map_or_else(|| planned.clone(), |prior| self.with_recomputed(&planned, prior))
    }

    fn unset(self, attribute: &AttributeSchema, path: &str, prior: Option<&Value>) -> Value {
        let default = self.facts.default_at(path, attribute);
        match (default, prior) {
            // Only the framework lets an attribute be computed and have a default too.
            (_, Some(prior)) if attribute.computed && (self.facts.legacy || !attribute.optional) => prior.clone(),
            (Some(default), _) if !default.is_null() => default,
            (_, Some(prior)) if attribute.computed => prior.clone(),
            // The old SDK marks nothing unknown in a block that an update adds.
            (None, None) if attribute.computed && (self.is_create || !self.facts.legacy) => {
                unknown(attribute.ty.clone())
            }
            _ => self.configured(&Value::null(attribute.ty.clone()), prior),
        }
    }

    /// The old SDK cannot tell an unset value from an empty one, and cannot hold a map or a set that is partly unknown.
    fn configured(self, configured: &Value, prior: Option<&Value>) -> Value {
        match (configured.kind(), prior) {
            _ if !self.facts.legacy => configured.clone(),
            (Kind::Set(items), _) if matches!(items.element_type(), Type::Object(_)) && !is_empty(configured) => {
                let filled = configured.map_children(|_, item| item.map_children(|_, part| or_zero(part)));
                prior.filter(|prior| **prior == *configured).cloned().unwrap_or(filled)
            }
            (Kind::Map(_) | Kind::Set(_), None) if is_empty(configured) => Value::null(configured.ty()),
            (Kind::Map(_) | Kind::Set(_), _) if !configured.is_wholly_known() => {
                Value::unknown(configured.ty(), configured.origin())
            }
            (_, Some(prior)) if Move::is_zero(prior) && is_empty(configured) => prior.clone(),
            _ => configured.clone(),
        }
    }

    fn nested(self, nested: &Nested, path: &str, configured: &Value, prior: Option<&Value>) -> Value {
        let plan = |config: &Value, prior: Option<&Value>| {
            let prior = prior.filter(|prior| !prior.is_null());
            Place { block: &nested.block, prefix: path, config, prior, ..self }.planned()
        };
        match nested.nesting {
            Nesting::Single | Nesting::Group => plan(configured, prior),
            Nesting::List | Nesting::Map => {
                configured.map_children(|step, item| plan(item, prior.and_then(|prior| prior.child(&step))))
            }
            // An element of a set has no identity but its content: it is either one that exists, or new.
            Nesting::Set => {
                let existing = prior.and_then(Value::items).unwrap_or_default();
                let by_arguments: rustc_hash::FxHashMap<_, _> =
                    existing.iter().filter_map(|item| Some((arguments(&nested.block, item)?, item))).collect();
                configured.map_children(|_, item| {
                    let new = plan(item, None);
                    let twin = arguments(&nested.block, &new).and_then(|key| by_arguments.get(&key).copied());
                    twin.filter(|twin| plan(item, Some(twin)) == **twin).cloned().unwrap_or(new)
                })
            }
        }
    }

    fn with_recomputed(self, planned: &Value, prior: &Value) -> Value {
        if self.facts.unknown_on_update.is_empty() || planned == prior {
            return planned.clone();
        }
        self.recomputed(planned, prior)
    }

    fn recomputed(self, planned: &Value, prior: &Value) -> Value {
        planned.map_children(|step, value| {
            let (PathStep::Attribute(name) | PathStep::Key(name)) = step else { return value.clone() };
            let is_changed = |sibling: &Str| planned.get(sibling) != prior.get(sibling);
            let path = below(self.prefix, &name);
            let triggers = self.facts.unknown_on_update.get(&path);
            let is_stale = triggers.is_some_and(|triggers| triggers.is_empty() || triggers.iter().any(is_changed));
            let is_unset = self.config.get(&name).is_some_and(Value::is_null);
            match (self.block.nested(&name), self.config.get(&name)) {
                _ if is_stale && is_unset => unknown(value.ty()),
                // In the framework, a change anywhere in the resource reaches into its blocks.
                (Some(nested), Some(configured)) if !self.facts.legacy && nested.nesting != Nesting::Set => {
                    let inside = |config: &Value, item: &Value| {
                        Place { block: &nested.block, prefix: &path, config, ..self }.recomputed(item, item)
                    };
                    if nested.is_single() {
                        return inside(configured, value);
                    }
                    value.map_children(|step, item| inside(configured.child(&step).unwrap_or(item), item))
                }
                _ => value.clone(),
            }
        })
    }
}

/// What tells one element of a set from another before its computed attributes are known.
fn arguments(block: &BlockSchema, object: &Value) -> Option<String> {
    let arguments = block.map_attributes(object, &|_| true, &|attribute, value| {
        if attribute.computed { Value::null(attribute.ty.clone()) } else { value.clone() }
    });
    json::to_string(&arguments).ok()
}

/// The old SDK keeps `timeouts` outside the diff and takes null for `false` or `0`, so such changes alone plan nothing.
pub(super) fn only_timeouts_differ(prior: &Value, planned: &Value) -> bool {
    planned
        .entries()
        .unwrap_or_default()
        .iter()
        .all(|(name, value)| name == "timeouts" || prior.get(name).is_some_and(|old| is_alike(old, value)))
}

fn is_alike(old: &Value, new: &Value) -> bool {
    match (old.kind(), new.kind()) {
        (Kind::Object(_), Kind::Object(_)) | (Kind::List(_), Kind::List(_)) => {
            old.children().count() == new.children().count()
                && old.children().zip(new.children()).all(|((_, old), (_, new))| is_alike(old, new))
        }
        _ => old == new || (old.is_null() && Move::is_zero(new)),
    }
}

/// What the old SDK makes of an attribute of an object in a set.
fn or_zero(value: &Value) -> Value {
    match value.ty() {
        _ if !value.is_null() => value.clone(),
        Type::Bool => false.into(),
        Type::Number => 0_i64.into(),
        Type::String => "".into(),
        Type::List(element) => Value::list((*element).clone(), []),
        Type::Set(element) => Value::set((*element).clone(), []),
        _ => value.clone(),
    }
}

fn is_empty(value: &Value) -> bool {
    value.is_null() || value.items().is_some_and(<[_]>::is_empty) || value.entries().is_some_and(<[_]>::is_empty)
}

/// The paths whose change from `prior` to `planned` cannot be made in place.
pub(super) fn replacing_paths(facts: &Facts, block: &BlockSchema, [prior, planned, config]: [&Value; 3]) -> Vec<Path> {
    let mut found = Vec::new();
    for (path, rule) in &facts.replaces {
        let names = Vec::from_iter(path.split('.'));
        let has_default = facts.defaults.contains_key(path);
        let mut search = Search { rule, config, has_default, is_legacy: facts.legacy, found: &mut found };
        search.follow(block, &names, &Path::default(), Some(prior), Some(planned));
    }
    found.sort();
    found.dedup();
    found
}

struct Search<'a> {
    rule: &'a Replaces,
    config: &'a Value,
    has_default: bool,
    is_legacy: bool,
    found: &'a mut Vec<Path>,
}

impl Search<'_> {
    /// Goes down `names` from the objects at `at`. One of them is `None` where a block was added or removed.
    fn follow(&mut self, block: &BlockSchema, names: &[&str], at: &Path, old: Option<&Value>, new: Option<&Value>) {
        // The framework looks only into the blocks that remain.
        let Some((name, rest)) = names.split_first().filter(|_| self.is_legacy || new.is_some()) else { return };
        let (at, is_added) = (at.join(PathStep::Attribute((*name).into())), old.is_none());
        let [old, new] = [old, new].map(|object| object.and_then(|object| object.get(name)).filter(|v| !v.is_null()));
        match block.nested(name) {
            _ if old == new => {}
            _ if new.is_some_and(|new| !new.is_known()) => {
                let is_unset = self.config.at(&at).is_some_and(Value::is_null);
                let allows = |kind| matches!(self.rule, Replaces::Unless(kinds) if kinds.contains(&kind));
                let was_absent = old.is_none_or(|old| self.is_legacy && Move::is_zero(old));
                let is_spared = (is_unset && allows(Move::Unset)) || (was_absent && allows(Move::Set));
                self.found.extend((!is_spared).then_some(at));
            }
            Some(_) if rest.is_empty() && *self.rule != Replaces::Within && block.blocks.contains_key(*name) => {
                let count = |blocks: Option<&Value>| blocks.map_or(0, |blocks| blocks.children().count());
                self.found.extend((count(old) != count(new) && self.applies(old, new)).then_some(at));
            }
            // In a block that is added, even a default of `false` is a new value.
            _ if rest.is_empty() && is_added && self.has_default && *self.rule == Replaces::Always => {
                self.found.push(at)
            }
            _ if rest.is_empty() => self.found.extend(self.applies(old, new).then_some(at)),
            Some(nested) if nested.is_single() => self.follow(&nested.block, rest, &at, old, new),
            // A changed element of a set is a new one, and no path leads into it.
            Some(nested) if nested.nesting == Nesting::Set => self.found.push(at),
            Some(nested) => {
                for (step, _) in old.into_iter().chain(new).flat_map(Value::children) {
                    let [old, new] = [old, new].map(|items| items.and_then(|items| items.child(&step)));
                    self.follow(&nested.block, rest, &at.join(step), old, new);
                }
            }
            None => {}
        }
    }

    fn applies(&self, old: Option<&Value>, new: Option<&Value>) -> bool {
        Move::between(old, new, self.is_legacy).is_some_and(|kind| match self.rule {
            Replaces::Always | Replaces::Within => true,
            Replaces::Unless(harmless) => !harmless.contains(&kind),
            Replaces::UnlessTo(harmless) => {
                let new = new.and_then(|new| serde_json::to_value(json::Plain(new)).ok());
                !harmless.contains(&new.unwrap_or_default())
            }
        })
    }
}
