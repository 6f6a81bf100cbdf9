//! The value itself, and how to build and read one.

use std::sync::{Arc, OnceLock};

use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::{Marks, Number, ObjectType, Origin, Refinements, Str, Type, Unknown};

/// `==` is structural: it sees types, marks and refinements, but not origins.
#[derive(Clone, Debug)]
pub struct Value {
    kind: Kind,
    marks: Marks,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Null(Type),
    Unknown(Arc<Unknown>),
    Bool(bool),
    Number(Number),
    String(Str),
    List(Arc<Items>),
    /// In OpenTofu's order, without duplicates. The marks of its elements sit on the set.
    Set(Arc<Items>),
    Tuple(Arc<Items>),
    Map(Arc<Fields>),
    Object(Arc<Fields>),
}

pub type Items = Parts<Value>;
/// Sorted by key.
pub type Fields = Parts<(Str, Value)>;

#[derive(Debug)]
pub struct Parts<T> {
    parts: Vec<T>,
    summary: Summary,
    /// Given for lists, sets and maps; worked out on first use for tuples and objects.
    ty: OnceLock<Type>,
}

/// Facts about everything inside a collection, kept so that asking never walks it.
#[derive(Clone, Copy, Debug, Default)]
struct Summary {
    marks: Marks,
    has_unknown: bool,
    depth: u32,
    weight: u64,
}

impl Summary {
    /// A null, an unknown or an empty collection is as deep and as heavy as its type.
    fn of_type(ty: &Type) -> Summary {
        let size = ty.size();
        Summary { depth: size.depth, weight: size.count.saturating_mul(4), ..Summary::default() }
    }
}

impl<T> Parts<T> {
    fn build(parts: Vec<T>, ty: Option<Type>, entry_of: impl Fn(&T) -> (&str, &Value)) -> Arc<Self> {
        let start = ty.as_ref().filter(|_| parts.is_empty()).map(Summary::of_type).unwrap_or_default();
        let summary = parts.iter().map(entry_of).fold(start, |sum, (key, value)| {
            let part = value.summary();
            Summary {
                marks: sum.marks | part.marks,
                has_unknown: sum.has_unknown || part.has_unknown,
                depth: sum.depth.max(part.depth),
                weight: sum.weight.saturating_add(part.weight).saturating_add(key.len() as u64),
            }
        });
        Arc::new(Parts { parts, summary, ty: ty.map(OnceLock::from).unwrap_or_default() })
    }

    /// `Any` for a tuple or an object.
    pub fn element_type(&self) -> &Type {
        self.ty.get().and_then(Type::element).unwrap_or(&Type::Any)
    }
}

impl<T> std::ops::Deref for Parts<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.parts
    }
}

/// Sorts by key. Of two equal keys, the later wins.
pub(crate) fn sorted_by_key<T>(entries: impl IntoIterator<Item = (Str, T)>) -> Vec<(Str, T)> {
    sort_by_key(entries.into_iter().collect())
}

/// Apart from its caller, so that the sort is compiled once and not for every kind of iterator.
fn sort_by_key<T>(mut entries: Vec<(Str, T)>) -> Vec<(Str, T)> {
    if !entries.is_sorted_by(|a, b| a.0 < b.0) {
        entries.reverse();
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        entries.dedup_by(|a, b| a.0 == b.0);
    }
    entries
}

/// The language compares text in Unicode normal form C.
fn normalized(text: Str) -> Str {
    if text.is_ascii() || is_nfc(&text) { text } else { text.nfc().collect() }
}

fn fields(entries: impl IntoIterator<Item = (Str, Value)>) -> Vec<(Str, Value)> {
    sorted_by_key(entries.into_iter().map(|(key, value)| (normalized(key), value)))
}

/// The elements decide the type; `declared` serves where there are none, or none with a type.
/// An untyped null or unknown among them takes that type.
fn settle_element_type<T>(declared: Type, parts: &mut [T], value_of: fn(&mut T) -> &mut Value) -> Type {
    let mut types = parts.iter_mut().map(|part| value_of(part).ty());
    let ty = if declared.has_any() { types.find(|ty| *ty != Type::Any).unwrap_or(declared) } else { declared };
    for value in parts.iter_mut().map(value_of) {
        match &value.kind {
            Kind::Null(Type::Any) => value.kind = Kind::Null(ty.clone()),
            Kind::Unknown(unknown) if unknown.ty == Type::Any => {
                value.kind = Value::unknown(ty.clone(), unknown.origin.clone()).kind;
            }
            _ => {}
        }
    }
    ty
}

