//! Values, paths, problems and stored objects, between the engine's form and the wire's.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::value::{RawValue, to_raw_value};
use yuba_engine::provider::{Lease, Problem};
use yuba_lang::{Diagnostic, Severity};
use yuba_value::{ConvertError, Path, PathStep, Type, Value, json, msgpack};

use super::wire::calls::{Complaint, Encoded, Step, Steps, Timestamp};

const WARNING: i32 = 2;

pub fn encode(value: &Value, ty: &Type) -> Result<Encoded, ConvertError> {
    Ok(Encoded { msgpack: msgpack::encode(value, ty)?, json: String::new() })
}

/// No value at all is null.
pub fn decode(encoded: Option<Encoded>, ty: &Type) -> Result<Value, ConvertError> {
    match encoded.unwrap_or_default() {
        Encoded { msgpack, .. } if !msgpack.is_empty() => msgpack::decode(&msgpack, ty),
        Encoded { json, .. } if !json.is_empty() => json::decode(&json, ty),
        _ => Ok(Value::null(ty.clone())),
    }
}

pub fn path(Steps { steps }: Steps) -> Path {
    let step = |Step { attribute, key, index }| {
        (attribute.map(|name| PathStep::Attribute(name.into())))
            .or(key.map(|key| PathStep::Key(key.into())))
            .or(index.and_then(|index| index.try_into().ok()).map(PathStep::Index))
    };
    steps.into_iter().map_while(step).collect()
}

pub fn problems(complaints: Vec<Complaint>) -> Vec<Problem> {
    let problem = |complaint: Complaint| {
        let severity = if complaint.severity == WARNING { Severity::Warning } else { Severity::Error };
        let [summary, detail] = [&complaint.summary, &complaint.detail].map(|text| String::from_utf8_lossy(text));
        let diagnostic = Diagnostic::new(severity, summary.trim_end()).detail(detail.trim_end());
        Problem { diagnostic, path: path(complaint.path.unwrap_or_default()) }
    };
    complaints.into_iter().map(problem).collect()
}

pub fn lease(private: Vec<u8>, renew_at: Option<Timestamp>) -> Lease {
    // Go's zero time, which lies before the epoch, means never.
    let since_epoch = |at: Timestamp| {
        Duration::from_secs(at.seconds.try_into().ok()?).checked_add(Duration::from_nanos(at.nanos.into()))
    };
    Lease { private, renew_at: renew_at.and_then(since_epoch) }
}

/// Stored JSON without the attributes that `ty` lacks: providers drop attributes without raising the schema's version.
/// Numbers keep their digits. `None` where there is nothing to look into, or the JSON has another shape.
pub fn without_lost_attributes(json: &str, ty: &Type) -> Option<Box<RawValue>> {
    let trim = |part: &RawValue, ty: &Type| without_lost_attributes(part.get(), ty).unwrap_or_else(|| part.to_owned());
    let fields = || serde_json::from_str::<BTreeMap<String, &RawValue>>(json).ok();
    let trimmed = match ty {
        Type::List(element) | Type::Set(element) if !element.is_primitive() => {
            let items: Vec<&RawValue> = serde_json::from_str(json).ok()?;
            to_raw_value(&items.into_iter().map(|item| trim(item, element)).collect::<Vec<_>>())
        }
        Type::Map(element) if !element.is_primitive() => {
            let entries = fields()?.into_iter().map(|(key, item)| (key, trim(item, element)));
            to_raw_value(&entries.collect::<BTreeMap<_, _>>())
        }
        Type::Object(object) => {
            let kept = fields()?.into_iter().filter_map(|(name, part)| Some((object.get(&name)?, name, part)));
            to_raw_value(&kept.map(|(ty, name, part)| (name, trim(part, ty))).collect::<BTreeMap<_, _>>())
        }
        _ => return None,
    };
    trimmed.ok()
}
