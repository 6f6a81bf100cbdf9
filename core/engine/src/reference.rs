//! What a name in an expression refers to.

use std::fmt;

use yuba_lang::syntax::{Body, Expr, ExprKind, Step, StepKind};
use yuba_lang::{Diagnostic, Span};
use yuba_value::{Path, PathStep, Str, Value};

use crate::config::Module;
use crate::{Context, Key, Mode, ResourceName};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reference {
    Variable(Str),
    Local(Str),
    Resource(ResourceName),
    Module(Str),
    CountIndex,
    EachKey,
    EachValue,
    Itself,
    ModulePath,
    RootPath,
    WorkingPath,
    Workspace,
    Applying,
}

impl Reference {
    /// Answers the reference, and how many of `steps` it took.
    pub fn parse(root: &str, span: &Span, steps: &[Step]) -> Result<(Reference, usize), Diagnostic> {
        let invalid = |detail: String| Diagnostic::error("Invalid reference").at(span).detail(detail);
        let name = |index: usize, form: &str| match steps.get(index).map(|step| &step.kind) {
            Some(StepKind::Attribute(name)) => Ok(name.clone()),
            _ => Err(invalid(format!("`{root}` is not a value by itself: it is written `{root}.{form}`."))),
        };
        let one_of = |choices: &[(&str, Reference)]| {
            let found = name(0, choices.first().map_or("", |choice| choice.0))?;
            let choice = choices.iter().find(|choice| found == choice.0).map(|choice| (choice.1.clone(), 1));
            choice.ok_or_else(|| {
                let names = choices.iter().map(|choice| format!("`{root}.{}`", choice.0)).collect::<Vec<_>>();
                invalid(format!("There is no `{root}.{found}`, only {}.", names.join(" and ")))
            })
        };
        let typed = |mode| {
            let (ty, name) = (name(0, "TYPE.NAME")?, name(1, "TYPE.NAME")?);
            Ok((Reference::Resource(ResourceName { mode, ty, name }), 2))
        };
        match root {
            "var" => Ok((Reference::Variable(name(0, "NAME")?), 1)),
            "local" => Ok((Reference::Local(name(0, "NAME")?), 1)),
            "module" => Ok((Reference::Module(name(0, "NAME")?), 1)),
            "data" => typed(Mode::Data),
            "ephemeral" => typed(Mode::Ephemeral),
            "resource" => typed(Mode::Managed),
            "self" => Ok((Reference::Itself, 0)),
            "count" => one_of(&[("index", Reference::CountIndex)]),
            "each" => one_of(&[("key", Reference::EachKey), ("value", Reference::EachValue)]),
            "path" => one_of(&[
                ("module", Reference::ModulePath),
                ("root", Reference::RootPath),
                ("cwd", Reference::WorkingPath),
            ]),
            "terraform" | "tofu" => one_of(&[("workspace", Reference::Workspace), ("applying", Reference::Applying)]),
            "template" | "lazy" | "arg" => Err(invalid(format!("`{root}` is reserved, and has no meaning yet."))),
            _ => {
                let name = name(0, "NAME").map_err(|_| {
                    invalid(format!("Nothing is called `{root}` here."))
                        .help(format!("For text, write \"{root}\"; for a value, `var.{root}` or `local.{root}`."))
                })?;
                Ok((Reference::Resource(ResourceName { mode: Mode::Managed, ty: root.into(), name }), 1))
            }
        }
    }

    /// The value of a reference that depends only on where the module is.
    pub fn ambient(&self, context: &Context, module_folder: &Str) -> Option<Value> {
        match self {
            Reference::ModulePath => Some(Value::string(module_folder.clone())),
            Reference::RootPath => Some(".".into()),
            Reference::WorkingPath => Some(context.folder.path.as_str().into()),
            Reference::Workspace => Some(Value::string(context.workspace.clone())),
            _ => None,
        }
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Reference::Variable(name) => write!(f, "var.{name}"),
            Reference::Local(name) => write!(f, "local.{name}"),
            Reference::Resource(name) => name.fmt(f),
            Reference::Module(name) => write!(f, "module.{name}"),
            Reference::CountIndex => f.write_str("count.index"),
            Reference::EachKey => f.write_str("each.key"),
            Reference::EachValue => f.write_str("each.value"),
            Reference::Itself => f.write_str("self"),
            Reference::ModulePath => f.write_str("path.module"),
            Reference::RootPath => f.write_str("path.root"),
            Reference::WorkingPath => f.write_str("path.cwd"),
            Reference::Workspace => f.write_str("terraform.workspace"),
            Reference::Applying => f.write_str("terraform.applying"),
        }
    }
}

