//! The command as people and scripts use it, through the built binary.
#![expect(clippy::unwrap_used, reason = "a helper that fails should fail its test")]

mod coupled;
mod drift;
mod finding;
mod flags;
mod formats;
mod local_store;
mod planning;
mod policy;
mod project;
mod reading;
mod remote_modules;
mod remote_operations;
mod saved_files;
mod scenario_check;
mod share;
mod simulation;
mod stacks;
mod state;
mod unknown_inputs;
mod why;
