//! The shape of a table entry: what a function takes, what it gives, and how it is documented.

use yuba_value::{Type, Value};

use super::args::Args;
use super::failure::Outcome;

pub struct Builtin {
    pub name: &'static str,
    /// One sentence.
    pub doc: &'static str,
    /// A call, and an expression for what it gives.
    pub example: (&'static str, &'static str),
    pub(super) params: &'static [Param],
    pub(super) returns: Returns,
    pub(super) run: fn(&Args) -> Outcome<Value>,
}

impl Builtin {
    /// `join(separator string, lists list(string)...)`
    pub fn signature(&self) -> String {
        let describe =
            |param: &Param| format!("{} {}{}", param.name, (param.ty)(), if param.is_repeated { "..." } else { "" });
        format!("{}({})", self.name, self.params.iter().map(describe).collect::<Vec<_>>().join(", "))
    }
}

/// By default a function never sees a null, an unknown or a mark in place of this argument.
#[derive(Clone, Copy)]
pub(super) struct Param {
    pub name: &'static str,
    pub ty: fn() -> Type,
    pub accepts: Accepts,
    /// Takes all remaining arguments, which may be none.
    pub is_repeated: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Accepts {
    pub null: bool,
    pub unknown: bool,
    /// A value of type `Any`. Where one is not accepted, the result's type is not worked out either.
    pub untyped: bool,
    pub marks: MarkFlow,
}

/// How the marks of an argument reach the result.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum MarkFlow {
    /// A mark at any depth marks the whole result.
    Whole,
    /// The argument's own marks mark the whole result. Those of its elements travel with the elements.
    Outer,
    /// The function places the marks itself.
    Manual,
}

impl Param {
    pub const fn new(name: &'static str, ty: fn() -> Type) -> Param {
        let accepts = Accepts { null: false, unknown: false, untyped: false, marks: MarkFlow::Whole };
        Param { name, ty, accepts, is_repeated: false }
    }

    pub const fn any(name: &'static str) -> Param {
        Param::new(name, || Type::Any)
    }

    pub const fn string(name: &'static str) -> Param {
        Param::new(name, || Type::String)
    }

    pub const fn number(name: &'static str) -> Param {
        Param::new(name, || Type::Number)
    }

    pub const fn strings(name: &'static str) -> Param {
        Param::new(name, || Type::list(Type::String))
    }

    pub const fn list(name: &'static str) -> Param {
        Param::new(name, || Type::list(Type::Any))
    }

    pub const fn set(name: &'static str) -> Param {
        Param::new(name, || Type::set(Type::Any))
    }

    /// Any value at all, be it null, unknown or untyped.
    pub const fn anything(name: &'static str) -> Param {
        Param::any(name).or_null().or_unknown().or_untyped()
    }

    pub const fn or_null(mut self) -> Param {
        self.accepts.null = true;
        self
    }

    pub const fn or_unknown(mut self) -> Param {
        self.accepts.unknown = true;
        self
    }

    pub const fn or_untyped(mut self) -> Param {
        self.accepts.untyped = true;
        self
    }

    pub const fn outer_marks(mut self) -> Param {
        self.accepts.marks = MarkFlow::Outer;
        self
    }

    pub const fn manual_marks(mut self) -> Param {
        self.accepts.marks = MarkFlow::Manual;
        self
    }

    pub const fn repeated(mut self) -> Param {
        self.is_repeated = true;
        self
    }
}

#[derive(Clone, Copy)]
pub(super) struct Returns {
    /// Also runs when arguments are unknown, so it is where their types are checked.
    pub ty: fn(&Args) -> Outcome<Type>,
    /// Whether an unknown result is promised not to be null.
    pub is_never_null: bool,
}

impl Returns {
    pub const ANY: Returns = Returns::of(|_| Ok(Type::Any)).or_null();
    pub const BOOL: Returns = Returns::of(|_| Ok(Type::Bool));
    pub const NUMBER: Returns = Returns::of(|_| Ok(Type::Number));
    pub const STRING: Returns = Returns::of(|_| Ok(Type::String));
    pub const STRINGS: Returns = Returns::of(|_| Ok(Type::list(Type::String)));
    pub const LIKE_FIRST: Returns = Returns::of(|args| Ok(args[0].ty()));

    pub const fn of(ty: fn(&Args) -> Outcome<Type>) -> Returns {
        Returns { ty, is_never_null: true }
    }

    /// Also for functions that never give null, where OpenTofu makes no such promise.
    pub const fn or_null(self) -> Returns {
        Returns { is_never_null: false, ..self }
    }
}
