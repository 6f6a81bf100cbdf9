//! State stores, through the built binary and against real servers on loopback. `./dev test` installs those.
//!
//! These tests find a run's plugins in /proc.
#![cfg(target_os = "linux")]
#![expect(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "a helper that fails should fail its test")]

mod check;
mod commands;
mod credentials;
mod crowd;
mod cut_short;
mod foreign;
mod http;
mod http_server;
mod https;
mod init;
mod kind;
mod migrate;
#[expect(dead_code, reason = "the providers' tests use the rest")]
#[path = "../providers/mirror.rs"]
mod mirror;
#[path = "../providers/moto.rs"]
mod moto;
mod pg;
mod plugin;
mod postgres;
#[expect(dead_code, reason = "the command's tests use the rest")]
#[path = "../command/project.rs"]
mod project;
mod relay;
mod rescue;
mod s3;
mod stacks;
mod turns;

mod servers {
    pub use crate::http_server::HttpServer;
    pub use crate::moto::Moto;
    pub use crate::postgres::Postgres;
}
