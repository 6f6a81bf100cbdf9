//! Reads OpenTofu's own small files, which hold constants only.

use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use yuba_lang::Diagnostic;

use crate::disk;

const DEEPEST: usize = 16;

/// A block that may be repeated.
#[derive(Deserialize)]
#[serde(untagged)]
pub enum Blocks<T> {
    Many(Vec<T>),
    One(T),
}

impl<T> Default for Blocks<T> {
    fn default() -> Blocks<T> {
        Blocks::Many(Vec::new())
    }
}

impl<T> Blocks<T> {
    pub fn into_vec(self) -> Vec<T> {
        match self {
            Blocks::Many(blocks) => blocks,
            Blocks::One(block) => vec![block],
        }
    }
}

/// `None` when there is no such file. An error never quotes the file, since a CLI configuration holds tokens.
pub fn read<T: DeserializeOwned>(path: &Path, headline: &'static str) -> Result<Option<T>, Diagnostic> {
    let Some(bytes) = disk::read_optional(path)? else { return Ok(None) };
    let fail = |cause: &str| Diagnostic::error(headline).detail(format!("{} {cause}.", disk::shown(path)));
    let bad_syntax = |line: usize| fail(&format!("has a syntax error at line {line}"));
    let text = String::from_utf8(bytes).map_err(|_| fail("is not UTF-8"))?;
    let text = text.trim_start_matches('\u{feff}');
    let content: serde_json::Value = if text.trim_start().starts_with('{') {
        serde_json::from_str(text).map_err(|error| bad_syntax(error.line()))?
    } else {
        let (text, lines) = modernize(text).ok_or_else(|| fail("nests too deeply"))?;
        hcl::from_str(&text).map_err(|error| match error {
            hcl::Error::Parse(error) => bad_syntax(lines.iter().take(error.location().line()).sum()),
            _ => fail("cannot be read as HCL"),
        })?
    };
    serde_json::from_value(content).map(Some).map_err(|_| fail("lacks an argument, or has one of the wrong type"))
}

/// The CLI configuration is in HCL 1, which allows nested blocks on one line and quoted names in `dev_overrides`.
/// Gives the same in HCL 2, and for each line 1 if it began a line before, else 0. `None` if it nests too deeply.
fn modernize(text: &str) -> Option<(String, Vec<usize>)> {
    let (mut modern, mut lines, mut depth) = (String::new(), vec![1], 0usize);
    let mut rest = text;
    while !rest.is_empty() {
        let (token, after) = rest.split_at(token_length(rest));
        rest = after;
        match token {
            "{" | "[" | "(" => depth = Some(depth + 1).filter(|depth| *depth <= DEEPEST)?,
            "}" | "]" | ")" => depth = depth.saturating_sub(1),
            _ => {}
        }
        match token {
            "{" if modern.trim_end().ends_with("dev_overrides") => modern.push_str("= {\n"),
            "{" => modern.push_str("{\n"),
            "}" => modern.push_str("\n}"),
            _ => {
                modern.push_str(token);
                lines.extend(token.matches('\n').map(|_| 1));
                continue;
            }
        }
        lines.push(0);
    }
    Some((modern, lines))
}

/// Of the string, comment or other character that `text` starts with.
fn token_length(text: &str) -> usize {
    let end = if text.starts_with('#') || text.starts_with("//") {
        text.find('\n')
    } else if text.starts_with("/*") {
        text.find("*/").map(|at| at + 2)
    } else if let Some(inside) = text.strip_prefix('"') {
        let mut is_escaped = false;
        let closes = |c| {
            let is_end = c == '"' && !is_escaped;
            is_escaped = c == '\\' && !is_escaped;
            is_end
        };
        inside.find(closes).map(|at| at + 2)
    } else {
        text.chars().next().map(char::len_utf8)
    };
    end.unwrap_or(text.len())
}
