//! Evaluates an expression among the values of a plan, and redacts the result.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use yuba_engine::config::Module;
use yuba_engine::{Conceal, Inspected, MemoryFiles, PlanOptions, stack};
use yuba_lang::eval::Bindings;
use yuba_lang::syntax::{Expr, ExprKind, parse_expression};
use yuba_lang::{Diagnostic, Diagnostics, Folder, Source, evaluate};
use yuba_report::view::{self, DiagnosticView, Secrets};
use yuba_sim::Sandbox;
use yuba_value::Value;

use crate::folder::folder_of;
use crate::item::type_name;

const MOST_BYTES: usize = 20_000;

/// A redacted value.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shown {
    pub text: String,
    pub ty: String,
    /// What its unknown parts wait for, such as `aws_vpc.main.id`.
    pub origins: Vec<String>,
    /// Whether it comes from an earlier text, since the present one cannot be planned.
    pub is_stale: bool,
}

pub type Evaluated = Result<Shown, Vec<DiagnosticView>>;

#[derive(Clone)]
pub(crate) enum Within {
    /// The root module of the unit at this path.
    Unit(String),
    /// The first instance of the module in this folder.
    Folder(String),
}

pub(crate) struct Found {
    pub value: Result<Value, Diagnostics>,
    /// Empty for a root module.
    module: String,
    unit: String,
}

impl Found {
    /// Which module instance this is, as far as the folder of a file does not tell.
    pub fn place(self, folder: &str) -> String {
        match (self.module.is_empty(), self.unit == "." || self.unit == folder) {
            (_, true) => self.module,
            (true, false) => format!("the unit {}", self.unit),
            (false, false) => format!("{} of the unit {}", self.module, self.unit),
        }
    }
}

/// `bindings` are names with expressions. `None` when the plan does not get as far as that module.
pub(crate) async fn find(
    sandbox: &Sandbox,
    files: &BTreeMap<String, String>,
    within: &Within,
    bindings: &[(String, String)],
    text: &str,
) -> Option<Found> {
    let plan_with = async |conceal: Option<Conceal>| {
        let found = Rc::new(RefCell::new(None));
        let (slot, within, bindings, text) = (found.clone(), within.clone(), bindings.to_vec(), text.to_owned());
        let (mut context, mut memory) = (sandbox.context(), MemoryFiles::default());
        files.iter().for_each(|(path, text)| memory.insert(path, text.as_str()));
        context.base.folder = Folder::new(Rc::new(memory), "/");
        context.base.inspector = Some(Rc::new(move |inspected: Inspected| {
            let unit = inspected.unit;
            let is_wanted = match &within {
                Within::Unit(path) => inspected.address.is_root() && path == unit,
                Within::Folder(folder) => is_in(inspected.module, folder),
            };
            if is_wanted && slot.borrow().is_none() {
                let (module, unit) = (inspected.address.to_string(), unit.to_owned());
                let value = value_of(&text, &bindings, inspected.with_conceal(conceal.clone()));
                slot.replace(Some(Found { value, module, unit }));
            }
        }));
        (stack::plan(&context, &sandbox.inputs(), &PlanOptions::default()).await, found.take())
    };
    let (plan, found) = plan_with(None).await;
    // Only a finished plan tells where an upstream secret went.
    match plan.concealer(&found.as_ref()?.unit) {
        None => found,
        conceal => plan_with(conceal).await.1,
    }
}

fn is_in(module: &Module, folder: &str) -> bool {
    let mut spans = (module.variables.values().map(|it| &it.span))
        .chain(module.locals.values().map(|it| &it.name.span))
        .chain(module.outputs.values().map(|it| &it.span))
        .chain(module.resources.values().map(|it| &it.span))
        .chain(module.calls.values().map(|it| &it.span));
    spans.any(|span| folder_of(&span.source.name) == folder)
}

fn value_of(text: &str, bindings: &[(String, String)], scope: Inspected) -> Result<Value, Diagnostics> {
    let parse = |text: &str| parse_expression(&Source::new("<console>", text));
    let mut names = Vec::new();
    for (name, text) in bindings {
        let value = parse(text).and_then(|expr| evaluate(&expr, &Bindings { parent: &scope, names: &names }));
        names.extend(value.ok().map(|value| (name.as_str().into(), value)));
    }
    let (expr, scope) = (parse(text)?, Bindings { parent: &scope, names: &names });
    if let Some(argument) = type_argument(&expr) {
        let value = evaluate(argument, &scope)?;
        let is_secret = value.deep_marks().hides_content();
        return Ok(Value::string(if is_secret { vague_type(&value) } else { value.ty().to_string() }));
    }
    evaluate(&expr, &scope)
}

/// The `x` of `type(x)`.
fn type_argument(expr: &Expr) -> Option<&Expr> {
    let ExprKind::Call(call) = &expr.kind else { return None };
    match (call.name.text.as_str(), call.arguments.as_slice()) {
        ("type", [argument]) => Some(argument),
        _ => None,
    }
}

/// The console's answer to `text`. A type is shown as it is written, not as a string.
pub(crate) fn answer(text: &str, value: &Value, is_stale: bool) -> Shown {
    let is_type = parse_expression(&Source::new("<console>", text)).is_ok_and(|expr| type_argument(&expr).is_some());
    match value.as_str().filter(|_| is_type) {
        Some(name) => Shown { text: cut(name.to_string()), ty: "a type".into(), origins: Vec::new(), is_stale },
        None => show(value, is_stale),
    }
}

/// The names in an object's type may be part of a secret.
fn vague_type(value: &Value) -> String {
    value.ty().friendly_name().to_string()
}

fn cut(mut text: String) -> String {
    if text.len() > MOST_BYTES {
        text.truncate(text.floor_char_boundary(MOST_BYTES));
        text.push_str("\n… (cut short)");
    }
    text
}

pub(crate) fn show(value: &Value, is_stale: bool) -> Shown {
    let text = cut(view::value(value));
    let is_secret = value.deep_marks().hides_content();
    let ty = if is_secret { vague_type(value) } else { type_name(&value.ty()) };
    let causes = value.origin();
    let origins = causes.causes().iter().filter(|_| !value.marks().hides_content()).map(ToString::to_string);
    Shown { text, ty, origins: origins.collect(), is_stale }
}

pub(crate) fn errors(mut problems: Diagnostics) -> Vec<DiagnosticView> {
    if !problems.has_errors() {
        let error = Diagnostic::error("No planned value").detail("An error keeps the plan from getting this far.");
        problems.push(error.help("Mend what is listed under Problems."));
    }
    let views = view::diagnostics(&problems, &Secrets::default()).into_iter();
    views.map(|view| DiagnosticView { excerpts: Vec::new(), ..view }).collect()
}
