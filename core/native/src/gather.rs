//! Reads a folder into a link for the page, without what is hidden, binary or a state.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Read};
use std::path::Path;

use yuba_engine::Proposals;
use yuba_lang::Diagnostic;
use yuba_sim::Link;

pub struct Shared {
    /// Without the `#`.
    pub fragment: String,
    /// Each with the reason.
    pub left_out: Vec<String>,
    /// The files in it that are no configuration.
    pub others: Vec<String>,
}

pub fn gather(folder: &Path, proposals: &Proposals) -> Result<Shared, Diagnostic> {
    let mut gathered = Gathered::default();
    gathered.folder(folder, "")?;
    let Gathered { link, mut left_out, .. } = gathered;
    if !link.files.keys().any(|path| is_configuration(path)) {
        return Err(Diagnostic::error("No configuration")
            .detail(format!("There is no configuration in {}, or below it.", folder.display()))
            .help("Run this in a project's folder."));
    }
    let others = link.files.keys().filter(|path| !is_configuration(path)).cloned().collect();
    let fragment = Link { proposals: proposals.clone(), ..link }.write(BTreeSet::new())?;
    left_out.extend(fragment.left_out.iter().map(|what| format!("{what} (ephemeral)")));
    Ok(Shared { fragment: fragment.text, left_out, others })
}

pub fn is_configuration(path: &str) -> bool {
    [".tf", ".tofu", ".hcl"].iter().any(|end| path.trim_end_matches(".json").ends_with(end))
}

#[derive(Default)]
struct Gathered {
    link: Link,
    bytes: usize,
    /// Each with the reason.
    left_out: Vec<String>,
}

impl Gathered {
    fn folder(&mut self, folder: &Path, prefix: &str) -> Result<(), Diagnostic> {
        let unreadable = |path: &Path, error: io::Error| {
            Diagnostic::error("Cannot read the project").detail(format!("{}: {error}.", path.display()))
        };
        let listed = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        let mut entries = listed.map_err(|error| unreadable(folder, error))?;
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries {
            let (name, on_disk) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
            let path = format!("{prefix}{name}");
            let kind = entry.file_type().map_err(|error| unreadable(&on_disk, error))?;
            let refusal = match () {
                () if name.starts_with('.') => Some("hidden"),
                () if name.contains(".tfstate") => Some("state"),
                () if !Link::can_hold(&path) => Some("a name that the page cannot hold"),
                () if kind.is_dir() => self.folder(&on_disk, &format!("{path}/")).map(|()| None)?,
                // A symbolic link may lead out of the project, to something that was never meant to be shared.
                () if !kind.is_file() => Some("not a plain file"),
                () => self.file(&on_disk, &path).map_err(|error| unreadable(&on_disk, error))?,
            };
            self.left_out.extend(refusal.map(|reason| format!("{} ({reason})", path.escape_debug())));
        }
        Ok(())
    }

    /// Answers why the file is left out, if it is.
    fn file(&mut self, on_disk: &Path, path: &str) -> io::Result<Option<&'static str>> {
        let mut bytes = Vec::new();
        // Once the project is too large, making the link says so, and no more need be read.
        let room = (Link::MOST_BYTES + 1).saturating_sub(self.bytes);
        fs::File::open(on_disk)?.take(room as u64).read_to_end(&mut bytes)?;
        // Reading may have stopped in the middle of a character.
        let is_cut = |error: std::str::Utf8Error| bytes.len() == room && error.error_len().is_none();
        if bytes.contains(&0) || str::from_utf8(&bytes).is_err_and(|error| !is_cut(error)) {
            return Ok(Some("binary, or not UTF-8"));
        }
        let text = String::from_utf8_lossy(&bytes).into_owned();
        if text.trim_start_matches('\u{feff}').trim_start().starts_with('{') && text.contains("\"terraform_version\"") {
            return Ok(Some("a state or a plan"));
        }
        self.bytes += text.len();
        self.link.files.insert(path.into(), text);
        Ok(None)
    }
}
