//! Where an apply did less than its plan, which has to assume that every unknown value will differ.

use std::collections::HashMap;

use yuba_engine::{Operation, Stage};
use yuba_report::view::{Action, ChangeView, EventView, Shape, StackView};

/// `events` are those of an apply that ran to its end, each with its unit.
pub fn explain(plan: &StackView, events: &[(String, EventView)]) -> Vec<String> {
    let mut done = HashMap::<_, Vec<Operation>>::new();
    for (unit, event) in events.iter().filter(|(_, event)| event.stage == Stage::Finished) {
        done.entry((unit, &event.address)).or_default().push(event.operation);
    }
    let mut sentences = Vec::new();
    for unit in &plan.units {
        for change in &unit.plan.changes {
            let did = |operation| done.get(&(&unit.path, &change.address)).is_some_and(|all| all.contains(&operation));
            let is_spared_replacement = change.action.is_replace() && !did(Operation::Create);
            let fate = match (is_spared_replacement, did(Operation::Update)) {
                (true, true) => "updated, not replaced",
                (true, false) => "not replaced",
                (false, false) if change.action == Action::Update => "not updated",
                _ => continue,
            };
            let place = if unit.path == "." { String::new() } else { format!(" in {}", unit.path) };
            sentences.push(format!("{}{place} was {fate}: {} turned out unchanged.", change.address, cause(change)));
        }
    }
    sentences
}

fn cause(change: &ChangeView) -> String {
    let fields = if let Shape::Block(fields) = &change.diff.shape { fields.as_slice() } else { &[] };
    let names: Vec<_> = fields.iter().filter(|field| field.diff.forces_replacement).map(|field| &*field.name).collect();
    if names.is_empty() { "what was unknown".into() } else { format!("{}, unknown in the plan,", names.join(" and ")) }
}
