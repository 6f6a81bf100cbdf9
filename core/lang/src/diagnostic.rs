//! Errors and warnings: a constant headline, the place, the cause, and a way forward.
//!
//! No message may quote a value whose marks hide its content.

use std::collections::HashSet;

use yuba_value::Str;

use crate::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub summary: Str,
    /// The cause, in whole sentences. Like `help` and `address`, it may be empty.
    pub detail: Str,
    pub help: Str,
    pub span: Option<Span>,
    /// Other places that take part, each with a few words.
    pub labels: Vec<(Span, Str)>,
    /// The resource instance that was being worked on.
    pub address: Str,
}

impl Diagnostic {
    pub fn new(severity: Severity, summary: impl Into<Str>) -> Diagnostic {
        let (detail, help, address) = Default::default();
        Diagnostic { severity, summary: summary.into(), detail, help, span: None, labels: Vec::new(), address }
    }

    pub fn error(summary: impl Into<Str>) -> Diagnostic {
        Diagnostic::new(Severity::Error, summary)
    }

    pub fn warning(summary: impl Into<Str>) -> Diagnostic {
        Diagnostic::new(Severity::Warning, summary)
    }

    pub fn at(self, span: &Span) -> Diagnostic {
        Diagnostic { span: Some(span.clone()), ..self }
    }

    /// Sets the place, unless there is one already.
    pub fn or_at(self, span: Option<&Span>) -> Diagnostic {
        Diagnostic { span: self.span.or_else(|| span.cloned()), ..self }
    }

    pub fn detail(self, detail: impl Into<Str>) -> Diagnostic {
        Diagnostic { detail: detail.into(), ..self }
    }

    pub fn help(self, help: impl Into<Str>) -> Diagnostic {
        Diagnostic { help: help.into(), ..self }
    }

    pub fn label(mut self, span: &Span, text: impl Into<Str>) -> Diagnostic {
        self.labels.push((span.clone(), text.into()));
        self
    }

    /// Replaces the help with "Did you mean" when one of `candidates` is close to `name`.
    pub fn suggest<S: AsRef<str>>(self, name: &str, candidates: impl IntoIterator<Item = S>) -> Diagnostic {
        match closest(name, candidates) {
            Some(meant) => self.help(format!("Did you mean `{}`?", meant.as_ref())),
            None => self,
        }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// The candidate that `name` is most likely a misspelling of.
pub fn closest<S: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    let tolerance = (name.chars().count() / 3).clamp(1, 4);
    candidates
        .into_iter()
        .filter(|candidate| candidate.as_ref() != name && candidate.as_ref().len().abs_diff(name.len()) <= tolerance)
        .filter(|candidate| candidate.as_ref().len() <= 256)
        .map(|candidate| (strsim::osa_distance(name, candidate.as_ref()), candidate))
        .filter(|(distance, _)| *distance <= tolerance)
        .min_by(|a, b| (a.0, a.1.as_ref()).cmp(&(b.0, b.1.as_ref())))
        .map(|(_, candidate)| candidate)
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Diagnostics(Vec<Diagnostic>);

impl Diagnostics {
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.0.push(diagnostic);
    }

    pub fn has_errors(&self) -> bool {
        self.0.iter().any(Diagnostic::is_error)
    }

    /// The success of `result`; a failure is added here.
    pub fn keep<T>(&mut self, result: Result<T, impl Into<Diagnostics>>) -> Option<T> {
        result.map_err(|failure| self.extend(failure.into())).ok()
    }

    /// `Ok(value)` when there is nothing to report.
    pub fn or_ok<T>(self, value: T) -> Result<T, Diagnostics> {
        if self.0.is_empty() { Ok(value) } else { Err(self) }
    }

    /// In source order, and with a message that repeats for many instances given once.
    pub fn tidy(mut self) -> Diagnostics {
        let place = |d: &Diagnostic| d.span.as_ref().map(|span| (span.source.name.clone(), span.start));
        let mut seen = HashSet::new();
        self.0.retain(|d| seen.insert((d.severity, d.summary.clone(), d.detail.clone(), place(d))));
        self.0.sort_by_key(|d| (d.is_error(), place(d)));
        self
    }
}

impl std::ops::Deref for Diagnostics {
    type Target = [Diagnostic];

    fn deref(&self) -> &[Diagnostic] {
        &self.0
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Diagnostics {
        Diagnostics(vec![diagnostic])
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        self.0.extend(diagnostics);
    }
}

impl FromIterator<Diagnostic> for Diagnostics {
    fn from_iter<I: IntoIterator<Item = Diagnostic>>(diagnostics: I) -> Diagnostics {
        Diagnostics(diagnostics.into_iter().collect())
    }
}

impl IntoIterator for Diagnostics {
    type Item = Diagnostic;
    type IntoIter = std::vec::IntoIter<Diagnostic>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}
