//! `random_integer` and `random_shuffle`. With a `seed`, they choose what the real provider does.

use yuba_engine::provider::Problem;
use yuba_value::{Type, Value};

use super::count;
use super::go_random::GoRandom;
use crate::behaviour::utility::{invalid, invalid_id, is_unset};
use crate::behaviour::{Behaviour, Call, Draft, integer, text};

pub(super) struct Integer;
pub(super) struct Shuffle;

fn source(call: &Call) -> GoRandom {
    match text(call.config, "seed").filter(|seed| !seed.is_empty()) {
        Some(seed) => GoRandom::from_text(seed),
        None => GoRandom::unrelated(call.seed),
    }
}

impl Behaviour for Integer {
    fn apply(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        let (Some(min), Some(max)) = (integer(&object.0, "min"), integer(&object.0, "max")) else { return Ok(()) };
        if min > max {
            return Err(invalid("`min` is greater than `max`.").into());
        }
        let size = max.checked_sub(min).and_then(|span| span.checked_add(1));
        let size = size.ok_or_else(|| invalid("`min` and `max` are too far apart for 64 bits."))?;
        let result = min + source(call).below(size as u64) as i64;
        object.resolve("result", result);
        object.resolve("id", Value::string(result.to_string()));
        Ok(())
    }

    fn import(&self, _call: &Call, id: &str, object: &mut Draft) -> Option<Result<(), Problem>> {
        let parts = Vec::from_iter(id.split(','));
        let numbers: Option<Vec<i64>> = parts.iter().take(3).map(|part| part.parse().ok()).collect();
        let (Some(&[result, min, max]), [first, _, _, seed @ ..], ..=4) = (numbers.as_deref(), &parts[..], parts.len())
        else {
            return Some(Err(invalid_id("`RESULT,MIN,MAX` or `RESULT,MIN,MAX,SEED`")));
        };
        [("result", result), ("min", min), ("max", max)].into_iter().for_each(|(name, n)| object.set(name, n));
        object.set("id", *first);
        seed.iter().for_each(|seed| object.set("seed", *seed));
        Some(Ok(()))
    }
}

impl Behaviour for Shuffle {
    fn apply(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        let input = call.config.get("input").and_then(Value::items).unwrap_or_default();
        let wanted = match input.len() {
            length if length == 0 || is_unset(call.config, "result_count") => length,
            _ => count(call.config, "result_count")?,
        };
        let mut source = source(call);
        let order = std::iter::repeat_with(|| source.permutation(input.len())).flatten().take(wanted);
        object.resolve("result", Value::list(Type::String, order.filter_map(|index| input.get(index).cloned())));
        object.resolve("id", "-");
        Ok(())
    }
}
