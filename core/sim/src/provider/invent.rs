//! Makes up the values that a plan left unknown.

use std::time::Duration;

use yuba_engine::{AttributeSchema, BlockSchema};
use yuba_lang::functions::format_rfc3339;
use yuba_value::{PathStep, Type, Value, json};

use super::plan::below;
use crate::behaviour::Account;
use crate::pack::{Facts, typed};
use crate::seed::Seed;

/// How far one made-up value may build on others, and how long it may get. A pack's could otherwise go round forever.
const MOST_HOPS: usize = 4;
const MOST_BYTES: usize = 4096;

pub(super) struct Inventor<'a> {
    pub facts: &'a Facts,
    pub block: &'a BlockSchema,
    pub ty: &'a str,
    pub account: Account,
    pub now: Duration,
    /// The object's own.
    pub seed: Seed,
    pub planned: &'a Value,
}

impl Inventor<'_> {
    /// The planned object, wholly known.
    pub fn object(&self) -> Value {
        self.settle(self.block, "", self.seed, self.planned)
    }

    fn settle(&self, block: &BlockSchema, prefix: &str, seed: Seed, object: &Value) -> Value {
        object.map_children(|step, value| {
            let (PathStep::Attribute(name) | PathStep::Key(name)) = step else { return value.clone() };
            if value.is_wholly_known() {
                return value.clone();
            }
            let (path, seed) = (below(prefix, &name), seed.of(name.as_bytes()));
            match (block.attributes.get(&name), block.nested(&name)) {
                (Some(attribute), _) if !value.is_known() => self.attribute(attribute, &path, seed, 0),
                (_, Some(nested)) if !value.is_known() => nested.empty_value(),
                (_, Some(nested)) => {
                    let mut index = 0usize;
                    nested.map_objects(value, |item| {
                        index += 1;
                        self.settle(&nested.block, &path, seed.of(index.to_string()), item)
                    })
                }
                _ => value.clone(),
            }
        })
    }

    fn attribute(&self, attribute: &AttributeSchema, path: &str, seed: Seed, hops: usize) -> Value {
        match self.facts.values.get(path) {
            Some(serde_json::Value::String(pattern)) if attribute.ty == Type::String => {
                Value::string(self.fill(pattern, seed, hops))
            }
            Some(literal) => typed(literal, attribute).unwrap_or_else(|| empty(&attribute.ty)),
            None if attribute.ty == Type::String => Value::string(self.fill(&self.usual_pattern(path), seed, hops)),
            None => empty(&attribute.ty),
        }
    }

    /// For a string that the pack says nothing about, going by its name.
    fn usual_pattern(&self, path: &str) -> String {
        let mut words = self.ty.split('_');
        let (service, noun) = (words.nth(1).unwrap_or(self.ty), self.ty.rsplit('_').next().unwrap_or_default());
        match path.rsplit(['.', '_']).next().unwrap_or_default() {
            _ if path == "id" => format!("{noun}-0{{hex:16}}"),
            _ if path == "arn" => format!("arn:{{partition}}:{service}:{{region}}:{{account}}:{noun}/{{id}}"),
            _ if path == "owner_id" || path == "account_id" => "{account}".into(),
            _ if path == "region" => "{region}".into(),
            _ if path == "name" => "{name_prefix}{digits:26}".into(),
            _ => String::new(),
        }
    }

    fn fill(&self, pattern: &str, seed: Seed, hops: usize) -> String {
        let mut text = String::new();
        for (index, piece) in pattern.split('{').enumerate() {
            match piece.split_once('}').filter(|_| index > 0) {
                _ if text.len() > MOST_BYTES => break,
                Some((name, rest)) => text.extend([&self.placeholder(name, seed.of(index.to_string()), hops), rest]),
                None => text.push_str(piece),
            }
        }
        text
    }

    fn placeholder(&self, name: &str, seed: Seed, hops: usize) -> String {
        let (name, length) = name.split_once(':').unwrap_or((name, ""));
        let length = length.parse().unwrap_or(0).min(MOST_BYTES);
        match name {
            "hex" => seed.hex(length),
            "digits" => seed.text("0123456789", length),
            "letters" => seed.text("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", length),
            "uuid" => {
                [8, 4, 4, 4, 12].iter().zip(0u8..).map(|(n, i)| seed.of([i]).hex(*n)).collect::<Vec<_>>().join("-")
            }
            "now" => format_rfc3339(self.now),
            "account" => self.account.id.into(),
            "partition" => self.account.partition.into(),
            "region" => self.account.region.to_string(),
            _ => self.sibling(name, hops).unwrap_or_default(),
        }
    }

    /// A top-level attribute as text: the same as it has, or will get, in the object.
    fn sibling(&self, name: &str, hops: usize) -> Option<String> {
        let mut value = self.planned.get(name).filter(|value| !value.is_null())?.clone();
        if !value.is_known() {
            let attribute = self.block.attributes.get(name).filter(|_| hops < MOST_HOPS)?;
            value = self.attribute(attribute, name, self.seed.of(name), hops + 1);
        }
        value.as_str().map(ToString::to_string).or_else(|| json::to_string(&value).ok())
    }
}

fn empty(ty: &Type) -> Value {
    match ty {
        Type::Bool => false.into(),
        Type::Number => 0i64.into(),
        Type::String => "".into(),
        Type::List(element) => Value::list((**element).clone(), []),
        Type::Set(element) => Value::set((**element).clone(), []),
        Type::Map(element) => Value::map((**element).clone(), []),
        Type::Any | Type::Tuple(_) | Type::Object(_) => Value::null(ty.clone()),
    }
}
