//! Makes up the values that a plan left unknown.

use std::time::Duration;

use yuba_engine::{AttributeSchema, BlockSchema, Nested, Nesting};
use yuba_lang::functions::format_rfc3339;
use yuba_value::{PathStep, Type, Value, json};

use super::plan::below;
use crate::behaviour::{Account, unknown, usual_aws_pattern};
use crate::pack::{Facts, typed};
use crate::seed::Seed;

/// How far one made-up value may build on others, and how long it may get. A pack's could otherwise go round forever.
const MOST_HOPS: usize = 5;
const MOST_BYTES: usize = 4096;

/// Arguments that have a value even when a configuration gives none.
const ESSENTIAL: [&str; 10] =
    ["id", "arn", "name", "region", "account_id", "availability_zone", "cidr_block", "private_ip", "vpc_id", "zone_id"];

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
                (_, Some(nested)) if !value.is_known() => self.computed_block(nested, &path, seed),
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

    /// A block that the provider fills in. There is one if the pack has values for it.
    fn computed_block(&self, nested: &Nested, path: &str, seed: Seed) -> Value {
        let inside = format!("{path}.");
        if !self.facts.values.keys().any(|key| key.starts_with(&inside)) {
            return nested.empty_value();
        }
        let object = self.settle(&nested.block, path, seed, &all_unknown(&nested.block));
        match nested.nesting {
            Nesting::Single | Nesting::Group => object,
            Nesting::List => Value::list(object.ty(), [object]),
            Nesting::Set => Value::set(object.ty(), [object]),
            Nesting::Map => nested.empty_value(),
        }
    }

    fn attribute(&self, attribute: &AttributeSchema, path: &str, seed: Seed, hops: usize) -> Value {
        match self.facts.values.get(path).and_then(|given| typed(given, attribute)) {
            Some(given) => self.fill_all(&given, seed, hops),
            // Nobody set it, so it is most likely off or empty.
            None if attribute.optional && attribute.ty != Type::String => empty(&attribute.ty),
            None => self.usual(&attribute.ty, path, !attribute.optional, seed, hops),
        }
    }

    /// For a value that the pack says nothing about, going by its name.
    fn usual(&self, ty: &Type, path: &str, is_output: bool, seed: Seed, hops: usize) -> Value {
        match ty {
            Type::String => Value::string(self.fill(&self.usual_pattern(path, is_output), seed, hops)),
            Type::Number if path.ends_with("version") || path.ends_with("revision") => 1i64.into(),
            // Such a list mostly stands for one object, which configurations read with `[0]`.
            Type::List(element) if matches!(**element, Type::Object(_)) => {
                Value::list((**element).clone(), [self.usual(element, path, is_output, seed, hops)])
            }
            Type::Object(fields) => Value::object(fields.attributes().iter().map(|(name, ty)| {
                (name.clone(), self.usual(ty, &below(path, name), is_output, seed.of(name.as_bytes()), hops))
            })),
            _ => empty(ty),
        }
    }

    /// An argument that was left unset stays empty, unless an object cannot do without it.
    fn usual_pattern(&self, path: &str, is_output: bool) -> String {
        let name = path.rsplit('.').next().unwrap_or(path);
        let has = |name: &str| self.block.attributes.contains_key(name);
        if has(&format!("{path}_prefix")) {
            return format!("{{{path}_prefix}}{{stamp}}{{hex:8}}");
        }
        if let Some(named) = path.strip_suffix("_prefix").and_then(|named| self.planned.get(named)) {
            return if named.is_known() { "" } else { "terraform-" }.into();
        }
        let is_needed = ESSENTIAL.contains(&path);
        if !is_output && !is_needed {
            return String::new();
        }
        if let Some(pattern) = usual_aws_pattern(self.ty, self.block, name, name != path) {
            return pattern;
        }
        let noun = self.ty.rsplit('_').next().unwrap_or_default();
        match name.rsplit('_').next().unwrap_or_default() {
            "id" if path == "id" => format!("{noun}-0{{hex:16}}"),
            "id" | "token" => "{uuid}".into(),
            "name" => format!("{noun}-{{hex:8}}"),
            "region" => "{region}".into(),
            "at" | "created" | "date" | "modified" | "time" | "timestamp" => "{now}".into(),
            "endpoint" | "fqdn" | "host" | "hostname" => "{hex:12}.example.com".into(),
            "uri" | "url" => "https://{hex:12}.example.com".into(),
            "etag" | "fingerprint" | "hash" => "{hex:32}".into(),
            "password" | "secret" => "{letters:32}".into(),
            "ip" if name.contains("private") => "10.0.{byte}.{byte}".into(),
            "ip" => "203.0.113.{byte}".into(),
            "state" => "available".into(),
            "status" => "ACTIVE".into(),
            "version" => "1".into(),
            _ => String::new(),
        }
    }

    fn fill_all(&self, given: &Value, seed: Seed, hops: usize) -> Value {
        if let Some(pattern) = given.as_str() {
            return Value::string(self.fill(pattern, seed, hops));
        }
        let mut index = 0usize;
        given.map_children(|_, child| {
            index += 1;
            self.fill_all(child, seed.of(index.to_string()), hops)
        })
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
            "byte" => seed.bytes().next().map_or(1, |byte| byte.clamp(4, 254)).to_string(),
            "stamp" => format_rfc3339(self.now).replace(|letter: char| !letter.is_ascii_digit(), "") + "0000",
            "now" => format_rfc3339(self.now),
            "account" => self.account.id.into(),
            "partition" => self.account.partition.into(),
            "region" => self.account.region.to_string(),
            _ => match name.strip_prefix('/') {
                Some(name) => format!("/{}", self.sibling(name, hops).unwrap_or_default().trim_start_matches('/')),
                None => self.sibling(name, hops).unwrap_or_default(),
            },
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

fn all_unknown(block: &BlockSchema) -> Value {
    let attributes = block.attributes.iter().map(|(name, attribute)| (name.clone(), unknown(attribute.ty.clone())));
    let blocks = block.blocks.iter().map(|(name, nested)| (name.clone(), unknown(nested.block_type())));
    Value::object(attributes.chain(blocks))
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
