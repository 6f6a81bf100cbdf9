//! Source files, and places in them.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use yuba_value::Str;

use crate::Diagnostic;

#[derive(Debug)]
pub struct Source {
    /// As shown in messages.
    pub name: Str,
    pub text: String,
    line_starts: OnceLock<Vec<usize>>,
}

/// A range of bytes in a file. It keeps the file alive, so a diagnostic can be shown wherever it ends up.
#[derive(Clone)]
pub struct Span {
    pub source: Arc<Source>,
    pub start: u32,
    pub end: u32,
}

/// Both count from 1; the column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Source {
    pub fn new(name: impl Into<Str>, text: impl Into<String>) -> Arc<Source> {
        Arc::new(Source { name: name.into(), text: text.into(), line_starts: OnceLock::new() })
    }

    /// Refuses bytes that are not UTF-8, and points at the first of them.
    pub fn from_bytes(name: impl Into<Str>, bytes: Vec<u8>) -> Result<Arc<Source>, Diagnostic> {
        match String::from_utf8(bytes) {
            Ok(text) => Ok(Source::new(name, text)),
            Err(error) => {
                let at = error.utf8_error().valid_up_to();
                let source = Source::new(name, String::from_utf8_lossy(error.as_bytes()));
                Err(Diagnostic::error("File is not UTF-8")
                    .at(&source.span(at..at + char::REPLACEMENT_CHARACTER.len_utf8()))
                    .detail(format!("{} is saved in another encoding, such as UTF-16 or Windows-1252.", source.name))
                    .help("Save it as UTF-8."))
            }
        }
    }

    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        let clamp = |offset: usize| u32::try_from(offset.min(self.text.len())).unwrap_or(u32::MAX);
        Span { source: self.clone(), start: clamp(range.start), end: clamp(range.end) }
    }

    pub fn position(&self, offset: u32) -> Position {
        let offset = offset as usize;
        let starts = self
            .line_starts
            .get_or_init(|| [0].into_iter().chain(self.text.match_indices('\n').map(|(at, _)| at + 1)).collect());
        let line = starts.partition_point(|&start| start <= offset);
        let before = self.text.get(starts[line - 1]..offset).unwrap_or_default();
        Position { line, column: before.trim_start_matches('\u{feff}').chars().count() + 1 }
    }
}

impl Span {
    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn text(&self) -> &str {
        self.source.text.get(self.range()).unwrap_or_default()
    }

    /// From the start of this span to the end of `other`.
    pub fn to(&self, other: &Span) -> Span {
        Span { source: self.source.clone(), start: self.start, end: other.end.max(self.start) }
    }
}

impl PartialEq for Span {
    fn eq(&self, other: &Span) -> bool {
        (self.start, self.end) == (other.start, other.end) && self.source.name == other.source.name
    }
}

/// `main.tf:12`
impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.source.name, self.source.position(self.start).line)
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{:?}", self.source.name, self.range())
    }
}
