//! The page. [`App`] holds all of its state, `update` routes each message to the module that changes it,
//! and `frame` and the three panes draw it.

mod applying;
mod autosave;
mod binding;
mod chores;
mod compare;
mod course;
mod dialog;
mod editing;
mod editor;
mod embed;
mod ephemeral;
mod examples;
mod export;
mod frame;
mod graph;
mod hint;
mod import;
mod lesson;
mod listing;
mod message;
mod more;
mod notice;
mod opening;
mod packs;
mod plan;
mod planner;
mod planning;
mod present;
mod proposals;
mod replaced;
mod safety;
mod share;
mod source;
mod timeline;
mod update;
mod why;

use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use gloo::timers::callback::Timeout;
use yew::{Component, Context, Html};
use yuba_report::view::DiagnosticView;

use crate::Project;
use crate::protocol::{Bindings, Planned};
use chores::Chore;
use editing::Edit;
use message::{Menu, Message};
use packs::PackMessage;
use planning::Freshness;
use yuba_report::picture::words::{action_name, counted, unit_name};

pub struct App {
    /// `None` when the address names a scenario that may not be opened.
    source: Option<(source::Source, autosave::Autosave)>,
    planner: planner::Planner,
    help: editor::Help,
    chores: VecDeque<Chore>,
    shelf: packs::Shelf,
    import: import::Import,
    stage: Stage,
    project: Rc<Project>,
    is_unsaved: bool,
    safety: safety::Safety,
    ephemeral: ephemeral::Ephemeral,
    /// What has been typed for the unbound inputs. It is saved only once an apply has taken it.
    bindings: Bindings,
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
    timeline: timeline::Timeline,
    presentation: Option<present::Presentation>,
    pin: compare::Pin,
    lesson: lesson::Lesson,
    courses: course::Courses,
    share: share::Share,
    export: export::Export,
    embed: Option<embed::Embed>,
    notice: Option<Notice>,
    open_file: Option<String>,
    reveal: Option<Rc<Reveal>>,
    /// `UNIT:ADDRESS[.ATTR]`, after a `?` or a `!` while its causes or its effects are on show.
    selection: Option<String>,
    /// The one on show where there is room for only one.
    pane: Pane,
    menu: Option<Menu>,
}

#[derive(PartialEq)]
enum Stage {
    Opening,
    Unopened(String),
    Editing,
    Applying,
    EditingCloud,
    CheckingPacks,
    Transferring,
    /// A lesson's steps, while the work stays on show.
    Playing,
}

#[derive(Clone, PartialEq)]
struct Notice {
    is_error: bool,
    outlasts_edits: bool,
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
    /// The panel of a lesson or an illustration.
    Lesson,
}

impl Component for App {
    type Message = Message;
    type Properties = ();

    fn create(context: &Context<App>) -> App {
        let link = context.link();
        packs::start(link);
        import::start(link);
        App {
            source: None,
            planner: planner::Planner::new(link.callback(|reply| Message::Worker(Box::new(reply)))),
            help: Default::default(),
            chores: Default::default(),
            shelf: Default::default(),
            import: Default::default(),
            stage: Stage::Opening,
            project: Rc::default(),
            is_unsaved: false,
            safety: safety::Safety::new(),
            ephemeral: Default::default(),
            bindings: Bindings::new(),
            undo: None,
            planning: None,
            pause: None,
            latest: None,
            is_outdated: false,
            last_good: None,
            failure: None,
            timeline: Default::default(),
            presentation: present::Presentation::from_address_bar(),
            pin: Default::default(),
            lesson: Default::default(),
            courses: course::Courses::from_address_bar(),
            share: Default::default(),
            export: Default::default(),
            embed: embed::Embed::from_address_bar(),
            notice: None,
            open_file: None,
            reveal: None,
            selection: None,
            pane: Pane::Graph,
            menu: None,
        }
    }

    fn update(&mut self, context: &Context<App>, message: Message) -> bool {
        self.handle(context.link(), message);
        self.follow_presentation(context.link());
        self.guard_work();
        self.share_if_due();
        self.export_if_due();
        self.keep_front_embedded();
        true
    }

    fn view(&self, context: &Context<App>) -> Html {
        self.viewer(context.link()).unwrap_or_else(|| self.frame(context.link()))
    }
}

impl Notice {
    fn new(is_error: bool, text: impl Into<String>, problems: Vec<DiagnosticView>) -> Notice {
        Notice { is_error, outlasts_edits: is_error, text: text.into(), problems }
    }

    fn error(text: impl Into<String>, problems: Vec<DiagnosticView>) -> Notice {
        Notice::new(true, text, problems)
    }
}
