//! Values for the root module's variables, and which source wins.

mod binding;
mod unknown;

use std::collections::{BTreeMap, BTreeSet};

use yuba_lang::eval::Constant;
use yuba_lang::syntax::{Expr, parse_expression, parse_file};
use yuba_lang::{Diagnostic, Diagnostics, FileKind, Scope, Source, Span, evaluate};
use yuba_value::{Marks, Str, Type, Value, convert, json};

use crate::config::{Module, Variable, arguments};
use crate::{Config, Context, Plan};

pub(crate) use binding::{not_saved, overridden};
pub use unknown::UnknownInput;
pub(crate) use unknown::{undeclared, unknown_inputs, variable_of};

/// From weakest to strongest; `terraform.tfvars` and `*.auto.tfvars` rank between the environment and the arguments.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// A stack's inputs. They may hold unknowns. Undeclared names are ignored.
    pub provided: BTreeMap<Str, Value>,
    /// `TF_VAR_*`, by variable name.
    pub environment: BTreeMap<Str, Str>,
    /// In command-line order.
    pub arguments: Vec<Argument>,
    /// What an approved plan decided, exactly as [`Plan::variables`] holds it.
    pub bound: BTreeMap<Str, Value>,
    /// `-unknown`: `NAME` or `NAME.ATTR…`. It outranks every value.
    pub unknown: Vec<Str>,
}

#[derive(Clone, Debug)]
pub enum Argument {
    /// `NAME=VALUE`
    Variable(Str),
    /// A path from the root module's folder.
    File(Str),
}

/// A value for a variable, not yet converted, and where it is written.
#[derive(Clone)]
pub(crate) struct Given {
    pub value: Value,
    pub span: Option<Span>,
    /// An error kept it from being read, and `value` only stands in for it.
    pub is_unreadable: bool,
}

impl Given {
    pub fn evaluate(expr: &Expr, scope: &dyn Scope) -> Result<Given, Diagnostics> {
        Ok(Given { value: evaluate(expr, scope)?, span: Some(expr.span.clone()), is_unreadable: false })
    }
}

impl From<Value> for Given {
    fn from(value: Value) -> Given {
        Given { value, span: None, is_unreadable: false }
    }
}

impl Plan {
    pub(crate) fn given(&self) -> BTreeMap<Str, Given> {
        let withheld = self.backend_variables.iter().map(|name| (name, Value::unknown(Type::Any, Default::default())));
        let saved = self.variables.iter().map(|(name, value)| (name, value.value()));
        saved.chain(withheld).map(|(name, value)| (name.clone(), value.into())).collect()
    }
}

impl Inputs {
    /// The required variables that have no value.
    pub fn missing(&self, context: &Context, config: &Config) -> Vec<Str> {
        let (given, _) = self.collect(context, config.root());
        let required = config.root().variables.iter().filter(|(_, variable)| variable.default.is_none());
        required.map(|(name, _)| name.clone()).filter(|name| !given.contains_key(name)).collect()
    }

    /// What is wrong with the variable files and the options themselves.
    pub fn check(&self, context: &Context, config: &Config) -> Diagnostics {
        self.collect(context, config.root()).1
    }

    /// The variables that `-var` or `-var-file` sets.
    pub(crate) fn explicit(&self, context: &Context, module: &Module) -> BTreeSet<Str> {
        let mut found = Collector { context, module, values: BTreeMap::new(), report: Diagnostics::default() };
        found.arguments(&self.arguments);
        found.values.into_keys().collect()
    }

