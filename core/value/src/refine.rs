//! Narrowing an unknown, and asking what it can still become.

use crate::{Bound, Kind, Number, Origin, Refinements, Type, Unknown, Value};

/// A list of a known length is spelled out as that many unknowns, up to this many.
const MOST_SPELLED_OUT: usize = 1 << 20;

impl Value {
    /// An unknown with those of `refinements` that suit its type, or a known value where they leave only one shape.
    pub fn refined(ty: Type, refinements: Refinements, origin: Origin) -> Value {
        let Refinements { not_null, prefix, lower, upper, min_length, max_length } = refinements;
        let plain = Refinements { not_null, ..Refinements::default() };
        let finite = |bound: Option<Bound>| bound.filter(|bound| !bound.number.is_infinite());
        let refinements = match &ty {
            Type::Any => Refinements::default(),
            Type::String => Refinements { prefix, ..plain },
            Type::Number => Refinements { lower: finite(lower), upper: finite(upper), ..plain },
            Type::List(_) | Type::Set(_) | Type::Map(_) => Refinements { min_length, max_length, ..plain },
            Type::Bool | Type::Tuple(_) | Type::Object(_) => plain,
        };
        let unknown = Unknown { ty, refinements, origin };
        unknown.collapsed().unwrap_or_else(|| unknown.into())
    }

    /// Records that this value, if unknown, will not be null.
    pub fn not_null(self) -> Value {
        match self.as_unknown() {
            Some(unknown) if !unknown.refinements.not_null => {
                let refinements = Refinements { not_null: true, ..unknown.refinements.clone() };
                Value::refined(unknown.ty.clone(), refinements, unknown.origin.clone()).with_marks(self.marks())
            }
            _ => self,
        }
    }

    /// What is certain about this value, known or not, in the terms of an unknown.
    pub fn range(&self) -> Refinements {
        let present = Refinements { not_null: true, ..Refinements::default() };
        let exactly = |length| Refinements { min_length: length, max_length: Some(length), ..present.clone() };
        match self.kind() {
            Kind::Unknown(unknown) => unknown.refinements.clone(),
            Kind::Null(_) => Refinements::default(),
            Kind::String(text) => Refinements { prefix: text.clone(), ..present },
            Kind::Number(number) => {
                let bound = Some(Bound { number: number.clone(), inclusive: true });
                Refinements { lower: bound.clone(), upper: bound, ..present }
            }
            Kind::Set(_) if !self.has_known_length() => present,
            Kind::List(items) | Kind::Set(items) => exactly(items.len()),
            Kind::Map(fields) => exactly(fields.len()),
            Kind::Bool(_) | Kind::Tuple(_) | Kind::Object(_) => present,
        }
    }

    /// False for an unknown, and for a set whose elements may yet turn out equal.
    pub fn has_known_length(&self) -> bool {
        match self.kind() {
            Kind::Set(items) => items.len() == 1 || self.is_wholly_known(),
            _ => self.is_known(),
        }
    }
}

impl Unknown {
    fn collapsed(&self) -> Option<Value> {
        let Refinements { not_null: true, lower, upper, min_length, max_length, .. } = &self.refinements else {
            return None;
        };
        if let Some(only) = lower.as_ref().filter(|bound| bound.inclusive && lower == upper) {
            return Some(only.number.clone().into());
        }
        let length = max_length.filter(|length| length == min_length)?;
        let element = self.ty.element()?.clone();
        let items = std::iter::repeat_n(Value::unknown(element.clone(), self.origin.clone()), length);
        match (&self.ty, length) {
            (Type::List(_), ..=MOST_SPELLED_OUT) => Some(Value::list(element, items)),
            (Type::Set(_), ..=1) => Some(Value::set(element, items)),
            (Type::Map(_), 0) => Some(Value::map(element, [])),
            _ => None,
        }
    }

    /// False only when this unknown certainly cannot turn out to be `value`.
    pub fn admits(&self, value: &Value) -> bool {
        let Refinements { not_null, prefix, lower, upper, min_length, max_length } = &self.refinements;
        let fits = |least: usize, most: usize| most >= *min_length && max_length.is_none_or(|max| least <= max);
        let precedes = |a: &Number, b: &Number, or_equal: bool| a < b || (or_equal && a.equals(b));
        match value.kind() {
            Kind::Null(_) => !not_null,
            Kind::Unknown(other) if other.ty == Type::Any => true,
            _ if !value.ty().conforms_to(&self.ty) => false,
            Kind::String(text) => text.starts_with(prefix.as_str()),
            Kind::Number(number) => {
                lower.as_ref().is_none_or(|bound| precedes(&bound.number, number, bound.inclusive))
                    && upper.as_ref().is_none_or(|bound| precedes(number, &bound.number, bound.inclusive))
            }
            Kind::Set(items) if !value.has_known_length() => fits(1, items.len()),
            Kind::List(items) | Kind::Set(items) => fits(items.len(), items.len()),
            Kind::Map(fields) => fits(fields.len(), fields.len()),
            _ => true,
        }
    }
}
