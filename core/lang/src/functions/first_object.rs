//! `coalesce` over objects that may not exist. OpenTofu first converts the arguments to one type, which fails for
//! objects of different shapes, or passes over the very object that was asked for.

use yuba_value::{Marks, Type, Value};

use crate::eval::named_object;
use crate::syntax::Call;
use crate::{Diagnostics, Scope};

/// Amends `ordinary`, the answer of the built-in function, if an argument directly names an object of the scope.
pub(super) fn coalesce(
    call: &Call,
    arguments: &[Value],
    scope: &dyn Scope,
    ordinary: Result<Value, Diagnostics>,
) -> Result<Value, Diagnostics> {
    let is_named = call.arguments.iter().any(|argument| named_object(argument, scope).is_some());
    let Some(first) = is_named.then(|| first_object(arguments)).flatten() else { return ordinary };
    if ordinary.as_ref() == Ok(&first) || scope.accepts_shorthand(&call.name) { Ok(first) } else { ordinary }
}

/// `None` unless all could be objects, and one is not null.
fn first_object(arguments: &[Value]) -> Option<Value> {
    if !arguments.iter().all(|argument| matches!(argument.ty(), Type::Object(_) | Type::Map(_) | Type::Any)) {
        return None;
    }
    let index = arguments.iter().position(|argument| !argument.is_null())?;
    // The result tells that the earlier ones are null, so it takes their marks.
    let marks = arguments[..=index].iter().fold(Marks::empty(), |marks, argument| marks | argument.marks());
    let first = &arguments[index];
    let may_be_null = first.as_unknown().is_some_and(|unknown| !unknown.refinements.not_null);
    Some(if may_be_null { Value::unknown(Type::Any, first.origin()) } else { first.clone() }.with_marks(marks))
}
