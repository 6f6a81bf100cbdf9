//! Where a project comes from: saved work, a scenario, a link, or nothing.

use std::rc::Rc;

use yew::html::Scope;
use yuba_report::view::DiagnosticView;

use super::autosave::Autosave;
use super::source::{self, Source};
use super::{App, Menu, Message, Notice, Pane, Reveal, Stage, hint};
use crate::Project;
use crate::protocol::Viewpoint;

impl App {
    pub(super) fn is_example(&self) -> bool {
        self.source.as_ref().is_some_and(|(source, _)| source.is_example())
    }

    pub(super) fn is_from_link(&self) -> bool {
        matches!(self.source, Some((Source::Link(_), _)))
    }

    /// Carries on with saved work, or else opens the scenario or the link.
    pub(super) fn resume(&mut self, link: &Scope<App>) {
        source::reload_on_another_link();
        self.start_embedded();
        self.pin_from_address_bar();
        self.start_course(link);
        let source = match Source::from_address_bar() {
            Ok(source) => source,
            Err(reason) => return self.fail(reason),
        };
        let autosave = Autosave::new(&source.identity(), self.embed.is_some(), link.callback(Message::SavedElsewhere));
        let (saved, open_file) = (autosave.load(), autosave.open_file());
        self.source = Some((source, autosave));
        match saved {
            Ok(Some(project)) => {
                self.tell(if self.is_from_link() {
                    "This is the link with your edits, as you left it. Reset shows what was sent."
                } else {
                    "This is your work as you left it. Reset starts over."
                });
                self.open_file = open_file.or_else(|| self.is_example().then(|| hint::FILE.to_owned()));
                self.adopt(Rc::new(project));
                self.resume_lesson(link);
            }
            Ok(None) => self.open(link),
            Err(text) => {
                self.notice = Some(Notice::error(text, Vec::new()));
                self.open(link);
            }
        }
    }

    pub(super) fn open(&mut self, link: &Scope<App>) {
        let Some((source, _)) = &self.source else { return };
        let fetch = source.clone().fetch();
        link.send_future(async { Message::Fetched(fetch.await) });
        self.planner.cancel();
        self.chores.clear();
        (self.stage, self.planning) = (Stage::Opening, None);
    }

    pub(super) fn accept_scenario(
        &mut self,
        project: Project,
        first_file: Option<String>,
        problems: Vec<DiagnosticView>,
    ) {
        if *self.project != Project::default() {
            let start = if self.is_from_link() { "what the link holds" } else { "the start of the scenario" };
            self.tell(format!("Reset to {start}."));
            self.keep_replaced("Reset");
        }
        if !problems.is_empty() {
            self.notice = Some(Notice::error("A step of this scenario failed.", problems));
        }
        (self.latest, self.last_good, self.selection, self.open_file) = (None, None, None, first_file);
        self.adopt(Rc::new(project));
    }

    pub(super) fn open_link(&mut self, project: Project, Viewpoint { open_file, selection }: Viewpoint) {
        if self.notice.is_none() && self.embed.is_none() {
            self.tell("This is from a link. Your other work is untouched.");
        }
        self.accept_scenario(project, open_file, Vec::new());
        self.selection = selection;
    }

    pub(super) fn start_empty(&mut self) {
        self.tell("This is an empty project, with an empty cloud.");
        self.keep_replaced("Start empty");
        (self.latest, self.last_good, self.selection, self.pane) = (None, None, None, Pane::Editor);
        self.adopt(Rc::new(Project { files: [("main.tf".into(), String::new())].into(), ..Project::default() }));
        self.reveal = Some(Rc::new(Reveal(0..0)));
        self.save();
    }

    /// Takes another project in this one's place.
    pub(super) fn adopt(&mut self, project: Rc<Project>) {
        (self.project, self.stage, self.failure) = (project, Stage::Editing, None);
        // Values asked for one plan must not bind another.
        self.bindings.clear();
        self.menu.take_if(|menu| *menu == Menu::Bindings);
        self.keep_a_file_open();
        self.work_if_due();
    }
}
