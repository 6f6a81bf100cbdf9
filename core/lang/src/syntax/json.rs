//! Parses the JSON syntax. Unlike a general JSON library, it keeps every place, and keys that repeat.

use std::ops::Range;
use std::sync::Arc;

use yuba_value::{Number, Type, Value};

use super::body::not_an_object;
use super::lexer::BYTE_ORDER_MARK;
use super::{Body, Expr, ExprKind, MAX_ERRORS, causes, json_string};
use crate::limits::{NESTING_DEPTH, TOKENS};
use crate::{Diagnostic, Diagnostics, Source};

/// After an error that cannot be read past, the body has what came before it.
pub(super) fn file(source: &Arc<Source>) -> (Body, Vec<Diagnostic>) {
    let at = if source.text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len_utf8() } else { 0 };
    let mut reader = Reader { source, at, value_count: 0, has_stopped: false, errors: Vec::new() };
    let root = reader.value(0);
    if reader.peek().is_some() {
        reader.unexpected("nothing after the outermost value");
    }
    let mut misshapen = Diagnostics::default();
    if matches!(&root.kind, ExprKind::Literal(value) if value.is_null()) {
        misshapen.push(not_an_object(&root.span));
    }
    let body = Body::from_json(&root, &mut misshapen);
    (body, reader.errors.into_iter().chain(misshapen).take(MAX_ERRORS).collect())
}