    pub(crate) fn collect(&self, context: &Context, module: &Module) -> (BTreeMap<Str, Given>, Diagnostics) {
        let mut found = Collector { context, module, values: BTreeMap::new(), report: Diagnostics::default() };
        for (name, variable) in &module.variables {
            let provided = self.provided.get(name).map(|value| Ok(as_if_from_environment(value, variable).into()));
            let from_environment = self.environment.get(name).map(|text| from_text(name, variable, text));
            found.values.extend(from_environment.or(provided).map(|given| (name.clone(), given)));
        }
        let entries = context.folder.list(".").unwrap_or_default();
        let names = || entries.iter().filter(|entry| entry.kind != FileKind::Folder).map(|entry| entry.name.as_str());
        let fixed = names().filter(|name| matches!(*name, "terraform.tfvars" | "terraform.tfvars.json"));
        let automatic = names().filter(|name| name.ends_with(".auto.tfvars") || name.ends_with(".auto.tfvars.json"));
        fixed.chain(automatic).for_each(|name| found.file(name));
        found.arguments(&self.arguments);
        let Collector { mut values, mut report, .. } = found;
        values.extend(self.bound.iter().map(|(name, value)| (name.clone(), Ok(value.clone().into()))));
        if report.has_errors() {
            // A file that could not be read may well set the rest, so their absence is no second error.
            for name in module.variables.keys() {
                values.entry(name.clone()).or_insert_with(|| Err(Diagnostics::default()));
            }
        }
        let unusable = || Given { is_unreadable: true, ..Value::unknown(Type::Any, Default::default()).into() };
        let values = values.into_iter().map(|(name, given)| (name, report.keep(given).unwrap_or_else(unusable)));
        let mut values = values.collect();
        for name in &self.unknown {
            // The error is reported once, and not again as a missing value.
            if report.keep(unknown::withhold(context, module, name, &mut values)).is_none() {
                for name in module.variables.keys() {
                    values.entry(name.clone()).or_insert_with(unusable);
                }
            }
        }
        (values, report)
    }
}

struct Collector<'a> {
    context: &'a Context,
    module: &'a Module,
    /// A bad value that a stronger one replaces is no error.
    values: BTreeMap<Str, Result<Given, Diagnostics>>,
    report: Diagnostics,
}

impl Collector<'_> {
    fn undeclared(&self, name: &str, headline: Diagnostic) -> Diagnostic {
        headline
            .detail(format!("The root module has no variable `{name}`."))
            .suggest(name, self.module.variables.keys())
    }

    fn arguments(&mut self, arguments: &[Argument]) {
        for argument in arguments {
            match argument {
                Argument::Variable(assignment) => self.assignment(assignment),
                Argument::File(path) => self.file(path),
            }
        }
    }

    fn assignment(&mut self, assignment: &str) {
        let Some((name, text)) = assignment.split_once('=') else {
            let detail = "A `-var` option is written `-var=NAME=VALUE`, and one of them has no `=VALUE`.";
            return self.report.push(Diagnostic::error("Invalid -var option").detail(detail));
        };
        match self.module.variables.get(name) {
            Some(variable) => drop(self.values.insert(name.into(), from_text(name, variable, text))),
            None => self.report.push(self.undeclared(name, Diagnostic::error("Value for an undeclared variable"))),
        }
    }

    fn file(&mut self, path: &str) {
        let Some(source) = self.report.keep(self.context.folder.source(path)) else { return };
        let (body, problems) = parse_file(&source);
        if problems.has_errors() {
            return self.report.extend(problems);
        }
        if let Some(block) = body.blocks.iter().find(|block| block.kind.text == "variable") {
            let error = Diagnostic::error("Declaration in a variable file").at(&block.header);
            let error = error.detail("A variable file only gives values to variables that a `.tf` file declares.");
            return self.report.push(error.help("Move this block to a `.tf` file, and write `NAME = VALUE` here."));
        }
        for argument in arguments(&body, "A variable file", &mut self.report) {
            let name = argument.name.text;
            if self.module.variables.contains_key(&name) {
                self.values.insert(name, Given::evaluate(&argument.value.as_plain_json(), &Constant));
            } else {
                // No source line: nothing says whether this value is a secret.
                let warning = self.undeclared(&name, Diagnostic::warning("Value for an undeclared variable"));
                let detail = format!("{} It is set at {}.", warning.detail, argument.name.span);
                self.report.push(warning.detail(detail));
            }
        }
    }
}

