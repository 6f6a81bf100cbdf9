//! Made-up values, in as many variants as are asked for.

use serde_json::Value as Json;
use yuba_value::{Type, Value};

use super::settings::REGION;

/// How the strings and numbers of an argument look.
#[derive(Clone, Debug, PartialEq)]
pub enum Sample {
    /// `#` stands for a digit that tells the variants apart.
    Pattern(String),
    OneOf(Vec<String>),
    /// The least and the greatest.
    Range(i64, i64),
    /// Whole values, from the override file.
    Given(Vec<Json>),
}

const ARN: &str = "arn:aws:iam::123456789012:role/sample#";
const POLICY: &str = r#"{"Statement":[{"Action":"s3:Get#","Effect":"Allow","Resource":"*"}],"Version":"2012-10-17"}"#;

/// A word of an argument's name or of a complaint about it, and what to try then.
const PATTERNS: [(&str, &str); 17] = [
    ("arn", ARN),
    ("arns", ARN),
    ("json", POLICY),
    ("policy", POLICY),
    ("cidr", "10.#.0.0/16"),
    ("rfc3339", "2030-01-1#T00:00:00Z"),
    ("url", "https://sample#.invalid"),
    ("uri", "s3://sample#/key"),
    ("https", "https://sample#.invalid"),
    ("email", "sample#@example.com"),
    ("duration", "1#m"),
    ("uuid", "12345678-1234-4234-8234-12345678901#"),
    ("base64", "c2FtcGx#"),
    ("account", "12345678901#"),
    ("ipv4", "10.0.0.1#"),
    ("ipv6", "2001:db8::1#"),
    ("ip", "10.0.0.1#"),
];

/// Tried in turn where a complaint gives no hint.
pub const LAST_RESORTS: [&str; 3] = ["12345678901#", "SAMPLE#", "/sample#/"];

impl Sample {
    /// `mark` makes a plain string recognisable in a complaint.
    pub fn for_name(name: &str, mark: usize) -> Sample {
        let last = name.rsplit('_').next().unwrap_or_default();
        match last {
            _ if name.trim_end_matches("_name").trim_end_matches('s').ends_with("region") => {
                Sample::OneOf([REGION, "us-west-2", "eu-west-1"].map(String::from).into())
            }
            "version" => Sample::Pattern("1.0.#".into()),
            _ if name.contains("ipv6_cidr") => Sample::Pattern("2001:db8:#00::/56".into()),
            _ if name.contains("cidr") => Sample::for_word("cidr", mark),
            _ if name.ends_with("account_id") => Sample::for_word("account", mark),
            "arn" | "arns" | "json" | "policy" | "url" | "email" => Sample::for_word(last, mark),
            _ => Sample::for_word("", mark),
        }
    }

    fn for_word(word: &str, mark: usize) -> Sample {
        Sample::hinted_by(word).unwrap_or_else(|| Sample::Pattern(format!("sample{mark}x#")))
    }

    pub fn hinted_by(text: &str) -> Option<Sample> {
        let text = text.to_lowercase();
        let words = Vec::from_iter(text.split(|c: char| !c.is_alphanumeric() && c != '_'));
        PATTERNS.iter().find(|(word, _)| words.contains(word)).map(|(_, pattern)| Sample::Pattern((*pattern).into()))
    }

    pub fn text(&self, variant: usize) -> String {
        match self {
            Sample::Pattern(pattern) => pattern.replace('#', &(variant % 10).to_string()),
            Sample::OneOf(choices) => cycled(choices, variant).cloned().unwrap_or_default(),
            Sample::Range(..) | Sample::Given(_) => self.number(variant).to_string(),
        }
    }

    fn number(&self, variant: usize) -> i64 {
        let step = (variant % 10) as i64;
        match self {
            Sample::Range(least, most) => {
                least.saturating_add(step % most.saturating_sub(*least).saturating_add(1).max(1))
            }
            Sample::OneOf(_) => self.text(variant).parse().unwrap_or(step + 1),
            Sample::Pattern(_) | Sample::Given(_) => step + 1,
        }
    }

    /// Neighbouring variants differ, where the sample allows it.
    pub fn value(&self, ty: &Type, variant: usize) -> Value {
        if let Sample::Given(values) = self {
            let given = cycled(values, variant).and_then(|json| yuba_value::json::decode(&json.to_string(), ty).ok());
            return given.unwrap_or_else(|| Value::null(ty.clone()));
        }
        let part = |ty: &Type| self.value(ty, variant);
        match ty {
            Type::Bool => variant.is_multiple_of(2).into(),
            Type::Number => self.number(variant).into(),
            Type::String | Type::Any => Value::string(self.text(variant)),
            Type::List(element) => Value::list(part(element).ty(), [part(element)]),
            Type::Set(element) => Value::set(part(element).ty(), [part(element)]),
            Type::Map(element) => Value::map(part(element).ty(), [("key".into(), part(element))]),
            Type::Tuple(elements) => Value::tuple(elements.iter().map(part)),
            Type::Object(object) => Value::object(
                (object.attributes().iter())
                    .map(|(name, ty)| (name.clone(), Sample::for_name(name, 0).value(ty, variant))),
            ),
        }
    }
}

fn cycled<T>(items: &[T], variant: usize) -> Option<&T> {
    items.get(variant.checked_rem(items.len())?)
}
