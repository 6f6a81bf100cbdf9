//! The simulation, driven as the page drives it.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "a test fails by panicking")]

mod aws;
mod aws_account;
mod coupled;
mod deferral;
mod every_type;
mod fidelity;
mod lessons;
mod links;
mod packs;
mod sandbox;
mod saving;
mod scenarios;
mod stores;
mod support;
mod tampering;
mod utility;
mod write_only;