fn from_text(name: &str, variable: &Variable, text: &str) -> Result<Given, Diagnostics> {
    if variable.takes_text() { Ok(Value::from(text).into()) } else { from_expression(name, variable, text) }
}

fn from_expression(name: &str, variable: &Variable, text: &str) -> Result<Given, Diagnostics> {
    let parsed = parse_expression(&Source::new(format!("<value for var.{name}>"), text));
    let value = parsed.and_then(|expr| evaluate(&expr, &Constant)).map_err(|problems| {
        if variable.marks().is_empty() {
            let help =
                "This variable takes an expression, such as `[\"a\", \"b\"]`. Put it in single quotes for the shell.";
            return problems.into_iter().map(|problem| problem.help(help)).collect::<Diagnostics>();
        }
        let detail = format!("The value for `var.{name}` is not a valid expression. It is secret, so it is not shown.");
        Diagnostic::error("Invalid value for a variable").at(&variable.span).detail(detail).into()
    })?;
    Ok(value.into())
}

/// Terragrunt passes inputs as JSON in `TF_VAR_*`, so a variable with no type gets text, and collections lose their types.
fn as_if_from_environment(value: &Value, variable: &Variable) -> Value {
    fn structural(value: &Value) -> Value {
        match (value.items(), value.entries()) {
            (Some(items), _) => Value::tuple(items.iter().map(structural)),
            (_, Some(entries)) => Value::object(entries.iter().map(|(key, value)| (key.clone(), structural(value)))),
            _ if value.is_null() => Value::null(Type::Any),
            _ if value.ty().is_primitive() => value.clone(),
            _ => Value::unknown(Type::Any, value.origin()),
        }
        .with_marks(value.marks())
    }
    if !variable.takes_text() || value.is_null() {
        return structural(value);
    }
    let encoded = || json::to_string(&value.unmark_deep()).map(Value::string);
    let text = convert(value, &Type::String).or_else(|_| encoded());
    text.unwrap_or_else(|_| Value::unknown(Type::String, value.origin())).with_marks(value.deep_marks())
}

/// The value that a variable has inside its module.
pub(crate) fn settle(name: &str, variable: &Variable, given: Option<Given>) -> Result<Value, Diagnostic> {
    let Some(Given { value, span, .. }) = given.or_else(|| variable.default.clone().map(Given::from)) else {
        return Err(Diagnostic::error("No value for a required variable")
            .at(&variable.span)
            .detail(format!("`var.{name}` has no default, and no value was given."))
            .help(format!("Give it a `default`, set it in `terraform.tfvars`, or pass `-var={name}=…`.")));
    };
    let invalid = |detail: String| {
        let error = Diagnostic::error("Invalid value for a variable").at(&variable.span).detail(detail);
        match &span {
            Some(span) if variable.marks().is_empty() => error.label(span, "the value is given here"),
            Some(span) => error.help(format!("The value is given at {span}.")),
            None => error,
        }
    };
    let at_value = |error: Diagnostic| match &span {
        Some(span) if variable.marks().is_empty() => {
            Diagnostic { labels: vec![(variable.span.clone(), "declared here".into())], ..error.at(span) }
        }
        _ => error,
    };
    if !variable.ephemeral && value.deep_marks().contains(Marks::EPHEMERAL) {
        let error = invalid(format!("The value is ephemeral, but `var.{name}` could pass it on to be stored."));
        return Err(at_value(error.help("Declare the variable with `ephemeral = true`.")));
    }
    let is_hidden = (value.deep_marks() | variable.marks()).hides_content();
    let value = variable.fit(value).map_err(|why| {
        let why = if is_hidden && !why.path.is_empty() { why.message.to_string() } else { why.to_string() };
        invalid(format!("`var.{name}` has the type {}, and the value does not fit: {why}.", variable.ty()))
    })?;
    let value = match &variable.default {
        _ if variable.nullable || !value.is_null() => value,
        Some(default) => default.clone(),
        None => return Err(at_value(invalid(format!("`var.{name}` has `nullable = false`, and the value is null.")))),
    };
    Ok(value.with_marks(variable.marks()))
}
