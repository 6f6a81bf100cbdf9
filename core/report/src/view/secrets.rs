//! Which parts of a source file a snippet must mask: what is given to a write-only attribute or a secret variable.

pub(super) mod listing;

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use yuba_engine::stack::StackPlan;
use yuba_engine::{BlockSchema, Config, Feeders, Named, Schemas};
use yuba_lang::Source;
use yuba_lang::syntax::{Body, Expr, ExprKind, parse_file};
use yuba_value::Str;

/// The default knows of no configuration, and so masks every value in a variable file.
#[derive(Clone, Debug, Default)]
pub struct Secrets {
    write_only: HashSet<Str>,
    /// The sensitive and ephemeral variables of every module, and those that feed a write-only attribute.
    secret_variables: HashSet<Str>,
    /// The locals and outputs that feed one.
    feeders: HashSet<Named>,
    /// The root variables that are neither. Any other name in a variable file may be a misspelt secret.
    open_variables: HashSet<Str>,
}

impl Secrets {
    pub fn new(config: &Config, schemas: &Schemas) -> Secrets {
        let mut secrets = Secrets::default();
        secrets.add(config, schemas);
        secrets
    }

    /// Units share files, so what is secret in one is masked in all.
    pub fn of_stack(stack: &StackPlan) -> Secrets {
        let mut secrets = Secrets::default();
        stack.units.iter().for_each(|unit| secrets.add(&unit.config, &unit.plan.schemas));
        secrets
    }

    fn is_open(&self, variable: &str) -> bool {
        self.open_variables.contains(variable) && !self.secret_variables.contains(variable)
    }

    fn add(&mut self, config: &Config, schemas: &Schemas) {
        for named in Feeders::new(config, schemas).names().cloned() {
            match named {
                Named::Variable(name) => self.secret_variables.insert(name),
                other => self.feeders.insert(other),
            };
        }
        for node in &config.modules {
            for (name, variable) in &node.module.variables {
                if variable.sensitive || variable.ephemeral {
                    self.secret_variables.insert(name.clone());
                } else if node.parent.is_none() {
                    self.open_variables.insert(name.clone());
                }
            }
            for (name, resource) in &node.module.resources {
                let source = node.module.provider_source(&resource.provider.name.local);
                schemas.resource(&source, name).into_iter().for_each(|schema| self.learn(&schema.block));
            }
        }
    }

    fn learn(&mut self, block: &BlockSchema) {
        if block.has_write_only() {
            let write_only = block.attributes.iter().filter(|(_, attribute)| attribute.write_only);
            self.write_only.extend(write_only.map(|(name, _)| name.clone()));
            block.names().filter_map(|name| block.nested(name)).for_each(|nested| self.learn(&nested.block));
        }
    }

    /// The text of `source`, with each hidden byte replaced by a star, so that every place in it stays true.
    pub(super) fn mask(&self, source: &Arc<Source>) -> String {
        let is_variable_file = source.name.contains(".tfvars") || source.name.contains(".tofuvars");
        let mut finder = Finder { secrets: self, is_variable_file, hidden: vec![false; source.text.len()] };
        match source.name.strip_prefix("<value for var.") {
            Some(name) => finder.hidden.fill(!self.is_open(name.trim_end_matches('>'))),
            None => {
                let (body, problems) = parse_file(source);
                finder.body(&body, &mut Vec::new());
                if problems.has_errors() {
                    finder.lines(&source.text);
                }
            }
        }
        let mut masked = String::with_capacity(source.text.len());
        for (at, character) in source.text.char_indices() {
            if finder.hidden[at] && character != '\n' {
                masked.extend(std::iter::repeat_n('*', character.len_utf8()));
            } else {
                masked.push(character);
            }
        }
        masked
    }
}

struct Finder<'a> {
    secrets: &'a Secrets,
    is_variable_file: bool,
    hidden: Vec<bool>,
}

