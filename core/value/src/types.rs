//! Types, and type constraints: a type that holds `Any` or optional attributes.

use std::sync::Arc;

use crate::Str;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// Not decided yet: the type of a bare `null`, or of an unknown that could be anything.
    Any,
    Bool,
    Number,
    String,
    List(Arc<Type>),
    Set(Arc<Type>),
    Map(Arc<Type>),
    Tuple(Arc<Vec<Type>>),
    Object(Arc<ObjectType>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ObjectType {
    /// Sorted by name.
    attributes: Vec<(Str, Type)>,
    /// Sorted. Only constraints have optional attributes, never the type of a value.
    optional: Vec<Str>,
    /// At any depth. Kept so that asking never walks a large schema.
    has_any: bool,
    has_optional: bool,
    size: Size,
}

/// Of a type written out in full, which shared parts can make far larger than it is in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Size {
    /// Zero for a type with no parts, like `count`.
    pub depth: u32,
    pub count: u64,
}

impl Size {
    fn around<'a>(parts: impl IntoIterator<Item = &'a Type>) -> Size {
        parts.into_iter().map(Type::size).fold(Size::default(), |sum, part| Size {
            depth: sum.depth.max(part.depth + 1),
            count: sum.count.saturating_add(part.count).saturating_add(1),
        })
    }
}

impl Type {
    pub fn list(element: Type) -> Type {
        Type::List(Arc::new(element))
    }

    pub fn set(element: Type) -> Type {
        Type::Set(Arc::new(element))
    }

    pub fn map(element: Type) -> Type {
        Type::Map(Arc::new(element))
    }

    pub fn tuple(elements: impl IntoIterator<Item = Type>) -> Type {
        Type::Tuple(Arc::new(elements.into_iter().collect()))
    }

    pub fn object(attributes: impl IntoIterator<Item = (Str, Type)>) -> Type {
        Type::object_with_optional(attributes, Vec::new())
    }

    pub fn object_with_optional(attributes: impl IntoIterator<Item = (Str, Type)>, mut optional: Vec<Str>) -> Type {
        optional.sort();
        let attributes = crate::value::sorted_by_key(attributes);
        let has_any = attributes.iter().any(|(_, ty)| ty.has_any());
        let has_optional = !optional.is_empty() || attributes.iter().any(|(_, ty)| ty.has_optional());
        let size = Size::around(attributes.iter().map(|(_, ty)| ty));
        Type::Object(Arc::new(ObjectType { attributes, optional, has_any, has_optional, size }))
    }

    pub fn is_primitive(&self) -> bool {
        matches!(self, Type::Bool | Type::Number | Type::String)
    }

    /// The element type of a list, set or map.
    pub fn element(&self) -> Option<&Type> {
        match self {
            Type::List(element) | Type::Set(element) | Type::Map(element) => Some(element),
            _ => None,
        }
    }

    /// Whether `Any` appears at any depth.
    pub fn has_any(&self) -> bool {
        match self {
            Type::Any => true,
            Type::Bool | Type::Number | Type::String => false,
            Type::List(element) | Type::Set(element) | Type::Map(element) => element.has_any(),
            Type::Tuple(elements) => elements.iter().any(Type::has_any),
            Type::Object(object) => object.has_any,
        }
    }

    pub(crate) fn size(&self) -> Size {
        match self {
            Type::Any | Type::Bool | Type::Number | Type::String => Size::default(),
            Type::Tuple(elements) => Size::around(elements.iter()),
            Type::Object(object) => object.size,
            Type::List(element) | Type::Set(element) | Type::Map(element) => Size::around([&**element]),
        }
    }

    fn has_optional(&self) -> bool {
        match self {
            Type::Any | Type::Bool | Type::Number | Type::String => false,
            Type::List(element) | Type::Set(element) | Type::Map(element) => element.has_optional(),
            Type::Tuple(elements) => elements.iter().any(Type::has_optional),
            Type::Object(object) => object.has_optional,
        }
    }

    /// The type of each part in turn. For a list, set or map it never ends.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Type> {
        (0..).map_while(move |index| match self {
            Type::Tuple(elements) => elements.get(index),
            Type::Object(object) => object.attributes.get(index).map(|(_, ty)| ty),
            _ => self.element(),
        })
    }

    /// Whether this is `constraint`, with anything at all where that says `any`.
    pub fn conforms_to(&self, constraint: &Type) -> bool {
        match (self, constraint) {
            (_, Type::Any) => true,
            (Type::List(a), Type::List(b)) | (Type::Set(a), Type::Set(b)) | (Type::Map(a), Type::Map(b)) => {
                a.conforms_to(b)
            }
            (Type::Tuple(a), Type::Tuple(b)) => {
                Arc::ptr_eq(a, b) || (a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.conforms_to(b)))
            }
            (Type::Object(a), Type::Object(b)) => {
                let mut pairs = a.attributes.iter().zip(&b.attributes);
                Arc::ptr_eq(a, b)
                    || (a.attributes.len() == b.attributes.len()
                        && pairs.all(|(a, b)| a.0 == b.0 && a.1.conforms_to(&b.1)))
            }
            _ => self == constraint,
        }
    }

    /// The type that a value has once it meets this constraint.
    pub fn without_optional(&self) -> Type {
        match self {
            _ if !self.has_optional() => self.clone(),
            Type::Any | Type::Bool | Type::Number | Type::String => self.clone(),
            Type::List(element) => Type::list(element.without_optional()),
            Type::Set(element) => Type::set(element.without_optional()),
            Type::Map(element) => Type::map(element.without_optional()),
            Type::Tuple(elements) => Type::tuple(elements.iter().map(Type::without_optional)),
            Type::Object(object) => {
                Type::object(object.attributes.iter().map(|(name, ty)| (name.clone(), ty.without_optional())))
            }
        }
    }
}

impl ObjectType {
    pub fn attributes(&self) -> &[(Str, Type)] {
        &self.attributes
    }

    pub fn get(&self, name: &str) -> Option<&Type> {
        self.entry(name).map(|(_, ty)| ty)
    }

    pub(crate) fn entry(&self, name: &str) -> Option<&(Str, Type)> {
        self.attributes.get(self.attributes.binary_search_by(|(key, _)| key.as_str().cmp(name)).ok()?)
    }

    pub fn optional(&self) -> &[Str] {
        &self.optional
    }

    pub fn is_optional(&self, name: &str) -> bool {
        self.optional.binary_search_by(|key| key.as_str().cmp(name)).is_ok()
    }
}
