//! Strings as the language writes them.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{canonical_combining_class, compose};
use unicode_segmentation::UnicodeSegmentation;

use crate::Str;

/// A string literal that reads back as `text`.
pub fn quote(text: &str) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\' | b'{')) {
        return ["\"", text, "\""].concat();
    }
    let mut quoted = String::from('"');
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\n' | '\r' | '\t' | '"' | '\\' => quoted.extend(character.escape_default()),
            '$' | '%' if characters.peek() == Some(&'{') => quoted.extend([character, character]),
            _ => push_printable(&mut quoted, character),
        }
    }
    quoted + "\""
}

/// Adds the character, as a `\u` escape if it would not show.
pub(crate) fn push_printable(text: &mut String, character: char) {
    // The standard library escapes exactly the unprintable characters, and a combining mark that comes first.
    let shows = matches!(character, ' '..='~')
        || (!character.is_ascii() && String::from_iter(['a', character]).escape_debug().count() == 2);
    match u32::from(character) {
        _ if shows => text.push(character),
        code @ ..0x1_0000 => text.push_str(&format!("\\u{code:04x}")),
        code => text.push_str(&format!("\\U{code:08x}")),
    }
}

/// Whether `text` can be written bare, as a name or after a dot.
pub fn is_identifier(text: &str) -> bool {
    let mut characters = text.chars();
    characters.next().is_some_and(|first| first == '_' || unicode_ident::is_xid_start(first))
        && characters.all(|next| next == '-' || unicode_ident::is_xid_continue(next))
}

/// The part of `text` that stays a prefix whatever follows: its last character could still combine with the next.
pub fn safe_prefix(text: &str) -> Str {
    let text: String = text.nfc().collect();
    let Some((start, last)) = text.grapheme_indices(true).next_back() else { return Str::new() };
    let is_delimiter = last.len() == 1 && "-_:;/\\,.(){}[]|?!~ \t@#$%^&*+\"'".contains(last);
    let may_compose = |last: char| canonical_combining_class(last) != 0 || compose(last, '\u{301}').is_some();
    let end = match text.char_indices().rfind(|(_, character)| canonical_combining_class(*character) == 0) {
        _ if is_delimiter => text.len(),
        Some((base, _)) if text.ends_with(may_compose) => base,
        _ => start,
    };
    text[..end].into()
}
