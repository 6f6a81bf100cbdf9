//! `tags_all`: the provider's `default_tags`, overlaid with the resource's own `tags`.

use yuba_engine::provider::Problem;
use yuba_value::{Str, Type, Value};

use super::{Behaviour, Call, Draft};

pub(super) struct Tags;

impl Behaviour for Tags {
    fn plan(&self, call: &Call, planned: &mut Draft) {
        match all_tags(call) {
            // The real provider leaves an empty `tags_all` unknown on create.
            Some(all) if call.prior.is_null() && pairs(&all).next().is_none() => planned.set_unknown("tags_all"),
            Some(all) => planned.set("tags_all", all),
            None => planned.set_unknown("tags_all"),
        }
    }

    fn apply(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        all_tags(call).into_iter().for_each(|all| object.resolve("tags_all", all));
        Ok(())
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

/// `None` while any tag is unknown.
fn all_tags(call: &Call) -> Option<Value> {
    let (blocks, own) = (call.provider.get("default_tags"), call.config.get("tags")?);
    let defaults = blocks.and_then(Value::items).unwrap_or_default().iter().filter_map(|block| block.get("tags"));
    let is_known = own.is_wholly_known() && blocks.is_none_or(Value::is_wholly_known);
    is_known.then(|| Value::map(Type::String, defaults.chain([own]).flat_map(pairs)))
}

fn pairs(tags: &Value) -> impl Iterator<Item = (Str, Value)> {
    tags.entries().unwrap_or_default().iter().filter(|(_, value)| !value.is_null()).cloned()
}
