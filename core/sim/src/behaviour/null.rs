//! `hashicorp/null`.

use yuba_engine::provider::Problem;
use yuba_value::Value;

use super::utility::{self, Keepers};
use super::{Behaviour, Call, Draft};
use crate::seed::Seed;

pub(super) fn behaviours(ty: &str) -> Vec<&'static dyn Behaviour> {
    utility::with(match ty {
        "null_resource" | "null_data_source" => &[&Nothing, &Keepers("triggers")],
        _ => &[],
    })
}

struct Nothing;

impl Behaviour for Nothing {
    fn apply(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        object.resolve("id", large_number(call.seed));
        Ok(())
    }

    fn answer(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        object.set("id", "static");
        object.set("random", large_number(call.seed));
        object.resolve("has_computed_default", "default");
        call.config.get("inputs").into_iter().for_each(|inputs| object.set("outputs", inputs.clone()));
        Ok(())
    }
}

fn large_number(seed: Seed) -> Value {
    Value::string((seed.number() >> 1).to_string())
}
