//! One entry of `policies`.

use serde_json::{Value, json};
use yuba_engine::Verdict;

pub(super) fn verdict(verdict: &Verdict) -> Value {
    let mut entry = json!({ "name": verdict.name, "address": verdict.address.to_string(), "status": verdict.status });
    if let Some(key) = &verdict.deposed {
        entry["deposed"] = json!(key);
    }
    entry
}
