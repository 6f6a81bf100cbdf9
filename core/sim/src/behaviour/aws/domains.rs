//! `aws_acm_certificate` and `aws_route53_record`, which configurations join to prove that a domain is theirs.

use yuba_engine::provider::Problem;
use yuba_value::{Str, Type, Value};

use super::lookup::stored;
use super::{string_set, texts};
use crate::behaviour::{Behaviour, Call, Draft, is_true, text, unknown};

const NAMES: &str = "subject_alternative_names";
const PROOFS: &str = "domain_validation_options";

pub(super) struct Certificate;
pub(super) struct Record;

impl Behaviour for Certificate {
    /// The domains are known at once, so that they can be the keys of a `for_each`.
    fn plan(&self, call: &Call, planned: &mut Draft) {
        let Some(domain) = text(call.config, "domain_name") else { return };
        if !call.config.get(NAMES).is_some_and(Value::is_wholly_known) {
            return;
        }
        let names = string_set(texts(call.config, NAMES).chain([domain.as_str()]));
        planned.set(NAMES, names);
        if call.prior.is_null() && text(call.config, "validation_method").is_some_and(|method| method == "DNS") {
            planned.set(PROOFS, proofs(&planned.0, |_| [(); 3].map(|()| unknown(Type::String))));
        }
    }

    fn apply(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        if call.prior.is_null() && object.0.get(PROOFS).is_some_and(Value::is_known) {
            let record = |domain: &str| {
                // A wildcard is proved by the same record as its domain.
                let domain = domain.trim_start_matches("*.");
                let seed = call.cloud.seed().of(domain);
                let target = format!("_{}.acm-validations.aws.", seed.of("target").hex(32));
                [format!("_{}.{domain}.", seed.hex(32)), "CNAME".into(), target].map(Value::string)
            };
            object.set(PROOFS, proofs(&object.0, record));
        }
        Ok(())
    }
}

/// `record` gives a domain's name, type and value.
fn proofs(certificate: &Value, record: impl Fn(&str) -> [Value; 3]) -> Value {
    let fields =
        ["domain_name", "resource_record_name", "resource_record_type", "resource_record_value"].map(Str::from);
    let proof =
        |domain: &str| Value::object(fields.clone().into_iter().zip([domain.into()].into_iter().chain(record(domain))));
    Value::set(Type::object(fields.clone().map(|name| (name, Type::String))), texts(certificate, NAMES).map(proof))
}

impl Behaviour for Record {
    /// The real provider plans a name in lower case, and without its last dot.
    fn plan(&self, call: &Call, planned: &mut Draft) {
        if let Some(name) = text(call.config, "name").filter(|name| *name != ".") {
            planned.set("name", Value::string(name.trim_end_matches('.').to_lowercase()));
        }
    }

    fn apply(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        let name = object.text("name").unwrap_or_default();
        let zone = stored(call, "aws_route53_zone").find(|(_, zone)| text(zone, "id") == text(call.config, "zone_id"));
        let domain = zone.as_ref().and_then(|(_, zone)| text(zone, "name")).map_or("", |own| own.trim_end_matches('.'));
        let full = if name.ends_with(domain) { name.to_string() } else { format!("{name}.{domain}") };
        object.resolve("fqdn", full.trim_start_matches('.'));
        // Several resources may then stand for one record, as those that prove a domain and its wildcard do.
        if is_true(call.config, "allow_overwrite") {
            object.resolve("id", Value::string(format!("{full}_{}", call.seed.hex(8))));
        }
        Ok(())
    }
}
