//! One step of a run.

use serde::{Deserialize, Serialize};
use yuba_engine::{Event, Operation, Stage};
use yuba_value::Value;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EventView {
    pub address: String,
    pub deposed: Option<String>,
    pub operation: Operation,
    pub stage: Stage,
    /// The attribute that best identifies the object, and its value.
    pub id: Option<(String, String)>,
}

pub fn event(event: &Event) -> EventView {
    EventView {
        address: event.address.to_string(),
        deposed: event.deposed.as_ref().map(|key| key.to_string()),
        operation: event.operation,
        stage: event.stage,
        id: event.value.as_deref().and_then(identify),
    }
}

fn identify(object: &Value) -> Option<(String, String)> {
    ["id", "name"].into_iter().find_map(|name| {
        let value = object.get(name).filter(|value| !(object.marks() | value.marks()).hides_content())?;
        Some((name.into(), value.as_str()?.to_string()))
    })
}