impl Value {
    /// How deeply a value may nest. Walking one is recursive, so whatever builds values from input checks this.
    pub const MOST_DEPTH: u32 = 150;

    fn new(kind: Kind) -> Value {
        Value { kind, marks: Marks::empty() }
    }

    pub fn null(ty: Type) -> Value {
        Value::new(Kind::Null(ty))
    }

    pub fn unknown(ty: Type, origin: Origin) -> Value {
        Unknown { ty, refinements: Refinements::default(), origin }.into()
    }

    pub fn string(text: impl Into<Str>) -> Value {
        Value::new(Kind::String(normalized(text.into())))
    }

    /// The caller has converted all `items` to one type.
    pub fn list(element: Type, items: impl IntoIterator<Item = Value>) -> Value {
        let mut items: Vec<_> = items.into_iter().collect();
        let ty = Type::list(settle_element_type(element, &mut items, |item| item));
        Value::new(Kind::List(Parts::build(items, Some(ty), |item| ("", item))))
    }

    /// The caller has converted all `items` to one type.
    pub fn set(element: Type, items: impl IntoIterator<Item = Value>) -> Value {
        let mut marks = Marks::empty();
        let unmarked = items.into_iter().map(|item| {
            marks |= item.deep_marks();
            item.unmark_deep()
        });
        let mut items: Vec<_> = unmarked.collect();
        let ty = Type::set(settle_element_type(element, &mut items, |item| item));
        let items = crate::set::arrange(items);
        Value { kind: Kind::Set(Parts::build(items, Some(ty), |item| ("", item))), marks }
    }

    pub fn tuple(items: impl IntoIterator<Item = Value>) -> Value {
        Value::new(Kind::Tuple(Parts::build(items.into_iter().collect(), None, |item| ("", item))))
    }

    /// The caller has converted all values to one type.
    pub fn map(element: Type, entries: impl IntoIterator<Item = (Str, Value)>) -> Value {
        let mut entries = fields(entries);
        let ty = Type::map(settle_element_type(element, &mut entries, |(_, value)| value));
        Value::new(Kind::Map(Parts::build(entries, Some(ty), |(key, value)| (key, value))))
    }

    pub fn object(entries: impl IntoIterator<Item = (Str, Value)>) -> Value {
        Value::new(Kind::Object(Parts::build(fields(entries), None, |(key, value)| (key, value))))
    }

    /// The caller has a value of each attribute's type, in order.
    pub(crate) fn object_of(object: &Arc<ObjectType>, entries: Vec<(Str, Value)>) -> Value {
        let ty = Type::Object(object.clone());
        if ty.has_any() || !entries.iter().all(|(name, _)| name.is_ascii()) {
            return Value::object(entries);
        }
        // Sharing the type lets every later check against it end at once.
        Value::new(Kind::Object(Parts::build(entries, Some(ty), |(key, value)| (key, value))))
    }

    /// The caller took the keys from an object, so they are in order and in normal form.
    pub(crate) fn object_in_order(entries: Vec<(Str, Value)>) -> Value {
        Value::new(Kind::Object(Parts::build(entries, None, |(key, value)| (key, value))))
    }

    pub fn kind(&self) -> &Kind {
        &self.kind
    }

    pub fn ty(&self) -> Type {
        match &self.kind {
            Kind::Null(ty) => ty.clone(),
            Kind::Unknown(unknown) => unknown.ty.clone(),
            Kind::Bool(_) => Type::Bool,
            Kind::Number(_) => Type::Number,
            Kind::String(_) => Type::String,
            Kind::List(items) | Kind::Set(items) | Kind::Tuple(items) => {
                items.ty.get_or_init(|| Type::tuple(items.iter().map(Value::ty))).clone()
            }
            Kind::Map(fields) | Kind::Object(fields) => {
                let attributes = fields.iter().map(|(name, value)| (name.clone(), value.ty()));
                fields.ty.get_or_init(|| Type::object(attributes)).clone()
            }
        }
    }

