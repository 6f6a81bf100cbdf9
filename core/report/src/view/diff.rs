//! The difference between two values, as a tree. [`crate::text::change_lines`] lays one out.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sign {
    Unchanged,
    Added,
    Removed,
    Changed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diff {
    pub sign: Sign,
    pub forces_replacement: bool,
    pub shape: Shape,
}

/// Unchanged parts are present; folding them is the drawer's choice.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Shape {
    /// A literal as the language writes it: `"web"`, `3`, `null`.
    Literal(String),
    /// One value gives way to another that it cannot be compared with part by part.
    Swap {
        before: Box<Diff>,
        after: Box<Diff>,
    },
    /// A string of several lines.
    Lines(Vec<(Sign, String)>),
    /// A string that holds a JSON object or array. If `inner` is unchanged and the whole is not, only the layout differs.
    Json(Box<Diff>),
    List(Vec<Diff>),
    Set(Vec<Diff>),
    Map(Vec<Field>),
    Object(Vec<Field>),
    /// A resource's body, or a nested block.
    Block(Vec<Field>),
    /// `(known after apply)`, with what it waits for, such as `aws_vpc.main.id`.
    Unknown {
        causes: Vec<String>,
    },
    /// `(sensitive value)`. The flags differ when a value that stays becomes, or stops being, sensitive.
    Sensitive {
        before: bool,
        after: bool,
    },
    /// `(write-only attribute)`: set, and sent to the provider.
    WriteOnly,
}

/// An attribute, an entry of a map, or one nested block.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Field {
    /// As written: a map's key is quoted, and a block's label follows its type.
    pub name: String,
    pub is_block: bool,
    pub diff: Diff,
}

impl Sign {
    pub fn symbol(self) -> &'static str {
        match self {
            Sign::Unchanged => " ",
            Sign::Added => "+",
            Sign::Removed => "-",
            Sign::Changed => "~",
        }
    }
}

impl Diff {
    pub(super) fn new(sign: Sign, shape: Shape) -> Diff {
        Diff { sign, forces_replacement: false, shape }
    }
}
