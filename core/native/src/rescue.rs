//! The last resort for a state that its store did not take, and the commands that put it there later.

use std::io::Write;
use std::path::{Path, PathBuf};

use yuba_engine::State;
use yuba_lang::Diagnostic;

use crate::backend::succession::{Succession, succession};
use crate::data_folder::DataFolder;
use crate::session::Shell;
use crate::store::DEFAULT_WORKSPACE;
use crate::{disk, simulation};

const USUAL_NAME: &str = "errored.tfstate";

/// How a later command finds the state that this one worked on.
pub struct Whereabouts<'a> {
    pub workspace: &'a str,
    /// `-state`
    pub statefile: Option<&'a str>,
    /// Its path in the stack.
    pub unit: Option<&'a str>,
    /// The unit needs `-unit`, since its own folder does not tell where its state is.
    pub is_named: bool,
}

pub enum Rescue {
    File(PathBuf),
    Printed,
    Lost(Diagnostic),
}

impl Rescue {
    /// Writes `state` to a new file in its unit's folder, else in the temporary folder, else to standard error.
    pub fn keep(shell: &Shell, whereabouts: &Whereabouts, state: &State) -> Rescue {
        let bytes = match state.to_json() {
            Ok(bytes) => bytes,
            Err(failure) => return Rescue::Lost(failure),
        };
        let kept = write_new(&whereabouts.near(shell), &bytes).or_else(|_| write_new(&std::env::temp_dir(), &bytes));
        kept.map(Rescue::File).unwrap_or_else(|_| {
            std::io::stderr().write_all(&bytes).ok();
            Rescue::Printed
        })
    }
}

impl Whereabouts<'_> {
    /// The error that says what to run, after a state was rescued or a lock could not be given back.
    pub fn advice(
        &self,
        shell: &Shell,
        rescue: Option<Rescue>,
        place: &str,
        kept_lock: Option<&str>,
    ) -> Option<Diagnostic> {
        // A lock on `-state`'s file has ended with this process.
        let unlock = kept_lock.filter(|_| self.statefile.is_none());
        let unlock = unlock.map(|id| self.command(shell, "force-unlock -force", id));
        let (kept, file) = match rescue {
            Some(Rescue::Lost(failure)) => return Some(failure),
            Some(Rescue::File(path)) => {
                let within = path.strip_prefix(self.folder(shell)).unwrap_or(&path);
                (format!("in {}", disk::shown(&path)), within.display().to_string())
            }
            Some(Rescue::Printed) => {
                ("printed above, since no file could be written. Save it as FILE".into(), "FILE".into())
            }
            None => {
                let error = Diagnostic::error("The lock may remain").detail(format!("{place} could not be unlocked."));
                return Some(error.help(format!("If the next run is refused, run:\n  {}", unlock?)));
            }
        };
        let push = self.command(shell, "state push", &file);
        let unlock = unlock.map(|unlock| format!("\nIf the state is still locked, first run:\n  {unlock}"));
        let error = Diagnostic::error("The state was not saved")
            .detail(format!("{place} may lack some of what this run did. The whole state is {kept}."))
            .help(format!("Mend the cause, and before the next apply run:\n  {push}{}", unlock.unwrap_or_default()));
        Some(error)
    }

    /// The warning for an earlier run's rescue file that is ahead of `stored`, and so was never pushed.
    pub fn reminder(&self, shell: &Shell, stored: &State) -> Option<Diagnostic> {
        let path = self.near(shell).join(USUAL_NAME);
        let rescued = State::from_json(&disk::read(&path).ok()?, USUAL_NAME).ok()?;
        matches!(succession(stored, &rescued), Succession::Follows).then(|| {
            let file = path.strip_prefix(self.folder(shell)).unwrap_or(&path).display().to_string();
            Diagnostic::warning("A rescued state was never pushed")
                .detail(format!("{} records work that the state lacks, and this run may repeat.", disk::shown(&path)))
                .help(format!(
                    "Delete the file, or before any apply run:\n  {}",
                    self.command(shell, "state push", &file)
                ))
        })
    }

    /// Where a rescue file goes first.
    fn near(&self, shell: &Shell) -> PathBuf {
        shell.folder.absolute(if shell.is_simulated { simulation::HOME } else { self.unit.unwrap_or(".") }).into()
    }

    /// Where the later command works.
    fn folder(&self, shell: &Shell) -> PathBuf {
        shell.folder.absolute(self.unit.filter(|_| !self.is_named).unwrap_or(".")).into()
    }

    /// As it is typed in the folder where this command was started.
    fn command(&self, shell: &Shell, verb: &str, subject: &str) -> String {
        let quoted = |text: &str| shlex::try_quote(text).unwrap_or_default().into_owned();
        let (folder, mut words) = (self.folder(shell), Vec::new());
        let selected = DataFolder::of(&folder).workspace();
        if self.workspace != DEFAULT_WORKSPACE || !selected.is_ok_and(|name| name == DEFAULT_WORKSPACE) {
            words.push(format!("TF_WORKSPACE={}", quoted(self.workspace)));
        }
        words.push("yuba".into());
        if folder != shell.started_in {
            let path = folder.strip_prefix(&shell.started_in).unwrap_or(&folder);
            words.push(format!("-chdir={}", quoted(&path.to_string_lossy())));
        }
        words.push(verb.into());
        words.extend(shell.is_simulated.then(|| "-simulate".into()));
        words.extend(self.statefile.map(|path| format!("-state={}", quoted(path))));
        words.extend(self.unit.filter(|_| self.is_named).map(|unit| format!("-unit={}", quoted(unit))));
        words.push(quoted(subject));
        words.join(" ")
    }
}

/// Never replaces an earlier rescue file, which may be the only record of its run.
fn write_new(folder: &Path, bytes: &[u8]) -> std::io::Result<PathBuf> {
    let usual = folder.join(USUAL_NAME);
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
