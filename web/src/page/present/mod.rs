//! Presenting: the history as slides, in large type. A step is a slide, and an apply has a second one for its end.
//! The last slide is the project as it stands, where one can edit, apply and compare.

mod caption;
mod edits;
mod keys;

use std::rc::Rc;

use gloo::timers::callback::Timeout;
use gloo::utils::window;
use web_sys::UrlSearchParams;
use yew::html::Scope;
use yew::{Html, html};
use yuba_report::view::Place;

use super::timeline::TimelineMessage;
use super::{App, Message, Pane, Reveal, Stage};
use edits::Edits;

/// An apply plays by itself, in about this long, and no operation stays for longer than the second figure.
const APPLY_MILLISECONDS: (u32, u32) = (5000, 700);

pub enum PresentMessage {
    Start,
    Leave,
    /// Gives a pane the whole screen, or takes it back.
    Enlarge(Pane),
    Beat,
}

#[derive(Default)]
pub(super) struct Presentation {
    /// A talk opens where its scenario ends. From an address, the room must see nothing before the first slide.
    pub is_withheld: bool,
    /// Whether it has gone to the first step, which waits until the project is open.
    has_begun: bool,
    /// The step whose edits have been scrolled to. One past the last is the present.
    revealed: Option<usize>,
    enlarged: Option<Pane>,
    beat: Option<Timeout>,
}

impl Presentation {
    pub fn from_address_bar() -> Option<Presentation> {
        query()?.has("present").then(|| Presentation { is_withheld: true, ..Presentation::default() })
    }
}

fn query() -> Option<UrlSearchParams> {
    window().location().search().and_then(|query| UrlSearchParams::new_with_str(&query)).ok()
}

/// So that a reload carries on presenting, or does not start again.
fn note_in_address_bar(is_presenting: bool) -> Option<()> {
    let location = window().location();
    let search = location.search().ok()?;
    let others = search.trim_start_matches('?').split('&');
    let others = others.filter(|pair| !matches!(pair.split('=').next(), Some("" | "present")));
    let url = web_sys::Url::new(&location.href().ok()?).ok()?;
    url.set_search(&others.chain(is_presenting.then_some("present")).collect::<Vec<_>>().join("&"));
    window().history().ok()?.replace_state_with_url(&wasm_bindgen::JsValue::NULL, "", Some(&url.href())).ok()
}

impl App {
    pub(super) fn present_button(&self, link: &Scope<App>) -> Html {
        html! {
            <button class="start-presenting" title="Step through the scenario in large type"
                disabled={matches!(self.stage, Stage::Opening | Stage::Unopened(_))}
                onclick={link.callback(|_| Message::Present(PresentMessage::Start))}>{ "Present" }</button>
        }
    }

    pub(super) fn handle_present(&mut self, link: &Scope<App>, message: PresentMessage) {
        match (message, &mut self.presentation) {
            (PresentMessage::Start, _) => {
                self.presentation = Some(Presentation::default());
                note_in_address_bar(true);
            }
            (PresentMessage::Leave, _) => {
                self.presentation = None;
                self.handle_timeline(link, TimelineMessage::Seek(f64::MAX));
                note_in_address_bar(false);
            }
            (PresentMessage::Enlarge(pane), Some(shown)) => {
                shown.enlarged = (shown.enlarged != Some(pane)).then_some(pane);
                self.pane = pane;
            }
            (PresentMessage::Beat, Some(shown)) => {
                shown.beat = None;
                if let Some(next) = self.past().and_then(|at| at.next_in_apply()).filter(|_| !self.is_replaying()) {
                    self.handle_timeline(link, TimelineMessage::Seek(next));
                }
            }
            (_, None) => {}
        }
    }

    /// After every message.
    pub(super) fn follow_presentation(&mut self, link: &Scope<App>) {
        // The page's own bar is the way on from a scenario that cannot be opened.
        self.presentation.take_if(|_| matches!(self.stage, Stage::Unopened(_)));
        let Some(shown) = self.presentation.as_mut().filter(|_| self.stage == Stage::Editing) else { return };
        if !std::mem::replace(&mut shown.has_begun, true) {
            self.notice.take_if(|notice| !notice.is_error);
            self.handle_timeline(link, TimelineMessage::Seek(0.0));
        }
        if self.is_replaying() {
            return;
        }
        let (step, playing) = (self.shown_step(), self.past().filter(|at| at.next_in_apply().is_some()));
        let pause = playing.map(|at| (APPLY_MILLISECONDS.0 / at.count as u32).min(APPLY_MILLISECONDS.1));
        let Some(shown) = &mut self.presentation else { return };
        shown.is_withheld = false;
        let link = link.clone();
        let beat = |pause| Timeout::new(pause, move || link.send_message(Message::Present(PresentMessage::Beat)));
        shown.beat = pause.map(|pause| shown.beat.take().unwrap_or_else(|| beat(pause)));
        if shown.revealed.replace(step) != Some(step) {
            self.reveal_edits();
        }
    }

    fn shown_step(&self) -> usize {
        self.past().map_or(self.project.history.steps.len(), |at| at.step)
    }

    fn reveal_edits(&mut self) {
        if self.past().is_none() && self.shown_step() > 0 {
            let pending = self.project.history.edits_to(&self.project.files);
            let edited = Vec::from_iter(pending.into_iter().filter_map(|(path, text)| text.map(|_| path)));
            let kept = self.open_file.clone().filter(|path| edited.is_empty() || edited.contains(path));
            self.open_file = kept.or(edited.into_iter().next());
        }
        self.reveal = self.edits().and_then(|edits| edits.first).map(|first| Rc::new(Reveal(first..first)));
    }

    /// What became of the open file since the step before. The first step has nothing to differ from.
    fn edits(&self) -> Option<Edits> {
        let (step, path) = (self.shown_step(), self.open_file.as_ref()?);
        let after = self.past().map_or(&self.project, |at| &at.project).files.get(path)?;
        let before = self.project.history.steps.get(..step)?.iter().rev().find_map(|step| step.files.get(path));
        (step > 0).then(|| Edits::between(path, before.and_then(Option::as_deref).unwrap_or_default(), after))
    }

    /// The lines to light while presenting, unless a chain of causes is on show.
    pub(super) fn or_edited_lines(&self, lit: Vec<Place>) -> Vec<Place> {
        if self.presentation.is_some() && lit.is_empty() { self.edits().unwrap_or_default().written } else { lit }
    }
}
