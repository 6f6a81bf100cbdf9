//! Strings in the JSON syntax, which hold native templates and expressions.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use yuba_value::{Str, Value};

use super::excerpt::Excerpt;
use super::lexer::Mode;
use super::parser::Parser;
use super::text::hexadecimal;
use super::{Expr, ExprKind};
use crate::{Diagnostic, Diagnostics, Source};

/// The content of the string whose quote is at `open`, and where the string ends. An error has its place and cause.
pub(super) fn decode(source: &Arc<Source>, open: usize) -> Result<(Excerpt<'_>, usize), (Range<usize>, &'static str)> {
    let mut content = Excerpt { text: Cow::Borrowed(""), source, start: open + 1, escapes: Vec::new() };
    let mut at = content.start;
    loop {
        let rest = source.text.get(at..).unwrap_or_default();
        let (plain, rest) = rest.split_at(rest.find(|c| matches!(c, '"' | '\\' | ..' ')).unwrap_or(rest.len()));
        content.text += plain;
        at += plain.len();
        match rest.as_bytes() {
            [b'"', ..] => return Ok((content, at + 1)),
            [b'\\', ..] => {
                let (character, length) = escape(rest)
                    .ok_or((at..at + 1, "JSON has no such escape. A backslash itself is written `\\\\`."))?;
                content.text.to_mut().push(character);
                at += length;
                content.escapes.push((content.text.len(), at));
            }
            [] | [b'\r' | b'\n', ..] => return Err((open..at, "This string has no closing quote on its line.")),
            _ => return Err((at..at + 1, "A tab or other control character must be escaped, as in `\\t`.")),
        }
    }
}

/// The character that the escape at the start of `text` stands for, and the length of the escape.
fn escape(text: &str) -> Option<(char, usize)> {
    let character = match *text.as_bytes().get(1)? {
        itself @ (b'"' | b'\\' | b'/') => char::from(itself),
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        _ => {
            let unit = |at: usize| u16::try_from(hexadecimal(text.get(at..at + 6)?.strip_prefix("\\u")?)?).ok();
            let decoded = char::decode_utf16([unit(0)?].into_iter().chain(unit(6))).next()?;
            let character = decoded.unwrap_or(char::REPLACEMENT_CHARACTER);
            return Some((character, 6 * character.len_utf16()));
        }
    };
    Some((character, 2))
}

/// A broken template is an error only where the string is used as one.
pub(super) fn lower(content: &Excerpt, depth: usize) -> ExprKind {
    let text = Str::from(content.text.as_ref());
    let whole = |kind| Expr { kind, span: content.span(0..text.len()) };
    let template = if text.contains("${") || text.contains("%{") {
        let parsed = Parser::new(content, Mode::Template, depth).and_then(|mut parser| parser.lone_template());
        parsed.unwrap_or_else(|error| whole(ExprKind::Invalid(error)))
    } else {
        whole(ExprKind::Literal(Value::string(text.clone())))
    };
    ExprKind::JsonString { text, template: Box::new(template) }
}

impl Expr {
    /// A JSON string read as a native expression, as in `"type": "list(string)"`. Anything else is itself.
    pub fn as_native(&self) -> Result<Cow<'_, Expr>, Diagnostics> {
        let ExprKind::JsonString { .. } = self.kind else { return Ok(Cow::Borrowed(self)) };
        let (content, _) = decode(&self.span.source, self.span.start as usize)
            .map_err(|(_, detail)| Diagnostic::error("Invalid JSON").at(&self.span).detail(detail))?;
        let parsed = Parser::new(&content, Mode::Code, 0).and_then(|mut parser| parser.lone_expression());
        parsed.map(Cow::Owned).map_err(|error| {
            let help = "This string holds an expression directly, without `${ }`.";
            if content.text.starts_with("${") { error.help(help) } else { *error }.into()
        })
    }

    /// With JSON strings and keys at every depth as plain text, not templates.
    pub fn as_plain_json(&self) -> Expr {
        let kind = match &self.kind {
            ExprKind::JsonString { text, .. } => ExprKind::Literal(Value::string(text.clone())),
            ExprKind::Tuple(items) => ExprKind::Tuple(items.iter().map(Expr::as_plain_json).collect()),
            ExprKind::Object(entries) => repeated_key(entries).map(ExprKind::Invalid).unwrap_or_else(|| {
                ExprKind::Object(
                    entries.iter().map(|(key, value)| (key.as_plain_json(), value.as_plain_json())).collect(),
                )
            }),
            other => other.clone(),
        };
        Expr { kind, span: self.span.clone() }
    }
}

/// The native syntax lets a later key win; the JSON syntax does not.
fn repeated_key(entries: &[(Expr, Expr)]) -> Option<Box<Diagnostic>> {
    let mut seen = FxHashMap::default();
    entries.iter().find_map(|(key, _)| {
        let ExprKind::JsonString { text, .. } = &key.kind else { return None };
        let first = seen.insert(text, &key.span)?;
        let error = Diagnostic::error("Duplicate key").at(&key.span).label(first, "first set here");
        Some(Box::new(error.detail("A JSON object may have each key only once.").help("Remove one of them.")))
    })
}
