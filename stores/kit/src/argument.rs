//! A store's configuration schema.

use crate::wire;

/// One argument of a store's block. It is optional unless it is made [`required`](Argument::required).
#[derive(Clone, Debug)]
pub struct Argument {
    pub(crate) name: String,
    pub(crate) kind: Kind,
    pub(crate) required: bool,
    pub(crate) sensitive: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    String,
    Bool,
    Number,
    List,
    Map,
    Object(Vec<Argument>),
}

impl Argument {
    /// Text.
    pub fn string(name: &str) -> Argument {
        Argument::new(name, Kind::String)
    }

    /// `true` or `false`.
    pub fn bool(name: &str) -> Argument {
        Argument::new(name, Kind::Bool)
    }

    /// A number, whole or not.
    pub fn number(name: &str) -> Argument {
        Argument::new(name, Kind::Number)
    }

    /// A list of strings.
    pub fn list(name: &str) -> Argument {
        Argument::new(name, Kind::List)
    }

    /// A map of strings.
    pub fn map(name: &str) -> Argument {
        Argument::new(name, Kind::Map)
    }

    /// An object, written `name = { … }`. A required member is only required when the object is set.
    pub fn object(name: &str, members: Vec<Argument>) -> Argument {
        Argument::new(name, Kind::Object(members))
    }

    /// The store is not opened without it.
    #[must_use]
    pub fn required(self) -> Argument {
        Argument { required: true, ..self }
    }

    /// It is, or may hold, a credential. Every string in it is blanked out of errors.
    #[must_use]
    pub fn sensitive(self) -> Argument {
        Argument { sensitive: true, ..self }
    }

    fn new(name: &str, kind: Kind) -> Argument {
        Argument { name: name.into(), kind, required: false, sensitive: false }
    }

    pub(crate) fn to_wire(&self) -> wire::Attribute {
        let (ty, nested) = match &self.kind {
            Kind::String => (r#""string""#, None),
            Kind::Bool => (r#""bool""#, None),
            Kind::Number => (r#""number""#, None),
            Kind::List => (r#"["list","string"]"#, None),
            Kind::Map => (r#"["map","string"]"#, None),
            Kind::Object(members) => {
                let attributes = members.iter().map(Argument::to_wire).collect();
                ("", Some(wire::NestedAttributes { attributes, nesting: wire::SINGLE }))
            }
        };
        let Argument { required, sensitive, .. } = *self;
        wire::Attribute { name: self.name.clone(), ty: ty.into(), required, optional: !required, sensitive, nested }
    }
}
