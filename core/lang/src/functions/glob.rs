//! Finding files by a pattern, one part of the path at a time so that only folders which can match are listed.

use regex::Regex;

use super::failure::{Failure, Outcome};
use crate::{FileKind, Folder, clean_path};

const MOST_ALTERNATIVES: usize = 1024;
/// With the limit on depth, this ends a walk through links that form a loop.
const MOST_VISITS: usize = 1_000_000;
const DEEPEST: usize = 128;

enum Part {
    Name(String),
    Pattern(Regex),
    /// `**`: any number of folders.
    Folders,
}

fn malformed() -> Failure {
    Failure::at(1, "is not a valid pattern").help("Close every `[` and `{`, or put a backslash before it.")
}

/// Paths from `folder`, in any order and maybe more than once.
pub(super) fn find(folder: &Folder, pattern: &str) -> Outcome<Vec<String>> {
    let mut found = Vec::new();
    let mut visits = 0;
    for pattern in alternatives(pattern)? {
        let mut parts: Vec<Part> = clean_path(&format!("./{pattern}")).split('/').map(part).collect::<Outcome<_>>()?;
        parts.dedup_by(|a, b| matches!((a, b), (Part::Folders, Part::Folders)));
        if matches!(parts.last(), Some(Part::Folders)) {
            parts.push(part("*")?);
        }
        let mut pending = vec![(String::from("."), &parts[..])];
        while let Some((path, parts)) = pending.pop() {
            visits += 1;
            if visits > MOST_VISITS || path.matches('/').count() > DEEPEST {
                return Err(Failure::past_limit(format!(
                    "`fileset` looks at {MOST_VISITS} paths and {DEEPEST} levels at most."
                )));
            }
            let below = |name: &str| format!("{path}/{name}");
            let entries = || folder.list(&path).unwrap_or_default().into_iter();
            match parts {
                [] => found.extend((folder.kind(&path) == Some(FileKind::File)).then(|| clean_path(&path))),
                [Part::Name(name), rest @ ..] => pending.push((below(name), rest)),
                [Part::Pattern(pattern), rest @ ..] => {
                    pending.extend(
                        entries().filter(|entry| pattern.is_match(&entry.name)).map(|entry| (below(&entry.name), rest)),
                    );
                }
                [Part::Folders, rest @ ..] => {
                    pending.extend(
                        entries()
                            .filter(|entry| entry.kind == FileKind::Folder)
                            .map(|entry| (below(&entry.name), parts)),
                    );
                    pending.push((path, rest));
                }
            }
        }
    }
    Ok(found)
}

/// Writes out every choice between braces, which may hold slashes and other braces.
fn alternatives(pattern: &str) -> Outcome<Vec<String>> {
    let (mut done, mut pending) = (Vec::new(), vec![pattern.to_owned()]);
    for _ in 0..MOST_ALTERNATIVES {
        let Some(pattern) = pending.pop() else { return Ok(done) };
        let cuts = first_choice(&pattern)?;
        match (cuts.first(), cuts.last()) {
            (Some(&open), Some(&close)) => pending.extend(
                cuts.windows(2)
                    .take(MOST_ALTERNATIVES)
                    .map(|cut| [&pattern[..open], &pattern[cut[0] + 1..cut[1]], &pattern[close + 1..]].concat()),
            ),
            _ => done.push(pattern),
        }
    }
    Err(Failure::past_limit(format!("A pattern may have {MOST_ALTERNATIVES} alternatives at most.")))
}

/// The offsets of the first opening brace, of its commas, and of its closing brace.
fn first_choice(pattern: &str) -> Outcome<Vec<usize>> {
    let (mut cuts, mut depth) = (Vec::new(), 0);
    let mut characters = pattern.char_indices();
    while let Some((at, c)) = characters.next() {
        match (c, depth) {
            ('\\', _) => drop(characters.next()),
            ('}', 0) => return Err(malformed()),
            ('}', 1) => return Ok([cuts, vec![at]].concat()),
            ('}', _) => depth -= 1,
            (',', 1) => cuts.push(at),
            ('{', _) => {
                cuts.extend((depth == 0).then_some(at));
                depth += 1;
            }
            _ => {}
        }
    }
    if depth == 0 { Ok(cuts) } else { Err(malformed()) }
}

fn part(text: &str) -> Outcome<Part> {
    if text == "**" {
        return Ok(Part::Folders);
    }
    if !text.contains(['*', '?', '[', '\\']) {
        return Ok(Part::Name(text.into()));
    }
    let literal = |c: char| format!(r"\x{{{:x}}}", c as u32);
    let (mut regex, mut is_in_class) = (String::from("(?s)^"), false);
    let mut characters = text.chars().peekable();
    while let Some(c) = characters.next() {
        regex += &match (c, is_in_class) {
            ('\\', _) => literal(characters.next().ok_or_else(malformed)?),
            ('*', false) => ".*".into(),
            ('?', false) => ".".into(),
            ('[', false) if characters.next_if(|c| matches!(c, '^' | '!')).is_some() => "[^".into(),
            ('[', false) | (']' | '-', true) => c.into(),
            _ => literal(c),
        };
        is_in_class = if is_in_class { c != ']' } else { c == '[' };
    }
    Regex::new(&(regex + "$")).map(Part::Pattern).map_err(|_| malformed())
}
