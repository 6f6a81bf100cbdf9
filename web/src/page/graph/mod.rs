//! The Graph pane: a lane for each statefile and a node for each block, as a picture or as a list.
//!
//! `scene` filters and folds the graph, `layout` places what is left, and `picture` or `list` draws it.

mod edges;
mod face;
mod filter;
mod folds;
mod keys;
pub mod layout;
mod legend;
mod list;
mod marks;
mod overlay;
mod paint;
mod pane;
mod picture;
mod rows;
mod scene;
mod tally;
mod viewport;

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
