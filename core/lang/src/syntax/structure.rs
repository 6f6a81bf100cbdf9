//! Parses bodies: arguments and blocks. An error costs only the item that it is in.

use std::sync::Arc;

use super::body::remove_duplicates;
use super::parser::{Parsed, Parser};
use super::token::Token;
use super::token::TokenKind::*;
use super::{Attribute, Block, Body, ExprKind, MAX_ERRORS, Name};
use crate::Diagnostic;

impl Parser<'_> {
    pub fn file(&mut self) -> Body {
        let mut body = Body::empty(self.span(0..self.token(usize::MAX).end));
        self.items(&mut body, false);
        body
    }

    /// Stops at the end of the text or, in a block, before the closing brace.
    fn items(&mut self, body: &mut Body, is_in_block: bool) {
        loop {
            let first = self.next;
            match self.peek().kind {
                End => break,
                CloseBrace if is_in_block => break,
                Newline => self.next += 1,
                _ => {
                    if let Err(error) = self.item(body) {
                        self.skip_item(first);
                        self.report(*error);
                    }
                }
            }
        }
        remove_duplicates(&mut body.attributes, &mut |error| self.report(error));
    }

    /// With too many errors, gives up on the rest of the text.
    fn report(&mut self, error: Diagnostic) {
        if self.errors.len() < MAX_ERRORS {
            self.errors.push(error);
        } else {
            self.next = self.tokens.len() - 1;
        }
    }

    /// Adds to `body` as much as there is of one argument or block, even when it fails.
    fn item(&mut self, body: &mut Body) -> Parsed<()> {
        let name = self.item_name()?;
        let wanted = match self.peek().kind {
            Assign => {
                self.argument(name, body)?;
                "a line break after the argument"
            }
            OpenQuote | OpenBrace | Word => {
                self.block(name, body)?;
                "a line break after the block"
            }
            _ => return Err(self.lone_name(name)),
        };
        match self.peek().kind {
            Newline | End => Ok(()),
            _ => Err(self.missing_line_break(wanted)),
        }
    }

    fn item_name(&mut self) -> Parsed<Token> {
        self.accept(Word).ok_or_else(|| {
            let mut error = self.unexpected("Argument or block required", "the name of an argument or a block");
            match self.peek().kind {
                OpenQuote => error.help = "Write the name without quotes.".into(),
                CloseBrace => error.help = "No block is open here: delete the brace.".into(),
                _ => {}
            }
            error
        })
    }

    fn lone_name(&mut self, name: Token) -> Box<Diagnostic> {
        Box::new(self.likely_cause().unwrap_or_else(|| {
            self.error(name.range(), "Argument or block required", "This name is followed by neither `=` nor `{`.")
                .help("Write `name = value` for an argument, or `name {` to open a block.")
        }))
    }

    fn missing_line_break(&mut self, wanted: &str) -> Box<Diagnostic> {
        let mut error = self.unexpected("Missing line break", wanted);
        if self.at(Comma) {
            error.help = "Delete the comma: line breaks alone separate the items of a block.".into();
        }
        error
    }

    fn argument(&mut self, name: Token, body: &mut Body) -> Parsed<()> {
        self.take();
        let first = self.peek();
        let parsed = self.expression();
        let outcome = parsed.as_ref().map(|_| ()).map_err(Box::clone);
        let value = parsed.unwrap_or_else(|error| self.node(first, ExprKind::Invalid(error)));
        body.attributes.push(Attribute { name: self.name(name), value: Arc::new(value) });
        outcome
    }

    fn block(&mut self, kind: Token, parent: &mut Body) -> Parsed<()> {
        let labels = self.labels()?;
        let header = self.span_from(kind);
        let open = self.open_block()?;
        let mut body = Body::empty(self.span(open.range()));
        let outcome = self.nested(|parser| parser.block_content(open, &mut body));
        let is_unclosed = outcome.is_ok() && self.accept(CloseBrace).is_none();
        body.span = self.span_from(open);
        let mut block = Block { kind: self.name(kind), labels, body, header };
        let swallowed = if is_unclosed { self.end_unclosed(open, &mut block) } else { Vec::new() };
        parent.blocks.push(block);
        parent.blocks.extend(swallowed);
        outcome
    }

    fn labels(&mut self) -> Parsed<Vec<Name>> {
        let mut labels = Vec::new();
        loop {
            let first = self.peek();
            let text = match first.kind {
                Word => {
                    self.take();
                    self.text(first.range()).into()
                }
                OpenQuote => self.label()?,
                _ => return Ok(labels),
            };
            labels.push(Name { text, span: self.span_from(first) });
        }
    }

    fn open_block(&mut self) -> Parsed<Token> {
        self.expect(OpenBrace, "Invalid block", "a label or `{`").map_err(|mut error| {
            match self.peek().kind {
                Newline => error.help = "Put `{` on this line to open a block, or `=` after an argument's name.".into(),
                Assign => error.help = "A block has no `=`, and an argument's name is one word.".into(),
                _ => {}
            }
            error
        })
    }

    /// Stops before the closing brace.
    fn block_content(&mut self, open: Token, body: &mut Body) -> Parsed<()> {
        if matches!(self.peek().kind, Newline | CloseBrace | End) {
            self.items(body, true);
            return Ok(());
        }
        self.one_line_content(open, body)
    }

    fn one_line_content(&mut self, open: Token, body: &mut Body) -> Parsed<()> {
        let name = self.item_name()?;
        if self.at(Assign) {
            self.argument(name, body)?;
            if matches!(self.peek().kind, CloseBrace | End) {
                return Ok(());
            }
        }
        let (token, opening) = (self.peek(), self.span(open.range()));
        Err(Box::new(self.likely_cause().unwrap_or_else(|| {
            self.error(token.range(), "Invalid one-line block", "A block on one line holds one argument, then its `}`.")
                .label(&opening, "opened here")
                .help("Start a new line after `{`, and give each argument and block a line of its own.")
        })))
    }

    /// Reports a block that runs to the end of the text, and takes out the blocks that were meant to follow it.
    fn end_unclosed(&mut self, open: Token, block: &mut Block) -> Vec<Block> {
        // After another error, the brace was more likely skipped than forgotten.
        if self.errors.is_empty() {
            let mut error = self
                .error(open.range(), "Unclosed block", "The file ends before this block's closing brace.")
                .help("Add the missing `}`.");
            if let Some(inner) = self.misaligned_brace(open) {
                error = error.label(&self.span(inner.range()), "by its indentation, this is the brace left open");
            }
            self.report(error);
        }
        let column = |block: &Block| block.kind.span.source.position(block.kind.span.start).column;
        let own_column = column(block);
        let inner = block.body.blocks.iter().take_while(|inner| column(inner) > own_column).count();
        let swallowed = block.body.blocks.split_off(inner);
        if let Some(next) = swallowed.first() {
            block.body.span.end = next.kind.span.start;
        }
        swallowed
    }
}
