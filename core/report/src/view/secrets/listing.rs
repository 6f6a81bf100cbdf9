//! Whole files without their secrets, for publishing. Unlike a masked snippet, such a file still parses.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use yuba_engine::BlockSchema;
use yuba_engine::stack::StackPlan;
use yuba_lang::Source;
use yuba_lang::syntax::{Body, Expr, ExprKind, parse_file};
use yuba_value::Str;

use super::{Finder, Secrets};

/// Both HCL and JSON.
const STAND_IN: &str = "\"(sensitive value)\"";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Listing {
    /// The configuration and the variable files, by path.
    pub files: BTreeMap<String, String>,
    /// The root variables whose values are no secret.
    pub open_variables: BTreeSet<String>,
    /// Whether a secret was taken out, or a variable could hold one. Files of other kinds may then hold one too.
    pub has_secrets: bool,
}

pub fn listing(plan: &StackPlan, files: &BTreeMap<String, String>) -> Listing {
    let (secrets, sensitive) = (Secrets::of_stack(plan), sensitive_attributes(plan));
    let open = secrets.open_variables.iter().filter(|name| secrets.is_open(name));
    let mut listing = Listing {
        open_variables: open.map(ToString::to_string).collect(),
        has_secrets: !secrets.secret_variables.is_empty(),
        ..Listing::default()
    };
    for (path, text) in files {
        let ends_in = |ends: &[&str]| ends.iter().any(|end| path.trim_end_matches(".json").ends_with(end));
        let is_variable_file = ends_in(&[".tfvars", ".tofuvars"]);
        if !is_variable_file && !ends_in(&[".tf", ".tofu", ".hcl"]) {
            continue;
        }
        let finder = Finder { secrets: &secrets, is_variable_file, hidden: Vec::new() };
        let mut sieve = Sieve { finder, sensitive: &sensitive, found: Vec::new() };
        let (body, problems) = parse_file(&Source::new(path.as_str(), text.as_str()));
        sieve.body(&body, &mut Vec::new(), false);
        let is_json = path.ends_with(".json");
        let shown = if problems.has_errors() {
            // In a broken file, there is no telling where a value ends.
            if is_json { "{}\n" } else { "# Left out, since it has syntax errors.\n" }.to_owned()
        } else if is_variable_file && !secrets.secret_variables.is_empty() {
            sieve.assignments(&body, text, is_json)
        } else {
            sieve.without_secrets(text, 0..text.len())
        };
        listing.has_secrets |= problems.has_errors() || !sieve.found.is_empty();
        listing.files.insert(path.clone(), shown);
    }
    listing
}

/// By type of resource, at any depth.
fn sensitive_attributes(plan: &StackPlan) -> HashMap<String, Vec<Str>> {
    fn names(block: &BlockSchema) -> Vec<Str> {
        let own = block.attributes.iter().filter(|(_, attribute)| attribute.sensitive).map(|(name, _)| name.clone());
        own.chain(block.names().filter_map(|name| block.nested(name)).flat_map(|nested| names(&nested.block))).collect()
    }
    let mut found = HashMap::new();
    for unit in &plan.units {
        for module in unit.config.modules.iter().map(|node| &node.module) {
            for (name, resource) in &module.resources {
                let schema = unit.plan.schemas.resource(&module.provider_source(&resource.provider.name.local), name);
                if let Some(schema) = schema {
                    found.entry(name.ty.to_string()).or_insert_with(Vec::new).extend(names(&schema.block));
                }
            }
        }
    }
    found
}

struct Sieve<'a> {
    finder: Finder<'a>,
    sensitive: &'a HashMap<String, Vec<Str>>,
    found: Vec<Range<usize>>,
}

