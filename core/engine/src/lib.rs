//! The planner: [`load`] a configuration, [`plan`] it against a state, and [`apply`] the plan.
//!
//! This crate touches no file, clock, process or network but through the traits in [`Context`], and draws nothing.

mod address;
mod bound;
mod change;
pub mod config;
mod context;
mod graph;
mod inputs;
mod kept_files;
mod memory;
mod moves;
mod plan;
mod policy;
pub mod provider;
mod reference;
mod run;
mod schema;
pub mod stack;
mod state;
mod walk;
mod write_only;

pub use address::{BlockAddr, InstanceAddr, Key, Mode, ModuleAddr, ModuleStep, ProviderAddr, ProviderSource};
pub use address::{ResourceName, Target};
pub use bound::{Bound, Weakened, bind, weakened};
pub use config::{Config, Version, VersionConstraints, load};
pub use context::{Context, Event, Operation, Proposal, Proposals, Stage};
pub use graph::{Endpoint, Outline, outline};
pub use inputs::{Argument, Inputs, UnknownInput};
pub use memory::MemoryFiles;
pub use plan::{Action, Change, Check, CheckKind, CheckedInstance, Goal, Note, OutputChange, Plan, PlanOptions};
pub use plan::{DeferralReason, Deferred, Reason, Status, Why};
pub use policy::{Checker, POLICY_FAILED, PolicyStatus, Verdict};
pub use run::{Outcome, apply, apply_loaded, console, plan, schemas_of, validate};
pub use schema::{AttributeSchema, BlockSchema, Nested, Nesting, Schema, Schemas};
pub use state::{Backend, Instance, Object, PLAN_OPERATION, RemoteStates, State, StateStore, Statefile, StoredOutput};
pub use state::{Baseline, OwnBackend, StoredOutputs, Stores};
pub use walk::{Conceal, Inspected, Inspector};
pub use write_only::{Feeders, Named};

/// The release of OpenTofu whose plans Yuba's match.
pub const OPENTOFU_VERSION: &str = "1.11.5";
