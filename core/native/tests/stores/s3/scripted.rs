//! A bucket whose answers a test can replace.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use crate::kind::BUCKET;
use crate::project::assert_has;

#[derive(Clone, Debug)]
pub struct Request {
    /// Such as `GET /states/state`.
    pub line: String,
    pub headers: BTreeMap<String, String>,
    pub body: String,
}

/// A server for the answers that moto never gives, and the headers that it does not check.
pub struct Scripted {
    pub address: String,
    server: Arc<tiny_http::Server>,
    pub seen: Arc<Mutex<Vec<Request>>>,
}

impl Scripted {
    /// What `script` leaves unanswered, a plain bucket answers.
    pub fn start(mut script: impl FnMut(&Request, &mut Objects) -> Option<(u16, String)> + Send + 'static) -> Scripted {
        let server = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
        let scripted = Scripted { address: server.server_addr().to_string(), server, seen: Arc::default() };
        let (server, seen) = (scripted.server.clone(), scripted.seen.clone());
        std::thread::spawn(move || {
            let mut objects = Objects::new();
            for mut incoming in server.incoming_requests() {
                let headers = incoming.headers().iter();
                let mut request = Request {
                    line: format!("{} {}", incoming.method(), incoming.url().split('?').next().unwrap()),
                    headers: headers.map(|h| (h.field.to_string().to_lowercase(), h.value.to_string())).collect(),
                    body: String::new(),
                };
                incoming.as_reader().read_to_string(&mut request.body).unwrap();
                seen.lock().unwrap().push(request.clone());
                let (status, body) = script(&request, &mut objects).unwrap_or_else(|| bucket(&request, &mut objects));
                let tag: tiny_http::Header = "ETag: \"tag\"".parse().unwrap();
                incoming.respond(tiny_http::Response::from_string(body).with_status_code(status).with_header(tag)).ok();
            }
        });
        scripted
    }

    pub fn requests(&self, line: &str) -> Vec<Request> {
        self.seen.lock().unwrap().iter().filter(|request| request.line == line).cloned().collect()
    }

    #[track_caller]
    pub fn last(&self, line: &str) -> Request {
        self.requests(line).pop().unwrap_or_else(|| panic!("no {line} in {:#?}", self.seen))
    }

    #[track_caller]
    pub fn assert_signed_by(&self, key: &str) {
        assert_has(&self.last("PUT /states/state").headers["authorization"], &format!("Credential={key}/"));
    }
}

impl Drop for Scripted {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

pub type Objects = BTreeMap<String, String>;

pub fn error(status: u16, code: &str, message: &str) -> (u16, String) {
    (status, format!("<Error><Code>{code}</Code><Message>{message}</Message></Error>"))
}

pub fn bucket(request: &Request, objects: &mut Objects) -> (u16, String) {
    let (method, path) = request.line.split_once(' ').unwrap();
    match (method, objects.get(path)) {
        ("GET", _) if path.trim_end_matches('/').ends_with(BUCKET) => (200, "<ListBucketResult/>".into()),
        ("GET", Some(object)) => (200, object.clone()),
        ("PUT", Some(_)) if request.headers.contains_key("if-none-match") => error(412, "PreconditionFailed", ""),
        ("PUT", _) => {
            objects.insert(path.into(), request.body.clone());
            (200, String::new())
        }
        ("DELETE", _) => {
            objects.remove(path);
            (204, String::new())
        }
        _ => error(404, "NoSuchKey", ""),
    }
}
