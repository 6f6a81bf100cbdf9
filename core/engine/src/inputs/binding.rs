//! Gives a plan's unknown inputs their values, and refuses any that would change what the plan knew.

use std::collections::BTreeMap;

use yuba_lang::{Diagnostic, Diagnostics};
use yuba_value::{Path, Str, Value};

use super::unknown::{is_withheld, replace_part};
use super::{Argument, Given, Inputs, UnknownInput, from_expression, settle};
use crate::bound::differences;
use crate::config::Variable;
use crate::{Config, Context, Plan};

/// The text of each `-var=NAME.ATTR=TEXT` that names an unknown input.
type Parts<'a> = Vec<(&'a UnknownInput, Str)>;

impl Plan {
    /// Refuses an input that is missing or ill-typed, or that overrides a known one. Validations take [`crate::bind`].
    pub fn check_binding(&self, context: &Context, config: &Config, inputs: &Inputs) -> Result<(), Diagnostics> {
        self.bound_inputs(context, config, inputs).map(drop)
    }

    /// `inputs`, with every value fixed that this plan knew or waited for.
    pub(crate) fn bound_inputs(
        &self,
        context: &Context,
        config: &Config,
        inputs: &Inputs,
    ) -> Result<Inputs, Diagnostics> {
        let mut inputs = Inputs { unknown: Vec::new(), ..inputs.clone() };
        let parts = self.take_parts(&mut inputs.arguments);
        let (fresh, mut report) = inputs.collect(context, config.root());
        if report.has_errors() {
            return Err(report);
        }
        let explicit = inputs.explicit(context, config.root());
        for (name, variable) in &config.root().variables {
            let awaited = self.unknown_inputs.iter().filter(|input| input.name == *name && !input.is_upstream);
            let (awaited, given) = (Vec::from_iter(awaited), fresh.get(name));
            let Some(planned) = self.variables.get(name) else {
                if given.is_none() && self.backend_variables.contains(name) {
                    inputs.bound.insert(name.clone(), Value::unknown(variable.ty(), Default::default()));
                }
                if given.is_none() && self.ephemeral_variables.contains(name) {
                    report.push(awaited.first().map_or_else(|| not_saved(name, variable), |it| missing(it, variable)));
                }
                continue;
            };
            if planned.is_wholly_known() {
                // The plan may have outranked the folder's own files, so those are no attempt to override it.
                let from_environment = given.is_some_and(|given| given.span.is_none())
                    && inputs.environment.contains_key(name)
                    && self.awaits_inputs();
                if explicit.contains(name) || from_environment {
                    report.extend(overridden(name, variable, given, Some(&planned.value().into())));
                }
                inputs.bound.insert(name.clone(), planned.value());
            } else if !awaited.is_empty() {
                let has_every_part =
                    awaited.iter().all(|input| parts.iter().any(|(own, _)| std::ptr::eq(*own, *input)));
                let given = given.filter(|_| explicit.contains(name) || !has_every_part);
                let value = report.keep(complete(name, variable, planned, given, &parts));
                inputs.bound.extend(value.map(|value| (name.clone(), value)));
            }
        }
        if report.has_errors() { Err(report) } else { Ok(inputs) }
    }

    fn take_parts(&self, arguments: &mut Vec<Argument>) -> Parts<'_> {
        let part = |argument: &Argument| {
            let Argument::Variable(text) = argument else { return None };
            let (name, text) = text.split_once('=')?;
            let mut parts = self.unknown_inputs.iter().filter(|input| !input.path.is_empty());
            Some((parts.find(|input| input.to_string() == name)?, text.into()))
        };
        let parts = arguments.iter().filter_map(part).collect();
        arguments.retain(|argument| part(argument).is_none());
        parts
    }
}

/// The `planned` value with its unknown parts filled in, converted to the variable's type.
fn complete(
    name: &Str,
    variable: &Variable,
    planned: &Value,
    given: Option<&Given>,
    parts: &Parts,
) -> Result<Value, Diagnostics> {
    let mut value = given.map_or_else(|| planned.clone(), |given| overlay(planned, &given.value));
    for (input, text) in parts.iter().filter(|(input, _)| input.name == *name) {
        let is_text = input.ty.is_primitive() || variable.constraint.is_none();
        let part = if is_text { Value::string(text.clone()) } else { from_expression(name, variable, text)?.value };
        let written = input.to_string();
        let keys = Vec::from_iter(written.split('.').skip(1));
        value = replace_part(&value, &variable.ty(), &keys, Path::default(), &|_, _| part.clone())?;
    }
    if is_withheld(&value) {
        let open = super::unknown_inputs(name, variable, &value).into_iter().filter(|input| !input.is_upstream);
        return Err(open.map(|input| missing(&input, variable)).collect());
    }
    let span = given.and_then(|given| given.span.clone());
    let settled = settle(name, variable, Some(Given { span, ..value.into() }))?;
    let changed = differences(&format!("var.{name}"), planned, &settled, None);
    if changed.is_empty() {
        return Ok(settled.without_marks_deep(variable.marks()));
    }
    Err(Diagnostic::error("The plan has another value")
        .at(&variable.span)
        .detail(format!("Only part of `var.{name}` was unknown, and the rest is fixed:\n  {}", changed.join("\n  ")))
        .help("Give only the unknown parts, or plan again.")
        .into())
}

/// `given`, and where it leaves out an attribute on the way to an unknown part, what was `planned`.
fn overlay(planned: &Value, given: &Value) -> Value {
    let (Some(old), Some(new), false) = (planned.entries(), given.entries(), planned.is_wholly_known()) else {
        return given.clone();
    };
    let mut entries: BTreeMap<_, _> = old.iter().cloned().collect();
    for (key, value) in new {
        let merged = entries.get(key).map_or_else(|| value.clone(), |planned| overlay(planned, value));
        entries.insert(key.clone(), merged);
    }
    Value::object(entries).with_marks(planned.marks() | given.marks())
}

fn missing(input: &UnknownInput, variable: &Variable) -> Diagnostic {
    let default = if variable.default.is_some() { " Its default does not bind it." } else { "" };
    Diagnostic::error("No value for an unknown input")
        .at(&variable.span)
        .detail(format!("`var.{input}` was unknown in the plan, and is needed to apply it.{default}"))
        .help(format!("Pass `-var={input}=…` or `-var-file=FILE`, or set TF_VAR_{}.", input.name))
}

pub(crate) fn not_saved(name: &str, variable: &Variable) -> Diagnostic {
    Diagnostic::error("No value for an ephemeral variable")
        .at(&variable.span)
        .detail(format!("`var.{name}` is not saved in a plan."))
        .help(format!("Give it again: `-var={name}=…`."))
}

/// Objects to a value that is not the one that the plan was made with.
pub(crate) fn overridden(
    name: &str,
    variable: &Variable,
    given: Option<&Given>,
    planned: Option<&Given>,
) -> Option<Diagnostic> {
    let settled = |given: Option<&Given>| settle(name, variable, given.cloned()).ok().map(|value| value.unmark_deep());
    (settled(given) != settled(planned)).then(|| {
        Diagnostic::error("The plan has another value")
            .at(&variable.span)
            .detail(format!("`var.{name}` was fixed when the plan was made."))
            .help("Leave the new value out, or plan again.")
    })
}
