//! A person's own project or plan, on its way in or out.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use yuba_report::view::DiagnosticView;

use super::{OpeningPin, Planned};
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
    /// Play a scenario's steps.
    Play { name: String, text: String },
    /// Write the project as a scenario, without the values of these variables and of others that are ephemeral.
    Record(Project, BTreeSet<String>),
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
    Played {
        project: Project,
        first_file: Option<String>,
        problems: Vec<DiagnosticView>,
        pin: Option<OpeningPin>,
        is_lesson: bool,
    },
    Recorded(Recording),
}

/// A scenario's text, in the pieces between which its captions go.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    pub steps: Vec<RecordedStep>,
    /// Those that were edited after the last step.
    pub files: String,
    /// A sentence for each way in which it falls short of the project.
    pub caveats: Vec<String>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct RecordedStep {
    /// Those that were edited before it.
    pub files: String,
    /// What stands between the dashes.
    pub command: String,
    /// The command without its values, which may be secrets.
    pub label: String,
    pub caption: String,
}
