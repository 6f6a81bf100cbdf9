//! The shape of OpenTofu's statefile, version 4.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use yuba_value::{Path, PathStep, Stored, Str, Type, json};

use crate::{Check, CheckKind, CheckedInstance, Key, Status};

/// Why a statefile cannot be read or written.
pub(super) type Failure = Box<dyn std::error::Error>;

/// `I` is an [`Instance`], or its finished JSON.
#[derive(Serialize, Deserialize)]
pub(super) struct File<I> {
    pub version: u64,
    #[serde(default)]
    pub terraform_version: Str,
    #[serde(default)]
    pub serial: u64,
    #[serde(default)]
    pub lineage: Str,
    pub outputs: Option<BTreeMap<Str, TypedValue>>,
    pub resources: Option<Vec<Resource<I>>>,
    pub check_results: Option<Vec<CheckResult>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct TypedValue {
    pub value: Box<RawValue>,
    #[serde(rename = "type")]
    pub ty: Box<RawValue>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub sensitive: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Resource<I> {
    #[serde(default, skip_serializing_if = "is_default")]
    pub module: Str,
    pub mode: Str,
    #[serde(rename = "type")]
    pub ty: Str,
    pub name: Str,
    #[serde(default, skip_serializing_if = "is_default")]
    pub provider: Str,
    pub instances: Option<Vec<I>>,
}

/// `D` is the text of a dependency.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, bound(deserialize = "D: Default + Deserialize<'de>"))]
pub(super) struct Instance<'a, D> {
    #[serde(skip_serializing_if = "is_default")]
    pub index_key: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "is_default")]
    pub status: Str,
    #[serde(skip_serializing_if = "is_default")]
    pub deposed: Option<Str>,
    #[serde(skip_serializing_if = "is_default")]
    pub provider: Option<Str>,
    pub schema_version: u64,
    #[serde(borrow)]
    pub attributes: Option<&'a RawValue>,
    pub sensitive_attributes: Option<Vec<Vec<Step>>>,
    #[serde(skip_serializing_if = "is_default")]
    pub private: Cow<'a, str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub dependencies: Vec<D>,
    #[serde(skip_serializing_if = "is_default")]
    pub create_before_destroy: bool,
    /// Yuba's own. OpenTofu reads past it, and leaves it out when it writes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ignore_drift: Option<Box<RawValue>>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", content = "value", rename_all = "snake_case")]
pub(super) enum Step {
    GetAttr(Str),
    Index { value: serde_json::Value, r#type: serde_json::Value },
}

#[derive(Serialize, Deserialize)]
pub(super) struct CheckResult {
    object_kind: CheckKind,
    config_addr: Str,
    status: Status,
    objects: Option<Vec<CheckObject>>,
}

#[derive(Serialize, Deserialize)]
struct CheckObject {
    object_addr: Str,
    status: Status,
    #[serde(default, skip_serializing_if = "is_default")]
    failure_messages: Vec<Str>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl TypedValue {
    pub(super) fn decode(&self) -> Result<Stored, Failure> {
        let ty = Type::from_json(self.ty.get()).map_err(|_| "a type is invalid")?;
        let value = json::decode(self.value.get(), &ty).map_err(|_| "a value does not have its stated type")?;
        Ok(Stored::new(value).map_err(|_| "a value is ephemeral")?)
    }

    pub(super) fn encode(value: &Stored) -> Result<TypedValue, Failure> {
        let text = json::encode(value, &value.ty()).map_err(|why| why.to_string())?;
        Ok(TypedValue {
            value: RawValue::from_string(text)?,
            ty: serde_json::value::to_raw_value(&value.ty())?,
            sensitive: false,
        })
    }
}

pub(super) fn read_key(key: &serde_json::Value) -> Option<Key> {
    key.as_str().map(|name| Key::Name(name.into())).or_else(|| Some(Key::Index(key.as_u64()?.try_into().ok()?)))
}

pub(super) fn write_key(key: &Key) -> Option<serde_json::Value> {
    match key {
        Key::Single | Key::Unknown => None,
        Key::Index(index) => Some((*index).into()),
        Key::Name(name) => Some(name.as_str().into()),
    }
}

/// A path into a set ends at the set, where the marks of its elements sit.
pub(super) fn read_paths(paths: Vec<Vec<Step>>) -> Vec<Path> {
    let step = |step| match step {
        Step::GetAttr(name) => Some(PathStep::Attribute(name)),
        Step::Index { value, .. } => match read_key(&value)? {
            Key::Index(index) => Some(PathStep::Index(index)),
            Key::Name(key) => Some(PathStep::Key(key)),
            Key::Single | Key::Unknown => None,
        },
    };
    paths.into_iter().map(|steps| steps.into_iter().map_while(step).collect()).collect()
}

pub(super) fn write_paths(paths: &[Path]) -> Vec<Vec<Step>> {
    let step = |step: &PathStep| match step {
        PathStep::Attribute(name) => Step::GetAttr(name.clone()),
        PathStep::Key(key) => Step::Index { value: key.as_str().into(), r#type: "string".into() },
        PathStep::Index(index) => Step::Index { value: (*index).into(), r#type: "number".into() },
    };
    paths.iter().map(|path| path.steps().iter().map(step).collect()).collect()
}

impl From<CheckResult> for Check {
    fn from(CheckResult { object_kind, config_addr, status, objects }: CheckResult) -> Check {
        let instances = objects.unwrap_or_default().into_iter().map(|object| CheckedInstance {
            address: object.object_addr,
            status: object.status,
            failures: object.failure_messages,
        });
        Check { kind: object_kind, address: config_addr, status, instances: instances.collect() }
    }
}

impl From<&Check> for CheckResult {
    fn from(check: &Check) -> CheckResult {
        let objects = check.instances.iter().cloned().map(|CheckedInstance { address, status, failures }| {
            CheckObject { object_addr: address, status, failure_messages: failures }
        });
        let objects = Some(objects.collect()).filter(|objects: &Vec<_>| !objects.is_empty());
        CheckResult { object_kind: check.kind, config_addr: check.address.clone(), status: check.status, objects }
    }
}
