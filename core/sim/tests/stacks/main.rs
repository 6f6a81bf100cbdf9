//! Stacks, planned and applied in a sandbox.

#![expect(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

mod applying;
mod bad_input;
mod comparing;
mod discovery;
mod project;
mod random;
mod remote_state;
mod terragrunt;
mod three_tier;
mod together;
