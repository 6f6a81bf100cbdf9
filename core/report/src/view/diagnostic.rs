//! Errors and warnings, each with the few masked lines of source that it points at.

use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use yuba_lang::{Diagnostic, Span};

use super::Secrets;

/// A long span, or a file that is all one line, is shown only in part.
const MOST_LINES: usize = 6;
const MOST_BYTES: usize = 400;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DiagnosticView {
    pub is_error: bool,
    pub summary: String,
    /// Like `help` and `address`, it may be empty.
    pub detail: String,
    pub help: String,
    pub address: String,
    pub place: Option<Place>,
    /// The one for `place` comes first.
    pub excerpts: Vec<Excerpt>,
}

/// `start` and `end` count bytes from 0. Lines and columns count from 1, the columns in characters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub start: u32,
    pub end: u32,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Excerpt {
    pub place: Place,
    /// Starts on the line of `place`.
    pub text: String,
    /// The bytes of `text` to point at.
    pub start: usize,
    pub end: usize,
    /// Empty for the diagnostic's own place.
    pub label: String,
}

impl Place {
    pub fn of(span: &Span) -> Place {
        let (from, to) = (span.source.position(span.start), span.source.position(span.end));
        Place {
            file: span.source.name.to_string(),
            start: span.start,
            end: span.end,
            line: from.line,
            column: from.column,
            end_line: to.line,
            end_column: to.column,
        }
    }
}

pub fn diagnostics(diagnostics: &[Diagnostic], secrets: &Secrets) -> Vec<DiagnosticView> {
    let mut masked = HashMap::new();
    let mut show = |span: &Span, label: &str| {
        excerpt(masked.entry(Arc::as_ptr(&span.source)).or_insert_with(|| secrets.mask(&span.source)), span, label)
    };
    let view = |diagnostic: &Diagnostic| {
        let labels = diagnostic.labels.iter().map(|(span, label)| (span, label.as_str()));
        let spans = diagnostic.span.iter().map(|span| (span, "")).chain(labels);
        DiagnosticView {
            is_error: diagnostic.is_error(),
            summary: diagnostic.summary.to_string(),
            detail: diagnostic.detail.to_string(),
            help: diagnostic.help.to_string(),
            address: diagnostic.address.to_string(),
            place: diagnostic.span.as_ref().map(Place::of),
            excerpts: spans.map(|(span, label)| show(span, label)).collect(),
        }
    };
    diagnostics.iter().map(view).collect()
}

fn excerpt(text: &str, span: &Span, label: &str) -> Excerpt {
    let start = text.floor_char_boundary(span.start as usize);
    let lead = &text[text.floor_char_boundary(start.saturating_sub(MOST_BYTES))..start];
    let lead = lead.rsplit('\n').next().unwrap_or_default().trim_start_matches('\u{feff}');
    let window = &text[start..text.floor_char_boundary(start.saturating_add(MOST_BYTES))];
    let length = span.range().len();
    let mut line_ends = window.match_indices('\n').map(|(at, _)| at).enumerate();
    let last = line_ends.find(|&(line, at)| at + 1 >= length || line + 1 == MOST_LINES);
    let shown = window[..last.map_or(window.len(), |(_, at)| at)].trim_end_matches('\r');
    Excerpt {
        place: Place::of(span),
        text: format!("{lead}{shown}"),
        start: lead.len(),
        end: lead.len() + shown.floor_char_boundary(length),
        label: label.into(),
    }
}
