//! Evaluating expressions.
//!
//! An expression that fails still yields a stand-in of the best type known. A conditional needs it: the arm that is
//! not taken may fail, and still has a say in the type of the result.

mod access;
pub(crate) mod budget;
mod conditional;
mod constraint;
mod construct;
mod defaults;
mod faults;
mod loops;
mod operators;
mod scope;
mod template;

use yuba_value::{Origin, Type, Value};

pub use constraint::Constraint;
pub use scope::{Bindings, Constant, Existence, Machine, Scope, World, named_object};

use crate::syntax::{Expr, ExprKind, Step};
use crate::{Diagnostic, Diagnostics, Span, functions, limits};
use faults::Faults;

pub fn evaluate(expr: &Expr, scope: &dyn Scope) -> Result<Value, Diagnostics> {
    Faults::collect(|faults| value_of(expr, scope, faults))
}

/// Follows attributes, indexes and splats from `value`. The scope serves the index expressions.
pub fn access(value: Value, steps: &[Step], scope: &dyn Scope) -> Result<Value, Diagnostics> {
    Faults::collect(|faults| access::follow(value, steps, scope, faults))
}

fn value_of(expr: &Expr, scope: &dyn Scope, faults: &mut Faults) -> Value {
    let span = &expr.span;
    let built = match &expr.kind {
        ExprKind::Literal(value) => return value.clone(),
        ExprKind::Name(name) => return reference(name, span, &[], scope, faults),
        ExprKind::Parens(inner) | ExprKind::Interpolation(inner) | ExprKind::JsonString { template: inner, .. } => {
            return value_of(inner, scope, faults);
        }
        ExprKind::Access { base, steps } => return access_from(base, steps, scope, faults),
        ExprKind::Invalid(error) => return faults.fail(Diagnostic::clone(error)),
        ExprKind::Call(call) => faults.keep(functions::call(call, scope, span)),
        ExprKind::Tuple(items) => construct::tuple(items, scope, faults),
        ExprKind::Object(entries) => construct::object(entries, scope, faults),
        ExprKind::Unary(operator, operand) => operators::unary(*operator, operand, scope, faults),
        ExprKind::Binary(operator, left, right) => operators::binary(*operator, [left, right], span, scope, faults),
        ExprKind::Conditional { condition, then, otherwise } => {
            conditional::choose(condition, [then, otherwise], scope, faults)
        }
        ExprKind::For(each) => loops::repeat(each, span, scope, faults),
        ExprKind::Template(parts) => template::concatenate(parts, scope, faults),
        ExprKind::Join(parts) => template::join(parts, scope, faults),
    };
    within_limits(built, span, faults)
}

fn access_from(base: &Expr, steps: &[Step], scope: &dyn Scope, faults: &mut Faults) -> Value {
    if let ExprKind::Name(name) = &base.kind {
        return reference(name, &base.span, steps, scope, faults);
    }
    let base = value_of(base, scope, faults);
    access::follow(base, steps, scope, faults)
}

fn reference(name: &str, span: &Span, steps: &[Step], scope: &dyn Scope, faults: &mut Faults) -> Value {
    match scope.lookup(name, span, steps) {
        Ok((value, taken)) => access::follow(value, steps.get(taken..).unwrap_or_default(), scope, faults),
        Err(errors) => faults.fail(errors),
    }
}

fn within_limits(value: Value, span: &Span, faults: &mut Faults) -> Value {
    match limits::check(&value) {
        Ok(()) => value,
        Err(error) => faults.fail(error.at(span)),
    }
}

/// What takes the place of a value that could not be computed.
fn stand_in(ty: Type) -> Value {
    Value::unknown(ty, Origin::default())
}

/// `null`, `a string`, `a list of number`: what a message may say of any value, sensitive or not.
fn describe(value: &Value) -> String {
    if value.is_null() { "null".into() } else { value.ty().with_article() }
}
