//! Decides whether to plan again for what an apply deferred.

use std::collections::BTreeSet;

use yuba_lang::Diagnostic;
use yuba_value::Str;

use super::StackOutcome;

/// Far more than any chain of units needs, and an end to a configuration that defers something new each time.
const MOST_ROUNDS: usize = 100;

/// What each apply of one run left deferred.
#[derive(Default)]
pub struct Rounds {
    left: BTreeSet<Vec<String>>,
    finished: BTreeSet<Str>,
}

impl Rounds {
    /// For the next round's [`StackContext::finished`](super::StackContext::finished).
    pub fn finished(&self) -> BTreeSet<Str> {
        self.finished.clone()
    }

    /// Whether another plan is due. It is an error when the same things were left before: it would never end.
    pub fn goes_on(&mut self, outcome: &StackOutcome) -> Result<bool, Diagnostic> {
        if !outcome.succeeded() || !outcome.has_deferred() {
            return Ok(false);
        }
        let units = outcome.units.iter();
        self.finished = units.clone().filter(|unit| unit.deferred.is_empty()).map(|unit| unit.path.clone()).collect();
        let left = units.flat_map(|unit| unit.deferred.iter().map(|it| format!("{}: {it}", unit.path)));
        let left: Vec<_> = left.collect();
        if self.left.len() < MOST_ROUNDS && self.left.insert(left.clone()) {
            return Ok(true);
        }
        let more = if left.len() > 1 { format!(" and {} more", left.len() - 1) } else { String::new() };
        Err(Diagnostic::error("Deferred changes remain")
            .detail(format!("All else is applied, and planning again keeps deferring {}{more}.", left[0]))
            .help(
                "The plan names what it waits for. That value is unknown in every plan, as one from `timestamp()` is.",
            ))
    }
}
