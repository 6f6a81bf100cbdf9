//! Coupled attributes: an argument, and the computed sibling that reports what came of it.

use std::collections::BTreeMap;

use yuba_value::{Kind, Path, PathStep, Str, Type, Value};

use crate::BlockSchema;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pair {
    /// The nested blocks or attributes that hold both, outermost first.
    pub within: Vec<Str>,
    pub asked: Str,
    pub actual: Str,
}

/// How the names of a pair relate, best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Naming {
    /// The standard.
    Actual,
    Effective,
    Returned,
    ApiValue,
    Initial,
}

impl Naming {
    const ALL: [Naming; 5] = [Naming::Actual, Naming::Effective, Naming::Returned, Naming::ApiValue, Naming::Initial];

    pub fn pattern(self) -> &'static str {
        match self {
            Naming::Actual => "X_actual",
            Naming::Effective => "effective_X",
            Naming::Returned => "X_returned",
            Naming::ApiValue => "X_api_value",
            Naming::Initial => "initial_X",
        }
    }

    /// What the sibling of the argument `asked` would be called.
    fn sibling(self, asked: &str) -> Option<String> {
        match self {
            Naming::Initial => asked.strip_prefix("initial_").map(String::from),
            _ => Some(self.pattern().replace('X', asked)),
        }
    }
}

impl Pair {
    /// The pairs of a resource type: those that its provider has `declared`, and those that its names give away.
    pub fn all(block: &BlockSchema, declared: &BTreeMap<Str, Str>) -> Vec<Pair> {
        let mut pairs = Vec::from_iter(declared.iter().filter_map(|(asked, actual)| Pair::parse(asked, actual)));
        add_named(block, &[], &mut pairs);
        pairs.sort_by_cached_key(Pair::dotted);
        pairs
    }

    /// From two paths such as `pool.size`. `None` unless they are siblings.
    pub fn parse(asked: &str, actual: &str) -> Option<Pair> {
        let [mut within, mut other] = [asked, actual].map(|path| Vec::from_iter(path.split('.').map(Str::from)));
        let (asked, actual) = (within.pop()?, other.pop()?);
        (within == other && asked != actual).then_some(Pair { within, asked, actual })
    }

    /// The paths that [`Pair::parse`] reads.
    pub fn dotted(&self) -> (Str, Str) {
        let prefix: String = self.within.iter().map(|name| format!("{name}.")).collect();
        (format!("{prefix}{}", self.asked).into(), format!("{prefix}{}", self.actual).into())
    }

    /// `None` for a declared pair that follows no pattern.
    pub fn naming(&self) -> Option<Naming> {
        Naming::ALL.into_iter().find(|naming| naming.sibling(&self.asked).is_some_and(|name| self.actual == *name))
    }

    /// The objects inside a resource's `value` that hold this pair. Those in a set have no path, and are left out.
    pub(crate) fn holders<'v>(&self, block: &BlockSchema, value: &'v Value) -> Vec<(Path, &'v Value)> {
        let (mut block, mut found) = (block, vec![(Path::default(), value)]);
        for name in &self.within {
            let Some(nested) = block.nested(name) else { return Vec::new() };
            block = &nested.block;
            for (path, outer) in std::mem::take(&mut found) {
                let path = path.join(PathStep::Attribute(name.clone()));
                match outer.get(name).filter(|inner| !matches!(inner.kind(), Kind::Set(_))) {
                    Some(inner) if nested.is_single() => found.push((path, inner)),
                    Some(inner) => found.extend(inner.children().map(|(step, item)| (path.join(step), item))),
                    None => {}
                }
            }
        }
        found
    }

    /// The actual values that `planned` leaves as they were, though it changes what is asked for.
    pub(crate) fn stale_paths(&self, block: &BlockSchema, prior: &Value, planned: &Value) -> Vec<Path> {
        let nothing = Value::null(Type::Any);
        let is_stale = |(path, new): &(Path, &Value)| {
            let Some(old) = prior.at(path).filter(|old| !old.is_null() && new.get(&self.actual).is_some()) else {
                return false;
            };
            let is_kept = |name: &str| {
                let [old, new] = [old, *new].map(|object| object.get(name).unwrap_or(&nothing).unmark_deep());
                old.equals(&new).as_bool() == Some(true)
            };
            !is_kept(&self.asked) && is_kept(&self.actual)
        };
        let stale = self.holders(block, planned).into_iter().filter(is_stale);
        stale.map(|(path, _)| path.join(PathStep::Attribute(self.actual.clone()))).collect()
    }
}

fn add_named(block: &BlockSchema, within: &[Str], pairs: &mut Vec<Pair>) {
    let is_outcome = |name: &str| block.attributes.get(name).is_some_and(|it| it.computed && !it.is_configurable());
    for (asked, _) in block.attributes.iter().filter(|(_, attribute)| attribute.is_configurable()) {
        let actual = Naming::ALL.iter().filter_map(|naming| naming.sibling(asked)).find(|name| is_outcome(name));
        let actual = actual.filter(|_| !pairs.iter().any(|pair| pair.within == within && pair.asked == *asked));
        pairs.extend(actual.map(|actual| Pair { within: within.into(), asked: asked.clone(), actual: actual.into() }));
    }
    for (name, nested) in block.names().filter_map(|name| Some((name, block.nested(name)?))) {
        add_named(&nested.block, &[within, std::slice::from_ref(name)].concat(), pairs);
    }
}
