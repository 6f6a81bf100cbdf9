//! Says what was opened, and what was not.

use super::Skipped;
use crate::page::counted;

const MOST_NAMED: usize = 4;

pub(super) fn opened(
    name: &str,
    [files, statefiles, objects]: [usize; 3],
    skipped: &Skipped,
    refused: &[String],
) -> String {
    let mut held = counted(files, "file");
    if statefiles > 0 {
        held += &format!(", and {} with {}", counted(statefiles, "statefile"), counted(objects, "object"));
    }
    let mut lines = vec![format!("Opened {name}: {held}.")];
    let kinds = [
        ("tools' folders", &skipped.tool_folders),
        ("binary files", &skipped.binary),
        ("files over 1 MB", &skipped.large),
        ("symbolic links", &skipped.links),
        ("state backups", &skipped.backups),
    ];
    let kinds = kinds.into_iter().filter(|(_, paths)| !paths.is_empty());
    lines.extend(kinds.map(|(kind, paths)| format!("Skipped {kind}: {}.", some(paths))));
    lines.extend(refused.iter().take(MOST_NAMED).cloned());
    if refused.len() > MOST_NAMED {
        lines.push(format!("And {} more.", refused.len() - MOST_NAMED));
    }
    lines.join("\n")
}

pub(super) fn some(paths: &[String]) -> String {
    match paths.split_at_checked(MOST_NAMED) {
        Some((first, rest)) if !rest.is_empty() => format!("{} and {} more", first.join(", "), rest.len()),
        _ => paths.join(", "),
    }
}

pub(super) fn played(name: &str, has_failed: bool, is_lesson: bool) -> String {
    let lesson = " These are its starting files. For its goals, serve it beside the page and open it with ?scenario=.";
    let failure = if has_failed { " A step of it failed." } else { "" };
    format!("Opened {name}.{failure}{}", if is_lesson { lesson } else { "" })
}
