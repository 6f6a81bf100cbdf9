//! Arithmetic, comparison and logic.

use yuba_value::{Number, Type, Value, convert};

use super::{Faults, Scope, describe, stand_in, value_of};
use crate::syntax::{BinaryOp, Expr, UnaryOp};
use crate::{Diagnostic, Span};

pub(super) fn unary(operator: UnaryOp, expr: &Expr, scope: &dyn Scope, faults: &mut Faults) -> Value {
    let ty = if operator == UnaryOp::Not { Type::Bool } else { Type::Number };
    let before = faults.count();
    let given = value_of(expr, scope, faults);
    let operand = faults.keep(operand(&given, &ty, &expr.span).and_then(|value| present(value, &ty, &expr.span)));
    match (operand.as_bool(), operand.as_number()) {
        _ if faults.count() > before => stand_in(ty),
        (Some(truth), _) => Value::from(!truth).with_marks(operand.marks()),
        (_, Some(number)) => Value::from(number.neg()).with_marks(operand.marks()),
        // OpenTofu drops the marks of an unknown operand here.
        _ => Value::unknown(ty, operand.origin()).not_null(),
    }
}

pub(super) fn binary(
    operator: BinaryOp,
    sides: [&Expr; 2],
    span: &Span,
    scope: &dyn Scope,
    faults: &mut Faults,
) -> Value {
    let mut side_faults = [Faults::default(), Faults::default()];
    let left = value_of(sides[0], scope, &mut side_faults[0]);
    let right = value_of(sides[1], scope, &mut side_faults[1]);
    combine(operator, [(&left, &sides[0].span), (&right, &sides[1].span)], side_faults, span, faults)
}

/// Apart from [`binary`], so that a long chain of operators takes little stack.
fn combine(
    operator: BinaryOp,
    sides: [(&Value, &Span); 2],
    side_faults: [Faults; 2],
    span: &Span,
    faults: &mut Faults,
) -> Value {
    use BinaryOp::*;
    let (takes, gives) = match operator {
        And | Or => (Type::Bool, Type::Bool),
        Equal | NotEqual => (Type::Any, Type::Bool),
        Less | LessOrEqual | Greater | GreaterOrEqual => (Type::Number, Type::Bool),
        Add | Subtract | Multiply | Divide | Modulo => (Type::Number, Type::Number),
    };
    let before = faults.count();
    let [left, right] = sides.map(|(value, span)| faults.keep(operand(value, &takes, span)));
    let (are_valid, marks) = (faults.count() == before, left.marks() | right.marks());
    let [left_faults, right_faults] = side_faults;
    if are_valid
        && takes == Type::Bool
        && let Some((result, decider)) = short_circuit(operator == Or, &left, &right)
    {
        faults.adopt(if decider == Side::Left { left_faults } else { right_faults });
        return result.with_marks(marks);
    }
    faults.adopt(left_faults);
    faults.adopt(right_faults);
    if faults.count() > before {
        return stand_in(gives).with_marks(marks);
    }
    let result = match operator {
        Equal => return left.equals(&right),
        NotEqual => {
            let equal = left.equals(&right);
            return equal.as_bool().map_or(equal.clone(), |truth| Value::from(!truth).with_marks(equal.marks()));
        }
        _ => present(left, &takes, sides[0].1).and_then(|left| {
            let right = present(right, &takes, sides[1].1)?;
            let known = compute(operator, &left, &right).map_err(|error| error.at(span))?;
            Ok(known.unwrap_or_else(|| Value::unknown(gives.clone(), left.origin().and(&right.origin())).not_null()))
        }),
    };
    let result = faults.keep(result);
    if faults.count() > before { stand_in(gives) } else { result.with_marks(marks) }
}

