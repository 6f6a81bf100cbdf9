//! Changes to the project, and saving it.

use std::rc::Rc;

use gloo::timers::callback::Timeout;
use yew::html::Scope;
use yuba_engine::Proposals;
use yuba_engine::stack::Upstream;
use yuba_report::view::Place;

use super::{App, Message, Reveal};
use crate::project::moved;
use crate::protocol::Planned;

/// How long typing must pause before the plan follows.
const PAUSE_MILLISECONDS: u32 = 200;

/// A change to the project. New paths have passed [`crate::Project::free_path`].
pub enum Edit {
    Text { path: String, text: String },
    Variable { name: String, value: String },
    Unknown { name: String, is_unknown: bool },
    Upstream(Upstream),
    Proposals(Proposals),
    AddFile(String),
    AddFolder(String),
    Rename { from: String, to: String },
    Delete(String),
}

impl App {
    pub(super) fn edit(&mut self, link: &Scope<App>, edit: Edit) {
        // Undoing after further edits would lose those.
        self.undo = None;
        self.bindings.clear();
        self.notice.take_if(|notice| !notice.outlasts_edits);
        if let Edit::Delete(path) = &edit {
            self.tell(format!("Deleted {path}."));
            self.undo = Some(self.project.clone());
        }
        let project = Rc::make_mut(&mut self.project);
        match edit {
            Edit::Text { path, text } => _ = project.files.insert(path, text),
            Edit::Variable { name, value } if value.is_empty() => _ = project.variables.remove(&name),
            Edit::Variable { name, value } => _ = project.variables.insert(name, value),
            Edit::Unknown { name, is_unknown } => project.set_unknown(&name, is_unknown),
            Edit::Upstream(upstream) => project.upstream = upstream,
            Edit::Proposals(proposals) => project.proposals = proposals,
            Edit::AddFile(path) => {
                project.files.entry(path.clone()).or_default();
                (self.open_file, self.reveal) = (Some(path), Some(Rc::new(Reveal(0..0))));
            }
            Edit::AddFolder(path) => _ = project.added_folders.insert(path),
            Edit::Rename { from, to } => {
                project.rename(&from, &to);
                self.open_file = self.open_file.as_ref().map(|path| moved(path, &from, &to));
            }
            Edit::Delete(path) => project.delete(&path),
        }
        self.keep_a_file_open();
        self.save();
        let link = link.clone();
        self.pause = Some(Timeout::new(PAUSE_MILLISECONDS, move || link.send_message(Message::PlanNow)));
    }

    pub(super) fn undo(&mut self) {
        if let Some(project) = self.undo.take() {
            self.notice = None;
            self.release_replaced(&project);
            self.adopt(project);
            self.save();
        }
    }

    pub(super) fn go_to(&mut self, place: &Place) {
        if self.project.files.contains_key(&place.file) {
            self.open_file = Some(place.file.clone());
            self.reveal = Some(Rc::new(Reveal(place.start..place.end)));
        }
    }

    pub(super) fn keep_a_file_open(&mut self) {
        let files = &self.project.files;
        if !self.open_file.as_ref().is_some_and(|path| files.contains_key(path)) {
            self.open_file = files.keys().find(|path| path.ends_with(".tf")).or(files.keys().next()).cloned();
            self.reveal = None;
        }
    }

    pub(super) fn save(&mut self) {
        let project = self.ephemeral.storable(&self.project);
        self.is_unsaved = !self.source.as_ref().is_some_and(|(_, autosave)| autosave.save(&project));
    }

    /// A value may have been saved before its variable was known to be ephemeral.
    pub(super) fn keep_secrets_unsaved(&mut self, planned: &Planned) {
        self.ephemeral.release(&planned.variables, &self.project);
        if self.ephemeral.learn(&planned.variables)
            && let Some((_, autosave)) = &self.source
            && let Ok(Some(saved)) = autosave.load()
        {
            autosave.save(&self.ephemeral.storable(&saved));
        }
    }
}
