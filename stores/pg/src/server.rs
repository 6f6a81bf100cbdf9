//! Which server to reach, and how.

use std::net::Ipv6Addr;
use std::time::Duration;

use tokio_postgres::NoTls;
use tokio_postgres::config::SslMode;
use tokio_postgres::error::SqlState;
use tokio_postgres_rustls::MakeRustlsConnect;
use yuba_store::{Error, Result};

use crate::conn_str::{Settings, invalid};
use crate::session::{Session, describe};
use crate::{pgpass, tls};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);

/// Keywords of other PostgreSQL clients. Any other unknown keyword is a setting for the server, as in lib/pq.
const UNSUPPORTED: [&str; 16] = [
    "channel_binding",
    "gssencmode",
    "hostaddr",
    "krbspn",
    "krbsrvname",
    "load_balance_hosts",
    "passfile",
    "replication",
    "require_auth",
    "requirepeer",
    "requiressl",
    "service",
    "sslcrl",
    "sslnegotiation",
    "sslpassword",
    "target_session_attrs",
];

pub struct Server {
    /// The host, port and database, without the login.
    pub address: String,
    config: tokio_postgres::Config,
    tls: Option<MakeRustlsConnect>,
    connect_timeout: Duration,
}

impl Server {
    pub fn new(conn_str: &str) -> Result<Server> {
        let mut settings = Settings::read(conn_str)?;
        if let Some(key) = UNSUPPORTED.into_iter().find(|key| settings.take(key).is_some()) {
            return Err(invalid(format!("The setting {key} is not supported.")));
        }
        let host = settings.take("host").unwrap_or_else(|| "localhost".into());
        let port = settings.take("port").map_or(Ok(5432), |port| port.parse());
        let port = port.map_err(|_| invalid("The port, given there or in PGPORT, is not a number up to 65535."))?;
        let user = settings.take("user").or_else(|| whoami::username().ok());
        let user = user.ok_or_else(|| invalid("It names no user, and PGUSER is not set."))?;
        let database = settings.take("dbname").unwrap_or_else(|| user.clone());
        let address = format!("postgres://{}:{port}/{database}", host_in_url(&host)?);
        let connect_timeout = connect_timeout(&mut settings)?;
        let tls = tls::connector(&mut settings, host.starts_with('/'))?;

        let mut config = tokio_postgres::Config::new();
        if let Some(password) = settings.take("password").or_else(|| pgpass::password(&host, port, &database, &user)) {
            config.password(password);
        }
        config.host(host).port(port).user(user).dbname(database);
        config.ssl_mode(if tls.is_some() { SslMode::Require } else { SslMode::Disable });
        // A lock's connection is idle while providers work, and routers forget idle connections.
        config.keepalives_idle(Duration::from_secs(30)).keepalives_interval(Duration::from_secs(10));
        let (name, fallback) = (settings.take("application_name"), settings.take("fallback_application_name"));
        if let Some(name) = name.or(fallback) {
            config.application_name(name);
        }
        if let Some(options) = server_options(settings)? {
            config.options(options);
        }
        Ok(Server { address, config, tls, connect_timeout })
    }

    /// Whether the user chose how sessions are labelled.
    pub fn names_application(&self) -> bool {
        self.config.get_application_name().is_some()
    }

    pub async fn connect(&self) -> Result<Session> {
        let connecting = async {
            match self.tls.clone() {
                Some(tls) => self.config.connect(tls).await.map(Session::new),
                None => self.config.connect(NoTls).await.map(Session::new),
            }
        };
        let problem = match tokio::time::timeout(self.connect_timeout, connecting).await {
            Ok(Ok(session)) => return Ok(session),
            Ok(Err(error)) => explain(&error),
            Err(_) => format!("no answer in {} s", self.connect_timeout.as_secs()),
        };
        Err(Error::failed(format!("Cannot connect to {}: {problem}.", self.address)))
    }
}

fn explain(error: &tokio_postgres::Error) -> String {
    // The server would quote the setting, which may be the tail of a password that has a space in it.
    if error.code().is_some_and(|code| [SqlState::UNDEFINED_OBJECT, SqlState::INVALID_NAME].contains(code)) {
        return "conn_str or PGOPTIONS has a setting that the server does not know".into();
    }
    let problem = describe(error);
    if problem.contains("server does not support TLS") {
        return "the server does not offer TLS. To go without it, set sslmode=disable".into();
    }
    if problem.contains("password missing") {
        return "the server wants a password. Give it in conn_str, PGPASSWORD, or a ~/.pgpass of mode 0600".into();
    }
    problem
}

fn host_in_url(host: &str) -> Result<String> {
    if host.starts_with('/') {
        Ok(host.trim_end_matches('/').replace('/', "%2F"))
    } else if let Ok(address) = host.parse::<Ipv6Addr>() {
        Ok(format!("[{address}]"))
    } else if host.chars().all(|letter| letter.is_alphanumeric() || "-._".contains(letter)) {
        Ok(host.to_lowercase())
    } else {
        Err(invalid("The host, given there or in PGHOST, is not one name, one address or a socket's folder."))
    }
}

fn connect_timeout(settings: &mut Settings) -> Result<Duration> {
    match settings.take("connect_timeout").map(|seconds| seconds.parse()) {
        None => Ok(CONNECT_TIMEOUT),
        Some(Ok(0)) => Ok(Duration::MAX),
        Some(Ok(seconds)) => Ok(Duration::from_secs(seconds)),
        Some(Err(_)) => Err(invalid("connect_timeout is not a whole number of seconds.")),
    }
}

/// The remaining settings, such as `search_path`, in the form of the server's command line.
fn server_options(mut settings: Settings) -> Result<Option<String>> {
    let encoding = settings.take("client_encoding").map(|name| name.to_lowercase().replace(['-', '_'], ""));
    if encoding.is_some_and(|name| name != "utf8" && name != "unicode") {
        return Err(invalid("client_encoding can only be UTF8."));
    }
    // These tune how lib/pq encodes values, and change nothing that is stored.
    settings.take("binary_parameters");
    settings.take("disable_prepared_binary_result");

    let mut options = Vec::from_iter(settings.take("options"));
    for (key, value) in settings.rest() {
        let escape =
            |letter: char| (letter == '\\' || letter.is_whitespace()).then_some('\\').into_iter().chain([letter]);
        options.push(format!("-c {key}={}", value.chars().flat_map(escape).collect::<String>()));
    }
    Ok((!options.is_empty()).then(|| options.join(" ")))
}
