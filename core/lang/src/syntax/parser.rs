//! The state of the native parser: a cursor over tokens, the errors so far, and the guard against deep trees.

use std::ops::Range;

use yuba_value::Str;

use super::excerpt::Excerpt;
use super::lexer::{Mode, tokenize};
use super::token::{Token, TokenKind};
use super::{Expr, ExprKind, MAX_CHAIN, Name, causes};
use crate::limits::{NESTING_DEPTH, TOKENS};
use crate::{Diagnostic, Span};

/// Errors are boxed to keep the frames of the recursive descent small.
pub(super) type Parsed<T> = Result<T, Box<Diagnostic>>;

/// How many links of an operator chain take the stack of one level of nesting.
const LINKS_PER_LEVEL: usize = MAX_CHAIN / NESTING_DEPTH;

pub(super) struct Parser<'a> {
    excerpt: &'a Excerpt<'a>,
    pub tokens: Vec<Token>,
    /// The index of the next token.
    pub next: usize,
    /// Whether a line break ends an item here. Inside parentheses and square brackets it does not.
    sees_newlines: bool,
    /// How many constructs enclose the cursor.
    depth: usize,
    /// The height, in links, of what has been parsed inside the innermost of them.
    height: usize,
    pub errors: Vec<Diagnostic>,
}

impl<'a> Parser<'a> {
    pub fn new(excerpt: &'a Excerpt<'a>, mode: Mode<'a>, depth: usize) -> Parsed<Parser<'a>> {
        let tokens = tokenize(&excerpt.text, mode);
        if let Some(token) = tokens.get(TOKENS) {
            return Err(Box::new(causes::too_large().at(&excerpt.span(token.range()))));
        }
        Ok(Parser { excerpt, tokens, next: 0, sees_newlines: true, depth, height: 0, errors: Vec::new() })
    }

    pub fn token(&self, index: usize) -> Token {
        self.tokens[index.min(self.tokens.len() - 1)]
    }

    pub fn peek(&mut self) -> Token {
        while !self.sees_newlines && self.token(self.next).kind == TokenKind::Newline {
            self.next += 1;
        }
        self.token(self.next)
    }

    pub fn take(&mut self) -> Token {
        let token = self.peek();
        self.next += usize::from(token.kind != TokenKind::End);
        token
    }

    pub fn at(&mut self, kind: TokenKind) -> bool {
        self.peek().kind == kind
    }

    pub fn accept(&mut self, kind: TokenKind) -> Option<Token> {
        self.at(kind).then(|| self.take())
    }

    pub fn accept_keyword(&mut self, keyword: &str) -> bool {
        let token = self.peek();
        let is_keyword = token.kind == TokenKind::Word && self.text(token.range()) == keyword;
        self.next += usize::from(is_keyword);
        is_keyword
    }

    pub fn expect(&mut self, kind: TokenKind, summary: &str, wanted: &str) -> Parsed<Token> {
        self.accept(kind).ok_or_else(|| self.unexpected(summary, wanted))
    }

    /// Takes the partner of `open`. An error says where the pair began.
    pub fn close(&mut self, open: Token, kind: TokenKind, summary: &str, wanted: &str) -> Parsed<Token> {
        self.accept(kind).ok_or_else(|| self.unclosed(open, summary, wanted))
    }

    fn unclosed(&mut self, open: Token, summary: &str, wanted: &str) -> Box<Diagnostic> {
        let opening = self.span(open.range());
        Box::new(if self.at(TokenKind::End) {
            Diagnostic::error("Unclosed bracket")
                .at(&opening)
                .detail(format!("The text ends before this `{}` is closed.", self.text(open.range())))
                .help("Add the closing bracket.")
        } else {
            self.unexpected(summary, wanted).label(&opening, "opened here")
        })
    }

    /// The error for a next token that is not what the grammar wants.
    pub fn unexpected(&mut self, summary: &str, wanted: &str) -> Box<Diagnostic> {
        let token = self.peek();
        Box::new(self.likely_cause().unwrap_or_else(|| {
            let found = causes::describe(token.kind, self.text(token.range()));
            self.error(token.range(), summary, format!("Expected {wanted}, but found {found}."))
        }))
    }

    /// An error for the next token, if it is a mistake that is wrong wherever it stands.
    pub fn likely_cause(&mut self) -> Option<Diagnostic> {
        let token = self.peek();
        let (before, rest) = self.excerpt.text.split_at(token.start);
        let (length, error) = causes::conflict_marker(before, rest)
            .or_else(|| (token.kind == TokenKind::Invalid).then(|| causes::stray_text(rest)))?;
        Some(error.at(&self.span(token.start..token.start + length)))
    }

    pub fn error(&self, range: Range<usize>, summary: &str, detail: impl Into<Str>) -> Diagnostic {
        Diagnostic::error(summary).at(&self.span(range)).detail(detail)
    }

    pub fn text(&self, range: Range<usize>) -> &'a str {
        &self.excerpt.text[range]
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        self.excerpt.span(range)
    }

    pub fn name(&self, token: Token) -> Name {
        Name { text: self.text(token.range()).into(), span: self.span(token.range()) }
    }

    /// From `first` to the last token taken.
    pub fn span_from(&self, first: Token) -> Span {
        self.span(first.start..self.token(self.next.saturating_sub(1)).end.max(first.start))
    }

    pub fn node(&self, first: Token, kind: ExprKind) -> Expr {
        Expr { kind, span: self.span_from(first) }
    }

    pub fn with_newlines<T>(&mut self, sees_newlines: bool, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.sees_newlines, sees_newlines);
        let parsed = parse(self);
        self.sees_newlines = outer;
        parsed
    }

    /// Every cycle of the recursive descent passes through here.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.nested_by(1, parse)
    }

    pub fn nested_by<T>(&mut self, levels: usize, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth + levels > NESTING_DEPTH {
            return Err(self.refuse(causes::too_deep));
        }
        let siblings = std::mem::take(&mut self.height);
        self.depth += levels;
        let parsed = parse(self);
        self.depth -= levels;
        self.height = siblings.max(self.height + levels * LINKS_PER_LEVEL);
        parsed
    }

    /// Counts an operator. A chain of them is flat in the text, but each puts the tree one level deeper.
    pub fn link(&mut self) -> Parsed<()> {
        self.height += 1;
        if self.depth * LINKS_PER_LEVEL + self.height > MAX_CHAIN + LINKS_PER_LEVEL * 2 {
            return Err(self.refuse(causes::too_long));
        }
        Ok(())
    }

    fn refuse(&mut self, error: fn() -> Diagnostic) -> Box<Diagnostic> {
        let token = self.peek();
        Box::new(error().at(&self.span(token.range())))
    }
}
