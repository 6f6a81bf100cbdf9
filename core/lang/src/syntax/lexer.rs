//! Splits native syntax into tokens. It never fails: what it cannot read becomes a token that the parser refuses.

use super::BinaryOp;
use super::token::{Token, TokenKind};

pub(super) const BYTE_ORDER_MARK: char = '\u{feff}';

/// What the text at hand is part of.
#[derive(Clone, Copy)]
pub(super) enum Mode<'a> {
    Code,
    /// Code inside `${ }` or `%{ }`, with the number of its own braces that are open.
    Sequence(usize),
    Quoted,
    /// With the word that ends it.
    Heredoc(&'a str),
    /// A whole text that is a template, such as a template file.
    Template,
}

/// The last token is always `End`. Comments and spaces leave none. It stops once there are too many.
pub(super) fn tokenize<'a>(text: &'a str, mode: Mode<'a>) -> Vec<Token> {
    let at = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len_utf8() } else { 0 };
    let mut lexer = Lexer { text, at, modes: Vec::new(), tokens: Vec::new() };
    while lexer.at < text.len() && lexer.tokens.len() <= crate::limits::TOKENS {
        match lexer.modes.last().copied().unwrap_or(mode) {
            Mode::Code | Mode::Sequence(_) => lexer.code(),
            Mode::Quoted => lexer.quoted(),
            Mode::Heredoc(marker) => lexer.heredoc(marker),
            Mode::Template => lexer.template(),
        }
    }
    lexer.emit(TokenKind::End, 0);
    lexer.tokens
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    modes: Vec<Mode<'a>>,
    tokens: Vec<Token>,
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn emit(&mut self, kind: TokenKind, length: usize) {
        self.tokens.push(Token { kind, start: self.at, end: self.at + length });
        self.at += length;
    }

    fn code(&mut self) {
        let rest = self.rest();
        match rest.as_bytes() {
            [b' ' | b'\t', ..] => self.at += rest.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count(),
            [b'#', ..] | [b'/', b'/', ..] => self.at += rest.find('\n').unwrap_or(rest.len()),
            [b'/', b'*', ..] => match rest[2..].find("*/") {
                Some(length) => self.at += length + 4,
                None => self.emit(TokenKind::Invalid, rest.len()),
            },
            [b'"', ..] => {
                self.modes.push(Mode::Quoted);
                self.emit(TokenKind::OpenQuote, 1);
            }
            [b'{', ..] => {
                if let Some(Mode::Sequence(braces)) = self.modes.last_mut() {
                    *braces += 1;
                }
                self.emit(TokenKind::OpenBrace, 1);
            }
            [b'}', ..] => self.close_brace(),
            [b'~', b'}', ..] if matches!(self.modes.last(), Some(Mode::Sequence(0))) => {
                self.modes.pop();
                self.emit(TokenKind::CloseSequence, 2);
            }
            [b'<', b'<', ..] => self.open_heredoc(),
            [b'0'..=b'9', ..] => self.emit(TokenKind::Number, number_length(rest.as_bytes())),
            _ => match word_length(rest) {
                0 => {
                    let (kind, length) = symbol(rest);
                    self.emit(kind, length);
                }
                length => self.emit(TokenKind::Word, length),
            },
        }
    }

    fn close_brace(&mut self) {
        match self.modes.last_mut() {
            Some(Mode::Sequence(0)) => {
                self.modes.pop();
                return self.emit(TokenKind::CloseSequence, 1);
            }
            Some(Mode::Sequence(braces)) => *braces -= 1,
            _ => {}
        }
        self.emit(TokenKind::CloseBrace, 1);
    }

    fn open_heredoc(&mut self) {
        let rest = self.rest();
        let header = rest.strip_prefix("<<-").unwrap_or(&rest[2..]);
        let (marker, after) = header.split_at(word_length(header));
        match line_break_length(after) {
            Some(length) if !marker.is_empty() => {
                self.modes.push(Mode::Heredoc(marker));
                self.emit(TokenKind::OpenHeredoc, rest.len() - after.len() + length);
            }
            _ => self.emit(TokenKind::Invalid, rest.bytes().take_while(|&byte| byte == b'<').count()),
        }
    }

    /// Takes a `${` or `%{`, if one comes next.
    fn open_sequence(&mut self) -> bool {
        let (kind, after) = match self.rest().as_bytes() {
            [b'$', b'{', after @ ..] => (TokenKind::OpenInterpolation, after),
            [b'%', b'{', after @ ..] => (TokenKind::OpenDirective, after),
            _ => return false,
        };
        self.modes.push(Mode::Sequence(0));
        self.emit(kind, if after.starts_with(b"~") { 3 } else { 2 });
        true
    }

    fn quoted(&mut self) {
        match self.rest().as_bytes() {
            [b'"', ..] => {
                self.modes.pop();
                self.emit(TokenKind::CloseQuote, 1);
            }
            [b'\r' | b'\n', ..] => {
                // The next line is most likely code again, even if this string was inside another.
                self.modes.pop();
                while let [.., Mode::Quoted, Mode::Sequence(_)] = self.modes[..] {
                    self.modes.truncate(self.modes.len() - 2);
                }
                self.emit(TokenKind::MissingQuote, 0);
            }
            _ if self.open_sequence() => {}
            bytes => self.emit(TokenKind::Text, text_length(bytes, true)),
        }
    }

    fn heredoc(&mut self, marker: &str) {
        if self.open_sequence() {
            return;
        }
        let rest = self.rest();
        let (line, after) = rest.split_at(text_length(rest.as_bytes(), false));
        let line_break = line_break_length(after);
        let is_whole_line = self.text[..self.at].ends_with('\n') && (line_break.is_some() || after.is_empty());
        if is_whole_line && line.trim() == marker {
            self.modes.pop();
            return self.emit(TokenKind::CloseHeredoc, line.len());
        }
        match line.len() + line_break.unwrap_or(0) {
            // A carriage return on its own.
            0 => self.emit(TokenKind::Invalid, 1),
            length => self.line_of_text(length),
        }
    }

    /// Where one blank separates a `$` or `%` from the line break, OpenTofu's `~` strips the break alone.
    fn line_of_text(&mut self, length: usize) {
        let line_break = match self.rest().as_bytes()[..length] {
            [.., b'$' | b'%', b' ' | b'\t' | b'\r', b'\n'] => 1,
            [.., b'$' | b'%', b' ' | b'\t', b'\r', b'\n'] => 2,
            _ => 0,
        };
        self.emit(TokenKind::Text, length - line_break);
    }

    fn template(&mut self) {
        if self.open_sequence() {
            return;
        }
        let rest = self.rest();
        let length = text_length(rest.as_bytes(), false);
        match length + line_break_length(&rest[length..]).unwrap_or(0) {
            // After a carriage return on its own, OpenTofu takes all that is left as text.
            0 => self.emit(TokenKind::Text, rest.len()),
            length => self.line_of_text(length),
        }
    }
}

