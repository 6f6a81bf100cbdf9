//! Arguments that hold a policy or the like in JSON, where layout and the order of keys make no difference.

use serde_json::Value as Json;
use yuba_engine::provider::Problem;
use yuba_lang::Diagnostic;
use yuba_value::Value;

use crate::behaviour::{Behaviour, Call, Draft, at, text};

#[derive(PartialEq)]
enum Form {
    Policy,
    /// A policy that is planned with its `Version` first.
    InlinePolicy,
    /// Other JSON, in which the order of a list matters.
    Plain,
}

struct Policy {
    argument: &'static str,
    form: Form,
}

/// The types that plan their JSON in a compact form, with sorted keys. The others plan it as written.
pub(super) fn of(ty: &str) -> Option<&'static dyn Behaviour> {
    Some(match ty.strip_prefix("aws_")? {
        "cloudwatch_event_rule" => &Policy { argument: "event_pattern", form: Form::Plain },
        "ecs_task_definition" => &Policy { argument: "container_definitions", form: Form::Plain },
        "iam_group_policy" | "iam_role_policy" | "iam_user_policy" => {
            &Policy { argument: "policy", form: Form::InlinePolicy }
        }
        "iam_role" => &Policy { argument: "assume_role_policy", form: Form::Policy },
        "ecr_repository_policy"
        | "iam_policy"
        | "kms_key"
        | "s3_bucket_policy"
        | "secretsmanager_secret"
        | "sns_topic"
        | "sns_topic_policy"
        | "sqs_queue"
        | "sqs_queue_policy"
        | "vpc_endpoint" => &Policy { argument: "policy", form: Form::Policy },
        _ => return None,
    })
}

impl Policy {
    fn parsed(&self, object: &Value) -> Option<Json> {
        serde_json::from_str(text(object, self.argument)?).ok()
    }

    fn compact(&self, mut document: Json) -> String {
        let fields = document.as_object_mut().filter(|fields| self.form == Form::InlinePolicy && fields.len() > 1);
        let version = fields.and_then(|fields| fields.remove("Version"));
        let rest = document.to_string();
        escaped(match version {
            Some(version) => rest.replacen('{', &format!("{{\"Version\":{version},"), 1),
            None => rest,
        })
    }
}

impl Behaviour for Policy {
    fn validate(&self, config: &Value) -> Result<(), Problem> {
        if text(config, self.argument).is_none_or(|policy| policy.is_empty()) || self.parsed(config).is_some() {
            return Ok(());
        }
        let invalid = Diagnostic::error("Invalid JSON")
            .detail(format!("`{}` is not JSON.", self.argument))
            .help("Write it with jsonencode().");
        Err(at(self.argument, invalid))
    }

    fn plan(&self, call: &Call, planned: &mut Draft) {
        let Some(policy) = self.parsed(call.config) else { return };
        let meaning = |document| if self.form == Form::Plain { document } else { meaning(document) };
        match call.prior.get(self.argument) {
            Some(prior) if self.parsed(call.prior).map(meaning) == Some(meaning(policy.clone())) => {
                planned.set(self.argument, prior.clone());
            }
            _ => planned.set(self.argument, Value::string(self.compact(policy))),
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
