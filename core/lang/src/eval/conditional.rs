//! `condition ? a : b`. Both arms are evaluated, since both decide the type; only the chosen one may fail.

use std::cmp::Ordering;

use yuba_value::{Bound, ConvertError, Kind, Marks, Refinements, Type, Value, convert, unify};

use super::{Faults, Scope, describe, stand_in, value_of};
use crate::syntax::Expr;
use crate::{Diagnostic, Span};

pub(super) fn choose(condition: &Expr, arms: [&Expr; 2], scope: &dyn Scope, faults: &mut Faults) -> Value {
    let mut arm_faults = [Faults::default(), Faults::default()];
    let values = [value_of(arms[0], scope, &mut arm_faults[0]), value_of(arms[1], scope, &mut arm_faults[1])];
    let decider = value_of(condition, scope, faults);
    decide((&decider, &condition.span), &values, arms, arm_faults, faults)
}

fn decide(
    (decider, span): (&Value, &Span),
    values: &[Value; 2],
    arms: [&Expr; 2],
    [then_faults, otherwise_faults]: [Faults; 2],
    faults: &mut Faults,
) -> Value {
    let [then, otherwise] = values;
    let Some(ty) = result_type(then, otherwise) else { return faults.fail(mismatch(values, arms)) };
    let marks = decider.marks() | then.marks() | otherwise.marks();
    if !decider.is_known() {
        return either(then, otherwise, ty, decider).with_marks(marks);
    }
    let chosen = as_condition(decider, span).and_then(|truth| {
        let taken = usize::from(truth.as_bool() == Some(false));
        faults.adopt(if taken == 0 { then_faults } else { otherwise_faults });
        fit(&values[taken], &values[1 - taken], &ty).map_err(|error| {
            Diagnostic::error("The arms of a conditional do not agree")
                .at(&arms[taken].span)
                .detail(format!("This arm does not fit the type that the two share: {error}."))
        })
    });
    match chosen {
        Ok(value) => value.with_marks(marks),
        Err(error) => {
            faults.fail(error);
            stand_in(ty)
        }
    }
}

/// Beside a list or map of undecided element type, OpenTofu takes the parts of an arm as they are, without unifying them.
fn fit(arm: &Value, other: &Value, ty: &Type) -> Result<Value, ConvertError> {
    if ty.element() == Some(&Type::Any) && matches!(other.ty(), Type::List(_) | Type::Map(_)) {
        let mut types = arm.children().map(|(_, part)| part.ty()).filter(|ty| *ty != Type::Any);
        if types.next().is_some_and(|first| types.any(|ty| ty != first)) {
            return Err(ConvertError::new("all elements must have the same type"));
        }
    }
    convert(arm, ty)
}

/// A bool, possibly unknown.
pub(super) fn as_condition(value: &Value, span: &Span) -> Result<Value, Diagnostic> {
    convert(value, &Type::Bool).ok().filter(|truth| !truth.is_null()).ok_or_else(|| {
        let help = match value.ty() {
            _ if value.is_null() => "Give it a fallback: `coalesce(…, false)`.",
            Type::Number => "Compare it: `… != 0`.",
            Type::String => "Compare it: `… != \"\"`.",
            Type::Object(_) => "Compare it: `… != null`.",
            _ => "Test whether it has elements: `length(…) > 0`.",
        };
        Diagnostic::error("Invalid condition")
            .at(span)
            .detail(format!("A condition must be true or false, but this is {}.", describe(value)))
            .help(help)
    })
}

/// A bare `null` takes the type of the other arm. Any other untyped arm leaves the type open.
fn result_type(then: &Value, otherwise: &Value) -> Option<Type> {
    let is_bare_null =
        |arm: &Value| matches!(arm.kind(), Kind::Null(Type::Any)) && Marks::CONCEALED.contains(arm.marks());
    match (then.ty(), otherwise.ty()) {
        (_, ty) if is_bare_null(then) => Some(ty),
        (ty, _) if is_bare_null(otherwise) => Some(ty),
        (Type::Any, _) | (_, Type::Any) => Some(Type::Any),
        (a, b) => unify(&[a, b]),
    }
}

/// What holds whichever arm is taken.
fn either(then: &Value, otherwise: &Value, ty: Type, decider: &Value) -> Value {
    if then.is_null() && otherwise.is_null() {
        return Value::null(ty);
    }
    let (a, b) = (then.range(), otherwise.range());
    let mut refinements = Refinements { not_null: a.not_null && b.not_null, ..Refinements::default() };
    if then.ty() == otherwise.ty() {
        refinements.lower = wider(a.lower, b.lower, Ordering::Less);
        refinements.upper = wider(a.upper, b.upper, Ordering::Greater);
        refinements.min_length = a.min_length.min(b.min_length);
        refinements.max_length = a.max_length.zip(b.max_length).map(|(a, b)| a.max(b));
    }
    Value::refined(ty, refinements, decider.origin().and(&then.origin()).and(&otherwise.origin()))
}

fn wider(a: Option<Bound>, b: Option<Bound>, outward: Ordering) -> Option<Bound> {
    let (a, b) = (a?, b?);
    Some(match a.number.cmp(&b.number) {
        Ordering::Equal => Bound { inclusive: a.inclusive || b.inclusive, ..b },
        order if order == outward => a,
        _ => b,
    })
}

fn mismatch([then, otherwise]: &[Value; 2], arms: [&Expr; 2]) -> Diagnostic {
    let may_name_parts = !(then.deep_marks() | otherwise.deep_marks()).hides_content();
    let (mut a, mut b, mut path) = (then.ty(), otherwise.ty(), String::new());
    while let Some((step, inner_a, inner_b)) = first_clash(&a, &b).filter(|_| may_name_parts) {
        path.push_str(&step);
        (a, b) = (inner_a, inner_b);
    }
    let place = if path.is_empty() { String::new() } else { format!(" at `{path}`") };
    let (first, second) = (a.with_article(), b.with_article());
    let detail = if first == second {
        format!("Both arms are {first}{place}, but they differ in shape and their parts have no type in common.")
    } else {
        format!("The first arm is {first}{place} and the second is {second}, and no type suits both.")
    };
    Diagnostic::error("The arms of a conditional do not agree")
        .at(&arms[0].span.to(&arms[1].span))
        .detail(detail)
        .help("Give both arms the same shape, or use `null` for one of them.")
}

/// The first part that both types have, and in which they cannot be reconciled.
fn first_clash(a: &Type, b: &Type) -> Option<(String, Type, Type)> {
    let clash = |step: String, a: &Type, b: &Type| {
        unify(&[a.clone(), b.clone()]).is_none().then(|| (step, a.clone(), b.clone()))
    };
    match (a, b) {
        (Type::Object(a), Type::Object(b)) => {
            a.attributes().iter().find_map(|(name, ty)| clash(format!(".{name}"), ty, b.get(name)?))
        }
        (Type::Tuple(a), Type::Tuple(b)) => {
            a.iter().zip(b.iter()).enumerate().find_map(|(index, (a, b))| clash(format!("[{index}]"), a, b))
        }
        _ => clash("[*]".into(), a.element()?, b.element()?),
    }
}
