//! Errors and warnings, with their source lines.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::line::{escape, is_steering};
use super::{Color, printable};
use crate::view::{DiagnosticView, Excerpt};

/// An empty line separates them.
pub fn diagnostics(diagnostics: &[DiagnosticView], color: Color) -> String {
    let renderer = if color == Color::On { Renderer::styled() } else { Renderer::plain() };
    let texts: Vec<_> = diagnostics.iter().map(|diagnostic| renderer.render(&[group(diagnostic)]) + "\n").collect();
    texts.join("\n")
}

fn group(diagnostic: &DiagnosticView) -> Group<'_> {
    let level = if diagnostic.is_error { Level::ERROR.with_name("Error") } else { Level::WARNING.with_name("Warning") };
    let messages = [
        (Level::NOTE.with_name("in"), &diagnostic.address),
        (Level::NOTE.no_name(), &diagnostic.detail),
        (Level::HELP, &diagnostic.help),
    ];
    let messages = messages.into_iter().filter(|(_, text)| !text.is_empty());
    Group::with_title(level.primary_title(printable(&diagnostic.summary)))
        .elements(diagnostic.excerpts.chunk_by(is_same_line).filter_map(snippet))
        .elements(messages.map(|(level, text)| level.message(printable(text))))
}

fn is_same_line(a: &Excerpt, b: &Excerpt) -> bool {
    (&a.place.file, a.place.line, &a.text) == (&b.place.file, b.place.line, &b.text)
}

/// The text that `excerpts` share, with all their marks.
fn snippet(excerpts: &[Excerpt]) -> Option<Snippet<'_, annotate_snippets::Annotation<'_>>> {
    let excerpt = excerpts.first()?;
    // Byte for byte, so that the range still fits.
    let mut source = String::new();
    for character in excerpt.text.chars() {
        match character {
            '\n' | '\t' => source.push(character),
            '\r' => source.push(' '),
            _ if is_steering(character) => source.extend(std::iter::repeat_n('?', character.len_utf8())),
            _ => source.push(character),
        }
    }
    let annotations = excerpts.iter().map(|Excerpt { start, end, label, .. }| match label.as_str() {
        "" => AnnotationKind::Primary.span(*start..*end),
        label => AnnotationKind::Context.span(*start..*end).label(printable(label)),
    });
    let snippet = Snippet::source(source).path(escape(&excerpt.place.file, &[])).line_start(excerpt.place.line);
    Some(snippet.fold(false).annotations(annotations))
}
