//! Writes YAML byte for byte as OpenTofu does, since any other layout would show as a change in a plan.

use yuba_value::{Kind, Value};

use crate::functions::failure::{Outcome, check_size};

/// A quoted string breaks at its first space past this column.
const WIDTH: usize = 80;
/// A longer key is written after a `?`.
const LONGEST_SIMPLE_KEY: usize = 128;

pub(super) fn encode(value: &Value) -> Outcome<String> {
    let mut writer = Writer { out: String::new(), column: 0, is_line_empty: true };
    writer.node(value, None)?;
    writer.indent(0);
    if matches!(value.kind(), Kind::Null(_) | Kind::Bool(_) | Kind::Number(_)) {
        writer.out.push_str("...\n");
    }
    Ok(writer.out)
}

struct Writer {
    out: String,
    column: usize,
    /// Whether the line has only indentation so far, of which `-`, `?` and the `:` that answers it are a part.
    is_line_empty: bool,
}

fn is_break(c: char) -> bool {
    matches!(c, '\r' | '\n' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_printable(c: char) -> bool {
    matches!(c, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}') && c != '\u{feff}'
}

fn fits_literal_block(text: &str) -> bool {
    let has_space_before_break = text.match_indices(is_break).any(|(at, _)| text[..at].ends_with(' '));
    text.contains('\n') && text.chars().all(is_printable) && !text.ends_with(' ') && !has_space_before_break
}

impl Writer {
    fn push(&mut self, c: char) {
        self.out.push(c);
        self.column = if is_break(c) { 0 } else { self.column + 1 };
        self.is_line_empty = is_break(c);
    }

    fn write(&mut self, text: &str) {
        text.chars().for_each(|c| self.push(c));
    }

    /// Writes `text`, apart from what is on the line already.
    fn word(&mut self, text: &str) {
        if self.column > 0 && !self.out.ends_with(' ') {
            self.push(' ');
        }
        self.write(text);
    }

    fn indent(&mut self, depth: usize) {
        if !self.is_line_empty || self.column > depth {
            self.push('\n');
        }
        self.out.extend(std::iter::repeat_n(' ', depth - self.column));
        self.column = depth;
    }

    fn bullet(&mut self, depth: usize, bullet: char) {
        self.indent(depth);
        self.push(bullet);
        self.is_line_empty = true;
    }

    /// `parent` is the indentation of the collection that holds `value`.
    fn node(&mut self, value: &Value, parent: Option<usize>) -> Outcome<()> {
        let depth = parent.map_or(0, |parent| parent + 2);
        match value.kind() {
            Kind::Null(_) | Kind::Unknown(_) => self.word("null"),
            Kind::Bool(truth) => self.word(&truth.to_string()),
            Kind::Number(number) => self.word(&number.to_string()),
            Kind::String(text) => self.string(text, depth.max(2))?,
            Kind::List(items) | Kind::Set(items) | Kind::Tuple(items) => {
                if items.is_empty() {
                    self.word("[]");
                }
                // Right below its key, a sequence is not indented.
                let depth = if self.is_line_empty { depth } else { parent.unwrap_or(0) };
                for item in items.iter() {
                    self.bullet(depth, '-');
                    self.node(item, Some(depth))?;
                }
            }
            Kind::Map(fields) | Kind::Object(fields) => {
                if fields.is_empty() {
                    self.word("{}");
                }
                for (key, value) in fields.iter() {
                    self.key(key, depth)?;
                    self.node(value, Some(depth))?;
                }
            }
        }
        check_size(self.out.len() as u64)
    }

    fn key(&mut self, key: &str, depth: usize) -> Outcome<()> {
        if key.len() > LONGEST_SIMPLE_KEY || key.contains(is_break) {
            self.bullet(depth, '?');
            self.string(key, depth + 2)?;
            self.bullet(depth, ':');
        } else {
            self.indent(depth);
            self.quoted(key, None)?;
            self.push(':');
        }
        Ok(())
    }

    fn string(&mut self, text: &str, depth: usize) -> Outcome<()> {
        if !fits_literal_block(text) {
            return self.quoted(text, Some(depth));
        }
        self.word(if text.starts_with(|c| c == ' ' || is_break(c)) { "|2" } else { "|" });
        self.write(match text.strip_suffix(is_break) {
            None => "-\n",
            Some(rest) if rest.is_empty() || rest.ends_with(is_break) => "+\n",
            Some(_) => "\n",
        });
        for line in text.split_inclusive(is_break) {
            if !line.starts_with(is_break) {
                self.indent(depth);
            }
            self.write(line);
            check_size(self.out.len() as u64)?;
        }
        Ok(())
    }

    /// Long lines continue at `depth`, if there is one.
    fn quoted(&mut self, text: &str, depth: Option<usize>) -> Outcome<()> {
        self.word("\"");
        for (at, c) in text.char_indices() {
            let is_first_inner_space = c == ' ' && at > 0 && at + 1 < text.len() && !text[..at].ends_with(' ');
            match depth {
                Some(depth) if is_first_inner_space && self.column > WIDTH => {
                    self.indent(depth);
                    if text[at + 1..].starts_with(' ') {
                        self.push('\\');
                    }
                    check_size(self.out.len() as u64)?;
                }
                _ if is_printable(c) && !is_break(c) && c != '"' && c != '\\' => self.push(c),
                _ => self.write(&escaped(c)),
            }
        }
        self.push('"');
        Ok(())
    }
}

fn escaped(c: char) -> String {
    let named = "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{85}\u{2028}\u{2029}".chars().zip("0abtnvfre\"\\NLP".chars());
    match (named.into_iter().find(|(meant, _)| *meant == c), c as u32) {
        (Some((_, letter)), _) => format!("\\{letter}"),
        (_, code @ ..=0xff) => format!("\\x{code:02X}"),
        (_, code @ ..=0xffff) => format!("\\u{code:04X}"),
        (_, code) => format!("\\U{code:08X}"),
    }
}
