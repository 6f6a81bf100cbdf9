//! One request to the state server, with its credentials, retries and redirects.

use std::io::Read;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use http::header::{AUTHORIZATION, CONTENT_TYPE, LOCATION, RETRY_AFTER};
use http::{HeaderMap, Method, StatusCode};
use md5::{Digest, Md5};
use ureq::Agent;
use ureq::tls::TlsConfig;
use url::{Host, Url};
use yuba_lang::Diagnostic;

use super::arguments::Arguments;
use super::discretion::{Login, Secrets};
use super::tls;
use crate::store::holder::excerpt;

const CONTENT_MD5: &str = "content-md5";
const CONNECT_WITHIN: Duration = Duration::from_secs(30);
/// A transfer may take any time, as long as it moves.
const LONGEST_SILENCE: Duration = Duration::from_secs(120);
const MOST_REDIRECTS: usize = 10;
const LARGEST_STATE: u64 = 2 << 30;
const LARGEST_REFUSAL: u64 = 64 << 10;

pub struct Client {
    agent: Agent,
    /// For where a redirect leads: it has no client certificate.
    anonymous: Agent,
    headers: HeaderMap,
    login: Option<Login>,
    secrets: Secrets,
    retries: u32,
    shortest_wait: Duration,
    longest_wait: Duration,
}

pub struct Answer {
    pub status: StatusCode,
    pub body: Vec<u8>,
    headers: HeaderMap,
    /// An earlier attempt may have had its effect.
    pub was_retried: bool,
}

/// Why there is no answer, in words that hold no credential.
pub struct Failure {
    pub cause: String,
    /// The request may have arrived, and another attempt may go better.
    pub is_passing: bool,
}

fn agent(tls: TlsConfig) -> Agent {
    Agent::config_builder()
        .tls_config(tls)
        .user_agent(concat!("yuba/", env!("CARGO_PKG_VERSION")))
        .allow_non_standard_methods(true)
        .http_status_as_error(false)
        // ureq would turn a write into a GET, and send `headers` on to any host.
        .max_redirects(0)
        // A connection that idled through a slow resource may be dead.
        .max_idle_connections(0)
        .timeout_resolve(Some(CONNECT_WITHIN))
        .timeout_connect(Some(CONNECT_WITHIN))
        .timeout_per_read(Some(LONGEST_SILENCE))
        .timeout_per_write(Some(LONGEST_SILENCE))
        .build()
        .new_agent()
}

