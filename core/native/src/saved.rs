//! Saved plans as files: the engine's bytes, after a line that marks a simulated plan.

use std::path::Path;

use sha2::{Digest, Sha256};
use yuba_engine::Plan;
use yuba_engine::stack::StackPlan;
use yuba_lang::Diagnostic;

use crate::disk;

const SIMULATED: &[u8] = b"yuba simulated\n";

pub struct SavedFile {
    pub name: String,
    /// Without the mark.
    pub bytes: Vec<u8>,
    pub is_simulated: bool,
    /// Of the whole file, as `sha256sum` prints it.
    pub digest: String,
}

#[derive(PartialEq, Eq)]
pub enum Content {
    Plan,
    StackPlan,
    Statefile,
}

/// Answers the file's digest.
pub fn write(name: &str, plan: &[u8], is_simulated: bool) -> Result<String, Diagnostic> {
    let bytes = [if is_simulated { SIMULATED } else { &[] }, plan].concat();
    disk::write_private(Path::new(name), &bytes)?;
    Ok(digest(&bytes))
}

fn digest(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

impl SavedFile {
    pub fn read(name: &str) -> Result<SavedFile, Diagnostic> {
        let mut bytes = disk::read(Path::new(name)).map_err(|error| {
            let failure = disk::cannot_read(Path::new(name), &error);
            if Path::new(name).is_dir() { failure.help("To work in another folder, use `-chdir`.") } else { failure }
        })?;
        if bytes.starts_with(b"PK\x03\x04") {
            return Err(Diagnostic::error("Cannot read the saved plan")
                .detail(format!("{name} is a zip archive, as OpenTofu's saved plans are. Yuba reads only its own."))
                .help("Make a new one with `yuba plan -out=FILE`."));
        }
        let digest = digest(&bytes);
        let is_simulated = bytes.starts_with(SIMULATED);
        if is_simulated {
            bytes.drain(..SIMULATED.len());
        }
        Ok(SavedFile { name: name.into(), bytes, is_simulated, digest })
    }

    pub fn check_digest(&self, approved: &str) -> Result<(), Diagnostic> {
        if self.digest.eq_ignore_ascii_case(approved.strip_prefix("sha256:").unwrap_or(approved)) {
            return Ok(());
        }
        Err(Diagnostic::error("This is not the approved plan")
            .detail(format!("{} has the digest {}, and `-digest` is `{approved}`.", self.name, self.digest))
            .help("Apply the file that was reviewed, or have this one reviewed."))
    }

    pub fn content(&self) -> Content {
        if StackPlan::is_saved_plan(&self.bytes) {
            Content::StackPlan
        } else if self
            .bytes
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(&self.bytes)
            .trim_ascii_start()
            .starts_with(b"{")
        {
            Content::Statefile
        } else {
            Content::Plan
        }
    }

    /// Refuses a file that is for another command, or for the other mode.
    pub fn check_applicable(&self, wanted: Content, is_simulated: bool) -> Result<(), Diagnostic> {
        let (cause, help) = match self.content() {
            Content::Statefile => ("is not a saved plan", "Make one with `yuba plan -out=FILE`."),
            Content::Plan if !Plan::is_saved_plan(&self.bytes) => {
                ("is not a plan that Yuba saved", "Make one with `yuba plan -out=FILE`.")
            }
            Content::StackPlan if wanted == Content::Plan => ("is a plan for a stack", "Use `yuba stack apply`."),
            Content::Plan if wanted == Content::StackPlan => ("is not a plan for a stack", "Use `yuba apply`."),
            _ if self.is_simulated == is_simulated => return Ok(()),
            _ if is_simulated => ("was made for real infrastructure", "Leave out `-simulate` and YUBA_SIMULATE."),
            _ => ("was made with simulated providers", "Add `-simulate`, or plan again without it."),
        };
        Err(Diagnostic::error("Cannot apply this file").detail(format!("{} {cause}.", self.name)).help(help))
    }
}
