//! Changes to the simulated cloud.

pub use yuba_sim::history::CloudEdit;
