//! Bounds the work of one expression: a few nested loops can run for days and still keep nothing large.
//!
//! The counts are kept per thread, since evaluation re-enters through functions and templates, which know nothing of them.

use std::cell::{Cell, RefCell};

use yuba_value::Value;

use crate::limits::{BUILT_BYTES, ITERATIONS};
use crate::{Diagnostic, Span};

/// A lighter collection is mostly made of parts that were there before.
const HEAVY: u64 = 4 << 20;

thread_local! {
    static IS_METERING: Cell<bool> = const { Cell::new(false) };
    static VISITED: Cell<u64> = const { Cell::new(0) };
    static BUILT: Cell<u64> = const { Cell::new(0) };
    static REFUSAL: RefCell<Option<Diagnostic>> = const { RefCell::new(None) };
}

/// The outermost evaluation fails once the budget is spent, even if `try` or a conditional dropped the error.
pub(super) fn metered<T>(run: impl FnOnce() -> T) -> Result<T, Diagnostic> {
    if IS_METERING.replace(true) {
        return Ok(run());
    }
    VISITED.set(0);
    BUILT.set(0);
    let result = run();
    IS_METERING.set(false);
    if is_spent() { REFUSAL.take().map_or(Ok(result), Err) } else { Ok(result) }
}

fn is_spent() -> bool {
    VISITED.get() > ITERATIONS || BUILT.get() > BUILT_BYTES
}

pub(super) fn spend(iterations: usize, span: &Span) -> Result<(), Diagnostic> {
    VISITED.set(VISITED.get().saturating_add(iterations as u64));
    check(span)
}

/// For the result of a function or a template.
pub(crate) fn note_built(value: &Value) {
    if value.as_str().is_some() || value.weight() >= HEAVY {
        BUILT.set(BUILT.get().saturating_add(value.weight()));
    }
}

pub(crate) fn check(span: &Span) -> Result<(), Diagnostic> {
    if !is_spent() || !IS_METERING.get() {
        return Ok(());
    }
    Err(REFUSAL.with_borrow_mut(|first| first.get_or_insert_with(|| refusal().at(span)).clone()))
}

fn refusal() -> Diagnostic {
    if VISITED.get() > ITERATIONS {
        return Diagnostic::error("Too many iterations")
            .detail(format!("The loops of this expression visit more than {ITERATIONS} elements in all."))
            .help("Instead of searching a list inside a loop, build a map once and look up its keys.");
    }
    Diagnostic::error("Expression builds too much")
        .detail(format!("Its functions and templates build more than {} MiB in all.", BUILT_BYTES >> 20))
        .help("Move what a loop builds again and again into a local value.")
}
