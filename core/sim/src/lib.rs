//! A simulated cloud, the providers that work on it, and scenarios that play out in it.
//!
//! [`Sandbox`] holds a whole project in memory, for the page. The command plugs in the parts:
//! [`SimProviders`] over a [`Cloud`], and [`statefile_name`] to keep simulated states apart from real ones.

mod behaviour;
mod cloud;
pub mod history;
pub mod lesson;
mod link;
mod machine;
pub mod pack;
mod provider;
mod sandbox;
mod scenario;
mod seed;
mod stores;
mod versioned;

pub use cloud::{Assignment, Cloud, CloudObject, Locator, Tampering};
pub use link::{Fragment, Link, is_same_world};
pub use machine::SimMachine;
#[cfg(feature = "embedded-packs")]
pub use pack::embedded_packs;
pub use pack::{MemoryPacks, Packs};
pub use provider::SimProviders;
pub use sandbox::{Adopted, Played, Sandbox, Surveyed, UnitState};
pub use scenario::{Locking, Pin, Places, Run, Scenario, Step};
pub use stores::{Lock, MemoryStores, statefile_name};
