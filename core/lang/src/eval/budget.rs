//! Bounds the work of one expression: a few nested loops can run for days and still build nothing large.
//!
//! The count is kept per thread, since evaluation re-enters through functions and templates, which know nothing of it.

use std::cell::{Cell, RefCell};

use crate::limits::ITERATIONS;
use crate::{Diagnostic, Span};

thread_local! {
    /// `None` outside an evaluation.
    static SPENT: Cell<Option<u64>> = const { Cell::new(None) };
    static EXHAUSTED_AT: RefCell<Option<Span>> = const { RefCell::new(None) };
}

/// The outermost evaluation fails once the budget is spent, even if `try` or a conditional dropped the error.
pub(super) fn metered<T>(run: impl FnOnce() -> T) -> Result<T, Diagnostic> {
    if SPENT.get().is_some() {
        return Ok(run());
    }
    SPENT.set(Some(0));
    let result = run();
    SPENT.set(None);
    EXHAUSTED_AT.take().map_or(Ok(result), |span| Err(exhausted(&span)))
}

pub(super) fn spend(iterations: usize, span: &Span) -> Result<(), Diagnostic> {
    let spent = SPENT.get().unwrap_or_default().saturating_add(iterations as u64);
    SPENT.set(Some(spent));
    if spent <= ITERATIONS {
        return Ok(());
    }
    Err(EXHAUSTED_AT.with_borrow_mut(|first| exhausted(first.get_or_insert_with(|| span.clone()))))
}

fn exhausted(span: &Span) -> Diagnostic {
    Diagnostic::error("Too many iterations")
        .at(span)
        .detail(format!("The loops of this expression visit more than {ITERATIONS} elements in all."))
        .help("Instead of searching a list inside a loop, build a map once and look up its keys.")
}
