//! Styled lines: the page gives each style a class, and a terminal a colour.

use std::borrow::Cow;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Color {
    #[default]
    Off,
    On,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    pub pieces: Vec<(Style, String)>,
    /// In a diff: the outermost attribute, block or output that the line belongs to.
    pub subject: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Strong,
    Faint,
    Added,
    Removed,
    Changed,
    Read,
    Unknown,
    Sensitive,
    WriteOnly,
    Alert,
    Proposal,
    /// Spaces that only line values up. A narrow page leaves them out.
    Padding,
}

impl Style {
    pub fn name(self) -> &'static str {
        self.name_and_code().0
    }

    fn name_and_code(self) -> (&'static str, &'static str) {
        match self {
            Style::Plain => ("plain", ""),
            Style::Strong => ("strong", "1"),
            Style::Faint => ("faint", "90"),
            Style::Added => ("added", "32"),
            Style::Removed => ("removed", "31"),
            Style::Changed => ("changed", "33"),
            Style::Read => ("read", "36"),
            Style::Unknown => ("unknown", "36"),
            Style::Sensitive => ("sensitive", "35"),
            Style::WriteOnly => ("write-only", "35"),
            Style::Alert => ("alert", "31"),
            Style::Proposal => ("proposal", "34"),
            Style::Padding => ("padding", ""),
        }
    }
}

impl Line {
    pub(super) fn new(style: Style, text: impl AsRef<str>) -> Line {
        Line::default().and(style, text)
    }

    pub(super) fn and(mut self, style: Style, text: impl AsRef<str>) -> Line {
        self.push(style, text.as_ref());
        self
    }

    pub(super) fn push(&mut self, style: Style, text: &str) {
        let text = escape(text, &['\t']);
        match self.pieces.last_mut() {
            Some((last, piece)) if *last == style => piece.push_str(&text),
            _ => self.pieces.push((style, text.into_owned())),
        }
    }
}

/// Where a layout goes: into lines for the page, or straight into a terminal's text.
pub(super) trait Sheet {
    fn start_line(&mut self);
    fn put(&mut self, style: Style, text: &str);
    /// How many lines [`Sheet::claim`] would pass over.
    fn line_count(&self) -> usize {
        0
    }
    /// Gives the lines from `first` on their subject.
    fn claim(&mut self, _first: usize, _subject: &str) {}

    fn put_spaces(&mut self, style: Style, count: usize) {
        const SPACES: &str = "                                ";
        (0..count).step_by(SPACES.len()).for_each(|done| self.put(style, &SPACES[..SPACES.len().min(count - done)]));
    }
}

impl Sheet for Vec<Line> {
    fn start_line(&mut self) {
        self.push(Line::default());
    }

    fn put(&mut self, style: Style, text: &str) {
        if let Some(line) = self.last_mut() {
            line.push(style, text);
        }
    }

    fn line_count(&self) -> usize {
        self.len()
    }

    fn claim(&mut self, first: usize, subject: &str) {
        self[first..].iter_mut().for_each(|line| line.subject = Some(subject.into()));
    }
}

/// Text under way.
pub(super) struct Screen {
    pub text: String,
    color: Color,
    /// Of the end of the last line, while that has no line break yet.
    open: Option<Style>,
}

impl Sheet for Screen {
    fn start_line(&mut self) {
        self.end_line();
        self.open = Some(Style::Plain);
    }

    fn put(&mut self, style: Style, text: &str) {
        if !text.is_empty() {
            self.switch_to(style);
            self.text.push_str(&escape(text, &['\t']));
        }
    }
}

impl Screen {
    pub fn new(color: Color) -> Screen {
        Screen { text: String::new(), color, open: None }
    }

    fn switch_to(&mut self, style: Style) {
        let before = self.open.replace(style).unwrap_or(Style::Plain);
        if self.color == Color::On && before != style {
            let [old, new] = [before, style].map(|style| style.name_and_code().1);
            self.text.extend((!old.is_empty()).then_some("\x1b[0m"));
            self.text.extend(["\x1b[", new, "m"].into_iter().filter(|_| !new.is_empty()));
        }
    }

    pub fn end_line(&mut self) {
        if self.open.is_some() {
            self.switch_to(Style::Plain);
            self.text.push('\n');
            self.open = None;
        }
    }

    pub fn line(&mut self, line: Line) {
        self.start_line();
        line.pieces.iter().for_each(|(style, piece)| self.put(*style, piece));
        self.end_line();
    }

    pub fn say(&mut self, style: Style, text: impl AsRef<str>) {
        self.start_line();
        self.put(style, text.as_ref());
        self.end_line();
    }

    pub fn lines(&mut self, lines: Vec<Line>) {
        lines.into_iter().for_each(|line| self.line(line));
    }

    /// One empty line, unless there is one already or nothing yet.
    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }
}

/// Escapes what would steer a terminal or reorder the text. Newlines and tabs stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    escape(text, &['\n', '\t'])
}

pub(super) fn is_steering(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// With no early exit, the compiler checks many bytes at a time.
fn is_plain(text: &str) -> bool {
    text.bytes().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~'))
}

pub(super) fn escape<'a>(text: &'a str, kept: &[char]) -> Cow<'a, str> {
    let is_escaped = |character: char| is_steering(character) && !kept.contains(&character);
    if is_plain(text) || !text.contains(is_escaped) {
        return text.into();
    }
    let mut escaped = String::new();
    for character in text.chars() {
        match character {
            _ if !is_escaped(character) => escaped.push(character),
            '\n' | '\r' | '\t' => escaped.extend(character.escape_default()),
            _ => escaped.push_str(&format!("\\u{:04x}", u32::from(character))),
        }
    }
    escaped.into()
}
