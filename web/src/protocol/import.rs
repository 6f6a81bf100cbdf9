//! A person's own project or plan, on its way in or out.

use serde::{Deserialize, Serialize};

use super::Planned;
use crate::Project;

/// Each with its path.
pub type Texts = Vec<(String, String)>;

#[derive(Serialize, Deserialize)]
pub enum Transfer {
    /// Make a project of these, with the statefiles' objects in its cloud.
    Adopt { files: Texts, statefiles: Texts },
    /// Redact what `tofu show -json` printed.
    View { name: String, json: String },
    /// Gather the project's files and statefiles, at the paths from which `Adopt` takes them.
    Export(Project),
}

#[derive(Serialize, Deserialize)]
pub enum Transferred {
    Adopted {
        project: Project,
        statefiles: usize,
        objects: usize,
        /// A sentence for each file or object that was not taken.
        refused: Vec<String>,
    },
    Viewed(Box<Planned>),
    Exported(Texts),
}
