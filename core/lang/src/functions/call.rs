//! From a call as it is written to the function that answers it.

use yuba_value::{Marks, Type, Value};

use super::args::{is_sequence, is_untyped_unknown};
use super::failure::Site;
use super::{all, find, first_object, guards};
use crate::eval::budget;
use crate::syntax::{Call, Name};
use crate::{Diagnostic, Diagnostics, Scope, Span, evaluate};

/// Evaluates the arguments of `call`, then the call itself.
pub fn call(call: &Call, scope: &dyn Scope, span: &Span) -> Result<Value, Diagnostics> {
    if scope.world().is_none() {
        return Err(not_allowed(&call.name));
    }
    if !call.expands_last
        && let Some(guard) = guards::find(plain_name(&call.name), call.arguments.len())
    {
        return guard(&call.arguments, scope, span);
    }
    let mut errors = Diagnostics::default();
    let mut arguments = Vec::with_capacity(call.arguments.len());
    let mut has_failed = false;
    for argument in &call.arguments {
        match errors.keep(evaluate(argument, scope)) {
            Some(value) => arguments.push(value),
            None => has_failed = true,
        }
    }
    if has_failed { Err(errors) } else { call_with_values(call, arguments, scope, span) }
}

/// Kept out of `call`, whose stack frame is live while nested arguments are evaluated.
#[inline(never)]
fn call_with_values(
    call: &Call,
    mut arguments: Vec<Value>,
    scope: &dyn Scope,
    span: &Span,
) -> Result<Value, Diagnostics> {
    let name = plain_name(&call.name);
    let builtin = find(name);
    let mut spans: Vec<&Span> = call.arguments.iter().map(|argument| &argument.span).collect();
    if call.expands_last
        && let Some((last, last_span)) = arguments.pop().zip(spans.pop())
    {
        if last.is_null() || !(is_sequence(&last.ty()) || is_untyped_unknown(&last)) {
            return Err(cannot_expand(&last, last_span));
        }
        let Some(items) = last.items() else {
            return Ok(Value::unknown(Type::Any, last.origin()).with_marks(last.marks() - Marks::SENSITIVE));
        };
        arguments.extend(items.iter().map(|item| item.clone().with_marks(last.marks())));
        spans.resize(arguments.len(), last_span);
    }
    if let Some(result) = scope.call(&call.name, &arguments) {
        return result.map_err(|error| error.or_at(Some(span)).into());
    }
    let builtin = builtin.ok_or_else(|| unknown_function(&call.name))?;
    let world = scope.world().ok_or_else(|| not_allowed(&call.name))?;
    budget::check(span)?;
    let result = builtin.call(&arguments, &Site { name, span, argument_spans: &spans }, world);
    result.iter().for_each(budget::note_built);
    if name == "coalesce" { first_object::coalesce(call, &arguments, scope, result) } else { result }
}

fn plain_name(name: &Name) -> &str {
    name.text.strip_prefix("core::").unwrap_or(&name.text)
}

fn not_allowed(name: &Name) -> Diagnostics {
    Diagnostic::error("Function calls not allowed")
        .at(&name.span)
        .detail(format!("This value must be a constant, so it cannot call `{}`.", name.text))
        .help("Write the value out, or compute it in a local value.")
        .into()
}

fn cannot_expand(value: &Value, span: &Span) -> Diagnostics {
    let found = if value.is_null() { "null".into() } else { format!("of type {}", value.ty().friendly_name()) };
    Diagnostic::error("Invalid expanding argument")
        .at(span)
        .detail(format!("`...` spreads a list, set or tuple over the arguments, and this value is {found}."))
        .into()
}

fn unknown_function(name: &Name) -> Diagnostic {
    let error = Diagnostic::error("Call to unknown function")
        .at(&name.span)
        .detail(format!("There is no function named `{}`.", name.text));
    match plain_name(name) {
        "list" => error.help("Write a list as `tolist([…])`."),
        "map" => error.help("Write a map as `tomap({…})`."),
        provider if provider.starts_with("provider::") => {
            error.help("A provider's functions can be called once the module names it in `required_providers`.")
        }
        other => error.suggest(other, all().map(|builtin| builtin.name)),
    }
}
