//! Requests and certificates, and when a certificate is due for renewal.

use std::time::Duration;

use yuba_engine::provider::Problem;
use yuba_lang::functions::{format_rfc3339, parse_rfc3339};
use yuba_value::{Path, PathStep, Type, Value};

use super::{exactly_one, key_in, pem};
use crate::behaviour::utility::{at_least, invalid, set_replacing};
use crate::behaviour::{Behaviour, Call, Draft, integer, is_true, text};

const USES: &str = "any_extended cert_signing client_auth code_signing content_commitment crl_signing \
    data_encipherment decipher_only digital_signature email_protection encipher_only ipsec_end_system ipsec_tunnel \
    ipsec_user key_agreement key_encipherment microsoft_commercial_code_signing microsoft_kernel_code_signing \
    microsoft_server_gated_crypto netscape_server_gated_crypto ocsp_signing server_auth timestamping";
const READY: &str = "ready_for_renewal";
const HOUR: i64 = 3600;
const YEAR: Duration = Duration::from_secs(365 * 86_400);

pub(super) struct Request;
pub(super) struct Certificate;
/// `data "tls_certificate"`, which contacts nothing and parses nothing.
pub(super) struct Fetched;

impl Behaviour for Request {
    fn apply(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        object.resolve("key_algorithm", key_in(call.config, "private_key_pem")?.algorithm);
        object.resolve("cert_request_pem", pem::block("CERTIFICATE REQUEST", &pem::line(call.seed)));
        object.resolve("id", pem::sha1(&pem::line(call.seed)));
        Ok(())
    }
}

/// By the `early_renewal_hours` of `planned`, and the end of the certificate that exists or would be made now.
fn is_due(call: &Call, planned: &Value) -> bool {
    let now = call.now.as_secs() as i64;
    let hours = |name| integer(planned, name).map(|hours| hours.saturating_mul(HOUR));
    let end = match text(call.prior, "validity_end_time").and_then(|end| parse_rfc3339(end)) {
        Some(end) => Some(end.timestamp()),
        None => hours("validity_period_hours").map(|period| now.saturating_add(period)),
    };
    end.zip(hours("early_renewal_hours")).is_some_and(|(end, early)| end.saturating_sub(early) <= now)
}

impl Behaviour for Certificate {
    fn validate(&self, config: &Value) -> Result<(), Problem> {
        ["validity_period_hours", "early_renewal_hours"].iter().try_for_each(|name| at_least(config, name, 0))?;
        let is_wrong = |given: &Value| given.as_str().is_some_and(|given| USES.split(' ').all(|known| given != known));
        match config.get("allowed_uses").and_then(Value::items).unwrap_or_default().iter().position(is_wrong) {
            Some(index) => Err(Problem {
                diagnostic: invalid(format!("Each of `allowed_uses` is one of `{}`.", USES.replace(' ', "`, `"))),
                path: Path::attribute("allowed_uses").join(PathStep::Index(index)),
            }),
            None => Ok(()),
        }
    }

    fn plan(&self, call: &Call, planned: &mut Draft) {
        planned.set(READY, is_due(call, &planned.0));
    }

    fn replaces(&self, _call: &Call, planned: &Value, paths: &mut Vec<Path>) {
        set_replacing(paths, READY, is_true(planned, READY));
    }

    fn apply(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        if let Some(subjects) = call.config.get("subject").and_then(Value::items) {
            object.resolve("key_algorithm", key_in(call.config, "private_key_pem")?.algorithm);
            if is_true(&object.0, "is_ca_certificate") && subjects.is_empty() {
                return Err(invalid("The certificate of an authority needs a `subject`.").into());
            }
        } else {
            object.resolve("ca_key_algorithm", key_in(call.config, "ca_private_key_pem")?.algorithm);
            for (name, label) in [("cert_request_pem", "CERTIFICATE REQUEST"), ("ca_cert_pem", "CERTIFICATE")] {
                if text(call.config, name).and_then(|given| pem::label(given)) != Some(label) {
                    return Err(invalid(format!("`{name}` is not PEM that begins a {label}.")).into());
                }
            }
        }
        let period = integer(call.config, "validity_period_hours").unwrap_or(0).saturating_mul(HOUR).unsigned_abs();
        let end = call.now.saturating_add(Duration::from_secs(period));
        object.resolve("validity_start_time", Value::string(format_rfc3339(call.now)));
        object.resolve("validity_end_time", Value::string(format_rfc3339(end)));
        object.resolve("max_path_length", Value::null(Type::Number));
        object.resolve("cert_pem", pem::block("CERTIFICATE", &pem::line(call.seed)));
        object.resolve("id", Value::string(u128::from_be_bytes(call.seed.array()).to_string()));
        Ok(())
    }
}

impl Behaviour for Fetched {
    fn validate(&self, config: &Value) -> Result<(), Problem> {
        exactly_one(config, ["content", "url"])
    }

    fn answer(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        let content = text(call.config, "content");
        if content.is_some_and(|content| pem::label(content) != Some("CERTIFICATE")) {
            return Err(invalid("`content` is not a certificate in PEM.").into());
        }
        let (line, start) = (pem::line(call.seed), crate::Cloud::default().now());
        let fields = [
            ("cert_pem", content.map_or_else(|| pem::block("CERTIFICATE", &line), |own| own.as_str().into())),
            ("is_ca", true.into()),
            ("issuer", "CN=Simulated".into()),
            ("subject", "CN=Simulated".into()),
            ("max_path_length", (-1i64).into()),
            ("not_before", Value::string(format_rfc3339(start))),
            ("not_after", Value::string(format_rfc3339(start + YEAR))),
            ("public_key_algorithm", "RSA".into()),
            ("signature_algorithm", "SHA256-RSA".into()),
            ("serial_number", Value::string(call.seed.number().to_string())),
            ("sha1_fingerprint", pem::sha1(&line)),
            ("version", 3i64.into()),
        ];
        let certificate = Value::object(fields.map(|(name, value)| (name.into(), value)));
        object.set("certificates", Value::list(certificate.ty(), [certificate]));
        object.set("id", pem::sha1(&line));
        Ok(())
    }
}
