//! Guards a person's work against a plan that never ends, another tab's save, and leaving with nothing saved.

use std::cell::Cell;
use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions};
use gloo::timers::callback::Timeout;
use gloo::utils::window;
use js_sys::Date;
use web_sys::UrlSearchParams;
use yew::html::Scope;
use yew::{Html, html};

use super::autosave::tab_storage;
use super::{App, Message, Stage};
use crate::Project;

/// Leaving sooner than this into a plan says nothing about the plan.
const PATIENCE_MILLISECONDS: f64 = 5000.0;
/// Time for the browser to draw a plan, which may hang as well.
const DRAWING_MILLISECONDS: u32 = 50;

/// A mark in the tab's storage from a plan's start until it is drawn. A crash or a hang leaves it there.
pub(super) struct Unfinished {
    since: Rc<Cell<Option<f64>>>,
    clearing: Option<Timeout>,
    _leaving: EventListener,
}

fn mark_key() -> String {
    let location = window().location();
    format!("yuba:unfinished:{}{}", location.pathname().unwrap_or_default(), location.search().unwrap_or_default())
}

fn clear_mark() {
    tab_storage().and_then(|storage| storage.remove_item(&mark_key()).ok());
}

impl Unfinished {
    pub fn new() -> Unfinished {
        let since = Rc::new(Cell::new(None::<f64>));
        let leaving = EventListener::new(&window(), "pagehide", {
            let since = since.clone();
            move |_| {
                if since.get().is_some_and(|since| Date::now() - since < PATIENCE_MILLISECONDS) {
                    clear_mark();
                }
            }
        });
        Unfinished { since, clearing: None, _leaving: leaving }
    }

    pub fn begin(&mut self) {
        self.clearing = None;
        self.since.set(Some(Date::now()));
        tab_storage().and_then(|storage| storage.set_item(&mark_key(), "").ok());
    }

    pub fn end(&mut self) {
        if self.since.get().is_some() {
            // From here, leaving is again no sign of trouble.
            self.since.set(Some(Date::now()));
            self.clearing = Some(Timeout::new(DRAWING_MILLISECONDS, clear_mark));
        }
    }
}

pub(super) struct Safety {
    /// Why nothing is planned until the person says so.
    pub paused: Option<&'static str>,
    /// Has the browser ask before the tab is left.
    leaving: Option<EventListener>,
}

impl Safety {
    pub fn new() -> Safety {
        let query = window().location().search().and_then(|query| UrlSearchParams::new_with_str(&query));
        let paused = if query.is_ok_and(|query| query.has("paused")) {
            Some("The address asks for it. You can edit, and nothing is planned.")
        } else {
            let mark = tab_storage().and_then(|storage| storage.get_item(&mark_key()).ok()?);
            mark.map(|_| "The last plan in this tab never finished. Your text is safe: mend it, then resume.")
        };
        Safety { paused, leaving: None }
    }
}

impl App {
    pub(super) fn resume_planning(&mut self) {
        (self.safety.paused, self.failure) = (None, None);
        self.work_if_due();
    }

    /// A busy tab does not follow. Its next save then finds the other's work, and [`App::guard_work`] offers that.
    pub(super) fn follow_other_tab(&mut self, project: Project) {
        if self.stage != Stage::Editing {
            return;
        }
        self.source.iter().for_each(|(_, autosave)| autosave.catch_up());
        // An older Undo would take back the other tab's edits too.
        self.undo = None;
        if std::mem::take(&mut self.is_unsaved) {
            self.tell("This is what another tab saved. Undo brings back what this tab could not save.");
            self.undo = Some(self.project.clone());
        }
        self.adopt(Rc::new(self.ephemeral.carry_over(&self.project, project)));
    }

    /// After every message.
    pub(super) fn guard_work(&mut self) {
        if let Some(theirs) = self.source.as_ref().and_then(|(_, autosave)| autosave.take_displaced()) {
            let text = "Another tab saved meanwhile, and this tab's work has replaced that. Undo brings it back.";
            match &mut self.notice {
                Some(notice) => notice.text = format!("{}\n{text}", notice.text),
                None => self.tell(text),
            }
            self.undo = Some(Rc::new(theirs));
        }
        if self.is_unsaved != self.safety.leaving.is_some() {
            let options = EventListenerOptions::enable_prevent_default();
            let ask = || EventListener::new_with_options(&window(), "beforeunload", options, |it| it.prevent_default());
            self.safety.leaving = self.is_unsaved.then(ask);
        }
    }

    pub(super) fn paused_strip(&self, link: &Scope<App>) -> Html {
        html! {
            if let Some(reason) = self.safety.paused {
                <p class="warning-strip paused" role="alert">
                    <span><strong>{ "Planning is paused. " }</strong>{ reason }</span>
                    <button onclick={link.callback(|_| Message::ResumePlanning)}>{ "Resume planning" }</button>
                </p>
            }
        }
    }
}
