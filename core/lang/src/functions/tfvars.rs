//! Values as source text and back, for the built-in provider. The layout is OpenTofu's, byte for byte.

use unicode_segmentation::UnicodeSegmentation;
use yuba_value::{Kind, Str, Value, is_identifier, quote};

use crate::eval::Constant;
use crate::syntax::parse_file;
use crate::{Diagnostics, Source, evaluate};

/// An expression for a known value.
pub fn encode_expr(value: &Value) -> String {
    expression(value, 0)
}

/// One argument for each attribute of an object.
pub fn encode_tfvars(value: &Value) -> Result<String, Str> {
    let Kind::Object(fields) = value.kind() else { return Err("the argument must be an object".into()) };
    match fields.iter().find(|(name, _)| !is_identifier(name)) {
        Some((name, _)) => Err(format!("{} cannot be the name of a variable", quote(name)).into()),
        None => Ok(assignments(fields, 0)),
    }
}

/// An object with the arguments of a `.tfvars` file.
pub fn decode_tfvars(text: &str) -> Result<Value, Str> {
    let first = |errors: Diagnostics| -> Str {
        let described = errors.iter().find(|error| error.is_error()).map(|error| match &error.span {
            Some(span) => format!("line {}: {}", span.source.position(span.start).line, error.summary).into(),
            None => error.summary.clone(),
        });
        described.unwrap_or_default()
    };
    let (body, errors) = parse_file(&Source::new("(variables)", text));
    if errors.has_errors() {
        return Err(first(errors));
    }
    if !body.blocks.is_empty() {
        return Err("a variables file has arguments only, and this one has a block".into());
    }
    let values = body
        .attributes
        .iter()
        .map(|attribute| Ok((attribute.name.text.clone(), evaluate(&attribute.value, &Constant)?)));
    values.collect::<Result<Vec<_>, Diagnostics>>().map(Value::object).map_err(first)
}

fn expression(value: &Value, depth: usize) -> String {
    match value.kind() {
        Kind::Null(_) | Kind::Unknown(_) => "null".into(),
        Kind::Bool(truth) => truth.to_string(),
        Kind::Number(number) => number.to_string(),
        Kind::String(text) => quote(text),
        Kind::List(items) | Kind::Set(items) | Kind::Tuple(items) => {
            format!("[{}]", items.iter().map(|item| expression(item, depth)).collect::<Vec<_>>().join(", "))
        }
        Kind::Map(fields) | Kind::Object(fields) if fields.is_empty() => "{}".into(),
        Kind::Map(fields) | Kind::Object(fields) => {
            format!("{{\n{}{}}}", assignments(fields, depth + 1), "  ".repeat(depth))
        }
    }
}

/// The equals signs of neighbouring one-line values line up.
fn assignments(fields: &[(Str, Value)], depth: usize) -> String {
    let key = |name: &str| if is_identifier(name) { name.into() } else { quote(name) };
    let lines: Vec<(String, String)> =
        fields.iter().map(|(name, value)| (key(name), expression(value, depth))).collect();
    let width = |key: &str| key.graphemes(true).count();
    let mut text = String::new();
    for run in lines.chunk_by(|a, b| !a.1.contains('\n') && !b.1.contains('\n')) {
        let widest = run.iter().map(|(key, _)| width(key)).max().unwrap_or(0);
        for (key, value) in run {
            text.extend([&"  ".repeat(depth), key, &" ".repeat(widest - width(key)), " = ", value, "\n"]);
        }
    }
    text
}
