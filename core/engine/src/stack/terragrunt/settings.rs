//! What a Terragrunt file says once it is evaluated, and how an included file merges with the one that includes it.

use std::collections::BTreeMap;

use yuba_lang::{Diagnostic, Span};
use yuba_value::{Marks, Str, Type, Value, convert};

pub const NOT_KNOWN: &str = "Setting not known until apply";

/// The value of an argument, or the arguments of a block as an object.
#[derive(Clone)]
pub struct Located {
    pub value: Value,
    pub span: Span,
}

#[derive(Clone, Default)]
pub struct Settings {
    pub locals: BTreeMap<Str, Value>,
    pub dependency: BTreeMap<Str, Located>,
    /// The `paths` of each `dependencies` block.
    pub dependencies: Vec<Located>,
    pub inputs: Option<Located>,
    pub source: Option<Located>,
    pub remote_state: Option<Located>,
    pub generate: BTreeMap<Str, Located>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strategy {
    NoMerge,
    Shallow,
    Deep,
}

impl Located {
    pub fn with(&self, value: Value) -> Located {
        Located { value, span: self.span.clone() }
    }

    /// `None` when the argument is left out or null.
    pub fn get(&self, name: &str) -> Option<Located> {
        let value = self.value.get(name).filter(|value| !value.is_null())?;
        Some(self.with(value.clone().with_marks(self.value.marks())))
    }

    pub fn require(&self, name: &str) -> Result<Located, Diagnostic> {
        self.get(name).ok_or_else(|| {
            Diagnostic::error("Missing required argument").at(&self.span).detail(format!("`{name}` must be set here."))
        })
    }

    pub fn invalid(&self, detail: impl Into<Str>) -> Diagnostic {
        Diagnostic::error("Invalid Terragrunt setting").at(&self.span).detail(detail)
    }

    pub fn known(&self, name: &str) -> Result<&Value, Diagnostic> {
        if self.value.is_wholly_known() {
            return Ok(&self.value);
        }
        let cause = self.value.origin().causes().first().map_or("a dependency".into(), ToString::to_string);
        Err(Diagnostic::error(NOT_KNOWN)
            .at(&self.span)
            .detail(format!("`{name}` depends on {cause}, and is needed before this unit can be planned."))
            .help("Pass the value through `inputs`, or apply the upstream unit first."))
    }

    /// The value as a `ty` that is not null.
    pub fn as_type(&self, name: &str, ty: &Type) -> Result<Value, Diagnostic> {
        let converted = convert(self.known(name)?, ty).ok().filter(|value| !value.is_null());
        converted.ok_or_else(|| self.invalid(format!("`{name}` must be a {}.", ty.friendly_name())))
    }

    /// Text that messages may quote.
    pub fn text(&self, name: &str) -> Result<Str, Diagnostic> {
        if self.value.deep_marks().hides_content() {
            return Err(self.invalid(format!("`{name}` cannot be sensitive, since messages show it.")));
        }
        Ok(self.as_type(name, &Type::String)?.as_str().cloned().unwrap_or_default())
    }

    pub fn flag(&self, name: &str) -> Result<Option<bool>, Diagnostic> {
        Ok(self.get(name).map(|flag| flag.as_type(name, &Type::Bool)).transpose()?.and_then(|flag| flag.as_bool()))
    }

    /// The argument `name`, which must be one of `words`.
    pub fn choice(&self, name: &str, words: &[&str]) -> Result<Str, Diagnostic> {
        let word = self.require(name)?.text(name)?;
        if words.contains(&word.as_str()) {
            return Ok(word);
        }
        Err(self.invalid(format!("`{name}` must be one of \"{}\".", words.join("\", \""))).suggest(&word, words))
    }

    /// Passes an unknown that could be an object.
    pub fn expect_object(self, name: &str) -> Result<Located, Diagnostic> {
        let could_be = !self.value.is_known() && matches!(self.value.ty(), Type::Any | Type::Map(_) | Type::Object(_));
        if could_be || self.value.entries().is_some() {
            return Ok(self);
        }
        Err(self.invalid(format!("`{name}` must be an object, but is a {}.", self.value.ty().friendly_name())))
    }
}

impl Settings {
    /// Adds what an included file says. Locals are never merged; for dependencies see [`merge_dependencies`].
    pub fn inherit(&mut self, parent: Settings, strategy: Strategy) -> Result<(), Diagnostic> {
        if strategy == Strategy::NoMerge {
            return Ok(());
        }
        self.inputs = match (parent.inputs, self.inputs.take()) {
            (Some(parent), Some(own)) => Some(own.with(merge_objects(&parent.value, &own.value, strategy))),
            (parent, own) => own.or(parent),
        };
        self.source = self.source.take().or(parent.source);
        self.remote_state = self.remote_state.take().or(parent.remote_state);
        self.dependencies.extend(parent.dependencies);
        for (name, inherited) in parent.generate {
            if let Some(own) = self.generate.get(&name).filter(|_| strategy == Strategy::Shallow) {
                return Err(Diagnostic::error("Duplicate block")
                    .at(&own.span)
                    .label(&inherited.span, "also here")
                    .detail(format!("An included file has a `generate` block named \"{name}\" too."))
                    .help("Rename one, or let this one win with `merge_strategy = \"deep\"` in the `include`."));
            }
            self.generate.entry(name).or_insert(inherited);
        }
        Ok(())
    }
}

/// Dependencies merge before the rest is evaluated, since either file's `inputs` may use the other's.
pub fn merge_dependencies(own: &mut BTreeMap<Str, Located>, parent: &BTreeMap<Str, Located>, strategy: Strategy) {
    for (name, inherited) in parent.iter().filter(|_| strategy != Strategy::NoMerge) {
        match own.get_mut(name) {
            Some(own) if strategy == Strategy::Deep => {
                own.value = merge_objects(&inherited.value, &own.value, strategy)
            }
            Some(_) => {}
            None => drop(own.insert(name.clone(), inherited.clone())),
        }
    }
}

fn merge_objects(parent: &Value, own: &Value, strategy: Strategy) -> Value {
    let (Some(inherited), Some(overriding)) = (parent.entries(), own.entries()) else {
        return unknown_from(parent, own);
    };
    let inherited = inherited.iter().map(|(key, value)| (key.clone(), value.clone().with_marks(parent.marks())));
    let mut merged: BTreeMap<_, _> = inherited.collect();
    for (key, value) in overriding {
        let value = value.clone().with_marks(own.marks());
        let below = merged.get(key).filter(|_| strategy == Strategy::Deep);
        merged.insert(key.clone(), below.map_or_else(|| value.clone(), |below| merge_deeply(below, &value)));
    }
    Value::object(merged)
}

/// Objects merge by key, lists are joined, and anything else is overridden.
fn merge_deeply(parent: &Value, own: &Value) -> Value {
    let could_merge = |value: &Value| !value.is_null() && !value.ty().is_primitive();
    match (parent.items(), own.items()) {
        (Some(first), Some(then)) => {
            Value::tuple(first.iter().chain(then).cloned()).with_marks(parent.marks() | own.marks())
        }
        _ if parent.entries().is_some() && own.entries().is_some() => merge_objects(parent, own, Strategy::Deep),
        _ if could_merge(parent) && could_merge(own) && !(parent.is_known() && own.is_known()) => {
            unknown_from(parent, own)
        }
        _ => own.clone(),
    }
}

fn unknown_from(a: &Value, b: &Value) -> Value {
    let marks: Marks = a.deep_marks() | b.deep_marks();
    Value::unknown(Type::Any, a.origin().and(&b.origin())).with_marks(marks)
}
