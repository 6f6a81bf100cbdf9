//! The playground: a [`page`] that draws, and a [`worker`] that plans for it.
//!
//! The page owns everything that a person has made, as a [`Project`]. The worker keeps nothing that matters between
//! jobs, so it can be stopped at any moment. Plans reach the page only as `yuba_report`'s redacted view.

mod history;
pub mod page;
mod project;
mod protocol;
pub mod worker;

pub use project::Project;
