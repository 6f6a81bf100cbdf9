//! `[for … in … : …]` and `{for … in … : … => …}`.

use std::collections::BTreeMap;

use yuba_value::{Kind, Marks, Origin, PathStep, Str, Type, Value, quote};

use super::conditional::as_condition;
use super::construct::{Scale, as_key};
use super::{Bindings, Faults, Scope, budget, describe, stand_in, value_of};
use crate::syntax::{Expr, For};
use crate::{Diagnostic, Span};

#[derive(Default)]
struct Results {
    items: Vec<Value>,
    by_key: BTreeMap<Str, Vec<Value>>,
    scale: Scale,
    /// Those of the collection, the conditions and the keys, which all shape the result.
    marks: Marks,
    /// Set once a condition or a key is unknown.
    undecided: Option<Origin>,
}

pub(super) fn repeat(each: &For, span: &Span, scope: &dyn Scope, faults: &mut Faults) -> Value {
    let collection = value_of(&each.collection, scope, faults);
    match collection.kind() {
        Kind::Unknown(unknown) if unknown.ty == Type::Any => return collection.unmark().0,
        Kind::Unknown(unknown) if !unknown.ty.is_primitive() => {}
        _ if collection.items().is_some() || collection.entries().is_some() => {}
        _ => return faults.fail(not_iterable(&collection, &each.collection.span)),
    }
    // The condition is tried once on unknowns, so that it is checked even when there are no elements.
    let mut condition_marks = Marks::empty();
    if let Some(condition) = &each.condition {
        let (before, names) = (faults.count(), names(each, stand_in(Type::Any), stand_in(Type::Any)));
        let trial = value_of(condition, &Bindings { parent: scope, names: &names }, faults);
        condition_marks = faults.keep(as_condition(&trial, &condition.span)).marks();
        if faults.count() > before {
            return stand_in(Type::Any);
        }
    }
    if !collection.is_known() {
        return Value::unknown(Type::Any, collection.origin()).with_marks(collection.marks() | condition_marks);
    }
    let mut results = Results { marks: collection.marks(), ..Results::default() };
    for (step, value) in collection.children() {
        let key = match step {
            _ if matches!(collection.kind(), Kind::Set(_)) => value.clone(),
            PathStep::Index(index) => index.into(),
            PathStep::Attribute(name) | PathStep::Key(name) => Value::string(name),
        };
        let scope = Bindings { parent: scope, names: &names(each, key, value.clone()) };
        let mut own = Faults::default();
        let added = budget::spend(1, span).and_then(|()| results.add(each, &scope, &mut own));
        let is_hopeless = own.is_past_limit();
        // The elements of a marked collection carry no marks inside the loop, so its errors could quote them.
        faults.adopt(if collection.marks().hides_content() { own.withheld() } else { own });
        if let Err(error) = added {
            return faults.fail(error);
        } else if is_hopeless {
            return stand_in(Type::Any);
        }
    }
    results.finish(each)
}

/// The value comes last, so it wins if both have one name. A missing key gets a name that nobody can write.
fn names(each: &For, key: Value, value: Value) -> [(Str, Value); 2] {
    [(each.key_name.clone().unwrap_or_default(), key), (each.value_name.clone(), value)]
}

impl Results {
    /// Fails only when the loop must stop.
    fn add(&mut self, each: &For, scope: &dyn Scope, faults: &mut Faults) -> Result<(), Diagnostic> {
        if let Some(condition) = &each.condition
            && self.shaped_by(condition, as_condition, scope, faults).as_bool() != Some(true)
        {
            return Ok(());
        }
        let key = each.key.as_ref().map(|expr| (self.shaped_by(expr, as_key, scope, faults), &expr.span));
        if key.as_ref().is_some_and(|(key, _)| !key.is_known()) {
            return Ok(());
        }
        let value = value_of(&each.value, scope, faults);
        self.scale.add(&value, &each.value.span)?;
        let Some((key, span)) = key else {
            self.items.push(value);
            return Ok(());
        };
        self.scale.add(&key, span)?;
        let group = self.by_key.entry(key.as_str().cloned().unwrap_or_default()).or_default();
        if group.is_empty() || each.groups {
            group.push(value);
        } else {
            faults.fail(duplicate_key(&key.with_marks(self.marks), span));
        }
        Ok(())
    }

    /// Evaluates a condition or a key. As in OpenTofu, one of the wrong type passes once the result is unknown anyway.
    fn shaped_by(
        &mut self,
        expr: &Expr,
        check: fn(&Value, &Span) -> Result<Value, Diagnostic>,
        scope: &dyn Scope,
        faults: &mut Faults,
    ) -> Value {
        let value = value_of(expr, scope, faults);
        self.marks |= value.marks();
        let value = match check(&value, &expr.span) {
            Ok(value) => value,
            Err(error) if value.is_known() && self.undecided.is_none() => faults.fail(error),
            Err(_) => Value::unknown(Type::Any, value.origin()),
        };
        if !value.is_known() {
            self.undecided = Some(self.undecided.take().unwrap_or_default().and(&value.origin()));
        }
        value
    }

    fn finish(self, each: &For) -> Value {
        let groups = self.by_key.into_iter();
        let result = match self.undecided {
            Some(origin) => Value::unknown(Type::Any, origin),
            None if each.key.is_none() => Value::tuple(self.items),
            None if each.groups => Value::object(groups.map(|(key, group)| (key, Value::tuple(group)))),
            None => Value::object(groups.filter_map(|(key, mut group)| Some((key, group.pop()?)))),
        };
        result.with_marks(self.marks)
    }
}

fn not_iterable(collection: &Value, span: &Span) -> Diagnostic {
    let help = match collection.ty() {
        _ if collection.is_null() => "Give it a fallback: `… == null ? [] : …`.",
        Type::Number => "To count up to a number, loop over `range(…)`.",
        _ => "To loop over a single value, put it in brackets.",
    };
    Diagnostic::error("Cannot loop over this value")
        .at(span)
        .detail(format!("`for` takes a list, set, map, tuple or object, but this is {}.", describe(collection)))
        .help(help)
}

fn duplicate_key(key: &Value, span: &Span) -> Diagnostic {
    let shown = key.as_str().filter(|_| !key.marks().hides_content());
    let key = shown.map_or("the same key".into(), |key| format!("the key {}", quote(key)));
    Diagnostic::error("Duplicate object key")
        .at(span)
        .detail(format!("Two elements give {key}."))
        .help("Make the keys distinct, or write `...` after the value to group the values by key.")
}
