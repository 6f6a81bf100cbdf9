//! A value as `console` and `output` print it: an expression that gives the same value and type.

use yuba_value::{Kind, Marks, Type, Value, quote};

pub fn value(value: &Value) -> String {
    let mut text = String::new();
    write(value, 0, &mut text);
    text
}

/// The caller has checked the marks.
pub(super) fn primitive(value: &Value) -> String {
    match value.kind() {
        Kind::Bool(truth) => truth.to_string(),
        Kind::Number(number) => number.to_string(),
        Kind::String(text) => quote(text),
        _ => "null".into(),
    }
}

/// On one line, for a sentence.
pub(super) fn inline(value: &Value) -> String {
    if let Some(words) = withheld(value) {
        return words.into();
    }
    match (value.items(), value.entries()) {
        (Some(items), _) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        (_, Some(entries)) => {
            let entries = entries.iter().map(|(key, value)| format!("{} = {}", quote(key), inline(value)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
        _ => primitive(value),
    }
}

fn withheld(value: &Value) -> Option<&'static str> {
    match value.marks() {
        Marks::EPHEMERAL => Some("(ephemeral value)"),
        marks if marks.hides_content() => Some("(sensitive value)"),
        _ => (!value.is_known()).then_some("(known after apply)"),
    }
}

fn write(value: &Value, indent: usize, out: &mut String) {
    if let Some(words) = withheld(value) {
        return out.push_str(words);
    }
    let (open, close) = match value.kind() {
        Kind::Null(ty) => return out.push_str(&null(ty)),
        Kind::String(text) if text.contains('\n') => return heredoc(text, indent, out),
        Kind::List(_) => ("tolist([", "])"),
        Kind::Set(_) => ("toset([", "])"),
        Kind::Tuple(_) => ("[", "]"),
        Kind::Map(_) => ("tomap({", "})"),
        Kind::Object(_) => ("{", "}"),
        _ => return out.push_str(&primitive(value)),
    };
    out.push_str(open);
    for item in value.items().unwrap_or_default() {
        new_line(indent + 2, out);
        write(item, indent + 2, out);
        out.push(',');
    }
    for (key, entry) in value.entries().unwrap_or_default() {
        new_line(indent + 2, out);
        out.push_str(&quote(key));
        out.push_str(" = ");
        write(entry, indent + 2, out);
    }
    if value.children().next().is_some() {
        new_line(indent, out);
    }
    out.push_str(close);
}

fn new_line(indent: usize, out: &mut String) {
    out.push('\n');
    out.extend(std::iter::repeat_n(' ', indent));
}

fn null(ty: &Type) -> String {
    match ty {
        Type::Any => "null".into(),
        Type::Bool | Type::Number | Type::String => format!("to{ty}(null)"),
        Type::List(element) => format!("tolist(null) /* of {} */", element.friendly_name()),
        Type::Set(element) => format!("toset(null) /* of {} */", element.friendly_name()),
        Type::Map(element) => format!("tomap(null) /* of {} */", element.friendly_name()),
        Type::Tuple(_) | Type::Object(_) => format!("null /* {} */", ty.friendly_name()),
    }
}

fn heredoc(text: &str, indent: usize, out: &mut String) {
    let is_marker = |line: &&str| line.strip_prefix("EOT").is_some_and(|rest| rest.bytes().all(|byte| byte == b'_'));
    let longest = text.split('\n').map(str::trim).filter(is_marker).max_by_key(|line| line.len());
    let marker = longest.map_or_else(|| "EOT".into(), |line| format!("{line}_"));
    out.push_str(if indent == 0 { "<<" } else { "<<-" });
    out.push_str(&marker);
    for line in text.split('\n').chain([marker.as_str()]) {
        new_line(indent, out);
        out.push_str(&crate::text::printable(line));
    }
}
