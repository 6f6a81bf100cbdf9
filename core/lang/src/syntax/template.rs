//! Parses templates: first into a flat row of pieces, where whitespace is trimmed, then into a tree.

use std::borrow::Cow;
use std::iter::Peekable;
use std::ops::Range;

use yuba_value::{Str, Value};

use super::collection::ForHeader;
use super::expression::conditional;
use super::parser::{Parsed, Parser};
use super::text::{remove_indentation, unescape};
use super::token::TokenKind::*;
use super::token::{Token, TokenKind};
use super::{Expr, ExprKind};
use crate::Diagnostic;

pub(super) struct Piece<'a> {
    pub kind: PieceKind<'a>,
    pub range: Range<usize>,
}

pub(super) enum PieceKind<'a> {
    /// No more than one line.
    Text(Cow<'a, str>),
    Value(Expr),
    If(Expr),
    For(Box<ForHeader>),
    /// `else`, `endif` or `endfor`.
    Boundary(&'a str),
}

type Pieces<'a> = Peekable<std::vec::IntoIter<Piece<'a>>>;

impl<'a> Parser<'a> {
    /// A template that is the whole text.
    pub fn lone_template(&mut self) -> Parsed<Expr> {
        let first = self.peek();
        let pieces = self.pieces(first, End)?;
        self.assemble(first, pieces)
    }

    /// A quoted string or a heredoc.
    pub fn string(&mut self) -> Parsed<Expr> {
        let open = self.take();
        let (content, after) = (self.token(self.next), self.token(self.next + 1));
        if (content.kind, after.kind) == (Text, CloseQuote) {
            let text = self.literal(content, true)?;
            self.next += 2;
            return Ok(self.node(open, ExprKind::Literal(Value::string(text))));
        }
        let mut pieces = self.pieces(open, if open.kind == OpenQuote { CloseQuote } else { CloseHeredoc })?;
        if self.text(open.range()).starts_with("<<-") {
            remove_indentation(&mut pieces);
        }
        self.assemble(open, pieces)
    }

    /// A quoted block label.
    pub fn label(&mut self) -> Parsed<Str> {
        let open = self.take();
        let text = self.accept(Text).map(|token| self.literal(token, true)).transpose()?.unwrap_or_default();
        let next = self.peek();
        if matches!(next.kind, OpenInterpolation | OpenDirective) {
            let error =
                self.error(next.range(), "Invalid label", "A label is fixed text, so it cannot hold a template.");
            return Err(error.help("To make several instances of a block, use `for_each`.").into());
        }
        self.accept(CloseQuote).ok_or_else(|| self.unterminated(open))?;
        Ok(text.into())
    }

    fn literal(&self, token: Token, is_quoted: bool) -> Parsed<Cow<'a, str>> {
        unescape(self.text(token.range()), is_quoted).map_err(|(escape, detail)| {
            self.error(token.start + escape.start..token.start + escape.end, "Invalid escape", detail)
                .help("For a backslash itself, as in a pattern or a Windows path, write `\\\\`.")
                .into()
        })
    }

    fn unterminated(&mut self, open: Token) -> Box<Diagnostic> {
        let (token, opening) = (self.peek(), self.text(open.range()).trim_end());
        let error = if token.kind == Invalid {
            return self.unexpected("Invalid character", "text");
        } else if open.kind == OpenQuote {
            self.error(token.range(), "Unclosed string", "A quoted string must end on the line where it starts.")
                .help("Add the closing `\"`. For several lines, use `\\n` or a heredoc.")
        } else {
            self.error(token.range(), "Unclosed heredoc", "The text ends before the heredoc does.")
                .help(format!("End it with `{}` on a line of its own.", opening.trim_start_matches(['<', '-'])))
        };
        Box::new(error.label(&self.span(open.start..open.start + opening.len()), "opened here"))
    }

    /// Reads up to and including `close`. As in OpenTofu, a `~` strips no further than one line.
    fn pieces(&mut self, open: Token, close: TokenKind) -> Parsed<Vec<Piece<'a>>> {
        let mut pieces: Vec<Piece> = Vec::new();
        let mut strips_next = false;
        // Open directives will enclose what follows them in the tree.
        let mut directives = 0_usize;
        while self.accept(close).is_none() {
            let token = self.peek();
            let piece = match token.kind {
                Text => {
                    let mut piece = Piece {
                        kind: PieceKind::Text(self.literal(token, close == CloseQuote)?),
                        range: token.range(),
                    };
                    if std::mem::take(&mut strips_next) {
                        piece.trim(str::trim_start);
                    }
                    self.take();
                    piece
                }
                OpenInterpolation | OpenDirective => {
                    if let Some(last) = pieces.last_mut().filter(|_| self.text(token.range()).ends_with('~')) {
                        last.trim(str::trim_end);
                    }
                    let piece = self.nested_by(directives, |parser| parser.with_newlines(false, Self::sequence))?;
                    match piece.kind {
                        PieceKind::If(_) | PieceKind::For(_) => directives += 1,
                        PieceKind::Boundary("endif" | "endfor") => directives = directives.saturating_sub(1),
                        _ => {}
                    }
                    strips_next = self.text(self.token(self.next - 1).range()).starts_with('~');
                    piece
                }
                _ => return Err(self.unterminated(open)),
            };
            pieces.push(piece);
        }
        Ok(pieces)
    }

    /// `${ … }` or `%{ … }`
    fn sequence(&mut self) -> Parsed<Piece<'a>> {
        let open = self.take();
        let kind = if open.kind == OpenDirective { self.directive()? } else { PieceKind::Value(self.expression()?) };
        let close = self.close_sequence(open)?;
        Ok(Piece { kind, range: open.start..close.end })
    }

    fn close_sequence(&mut self, open: Token) -> Parsed<Token> {
        self.close(open, CloseSequence, "Invalid template", "`}`").map_err(|mut error| {
            if matches!(self.peek().kind, Colon | DoubleColon) {
                error.help =
                    "If this is meant for another program, such as a shell, write `$${` for a plain `${`.".into();
            }
            error
        })
    }

    fn directive(&mut self) -> Parsed<PieceKind<'a>> {
        let word = self.expect(Word, "Invalid template directive", "`if`, `else`, `endif`, `for` or `endfor`")?;
        match self.text(word.range()) {
            "if" => self.expression().map(PieceKind::If),
            "for" => self.for_header().map(|header| PieceKind::For(Box::new(header))),
            boundary @ ("else" | "endif" | "endfor") => Ok(PieceKind::Boundary(boundary)),
            _ => Err(self.unknown_directive(word)),
        }
    }

    fn unknown_directive(&self, word: Token) -> Box<Diagnostic> {
        let detail = "The directives are `if`, `else`, `endif`, `for` and `endfor`.";
        self.error(word.range(), "Invalid template directive", detail)
            .help("For a plain `%{`, write `%%{`.")
            .suggest(self.text(word.range()), ["if", "else", "endif", "for", "endfor"])
            .into()
    }

    fn assemble(&self, open: Token, mut pieces: Vec<Piece<'a>>) -> Parsed<Expr> {
        if let [Piece { kind: PieceKind::Value(_), .. }] = pieces[..]
            && let Some(Piece { kind: PieceKind::Value(only), .. }) = pieces.pop()
        {
            return Ok(self.node(open, ExprKind::Interpolation(Box::new(only))));
        }
        let mut pieces = pieces.into_iter().peekable();
        let kind = self.section(&mut pieces)?;
        match pieces.next() {
            None => Ok(self.node(open, kind)),
            Some(stray) => {
                Err(self.error(stray.range, "Unexpected directive", "No `if` or `for` is open here.").into())
            }
        }
    }

    /// Joins the pieces up to the next `else`, `endif` or `endfor` of this level.
    fn section(&self, pieces: &mut Pieces<'a>) -> Parsed<ExprKind> {
        let mut parts = Vec::new();
        while let Some(Piece { kind, range }) = pieces.next_if(|piece| !matches!(piece.kind, PieceKind::Boundary(_))) {
            match kind {
                PieceKind::Text(text) => {
                    let run = self.run_of_text(text, range, pieces);
                    if parts.is_empty() && pieces.peek().is_none_or(|next| matches!(next.kind, PieceKind::Boundary(_)))
                    {
                        return Ok(run.kind);
                    }
                    parts.push(run);
                }
                PieceKind::Value(expr) => parts.push(expr),
                PieceKind::If(condition) => parts.push(self.if_section(condition, range, pieces)?),
                PieceKind::For(header) => parts.push(self.for_section(*header, range, pieces)?),
                PieceKind::Boundary(_) => {}
            }
        }
        Ok(if parts.is_empty() { ExprKind::Literal("".into()) } else { ExprKind::Template(parts) })
    }

    fn run_of_text(&self, mut text: Cow<str>, mut range: Range<usize>, pieces: &mut Pieces) -> Expr {
        while let Some(Piece { kind: PieceKind::Text(more), range: next }) = pieces.peek() {
            text.to_mut().push_str(more);
            range.end = next.end;
            pieces.next();
        }
        Expr { kind: ExprKind::Literal(Value::string(text)), span: self.span(range) }
    }

    fn if_section(&self, condition: Expr, open: Range<usize>, pieces: &mut Pieces<'a>) -> Parsed<Expr> {
        let then = self.section(pieces)?;
        let has_else = pieces.next_if(|piece| matches!(piece.kind, PieceKind::Boundary("else"))).is_some();
        let otherwise = if has_else { self.section(pieces)? } else { ExprKind::Literal("".into()) };
        let span = self.span(self.end_section("endif", open, pieces)?);
        let arm = |kind| Expr { kind, span: span.clone() };
        Ok(arm(conditional(condition, arm(then), arm(otherwise))))
    }

    fn for_section(&self, header: ForHeader, open: Range<usize>, pieces: &mut Pieces<'a>) -> Parsed<Expr> {
        let content = self.section(pieces)?;
        let span = self.span(self.end_section("endfor", open, pieces)?);
        let node = |kind| Expr { kind, span: span.clone() };
        Ok(node(ExprKind::Join(Box::new(node(ExprKind::For(header.giving(node(content))))))))
    }

    /// Takes the directive that closes `open`, and gives the range of both with all between.
    fn end_section(&self, wanted: &str, open: Range<usize>, pieces: &mut Pieces) -> Parsed<Range<usize>> {
        let (range, found) = match pieces.next() {
            Some(Piece { kind: PieceKind::Boundary(word), range }) if word == wanted => {
                return Ok(open.start..range.end);
            }
            Some(Piece { kind: PieceKind::Boundary(word), range }) => (range, format!("`%{{ {word} }}`")),
            _ => {
                let last = if matches!(self.token(self.next - 1).kind, CloseQuote | CloseHeredoc) {
                    self.next - 1
                } else {
                    self.next
                };
                (self.token(last).range(), "the end of the template".into())
            }
        };
        let detail = format!("Expected `%{{ {wanted} }}`, but found {found}.");
        Err(self.error(range, "Unclosed template directive", detail).label(&self.span(open), "opened here").into())
    }
}
