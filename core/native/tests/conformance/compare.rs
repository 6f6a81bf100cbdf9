//! Whether what was seen fits a recording.

use std::collections::BTreeMap;

use serde_json::value::RawValue;
use serde_json::{Value, json};

const VOLATILE: &str = "<differs from run to run>";

/// Keeps the digits of an integer too long for 64 bits, which `serde_json` would round.
pub fn parse(text: &str) -> serde_json::Result<Value> {
    let text = text.trim();
    if text.starts_with('{') {
        let members: BTreeMap<String, &RawValue> = serde_json::from_str(text)?;
        return members.into_iter().map(|(key, member)| Ok((key, parse(member.get())?))).collect();
    }
    if text.starts_with('[') {
        return serde_json::from_str::<Vec<&RawValue>>(text)?.iter().map(|item| parse(item.get())).collect();
    }
    let is_long_integer = text.len() > 18 && text.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit());
    if is_long_integer { Ok(json!({ "integer": text })) } else { serde_json::from_str(text) }
}

/// Fails with the first difference.
pub fn compare(want: &Value, got: &Value, at: &str) -> Result<(), String> {
    let fits = match (want, got) {
        _ if want == VOLATILE => !got.is_null(),
        (Value::Array(want), Value::Array(got)) if at.ends_with("/error_at") => {
            want.is_empty() || want.iter().any(|place| got.contains(place))
        }
        (Value::Object(want), Value::Object(got)) => {
            let missing = Vec::from_iter(want.keys().filter(|key| !got.contains_key(*key)));
            let unexpected = Value::from_iter(got.clone().into_iter().filter(|(key, _)| !want.contains_key(key)));
            if !missing.is_empty() || want.len() != got.len() {
                return Err(format!("{at}: missing {missing:?}, unexpected {unexpected}"));
            }
            return want.iter().try_for_each(|(key, want)| compare(want, &got[key], &format!("{at}/{key}")));
        }
        (Value::Array(want), Value::Array(got)) if want.len() == got.len() => {
            let mut pairs = want.iter().zip(got).enumerate();
            return pairs.try_for_each(|(index, (want, got))| compare(want, got, &format!("{at}/{index}")));
        }
        (Value::Number(want), Value::Number(got)) if want.is_f64() => {
            want.as_f64().zip(got.as_f64()).is_some_and(|(want, got)| (want - got).abs() <= want.abs() * 1e-15)
        }
        _ => want == got,
    };
    if fits { Ok(()) } else { Err(format!("{at}: want {want}, got {got}")) }
}
