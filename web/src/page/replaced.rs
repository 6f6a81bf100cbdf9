//! Work that a drop, Reset or Start empty replaced. The last few are kept beside the slot, and offered under More.

use std::rc::Rc;

use js_sys::Date;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;
use yew::html::Scope;
use yew::{Html, html};

use super::{App, Message, Stage, counted};
use crate::Project;

const MOST_KEPT: usize = 5;

#[derive(Serialize, Deserialize)]
pub(super) struct Replaced {
    pub label: Label,
    project: Project,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Label {
    /// Milliseconds since 1970. It also tells one from another.
    time: u64,
    cause: String,
    files: usize,
}

impl App {
    /// Call it when the notice is set, and just before another project takes this one's place.
    /// Answers whether the work can be had again without Undo.
    pub(super) fn keep_replaced(&mut self, cause: &str) -> bool {
        self.undo = Some(self.project.clone());
        let Some((_, autosave)) = &self.source else { return false };
        // Nothing was done to the scenario, so Reset brings it back.
        if autosave.stored().is_none() && !self.is_unsaved {
            return true;
        }
        let (project, mut kept) = (self.ephemeral.storable(&self.project), autosave.replaced());
        kept.retain(|each| each.project != project);
        let time = (Date::now() as u64).max(kept.first().map_or(0, |newest| newest.label.time + 1));
        kept.insert(0, Replaced { label: Label { time, cause: cause.into(), files: project.files.len() }, project });
        // It moves out of the slot, and so needs no more room than it had.
        autosave.clear();
        let is_kept = (1..=kept.len().min(MOST_KEPT)).rev().any(|count| autosave.save_replaced(&kept[..count]));
        if let Some(notice) = self.notice.as_mut().filter(|_| !is_kept) {
            notice.text.push_str("\nYour earlier work could not be stored. Only Undo brings it back.");
        }
        is_kept
    }

    /// For work that is back in the slot.
    pub(super) fn release_replaced(&self, project: &Project) {
        let Some((_, autosave)) = &self.source else { return };
        let (project, mut kept) = (self.ephemeral.storable(project), autosave.replaced());
        kept.retain(|each| each.project != project);
        autosave.save_replaced(&kept);
    }

    pub(super) fn bring_back(&mut self, time: u64) {
        let Some((_, autosave)) = &self.source else { return };
        let Some(Replaced { project, .. }) = autosave.replaced().into_iter().find(|each| each.label.time == time)
        else {
            return self.tell("That work is no longer kept: another tab took it or forgot it.");
        };
        self.release_replaced(&project);
        self.tell("This is your earlier work.");
        // Undo would throw away what has just come back, so the menu is the way to return.
        if self.keep_replaced("bringing work back") {
            self.undo = None;
        }
        (self.latest, self.last_good, self.selection) = (None, None, None);
        self.adopt(Rc::new(project));
        self.save();
    }

    pub(super) fn forget_replaced(&mut self) {
        self.source.iter().for_each(|(_, autosave)| _ = autosave.save_replaced(&[]));
        // There may now be room.
        if self.is_unsaved {
            self.save();
        }
    }

    pub(super) fn replaced_entries(&self, link: &Scope<App>) -> Html {
        let labels = self.source.as_ref().map(|(_, autosave)| autosave.labels()).unwrap_or_default();
        let entry = |&Label { time, ref cause, files }: &Label| {
            let when = Date::new(&(time as f64).into()).to_locale_string("default", &JsValue::UNDEFINED);
            html! {
                <button class="replaced" disabled={self.stage != Stage::Editing}
                    onclick={link.callback(move |_| Message::BringBack(time))}>
                    { format!("Your work before {cause} ") }
                    <small>{ format!("{}, {}", counted(files, "file"), String::from(when)) }</small>
                </button>
            }
        };
        html! {
            if !labels.is_empty() {
                <hr />
                { for labels.iter().map(entry) }
                <button title="Delete these from the browser's storage, for good"
                    onclick={link.callback(|_| Message::ForgetReplaced)}>{ "Forget earlier work" }</button>
            }
        }
    }
}