impl Finder<'_> {
    /// `path` holds the block types, labels and keys that lead to a value, which reads the same in both syntaxes.
    fn is_secret(&self, path: &[&str]) -> bool {
        match *path {
            [name] if self.is_variable_file => !self.secrets.is_open(name),
            [name] | ["inputs", name] | ["module", _, name] | ["variable", name, "default"]
                if self.secrets.secret_variables.contains(name) =>
            {
                true
            }
            ["locals", name] if self.secrets.feeders.contains(&Named::Local(name.into())) => true,
            ["output", name, "value"] if self.secrets.feeders.contains(&Named::Output(name.into())) => true,
            // Only a store knows which of its arguments are credentials.
            ["terraform", "backend" | "state_store", kind, _] if kind != "local" => true,
            // The suffix is the convention, and serves before any schema is known.
            [.., name] => name.ends_with("_wo") || self.secrets.write_only.contains(name),
            [] => false,
        }
    }

    fn set(&mut self, range: Range<usize>, is_hidden: bool) {
        self.hidden.get_mut(range).unwrap_or_default().fill(is_hidden);
    }

    fn body<'b>(&mut self, body: &'b Body, path: &mut Vec<&'b str>) {
        let depth = path.len();
        for attribute in &body.attributes {
            path.push(&attribute.name.text);
            self.value(&attribute.value, path);
            path.truncate(depth);
        }
        for block in &body.blocks {
            path.extend([&block.kind].into_iter().chain(&block.labels).map(|name| name.text.as_str()));
            self.body(&block.body, path);
            path.truncate(depth);
        }
    }

    fn value<'b>(&mut self, expr: &'b Expr, path: &mut Vec<&'b str>) {
        if self.is_secret(path) {
            return self.hide(expr);
        }
        match &expr.kind {
            ExprKind::Tuple(items) => items.iter().for_each(|item| self.value(item, path)),
            ExprKind::Object(entries) => entries.iter().for_each(|(key, value)| {
                path.push(match &key.kind {
                    ExprKind::Literal(key) => key.as_str().map_or("", Str::as_str),
                    ExprKind::JsonString { text, .. } => text,
                    _ => "",
                });
                self.value(value, path);
                path.pop();
            }),
            ExprKind::Parens(inner) => self.value(inner, path),
            ExprKind::Call(call) => call.arguments.iter().for_each(|argument| self.value(argument, path)),
            ExprKind::For(each) => [&each.collection, &each.value].into_iter().for_each(|part| self.value(part, path)),
            ExprKind::Conditional { then, otherwise, .. } => {
                self.value(then, path);
                self.value(otherwise, path);
            }
            _ => {}
        }
    }

    /// References and the names of functions stay, since they are what most messages point at.
    fn hide(&mut self, expr: &Expr) {
        self.set(expr.span.range(), true);
        if !self.is_variable_file {
            expr.visit_calls(&mut |call| self.set(call.name.span.range(), false));
            expr.visit_references(&mut |_, span, steps| {
                steps.last().into_iter().for_each(|last| self.set(span.to(&last.span).range(), false));
            });
        }
    }

    /// The tree of a broken file has gaps, so the rest of a line is also hidden after the name of a secret.
    /// In a variable file that goes on until a line starts with an open variable.
    fn lines(&mut self, text: &str) {
        let is_name = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
        let (mut start, mut is_open) = (0, false);
        for line in text.split_inclusive('\n') {
            let mut offset = 0;
            let names = line.split_inclusive(|c| !is_name(c)).filter_map(|piece| {
                let name = piece.trim_end_matches(|c| !is_name(c));
                let end = offset + name.len();
                offset += piece.len();
                let value = line[end..].trim_start_matches(['"', ' ', '\t']).strip_prefix(['=', ':']);
                let value_at = value.map(|value| line.len() - value.trim_start().len());
                (!name.is_empty()).then_some((name, end, value_at))
            });
            let mut hidden_from = None;
            for (index, (name, end, value_at)) in names.enumerate() {
                let is_declared_secret = self.secrets.secret_variables.contains(name);
                if self.is_variable_file && index == 0 && self.secrets.is_open(name) && value_at.is_some() {
                    is_open = true;
                } else if self.is_variable_file && (is_declared_secret || !is_open) {
                    hidden_from = Some(if is_declared_secret { value_at.unwrap_or(end) } else { 0 });
                    is_open = false;
                } else if !self.is_variable_file && self.is_secret(&[name]) {
                    hidden_from = value_at;
                }
                if hidden_from.is_some() {
                    break;
                }
            }
            self.set(start + hidden_from.unwrap_or(line.len())..start + line.trim_end().len(), true);
            start += line.len();
        }
    }
}
