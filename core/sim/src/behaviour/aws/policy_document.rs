//! `aws_iam_policy_document`. Its JSON shows in plans, so it is the real provider's byte for byte.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};
use yuba_engine::provider::Problem;
use yuba_lang::Diagnostic;
use yuba_value::{Kind, Str, Value};

use super::policy::escaped;
use super::{items, texts};
use crate::behaviour::{Call, Draft, at, text};

const VERSION: &str = "2012-10-17";

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Document {
    #[serde(skip_serializing_if = "String::is_empty")]
    version: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    id: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    statement: Vec<Statement>,
    /// The place of each statement that has a `Sid`.
    #[serde(skip)]
    places: FxHashMap<String, usize>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Statement {
    #[serde(skip_serializing_if = "String::is_empty")]
    sid: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    effect: String,
    #[serde(skip_serializing_if = "Json::is_null")]
    action: Json,
    #[serde(skip_serializing_if = "Json::is_null")]
    not_action: Json,
    #[serde(skip_serializing_if = "Json::is_null")]
    resource: Json,
    #[serde(skip_serializing_if = "Json::is_null")]
    not_resource: Json,
    #[serde(skip_serializing_if = "Json::is_null")]
    principal: Json,
    #[serde(skip_serializing_if = "Json::is_null")]
    not_principal: Json,
    /// By test, then by variable.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    condition: BTreeMap<String, BTreeMap<String, Json>>,
}

pub(super) fn answer(call: &Call, object: &mut Draft) -> Result<(), Problem> {
    let sources = parsed(call.config, "source_policy_documents")?;
    refuse_repeats(sources.iter().flat_map(|source| &source.statement), "source_policy_documents")?;
    let own = Document {
        version: text(call.config, "version").map_or(VERSION, Str::as_str).into(),
        id: word(call.config, "policy_id"),
        statement: items(call.config, "statement").iter().map(Statement::from_block).collect(),
        ..Document::default()
    };
    refuse_repeats(&own.statement, "statement")?;
    object.set("version", own.version.as_str());
    let mut merged = Document::default();
    let overrides = parsed(call.config, "override_policy_documents")?;
    sources.into_iter().chain([own]).chain(overrides).for_each(|document| merged.merge(document));
    let pretty = escaped(serde_json::to_string_pretty(&merged).unwrap_or_default());
    object.resolve("id", Value::string(crc32fast::hash(pretty.as_bytes()).to_string()));
    object.resolve("json", Value::string(pretty));
    object.resolve("minified_json", Value::string(escaped(serde_json::to_string(&merged).unwrap_or_default())));
    Ok(())
}

fn parsed(config: &Value, argument: &str) -> Result<Vec<Document>, Problem> {
    let parse = |(index, json): (usize, &str)| {
        let mut document: Document = serde_json::from_str(json).map_err(|error| {
            let (line, column) = (error.line(), error.column());
            let detail =
                format!("Element {index} of `{argument}` is not a policy in JSON (line {line}, column {column}).");
            at(argument, invalid(detail).help("A policy is an object whose `Statement` is a list of objects."))
        })?;
        document.statement.iter_mut().for_each(Statement::tidy);
        Ok(document)
    };
    texts(config, argument).enumerate().filter(|(_, json)| !json.is_empty()).map(parse).collect()
}

fn refuse_repeats<'a>(statements: impl IntoIterator<Item = &'a Statement>, argument: &str) -> Result<(), Problem> {
    let mut seen = FxHashSet::default();
    if statements.into_iter().all(|statement| statement.sid.is_empty() || seen.insert(&statement.sid)) {
        return Ok(());
    }
    let help = "Give each its own, or use `override_policy_documents` to replace one.";
    Err(at(argument, invalid("Two statements have the same `sid`.".into()).help(help)))
}

fn invalid(detail: String) -> Diagnostic {
    Diagnostic::error("Invalid policy document").detail(detail)
}

impl Document {
    /// A statement takes the place of an earlier one with the same `Sid`.
    fn merge(&mut self, later: Document) {
        if !later.id.is_empty() {
            self.id = later.id;
        }
        if later.version > self.version {
            self.version = later.version;
        }
        for statement in later.statement {
            let end = self.statement.len();
            let is_named = !statement.sid.is_empty();
            let place = if is_named { *self.places.entry(statement.sid.clone()).or_insert(end) } else { end };
            match self.statement.get_mut(place) {
                Some(earlier) => *earlier = statement,
                None => self.statement.push(statement),
            }
        }
    }
}