impl Client {
    pub fn new<'a>(arguments: &Arguments, addresses: impl Iterator<Item = &'a Url>) -> Result<Client, Diagnostic> {
        let (headers, password) = (arguments.headers()?, arguments.text("password")?.unwrap_or_default());
        let login = arguments.text("username")?.map(|user| Login { user: user.into(), password: password.into() });
        let mut secrets = Secrets::default();
        addresses.for_each(|url| secrets.add_address(url));
        login.iter().for_each(|login| secrets.add_login(login));
        // Word by word, for the token of `Bearer TOKEN`.
        headers
            .values()
            .flat_map(|value| value.to_str())
            .flat_map(str::split_whitespace)
            .for_each(|word| secrets.add(word));
        let seconds =
            |name, usual| arguments.count(name).map(|count| Duration::from_secs(count.unwrap_or(usual).into()));
        Ok(Client {
            agent: agent(tls::configure(arguments, tls::client_certificate(arguments)?)?),
            anonymous: agent(tls::configure(arguments, None)?),
            headers,
            login,
            secrets,
            retries: arguments.count("retry_max")?.unwrap_or(2),
            shortest_wait: seconds("retry_wait_min", 1)?,
            longest_wait: seconds("retry_wait_max", 30)?,
        })
    }

    /// Blocks until there is an answer worth keeping, or no retry is left.
    pub fn send(&self, method: &Method, url: &Url, body: &[u8]) -> Result<Answer, Failure> {
        let mut wait = self.shortest_wait;
        for attempt in 0..self.retries {
            let asked = match self.follow(method, url, body) {
                Ok(answer) if answer.is_passing() => answer.asked_wait(),
                Err(failure) if failure.is_passing => None,
                last => return last.map(|answer| Answer { was_retried: attempt > 0, ..answer }),
            };
            std::thread::sleep(asked.unwrap_or(wait).min(self.longest_wait));
            wait = wait.saturating_mul(2);
        }
        self.follow(method, url, body).map(|answer| Answer { was_retried: self.retries > 0, ..answer })
    }

    /// A read may be sent anywhere, though without credentials. Anything else stays on its server, as it is.
    fn follow(&self, method: &Method, first: &Url, body: &[u8]) -> Result<Answer, Failure> {
        let refuse = |cause: &str| Err(Failure { cause: format!("the server redirects {cause}"), is_passing: false });
        let (mut url, mut is_home) = (first.clone(), true);
        for _ in 0..=MOST_REDIRECTS {
            let answer =
                self.exchange(method, &url, is_home.then_some(first), body).map_err(|error| self.failure(error))?;
            let keeps_method = match answer.status.as_u16() {
                301..=303 => false,
                307 | 308 => true,
                _ => return Ok(answer),
            };
            let Some(next) = answer.header(LOCATION.as_str()).and_then(|location| url.join(location).ok()) else {
                return refuse("to no valid address");
            };
            is_home &= next.origin() == first.origin();
            if next.scheme() != "https" && next.scheme() != url.scheme() {
                return refuse("away from HTTPS");
            } else if method != Method::GET && !is_home {
                return refuse(&format!("{method} to another server. Put the final address in the backend block"));
            } else if method != Method::GET && !keeps_method {
                return refuse(&format!("{method} to a GET. Put the final address in the backend block"));
            }
            url = next;
        }
        refuse("without end")
    }

    /// `home` is the configured address, while the request is still on its server.
    fn exchange(&self, method: &Method, url: &Url, home: Option<&Url>, body: &[u8]) -> Result<Answer, ureq::Error> {
        let address = url.origin().ascii_serialization() + &url[url::Position::BeforePath..url::Position::AfterQuery];
        let mut request = http::Request::builder().method(method).uri(address);
        if let Some(home) = home {
            request = self.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
            let login = self.login.clone().or_else(|| Login::within(home));
            if let Some(login) = login.filter(|_| !self.headers.contains_key(AUTHORIZATION)) {
                request = request.header(AUTHORIZATION, format!("Basic {}", login.token()));
            }
        }
        let agent = if home.is_some() { &self.agent } else { &self.anonymous };
        let proxy = agent.config().proxy().filter(|_| !is_loopback(url)).cloned();
        let (head, content) = if body.is_empty() {
            agent.run(agent.configure_request(request.body(())?).proxy(proxy).build())
        } else {
            let checksum = BASE64_STANDARD.encode(Md5::digest(body));
            let request = request.header(CONTENT_TYPE, "application/json").header(CONTENT_MD5, checksum);
            agent.run(agent.configure_request(request.body(body)?).proxy(proxy).build())
        }?
        .into_parts();

        let mut body = Vec::new();
        if method == Method::GET && head.status == StatusCode::OK {
            body = content.into_with_config().limit(LARGEST_STATE).read_to_vec()?;
        } else {
            // The status says what happened, whether or not the rest arrives.
            content.into_reader().take(LARGEST_REFUSAL).read_to_end(&mut body).ok();
        }
        Ok(Answer { status: head.status, headers: head.headers, body, was_retried: false })
    }

    fn failure(&self, error: ureq::Error) -> Failure {
        use ureq::Error::{BadUri, ConnectionFailed, HostNotFound, Http, Io, Protocol, Timeout};
        let (cause, is_passing) = match error {
            Io(error) if error.get_ref().is_some_and(|inner| inner.is::<rustls::Error>()) => {
                (format!("TLS failed: {}", excerpt(&error.to_string())), false)
            }
            Io(error) => (error.to_string(), true),
            Timeout(_) => ("the server did not answer in time".into(), true),
            HostNotFound | ConnectionFailed | Protocol(_) => (self.secrets.quote(&error.to_string()), true),
            BadUri(_) | Http(_) => ("no request can be made of this address".into(), false),
            _ => (self.secrets.quote(&error.to_string()), false),
        };
        Failure { cause, is_passing }
    }

    /// A clause on an answer that was not the one hoped for.
    pub fn describe(&self, answer: &Answer) -> String {
        let status = format!(
            "the server answered {} {}",
            answer.status.as_u16(),
            answer.status.canonical_reason().unwrap_or("")
        );
        match self.secrets.quote(&String::from_utf8_lossy(&answer.body)) {
            text if text.is_empty() => status.trim_end().into(),
            text => format!("{}: \"{text}\"", status.trim_end()),
        }
    }
}

/// As in OpenTofu, a proxy is never asked for this machine.
fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

impl Answer {
    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn is_passing(&self) -> bool {
        self.status == StatusCode::TOO_MANY_REQUESTS
            || (self.status.is_server_error() && self.status != StatusCode::NOT_IMPLEMENTED)
    }

    fn asked_wait(&self) -> Option<Duration> {
        self.header(RETRY_AFTER.as_str())?.parse().ok().map(Duration::from_secs)
    }

    /// True without a Content-MD5 too. Some servers write it in hexadecimal.
    pub fn matches_checksum(&self) -> bool {
        self.header(CONTENT_MD5).filter(|claimed| !claimed.is_empty()).is_none_or(|claimed| {
            let digest = Md5::digest(&self.body);
            claimed == BASE64_STANDARD.encode(digest) || claimed.eq_ignore_ascii_case(&format!("{digest:x}"))
        })
    }
}
