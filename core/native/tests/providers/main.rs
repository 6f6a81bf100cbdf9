//! Real providers, through the built binary. `./dev test` installs them, with `tofu` and `moto_server`.
//!
//! Only Linux ends a provider when its parent is killed, and these tests find a run's processes in /proc.
#![cfg(target_os = "linux")]
#![expect(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "a helper that fails should fail its test")]

mod aws;
mod canary;
mod concurrency;
mod conftest;
mod coupled;
mod deferral;
mod drift;
mod enabled;
mod killed;
mod mirror;
mod misbehaving;
mod moto;
mod packs;
#[expect(dead_code, reason = "the command's tests use the rest")]
#[path = "../command/project.rs"]
mod project;
mod protocol_6;
mod running;
mod terragrunt;
mod unwritable;
