//! A state server for the `http` backend, which Yuba and `tofu` both use. Each path holds one state and one lock.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use base64::prelude::{BASE64_STANDARD, Engine};
use md5::{Digest, Md5};
use serde_json::Value;
use tiny_http::{Header, Response, Server};

use crate::project::Project;

/// How much of a state [`Fault::TruncatesLargeStates`] keeps.
const TRUNCATED_TO: usize = 1 << 20;

pub struct HttpServer {
    /// `127.0.0.1:PORT`.
    pub address: String,
    server: Arc<Server>,
    contents: Arc<Mutex<Contents>>,
}

/// Ways to break the server on purpose.
#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    IgnoresLocks,
    TruncatesLargeStates,
}

#[derive(Default)]
pub struct Contents {
    pub states: HashMap<String, Vec<u8>>,
    /// The holders, as they described themselves.
    pub locks: HashMap<String, Value>,
    pub requests: Vec<Request>,
    pub fault: Option<Fault>,
    script: Option<Script>,
}

type Script = Box<dyn FnMut(&Request, &mut Contents) -> Option<Reply> + Send>;

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    pub path: String,
    pub query: String,
    /// By lower-case name.
    pub headers: HashMap<String, String>,
    pub body: Vec<u8>,
}

pub struct Reply {
    status: u16,
    headers: Vec<Header>,
    body: Vec<u8>,
}

impl Reply {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Reply {
        Reply { status, headers: Vec::new(), body: body.into() }
    }

    pub fn header(mut self, name: &str, value: &str) -> Reply {
        self.headers.push(Header::from_bytes(name, value).unwrap());
        self
    }
}

pub fn md5_of(bytes: &[u8]) -> String {
    BASE64_STANDARD.encode(Md5::digest(bytes))
}

impl HttpServer {
    pub fn start(_: &Project) -> HttpServer {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let contents = Arc::<Mutex<Contents>>::default();
        let (listening, shared) = (server.clone(), contents.clone());
        std::thread::spawn(move || {
            for incoming in listening.incoming_requests() {
                let contents = shared.clone();
                std::thread::spawn(move || serve(incoming, &contents));
            }
        });
        HttpServer { address: server.server_addr().to_string(), server, contents }
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    /// A `terraform` block for the state at `path`, with locking.
    pub fn block(&self, path: &str) -> String {
        let arguments =
            ["address", "lock_address", "unlock_address"].map(|name| format!("{name} = {:?}", self.url(path)));
        crate::kind::backend_block("http", &arguments.join("\n"))
    }

    pub fn contents(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap()
    }

    pub fn break_with(&self, fault: Fault) {
        self.contents().fault = Some(fault);
    }

    /// `script` sees each request first, and may answer it.
    pub fn script(&self, script: impl FnMut(&Request, &mut Contents) -> Option<Reply> + Send + 'static) {
        self.contents().script = Some(Box::new(script));
    }
}

impl Drop for HttpServer {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn serve(mut incoming: tiny_http::Request, contents: &Mutex<Contents>) {
    let mut body = Vec::new();
    let arrived = incoming.as_reader().read_to_end(&mut body);
    // A request that was cut short changes nothing.
    if arrived.is_err() || incoming.body_length().is_some_and(|length| length != body.len()) {
        return;
    }
    let (path, query) = incoming.url().split_once('?').unwrap_or((incoming.url(), ""));
    let lower = |header: &Header| (header.field.to_string().to_lowercase(), header.value.to_string());
    let headers = incoming.headers().iter().map(lower).collect();
    let request =
        Request { method: incoming.method().to_string(), path: path.into(), query: query.into(), headers, body };

    let reply = {
        let mut contents = contents.lock().unwrap();
        let mut script = contents.script.take();
        let scripted = script.as_mut().and_then(|script| script(&request, &mut contents));
        contents.script = script;
        let reply = scripted.unwrap_or_else(|| contents.answer(&request));
        contents.requests.push(request);
        reply
    };
    let length = Some(reply.body.len());
    incoming.respond(Response::new(reply.status.into(), reply.headers, &reply.body[..], length, None)).ok();
}

impl Contents {
    /// What the server does when no script answers.
    pub fn answer(&mut self, request: &Request) -> Reply {
        let Request { method, path, query, headers, body } = request;
        if !body.is_empty() && headers.get("content-md5") != Some(&md5_of(body)) {
            return Reply::new(400, "Content-MD5 is missing or wrong");
        }
        if self.fault == Some(Fault::IgnoresLocks) {
            self.locks.clear();
        }
        let sender: Value = if method.ends_with("LOCK") { serde_json::from_slice(body).unwrap() } else { Value::Null };
        let id = sender["ID"].as_str().or_else(|| query.split('&').find_map(|pair| pair.strip_prefix("ID=")));
        match (method.as_str(), self.locks.get(path)) {
            ("GET", _) => match self.states.get(path) {
                Some(state) => Reply::new(200, state.clone()).header("Content-MD5", &md5_of(state)),
                None => Reply::new(404, ""),
            },
            ("LOCK", Some(holder)) => Reply::new(423, holder.to_string()),
            ("LOCK", None) => {
                self.locks.insert(path.clone(), sender);
                Reply::new(200, "")
            }
            // DELETE carries no lock id.
            ("DELETE", _) => {
                self.states.remove(path);
                Reply::new(200, "")
            }
            (_, Some(holder)) if holder["ID"].as_str() != id => Reply::new(409, holder.to_string()),
            ("UNLOCK", _) => {
                self.locks.remove(path);
                Reply::new(200, "")
            }
            ("POST" | "PUT", _) => {
                let kept = if self.fault == Some(Fault::TruncatesLargeStates) { TRUNCATED_TO } else { usize::MAX };
                self.states.insert(path.clone(), body[..kept.min(body.len())].to_vec());
                Reply::new(200, "")
            }
            _ => Reply::new(405, ""),
        }
    }
}
