//! The arguments as a function sees them: counted, converted, and free of what it did not ask for.

use yuba_value::{Cause, CauseKind, Kind, Number, Origin, Path, Refinements, Type, Value};

use super::failure::{Failure, Outcome};
use crate::eval::World;

pub(super) struct Args<'a> {
    pub name: &'a str,
    pub values: Vec<Value>,
    /// The type of the result, once it is worked out.
    pub returns: Type,
    pub world: &'a World<'a>,
}

impl std::ops::Deref for Args<'_> {
    type Target = [Value];

    fn deref(&self) -> &[Value] {
        &self.values
    }
}

impl Args<'_> {
    pub fn string(&self, index: usize) -> &str {
        self[index].as_str().map_or("", |text| text)
    }

    pub fn number(&self, index: usize) -> Outcome<&Number> {
        self[index].as_number().ok_or_else(|| Failure::at(index, "must be a number"))
    }

    pub fn integer(&self, index: usize) -> Outcome<i64> {
        let number = self.number(index)?;
        number.to_i64().ok_or_else(|| Failure::at(index, "must be a whole number that fits in 64 bits"))
    }

    pub fn count(&self, index: usize) -> Outcome<usize> {
        match self.integer(index)? {
            ..0 => Err(Failure::at(index, "must not be negative")),
            count => Ok(usize::try_from(count).unwrap_or(usize::MAX)),
        }
    }

    pub fn items(&self, index: usize) -> &[Value] {
        self[index].items().unwrap_or_default()
    }

    pub fn are_wholly_known(&self) -> bool {
        self.iter().all(Value::is_wholly_known)
    }

    /// The element type of the result.
    pub fn element(&self) -> Type {
        self.returns.element().cloned().unwrap_or(Type::Any)
    }

    /// A result of the list or tuple kind that was worked out.
    pub fn sequence(&self, items: impl IntoIterator<Item = Value>) -> Value {
        if matches!(self.returns, Type::List(_)) { Value::list(self.element(), items) } else { Value::tuple(items) }
    }

    /// A result that is unknown because arguments are.
    pub fn unknown(&self) -> Value {
        Value::unknown(self.returns.clone(), joint_origin(self))
    }

    pub fn refined(&self, refinements: Refinements) -> Value {
        Value::refined(self.returns.clone(), refinements, joint_origin(self))
    }

    /// A result that differs from call to call, and so is only taken during apply.
    pub fn unknown_until_apply(&self) -> Value {
        let cause = Cause { kind: CauseKind::Function(self.name.into()), path: Path::default(), from_outside: false };
        Value::unknown(self.returns.clone(), Origin::new(cause))
    }

    pub fn wrong_type(&self, index: usize, problem: &'static str) -> Failure {
        Failure::at(index, problem).because(format!("its type is {}", self[index].ty().friendly_name()))
    }

    pub fn convert(&self, index: usize, ty: &Type) -> Outcome<Value> {
        convert_argument(index, &self[index], ty)
    }
}

pub(super) fn joint_origin(values: &[Value]) -> Origin {
    values.iter().fold(Origin::default(), |origin, value| origin.and(&value.origin()))
}

pub(super) fn convert_argument(index: usize, value: &Value, ty: &Type) -> Outcome<Value> {
    yuba_value::convert(value, ty).map_err(|error| Failure::at(index, "has an unsuitable value").because(error))
}

pub(super) fn is_sequence(ty: &Type) -> bool {
    matches!(ty, Type::List(_) | Type::Set(_) | Type::Tuple(_))
}

pub(super) fn is_untyped_unknown(value: &Value) -> bool {
    value.as_unknown().is_some_and(|unknown| unknown.ty == Type::Any)
}

/// The fewest and the most elements that a collection, tuple or object may turn out to have.
pub(super) fn length_bounds(value: &Value) -> (usize, Option<usize>) {
    let exactly = |length| (length, Some(length));
    match value.kind() {
        // Unknown elements may turn out to be equal.
        Kind::Set(items) if !value.is_wholly_known() => (1, Some(items.len())),
        Kind::List(items) | Kind::Set(items) | Kind::Tuple(items) => exactly(items.len()),
        Kind::Map(fields) | Kind::Object(fields) => exactly(fields.len()),
        Kind::Unknown(unknown) => match &unknown.ty {
            Type::Tuple(elements) => exactly(elements.len()),
            Type::Object(object) => exactly(object.attributes().len()),
            _ => (unknown.refinements.min_length, unknown.refinements.max_length),
        },
        _ => exactly(0),
    }
}

pub(super) fn known_length(value: &Value) -> Option<usize> {
    let (fewest, most) = length_bounds(value);
    most.filter(|most| *most == fewest)
}

pub(super) fn string_list<'a>(texts: impl IntoIterator<Item = &'a str>) -> Value {
    Value::list(Type::String, texts.into_iter().map(Value::from))
}
