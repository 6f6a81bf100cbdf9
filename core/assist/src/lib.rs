//! Help for an editor. Names come from the text as it stands, however broken; values come from a plan, redacted.
//!
//! Offsets count UTF-8 bytes. Strings may hold users' text: draw them as text.

mod answers;
mod cursor;
mod folder;
mod grammar;
mod item;
mod members;
mod providers;
mod references;
mod values;

pub use answers::{Assistant, Completions, Hover};
pub use item::{Item, Kind};
pub use values::{Evaluated, Shown};
