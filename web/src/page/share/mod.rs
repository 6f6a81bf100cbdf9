//! The link for the project as it stands. The worker makes it, and only while something on show needs it.
//!
//! To use it elsewhere, add to [`App::needs_link`], and draw what [`App::link`] gives.

mod dialog;

use std::rc::Rc;

use yew::html::Scope;
use yew::{Html, html};
use yuba_lang::Diagnostic;
use yuba_report::view::{self, DiagnosticView};

use super::dialog::Dialog;
use super::source::page_address;
use super::{App, Menu, Message, Pane, Stage};
use crate::Project;
use crate::protocol::{Job, Shared, Sharing, SharingOutcome, Viewpoint};

pub(super) use dialog::copy;

#[derive(Default)]
pub(super) struct Share {
    /// What the worker was last asked to make a link of.
    asked: Option<(Rc<Project>, Viewpoint)>,
    answer: Option<Result<Link, Vec<DiagnosticView>>>,
}

#[derive(Clone, PartialEq)]
pub(super) struct Link(Rc<Shared>);

impl Link {
    pub fn address(&self) -> String {
        format!("{}#{}", page_address(), self.0.fragment)
    }

    pub fn embedding(&self, panes: &[Pane], has_timeline: bool) -> String {
        format!("{}?{}#{}", page_address(), super::embed::query(panes, has_timeline), self.0.fragment)
    }
}

impl App {
    fn needs_link(&self) -> bool {
        self.menu == Some(Menu::Share) || self.embed.is_some()
    }

    /// `None` until the worker has made it. An older link is never given in its place.
    pub(super) fn link(&self) -> Option<Result<Link, Vec<DiagnosticView>>> {
        self.share.answer.clone().filter(|_| self.has_asked_for_link())
    }

    fn has_asked_for_link(&self) -> bool {
        let asked = self.share.asked.as_ref();
        asked.is_some_and(|(project, viewpoint)| Rc::ptr_eq(project, &self.project) && *viewpoint == self.viewpoint())
    }

    fn viewpoint(&self) -> Viewpoint {
        let first = self.project.files.keys().find(|path| path.ends_with(".tf"));
        let open_file = self.open_file.clone().filter(|path| Some(path) != first);
        Viewpoint { open_file, selection: self.selection.clone() }
    }

    /// After every message, so that a plan that is due goes first.
    pub(super) fn share_if_due(&mut self) {
        if !self.needs_link() || self.stage != Stage::Editing || self.planner.is_busy() || self.pause.is_some() {
            return;
        }
        if !self.has_asked_for_link() {
            let (project, viewpoint) = (Project::clone(&self.project), self.viewpoint());
            self.share = Share { asked: Some((self.project.clone(), viewpoint.clone())), answer: None };
            let sharing = Sharing { project, viewpoint, ephemeral: self.ephemeral.names() };
            self.planner.start(Job::Share(Box::new(sharing)));
        } else if self.share.answer.is_none() {
            let stopped = Diagnostic::error("The planner was stopped before it made the link")
                .help("Make an edit, then try again.");
            self.accept_link(Err(view::diagnostics(&[stopped], &Default::default())));
        }
    }

    pub(super) fn accept_link(&mut self, outcome: SharingOutcome) {
        self.share.answer = Some(outcome.map(|shared| Link(Rc::new(shared))));
    }

    pub(super) fn share_button(&self, link: &Scope<App>) -> Html {
        html! {
            <button class="quiet" title="Make a link to this project, or embed it in a page"
                disabled={matches!(self.stage, Stage::Opening | Stage::Unopened(_))}
                onclick={link.callback(|_| Message::ShowMenu(Some(Menu::Share)))}>{ "Share" }</button>
        }
    }

    pub(super) fn share_dialog(&self, link: &Scope<App>) -> Html {
        let is_open = self.menu == Some(Menu::Share);
        html! {
            <Dialog name="Share" {is_open} on_close={link.callback(|()| Message::ShowMenu(None))}>
                if is_open {
                    <dialog::Contents link={self.link()} />
                }
            </Dialog>
        }
    }
}
