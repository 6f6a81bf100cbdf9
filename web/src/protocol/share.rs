//! Making a link.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use yuba_report::view::DiagnosticView;

use crate::Project;

/// Where in a project a person is looking.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Viewpoint {
    /// `None` for the file that the page would open anyway.
    pub open_file: Option<String>,
    pub selection: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Sharing {
    pub project: Project,
    pub viewpoint: Viewpoint,
    /// Variables to leave out, even if no file declares them ephemeral any more.
    pub ephemeral: BTreeSet<String>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Shared {
    /// Without the `#`.
    pub fragment: String,
    pub left_out: BTreeSet<String>,
    /// Whether statefiles that were dropped in are left out, with the cloud and the steps.
    pub lacks_states: bool,
}

pub type SharingOutcome = Result<Shared, Vec<DiagnosticView>>;