struct Reader<'a> {
    source: &'a Arc<Source>,
    at: usize,
    value_count: usize,
    has_stopped: bool,
    errors: Vec<Diagnostic>,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a str {
        &self.source.text[self.at..]
    }

    fn peek(&mut self) -> Option<char> {
        self.at += self.rest().bytes().take_while(|byte| matches!(byte, b' ' | b'\t' | b'\r' | b'\n')).count();
        self.rest().chars().next().filter(|_| !self.has_stopped)
    }

    fn accept(&mut self, symbol: char) -> bool {
        let is_next = self.peek() == Some(symbol);
        self.at += usize::from(is_next);
        is_next
    }

    fn error(&self, range: Range<usize>, detail: &str) -> Diagnostic {
        Diagnostic::error("Invalid JSON").at(&self.source.span(range)).detail(detail)
    }

    fn report(&mut self, error: Diagnostic) -> ExprKind {
        if !self.has_stopped && self.errors.len() < MAX_ERRORS {
            self.errors.push(error.clone());
        }
        ExprKind::Invalid(Box::new(error))
    }

    fn stop(&mut self, error: Diagnostic) -> ExprKind {
        let invalid = self.report(error);
        self.has_stopped = true;
        invalid
    }

    fn unexpected(&mut self, wanted: &str) -> ExprKind {
        let next = self.peek();
        let here = self.at..self.at + next.map_or(0, char::len_utf8);
        let plain = self.error(here.clone(), &format!("Expected {wanted} here."));
        let error = match (causes::conflict_marker(&self.source.text[..self.at], self.rest()), next) {
            (Some((_, conflict)), _) => conflict,
            (_, Some('/' | '#')) => plain.help("JSON has no comments, but a block may have a property named \"//\"."),
            (_, Some('=')) => plain.help("JSON has `:` where the native syntax has `=`."),
            (_, Some(odd)) if matches!(odd, '\'' | '\0') || !odd.is_ascii() => causes::stray_character(odd),
            _ => plain,
        };
        self.stop(error.at(&self.source.span(here)))
    }

    fn value(&mut self, depth: usize) -> Expr {
        let next = self.peek();
        let start = self.at;
        self.value_count += 1;
        let kind = match next {
            _ if self.value_count > TOKENS / 2 => self.stop(causes::too_large().at(&self.source.span(start..start))),
            Some('{' | '[') if depth >= NESTING_DEPTH => {
                self.stop(causes::too_deep().at(&self.source.span(start..start + 1)))
            }
            Some('{') => ExprKind::Object(self.members('}', |reader| reader.property(depth + 1))),
            Some('[') => ExprKind::Tuple(self.members(']', |reader| Some(reader.value(depth + 1)))),
            Some('"') => self.string(depth),
            Some('-' | '+' | '.' | '0'..='9' | 'a'..='z' | 'A'..='Z') => self.word(),
            _ => self.unexpected("a value"),
        };
        Expr { kind, span: self.source.span(start..self.at) }
    }

    /// Reads from an opening bracket to its partner, `close`.
    fn members<T>(&mut self, close: char, mut member: impl FnMut(&mut Self) -> Option<T>) -> Vec<T> {
        let open = self.at;
        self.at += 1;
        let mut members = Vec::new();
        while !self.accept(close) && !self.has_stopped {
            members.extend(member(self));
            self.separator(open, close);
        }
        members
    }

    fn separator(&mut self, open: usize, close: char) {
        let next = self.peek();
        let here = self.at..self.at + 1;
        match next {
            Some(symbol) if symbol == close => {}
            Some(',') => {
                self.at += 1;
                if self.peek() == Some(close) {
                    self.report(self.error(here, "JSON allows no comma after the last item.").help("Delete it."));
                }
            }
            Some(symbol) => {
                let follow_up = self.rejected_whole(open, symbol, close);
                match symbol {
                    '"' | '{' | '[' => self.report(self.error(here, "A comma is missing before this item.")),
                    _ => self.unexpected(&format!("`,` or `{close}`")),
                };
                self.errors.extend(follow_up);
            }
            None if self.errors.is_empty() => {
                let error = self.error(open..open + 1, "The file ends before this bracket is closed.");
                self.stop(error.help(format!("Add the missing `{close}`.")));
            }
            None => self.has_stopped = true,
        }
    }

    /// OpenTofu reports a bad separator only where it resumes reading, so tools expect an error on that line too.
    fn rejected_whole(&self, open: usize, found: char, close: char) -> Option<Diagnostic> {
        if !self.errors.is_empty() {
            return None;
        }
        let rest = self.rest();
        let skipped = if (found, close) == (']', '}') { 1 } else { length_to_close(rest, close)? };
        let resume = rest.len() - rest[skipped..].trim_start().len();
        let detail = "The object or array before this point is malformed.";
        rest[..resume].contains('\n').then(|| {
            self.error(self.at + resume..self.at + resume, detail)
                .label(&self.source.span(open..open + 1), "opened here")
        })
    }

    fn property(&mut self, depth: usize) -> Option<(Expr, Expr)> {
        if self.peek() != Some('"') {
            self.unexpected("a property name in double quotes");
            return None;
        }
        let key = self.value(depth);
        if !self.accept(':') {
            self.unexpected("`:` after the property name");
            return None;
        }
        Some((key, self.value(depth)))
    }

    fn string(&mut self, depth: usize) -> ExprKind {
        match json_string::decode(self.source, self.at) {
            Ok((content, end)) => {
                self.at = end;
                json_string::lower(&content, depth)
            }
            Err((range, detail)) => self.stop(self.error(range, detail)),
        }
    }

    /// A number or a keyword.
    fn word(&mut self) -> ExprKind {
        let (start, rest) = (self.at, self.rest());
        let length = rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || b"+-._".contains(byte)).count();
        self.at += length;
        let value = match &rest[..length] {
            "true" => Some(true.into()),
            "false" => Some(false.into()),
            "null" => Some(Value::null(Type::Any)),
            word if serde_json::from_str::<serde::de::IgnoredAny>(word).is_ok() => Number::parse(word).map(Value::from),
            _ => None,
        };
        value.map(ExprKind::Literal).unwrap_or_else(|| {
            let error = self.error(start..self.at, "This is not a JSON number, `true`, `false` or `null`.");
            self.report(error.help("Put text in double quotes.").suggest(&rest[..length], ["true", "false", "null"]))
        })
    }
}

/// Up to and including the first `close` that is outside strings and not in a pair within a pair.
fn length_to_close(text: &str, close: char) -> Option<usize> {
    let open = if close == '}' { '{' } else { '[' };
    let (mut depth, mut is_in_string) = (0, false);
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            '"' => is_in_string = !is_in_string,
            '\n' => is_in_string = false,
            '\\' if is_in_string => drop(characters.next()),
            _ if is_in_string => {}
            _ if character == open => depth += 1,
            _ if character == close && depth <= 1 => return Some(at + 1),
            _ if character == close => depth -= 1,
            // OpenTofu reads no further than a character that JSON does not have.
            _ if !character.is_ascii_alphanumeric() && !"{}[],:=+-. \t\r".contains(character) => return None,
            _ => {}
        }
    }
    Some(text.len())
}
