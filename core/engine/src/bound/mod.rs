//! An approved plan is an upper bound. Before a plan with unknown inputs is applied, alone or in a stack,
//! the inputs are bound, the unit is planned again, and the two plans are compared.

mod compare;

use std::rc::Rc;
use std::time::Duration;

use yuba_lang::eval::Machine;
use yuba_lang::{Diagnostic, Diagnostics};

use crate::{Config, Context, Inputs, Plan, State};

pub(crate) use compare::differences;
pub use compare::{Weakened, weakened};

const MOST_DIFFERENCES: usize = 20;

/// What to give to [`apply`](crate::apply) in place of the approved plan and its inputs.
pub struct Bound {
    pub plan: Plan,
    pub inputs: Inputs,
}

/// Plans from the approved plan's configuration, known variables and time. Changes nothing.
pub async fn bind(
    context: &Context,
    config: &Config,
    approved: &Plan,
    inputs: &Inputs,
    state: &State,
) -> Result<Bound, Diagnostics> {
    let context = &Context {
        machine: Rc::new(StoppedClock(context.machine.clone(), approved.planned_at)),
        workspace: approved.workspace.clone(),
        proposals: approved.proposals.clone(),
        ..context.clone()
    };
    approved.require_checker(context)?;
    let inputs = approved.bound_inputs(context, config, inputs)?;
    let (mut plan, diagnostics) =
        crate::run::plan_within(context, config, &inputs, state, &approved.options, Some(approved)).await;
    if plan.errored || diagnostics.has_errors() {
        return Err(diagnostics);
    }
    plan.withhold(approved.backend_variables.clone());
    within_bound(&approved.label, compare::excesses(approved, &plan, config))?;
    Ok(Bound { plan, inputs })
}

/// `unit` is a path within a stack, or `.`.
pub(crate) fn within_bound(unit: &str, mut differences: Vec<String>) -> Result<(), Diagnostic> {
    if differences.is_empty() {
        return Ok(());
    }
    if differences.len() > MOST_DIFFERENCES {
        let rest = differences.split_off(MOST_DIFFERENCES);
        differences.push(format!("and {} more", rest.len()));
    }
    let (subject, help) = match unit {
        "." => ("the plan", "Nothing was changed. Plan again, and review it."),
        _ => (unit, "Nothing in this unit was changed. Plan the stack again, and review it."),
    };
    let lines = differences.join("\n  ");
    Err(Diagnostic::error("The approved plan no longer holds")
        .detail(format!("With its real inputs, {subject} differs from what was approved:\n  {lines}"))
        .help(help))
}

/// Keeps `plantimestamp()` as it was approved.
struct StoppedClock(Rc<dyn Machine>, Duration);

impl Machine for StoppedClock {
    fn now(&self) -> Duration {
        self.1
    }

    fn fill_random(&self, bytes: &mut [u8]) {
        self.0.fill_random(bytes);
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.0.variable(name)
    }

    fn sleep(&self, duration: Duration) -> std::pin::Pin<Box<dyn Future<Output = ()>>> {
        self.0.sleep(duration)
    }
}
