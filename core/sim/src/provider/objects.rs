//! How a provider's values become objects in the cloud, and come back.

use std::collections::BTreeMap;

use serde_json::value::RawValue;
use yuba_engine::BlockSchema;
use yuba_lang::Diagnostic;
use yuba_value::{PathStep, Str, Value, format_str, json};

use crate::cloud::file_key;
use crate::seed::Seed;

/// Enough to see that a secret changed, and too little to single out what it is.
const FINGERPRINT_DIGITS: usize = 6;

/// The cloud's key for an object: as in a real one, its type, region and id.
/// An object without a unique id keeps a made-up one in its private bytes, and a file its whole key.
pub(super) fn key(ty: &str, object: &Value, private: &[u8]) -> Str {
    let text = |name| object.get(name).and_then(Value::as_str).map(Str::as_str);
    let made_up = String::from_utf8_lossy(private);
    if made_up.starts_with(file_key("").as_str()) {
        return made_up.as_ref().into();
    }
    let id = if made_up.is_empty() { text("id").unwrap_or_default() } else { &made_up };
    key_of(ty, text("region").unwrap_or_default(), id)
}

pub(crate) fn key_of(ty: &str, region: &str, id: &str) -> Str {
    format_str!("{ty}/{region}/{id}")
}

/// Attributes that the schema has lost are dropped, and those that it has gained are empty.
pub(super) fn decode(block: &BlockSchema, attributes: &str) -> Result<Value, Diagnostic> {
    let unreadable = |cause: String| {
        Diagnostic::error("Cannot read a stored object")
            .detail(format!("Its attributes do not fit the simulated provider's schema: {cause}."))
    };
    if let Ok(value) = json::decode(attributes, block.ty()) {
        return Ok(with_empty_blocks(block, &value));
    }
    let mut fields: BTreeMap<Str, &RawValue> =
        serde_json::from_str(attributes).map_err(|_| unreadable("they are not a JSON object".into()))?;
    fields.retain(|name, _| block.attributes.contains_key(name) || block.blocks.contains_key(name));
    let kept = serde_json::to_string(&fields).map_err(|error| unreadable(error.to_string()))?;
    let value = json::decode(&kept, block.ty()).map_err(|error| unreadable(error.to_string()))?;
    Ok(with_empty_blocks(block, &value))
}

fn with_empty_blocks(block: &BlockSchema, object: &Value) -> Value {
    object.map_children(|step, value| {
        let (PathStep::Attribute(name) | PathStep::Key(name)) = step else { return value.clone() };
        match block.blocks.get(&name) {
            Some(nested) if value.is_null() => nested.empty_value(),
            Some(nested) => nested.map_objects(value, |item| with_empty_blocks(&nested.block, item)),
            None => value.clone(),
        }
    })
}

pub(super) fn encode(block: &BlockSchema, object: &Value) -> Result<String, Diagnostic> {
    json::encode(&block.null_write_only(object), block.ty())
        .map_err(|error| Diagnostic::error("Cannot store a simulated object").detail(format!("{error}.")))
}

/// Of the write-only values that this operation sends.
/// As with real providers, one that has a `_version` partner is only sent when that changes.
pub(super) fn fingerprints(block: &BlockSchema, config: &Value, prior: &Value, seed: Seed) -> Vec<(String, String)> {
    let is_sent = |steps: &[PathStep]| {
        let Some((PathStep::Attribute(name), parent)) = steps.split_last() else { return true };
        let partner = parent.iter().cloned().chain([PathStep::Attribute(format_str!("{name}_version"))]).collect();
        config.at(&partner).is_none_or(|version| prior.at(&partner) != Some(version))
    };
    let sent = block.write_only_paths(config).into_iter().filter(|path| is_sent(path.steps()));
    sent.filter_map(|path| {
        let secret = json::to_string(config.at(&path)?).ok()?;
        Some((path.to_string().trim_start_matches('.').into(), seed.of(secret).hex(FINGERPRINT_DIGITS)))
    })
    .collect()
}
