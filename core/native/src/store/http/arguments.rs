//! The backend's arguments, each from the block or else from its `TF_HTTP_*` variable.

use http::{HeaderMap, HeaderName, HeaderValue, Method};
use url::Url;
use yuba_lang::Diagnostic;
use yuba_value::{Type, Value, convert};

use crate::machine::setting;

const NAMES: [&str; 16] = [
    "address",
    "update_method",
    "lock_address",
    "lock_method",
    "unlock_address",
    "unlock_method",
    "username",
    "password",
    "headers",
    "skip_cert_verification",
    "client_ca_certificate_pem",
    "client_certificate_pem",
    "client_private_key_pem",
    "retry_max",
    "retry_wait_min",
    "retry_wait_max",
];

pub struct Arguments<'a>(&'a Value);

/// Never repeats the value, which may be a credential.
pub fn invalid(name: &str, problem: &str) -> Diagnostic {
    Diagnostic::error("Invalid backend argument").detail(format!("The http backend's `{name}` {problem}."))
}

impl Arguments<'_> {
    pub fn of(config: &Value) -> Result<Arguments<'_>, Diagnostic> {
        match config.entries().unwrap_or_default().iter().find(|(name, _)| !NAMES.contains(&name.as_str())) {
            Some((name, _)) => Err(Diagnostic::error("Invalid backend argument")
                .detail(format!("The http backend takes no `{name}`."))
                .suggest(name, NAMES)),
            None => Ok(Arguments(config)),
        }
    }

    fn given(&self, name: &str, ty: &Type, expected: &str) -> Result<Option<Value>, Diagnostic> {
        let Some(value) = self.0.get(name).filter(|value| !value.is_null()) else { return Ok(None) };
        let converted = convert(value, ty).ok().filter(Value::is_wholly_known);
        converted.map(Some).ok_or_else(|| invalid(name, &format!("must be {expected}")))
    }

    /// An empty string in the block turns the variable off.
    pub fn text(&self, name: &str) -> Result<Option<String>, Diagnostic> {
        Ok(match self.given(name, &Type::String, "a single value")? {
            Some(value) => value.as_str().filter(|text| !text.is_empty()).map(ToString::to_string),
            None => setting(&format!("TF_HTTP_{}", name.to_uppercase())),
        })
    }

    /// There is no variable for a switch.
    pub fn switch(&self, name: &str) -> Result<bool, Diagnostic> {
        Ok(self.given(name, &Type::Bool, "true or false")?.and_then(|value| value.as_bool()).unwrap_or(false))
    }

    pub fn count(&self, name: &str) -> Result<Option<u32>, Diagnostic> {
        let parse = |text: String| text.parse().map_err(|_| invalid(name, "must be a whole number, 0 or more"));
        self.text(name)?.map(parse).transpose()
    }

    pub fn method(&self, name: &str, usual: &str) -> Result<Method, Diagnostic> {
        let text = self.text(name)?;
        text.as_deref().unwrap_or(usual).parse().map_err(|_| invalid(name, "must be an HTTP method, such as PUT"))
    }

    pub fn address(&self, name: &str) -> Result<Option<Url>, Diagnostic> {
        let parse = |text: String| match Url::parse(&text) {
            Ok(url) if !matches!(url.scheme(), "http" | "https") => {
                Err(invalid(name, "must start with http:// or https://"))
            }
            Ok(url) if url.fragment().is_some_and(|fragment| fragment.contains('@')) => {
                Err(invalid(name, "has a `#` before its `@`, which must be written %23"))
            }
            Ok(url) => Ok(url),
            Err(error) => Err(invalid(name, &format!("is not a URL: {error}"))),
        };
        self.text(name)?.map(parse).transpose()
    }

    pub fn headers(&self) -> Result<HeaderMap, Diagnostic> {
        let given = self.given("headers", &Type::map(Type::String), "a map of strings")?;
        let mut headers = HeaderMap::new();
        for (name, value) in given.as_ref().and_then(Value::entries).unwrap_or_default() {
            let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
            let Some(name) = name.parse::<HeaderName>().ok().filter(|_| is_plain) else {
                return Err(invalid("headers", "must have names of ASCII letters, digits, `-` and `_`"));
            };
            let value = value.as_str().filter(|text| text.is_ascii()).map(|text| text.trim());
            let Some(value) = value.filter(|text| !text.is_empty()).and_then(|text| HeaderValue::from_str(text).ok())
            else {
                return Err(invalid("headers", &format!("must give `{name}` one line of ASCII that is not empty")));
            };
            match name.as_str() {
                "content-type" | "content-md5" => return Err(invalid("headers", &format!("cannot set `{name}`"))),
                "authorization" if self.text("username")?.is_some() => {
                    return Err(invalid("headers", "cannot set `authorization` when there is a `username`"));
                }
                // These follow from the address and the body. OpenTofu drops them too.
                "host" | "content-length" | "transfer-encoding" => {}
                _ => drop(headers.try_insert(name, value).map_err(|_| invalid("headers", "are too many"))?),
            }
        }
        Ok(headers)
    }
}
