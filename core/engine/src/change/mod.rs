//! Proposing, checking and comparing a change: plain functions over values, with no provider or graph in sight.

mod check;
pub(crate) mod drift;
mod ignore;
mod origins;
mod propose;

pub use check::replacing_paths;
pub(crate) use check::{first_departure, invalid_plan, same_sensitivity};
pub(crate) use ignore::{ignore_changes, ignore_paths, without_lengths};
pub(crate) use origins::{as_dependents_see, trace_origins, undecided_at};
pub use propose::{fill_blocks, propose};