pub(crate) fn undeclared(reference: &Reference, module: &Module, span: &Span) -> Diagnostic {
    let declaration = match reference {
        Reference::Variable(name) => format!("variable \"{name}\" {{}}"),
        Reference::Local(name) => format!("locals {{ {name} = … }}"),
        Reference::Module(name) => format!("module \"{name}\" {{ … }}"),
        Reference::Resource(ResourceName { mode, ty, name }) => {
            format!("{} \"{ty}\" \"{name}\" {{ … }}", if *mode == Mode::Managed { "resource" } else { mode.name() })
        }
        _ => return out_of_place(reference, span),
    };
    let declared: Vec<_> = (module.variables.keys().cloned().map(Reference::Variable))
        .chain(module.locals.keys().cloned().map(Reference::Local))
        .chain(module.calls.keys().cloned().map(Reference::Module))
        .chain(module.resources.keys().cloned().map(Reference::Resource))
        .map(|declared| declared.to_string())
        .collect();
    let written = reference.to_string();
    let error = Diagnostic::error("Undeclared name").at(span).detail(format!("This module declares no `{written}`."));
    // The right name with the wrong prefix is a likelier slip than any misspelling.
    let last_word = |address: &str| address.rsplit('.').next().map(String::from);
    let is_value = matches!(reference, Reference::Variable(_) | Reference::Local(_));
    let namesake = declared.iter().find(|other| {
        other.strip_prefix("data.") == Some(&written) || (is_value && last_word(other) == last_word(&written))
    });
    match namesake {
        Some(meant) => error.help(format!("Did you mean `{meant}`?")),
        None => error.help(format!("Declare it with `{declaration}`.")).suggest(&written, &declared),
    }
}

pub(crate) fn out_of_place(reference: &Reference, span: &Span) -> Diagnostic {
    let place = match reference {
        Reference::CountIndex => "inside a block that sets `count`",
        Reference::Itself => "in a `postcondition`",
        _ => "inside a block that sets `for_each`",
    };
    Diagnostic::error("Invalid reference").at(span).detail(format!("`{reference}` has a value only {place}."))
}

/// The span of a whole reference, from its first name to the last of `steps`.
pub(crate) fn span_with(span: &Span, steps: &[Step]) -> Span {
    steps.last().map_or_else(|| span.clone(), |last| span.to(&last.span))
}

pub(crate) fn literal_key(step: &Step) -> Option<Key> {
    match &step.kind {
        StepKind::Index(Expr { kind: ExprKind::Literal(value), .. }) => Key::from_value(value),
        _ => None,
    }
}

pub(crate) fn literal_step(step: &Step) -> Option<PathStep> {
    match (&step.kind, literal_key(step)) {
        (StepKind::Attribute(name), _) => Some(PathStep::Attribute(name.clone())),
        (_, Some(Key::Name(key))) => Some(PathStep::Key(key)),
        (_, Some(Key::Index(index))) => Some(PathStep::Index(index)),
        _ => None,
    }
}

pub(crate) fn literal_path(steps: &[Step]) -> Option<Path> {
    steps.iter().map(literal_step).collect()
}

/// After `module.NAME`: the instance and output that `.OUTPUT` or `["key"].OUTPUT` names, and the steps that takes.
pub(crate) fn one_output(steps: &[Step]) -> Option<(Key, &Str, usize)> {
    let key = steps.first().and_then(literal_key);
    let at = usize::from(key.is_some());
    let StepKind::Attribute(output) = &steps.get(at)?.kind else { return None };
    Some((key.unwrap_or_default(), output, at + 1))
}

/// Every expression in a body, with the names that enclosing `dynamic` blocks bind. Needs no schema.
pub(crate) fn visit_body(body: &Body, bound: &mut Vec<Str>, visit: &mut dyn FnMut(&Expr, &[Str])) {
    let outer = bound.len();
    if body.is_json {
        // Without a schema, JSON's nested blocks look like objects, so their iterators count for the whole body.
        body.attributes.iter().for_each(|attribute| json_iterators(&attribute.name.text, &attribute.value, bound));
    }
    body.attributes.iter().for_each(|attribute| visit(&attribute.value, bound));
    for block in &body.blocks {
        let Some(label) = block.labels.first().filter(|_| block.kind.text == "dynamic") else {
            visit_body(&block.body, bound, visit);
            continue;
        };
        let named = block.body.attribute("iterator").and_then(|named| named.value.as_reference());
        let around = bound.len();
        if let Some(for_each) = block.body.attribute("for_each") {
            visit(&for_each.value, bound);
            bound.push(named.map_or(&label.text, |(name, _)| name).clone());
        }
        let others = block.body.attributes.iter().filter(|a| !matches!(&*a.name.text, "for_each" | "iterator"));
        others.for_each(|attribute| visit(&attribute.value, bound));
        block.body.blocks.iter().for_each(|content| visit_body(&content.body, bound, visit));
        bound.truncate(around);
    }
    bound.truncate(outer);
}

fn json_iterators(name: &str, value: &Expr, bound: &mut Vec<Str>) {
    let text = |expr: &Expr| match &expr.kind {
        ExprKind::JsonString { text, .. } => Some(text.clone()),
        ExprKind::Literal(value) => value.as_str().cloned(),
        _ => None,
    };
    match &value.kind {
        ExprKind::Tuple(items) => items.iter().for_each(|item| json_iterators(name, item, bound)),
        ExprKind::Object(entries) => {
            for (key, inner) in entries.iter().filter_map(|(key, inner)| Some((text(key)?, inner))) {
                json_iterators(&key, inner, bound);
                bound.extend((name == "dynamic").then_some(key));
            }
        }
        _ if name == "iterator" => bound.extend(text(value)),
        _ => {}
    }
}
