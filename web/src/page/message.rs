//! All that can happen to the page. A feature with several messages has an enum of its own, and one variant here.

use yuba_engine::Proposal;
use yuba_report::view::Place;

use super::binding::BindingMessage;
use super::{Edit, PackMessage, Pane, Selection};
use crate::Project;
use crate::protocol::{CloudEdit, Job, Reply};

pub enum Message {
    Fetched(Result<Job, String>),
    Worker(Box<Reply>),
    SavedElsewhere(Project),
    Edit(Edit),
    EditCloud {
        place: String,
        edit: CloudEdit,
    },
    Packs(PackMessage),
    Import(super::import::ImportMessage),
    Timeline(super::timeline::TimelineMessage),
    Present(super::present::PresentMessage),
    Lesson(super::lesson::LessonMessage),
    Course(super::course::CourseMessage),
    TogglePin,
    PlanNow,
    ResumePlanning,
    Apply,
    Binding(BindingMessage),
    Reset,
    StartEmpty,
    Undo,
    /// The work that was replaced at this time.
    BringBack(u64),
    ForgetReplaced,
    FollowHint,
    Dismiss,
    OpenFile(String),
    GoTo(Place),
    Select(Selection, Option<Place>),
    Why(super::why::WhyMessage),
    ShowPane(Pane),
    ShowMenu(Option<Menu>),
}

/// A dialog.
#[derive(Clone, Copy, PartialEq)]
pub enum Menu {
    Learn,
    Bindings,
    Share,
    Export,
    /// With the one that an error asked for.
    Proposals(Option<Proposal>),
}
