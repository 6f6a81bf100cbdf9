//! `try` and `can`, which evaluate their own arguments in order to catch errors.

use yuba_value::{Marks, Type, Value};

use super::builtin::{Builtin, Param, Returns};
use super::failure::{Failure, is_past_limit};
use crate::syntax::Expr;
use crate::{Diagnostic, Diagnostics, Scope, Span, evaluate};

/// These entries only run for arguments that are spread with `...`, which are values already.
pub(super) static FUNCTIONS: &[Builtin] = &[
    Builtin {
        name: "can",
        doc: "Tells whether an expression evaluates without an error.",
        example: (r#"can(tonumber("five"))"#, "false"),
        params: &[Param::anything("expression").manual_marks()],
        returns: Returns::BOOL.or_null(),
        run: |args| Ok(can_result(&args[0])),
    },
    Builtin {
        name: "try",
        doc: "Gives the value of the first expression that evaluates without an error.",
        example: (r#"try({ a = 1 }.b, "none")"#, r#""none""#),
        params: &[Param::anything("expressions").manual_marks().repeated()],
        returns: Returns::ANY,
        run: |args| args.first().cloned().map(try_result).ok_or_else(|| Failure::new("needs at least one argument")),
    },
];

type Guard = fn(&[Expr], &dyn Scope, &Span) -> Result<Value, Diagnostics>;

/// A call with a wrong number of arguments is left to the dispatcher to report.
pub(super) fn find(name: &str, argument_count: usize) -> Option<Guard> {
    match (name, argument_count) {
        ("try", 1..) => Some(first_success),
        ("can", 1) => Some(succeeds),
        _ => None,
    }
}

/// Catching a limit of ours, or a failure that is reported elsewhere, would give a value that OpenTofu does not.
fn is_catchable(errors: &Diagnostics) -> bool {
    !errors.is_empty() && !errors.iter().any(is_past_limit)
}

fn first_success(arguments: &[Expr], scope: &dyn Scope, span: &Span) -> Result<Value, Diagnostics> {
    let mut caught = Diagnostics::default();
    for argument in arguments {
        match evaluate(argument, scope) {
            Ok(value) => return Ok(try_result(value)),
            Err(errors) if is_catchable(&errors) => caught.extend(errors.into_iter().take(1)),
            Err(errors) => return Err(errors),
        }
    }
    Err(none_succeeded(caught, span))
}

fn none_succeeded(caught: Diagnostics, span: &Span) -> Diagnostics {
    let error = Diagnostic::error("Error in function call")
        .at(span)
        .detail("Every argument of `try` failed.")
        .help("End the list with a value that cannot fail, such as `null`.");
    let explain = |error: Diagnostic, cause: Diagnostic| match &cause.span {
        Some(place) => error.label(place, if cause.detail.is_empty() { cause.summary } else { cause.detail }),
        None => error,
    };
    caught.into_iter().fold(error, explain).into()
}

fn succeeds(arguments: &[Expr], scope: &dyn Scope, _: &Span) -> Result<Value, Diagnostics> {
    match evaluate(&arguments[0], scope) {
        Ok(value) => Ok(can_result(&value)),
        Err(errors) if is_catchable(&errors) => Ok(false.into()),
        Err(errors) => Err(errors),
    }
}

/// An unknown part may still fail, and then another argument of another type takes over.
fn try_result(value: Value) -> Value {
    if value.is_wholly_known() {
        return value;
    }
    Value::unknown(Type::Any, value.origin()).with_marks(value.deep_marks() & Marks::CONCEALED)
}

fn can_result(value: &Value) -> Value {
    if value.is_wholly_known() { true.into() } else { Value::unknown(Type::Bool, value.origin()) }
}
