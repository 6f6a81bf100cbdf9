//! The `s3` backend. It keeps OpenTofu's arguments, keys and lock files, so that both tools can share one state.

mod arguments;
mod bucket;
mod clients;
mod credentials;
mod endpoint;
mod failure;
mod layout;
mod profiles;
mod role;
mod store;
mod transport;
mod upload;

fn main() -> std::process::ExitCode {
    yuba_store::serve::<store::S3>("s3")
}