fn line_break_length(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'\n', ..] => Some(1),
        [b'\r', b'\n', ..] => Some(2),
        _ => None,
    }
}

/// Up to the next line break, `${`, `%{` or closing quote.
fn text_length(bytes: &[u8], is_quoted: bool) -> usize {
    let mut length = 0;
    loop {
        length += match bytes[length..] {
            [] | [b'\r' | b'\n', ..] | [b'$' | b'%', b'{', ..] => return length,
            [b'"', ..] if is_quoted => return length,
            [b'\\', next, ..] if is_quoted && !matches!(next, b'\r' | b'\n') => 2,
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => 3,
            _ => 1,
        };
    }
}

fn word_length(text: &str) -> usize {
    if !text.starts_with(|first| first == '_' || unicode_ident::is_xid_start(first)) {
        return 0;
    }
    let plain = text.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')).count();
    text[plain..].find(|next| next != '-' && !unicode_ident::is_xid_continue(next)).map_or(text.len(), |at| plain + at)
}

/// Takes in any run of digits, dots and exponents, so that `1.2.3` is one bad number. It never ends in a dot.
fn number_length(bytes: &[u8]) -> usize {
    let (mut at, mut length) = (0, 0);
    loop {
        at += match bytes[at..] {
            [b'0'..=b'9' | b'.', ..] => 1,
            [b'e' | b'E', b'0'..=b'9', ..] => 2,
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => 3,
            _ => return length,
        };
        if bytes[at - 1] != b'.' {
            length = at;
        }
    }
}

fn symbol(text: &str) -> (TokenKind, usize) {
    use TokenKind::*;
    match text.as_bytes() {
        [b'\n', ..] => (Newline, 1),
        [b'\r', b'\n', ..] => (Newline, 2),
        [b'=', b'=', ..] => (Operator(BinaryOp::Equal), 2),
        [b'!', b'=', ..] => (Operator(BinaryOp::NotEqual), 2),
        [b'<', b'=', ..] => (Operator(BinaryOp::LessOrEqual), 2),
        [b'>', b'=', ..] => (Operator(BinaryOp::GreaterOrEqual), 2),
        [b'&', b'&', ..] => (Operator(BinaryOp::And), 2),
        [b'|', b'|', ..] => (Operator(BinaryOp::Or), 2),
        [b'=', b'>', ..] => (Arrow, 2),
        [b':', b':', ..] => (DoubleColon, 2),
        [b'.', b'.', b'.', ..] => (Ellipsis, 3),
        [b'<', ..] => (Operator(BinaryOp::Less), 1),
        [b'>', ..] => (Operator(BinaryOp::Greater), 1),
        [b'+', ..] => (Operator(BinaryOp::Add), 1),
        [b'-', ..] => (Operator(BinaryOp::Subtract), 1),
        [b'*', ..] => (Operator(BinaryOp::Multiply), 1),
        [b'/', ..] => (Operator(BinaryOp::Divide), 1),
        [b'%', ..] => (Operator(BinaryOp::Modulo), 1),
        [b'!', ..] => (Bang, 1),
        [b'=', ..] => (Assign, 1),
        [b'?', ..] => (Question, 1),
        [b':', ..] => (Colon, 1),
        [b',', ..] => (Comma, 1),
        [b'.', ..] => (Dot, 1),
        [b'(', ..] => (OpenParen, 1),
        [b')', ..] => (CloseParen, 1),
        [b'[', ..] => (OpenBracket, 1),
        [b']', ..] => (CloseBracket, 1),
        _ => (Invalid, text.chars().next().map_or(0, char::len_utf8)),
    }
}
