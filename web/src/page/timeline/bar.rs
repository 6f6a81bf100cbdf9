//! The bar under the panes: buttons, a slider with a mark for each step, and a caption.

use gloo::events::{EventListener, EventListenerOptions};
use gloo::utils::window;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlInputElement};
use yew::html::Scope;
use yew::prelude::*;

use super::TimelineMessage::{self, Move, PlayOrPause, Seek};
use crate::page::editor::prose;
use crate::page::{App, counted};

/// More would run into each other.
const MAX_MARKS: usize = 60;

impl App {
    pub(in crate::page) fn timeline_bar(&self, link: &Scope<App>) -> Html {
        let (steps, visit) = (self.project.history.steps.len(), self.timeline.visit.as_ref());
        let is_loading = self.is_replaying();
        let (position, title, caption) = match (visit, self.past()) {
            (None, _) => {
                (steps as f64, "Now".into(), format!("{} so far. Go back to see how.", counted(steps, "step")))
            }
            (_, Some(at)) if !is_loading => {
                (at.position(), format!("Step {} of {steps}", at.step + 1), at.caption.clone())
            }
            (Some(visit), _) => {
                (visit.position, format!("Step {} of {steps}", visit.position as usize + 1), "Replaying…".into())
            }
        };
        let (is_playing, has_failed) =
            (visit.is_some_and(|visit| visit.beat.is_some()), self.past().is_some_and(|at| at.has_failed));
        let send = link.callback(|message: TimelineMessage| message);
        html! {
            if steps > 0 {
                <Bar {steps} {position} {title} {caption} {is_loading} {is_playing} {has_failed} {send} />
            }
        }
    }
}

#[derive(Properties, PartialEq)]
struct Props {
    steps: usize,
    position: f64,
    title: String,
    caption: String,
    is_loading: bool,
    is_playing: bool,
    has_failed: bool,
    send: Callback<TimelineMessage>,
}

#[component]
fn Bar(Props { steps, position, title, caption, is_loading, is_playing, has_failed, send }: &Props) -> Html {
    use_keys(send.clone());
    let is_now = *position >= *steps as f64;
    let oninput =
        send.reform(|event: InputEvent| Seek(event.target_unchecked_into::<HtmlInputElement>().value_as_number()));
    // One that is really disabled would drop the focus, and with it the arrow keys.
    let button = |name: &'static str, icon: &'static str, is_off: bool, message: fn() -> TimelineMessage| {
        html! {
            <button class="quiet" aria-label={name} title={name} aria-disabled={is_off.to_string()}
                onclick={send.reform(move |_| message())}>
                <svg viewBox="0 0 16 16" aria-hidden="true"><path d={icon} /></svg>
            </button>
        }
    };
    let (play, icon) = if *is_playing { ("Pause", "M5.5 3v10M10.5 3v10") } else { ("Play", "M5 3l8 5-8 5z") };
    html! {
        <section class={classes!("timeline", (!is_now).then_some("past"), has_failed.then_some("error"))}
            aria-label="Timeline" aria-busy={is_loading.to_string()}>
            <div class="transport">
                { button("Step back", "M10 3L5 8l5 5", *position == 0.0, || Move(-1)) }
                { button(play, icon, false, || PlayOrPause) }
                { button("Step forward", "M6 3l5 5-5 5", is_now, || Move(1)) }
            </div>
            <div class="track">
                <div class="marks">{ for (0..=*steps).filter(|_| *steps <= MAX_MARKS).map(|_| html! { <i /> }) }</div>
                <input type="range" aria-label="Point in time" aria-valuetext={format!("{title}. {caption}")}
                    min="0" max={steps.to_string()} step="any" value={position.to_string()} {oninput} />
            </div>
            <p class="caption" aria-live="polite" title={caption.replace('`', "")}>
                <strong>{ title }</strong>{ " " }{ prose(caption) }
            </p>
            <button class={classes!("now", (!is_now).then_some("primary"))} aria-disabled={is_now.to_string()}
                title="Return to your work" onclick={send.reform(|_| Seek(f64::MAX))}>{ "Now" }</button>
        </section>
    }
}

/// The arrows work in the bar, and while nothing else has the focus.
#[hook]
fn use_keys(send: Callback<TimelineMessage>) {
    use_effect_with((), move |()| {
        let options = EventListenerOptions::enable_prevent_default();
        let listener = EventListener::new_with_options(&window(), "keydown", options, move |event| {
            let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
            let (Some(target), Some(event)) = (target, event.dyn_ref::<KeyboardEvent>()) else { return };
            let is_inside = matches!(target.closest(".timeline"), Ok(Some(_)));
            let has_modifier = event.alt_key() || event.ctrl_key() || event.meta_key() || event.shift_key();
            let message = match event.key().as_str() {
                _ if has_modifier || !(is_inside || target.tag_name() == "BODY") => return,
                "ArrowLeft" => Move(-1),
                "ArrowRight" => Move(1),
                "ArrowDown" if is_inside => Move(-1),
                "ArrowUp" if is_inside => Move(1),
                "Home" if is_inside => Seek(0.0),
                "End" if is_inside => Seek(f64::MAX),
                _ => return,
            };
            event.prevent_default();
            send.emit(message);
        });
        move || drop(listener)
    });
}
