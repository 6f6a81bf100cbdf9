//! Reads `conn_str` and the `PG*` variables as lib/pq does, which is OpenTofu's driver.
//!
//! Any part of a malformed string may be a piece of the password, so no error here quotes one.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::iter::Peekable;
use std::str::Chars;

use percent_encoding::percent_decode_str;
use yuba_store::{Error, Result};

use crate::variable;

const VARIABLES: [(&str, &str); 17] = [
    ("PGHOST", "host"),
    ("PGPORT", "port"),
    ("PGDATABASE", "dbname"),
    ("PGUSER", "user"),
    ("PGPASSWORD", "password"),
    ("PGOPTIONS", "options"),
    ("PGAPPNAME", "application_name"),
    ("PGSSLMODE", "sslmode"),
    ("PGSSLCERT", "sslcert"),
    ("PGSSLKEY", "sslkey"),
    ("PGSSLROOTCERT", "sslrootcert"),
    ("PGSSLSNI", "sslsni"),
    ("PGCONNECT_TIMEOUT", "connect_timeout"),
    ("PGCLIENTENCODING", "client_encoding"),
    ("PGDATESTYLE", "datestyle"),
    ("PGTZ", "timezone"),
    ("PGGEQO", "geqo"),
];

/// These choose another server or a stricter check, so it is unsafe to pass over them.
const UNSUPPORTED_VARIABLES: [&str; 9] = [
    "PGHOSTADDR",
    "PGSERVICE",
    "PGSERVICEFILE",
    "PGREALM",
    "PGREQUIRESSL",
    "PGSSLCRL",
    "PGREQUIREPEER",
    "PGKRBSRVNAME",
    "PGGSSLIB",
];

const ESCAPE_HINT: &str = "In a URL, percent-encode any of @ / ? # % in the user, the password or the database.";

type Pairs = Vec<(String, String)>;

/// Connection settings by keyword. Each is taken out as it is used.
pub struct Settings(BTreeMap<String, String>);

impl Settings {
    pub fn read(conn_str: &str) -> Result<Settings> {
        if let Some(name) = UNSUPPORTED_VARIABLES.into_iter().find(|name| variable(name).is_some()) {
            return Err(Error::failed(format!("The pg backend does not support {name}. Unset it.")));
        }
        let text = conn_str.trim_start_matches('\u{feff}').trim();
        let written = match text.strip_prefix("postgres://").or_else(|| text.strip_prefix("postgresql://")) {
            Some(rest) => url_pairs(rest)?,
            None => keyword_pairs(text)?,
        };
        written.iter().try_for_each(|(key, value)| check_pair(key, value))?;
        let inherited = VARIABLES.into_iter().filter_map(|(name, key)| Some((key.to_owned(), variable(name)?)));
        Ok(Settings(inherited.chain(written).collect()))
    }

    pub fn take(&mut self, key: &str) -> Option<String> {
        self.0.remove(key).filter(|value| !value.is_empty())
    }

    pub fn rest(self) -> BTreeMap<String, String> {
        self.0
    }
}

pub fn invalid(problem: impl Display) -> Error {
    Error::argument("conn_str", format!("cannot be used. {problem}"))
}

/// Hosts, users and databases appear in messages, so one that has swallowed the password is refused.
fn check_pair(key: &str, value: &str) -> Result<()> {
    if key.is_empty() || !key.chars().all(|letter| letter.is_ascii_alphanumeric() || "_.".contains(letter)) {
        return Err(invalid("It is neither a postgres:// URL nor a list of keyword=value settings."));
    }
    let holds_url = ["host", "user", "dbname"].contains(&key) && value.contains("://");
    if holds_url || (key != "password" && value.to_lowercase().contains("password=")) {
        return Err(invalid(
            "One setting runs into the next. Separate them with spaces, or & in a URL, and write an empty value as ''.",
        ));
    }
    Ok(())
}

/// `USER:PASSWORD@HOST:PORT/DATABASE?KEY=VALUE&...`, in which every part is optional.
fn url_pairs(url: &str) -> Result<Pairs> {
    let (address, query) = url.split_once('?').unwrap_or((url, ""));
    let (authority, database) = address.split_once('/').unwrap_or((address, ""));
    let (login, server) = authority.rsplit_once('@').unwrap_or(("", authority));
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let (host, port) = server.rsplit_once(':').filter(|_| !server.ends_with(']')).unwrap_or((server, ""));
    let host = host.strip_prefix('[').and_then(|host| host.strip_suffix(']')).unwrap_or(host);
    let extras =
        query.split('&').filter(|pair| !pair.is_empty()).map(|pair| pair.split_once('=').unwrap_or((pair, "")));

    // An @ further on means that a / or ? in the password ended the login early.
    let stray = |(key, value): (&str, &str)| {
        key.contains('@')
            || (value.contains('@') && !["user", "password", "sslcert", "sslkey", "sslrootcert"].contains(&key))
    };
    if url.contains('#') || database.contains('@') || extras.clone().any(stray) {
        return Err(invalid(format!("It has an @ or # out of place. {ESCAPE_HINT}")));
    }

    let mut pairs = Pairs::new();
    for (key, value) in [("user", user), ("password", password), ("host", host), ("port", port), ("dbname", database)] {
        pairs.push((key.into(), decode(value)?));
    }
    for (key, value) in extras {
        pairs.push((decode(key)?, decode(&value.replace('+', " "))?));
    }
    pairs.retain(|(_, value)| !value.is_empty());
    // lib/pq sorts the settings, which decides between two of one keyword.
    pairs.sort();
    Ok(pairs)
}

fn decode(text: &str) -> Result<String> {
    let is_escape = |rest: &str| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    match percent_decode_str(text).decode_utf8() {
        Ok(decoded) if text.split('%').skip(1).all(is_escape) => Ok(decoded.into()),
        _ => Err(invalid(format!("It has a % that starts no valid escape. {ESCAPE_HINT}"))),
    }
}

/// `KEY=VALUE KEY = 'A VALUE' ...`
fn keyword_pairs(text: &str) -> Result<Pairs> {
    let (mut letters, mut pairs) = (text.chars().peekable(), Pairs::new());
    while letters.peek().is_some() {
        let key = std::iter::from_fn(|| letters.next_if(|&letter| letter != '=' && !letter.is_whitespace())).collect();
        skip_spaces(&mut letters);
        if letters.next() != Some('=') {
            return Err(invalid(
                "It is neither a postgres:// URL nor a list of keyword=value settings. \
                 Put a value that has spaces in single quotes.",
            ));
        }
        skip_spaces(&mut letters);
        pairs.push((key, keyword_value(&mut letters)?));
        skip_spaces(&mut letters);
    }
    Ok(pairs)
}

fn keyword_value(letters: &mut Peekable<Chars>) -> Result<String> {
    let quoted = letters.next_if_eq(&'\'').is_some();
    let mut value = String::new();
    loop {
        match letters.next() {
            Some('\\') => value.push(letters.next().ok_or_else(|| invalid("It ends in a backslash."))?),
            Some('\'') if quoted => return Ok(value),
            Some(letter) if quoted || !letter.is_whitespace() => value.push(letter),
            None if quoted => return Err(invalid("It has a quote that is never closed.")),
            _ => return Ok(value),
        }
    }
}

fn skip_spaces(letters: &mut Peekable<Chars>) {
    while letters.next_if(|letter| letter.is_whitespace()).is_some() {}
}
