//! The caption under the panes, which is all the chrome that a presentation has.

use gloo::timers::callback::Timeout;
use gloo::utils::{document, window};
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;
use yew::html::Scope;
use yew::prelude::*;

use super::{PresentMessage, keys};
use crate::page::editor::prose;
use crate::page::frame::PANES;
use crate::page::timeline::{TimelineMessage, plan_in_brief};
use crate::page::{App, Message, counted};

const KEYS: &str = "← → step, Esc leaves\n1 2 3 enlarge a pane";

impl App {
    pub(in crate::page) fn presenter(&self, link: &Scope<App>) -> Html {
        let Some(shown) = &self.presentation else { return Html::default() };
        let (steps, step) = (self.project.history.steps.len(), self.shown_step());
        let is_loading = !shown.has_begun || self.is_replaying();
        let (headline, mut detail) = match self.past() {
            Some(at) => (at.headline.clone(), at.progress.clone()),
            None if is_loading => ("Opening…".into(), String::new()),
            None => {
                let plan = self.latest.iter().map(|(planned, _)| format!("Plan: {}.", plan_in_brief(planned)));
                (self.closing_words(), plan.collect())
            }
        };
        if let (Some(edits), Some(path)) = (self.edits().filter(|edits| edits.first.is_some()), &self.open_file) {
            let written = counted(edits.written.len(), "line");
            detail = format!("`{path}`: {written} written, {} removed. {detail}", edits.removed);
        }
        let enlarged = PANES.iter().find(|(pane, _)| Some(*pane) == shown.enlarged).map(|(_, name)| *name);
        let has_failed = self.past().is_some_and(|at| at.has_failed);
        let send = link.callback(|message: Message| message);
        html! { <Caption {steps} {step} {headline} {detail} {enlarged} {is_loading} {has_failed} {send} /> }
    }

    /// The title, or the description's first paragraph.
    fn closing_words(&self) -> String {
        let lines = self.project.titled().1.lines().map(str::trim).take_while(|line| !line.is_empty());
        let paragraph = Some(Vec::from_iter(lines).join(" ")).filter(|text| !text.is_empty());
        self.project_title().map(Into::into).or(paragraph).unwrap_or("The project as it stands.".into())
    }
}

#[derive(Properties, PartialEq)]
struct Props {
    steps: usize,
    step: usize,
    headline: String,
    detail: String,
    enlarged: Option<&'static str>,
    is_loading: bool,
    has_failed: bool,
    send: Callback<Message>,
}

/// The graph lays itself out for its room, which it measures on this event.
fn announce_new_sizes() {
    Event::new("resize").iter().for_each(|event| _ = window().dispatch_event(event));
}

fn focus(selector: &str) -> Option<()> {
    document().query_selector(selector).ok()??.dyn_into::<HtmlElement>().ok()?.focus().ok()
}

#[component]
fn Caption(Props { steps, step, headline, detail, enlarged, is_loading, has_failed, send }: &Props) -> Html {
    use_effect_with((), {
        let send = send.clone();
        move |()| {
            let listener = keys::listen(send);
            move || {
                drop(listener);
                // Once the page's own bar is back.
                let restore = || {
                    announce_new_sizes();
                    focus(".show-more");
                };
                Timeout::new(0, restore).forget();
            }
        }
    });
    use_effect_with((*step, *is_loading, *enlarged), |_| {
        announce_new_sizes();
        focus(".presenter");
    });
    let button = |name: &'static str, sign: &'static str, message: fn() -> Message| {
        html! { <button class="quiet" aria-label={name} title={name} onclick={send.reform(move |_| message())}>{ sign }</button> }
    };
    html! {
        <section class={classes!("presenter", has_failed.then_some("error"))} aria-label="Presentation" tabindex="-1"
            aria-busy={is_loading.to_string()} data-enlarged={*enlarged} data-keeps-focus="">
            <progress aria-label="Progress" max={(steps + 1).to_string()} value={(step + 1).to_string()} />
            <div class="words" aria-live="polite" tabindex="0">
                <h1>{ prose(headline) }</h1>
                <p>{ prose(detail) }</p>
            </div>
            <div class="controls">
                { button("Step back", "‹", || TimelineMessage::Move(-1).into()) }
                <span class="place">{ format!("{} / {}", step + 1, steps + 1) }</span>
                { button("Step forward", "›", || TimelineMessage::Move(1).into()) }
                { button("Stop presenting", "×", || Message::Present(PresentMessage::Leave)) }
                if *step == 0 {
                    <small>{ KEYS }</small>
                }
            </div>
        </section>
    }
}
