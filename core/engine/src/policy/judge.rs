//! Evaluates one rule for one change.

use std::time::Duration;

use yuba_lang::eval::{World, access};
use yuba_lang::syntax::{Expr, Name, Step};
use yuba_lang::{Diagnostic, Diagnostics, Scope, Span, evaluate};
use yuba_value::{Origin, Str, Type, Value, convert};

use crate::config::Policy;
use crate::reference::literal_step;
use crate::{Change, Context};

pub(crate) enum Finding {
    Pass,
    Undecided(Origin),
    /// With the message. A condition that cannot be evaluated fails too.
    Fail(Str, Diagnostics),
}

pub(crate) struct Judge<'a> {
    world: World<'a>,
}

impl<'a> Judge<'a> {
    pub fn new(context: &'a Context, planned_at: Option<Duration>, is_applying: bool) -> Judge<'a> {
        Judge { world: World { folder: &context.folder, machine: &*context.machine, planned_at, is_applying } }
    }

    /// `after` stands in for the change's own, of which more may be known by now.
    pub fn judge(&self, policy: &Policy, change: &Change, after: Value) -> Finding {
        let address = Str::from(change.address.to_string());
        let actions = Value::tuple(change.action.names().iter().map(|&name| Value::string(name)));
        let scope = self.scope([Value::string(address.clone()), actions, change.before.value(), after]);
        let (message, errors) = match scope.typed(&policy.condition, &Type::Bool) {
            Ok(truth) if !truth.is_known() => return Finding::Undecided(truth.origin()),
            Ok(truth) if truth.as_bool() == Some(true) => return Finding::Pass,
            Ok(_) => {
                let (message, mut errors) = scope.message(policy);
                let detail = format!("{address} breaks the policy `{}`: {message}", policy.name);
                errors.push(Diagnostic::error(super::POLICY_FAILED).at(&policy.condition.span).detail(detail));
                (message, errors)
            }
            Err(errors) => ("The condition cannot be evaluated.".into(), errors),
        };
        Finding::Fail(
            message,
            errors.into_iter().map(|error| Diagnostic { address: address.clone(), ..error }).collect(),
        )
    }

    /// The errors that a rule has whatever the values, for objects of the type `ty`.
    pub fn try_out(&self, policy: &Policy, ty: &Type) -> Diagnostics {
        let unknown = |ty: &Type| Value::unknown(ty.clone(), Origin::default());
        let scope = self.scope([&Type::String, &Type::Any, ty, ty].map(unknown));
        let mut report = Diagnostics::default();
        for (expr, ty) in [(&policy.condition, Type::Bool), (&policy.message, Type::String)] {
            report.keep(scope.typed(expr, &ty));
            // `try`, `||` and `? :` hide errors, and a misspelt name there would let everything pass.
            expr.visit_references(&mut |root, span, steps| {
                let names = steps.iter().take_while(|step| literal_step(step).is_some()).count();
                report.keep(scope.lookup(root, span, steps).and_then(|(all, _)| access(all, &steps[..names], &scope)));
            });
            expr.visit_calls(&mut |call| report.extend(scope.call(&call.name, &[]).and_then(Result::err)));
        }
        report
    }

    fn scope(&self, parts: [Value; 4]) -> Subject<'_> {
        let names = ["address", "actions", "before", "after"].map(Str::from);
        Subject { world: &self.world, change: Value::object(names.into_iter().zip(parts)) }
    }
}

/// All that a rule sees.
struct Subject<'a> {
    world: &'a World<'a>,
    change: Value,
}

impl Subject<'_> {
    fn typed(&self, expr: &Expr, ty: &Type) -> Result<Value, Diagnostics> {
        let value = evaluate(expr, self)?;
        convert(&value, ty).ok().filter(|value| !value.is_null()).ok_or_else(|| {
            let wanted = if *ty == Type::Bool { "true or false" } else { "a string" };
            let found = if value.is_null() { "null".into() } else { value.ty().with_article().to_string() };
            let detail = format!("This must be {wanted}, and it is {found}.");
            Diagnostic::error("Invalid policy").at(&expr.span).detail(detail).into()
        })
    }

    fn message(&self, policy: &Policy) -> (Str, Diagnostics) {
        let mut errors = Diagnostics::default();
        let message = errors.keep(self.typed(&policy.message, &Type::String));
        let text = match &message {
            None => "The message cannot be evaluated.",
            Some(message) if message.marks().hides_content() => {
                "The message holds a sensitive value, so it is not shown."
            }
            Some(message) => {
                message.as_str().map_or("The message depends on a value that is not known yet.", |text| text.trim())
            }
        };
        (text.into(), errors)
    }
}

impl Scope for Subject<'_> {
    fn lookup(&self, root: &str, span: &Span, _steps: &[Step]) -> Result<(Value, usize), Diagnostics> {
        if root == "change" {
            return Ok((self.change.clone(), 0));
        }
        let error = Diagnostic::error("Not available in a policy").at(span);
        let error = error.detail(format!("A rule sees only `change`, so it cannot refer to `{root}`."));
        Err(error.help("Use `change.address`, `change.actions`, `change.before` or `change.after`.").into())
    }

    fn world(&self) -> Option<&World<'_>> {
        Some(self.world)
    }

    fn call(&self, name: &Name, _arguments: &[Value]) -> Option<Result<Value, Diagnostic>> {
        let function = name.text.trim_start_matches("core::");
        (function.starts_with("file") || function.starts_with("template")).then(|| {
            Err(Diagnostic::error("Not available in a policy")
                .at(&name.span)
                .detail(format!(
                    "`{function}` can read a file, and a rule must not change after it is saved in a plan."
                ))
                .help("Write the values into the rule."))
        })
    }
}
