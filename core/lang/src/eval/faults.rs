//! The errors of one evaluation, which goes on after the first so as to report several.

use yuba_value::{Type, Value};

use super::{budget, stand_in};
use crate::Diagnostics;

const MOST_ERRORS: usize = 50;

#[derive(Default)]
pub(super) struct Faults {
    /// Counted apart from the errors: a scope may fail without one, when the cause is reported elsewhere.
    failures: usize,
    errors: Diagnostics,
}

impl Faults {
    pub fn collect(run: impl FnOnce(&mut Faults) -> Value) -> Result<Value, Diagnostics> {
        let mut faults = Faults::default();
        let value = budget::metered(|| run(&mut faults))?;
        if faults.any() { Err(faults.errors) } else { Ok(value) }
    }

    pub fn any(&self) -> bool {
        self.failures > 0
    }

    pub fn is_past_limit(&self) -> bool {
        self.errors.iter().any(crate::functions::is_past_limit)
    }

    /// Rises with each failure.
    pub fn count(&self) -> usize {
        self.failures
    }

    /// Records a failure, and answers a stand-in of any type. An error that a loop repeats is kept once.
    pub fn fail(&mut self, errors: impl Into<Diagnostics>) -> Value {
        self.failures += 1;
        for error in errors.into() {
            let is_repeat = self.errors.iter().any(|seen| seen.span == error.span && seen.summary == error.summary);
            if !is_repeat && self.errors.len() < MOST_ERRORS {
                self.errors.push(error);
            }
        }
        stand_in(Type::Any)
    }

    pub fn keep(&mut self, result: Result<Value, impl Into<Diagnostics>>) -> Value {
        result.unwrap_or_else(|errors| self.fail(errors))
    }

    /// The same faults, with only their headlines and places.
    pub fn withheld(self) -> Faults {
        let reason = "The details are left out, since they could show a sensitive value.";
        Faults { errors: self.errors.into_iter().map(|error| error.detail(reason).help("")).collect(), ..self }
    }

    /// Takes over the faults of a part that turned out to matter.
    pub fn adopt(&mut self, part: Faults) {
        if part.any() {
            self.fail(part.errors);
        }
    }
}
