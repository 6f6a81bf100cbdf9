//! The page. [`App`] holds all of its state, `update` changes that, and `frame` and the three panes draw it.

mod autosave;
mod chores;
mod dialog;
mod editor;
mod ephemeral;
mod examples;
mod frame;
mod graph;
mod hint;
mod notice;
mod packs;
mod plan;
mod planner;
mod proposals;
mod source;
mod update;

use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use gloo::timers::callback::Timeout;
use yew::{Component, Context, Html};
use yuba_engine::{Proposal, Proposals};
use yuba_report::view::{Action, DiagnosticView, Place};

use crate::Project;
use crate::protocol::{CloudEdit, Job, Planned, Reply};
use chores::Chore;
use packs::PackMessage;

pub use graph::layout;

pub struct App {
    /// `None` when the address names a scenario that may not be opened.
    source: Option<(source::Source, autosave::Autosave)>,
    planner: planner::Planner,
    chores: VecDeque<Chore>,
    shelf: packs::Shelf,
    stage: Stage,
    project: Rc<Project>,
    is_unsaved: bool,
    ephemeral: ephemeral::Ephemeral,
    /// The project as it was before the delete, reset, fresh start or change to the cloud that the notice tells of.
    undo: Option<Rc<Project>>,
    /// The project that the worker is planning.
    planning: Option<Rc<Project>>,
    /// Runs from a keystroke until typing pauses.
    pause: Option<Timeout>,
    /// The newest answer, with or without errors, and the project that it is about.
    latest: Option<(Rc<Planned>, Rc<Project>)>,
    /// Whether the packs have changed since the last plan was started.
    is_outdated: bool,
    last_good: Option<Rc<Planned>>,
    /// Why the project as it stands has no plan at all.
    failure: Option<String>,
    notice: Option<Notice>,
    open_file: Option<String>,
    reveal: Option<Rc<Reveal>>,
    selection: Option<Selection>,
    /// The one on show where there is room for only one.
    pane: Pane,
    menu: Option<Menu>,
}

pub enum Message {
    Fetched(Result<Job, String>),
    Worker(Box<Reply>),
    SavedElsewhere(Project),
    Edit(Edit),
    EditCloud { place: String, edit: CloudEdit },
    Packs(PackMessage),
    PlanNow,
    Apply,
    Reset,
    StartEmpty,
    Undo,
    FollowHint,
    Dismiss,
    OpenFile(String),
    GoTo(Place),
    Select(Selection, Option<Place>),
    ShowPane(Pane),
    ShowMenu(Option<Menu>),
}

/// A dialog that the top bar opens.
#[derive(Clone, Copy, PartialEq)]
pub enum Menu {
    Examples,
    /// With the one that an error asked for.
    Proposals(Option<Proposal>),
}

/// A change to the project. New paths have passed [`Project::free_path`].
pub enum Edit {
    Text { path: String, text: String },
    Variable { name: String, value: String },
    Proposals(Proposals),
    AddFile(String),
    AddFolder(String),
    Rename { from: String, to: String },
    Delete(String),
}

#[derive(PartialEq)]
enum Stage {
    Opening,
    Unopened(String),
    Editing,
    Applying,
    EditingCloud,
    CheckingPacks,
}

/// How the plan on show relates to the text in the editor.
#[derive(Clone, Copy, PartialEq)]
enum Freshness {
    Current,
    /// A newer one is on its way.
    Pending,
    /// The text has no good plan, so this is the last one that was good.
    Stale,
    /// There has been no good plan yet, so this is what could be planned despite the errors.
    Partial,
}

#[derive(Clone, PartialEq)]
struct Notice {
    is_error: bool,
    text: String,
    problems: Vec<DiagnosticView>,
}

/// A request to show some bytes of the open file. Each is carried out once.
#[derive(PartialEq)]
struct Reveal(Range<u32>);

/// A block that the panes highlight together.
#[derive(Clone, PartialEq)]
pub struct Selection {
    unit: String,
    address: String,
    /// Its instances' addresses.
    instances: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pane {
    Editor,
    Graph,
    Plan,
}

impl Component for App {
    type Message = Message;
    type Properties = ();

    fn create(context: &Context<App>) -> App {
        App::start(context.link())
    }

    fn update(&mut self, context: &Context<App>, message: Message) -> bool {
        self.handle(context.link(), message);
        true
    }

    fn view(&self, context: &Context<App>) -> Html {
        self.frame(context.link())
    }
}

impl Notice {
    fn error(text: impl Into<String>, problems: Vec<DiagnosticView>) -> Notice {
        Notice { is_error: true, text: text.into(), problems }
    }
}

impl Freshness {
    fn name(self) -> &'static str {
        match self {
            Freshness::Current => "current",
            Freshness::Pending => "pending",
            Freshness::Stale => "stale",
            Freshness::Partial => "partial",
        }
    }
}

/// An action's word, which is also the style class that gives it its colour.
fn action_name(action: Action) -> &'static str {
    match action {
        Action::NoOp => "unchanged",
        Action::Create => "create",
        Action::Read => "read",
        Action::Update => "update",
        Action::Delete => "destroy",
        Action::Forget => "forget",
        Action::DeleteThenCreate | Action::CreateThenDelete => "replace",
    }
}

/// "1 error", "2 errors".
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// What a unit is called on screen.
fn unit_name(path: &str) -> &str {
    if path == "." { "root module" } else { path }
}
