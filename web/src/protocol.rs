//! What the page and the worker say to each other. Each [`Job`] gets one [`Reply`].

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use yuba_report::view::{CloudView, DiagnosticView, Proposal, StackView, StateView, Summary};

use crate::Project;

/// From the page.
#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Later jobs use these in place of built-in packs. There is no reply.
    UsePacks(Vec<Rc<OwnPack>>),
    Job(Job),
}

#[derive(Serialize, Deserialize)]
pub enum Job {
    /// Play a scenario's steps.
    Open {
        name: String,
        text: String,
    },
    Plan(Project),
    /// The simulation is seeded, so planning the same project again gives the very plan that was on show.
    Apply(Project),
    EditCloud {
        world: String,
        /// `ADDRESS` or `UNIT:ADDRESS`
        place: String,
        edit: CloudEdit,
    },
    CheckPacks(PackFiles),
}

#[derive(Serialize, Deserialize)]
pub enum CloudEdit {
    Set { path: String, expression: String },
    Delete,
    Fail,
    CancelFailure,
}

/// Each with its path.
pub type PackFiles = Vec<(String, ByteBuf)>;

/// A pack that a person has added, and that was found whole.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub struct OwnPack {
    /// `NAMESPACE/NAME`
    pub name: String,
    /// Of the real provider.
    pub version: String,
    pub types: usize,
    pub files: PackFiles,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// Sent once, unasked, when the worker can take jobs.
    Ready,
    Opened {
        project: Project,
        first_file: Option<String>,
        problems: Vec<DiagnosticView>,
    },
    Planned(Planned),
    /// Also when the apply failed part of the way.
    Applied {
        world: String,
        summary: Summary,
        /// A sentence for each planned change that turned out not to be needed.
        spared: Vec<String>,
        problems: Vec<DiagnosticView>,
    },
    CloudEdited {
        world: String,
        /// A sentence that says what was done.
        report: String,
    },
    CloudRefused(Vec<DiagnosticView>),
    PacksChecked(Result<Vec<OwnPack>, Vec<DiagnosticView>>),
    /// The job could not be done at all, for this reason.
    Failed(String),
    /// The worker cannot go on, for this reason.
    Crashed(String),
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Planned {
    pub stack: StackView,
    /// One for each of the stack's units.
    pub states: Vec<StateView>,
    /// Statefiles that hold objects but belong to no unit, with their places. While there are errors, a unit may
    /// only have failed to claim its own.
    pub orphans: Vec<(String, StateView)>,
    pub cloud: CloudView,
    pub variables: Vec<Variable>,
    /// The unit and address of each instance to which this plan sends a write-only value.
    pub sends_write_only: Vec<(String, String)>,
    /// Likewise of each that has a coupled pair. The stack's view leaves out those that do not change.
    pub coupled: Vec<(String, String)>,
    pub errored: bool,
}

/// A root variable that no upstream unit supplies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    pub name: String,
    pub description: String,
    /// The units that declare it.
    pub units: Vec<String>,
    pub is_secret: bool,
    pub is_ephemeral: bool,
}

/// Whether adding or removing a pack may mend this.
pub fn is_about_a_pack(problem: &DiagnosticView) -> bool {
    matches!(problem.summary.as_str(), "No pack for this provider" | "Damaged pack")
}

/// The proposal that a message says would mend it.
pub fn missing_proposal(problem: &DiagnosticView) -> Option<Proposal> {
    Proposal::ALL.into_iter().find(|each| problem.help.contains("proposal") && problem.help.contains(each.name()))
}

impl Planned {
    /// Whether an apply would change no object, but store what `ignore_drift` compares later edits with.
    pub fn only_records(&self) -> bool {
        !self.has_changes() && self.stack.units.iter().any(|unit| unit.plan.records_baseline)
    }

    pub fn deferred(&self) -> usize {
        self.stack.units.iter().map(|unit| unit.plan.deferred.len()).sum()
    }

    pub fn has_changes(&self) -> bool {
        self.stack.units.iter().any(|unit| unit.plan.has_changes)
    }
}
