//! Why a call failed, in a form that cannot leak a hidden argument.

use std::fmt::Display;

use crate::{Diagnostic, Diagnostics, Span, limits};

pub(super) type Outcome<T> = Result<T, Failure>;

#[derive(Debug)]
pub(super) struct Failure {
    argument: Option<usize>,
    /// Fixed words, which are always shown.
    problem: &'static str,
    /// May quote the arguments, so it is left out when one of them is marked.
    specifics: String,
    help: &'static str,
    /// The errors of a template. They are left out like the specifics.
    inner: Diagnostics,
}

const PAST_LIMIT: &str = "Function call exceeds a limit";

/// Whether this is a refusal that OpenTofu would not make. Its words never quote a value.
pub(crate) fn is_past_limit(error: &Diagnostic) -> bool {
    [PAST_LIMIT, "Value is too large", "Value nests too deeply"].contains(&error.summary.as_str())
}

impl Failure {
    pub fn new(problem: &'static str) -> Failure {
        Failure { argument: None, problem, specifics: String::new(), help: "", inner: Diagnostics::default() }
    }

    pub fn at(argument: usize, problem: &'static str) -> Failure {
        Failure { argument: Some(argument), ..Failure::new(problem) }
    }

    pub fn past_limit(detail: String) -> Failure {
        let refusal = Diagnostic::error(PAST_LIMIT).detail(detail).help("Work with smaller values, or split the work.");
        Failure::new("").within(refusal.into())
    }

    pub fn too_large() -> Failure {
        Failure::past_limit(format!("The result would take more than {} MiB.", limits::VALUE_WEIGHT >> 20))
    }

    pub fn because(self, specifics: impl Display) -> Failure {
        Failure { specifics: specifics.to_string(), ..self }
    }

    /// Gives the start of `text` as the specifics.
    pub fn quoting(self, text: &str) -> Failure {
        match text.char_indices().nth(60) {
            Some((end, _)) => self.because(format!("{}…", yuba_value::quote(&text[..end]))),
            None => self.because(yuba_value::quote(text)),
        }
    }

    pub fn help(self, help: &'static str) -> Failure {
        Failure { help, ..self }
    }

    pub fn within(self, inner: Diagnostics) -> Failure {
        Failure { inner, ..self }
    }

    pub fn report(self, site: &Site, is_hidden: bool) -> Diagnostics {
        let is_shown = |inner: &Diagnostic| !is_hidden || is_past_limit(inner);
        // The error stands at the call, as in OpenTofu, and points into the template.
        let place = |inner: Diagnostic| match inner.span.clone() {
            Some(span) if !is_hidden && inner.labels.len() < 4 => inner.at(site.span).label(&span, "in the template"),
            _ => inner.at(site.span),
        };
        let inner: Diagnostics = self.inner.into_iter().filter(is_shown).map(place).collect();
        if !inner.is_empty() {
            return inner;
        }
        let specifics = match (self.specifics.is_empty(), is_hidden) {
            (_, true) => " (details are left out, since an argument is hidden)".into(),
            (true, _) => String::new(),
            _ => format!(": {}", self.specifics),
        };
        let (name, problem) = (site.name, self.problem);
        let diagnostic = match self.argument {
            Some(index) => Diagnostic::error("Invalid function argument")
                .at(site.argument_spans.get(index).copied().unwrap_or(site.span))
                .detail(format!("Argument {} of `{name}` {problem}{specifics}.", index + 1)),
            None => Diagnostic::error("Error in function call")
                .at(site.span)
                .detail(format!("`{name}` {problem}{specifics}.")),
        };
        diagnostic.help(self.help).into()
    }
}

/// Where a call is written.
pub(super) struct Site<'a> {
    pub name: &'a str,
    pub span: &'a Span,
    pub argument_spans: &'a [&'a Span],
}

/// Refuses a result of this many bytes before it is built.
pub(super) fn check_size(bytes: u64) -> Outcome<()> {
    if bytes > limits::VALUE_WEIGHT { Err(Failure::too_large()) } else { Ok(()) }
}

/// Like [`check_size`], for `count` parts of `each` bytes.
pub(super) fn check_repeated(count: usize, each: usize) -> Outcome<()> {
    check_size((count as u64).saturating_mul(each as u64))
}

pub(super) fn check_depth(depth: usize) -> Outcome<()> {
    if depth > limits::VALUE_DEPTH as usize {
        return Err(Failure::past_limit(format!(
            "The result would nest more than {} levels deep.",
            limits::VALUE_DEPTH
        )));
    }
    Ok(())
}
