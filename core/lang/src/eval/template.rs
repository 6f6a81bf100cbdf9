//! Joining the parts of a string template.

use yuba_value::{Marks, Origin, Refinements, Str, Type, Value, convert, safe_prefix};

use super::{Faults, Scope, budget, describe, value_of};
use crate::syntax::Expr;
use crate::{Diagnostic, Span, limits};

/// How much of the text before an unknown part is remembered as its prefix.
const MOST_PREFIX_BYTES: usize = 128;

pub(super) fn concatenate(parts: &[Expr], scope: &dyn Scope, faults: &mut Faults) -> Value {
    let (mut text, mut marks, mut undecided) = (Str::new(), Marks::empty(), None::<Origin>);
    for part in parts {
        let value = value_of(part, scope, faults);
        marks |= value.marks();
        if !value.is_known() {
            undecided = Some(undecided.unwrap_or_default().and(&value.origin()));
            continue;
        }
        let mut after_unknown = Str::new();
        if let Err(error) = append(if undecided.is_none() { &mut text } else { &mut after_unknown }, &value, &part.span)
        {
            faults.fail(error);
        }
    }
    let Some(origin) = undecided else { return Value::string(text).with_marks(marks) };
    let prefix = safe_prefix(&text[..text.floor_char_boundary(MOST_PREFIX_BYTES)]);
    let refinements = Refinements { not_null: true, prefix, ..Refinements::default() };
    Value::refined(Type::String, refinements, origin).with_marks(marks)
}

/// `%{ for }`. As in OpenTofu, an unknown result has no refinements, and only the marks of the loop itself.
pub(super) fn join(parts: &Expr, scope: &dyn Scope, faults: &mut Faults) -> Value {
    let tuple = value_of(parts, scope, faults);
    if !tuple.is_wholly_known() {
        let marks = if tuple.is_known() { tuple.marks() } else { Marks::empty() };
        return Value::unknown(Type::String, tuple.origin()).with_marks(marks);
    }
    let mut text = Str::new();
    if let Err(error) = tuple.children().try_for_each(|(_, item)| append(&mut text, item, &parts.span)) {
        faults.fail(error);
    }
    Value::string(text).with_marks(tuple.deep_marks())
}

fn append(text: &mut Str, value: &Value, span: &Span) -> Result<(), Diagnostic> {
    let converted = convert(value, &Type::String).ok();
    let part = converted.as_ref().and_then(Value::as_str).ok_or_else(|| not_text(value, span))?;
    budget::check(span)?;
    budget::note_built(value);
    limits::check_weight(text.len() as u64 + part.len() as u64).map_err(|error| error.at(span))?;
    text.push_str(part);
    Ok(())
}

fn not_text(value: &Value, span: &Span) -> Diagnostic {
    let help = match value.kind() {
        yuba_value::Kind::Null(_) => "Give it a fallback: `… == null ? \"\" : …`.",
        _ if value.items().is_some() => "Use `join(\", \", …)` or `jsonencode(…)`.",
        _ => "Pick one of its parts, or use `jsonencode(…)`.",
    };
    Diagnostic::error("Cannot put this value in a string")
        .at(span)
        .detail(format!("A template takes strings, numbers and bools, but this is {}.", describe(value)))
        .help(help)
}
