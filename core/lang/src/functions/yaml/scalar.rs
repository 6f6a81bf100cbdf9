//! What a YAML scalar means: YAML 1.2's numbers, with YAML 1.1's booleans and timestamps.

use dashu_int::IBig;
use yuba_value::{Number, Type, Value};

use super::events::{Event, Node};
use crate::functions::dates::{Strictness, parse_moment, rfc3339};
use crate::functions::encodings::from_base64;

pub(super) const STANDARD_TAG: &str = "tag:yaml.org,2002:";

pub(super) fn resolve(node: &Node) -> Result<Value, &'static str> {
    let Event::Scalar { text, is_quoted, .. } = &node.event else { return Err("a scalar is required") };
    let text = text.as_str();
    let tag = match node.tag.strip_prefix(STANDARD_TAG) {
        None if node.tag.is_empty() => "",
        Some("str") => return Ok(text.into()),
        Some("binary") => return from_base64(text).map(|_| text.into()).ok_or("`!!binary` needs Base64"),
        Some(tag @ ("bool" | "int" | "float" | "null" | "timestamp")) => tag,
        _ => return Err("this tag is not supported"),
    };
    if text.is_empty() || text.starts_with(|c: char| c.is_ascii_digit() || "+-.~yYnNtTfFoO".contains(c)) {
        if *is_quoted {
            return Ok(text.into());
        }
        if let Some(value) = keyword(text).or_else(|| is_number(text).then(|| number(text))?) {
            return Ok(value);
        }
    }
    let timestamp = || parse_moment(text, Strictness::Yaml).map(|at| Value::string(rfc3339(&at)));
    match tag {
        "" if matches!(text, ".nan" | ".NaN" | ".NAN") => Err("NaN is not a number here"),
        "" if is_number(text) => Err("a number is too large"),
        "" => Ok(timestamp().unwrap_or_else(|| text.into())),
        "int" | "float" => number(&text.replace('_', "")).ok_or("the tag calls for a number"),
        "timestamp" => timestamp().ok_or("the tag calls for a timestamp"),
        "null" => Ok(Value::null(Type::Any)),
        _ => Err("the tag calls for a bool"),
    }
}

fn keyword(text: &str) -> Option<Value> {
    match text {
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => Some(true.into()),
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => Some(false.into()),
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::null(Type::Any)),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Number::from_f64(f64::INFINITY).map(Value::from),
        "-.inf" | "-.Inf" | "-.INF" => Number::from_f64(f64::NEG_INFINITY).map(Value::from),
        _ => None,
    }
}

fn is_number(text: &str) -> bool {
    let are_digits = |digits: &str, radix| !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix));
    match text.split_at_checked(2) {
        Some(("0o", digits)) => are_digits(digits, 8),
        Some(("0x", digits)) => are_digits(digits, 16),
        _ => text.ends_with(|c: char| c.is_ascii_digit() || c == '.') && text.parse::<f64>().is_ok(),
    }
}

fn number(text: &str) -> Option<Value> {
    let prefixed = || {
        let text = Some(text).filter(|text| text.len() < 100)?.to_ascii_lowercase();
        let (integer, _) = IBig::from_str_with_radix_prefix(&text).ok()?;
        (IBig::from(i64::MIN)..=IBig::from(u64::MAX)).contains(&integer).then(|| Number::from(integer))
    };
    Number::parse(text).or_else(prefixed).map(Value::from)
}