impl Sieve<'_> {
    fn is_secret(&self, path: &[&str]) -> bool {
        self.finder.is_secret(path)
            || match *path {
                ["resource" | "data" | "ephemeral", ty, _, .., name] if let Some(names) = self.sensitive.get(ty) => {
                    names.iter().any(|each| each == name)
                }
                // Without a schema, as after an error in the configuration, the name has to tell.
                ["resource" | "data" | "ephemeral" | "provider" | "terraform" | "remote_state", .., name] => {
                    ["secret", "password", "passphrase", "token", "access_key", "private_key"]
                        .iter()
                        .any(|word| name.contains(word))
                }
                _ => false,
            }
    }

    /// `is_marked` for a variable or an output that says it is secret, even in a module that could not be loaded.
    fn body<'b>(&mut self, body: &'b Body, path: &mut Vec<&'b str>, is_marked: bool) {
        let depth = path.len();
        for attribute in &body.attributes {
            let name = attribute.name.text.as_str();
            path.push(name);
            self.value(&attribute.value, path, is_marked && matches!(name, "default" | "value"));
            path.truncate(depth);
        }
        for block in &body.blocks {
            let is_false = |kind: &ExprKind| matches!(kind, ExprKind::Literal(value) if value.as_bool() == Some(false));
            let mut flags = block.body.attributes.iter().filter(|flag| !is_false(&flag.value.kind));
            let is_marked = flags.any(|flag| matches!(flag.name.text.as_str(), "sensitive" | "ephemeral"));
            path.extend([&block.kind].into_iter().chain(&block.labels).map(|name| name.text.as_str()));
            self.body(&block.body, path, is_marked);
            path.truncate(depth);
        }
    }

    /// Of a secret in code only the literals go, so that it still shows where the value comes from.
    fn value<'b>(&mut self, expr: &'b Expr, path: &mut Vec<&'b str>, is_in_secret: bool) {
        let is_secret = is_in_secret || self.is_secret(path);
        let parts: Vec<&Expr> = match &expr.kind {
            _ if is_secret && self.finder.is_variable_file => return self.found.push(expr.span.range()),
            ExprKind::Object(entries) => {
                return entries.iter().for_each(|(key, value)| {
                    path.push(match &key.kind {
                        ExprKind::Literal(key) => key.as_str().map_or("", Str::as_str),
                        ExprKind::JsonString { text, .. } => text,
                        _ => "",
                    });
                    self.value(value, path, is_secret);
                    path.pop();
                });
            }
            ExprKind::Call(call) => {
                let is_secret = is_secret || call.name.text == "sensitive";
                return call.arguments.iter().for_each(|argument| self.value(argument, path, is_secret));
            }
            ExprKind::Name(_) => return,
            ExprKind::Literal(value) if value.is_null() => return,
            ExprKind::Access { base, .. } | ExprKind::Parens(base) | ExprKind::Interpolation(base) => vec![base],
            ExprKind::Tuple(items) => items.iter().collect(),
            ExprKind::Conditional { then, otherwise, .. } => vec![then, otherwise],
            _ if is_secret => return self.found.push(expr.span.range()),
            ExprKind::Template(parts) => parts.iter().collect(),
            ExprKind::For(each) => vec![&each.collection, &each.value],
            _ => return,
        };
        parts.into_iter().for_each(|part| self.value(part, path, is_secret));
    }

    fn without_secrets(&self, text: &str, part: Range<usize>) -> String {
        let mut found = Vec::from_iter(self.found.iter().filter(|secret| part.contains(&secret.start)));
        found.sort_by_key(|secret| secret.start);
        let (mut shown, mut from) = (String::new(), part.start);
        for secret in found {
            shown.extend([text.get(from..secret.start).unwrap_or_default(), STAND_IN]);
            from = secret.end;
        }
        shown + text.get(from..part.end).unwrap_or_default()
    }

    /// A variable file without its comments, which may hold a secret's earlier value.
    fn assignments(&self, body: &Body, text: &str, is_json: bool) -> String {
        let lines = body.attributes.iter().map(|attribute| {
            let (name, value) =
                (attribute.name.text.as_str(), self.without_secrets(text, attribute.value.span.range()));
            if is_json {
                format!("  {}: {value}", serde_json::Value::from(name))
            } else {
                format!("{name} = {value}\n")
            }
        });
        if is_json { format!("{{\n{}\n}}\n", Vec::from_iter(lines).join(",\n")) } else { lines.collect() }
    }
}
