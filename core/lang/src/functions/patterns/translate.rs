//! Rewrites an RE2 pattern for the `regex` crate.
//!
//! The two differ in many corners: RE2's `\d`, `\w`, `\s` and `\b` are ASCII, its classes do not nest,
//! a stray brace is a literal, and it has `\Q…\E` and octal escapes.

use std::fmt::Write;

use yuba_value::Str;

type Step<T = ()> = Result<T, &'static str>;

/// RE2's limit, for one repetition and for nested ones multiplied.
const MOST_REPEATS: u32 = 1000;

/// The rewritten pattern, and the name of each of its groups.
pub(super) fn translate(pattern: &str) -> Step<(String, Vec<Str>)> {
    let mut translator =
        Translator { rest: pattern, out: String::new(), names: Vec::new(), repeats: vec![1], last_repeats: 1 };
    let mut follows_repetition = false;
    while let Some(c) = translator.next() {
        let is_repetition = translator.repetition(c)?;
        if is_repetition && follows_repetition {
            return Err("one repetition follows another");
        }
        if !is_repetition {
            translator.item(c)?;
        }
        follows_repetition = is_repetition;
    }
    Ok((translator.out, translator.names))
}

struct Translator<'a> {
    rest: &'a str,
    out: String,
    names: Vec<Str>,
    /// For each open group, the most times that anything in it repeats.
    repeats: Vec<u32>,
    /// The same for the item just written.
    last_repeats: u32,
}

impl<'a> Translator<'a> {
    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    /// Takes the text before `end`, and `end` too.
    fn until(&mut self, end: &str) -> Option<&'a str> {
        let (before, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(before)
    }

    fn literal(&mut self, c: char) {
        let _ = if c.is_alphanumeric() { self.out.write_char(c) } else { write!(self.out, r"\x{{{:x}}}", c as u32) };
    }

    fn note_repeats(&mut self, times: u32) {
        self.last_repeats = times;
        if let Some(most) = self.repeats.last_mut() {
            *most = times.max(*most);
        }
    }

    /// Writes the repetition that starts with `c`, if one does.
    fn repetition(&mut self, c: char) -> Step<bool> {
        match c {
            '*' | '+' | '?' => self.out.push(c),
            '{' => {
                let Some((bounds, times)) = repeat_bounds(self.rest) else { return Ok(false) };
                let times = self.last_repeats.saturating_mul(times);
                if times > MOST_REPEATS {
                    return Err("something repeats more than 1000 times");
                }
                self.note_repeats(times.max(1));
                self.out.extend(["{", bounds, "}"]);
                self.until("}");
            }
            _ => return Ok(false),
        }
        if self.eat("?") {
            self.out.push('?');
        }
        Ok(true)
    }

    fn item(&mut self, c: char) -> Step {
        self.last_repeats = 1;
        match c {
            '.' | '^' | '$' | '|' => self.out.push(c),
            '(' => self.group()?,
            ')' => {
                let times = self.repeats.pop().unwrap_or(1);
                self.note_repeats(times);
                self.out.push(c);
            }
            '[' => self.class()?,
            '\\' => self.escape()?,
            _ => self.literal(c),
        }
        Ok(())
    }

    fn group(&mut self) -> Step {
        if ["?=", "?!", "?<=", "?<!"].iter().any(|start| self.rest.starts_with(start)) {
            return Err("RE2 cannot look ahead or behind");
        }
        if self.eat("?P<") || self.eat("?<") {
            let is_name = |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            let name = self.until(">").filter(is_name).ok_or("a group's name takes letters, digits and underscores")?;
            self.names.push(name.into());
        } else if self.eat("?") {
            return self.flags();
        } else {
            self.names.push(Str::new());
        }
        self.repeats.push(1);
        self.out.push('(');
        Ok(())
    }

    fn flags(&mut self) -> Step {
        let (written, rest) = self.rest.split_at(self.rest.find([':', ')']).ok_or("a group is not closed")?);
        let (on, off) = written.split_once('-').unwrap_or((written, ""));
        if written.ends_with('-') || !on.chars().chain(off.chars()).all(|flag| "imsU".contains(flag)) {
            return Err("the only flags are i, m, s and U");
        }
        // Unicode is on already; naming it keeps the list from being empty.
        self.out.push_str("(?u");
        self.out.extend("imsU".chars().filter(|flag| on.contains(*flag) && !off.contains(*flag)));
        self.out.extend((!off.is_empty()).then_some('-'));
        self.out.extend("imsU".chars().filter(|flag| off.contains(*flag)));
        self.rest = rest;
        let end = self.next();
        self.repeats.extend((end == Some(':')).then_some(1));
        self.out.extend(end);
        Ok(())
    }

