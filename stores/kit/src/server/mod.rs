//! A store's process: the handshake, the socket, and its end.

mod chunks;
mod routes;
mod service;

use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::parent_id;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs, panic};

use tokio::net::UnixListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio_stream::wrappers::UnixListenerStream;

use crate::{Error, Result, Store};
use routes::Routes;
use service::Service;

/// Tells a plugin that it was not started by hand. It is no secret.
const COOKIE: &str = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";

const PARENT_POLL: Duration = Duration::from_millis(500);

/// Serves the store under `name` until Yuba is done with it. Call it as the whole of `main`.
///
/// The program serves `backend "NAME"` when it is called `yuba-store-NAME`, and `state_store "NAME"` when it is
/// installed as a provider. Run by hand, it says what it is and which arguments it takes.
pub fn serve<S: Store>(name: &str) -> ExitCode {
    let outcome = if env::var("TF_PLUGIN_MAGIC_COOKIE").is_ok_and(|cookie| cookie == COOKIE) {
        check_client().and_then(|()| run::<S>(name))
    } else {
        Err(Error::Failed(introduction::<S>(name)))
    };
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    writeln!(io::stderr(), "{error}").ok();
    ExitCode::FAILURE
}

fn introduction<S: Store>(name: &str) -> String {
    let mut text = format!(
        "This is a state store for Yuba, and is not run by hand. `backend \"{name}\"` starts it, if it is called\n\
         yuba-store-{name} and is beside `yuba`, in the plugin folder or on PATH. Its arguments:"
    );
    for argument in S::arguments() {
        text += &format!("\n  {}{}", argument.name, if argument.required { " (required)" } else { "" });
    }
    text
}

fn check_client() -> Result<()> {
    if env::var("PLUGIN_PROTOCOL_VERSIONS").is_ok_and(|versions| !versions.split(',').any(|v| v.trim() == "6")) {
        return Err(Error::failed("This store speaks plugin protocol 6, which the client does not offer."));
    }
    if env::var_os("PLUGIN_CLIENT_CERT").is_some_and(|certificate| !certificate.is_empty()) {
        return Err(Error::failed("This store does not offer TLS on its socket. Set TF_DISABLE_PLUGIN_TLS=1."));
    }
    Ok(())
}

fn run<S: Store>(name: &str) -> Result<()> {
    // A panic's message may hold a credential. It goes into the call's error, where that is blanked.
    panic::set_hook(Box::new(|panic| {
        let at = panic.location().map(|location| format!(" at {location}")).unwrap_or_default();
        writeln!(io::stderr(), "The store panicked{at}.").ok();
    }));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(listen::<S>(name));
    // Dropping the runtime would wait for whatever the store left running on other threads.
    runtime.shutdown_background();
    outcome
}

async fn listen<S: Store>(name: &str) -> Result<()> {
    // After Ctrl-C the client still has a state to save and a lock to release.
    let _ignored = signal(SignalKind::interrupt())?;
    let parent = parent_id();

    let within = env::var_os("PLUGIN_UNIX_SOCKET_DIR").filter(|path| !path.is_empty());
    let folder = (tempfile::Builder::new().prefix("store").permissions(fs::Permissions::from_mode(0o700)))
        .tempdir_in(within.map_or_else(env::temp_dir, Into::into))?;
    let socket = folder.path().join("socket");
    let connections = UnixListenerStream::new(UnixListener::bind(&socket)?);
    writeln!(io::stdout(), "1|6|unix|{}|grpc|", socket.display())?;

    let service = Arc::new(Service::<S>::new(name));
    let server = tonic::transport::Server::builder().serve_with_incoming(Routes(service.clone()), connections);
    tokio::select! {
        ended = server => ended.map_err(Error::failed)?,
        () = service.shutdown.notified() => {}
        () = orphaned(parent) => {}
    }
    service.close().await;
    Ok(())
}

/// A store that outlived a killed client might hold a lock for ever.
async fn orphaned(parent: u32) {
    while parent_id() == parent {
        tokio::time::sleep(PARENT_POLL).await;
    }
}
