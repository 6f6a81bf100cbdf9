//! The view as text for a terminal, and as diagrams. No control character in a user's text gets through.

mod diagnostic;
mod diagram;
mod diff;
mod line;
mod plan;
mod policy;
mod progress;
mod state;
mod why;

pub use diagnostic::diagnostics;
pub use diagram::{dot, mermaid};
pub use diff::Fold;
pub use line::{Color, Line, Style, printable};
pub use plan::{change_lines, output_lines, plan, stack, symbol};
pub(crate) use progress::progress;
pub use progress::{applied, event};
pub use state::{instance, instance_lines, outputs, state};
pub use why::chain;