fn operand(value: &Value, ty: &Type, span: &Span) -> Result<Value, Diagnostic> {
    convert(value, ty).map_err(|_| {
        let error = invalid_operand(value, ty, span);
        match (value.ty(), ty) {
            (Type::String, Type::Number) => error
                .detail("This operator takes a number, and this string does not hold one.")
                .help("To join strings, write \"${a}${b}\"."),
            (Type::String, _) => {
                error.detail("This operator takes a bool, and this string is neither \"true\" nor \"false\".")
            }
            (Type::List(_) | Type::Tuple(_), Type::Number) => error.help("To join lists, use `concat(a, b)`."),
            _ => error,
        }
    })
}

fn present(value: Value, ty: &Type, span: &Span) -> Result<Value, Diagnostic> {
    if value.is_null() { Err(invalid_operand(&value, ty, span)) } else { Ok(value) }
}

fn invalid_operand(value: &Value, ty: &Type, span: &Span) -> Diagnostic {
    Diagnostic::error("Invalid operand").at(span).detail(format!(
        "This operator takes {}, but this is {}.",
        ty.with_article(),
        describe(value)
    ))
}

#[derive(PartialEq)]
enum Side {
    Left,
    Right,
}

/// The result of `&&` or `||` where one side settles it, or may yet. Only that side's errors count.
///
/// `decisive` is true for `||`. As in OpenTofu, null counts as false here.
fn short_circuit(decisive: bool, left: &Value, right: &Value) -> Option<(Value, Side)> {
    let truth = |value: &Value| value.is_known().then(|| value.as_bool() == Some(true));
    let undecided = || Value::unknown(Type::Bool, left.origin().and(&right.origin())).not_null();
    match (truth(left), truth(right)) {
        (Some(truth), _) if truth == decisive => Some((decisive.into(), Side::Left)),
        (_, Some(truth)) if truth == decisive => Some((decisive.into(), Side::Right)),
        (None, _) => Some((undecided(), Side::Left)),
        (_, None) => Some((undecided(), Side::Right)),
        _ => None,
    }
}

/// `None` while the result depends on an unknown.
fn compute(operator: BinaryOp, left: &Value, right: &Value) -> Result<Option<Value>, Diagnostic> {
    use BinaryOp::*;
    let arithmetic: fn(&Number, &Number) -> Option<Number> = match operator {
        Add => Number::add,
        Subtract => Number::sub,
        Multiply => Number::mul,
        Divide => Number::div,
        Modulo => Number::rem,
        Less => return Ok(is_less(left, right).map(Value::from)),
        Greater => return Ok(is_less(right, left).map(Value::from)),
        LessOrEqual => return Ok(is_at_most(left, right).map(Value::from)),
        GreaterOrEqual => return Ok(is_at_most(right, left).map(Value::from)),
        // Neither side of `&&` or `||` was decisive, so they agree. Equality never comes here.
        And | Or | Equal | NotEqual => return Ok(left.as_bool().map(Value::from)),
    };
    let (Some(a), Some(b)) = (left.as_number(), right.as_number()) else { return Ok(None) };
    let result = arithmetic(a, b).ok_or_else(|| {
        Diagnostic::error("Arithmetic has no result")
            .detail("The result is undefined, as that of 0 / 0 is, or lies beyond 1e±20000.")
    })?;
    Ok(Some(result.into()))
}

/// Bounds settle a comparison with an unknown when they do not even touch.
fn is_less(left: &Value, right: &Value) -> Option<bool> {
    if let (Some(a), Some(b)) = (left.as_number(), right.as_number()) {
        return Some(a < b);
    }
    let is_below =
        |a: &Value, b: &Value| a.range().upper.zip(b.range().lower).is_some_and(|(a, b)| a.number < b.number);
    if is_below(left, right) { Some(true) } else { is_below(right, left).then_some(false) }
}

fn is_at_most(left: &Value, right: &Value) -> Option<bool> {
    match (is_less(left, right), left.is_equal(right)) {
        (Some(true), _) | (_, Some(true)) => Some(true),
        (less, equal) => less.and(equal),
    }
}
