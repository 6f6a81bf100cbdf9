//! The tokens of the native syntax.

use std::ops::Range;

use super::BinaryOp;

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: TokenKind,
    pub start: usize,
    pub end: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    Word,
    Number,
    /// Includes `-` and `*`, which also negate and splat.
    Operator(BinaryOp),
    Bang,
    Assign,
    Question,
    Colon,
    DoubleColon,
    Comma,
    Dot,
    Ellipsis,
    Arrow,
    OpenParen,
    CloseParen,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    OpenQuote,
    CloseQuote,
    OpenHeredoc,
    CloseHeredoc,
    /// Literal text in a template, with its escapes, up to the end of its line.
    Text,
    /// `${` or `${~`
    OpenInterpolation,
    /// `%{` or `%{~`
    OpenDirective,
    /// The `}` or `~}` of an interpolation or a directive.
    CloseSequence,
    /// Takes the place of the closing quote where a line ends inside a quoted string.
    MissingQuote,
    Newline,
    /// Text that has no meaning in the language.
    Invalid,
    End,
}

impl Token {
    pub fn range(self) -> Range<usize> {
        self.start..self.end
    }
}
