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
        Type::Object(Arc::new(ObjectType { attributes: crate::value::sorted_by_key(attributes), optional }))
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
            Type::Object(object) => object.attributes.iter().any(|(_, ty)| ty.has_any()),
        }
    }

    /// The type that a value has once it meets this constraint.
    pub fn without_optional(&self) -> Type {
        match self {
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
        let index = self.attributes.binary_search_by(|(key, _)| key.as_str().cmp(name)).ok()?;
        Some(&self.attributes[index].1)
    }

    pub fn is_optional(&self, name: &str) -> bool {
        self.optional.binary_search_by(|key| key.as_str().cmp(name)).is_ok()
    }
}
