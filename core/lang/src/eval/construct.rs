//! `[a, b]` and `{ key = value }`.

use std::collections::HashSet;

use yuba_value::{Marks, Origin, Type, Value, convert};

use super::{Faults, Scope, describe, value_of};
use crate::syntax::{Expr, ExprKind, Step, StepKind};
use crate::{Diagnostic, Span, limits};

/// Adds up the weight of a collection while it is built, so that too large a one never exists.
#[derive(Default)]
pub(super) struct Scale(u64);

impl Scale {
    pub fn add(&mut self, value: &Value, span: &Span) -> Result<(), Diagnostic> {
        self.0 = self.0.saturating_add(value.weight());
        limits::check_weight(self.0).map_err(|error| error.at(span))
    }
}

pub(super) fn tuple(items: &[Expr], scope: &dyn Scope, faults: &mut Faults) -> Value {
    let (mut values, mut scale) = (Vec::with_capacity(items.len()), Scale::default());
    for item in items {
        let value = value_of(item, scope, faults);
        if let Err(error) = scale.add(&value, &item.span) {
            return faults.fail(error);
        }
        values.push(value);
    }
    Value::tuple(values)
}

/// Of two equal keys the later wins, except in JSON, where that is an error.
pub(super) fn object(entries: &[(Expr, Expr)], scope: &dyn Scope, faults: &mut Faults) -> Value {
    let (mut attributes, mut scale) = (Vec::with_capacity(entries.len()), Scale::default());
    let (mut marks, mut undecided, mut json_names) = (Marks::empty(), None::<Origin>, HashSet::new());
    for (key_expr, value_expr) in entries {
        let key = written_key(key_expr, scope, faults);
        let value = value_of(value_expr, scope, faults);
        if let Err(error) = scale.add(&value, &value_expr.span).and_then(|()| scale.add(&key, &key_expr.span)) {
            return faults.fail(error);
        }
        marks |= key.marks();
        match key.as_str() {
            Some(name) if matches!(key_expr.kind, ExprKind::JsonString { .. }) && !json_names.insert(name.clone()) => {
                faults.fail(duplicate_property(&key_expr.span));
            }
            Some(name) => attributes.push((name.clone(), value)),
            None => undecided = Some(undecided.unwrap_or_default().and(&key.origin())),
        }
    }
    match undecided {
        Some(origin) => Value::unknown(Type::Any, origin),
        None => Value::object(attributes).with_marks(marks),
    }
}

fn written_key(key: &Expr, scope: &dyn Scope, faults: &mut Faults) -> Value {
    if let ExprKind::Literal(name) = &key.kind
        && name.as_str().is_some()
    {
        return name.clone();
    }
    let is_fixed = |step: &Step| match &step.kind {
        StepKind::Attribute(_) => true,
        StepKind::Index(index) => matches!(index.kind, ExprKind::Literal(_)),
        StepKind::Splat(_) => false,
    };
    if let ExprKind::Access { base, steps } = &key.kind
        && matches!(base.kind, ExprKind::Name(_))
        && steps.iter().all(is_fixed)
    {
        return faults.fail(ambiguous_key(&key.span));
    }
    let before = faults.count();
    let value = value_of(key, scope, faults);
    if faults.count() > before { super::stand_in(Type::Any) } else { faults.keep(as_key(&value, &key.span)) }
}

/// A string, possibly unknown.
pub(super) fn as_key(key: &Value, span: &Span) -> Result<Value, Diagnostic> {
    convert(key, &Type::String).ok().filter(|key| !key.is_null()).ok_or_else(|| {
        Diagnostic::error("Invalid object key")
            .at(span)
            .detail(format!("A key must be a string, but this is {}.", describe(key)))
    })
}

fn ambiguous_key(span: &Span) -> Diagnostic {
    Diagnostic::error("Ambiguous object key")
        .at(span)
        .detail("This could be a reference, or a name with a dot in it.")
        .help("Put it in parentheses to use its value as the key, or in quotes to use it as it is written.")
}

fn duplicate_property(span: &Span) -> Diagnostic {
    Diagnostic::error("Duplicate object key").at(span).detail("This object already has a property of this name.")
}
