//! `serve`

use std::io::{self, IsTerminal};
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};

use axum::Router;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use http::StatusCode;
use http::header::CACHE_CONTROL;
use tower_http::services::ServeDir;
use yuba_engine::Proposals;
use yuba_lang::Diagnostic;
use yuba_lang::eval::Machine;

use crate::arguments::grammar::Serve;
use crate::gather::{gather, is_configuration};
use crate::machine::Computer;
use crate::plugin::installed::mirror::entries;
use crate::session::Shell;
use crate::{Ending, Exit};

const USUAL_PORT: u16 = 8080;

pub fn run(shell: &Shell, flags: &Serve) -> Ending {
    let mut routes = Router::new().fallback_service(ServeDir::new(find_page(flags.page.as_deref())?));
    let mut path = "/".to_owned();
    if let Some(folder) = flags.folder.clone().or_else(|| Some(".".into()).filter(|here: &PathBuf| is_project(here))) {
        let help =
            "The page takes a folder as one link. Name a project's own folder, or run this elsewhere for the example.";
        let left_out = gather(&folder, &shell.proposals).map_err(|error| error.help(help))?.left_out;
        left_out.iter().for_each(|what| shell.terminal.print_aside(&format!("Left out: {what}\n")));
        // Other users of this machine, and other sites in this browser, can reach the port but cannot guess this.
        let mut secret = [0; 16];
        Computer.fill_random(&mut secret);
        path = format!("/open-{:032x}", u128::from_be_bytes(secret));
        let proposals = shell.proposals.clone();
        routes = routes.route(&path, get(move || std::future::ready(open(&folder, &proposals))));
    }
    serve(shell, flags.port, routes, &path).map_err(|error| {
        let port = flags.port.map(|port| format!("Port {port}: ")).unwrap_or_default();
        Diagnostic::error("Cannot serve the page").detail(format!("{port}{error}.")).help("Try another `-port`.")
    })?;
    Ok(Exit::Success)
}

fn serve(shell: &Shell, port: Option<u16>, routes: Router, path: &str) -> io::Result<()> {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    // The browser keeps saved work by port, so the usual one comes first.
    let listener = port.map_or_else(|| bind(USUAL_PORT).or_else(|_| bind(0)), bind)?;
    let address = format!("http://{}{path}", listener.local_addr()?);
    shell.terminal.print(format!("{address}\n"));
    shell.terminal.print_aside("Edits in the page change no file. Ctrl-C stops the server.\n");
    if io::stdout().is_terminal() {
        open::that_detached(&address).ok();
    }
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async { axum::serve(tokio::net::TcpListener::from_std(listener)?, routes).await })
}

/// Reads the folder again, and sends the browser on to its link. A `Location` header could not hold a long one.
fn open(folder: &Path, proposals: &Proposals) -> Response {
    match gather(folder, proposals) {
        Ok(shared) => {
            let page = format!(r#"<meta http-equiv="refresh" content="0; url=./#{}">"#, shared.fragment);
            ([(CACHE_CONTROL, "no-store")], Html(page)).into_response()
        }
        Err(error) => (StatusCode::CONFLICT, format!("{}. {}", error.summary, error.detail)).into_response(),
    }
}

/// Looks only one level down, so that a home folder is not taken for a stack.
fn is_project(folder: &Path) -> bool {
    let has_configuration = |folder: &Path| entries(folder).iter().any(|(name, _)| is_configuration(name));
    let is_unit = |(name, path): &(String, PathBuf)| !name.starts_with('.') && has_configuration(path);
    has_configuration(folder) || entries(folder).iter().any(is_unit)
}

fn find_page(given: Option<&Path>) -> Result<PathBuf, Diagnostic> {
    let beside = || std::env::current_exe().and_then(std::fs::canonicalize).unwrap_or_default().with_file_name("page");
    let page = given.map_or_else(beside, Path::to_path_buf);
    if page.join("index.html").is_file() {
        return Ok(page);
    }
    Err(Diagnostic::error("The page is not installed").detail(format!("{} holds no index.html.", page.display())).help(
        "The archive from `./dev package` has the page, and `cargo install` does not. \
         `-page=DIR` names a built one, such as the `dist` of `./dev build`.",
    ))
}
