//! The steps about a statefile's lock: `sim lock` and `force-unlock`.

use yuba_lang::{Diagnostic, clean_path};

use super::{malformed, project_path};

/// `unit` is a root module's folder within the project, or `.`.
#[derive(Clone, Debug, PartialEq)]
pub enum Locking {
    /// `sim lock [UNIT] [-id=ID]`: a colleague takes the lock, and keeps it.
    Hold { unit: String, id: Option<String> },
    /// `[-chdir=UNIT] force-unlock ID`
    Force { unit: String, id: String, expects_error: bool },
}

impl Locking {
    /// `None` when the words are of another step.
    pub(super) fn from_words(words: &[String]) -> Option<Result<Locking, Diagnostic>> {
        match Vec::from_iter(words.iter().map(String::as_str))[..] {
            ["sim", "lock", ref rest @ ..] => Some(hold(rest)),
            ["force-unlock", ref rest @ ..] => Some(force(".", rest)),
            [first, "force-unlock", ref rest @ ..] => Some(force(first.strip_prefix("-chdir=")?, rest)),
            _ => None,
        }
    }

    pub fn to_words(&self) -> Vec<String> {
        let words = match self {
            Locking::Hold { unit, id } => {
                // A folder whose name starts with a dash must not read as a flag.
                let unit =
                    (unit != ".").then(|| if unit.starts_with('-') { format!("./{unit}") } else { unit.clone() });
                [Some("sim".into()), Some("lock".into()), unit, id.as_ref().map(|id| format!("-id={id}"))]
            }
            Locking::Force { unit, id, expects_error } => [
                (unit != ".").then(|| format!("-chdir={unit}")),
                Some("force-unlock".into()),
                expects_error.then(|| "-expect-error".into()),
                Some(id.clone()),
            ],
        };
        words.into_iter().flatten().collect()
    }
}

fn hold(words: &[&str]) -> Result<Locking, Diagnostic> {
    let (flags, units): (Vec<&str>, Vec<&str>) = words.iter().partition(|word| word.starts_with('-'));
    let id = flags.first().and_then(|flag| flag.strip_prefix("-id=")).filter(|id| is_id(id));
    if units.len() > 1 || flags.len() > id.iter().len() {
        return Err(malformed("The form is `sim lock [UNIT] [-id=ID]`.").help("An id has letters, digits and dashes."));
    }
    Ok(Locking::Hold { unit: unit(units.first().unwrap_or(&"."))?, id: id.map(String::from) })
}

fn force(folder: &str, words: &[&str]) -> Result<Locking, Diagnostic> {
    match Vec::from_iter(words.iter().copied().filter(|word| !matches!(*word, "-force" | "-expect-error")))[..] {
        [id] if is_id(id) => {
            Ok(Locking::Force { unit: unit(folder)?, id: id.into(), expects_error: words.contains(&"-expect-error") })
        }
        _ => {
            Err(malformed("`force-unlock` takes the id of one lock.")
                .help("Give a lock its id with `sim lock -id=ID`."))
        }
    }
}

fn is_id(text: &str) -> bool {
    text.starts_with(char::is_alphanumeric) && text.chars().all(|each| each.is_ascii_alphanumeric() || each == '-')
}

fn unit(folder: &str) -> Result<String, Diagnostic> {
    if clean_path(folder) == "." { Ok(".".into()) } else { project_path(folder) }
}
