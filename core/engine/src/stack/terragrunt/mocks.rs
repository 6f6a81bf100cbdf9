//! When a `dependency` block's `mock_outputs` stand in for the real ones.

use std::collections::BTreeMap;

use yuba_lang::Diagnostic;
use yuba_value::{Type, Value};

use super::settings::Located;
use crate::stack::Upstream;

const ALLOWED: &str = "mock_outputs_allowed_terraform_commands";
const STRATEGY: &str = "mock_outputs_merge_strategy_with_state";

/// A disabled dependency gives its mocks to every command.
pub fn when_disabled(block: &Located) -> Result<Value, Diagnostic> {
    Ok(allowed_for(block, &[])?.unwrap_or_else(|| Value::object([])))
}

/// With `skip_outputs`, mocks that Terragrunt would also apply with are the real values.
pub fn when_skipped(block: &Located, upstream: Upstream) -> Result<Value, Diagnostic> {
    let commands: &[_] = if upstream == Upstream::Planned { &["plan", "apply"] } else { &["plan"] };
    Ok(allowed_for(block, commands)?.unwrap_or_else(|| Value::object([])))
}

/// What the block gives, where the upstream unit has `outputs`.
pub fn over(block: &Located, outputs: &Value, upstream: Upstream) -> Result<Value, Diagnostic> {
    if upstream == Upstream::Planned {
        return Ok(outputs.clone());
    }
    let Some(mocks) = allowed_for(block, &["plan"])? else { return Ok(outputs.clone()) };
    if upstream == Upstream::Mock || outputs.entries().is_some_and(<[_]>::is_empty) {
        return Ok(mocks);
    }
    let strategy = match block.get(STRATEGY) {
        Some(_) => block.choice(STRATEGY, &["no_merge", "shallow", "deep_map_only"])?,
        None if block.flag("mock_outputs_merge_with_state")? == Some(true) => "shallow".into(),
        None => "no_merge".into(),
    };
    Ok(if strategy == "no_merge" { outputs.clone() } else { filled(outputs, &mocks, strategy == "deep_map_only") })
}

/// The mocks, if all of `commands` may use them. An empty list allows any command.
fn allowed_for(block: &Located, commands: &[&str]) -> Result<Option<Value>, Diagnostic> {
    let Some(mocks) = block.get("mock_outputs") else { return Ok(None) };
    let listed = block.get(ALLOWED).map(|list| list.as_type(ALLOWED, &Type::list(Type::String))).transpose()?;
    let listed = listed.as_ref().and_then(Value::items).unwrap_or_default();
    let is_allowed = listed.is_empty() || commands.iter().all(|command| listed.contains(&Value::from(*command)));
    is_allowed.then(|| Ok(mocks.expect_object("mock_outputs")?.value)).transpose()
}

/// `real`, with the keys that only `mocks` has.
fn filled(real: &Value, mocks: &Value, is_deep: bool) -> Value {
    let (Some(entries), Some(mocked)) = (real.entries(), mocks.entries()) else { return real.clone() };
    let mut all: BTreeMap<_, _> = mocked.iter().cloned().collect();
    for (key, value) in entries {
        let mock = mocks.get(key).filter(|_| is_deep);
        all.insert(key.clone(), mock.map_or_else(|| value.clone(), |mock| filled(value, mock, true)));
    }
    Value::object(all).with_marks(real.marks())
}
