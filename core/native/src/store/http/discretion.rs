//! What messages may say of an address, and of a server's answer.

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use sha2::{Digest, Sha256};
use url::{Url, form_urlencoded};

use crate::store::holder::excerpt;

/// The address without its user and password. A query may hold a token or pick the state, so a digest stands for it.
pub fn place(url: &Url) -> String {
    let plain = format!("{}{}", url.origin().ascii_serialization(), url.path());
    let mut query: Vec<_> = url.query().unwrap_or_default().split('&').filter(|pair| !pair.is_empty()).collect();
    query.sort_by_key(|pair| pair.split('=').next());
    let digest = |text: &str| Sha256::digest(text).iter().take(6).map(|byte| format!("{byte:02x}")).collect::<String>();
    match plain.rsplit_once('@') {
        // A password with a bare `/` in it reads as a port and a path.
        Some((_, rest)) => {
            format!("{}://…@{rest} (address {})", url.scheme(), digest(&format!("{plain}?{}", query.join("&"))))
        }
        None if query.is_empty() => plain,
        None => format!("{plain} (query {})", digest(&query.join("&"))),
    }
}

#[derive(Clone)]
pub struct Login {
    pub user: Vec<u8>,
    pub password: Vec<u8>,
}

impl Login {
    pub fn within(url: &Url) -> Option<Login> {
        let decode = |text| percent_decode_str(text).collect();
        (!url.username().is_empty() || url.password().is_some())
            .then(|| Login { user: decode(url.username()), password: decode(url.password().unwrap_or_default()) })
    }

    /// As basic authentication sends it.
    pub fn token(&self) -> String {
        BASE64_STANDARD.encode([&self.user[..], &self.password].join(&b':'))
    }
}

/// What was sent in confidence. A server may repeat it in an error.
#[derive(Default)]
pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn add(&mut self, secret: &str) {
        let in_json = serde_json::Value::from(secret).to_string().trim_matches('"').to_owned();
        let forms = [secret.to_owned(), in_json, form_urlencoded::byte_serialize(secret.as_bytes()).collect()];
        self.0.extend(forms.into_iter().filter(|form| !form.is_empty()));
    }

    pub fn add_login(&mut self, login: &Login) {
        self.add(&login.token());
        self.add(&String::from_utf8_lossy(&login.user));
        self.add(&String::from_utf8_lossy(&login.password));
    }

    pub fn add_address(&mut self, url: &Url) {
        Login::within(url).inspect(|login| self.add_login(login));
        for pair in url.query().unwrap_or_default().split('&') {
            let value = pair.split_once('=').map_or(pair, |(_, value)| value);
            self.add(value);
            self.add(&percent_decode_str(value).decode_utf8_lossy());
            self.add(&percent_decode_str(&value.replace('+', " ")).decode_utf8_lossy());
        }
    }

    /// The start of `text`, without any secret. All are found before any is blanked, since they may overlap.
    pub fn quote(&self, text: &str) -> String {
        let mut is_secret = vec![false; text.len()];
        for (start, found) in self.0.iter().flat_map(|secret| text.match_indices(secret.as_str())) {
            is_secret[start..start + found.len()].fill(true);
        }
        let mut shown = String::new();
        for (index, character) in text.char_indices() {
            match is_secret[index] {
                false => shown.push(character),
                true if index == 0 || !is_secret[index - 1] => shown.push_str("***"),
                true => {}
            }
        }
        excerpt(&shown)
    }
}
