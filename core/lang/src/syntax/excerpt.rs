//! Text to parse, and where it sits in its file.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use crate::{Source, Span};

/// A whole file, or the decoded content of a JSON string.
pub(super) struct Excerpt<'a> {
    pub text: Cow<'a, str>,
    pub source: &'a Arc<Source>,
    /// Where `text` starts in the file.
    pub start: usize,
    /// For each decoded escape, where it ends in `text` and in the file.
    pub escapes: Vec<(usize, usize)>,
}

impl<'a> Excerpt<'a> {
    pub fn whole(source: &'a Arc<Source>) -> Excerpt<'a> {
        Excerpt { text: Cow::Borrowed(&source.text), source, start: 0, escapes: Vec::new() }
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        self.source.span(self.offset_in_file(range.start)..self.offset_in_file(range.end))
    }

    fn offset_in_file(&self, offset: usize) -> usize {
        let earlier = &self.escapes[..self.escapes.partition_point(|&(end, _)| end <= offset)];
        let (in_text, in_file) = earlier.last().copied().unwrap_or((0, self.start));
        in_file + (offset - in_text)
    }
}
