//! The literal text of templates: escapes, strip markers and heredoc indentation.

use std::borrow::Cow;
use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::template::{Piece, PieceKind};

/// Decodes `$${` and `%%{` and, in a quoted string, backslash escapes. An error has its place in `raw` and its cause.
pub(super) fn unescape(raw: &str, is_quoted: bool) -> Result<Cow<'_, str>, (Range<usize>, &'static str)> {
    let mut decoded = String::new();
    let mut copied = 0;
    while let Some(found) = raw[copied..].find(|c| c == '{' || (is_quoted && c == '\\')) {
        let at = copied + found;
        let before = &raw[copied..at];
        if raw[at..].starts_with('{') {
            let is_escape = before.ends_with("$$") || before.ends_with("%%");
            decoded.push_str(&before[..before.len() - usize::from(is_escape)]);
            decoded.push('{');
            copied = at + 1;
        } else {
            let selector = raw[at + 1..].chars().next().map_or(0, char::len_utf8);
            let (character, length) = backslash(&raw[at..]).map_err(|cause| (at..at + 1 + selector, cause))?;
            decoded.push_str(before);
            decoded.push(character);
            copied = at + length;
        }
    }
    Ok(if copied == 0 { raw.into() } else { (decoded + &raw[copied..]).into() })
}

/// The character that the escape at the start of `text` stands for, and the length of the escape.
fn backslash(text: &str) -> Result<(char, usize), &'static str> {
    let (length, malformed) = match text.as_bytes().get(1) {
        Some(b'n') => return Ok(('\n', 2)),
        Some(b'r') => return Ok(('\r', 2)),
        Some(b't') => return Ok(('\t', 2)),
        Some(b'"') => return Ok(('"', 2)),
        Some(b'\\') => return Ok(('\\', 2)),
        Some(b'u') => (6, "`\\u` takes four hexadecimal digits."),
        Some(b'U') => (10, "`\\U` takes eight hexadecimal digits."),
        Some(b'$' | b'%') => return Err("A backslash does not escape `$` or `%`. A plain `${` is written `$${`."),
        _ => return Err("The escapes are `\\n`, `\\r`, `\\t`, `\\\"`, `\\\\`, `\\uNNNN` and `\\UNNNNNNNN`."),
    };
    let code = text.get(2..length).and_then(hexadecimal).ok_or(malformed)?;
    Ok((char::from_u32(code).ok_or("No Unicode character has this number.")?, length))
}

pub(super) fn hexadecimal(digits: &str) -> Option<u32> {
    u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))
}

impl Piece<'_> {
    /// Keeps a part of this piece, if it is text.
    pub fn trim(&mut self, keep: impl Fn(&str) -> &str) {
        match &mut self.kind {
            PieceKind::Text(Cow::Borrowed(text)) => *text = keep(text),
            PieceKind::Text(Cow::Owned(text)) => *text = keep(text).to_owned(),
            _ => {}
        }
    }
}

/// Removes the indentation that all lines of a `<<-` heredoc share. Blank lines neither count nor change.
/// As in OpenTofu, a combining accent goes with the space that carries it.
pub(super) fn remove_indentation(pieces: &mut [Piece]) {
    let mut shared = usize::MAX;
    let mut indented = Vec::new();
    let mut starts_line = true;
    for piece in pieces {
        let text = if let PieceKind::Text(text) = &piece.kind { text.as_ref() } else { "" };
        let ends_line = text.ends_with('\n');
        if starts_line && !(ends_line && text.trim_start().is_empty()) {
            shared = shared.min(text.chars().take_while(|c| c.is_whitespace()).count());
            indented.push(piece);
        }
        starts_line = ends_line;
    }
    for piece in indented {
        piece.trim(|text| text.grapheme_indices(true).nth(shared).map_or("", |(at, _)| &text[at..]));
    }
}
