//! The last resort for a state that its store did not take.

use std::io::Write;
use std::path::{Path, PathBuf};

use yuba_engine::State;
use yuba_lang::Diagnostic;

use crate::session::Shell;
use crate::{disk, simulation};

/// Writes `state` to a new file in `unit`'s folder, else in the temporary folder, else to standard error.
/// Answers the error that says where it is.
pub fn rescue(shell: &Shell, unit: &str, state: &State, place: &str) -> Diagnostic {
    let bytes = match state.to_json() {
        Ok(bytes) => bytes,
        Err(failure) => return failure,
    };
    let near = PathBuf::from(shell.folder.absolute(if shell.is_simulated { simulation::HOME } else { unit }));
    let kept = match write_new(&near, &bytes).or_else(|_| write_new(&std::env::temp_dir(), &bytes)) {
        Ok(path) => format!("in {}", disk::shown(&path)),
        Err(_) => {
            std::io::stderr().write_all(&bytes).ok();
            "printed above, since no file could be written".into()
        }
    };
    Diagnostic::error("The state was not saved")
        .detail(format!("{place} lacks some of what this run did. The whole state is {kept}."))
        .help(format!("Mend the cause, and put that state in the place of {place} before the next apply."))
}

/// Never replaces an earlier rescue file, which may be the only record of its run.
fn write_new(folder: &Path, bytes: &[u8]) -> std::io::Result<PathBuf> {
    let usual = folder.join("errored.tfstate");
    let path = match disk::draft_beside(&usual, bytes)?.persist_noclobber(&usual) {
        Ok(_) => usual,
        Err(refused) => {
            let mut names = tempfile::Builder::new();
            let (_, path) = names.prefix("errored-").suffix(".tfstate").tempfile_in(folder)?.keep()?;
            refused.file.persist(&path)?;
            path
        }
    };
    disk::sync_folder_of(&path).map(|()| path)
}
