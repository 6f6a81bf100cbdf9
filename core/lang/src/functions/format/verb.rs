//! One verb of a format string: `%[flags][width][.precision][[position]]letter`.

use unicode_segmentation::UnicodeSegmentation;
use yuba_value::{Kind, Type, Value, json};

use super::number;
use crate::functions::args::convert_argument;
use crate::functions::failure::{Failure, Outcome, check_size};

pub(super) struct Verb<'a> {
    flags: &'a str,
    pub width: usize,
    pub precision: Option<usize>,
    /// Counts from 1.
    pub position: Option<usize>,
    pub letter: char,
}

fn split_number(text: &str) -> (usize, &str) {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = text[..text.len() - rest.len()].bytes();
    (digits.fold(0, |number: usize, digit| number.saturating_mul(10).saturating_add((digit - b'0').into())), rest)
}

impl<'a> Verb<'a> {
    /// Reads what follows a `%`, and answers the text after it too.
    pub fn parse(text: &'a str) -> Option<(Verb<'a>, &'a str)> {
        let (flags, rest) = text.split_at(text.find(|c| !"0#-+ ".contains(c))?);
        let (width, rest) = split_number(rest);
        let (precision, rest) =
            rest.strip_prefix('.').map(split_number).map_or((None, rest), |(n, rest)| (Some(n), rest));
        let (position, rest) = match rest.strip_prefix('[') {
            Some(inner) if !inner.starts_with(|c| matches!(c, '1'..='9')) => return None,
            Some(inner) => {
                let (position, rest) = split_number(inner);
                (Some(position), rest.strip_prefix(']')?)
            }
            None => (None, rest),
        };
        let letter = rest.chars().next().filter(|letter| "vtbdoxXeEfgGsq".contains(*letter))?;
        Some((Verb { flags, width, precision, position, letter }, &rest[1..]))
    }

    pub fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    pub fn render(&self, argument: usize, value: &Value) -> Outcome<String> {
        check_size(self.width as u64)?;
        let as_json = |value: &Value| {
            json::to_string(value).map_err(|why| Failure::at(argument, "has no JSON form").because(why))
        };
        let ty = match self.letter {
            'v' => Type::Any,
            't' => Type::Bool,
            's' | 'q' => Type::String,
            _ => Type::Number,
        };
        let value = convert_argument(argument, value, &ty)?;
        let text = match (self.letter, value.kind()) {
            ('v', Kind::String(text)) if !self.has('#') => text.to_string(),
            ('v', Kind::Number(number)) if !self.has('#') => number::shortest(number),
            ('v', _) => as_json(&value)?,
            (_, Kind::Bool(truth)) => return Ok(truth.to_string()),
            (_, Kind::Number(number)) => return number::render(self, argument, number),
            (letter, Kind::String(text)) => {
                let kept: String = match self.precision {
                    Some(precision @ 1..) => text.graphemes(true).take(precision).collect(),
                    _ => text.to_string(),
                };
                if letter == 'q' { as_json(&Value::string(kept))? } else { kept }
            }
            _ => return Err(Failure::at(argument, "must not be null").help("Only `%v` formats a null.")),
        };
        let missing = self.width - text.graphemes(true).take(self.width).count();
        let padding = if self.has('0') { "0" } else { " " }.repeat(missing);
        Ok(if self.has('-') { text + &padding } else { padding + &text })
    }
}
