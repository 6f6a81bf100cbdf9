//! An outside checker's say in a plan.

use yuba_lang::{Diagnostic, Diagnostics};
use yuba_value::Str;

use crate::{Config, Context, Plan};

/// Sees each plan that has no errors, the one made after binding included, and may refuse it.
pub trait Checker {
    /// For messages only: nothing is ever run from a plan.
    fn name(&self) -> Str;
    fn check(&self, context: &Context, plan: &Plan, config: &Config) -> Result<(), Diagnostic>;
}

/// A refusal makes the plan an errored one.
pub(crate) fn check_plan(context: &Context, config: &Config, plan: &mut Plan) -> Diagnostics {
    let mut report = Diagnostics::default();
    if let Some(checker) = context.checker.as_ref().filter(|_| !plan.errored) {
        plan.errored = report.keep(checker.check(context, plan, config)).is_none();
        (plan.checked_by, plan.is_freshly_checked) = (Some(checker.name()), true);
    }
    report
}

/// A plan that comes from a file has not met this run's checker yet.
pub(crate) fn check_before_apply(context: &Context, config: &Config, plan: &Plan) -> Result<(), Diagnostic> {
    plan.require_checker(context)?;
    let checker = context.checker.as_ref().filter(|_| !plan.is_freshly_checked);
    checker.map_or(Ok(()), |checker| checker.check(context, plan, config))
}

impl Plan {
    /// A plan that was made with a checker is not applied without one.
    pub(crate) fn require_checker(&self, context: &Context) -> Result<(), Diagnostic> {
        let Some(name) = self.checked_by.as_ref().filter(|_| context.checker.is_none()) else { return Ok(()) };
        Err(Diagnostic::error("This plan needs a policy command")
            .detail(format!("It was checked with `{name}`, and a saved plan never starts a program by itself."))
            .help("Name the checker again, with `-policy-command=PROGRAM`."))
    }
}
