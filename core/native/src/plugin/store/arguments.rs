//! Fits a backend's arguments to the schema that its plugin declares. No error here quotes a value.

use yuba_engine::{AttributeSchema, BlockSchema, Nested, Nesting};
use yuba_lang::eval::Constant;
use yuba_lang::syntax::parse_expression;
use yuba_lang::{Diagnostic, Source, evaluate};
use yuba_value::{Marks, Str, Type, Value, convert};

/// A value of the schema's type, with what is sensitive marked. `owner` begins a sentence.
pub fn decode(given: &Value, schema: &BlockSchema, owner: &str) -> Result<Value, Diagnostic> {
    let value = Decoder { owner }.object(&given.unmark_deep(), schema, "")?;
    Ok(schema.mark_sensitive(&value).with_marks_of(given))
}

/// Whether anything at or below the argument `name` is sensitive.
pub fn is_sensitive(schema: &BlockSchema, name: &str) -> bool {
    schema.attributes.get(name).is_some_and(|attribute| attribute.sensitive)
        || schema.nested(name).is_some_and(|inner| inner.block.names().any(|name| is_sensitive(&inner.block, name)))
}

/// `name=value` for all that is set and not sensitive.
pub fn public_parts(decoded: &Value) -> Vec<String> {
    let mut parts = Vec::new();
    decoded.visit(&mut |path, value| {
        let is_public = !value.marks().contains(Marks::SENSITIVE);
        let text = convert(value, &Type::String).ok().filter(|_| is_public);
        let path = path.to_string();
        parts.extend(text.as_ref().and_then(Value::as_str).map(|text| format!("{}={text}", path.trim_matches('.'))));
        is_public
    });
    parts
}

struct Decoder<'a> {
    owner: &'a str,
}

impl Decoder<'_> {
    /// `path` is that of the object, and empty at the top.
    fn object(&self, given: &Value, schema: &BlockSchema, path: &str) -> Result<Value, Diagnostic> {
        let entries = given.entries().ok_or_else(|| self.invalid(path, "an object is required"))?;
        let path_of = |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
        let is_settable = |name: &&Str| schema.attributes.get(*name).is_none_or(AttributeSchema::is_configurable);
        let settable = Vec::from_iter(schema.names().filter(is_settable));
        if let Some((name, _)) = entries.iter().find(|(name, value)| !value.is_null() && !settable.contains(&name)) {
            let names = Vec::from_iter(settable.iter().map(|name| format!("`{name}`"))).join(", ");
            return Err(Diagnostic::error("Unknown argument")
                .detail(format!("{} has no argument `{}`.", self.owner, path_of(name)))
                .help(if names.is_empty() { "Remove it.".to_owned() } else { format!("It takes {names}.") })
                .suggest(name, settable));
        }
        let set = |name: &str| given.get(name).filter(|value| !value.is_null());
        let mut decoded = Vec::new();
        for (name, attribute) in &schema.attributes {
            let value = match (set(name), &attribute.nested) {
                (None, _) if attribute.required => return Err(self.missing(&path_of(name))),
                (None, _) => Value::null(attribute.ty.clone()),
                (Some(value), Some(nested)) => self.nested(value, nested, &attribute.ty, &path_of(name))?,
                (Some(value), None) => self.plain(value, &attribute.ty, &path_of(name))?,
            };
            decoded.push((name.clone(), value));
        }
        for (name, nested) in &schema.blocks {
            let value = match set(name) {
                None if nested.min_items > 0 => return Err(self.missing(&path_of(name))),
                None => nested.empty_value(),
                Some(value) => self.nested(value, nested, &nested.block_type(), &path_of(name))?,
            };
            decoded.push((name.clone(), value));
        }
        Ok(Value::object(decoded))
    }

    /// One block reads as an object, and several as a tuple, whichever the schema wants.
    fn nested(&self, given: &Value, nested: &Nested, ty: &Type, path: &str) -> Result<Value, Diagnostic> {
        let given = self.parsed(given, path)?;
        let object = |value: &Value| self.object(value, &nested.block, path);
        let items = given.items().unwrap_or(std::slice::from_ref(&given));
        let objects = match (nested.nesting, items) {
            (Nesting::Single | Nesting::Group, [only]) => return object(only),
            (Nesting::Single | Nesting::Group, _) => return Err(self.invalid(path, "exactly one object is required")),
            (Nesting::Map, _) => {
                let entries = given.entries().ok_or_else(|| self.invalid(path, "a map of objects is required"))?;
                let entries = entries.iter().map(|(key, value)| Ok((key.clone(), object(value)?)));
                Value::object(entries.collect::<Result<Vec<_>, Diagnostic>>()?)
            }
            _ if items.len() < nested.min_items => {
                return Err(self.invalid(path, format!("at least {} are required", nested.min_items)));
            }
            _ if nested.max_items > 0 && items.len() > nested.max_items => {
                return Err(self.invalid(path, format!("at most {} may be given", nested.max_items)));
            }
            _ => Value::tuple(items.iter().map(object).collect::<Result<Vec<_>, _>>()?),
        };
        convert(&objects, ty).map_err(|why| self.invalid(path, why.message))
    }

    fn plain(&self, given: &Value, ty: &Type, path: &str) -> Result<Value, Diagnostic> {
        let given = if ty.is_primitive() || *ty == Type::Any { given.clone() } else { self.parsed(given, path)? };
        if let Type::Object(object) = ty {
            // Conversion would drop a misspelt member in silence.
            let member = |ty: &Type| AttributeSchema { optional: true, ..AttributeSchema::new(ty.clone()) };
            let members = object.attributes().iter().map(|(name, ty)| (name.clone(), member(ty)));
            return self.object(&given, &BlockSchema::new(members.collect(), Default::default()), path);
        }
        convert(&given, ty).map_err(|why| self.invalid(path, why.message))
    }

    /// `-backend-config` gives a list or an object as its source text.
    fn parsed(&self, given: &Value, path: &str) -> Result<Value, Diagnostic> {
        let Some(text) = given.as_str() else { return Ok(given.clone()) };
        let value = parse_expression(&Source::new(path, text.as_str())).and_then(|expr| evaluate(&expr, &Constant));
        value.map_err(|_| self.invalid(path, "a list or an object is required, not a string"))
    }

    fn invalid(&self, path: &str, why: impl std::fmt::Display) -> Diagnostic {
        let what = if path.is_empty() { "these arguments".to_owned() } else { format!("this `{path}`") };
        Diagnostic::error("Invalid argument").detail(format!("{} cannot use {what}: {why}.", self.owner))
    }

    fn missing(&self, path: &str) -> Diagnostic {
        Diagnostic::error("Missing argument")
            .detail(format!("{} requires the argument `{path}`.", self.owner))
            .help("Add it to the block. A backend's argument can also be given to `yuba init -backend-config`.")
    }
}
