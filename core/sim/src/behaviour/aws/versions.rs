//! Objects that count their own edits.

use yuba_engine::provider::Problem;

use crate::behaviour::{Behaviour, Call, Draft, integer, is_true};

pub(super) struct LaunchTemplate;
pub(super) struct Parameter;

impl Behaviour for LaunchTemplate {
    /// Any edit makes a new version, but for those that are about the template as a whole.
    fn plan(&self, call: &Call, planned: &mut Draft) {
        let about_all = ["default_version", "latest_version", "tags", "tags_all", "update_default_version"];
        let mut fields = call.prior.entries().unwrap_or_default().iter();
        if fields.any(|(name, old)| !about_all.contains(&name.as_str()) && planned.0.get(name) != Some(old)) {
            planned.set_unknown("latest_version");
            if is_true(call.config, "update_default_version") {
                planned.set_unknown("default_version");
            }
        }
    }

    fn apply(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        let next = next(call, "latest_version");
        ["latest_version", "default_version"].into_iter().for_each(|name| object.resolve(name, next));
        Ok(())
    }
}

impl Behaviour for Parameter {
    fn plan(&self, call: &Call, planned: &mut Draft) {
        let is_changed = |name: &str| call.prior.get(name).is_some_and(|old| planned.0.get(name) != Some(old));
        if ["value", "value_wo_version"].into_iter().any(is_changed) {
            planned.set_unknown("version");
        }
    }

    fn apply(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        object.resolve("version", next(call, "version"));
        object.resolve("has_value_wo", call.config.get("value_wo").is_some_and(|value| !value.is_null()));
        Ok(())
    }
}

fn next(call: &Call, counter: &str) -> i64 {
    integer(call.prior, counter).unwrap_or(0).saturating_add(1)
}