    fn escape(&mut self) -> Step {
        let assertions = [("A", r"\A"), ("z", r"\z"), ("b", r"(?-u:\b)"), ("B", r"(?-u:\B)")];
        if let Some((_, assertion)) = assertions.iter().find(|(letter, _)| self.eat(letter)) {
            self.out.push_str(assertion);
        } else if self.eat("Q") {
            let quoted = self.until(r"\E").unwrap_or_else(|| std::mem::take(&mut self.rest));
            quoted.chars().for_each(|c| self.literal(c));
        } else if !self.escaped_class()? {
            let c = self.escaped_character()?;
            self.literal(c);
        }
        Ok(())
    }

    /// Writes the class that follows a backslash, if one does.
    fn escaped_class(&mut self) -> Step<bool> {
        let Some(letter) = self.rest.chars().next().filter(|c| "dDsSwWpP".contains(*c)) else { return Ok(false) };
        self.next();
        let mut is_negated = letter.is_uppercase();
        let members = match letter.to_ascii_lowercase() {
            'd' => "0-9".into(),
            's' => r"\t\n\f\r ".into(),
            'w' => "0-9A-Za-z_".into(),
            _ => {
                let name: Option<String> = if self.eat("{") {
                    is_negated ^= self.eat("^");
                    self.until("}").map(String::from)
                } else {
                    self.next().map(String::from)
                };
                let name = name.filter(|name| !name.contains(['=', ':'])).ok_or(r"`\p` needs the name of a class")?;
                format!(r"\p{{{name}}}")
            }
        };
        self.out.extend([if is_negated { "[^" } else { "[" }, &members, "]"]);
        Ok(true)
    }

    fn escaped_character(&mut self) -> Step<char> {
        let octal_digits = self.rest.bytes().take(3).take_while(|digit| (b'0'..=b'7').contains(digit)).count();
        let (digits, radix) = if octal_digits > 1 || self.rest.starts_with('0') {
            (self.rest.split_at_checked(octal_digits), 8)
        } else if self.eat("x{") {
            (self.rest.split_once('}'), 16)
        } else if self.eat("x") {
            (self.rest.split_at_checked(2), 16)
        } else {
            return match self.next().ok_or("it ends with a backslash")? {
                'a' => Ok('\x07'),
                'f' => Ok('\x0c'),
                'n' => Ok('\n'),
                'r' => Ok('\r'),
                't' => Ok('\t'),
                'v' => Ok('\x0b'),
                '1'..='9' => Err("RE2 cannot refer back to a group"),
                c if c.is_ascii() && !c.is_alphanumeric() => Ok(c),
                _ => Err("a backslash is followed by a letter that has no meaning in RE2"),
            };
        };
        let (digits, rest) = digits.filter(|(digits, _)| !digits.starts_with('+')).unwrap_or_default();
        self.rest = rest;
        u32::from_str_radix(digits, radix).ok().and_then(char::from_u32).ok_or("a character code is not valid")
    }

    fn class(&mut self) -> Step {
        let opening = if self.eat("^") { "[^" } else { "[" };
        self.out.push_str(opening);
        // A bracket that comes first is a member.
        self.class_member()?;
        while !self.eat("]") {
            self.class_member()?;
        }
        self.out.push(']');
        Ok(())
    }

    fn class_member(&mut self) -> Step {
        const NAMES: &str = "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";
        let named = self.rest.strip_prefix("[:").and_then(|rest| rest.split_once(':'));
        if let Some((name, rest)) = named.and_then(|(name, rest)| Some((name, rest.strip_prefix(']')?))) {
            if !NAMES.split(' ').any(|known| known == name.strip_prefix('^').unwrap_or(name)) {
                return Err("a class between `[:` and `:]` has an unknown name");
            }
            self.out.extend(["[:", name, ":]"]);
            self.rest = rest;
            return Ok(());
        }
        let start = self.rest;
        if self.eat("\\") && self.escaped_class()? {
            return Ok(());
        }
        self.rest = start;
        self.class_character()?;
        if !self.rest.starts_with("-]") && self.eat("-") {
            self.out.push('-');
            self.class_character()?;
        }
        Ok(())
    }

    fn class_character(&mut self) -> Step {
        let c = match self.next().ok_or("a `[` is not closed")? {
            '\\' => self.escaped_character()?,
            c => c,
        };
        self.literal(c);
        Ok(())
    }
}

/// What stands between the braces of `{2}`, `{2,}` or `{2,5}`, and the larger number.
fn repeat_bounds(text: &str) -> Option<(&str, u32)> {
    let (bounds, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != ',')?);
    let number = |digits: &str| {
        let is_plain = !digits.is_empty() && !digits.contains(',') && (digits == "0" || !digits.starts_with('0'));
        is_plain.then(|| digits.parse().unwrap_or(u32::MAX))
    };
    let times = match bounds.split_once(',') {
        None => number(bounds)?,
        Some((least, "")) => number(least)?,
        Some((least, most)) => number(least)?.max(number(most)?),
    };
    rest.starts_with('}').then_some((bounds, times))
}