    fn summary_of_parts(&self) -> Option<Summary> {
        match &self.kind {
            Kind::List(items) | Kind::Set(items) | Kind::Tuple(items) => Some(items.summary),
            Kind::Map(fields) | Kind::Object(fields) => Some(fields.summary),
            _ => None,
        }
    }

    /// Of the value itself, with its parts.
    #[inline]
    fn summary(&self) -> Summary {
        let inner = match &self.kind {
            Kind::Unknown(unknown) => Summary { has_unknown: true, ..Summary::of_type(&unknown.ty) },
            Kind::Null(ty) => Summary::of_type(ty),
            Kind::String(text) => Summary { weight: text.len() as u64, ..Summary::default() },
            Kind::Number(number) => Summary { weight: number.extra_digits(), ..Summary::default() },
            _ => self.summary_of_parts().unwrap_or_default(),
        };
        let (depth, weight) = (inner.depth.saturating_add(1), inner.weight.saturating_add(16));
        Summary { marks: inner.marks | self.marks, depth, weight, ..inner }
    }

    /// How deeply collections nest: 1 for a value with no parts.
    pub fn depth(&self) -> u32 {
        self.summary().depth
    }

    /// Roughly the bytes that this takes when written out, counting a shared part each time it appears.
    pub fn weight(&self) -> u64 {
        self.summary().weight
    }

    pub fn is_null(&self) -> bool {
        matches!(self.kind, Kind::Null(_))
    }

    /// Whether the value itself is known. Its parts may not be.
    pub fn is_known(&self) -> bool {
        !matches!(self.kind, Kind::Unknown(_))
    }

    pub fn is_wholly_known(&self) -> bool {
        self.is_known() && !self.summary_of_parts().is_some_and(|summary| summary.has_unknown)
    }

    /// The marks on this value itself.
    pub fn marks(&self) -> Marks {
        self.marks
    }

    /// The marks at any depth.
    pub fn deep_marks(&self) -> Marks {
        self.marks | self.summary_of_parts().unwrap_or_default().marks
    }

    pub fn with_marks(mut self, marks: Marks) -> Value {
        self.marks |= marks;
        self
    }

    pub fn without_marks(mut self, marks: Marks) -> Value {
        self.marks -= marks;
        self
    }

    pub fn as_unknown(&self) -> Option<&Unknown> {
        if let Kind::Unknown(unknown) = &self.kind { Some(unknown) } else { None }
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Kind::Bool(truth) = self.kind { Some(truth) } else { None }
    }

    pub fn as_number(&self) -> Option<&Number> {
        if let Kind::Number(number) = &self.kind { Some(number) } else { None }
    }

    pub fn as_str(&self) -> Option<&Str> {
        if let Kind::String(text) = &self.kind { Some(text) } else { None }
    }

    /// The elements of a list, set or tuple.
    pub fn items(&self) -> Option<&[Value]> {
        match &self.kind {
            Kind::List(items) | Kind::Set(items) | Kind::Tuple(items) => Some(items),
            _ => None,
        }
    }

    /// The entries of a map or object, sorted by key.
    pub fn entries(&self) -> Option<&[(Str, Value)]> {
        match &self.kind {
            Kind::Map(fields) | Kind::Object(fields) => Some(fields),
            _ => None,
        }
    }

    /// One entry of a map or object, with its own marks only.
    pub fn get(&self, key: &str) -> Option<&Value> {
        let entries = self.entries()?;
        // Most names differ in length, so among a few it is quicker to try each.
        let index = match entries.len() {
            ..=12 => entries.iter().position(|(name, _)| name == key)?,
            _ => entries.binary_search_by(|(name, _)| name.as_str().cmp(key)).ok()?,
        };
        Some(&entries[index].1)
    }
}

impl From<Unknown> for Value {
    fn from(unknown: Unknown) -> Value {
        Value::new(Kind::Unknown(Arc::new(unknown)))
    }
}

impl From<bool> for Value {
    fn from(truth: bool) -> Value {
        Value::new(Kind::Bool(truth))
    }
}

impl From<Number> for Value {
    fn from(number: Number) -> Value {
        Value::new(Kind::Number(number))
    }
}

impl From<i64> for Value {
    fn from(integer: i64) -> Value {
        Number::from(integer).into()
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Value {
        i64::try_from(count).unwrap_or(i64::MAX).into()
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Value {
        Value::string(text)
    }
}
