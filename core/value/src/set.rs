//! The order of a set's elements, and which of them count as duplicates.

use std::cmp::Ordering;
use std::collections::HashSet;

use crate::text::push_printable;
use crate::{Kind, Number, Value};

/// Known elements come first, then unknown ones, then null. Elements that are not wholly known are never merged.
pub(crate) fn arrange(mut items: Vec<Value>) -> Vec<Value> {
    let rank = |item: &Value| (item.is_null(), !item.is_known());
    if items.len() < 2 {
        return items;
    }
    if items.iter().all(|item| item.items().is_none() && item.entries().is_none()) {
        items.sort_by(|a, b| rank(a).cmp(&rank(b)).then_with(|| compare_primitives(a, b)));
        items.dedup_by(|a, b| a.is_known() && a == b);
        return items;
    }
    let mut seen = HashSet::new();
    items.retain(|item| !item.is_wholly_known() || seen.insert(identity(item)));
    items.sort_by_cached_key(|item| (rank(item), outline(item, Number::to_ten_digits)));
    items
}

fn compare_primitives(a: &Value, b: &Value) -> Ordering {
    (a.as_str(), a.as_number(), a.as_bool()).cmp(&(b.as_str(), b.as_number(), b.as_bool()))
}

/// The same text for equal values of one type.
pub(crate) fn identity(value: &Value) -> String {
    outline(value, Number::to_string)
}

/// OpenTofu orders collections and structures within a set by this text.
fn outline(value: &Value, number: fn(&Number) -> String) -> String {
    let mut text = String::new();
    write_outline(&mut text, value, number);
    text
}

fn write_outline(text: &mut String, value: &Value, number: fn(&Number) -> String) {
    let (open, close) = match value.kind() {
        Kind::Unknown(_) => return text.push('?'),
        Kind::Null(_) => return text.push('~'),
        Kind::Bool(truth) => return text.push(if *truth { 'T' } else { 'F' }),
        Kind::Number(value) => return text.push_str(&number(value)),
        Kind::String(value) => return write_string(text, value),
        Kind::List(_) | Kind::Set(_) => ('[', ']'),
        Kind::Map(_) => ('{', '}'),
        Kind::Tuple(_) | Kind::Object(_) => ('<', '>'),
    };
    text.push(open);
    for (step, child) in value.children() {
        if let crate::PathStep::Key(key) = step {
            write_string(text, &key);
            text.push(':');
        }
        write_outline(text, child, number);
        text.push(';');
    }
    text.push(close);
}

fn write_string(text: &mut String, value: &str) {
    text.push('"');
    for character in value.chars() {
        match character {
            '"' | '\\' => text.extend(['\\', character]),
            '\x07'..='\r' => text.extend(['\\', char::from(b"abtnvfr"[character as usize - 7])]),
            _ if character.is_ascii_control() => text.push_str(&format!("\\x{:02x}", u32::from(character))),
            _ => push_printable(text, character),
        }
    }
    text.push('"');
}
