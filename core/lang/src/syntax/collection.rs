//! Parses what square brackets and braces build: tuples, objects and `for` expressions.

use yuba_value::{Str, Value};

use super::parser::{Parsed, Parser};
use super::token::TokenKind::*;
use super::token::{Token, TokenKind};
use super::{Expr, ExprKind, For};
use crate::Diagnostic;

const INVALID_FOR: &str = "Invalid `for`";

/// `key, value in collection`
pub(super) struct ForHeader {
    key_name: Option<Str>,
    value_name: Str,
    collection: Expr,
}

impl ForHeader {
    pub fn giving(self, value: Expr) -> Box<For> {
        let ForHeader { key_name, value_name, collection } = self;
        Box::new(For { key_name, value_name, collection, key: None, value, condition: None, groups: false })
    }
}

impl Parser<'_> {
    /// Stops before `close`, or before whatever else follows an item in place of a comma.
    pub fn comma_separated(&mut self, close: TokenKind) -> Parsed<Vec<Expr>> {
        let mut items = Vec::new();
        while !self.at(close) {
            items.push(self.expression()?);
            if self.accept(Comma).is_none() {
                break;
            }
        }
        Ok(items)
    }

    pub fn tuple(&mut self) -> Parsed<Expr> {
        let open = self.take();
        if self.accept_keyword("for") {
            return self.for_expression(open);
        }
        let items = self.comma_separated(CloseBracket)?;
        self.close(open, CloseBracket, "Missing item separator", "`,` or `]`")?;
        Ok(self.node(open, ExprKind::Tuple(items)))
    }

    pub fn object(&mut self) -> Parsed<Expr> {
        let open = self.take();
        if self.accept_keyword("for") {
            return self.for_expression(open);
        }
        let entries = self.with_newlines(true, |parser| parser.entries(open))?;
        Ok(self.node(open, ExprKind::Object(entries)))
    }

    fn entries(&mut self, open: Token) -> Parsed<Vec<(Expr, Expr)>> {
        let mut entries = Vec::new();
        loop {
            while self.accept(Newline).is_some() {}
            if self.accept(CloseBrace).is_some() {
                return Ok(entries);
            }
            let key = self.key(open)?;
            entries.push((key, self.expression()?));
            if self.accept(Comma).is_none() && !self.at(Newline) {
                self.close(open, CloseBrace, "Missing item separator", "`,`, a line break or `}`")?;
                return Ok(entries);
            }
        }
    }

    /// A key with its `=` or `:`.
    fn key(&mut self, open: Token) -> Parsed<Expr> {
        let (first, index) = (self.peek(), self.next);
        let mut key = self.expression()?;
        // `true` and `null` are plain words here too.
        if first.kind == Word && self.next == index + 1 {
            key.kind = ExprKind::Literal(Value::string(self.text(first.range())));
        }
        if self.accept(Colon).is_none() {
            self.close(open, Assign, "Missing value in an object", "`=` after the key")?;
        }
        Ok(key)
    }

    pub fn for_header(&mut self) -> Parsed<ForHeader> {
        let mut value = self.expect(Word, INVALID_FOR, "a name after `for`")?;
        let mut key_name = None;
        if self.accept(Comma).is_some() {
            key_name = Some(self.text(value.range()).into());
            value = self.expect(Word, INVALID_FOR, "a second name after the comma")?;
        }
        if !self.accept_keyword("in") {
            return Err(self.unexpected(INVALID_FOR, "`in`"));
        }
        Ok(ForHeader { key_name, value_name: self.text(value.range()).into(), collection: self.expression()? })
    }

    fn for_expression(&mut self, open: Token) -> Parsed<Expr> {
        let header = self.for_header()?;
        self.expect(Colon, INVALID_FOR, "`:` after the collection")?;
        let mut each = header.giving(self.expression()?);
        if self.accept(Arrow).is_some() {
            each.key = Some(std::mem::replace(&mut each.value, self.expression()?));
        }
        let ellipsis = self.accept(Ellipsis);
        each.groups = ellipsis.is_some();
        if self.accept_keyword("if") {
            each.condition = Some(self.expression()?);
        }
        self.end_for(open, &each, ellipsis)?;
        Ok(self.node(open, ExprKind::For(each)))
    }

    fn end_for(&mut self, open: Token, each: &For, ellipsis: Option<Token>) -> Parsed<()> {
        let is_object = open.kind == OpenBrace;
        let (close, wanted) = if is_object { (CloseBrace, "`}`") } else { (CloseBracket, "`]`") };
        self.expect(close, INVALID_FOR, wanted)
            .map_err(|error| error.label(&self.span(open.range()), "opened here"))?;
        let (span, detail) = match (&each.key, ellipsis) {
            (None, _) if is_object => (each.value.span.clone(), "In braces, `for` builds an object and needs keys."),
            (Some(key), _) if !is_object => {
                (key.span.clone(), "In square brackets, `for` builds a tuple, without keys.")
            }
            (None, Some(dots)) => (self.span(dots.range()), "`...` groups values by key, and a tuple has no keys."),
            _ => return Ok(()),
        };
        let help = "Write `[for x in xs : value]` or `{ for x in xs : key => value }`.";
        Err(Diagnostic::error(INVALID_FOR).at(&span).detail(detail).help(help).into())
    }
}
