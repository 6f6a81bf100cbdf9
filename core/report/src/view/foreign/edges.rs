//! The graph that the references in a plan's `configuration` describe. It lists no locals, so a path through one is lost.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value as Json;
use yuba_engine::{Endpoint, InstanceAddr};

use super::Document;
use super::values::any_true;
use crate::view::graph::Index;
use crate::view::{Edge, Graph};

/// Names are whole and have no keys: `module.net.var.name`, `module.net.output.id`, `module.net.aws_vpc.main`.
#[derive(Default)]
struct Outline {
    /// Those that are drawn. The variables and outputs of called modules only pass references on.
    drawn: BTreeMap<String, Endpoint>,
    reads: BTreeMap<String, Vec<Read>>,
}

struct Read {
    /// Of the reader. Empty for an output, a variable, `count` and the like.
    argument: String,
    name: String,
    attribute: Option<String>,
}

pub(super) fn add(graph: &mut Graph, index: &mut Index, document: &Document) {
    let mut outline = Outline::default();
    outline.module("", &document.configuration["root_module"], &[]);
    let ids: BTreeMap<_, _> = outline.drawn.iter().map(|(name, end)| (name, graph.node(end.clone(), index))).collect();
    let mut unknowns = BTreeMap::<String, Vec<&Json>>::new();
    for entry in &document.resource_changes {
        unknowns.entry(names(&entry.address).join(".")).or_default().push(&entry.change.after_unknown);
    }
    unknowns
        .extend(document.output_changes.iter().map(|(name, it)| (format!("output.{name}"), vec![&it.after_unknown])));
    let is_unknown = |name: &str, part: Option<&str>| {
        unknowns.get(name).into_iter().flatten().any(|tree| any_true(part.map_or(tree, |part| &tree[part])))
    };
    let mut edges = BTreeMap::<_, bool>::new();
    for (reader, &to) in &ids {
        for first in outline.reads.get(*reader).into_iter().flatten() {
            let takes_unknown = is_unknown(reader, Some(&*first.argument).filter(|_| !reader.starts_with("output.")));
            let (mut open, mut seen) = (vec![first], BTreeSet::new());
            while let Some(read) = open.pop() {
                match ids.get(&read.name) {
                    Some(&from) if from == to => {}
                    Some(&from) => {
                        let flows = takes_unknown && is_unknown(&read.name, read.attribute.as_deref());
                        *edges.entry((from, to)).or_default() |= flows;
                    }
                    None if seen.insert(&read.name) => open.extend(outline.reads.get(&read.name).into_iter().flatten()),
                    None => {}
                }
            }
        }
    }
    graph.edges.extend(edges.into_iter().map(|((from, to), is_unknown)| Edge { from, to, is_unknown }));
}

impl Outline {
    /// `inherited` holds what the calls above wait for, each with the prefix of its own module.
    fn module(&mut self, prefix: &str, module: &Json, inherited: &[(&str, &Json)]) {
        let entries = |key: &str| module[key].as_object().into_iter().flatten();
        for (name, _) in entries("variables").filter(|_| prefix.is_empty()) {
            self.drawn.insert(format!("var.{name}"), Endpoint::Variable(name.as_str().into()));
        }
        for (name, output) in entries("outputs") {
            let own = format!("{prefix}output.{name}");
            self.read(&own, "", prefix, &output["expression"]);
            match prefix.strip_suffix('.') {
                Some(call) => self.note(call, "", own, None),
                None => _ = self.drawn.insert(own, Endpoint::Output(name.as_str().into())),
            }
        }
        for resource in module["resources"].as_array().into_iter().flatten() {
            let own = format!("{prefix}{}", resource["address"].as_str().unwrap_or_default());
            let Ok(address) = own.parse::<InstanceAddr>() else { continue };
            for (argument, expression) in resource["expressions"].as_object().into_iter().flatten() {
                self.read(&own, argument, prefix, expression);
            }
            for (prefix, block) in inherited.iter().chain([&(prefix, resource)]) {
                self.read(&own, "", prefix, &block["count_expression"]);
                self.read(&own, "", prefix, &block["for_each_expression"]);
                self.references(&own, "", prefix, &block["depends_on"]);
            }
            self.drawn.insert(own, Endpoint::Resource(address.block()));
        }
        for (name, call) in entries("module_calls") {
            let inner = format!("{prefix}module.{name}.");
            for (variable, expression) in call["expressions"].as_object().into_iter().flatten() {
                self.read(&format!("{inner}var.{variable}"), "", prefix, expression);
            }
            self.module(&inner, &call["module"], &[inherited, &[(prefix, call)]].concat());
        }
    }

    /// An expression, or nested blocks of them.
    fn read(&mut self, reader: &str, argument: &str, prefix: &str, expression: &Json) {
        match expression {
            Json::Array(blocks) => blocks.iter().for_each(|block| self.read(reader, argument, prefix, block)),
            Json::Object(parts) if !parts.contains_key("constant_value") => {
                self.references(reader, argument, prefix, &expression["references"]);
                parts.values().for_each(|part| self.read(reader, argument, prefix, part));
            }
            _ => {}
        }
    }

    fn references(&mut self, reader: &str, argument: &str, prefix: &str, list: &Json) {
        let mut previous = "";
        for reference in list.as_array().into_iter().flatten().filter_map(Json::as_str) {
            // Each reference is followed by its own shorter forms.
            let rest = std::mem::replace(&mut previous, reference).strip_prefix(reference);
            if rest.is_some_and(|rest| rest.starts_with(['.', '['])) {
                continue;
            }
            let (name, attribute) = match &names(reference)[..] {
                ["module", call, output, ..] => (format!("module.{call}.output.{output}"), None),
                [mode @ ("data" | "ephemeral"), ty, name, rest @ ..] => {
                    (format!("{mode}.{ty}.{name}"), rest.first().copied())
                }
                [kind, name, rest @ ..] => (format!("{kind}.{name}"), rest.first().copied()),
                _ => continue,
            };
            self.note(reader, argument, format!("{prefix}{name}"), attribute);
        }
    }

    fn note(&mut self, reader: &str, argument: &str, name: String, attribute: Option<&str>) {
        let read = Read { argument: argument.into(), name, attribute: attribute.map(Into::into) };
        self.reads.entry(reader.into()).or_default().push(read);
    }
}

/// `a["x.y"].b` gives `a` and `b`.
fn names(reference: &str) -> Vec<&str> {
    let (mut in_quotes, mut is_escaped) = (false, false);
    let parts = reference.split(|character| {
        let was_escaped = std::mem::replace(&mut is_escaped, false);
        match character {
            '\\' if !was_escaped => is_escaped = true,
            '"' if !was_escaped => in_quotes = !in_quotes,
            _ => {}
        }
        character == '.' && !in_quotes
    });
    parts.map(|part| part.split('[').next().unwrap_or(part)).collect()
}
