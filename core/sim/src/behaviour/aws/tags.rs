//! `tags_all`: the provider's `default_tags`, overlaid with the resource's own `tags`, less its `ignore_tags`.

use yuba_engine::provider::Problem;
use yuba_value::{Str, Type, Value};

use super::{account, items, texts};
use crate::behaviour::{Behaviour, Call, Draft};

pub(super) struct Tags;

impl Behaviour for Tags {
    fn plan(&self, call: &Call, planned: &mut Draft) {
        match all_tags(call) {
            // Whether an empty `tags_all` is known on create depends on the type, so the pack says.
            Some(all) if call.prior.is_null() && pairs(&all).next().is_none() => {}
            Some(all) => planned.set("tags_all", all),
            None => planned.set_unknown("tags_all"),
        }
    }

    fn apply(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        all_tags(call).into_iter().for_each(|all| object.resolve("tags_all", all));
        Ok(())
    }

    fn read(&self, call: &Call, object: &mut Draft) {
        for name in ["tags", "tags_all"] {
            if let Some(tags) = object.0.get(name).filter(|tags| !tags.is_null()) {
                object.set(name, heeded(call, pairs(tags)));
            }
        }
    }

    /// AWS has one set of tags, so a change to either attribute shows in both.
    fn tampered(&self, before: &Value, object: &mut Draft) {
        let after = object.0.clone();
        let [Some(own), Some(all), Some(new_own), Some(new_all)] =
            [before.get("tags"), before.get("tags_all"), after.get("tags"), after.get("tags_all")]
        else {
            return;
        };
        let is_inherited = |(key, value): &(Str, Value)| own.get(key).is_none() && all.get(key) == Some(value);
        if new_own != own {
            object.set("tags_all", Value::map(Type::String, pairs(all).filter(is_inherited).chain(pairs(new_own))));
        } else if new_all != all {
            object.set("tags", Value::map(Type::String, pairs(new_all).filter(|tag| !is_inherited(tag))));
        }
    }
}

/// `aws_default_tags`
pub(super) fn answer(call: &Call, object: &mut Draft) -> Result<(), Problem> {
    object.resolve("id", account(call.provider, call.config).partition);
    object.resolve("tags", heeded(call, defaults(call)));
    Ok(())
}

/// `None` while any tag is unknown.
fn all_tags(call: &Call) -> Option<Value> {
    let own = call.config.get("tags")?;
    let is_known = own.is_wholly_known() && call.provider.get("default_tags").is_none_or(Value::is_wholly_known);
    is_known.then(|| heeded(call, defaults(call).chain(pairs(own))))
}

fn defaults(call: &Call) -> impl Iterator<Item = (Str, Value)> {
    items(call.provider, "default_tags").iter().filter_map(|block| block.get("tags")).flat_map(pairs)
}

/// Those of `tags` that the provider does not ignore.
fn heeded(call: &Call, tags: impl Iterator<Item = (Str, Value)>) -> Value {
    let is_ignored = |key: &str| {
        items(call.provider, "ignore_tags").iter().any(|block| {
            texts(block, "keys").any(|ignored| ignored == key)
                || texts(block, "key_prefixes").any(|prefix| key.starts_with(prefix))
        })
    };
    Value::map(Type::String, tags.filter(|(key, _)| !is_ignored(key)))
}

fn pairs(tags: &Value) -> impl Iterator<Item = (Str, Value)> {
    tags.entries().unwrap_or_default().iter().filter(|(_, value)| !value.is_null()).cloned()
}
