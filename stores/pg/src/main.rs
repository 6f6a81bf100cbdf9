//! The `pg` backend: states as rows of a PostgreSQL table, shared with OpenTofu.

mod conn_str;
mod holder;
mod lock;
mod pgpass;
mod server;
mod session;
mod store;
mod table;
mod tls;

fn main() -> std::process::ExitCode {
    yuba_store::serve::<store::Pg>("pg")
}

/// An environment variable. An empty one counts as unset.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
