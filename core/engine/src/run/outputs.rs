//! The root module's outputs: how they change, and what the state keeps of them.

use std::collections::BTreeMap;

use yuba_value::{Marks, Stored, Str, Type, Value};

use super::choice::is_same_content;
use crate::walk::unknown_as_null;
use crate::{Action, Config, Goal, OutputChange, Plan, State, StoredOutput};

/// `values` are the outputs that were evaluated. As in OpenTofu, those that are known enter the prior state at once.
pub(super) fn plan_outputs(plan: &mut Plan, config: &Config, values: &BTreeMap<Str, Value>, is_partial: bool) {
    let (state, is_destroy) = (&mut plan.prior_state, plan.options.goal == Goal::Destroy);
    for (name, after) in values {
        let sensitive = config.root().outputs.get(name).is_some_and(|output| output.sensitive);
        let action = match state.outputs.get(name) {
            None if after.is_null() => Action::NoOp,
            None => Action::Create,
            Some(stored) if stored.value.is_null() && after.is_null() => Action::NoOp,
            Some(stored) if stored.sensitive == sensitive && is_same_content(after, &stored.value) => Action::NoOp,
            Some(_) => Action::Update,
        };
        plan.outputs.extend(change(state, name, action, after.clone()).filter(|_| !is_destroy));
        if after.is_wholly_known() {
            store(state, config, name, after);
        }
    }
    let gone = state.outputs.keys().filter(|name| is_destroy || !config.root().outputs.contains_key(*name));
    let deletes = gone.filter_map(|name| change(state, name, Action::Delete, Value::null(Type::Any)));
    plan.outputs.extend(deletes.filter(|_| !is_partial));
}

fn change(state: &State, name: &Str, action: Action, after: Value) -> Option<(Str, OutputChange)> {
    let before = match state.outputs.get(name) {
        Some(stored) if stored.sensitive => stored.value.value().with_marks(Marks::SENSITIVE),
        Some(stored) => stored.value.value(),
        None => Value::null(Type::Any),
    };
    let is_still_null = action == Action::NoOp && after.is_null();
    let after = if is_still_null { Value::null(Type::Any).with_marks(after.marks()) } else { after };
    Some((name.clone(), OutputChange { action, before: Stored::new(before).ok()?, after: Stored::new(after).ok()? }))
}

/// After an apply. An output that the plan knew keeps that value; one that a failure cut off stays as it was.
pub(super) fn apply_outputs(state: &mut State, plan: &Plan, config: &Config, values: &BTreeMap<Str, Value>) {
    for (name, change) in &plan.outputs {
        if change.action == Action::Delete {
            state.outputs.remove(name);
        } else if let Some(value) = values.get(name).filter(|_| !change.after.is_wholly_known()) {
            store(state, config, name, value);
        }
    }
    for (name, value) in
        values.iter().filter(|(name, _)| !plan.outputs.contains_key(*name) && !plan.deferred_outputs.contains(*name))
    {
        store(state, config, name, value);
    }
}

fn store(state: &mut State, config: &Config, name: &Str, value: &Value) {
    let sensitive = config.root().outputs.get(name).is_some_and(|output| output.sensitive);
    match Stored::new(unknown_as_null(&value.unmark_deep())) {
        Ok(known) if !value.is_null() => state.outputs.insert(name.clone(), StoredOutput { value: known, sensitive }),
        _ => state.outputs.remove(name),
    };
}
