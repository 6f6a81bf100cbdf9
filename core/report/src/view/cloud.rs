//! What the simulated cloud holds, apart from any statefile.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use yuba_engine::Schema;
use yuba_value::Value;

use super::InstanceView;
use super::compare::Cursor;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CloudView {
    /// By unit, type and address.
    pub objects: Vec<ObjectView>,
    /// Where the next operation will fail: `ADDRESS`, or `UNIT:ADDRESS`.
    pub failures: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ObjectView {
    pub unit: String,
    pub ty: String,
    pub instance: InstanceView,
    /// A short hash of each write-only value, by path.
    pub fingerprints: BTreeMap<String, String>,
    pub is_in_a_state: bool,
    /// Of the objects that were made for its address.
    pub is_newest: bool,
}

/// An object of the type `ty`, whose attributes carry their marks.
pub fn object(ty: &str, address: &str, content: Option<&(Value, Schema)>) -> InstanceView {
    let cursor = Cursor::new(&[], &[], &|_| Vec::new());
    let body = content.map(|(value, schema)| cursor.body(value, value, Some(&schema.block)));
    InstanceView {
        address: address.into(),
        header: ty.into(),
        deposed: None,
        is_tainted: false,
        body,
        write_only: Vec::new(),
    }
}
