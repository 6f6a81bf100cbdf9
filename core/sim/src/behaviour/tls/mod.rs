//! `hashicorp/tls`. Plans are the real provider's; keys and certificates only look the part, so each is a guess.

mod certificates;
mod details;
mod pem;

use yuba_engine::provider::Problem;
use yuba_value::{Path, PathStep, Value};

use super::utility::{self, Fixed, invalid, is_unset, needs_one_of};
use super::{Behaviour, Call, Draft, at, text};
use certificates::{Certificate, Fetched, Request};
use pem::Key;

const PRIVATE_FORMS: [&str; 2] = ["private_key_pem", "private_key_openssh"];

pub(super) fn behaviours(ty: &str) -> Vec<&'static dyn Behaviour> {
    utility::with(match ty {
        "tls_private_key" => &[&PrivateKey, &Guess, &Fixed(&["algorithm", "ecdsa_curve", "rsa_bits"])],
        "tls_public_key" => &[&PublicKey, &Guess],
        "tls_cert_request" => &[&Request, &Guess],
        "tls_self_signed_cert" | "tls_locally_signed_cert" => &[&Certificate, &Guess],
        "tls_certificate" => &[&Fetched, &Guess],
        _ => &[],
    })
}

/// Of the `provider` block. The proxy is never used.
pub(super) fn validate_config(config: &Value) -> Result<(), Problem> {
    let Some(proxy) = config.get("proxy").and_then(Value::items).and_then(<[_]>::first) else { return Ok(()) };
    let wrong = |name: &str, detail: String| {
        let path = Path::attribute("proxy").join(PathStep::Index(0)).join(PathStep::Attribute(name.into()));
        Err(Problem { diagnostic: invalid(detail), path })
    };
    let is_url = |url: &str| ["http://", "https://", "socks5://"].iter().any(|scheme| url.starts_with(scheme));
    if text(proxy, "url").is_some_and(|url| !is_url(url)) {
        return wrong("url", "`url` starts with `http://`, `https://` or `socks5://`.".into());
    }
    let needs = [("username", "url"), ("password", "username")];
    match needs.into_iter().find(|(name, other)| !is_unset(proxy, name) && is_unset(proxy, other)) {
        Some((name, other)) => wrong(name, format!("`{name}` needs `{other}` to be set.")),
        None => Ok(()),
    }
}

struct Guess;
struct PrivateKey;
struct PublicKey;

impl Behaviour for Guess {
    fn is_guess(&self) -> Option<bool> {
        Some(true)
    }
}

fn one_of(config: &Value, name: &str, choices: &[&str]) -> Result<(), Problem> {
    match text(config, name) {
        Some(given) if !choices.contains(&given.as_str()) => {
            Err(at(name, invalid(format!("`{name}` is one of `{}`.", choices.join("`, `")))))
        }
        _ => Ok(()),
    }
}

fn exactly_one(config: &Value, [first, second]: [&str; 2]) -> Result<(), Problem> {
    if text(config, first).is_some() && text(config, second).is_some() {
        return Err(at(first, invalid(format!("`{first}` and `{second}` cannot both be set."))));
    }
    needs_one_of(config, &[first, second])
}

fn key_in(object: &Value, name: &str) -> Result<Key, Problem> {
    let key = text(object, name).and_then(|pem| Key::read(pem));
    key.ok_or_else(|| invalid(format!("`{name}` is not a private key in PEM.")).into())
}

impl Behaviour for PrivateKey {
    fn validate(&self, config: &Value) -> Result<(), Problem> {
        one_of(config, "algorithm", &["RSA", "ECDSA", "ED25519"])?;
        one_of(config, "ecdsa_curve", &["P224", "P256", "P384", "P521"])
    }

    fn apply(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        object.resolve("ecdsa_curve", "P224");
        object.resolve("rsa_bits", 2048i64);
        let key = Key::new(&object.text("algorithm").unwrap_or_default(), call.seed);
        // OpenSSH has no such curve.
        if key.algorithm == "ECDSA" && object.text("ecdsa_curve").is_some_and(|curve| curve == "P224") {
            [
                "private_key_openssh",
                "public_key_openssh",
                "public_key_fingerprint_md5",
                "public_key_fingerprint_sha256",
            ]
            .into_iter()
            .for_each(|name| object.resolve(name, ""));
        }
        key.set_private(object);
        key.set_public(object);
        Ok(())
    }

    fn answer(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        self.apply(call, object)
    }
}

impl Behaviour for PublicKey {
    fn validate(&self, config: &Value) -> Result<(), Problem> {
        exactly_one(config, PRIVATE_FORMS)
    }

    fn answer(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        let given = PRIVATE_FORMS.into_iter().find(|name| !is_unset(call.config, name)).unwrap_or_default();
        key_in(call.config, given).map(|key| key.set_public(object))
    }
}
