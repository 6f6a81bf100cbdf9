//! What both syntaxes, native and JSON, are lowered to. Cloning a body or an attribute copies no expression.

use std::sync::Arc;

use yuba_value::{Str, Value};

use crate::{Diagnostic, Span};

#[derive(Clone, Debug)]
pub struct Body {
    /// In source order.
    pub attributes: Vec<Attribute>,
    pub blocks: Vec<Block>,
    /// JSON cannot tell a block from an argument, so all its properties are attributes until [`Body::with_blocks`].
    pub is_json: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Name {
    pub text: Str,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: Name,
    pub value: Arc<Expr>,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub kind: Name,
    pub labels: Vec<Name>,
    pub body: Body,
    /// The kind and the labels.
    pub header: Span,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// A number, `true`, `false`, `null`, or a string with no interpolation.
    Literal(Value),
    /// `var`, `aws_vpc`, or a name that a `for` binds.
    Name(Str),
    Access {
        base: Box<Expr>,
        steps: Vec<Step>,
    },
    Call(Box<Call>),
    Tuple(Vec<Expr>),
    /// A bare word as a key is already a string literal.
    Object(Vec<(Expr, Expr)>),
    Parens(Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    Conditional {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    For(Box<For>),
    /// Parts to join as text. Strip markers and indentation are already applied; `%{ if }` is a conditional.
    Template(Vec<Expr>),
    /// `"${x}"` alone, which keeps the type of `x`.
    Interpolation(Box<Expr>),
    /// `%{ for }`: joins the tuple that the inner `for` gives.
    Join(Box<Expr>),
    /// A JSON string: a template in most places, plain text or an expression in some.
    JsonString {
        text: Str,
        template: Box<Expr>,
    },
    /// Text that did not parse. Evaluating it gives this error.
    Invalid(Box<Diagnostic>),
}

#[derive(Clone, Debug)]
pub struct Step {
    pub kind: StepKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StepKind {
    Attribute(Str),
    Index(Expr),
    /// `[*]` or `.*`, with the steps that apply to each element.
    Splat(Vec<Step>),
}

#[derive(Clone, Debug)]
pub struct Call {
    /// With its namespace: `provider::time::rfc3339_parse`.
    pub name: Name,
    pub arguments: Vec<Expr>,
    /// The last argument is followed by `...`.
    pub expands_last: bool,
}

#[derive(Clone, Debug)]
pub struct For {
    pub key_name: Option<Str>,
    pub value_name: Str,
    pub collection: Expr,
    /// Present when the result is an object.
    pub key: Option<Expr>,
    pub value: Expr,
    pub condition: Option<Expr>,
    /// The value is followed by `...`.
    pub groups: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Not,
    Negate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
}
