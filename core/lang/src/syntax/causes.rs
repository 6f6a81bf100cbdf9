//! Words for what went wrong: the usual causes of text that is not part of the language, and the limits.

use super::MAX_CHAIN;
use super::token::TokenKind;
use crate::Diagnostic;
use crate::limits::NESTING_DEPTH;

/// Completes "but found …". It never quotes a string or a number, which might be a secret.
pub(super) fn describe(kind: TokenKind, text: &str) -> String {
    match kind {
        TokenKind::End => "the end of the text".into(),
        TokenKind::Newline | TokenKind::MissingQuote => "the end of the line".into(),
        TokenKind::Word => "a name".into(),
        TokenKind::Number => "a number".into(),
        TokenKind::OpenQuote | TokenKind::OpenHeredoc | TokenKind::Text => "a string".into(),
        _ => format!("`{text}`"),
    }
}

/// The length of a merge conflict marker at the start of `rest`, with its error.
pub(super) fn conflict_marker(before: &str, rest: &str) -> Option<(usize, Diagnostic)> {
    let marker = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"].into_iter().find(|marker| rest.starts_with(marker))?;
    let error = Diagnostic::error("Merge conflict marker")
        .detail("A merge left both versions of these lines in the file.")
        .help("Keep one version, and delete the marker lines.");
    (before.is_empty() || before.ends_with('\n')).then_some((marker.len(), error))
}

/// The length of the meaningless text at the start of `rest`, with its error.
pub(super) fn stray_text(rest: &str) -> (usize, Diagnostic) {
    if rest.starts_with("/*") {
        let error = Diagnostic::error("Unclosed comment").detail("The text ends before this comment does.");
        return (2, error.help("End it with `*/`."));
    }
    if rest.starts_with("<<") {
        let error = Diagnostic::error("Invalid heredoc")
            .detail("A heredoc starts with `<<` or `<<-`, a word without quotes, and then at once the end of the line.")
            .help("Write `<<EOT`, with no space or comment after it.");
        return (2, error);
    }
    let character = rest.chars().next().unwrap_or_default();
    (character.len_utf8(), stray_character(character))
}

pub(super) fn stray_character(character: char) -> Diagnostic {
    let code = format!("U+{:04X}", u32::from(character));
    let (detail, help) = match character {
        '\'' => ("Single quotes do not make a string.".into(), "Use double quotes: \"text\"."),
        '`' => ("Backticks do not make a string.".into(), "Use double quotes, or a heredoc for several lines."),
        '“' | '”' | '„' | '‘' | '’' | '«' | '»' => (
            format!("`{character}` is a typographic quote, as word processors and web pages write them."),
            "Use straight double quotes: \"text\".",
        ),
        '–' | '—' | '−' => (format!("`{character}` ({code}) only looks like a minus sign."), "Type `-` instead."),
        ';' => ("Semicolons do not end or separate anything.".into(), "Give each argument a line of its own."),
        '&' => ("There is no `&` operator.".into(), "Did you mean `&&`?"),
        '|' => ("There is no `|` operator.".into(), "Did you mean `||`?"),
        '^' => ("There is no `^` operator.".into(), "For a power, call `pow(base, exponent)`."),
        '$' => ("`${ }` has a meaning only inside a string.".into(), "Write the expression on its own: `var.name`."),
        '\\' => ("A backslash does not continue a line.".into(), "Put parentheses around a long expression."),
        '\r' => {
            ("This carriage return has no line feed after it.".into(), "Save the file with LF or CRLF line endings.")
        }
        '\0' => ("This is a null character: the file may be saved as UTF-16.".into(), "Save it as UTF-8."),
        '\u{a0}' | '\u{202f}' => (
            format!("This is a no-break space ({code}), which often comes with text copied from a web page."),
            "Replace it with an ordinary space.",
        ),
        '\u{feff}' => ("A byte order mark may stand only at the very start of a file.".into(), "Delete it."),
        _ if character.is_whitespace() => (format!("{code} only looks like a space."), "Type an ordinary space."),
        _ if character.escape_debug().len() > 1 => {
            (format!("There is an invisible character here, {code}."), "Delete it.")
        }
        _ => (format!("`{character}` has no meaning outside a string or a comment."), "Delete it, or quote the text."),
    };
    Diagnostic::error("Invalid character").detail(detail).help(help)
}

pub(super) fn too_deep() -> Diagnostic {
    Diagnostic::error("Nested too deeply")
        .detail(format!("Blocks, brackets and templates may nest {NESTING_DEPTH} levels deep."))
        .help("Move the inner parts into local values.")
}

pub(super) fn too_large() -> Diagnostic {
    Diagnostic::error("File is too large")
        .detail(format!("One file may have {} words and symbols.", crate::limits::TOKENS))
        .help("Split it into several files.")
}

pub(super) fn too_long() -> Diagnostic {
    Diagnostic::error("Too many operators")
        .detail(format!("An expression may chain {MAX_CHAIN} operators, and fewer where it is deeply nested."))
        .help("Split it into local values, or pass a list to `sum`, `alltrue` or `anytrue`.")
}
