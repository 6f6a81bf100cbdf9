//! The Graph pane: a lane for each statefile and a node for each block, as a picture or as a list.
//!
//! `scene` filters and folds the graph, `yuba_report::picture` places what is left, and `picture` or `list` draws it.

mod edges;
mod filter;
mod folds;
mod keys;
mod legend;
mod list;
mod overlay;
mod paint;
mod pane;
mod picture;
mod scene;
mod tally;
mod viewport;

use yuba_report::picture::{face, layout, marks};

pub(super) use filter::Filter;
pub use overlay::{Lit, Overlay, Progress};
pub(super) use pane::GraphPane;

/// What a person can ask of the pane. The numbers are those of the scene's items.
pub(super) enum Request {
    /// Unfolds a module, or selects a block and goes to its code.
    Open(usize),
    /// The same, but stays in the graph.
    Select(usize),
    SelectInstance(usize, usize),
    Focus(usize),
    /// The focus has gone there.
    Reached(usize),
    FoldAround(usize),
    FoldAll(bool),
    Filter(Filter),
    ToggleFilter,
    ToggleList,
}
