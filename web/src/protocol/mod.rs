//! What the page and the worker say to each other. Each [`Job`] gets one [`Reply`].
//! What a feature's job and reply carry is in a file of its own.

mod apply;
mod cloud;
mod export;
mod help;
mod import;
mod lesson;
mod packs;
mod plan;
mod problems;
mod share;
mod timeline;
pub(crate) mod wire;

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use yuba_report::view::DiagnosticView;

use crate::Project;

pub use apply::*;
pub use cloud::*;
pub use export::*;
pub use help::*;
pub use import::*;
pub use lesson::*;
pub use packs::*;
pub use plan::*;
pub use problems::*;
pub use share::*;
pub use timeline::*;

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
    /// Read its brief alone, for work that was resumed.
    Study(Script),
    /// Play a lesson's steps, and then its solution's.
    Solve(Script),
    /// With the fragment of its address.
    OpenLink(String),
    Share(Box<Sharing>),
    Export(Box<Exporting>),
    /// In a lesson, the goals are judged too.
    Plan(Project, Option<Rc<Exam>>),
    /// Likewise, for the other side of a comparison.
    PlanPinned(Project),
    /// Play the project's history again, up to and with this step.
    Replay {
        project: Project,
        step: usize,
        /// The values that no step keeps.
        ephemeral: Bindings,
    },
    /// The simulation is seeded, so planning the same project again gives the very plan that was on show.
    Apply(Project, Bindings),
    EditCloud {
        world: String,
        /// `ADDRESS` or `UNIT:ADDRESS`
        place: String,
        edit: CloudEdit,
    },
    CheckPacks(PackFiles),
    Transfer(Box<Transfer>),
    Help(Box<Inquiry>),
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// Sent once, unasked, when the worker can take jobs.
    Ready,
    Opened {
        project: Project,
        first_file: Option<String>,
        problems: Vec<DiagnosticView>,
        brief: Brief,
    },
    Studied(Brief),
    /// With the errors of the steps.
    Solved(Project, Vec<DiagnosticView>),
    LinkOpened(Project, Viewpoint),
    Shared(SharingOutcome),
    Exported(Exported),
    Planned(Planned),
    Pinned(Planned),
    Replayed(Chapter),
    Applied(Applied),
    CloudEdited {
        world: String,
        /// A sentence that says what was done.
        report: String,
    },
    CloudRefused(Vec<DiagnosticView>),
    PacksChecked(Result<Vec<OwnPack>, Vec<DiagnosticView>>),
    Transferred(Transferred),
    Helped(Answer),
    /// The job could not be done at all, for this reason.
    Failed(String),
    /// The worker cannot go on, for this reason.
    Crashed(String),
}