impl Statement {
    fn from_block(block: &Value) -> Statement {
        let listed = |words: Vec<String>| if words.is_empty() { Json::Null } else { one_or_many(descending(words)) };
        let actions = |name| listed(texts(block, name).map(String::from).collect());
        let resources = |name| listed(texts(block, name).map(with_variables).collect());
        let mut conditions: BTreeMap<String, BTreeMap<String, Vec<String>>> = BTreeMap::new();
        for condition in in_sdk_order(items(block, "condition")) {
            let values = conditions.entry(word(condition, "test")).or_default().entry(word(condition, "variable"));
            values.or_default().extend(texts(condition, "values").map(with_variables));
        }
        Statement {
            sid: word(block, "sid"),
            effect: text(block, "effect").map_or("Allow", Str::as_str).into(),
            action: actions("actions"),
            not_action: actions("not_actions"),
            resource: resources("resources"),
            not_resource: resources("not_resources"),
            principal: principals(items(block, "principals")),
            not_principal: principals(items(block, "not_principals")),
            condition: conditions.into_iter().map(|(test, variables)| (test, flattened(variables))).collect(),
        }
    }

    /// What reading a statement from JSON and writing it again does to it.
    fn tidy(&mut self) {
        let principals = [&mut self.principal, &mut self.not_principal].into_iter().filter_map(Json::as_object_mut);
        for identifiers in principals.flat_map(|by_type| by_type.values_mut()).filter_map(Json::as_array_mut) {
            identifiers.sort_by(|a, b| b.as_str().cmp(&a.as_str()));
        }
        // The real provider loses a condition whose value is a bare number.
        self.condition.values_mut().for_each(|variables| variables.retain(|_, values| !values.is_number()));
        self.condition.retain(|_, variables| !variables.is_empty());
        let as_text = |value: &Json| value.as_str().map_or_else(|| value.to_string(), String::from);
        for values in self.condition.values_mut().flat_map(BTreeMap::values_mut) {
            let all = values.as_array().map_or(std::slice::from_ref(values), Vec::as_slice);
            *values = one_or_many(all.iter().map(as_text).collect());
        }
    }
}

fn principals(blocks: &[Value]) -> Json {
    let mut by_type: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for block in in_sdk_order(blocks) {
        let identifiers = descending(texts(block, "identifiers").map(with_variables).collect());
        by_type.entry(word(block, "type")).or_default().extend(identifiers);
    }
    match json!(flattened(by_type)) {
        _ if blocks.is_empty() => Json::Null,
        everyone if everyone == json!({"*": "*"}) => json!("*"),
        some => some,
    }
}

/// The old SDK walks a set in the order of its elements' checksums, compared as decimal text.
fn in_sdk_order(set: &[Value]) -> Vec<&Value> {
    let mut ordered = Vec::from_iter(set);
    ordered.sort_by_cached_key(|item| crc32fast::hash(checksummed(item).as_bytes()).to_string());
    ordered
}

fn checksummed(value: &Value) -> String {
    let all = |items: Vec<&Value>| String::from_iter(items.into_iter().map(checksummed));
    match (value.kind(), value.items(), value.entries()) {
        (Kind::Set(_), Some(items), _) => format!("{{{}}};", all(in_sdk_order(items))),
        (_, Some(items), _) => format!("({});", all(items.iter().collect())),
        (_, _, Some(fields)) => fields.iter().map(|(name, field)| format!("{name}:{}", checksummed(field))).collect(),
        _ => format!("{};", value.as_str().map_or("", Str::as_str)),
    }
}

fn word(block: &Value, name: &str) -> String {
    text(block, name).map(ToString::to_string).unwrap_or_default()
}

/// `&{aws:username}` is how to write IAM's `${aws:username}` without starting an interpolation.
fn with_variables(text: &str) -> String {
    text.replace("&{", "${")
}

fn descending(mut words: Vec<String>) -> Vec<String> {
    words.sort_by(|a, b| b.cmp(a));
    words
}

fn one_or_many(words: Vec<String>) -> Json {
    if let [only] = &words[..] { json!(only) } else { json!(words) }
}

fn flattened(lists: BTreeMap<String, Vec<String>>) -> BTreeMap<String, Json> {
    lists.into_iter().map(|(key, words)| (key, one_or_many(words))).collect()
}
