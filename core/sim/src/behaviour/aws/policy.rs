//! Arguments that hold a policy in JSON, where layout and the order of keys make no difference.

use serde_json::Value as Json;
use yuba_engine::BlockSchema;
use yuba_engine::provider::Problem;
use yuba_lang::Diagnostic;
use yuba_value::Value;

use crate::behaviour::{Behaviour, Call, Draft, at, text};

/// The types that plan a policy in a compact form. The others plan it as written.
const COMPACTING: [&str; 12] = [
    "aws_ecr_repository_policy",
    "aws_iam_group_policy",
    "aws_iam_policy",
    "aws_iam_role",
    "aws_iam_role_policy",
    "aws_iam_user_policy",
    "aws_kms_key",
    "aws_s3_bucket_policy",
    "aws_sns_topic",
    "aws_sns_topic_policy",
    "aws_sqs_queue",
    "aws_sqs_queue_policy",
];

struct Policy {
    argument: &'static str,
}

pub(super) fn of(ty: &str, block: &BlockSchema) -> Option<&'static dyn Behaviour> {
    let is_trust = block.attributes.contains_key("assume_role_policy");
    let policy = if is_trust { &Policy { argument: "assume_role_policy" } } else { &Policy { argument: "policy" } };
    COMPACTING.contains(&ty).then_some(policy)
}

impl Policy {
    fn parsed(&self, object: &Value) -> Option<Json> {
        serde_json::from_str(text(object, self.argument)?).ok()
    }
}

impl Behaviour for Policy {
    fn validate(&self, config: &Value) -> Result<(), Problem> {
        if text(config, self.argument).is_none_or(|policy| policy.is_empty()) || self.parsed(config).is_some() {
            return Ok(());
        }
        let invalid = Diagnostic::error("Invalid policy")
            .detail(format!("`{}` is not JSON.", self.argument))
            .help("Write it with jsonencode(), or with an aws_iam_policy_document.");
        Err(at(self.argument, invalid))
    }

    fn plan(&self, call: &Call, planned: &mut Draft) {
        let Some(policy) = self.parsed(call.config) else { return };
        match call.prior.get(self.argument) {
            Some(prior) if self.parsed(call.prior).map(meaning) == Some(meaning(policy.clone())) => {
                planned.set(self.argument, prior.clone());
            }
            _ => planned.set(self.argument, Value::string(escaped(policy.to_string()))),
        }
    }
}

/// To IAM, a list has no order, and a list of one is the same as its element.
fn meaning(policy: Json) -> Json {
    match policy {
        Json::Array(items) => {
            let mut items = Vec::from_iter(items.into_iter().map(meaning));
            items.sort_by_cached_key(Json::to_string);
            if items.len() == 1 { items.remove(0) } else { Json::Array(items) }
        }
        Json::Object(fields) => fields.into_iter().map(|(key, value)| (key, meaning(value))).collect(),
        other => other,
    }
}

/// As Go writes JSON: safe to put in HTML.
pub(super) fn escaped(json: String) -> String {
    let escape = |json: String, special: char| json.replace(special, &format!("\\u{:04x}", u32::from(special)));
    ['<', '>', '&', '\u{2028}', '\u{2029}'].into_iter().fold(json, escape)
}
