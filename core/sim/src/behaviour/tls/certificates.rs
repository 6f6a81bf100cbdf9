//! Requests and certificates, and when a certificate is due for renewal.

use std::time::Duration;

use yuba_engine::provider::Problem;
use yuba_lang::functions::{format_rfc3339, parse_rfc3339};
use yuba_value::{Path, PathStep, Type, Value};

use super::details::{Details, subject_of};
use super::{exactly_one, key_in, pem};
use crate::behaviour::utility::{at_least, invalid, is_unset, set_replacing};
use crate::behaviour::{Behaviour, Call, Draft, at, integer, is_true, text};

const USES: &str = "any_extended cert_signing client_auth code_signing content_commitment crl_signing \
    data_encipherment decipher_only digital_signature email_protection encipher_only ipsec_end_system ipsec_tunnel \
    ipsec_user key_agreement key_encipherment microsoft_commercial_code_signing microsoft_kernel_code_signing \
    microsoft_server_gated_crypto netscape_server_gated_crypto ocsp_signing server_auth timestamping";
const REQUEST: &str = "CERTIFICATE REQUEST";
const CERTIFICATE: &str = "CERTIFICATE";
const READY: &str = "ready_for_renewal";
const HOUR: i64 = 3600;
const YEAR: Duration = Duration::from_secs(365 * 86_400);

pub(super) struct Request;
pub(super) struct Certificate;
/// `data "tls_certificate"`, which contacts nothing.
pub(super) struct Fetched;

fn one_subject(config: &Value) -> Result<(), Problem> {
    match config.get("subject").and_then(Value::items) {
        Some([_, _, ..]) => Err(at("subject", invalid("There can be only one `subject` block."))),
        _ => Ok(()),
    }
}

/// What the object's own key and `subject` say.
fn requested(call: &Call, object: &mut Draft) -> Result<Details, Problem> {
    let algorithm = key_in(call.config, "private_key_pem")?.algorithm;
    object.resolve("key_algorithm", algorithm);
    Ok(Details { subject: subject_of(call.config), algorithm: algorithm.into(), ..Details::default() })
}

/// Real material is not parsed, so it gets made-up details.
fn details_in(call: &Call, name: &str, label: &str) -> Result<Details, Problem> {
    let given = text(call.config, name).filter(|given| pem::label(given) == Some(label));
    let given = given.ok_or_else(|| invalid(format!("`{name}` is not PEM that begins a {label}.")))?;
    Ok(Details::read(given).unwrap_or_else(|| made_up(call)))
}

fn made_up(call: &Call) -> Details {
    let start = crate::Cloud::default().now();
    Details {
        subject: "CN=Simulated".into(),
        issuer: "CN=Simulated".into(),
        algorithm: "RSA".into(),
        signer_algorithm: "RSA".into(),
        serial: serial(call),
        is_ca: true,
        not_before: format_rfc3339(start),
        not_after: format_rfc3339(start + YEAR),
    }
}

fn serial(call: &Call) -> String {
    u128::from_be_bytes(call.seed.array()).to_string()
}

impl Behaviour for Request {
    fn validate(&self, config: &Value) -> Result<(), Problem> {
        one_subject(config)
    }

    fn apply(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        let details = Details { serial: serial(call), ..requested(call, object)? };
        object.resolve("cert_request_pem", details.write(REQUEST));
        object.resolve("id", pem::sha1(&details.serial));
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
        one_subject(config)?;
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
        let is_ca = is_true(&object.0, "is_ca_certificate");
        let (request, issuer, signer_algorithm) = if call.config.get("subject").is_some() {
            let own = requested(call, object)?;
            let (issuer, algorithm) = (own.subject.clone(), own.algorithm.clone());
            (own, issuer, algorithm)
        } else {
            let algorithm = key_in(call.config, "ca_private_key_pem")?.algorithm;
            object.resolve("ca_key_algorithm", algorithm);
            let authority = details_in(call, "ca_cert_pem", CERTIFICATE)?;
            (details_in(call, "cert_request_pem", REQUEST)?, authority.subject, algorithm.into())
        };
        if is_ca && request.subject.is_empty() {
            return Err(invalid("The certificate of an authority needs a `subject`.").into());
        }
        let period = integer(call.config, "validity_period_hours").unwrap_or(0).saturating_mul(HOUR).unsigned_abs();
        let end = call.now.saturating_add(Duration::from_secs(period));
        let (not_before, not_after) = (format_rfc3339(call.now), format_rfc3339(end));
        let details =
            Details { issuer, signer_algorithm, serial: serial(call), is_ca, not_before, not_after, ..request };
        object.resolve("validity_start_time", details.not_before.as_str());
        object.resolve("validity_end_time", details.not_after.as_str());
        object.resolve("max_path_length", Value::null(Type::Number));
        object.resolve("cert_pem", details.write(CERTIFICATE));
        object.resolve("id", details.serial.as_str());
        Ok(())
    }
}

impl Behaviour for Fetched {
    fn validate(&self, config: &Value) -> Result<(), Problem> {
        exactly_one(config, ["content", "url"])
    }

    fn answer(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        let content = text(call.config, "content");
        let details = if content.is_some() { details_in(call, "content", CERTIFICATE)? } else { made_up(call) };
        let signature = match details.signer_algorithm.as_str() {
            "RSA" => "SHA256-RSA",
            "ECDSA" => "ECDSA-SHA256",
            _ => "Ed25519",
        };
        let fields = [
            ("cert_pem", content.map_or_else(|| details.write(CERTIFICATE), |own| own.as_str().into())),
            ("is_ca", details.is_ca.into()),
            ("issuer", details.issuer.as_str().into()),
            ("subject", details.subject.as_str().into()),
            ("max_path_length", (-1i64).into()),
            ("not_before", details.not_before.as_str().into()),
            ("not_after", details.not_after.as_str().into()),
            ("public_key_algorithm", Value::string(details.algorithm.replace("ED", "Ed"))),
            ("signature_algorithm", signature.into()),
            ("serial_number", details.serial.as_str().into()),
            ("sha1_fingerprint", pem::sha1(&details.serial)),
            ("version", 3i64.into()),
        ];
        let certificate = Value::object(fields.map(|(name, value)| (name.into(), value)));
        if is_unset(call.config, "verify_chain") {
            object.set("verify_chain", true);
        }
        object.set("certificates", Value::list(certificate.ty(), [certificate]));
        object.set("id", pem::sha1(&details.serial));
        Ok(())
    }
}
