//! The keys of a presentation, including those that clickers send.

use gloo::events::{EventListener, EventListenerOptions, EventListenerPhase};
use gloo::utils::window;
use wasm_bindgen::JsCast;
use web_sys::{Element, KeyboardEvent};
use yew::Callback;

use super::PresentMessage::{Enlarge, Leave};
use crate::page::timeline::TimelineMessage::{Move, Seek};
use crate::page::{Message, Pane};

const FIELDS: &str = "input, textarea, select, .cm-content:not([aria-readonly=true])";

/// It hears a key before the panes do, so that a click on the graph does not take the arrows from the speaker.
pub(super) fn listen(send: Callback<Message>) -> EventListener {
    let options = EventListenerOptions { phase: EventListenerPhase::Capture, passive: false };
    EventListener::new_with_options(&window(), "keydown", options, move |event| {
        if let Some(message) = event.dyn_ref().and_then(meaning) {
            event.prevent_default();
            event.stop_propagation();
            send.emit(message);
        }
    })
}

fn meaning(event: &KeyboardEvent) -> Option<Message> {
    let target = event.target()?.dyn_into::<Element>().ok()?;
    let is_in = |selector| matches!(target.closest(selector), Ok(Some(_)));
    let is_taken = is_in("dialog, .cm-editor:has(.cm-tooltip-autocomplete, .cm-panel)");
    Some(match event.key().as_str() {
        _ if is_taken || event.alt_key() || event.ctrl_key() || event.meta_key() => return None,
        "Escape" => Message::Present(Leave),
        "PageDown" => Move(1).into(),
        "PageUp" => Move(-1).into(),
        _ if is_in(FIELDS) => return None,
        " " if is_in("button, summary") => return None,
        " " if event.shift_key() => Move(-1).into(),
        "ArrowRight" | " " => Move(1).into(),
        "ArrowLeft" => Move(-1).into(),
        "ArrowDown" if is_in(".presenter") => Move(1).into(),
        "ArrowUp" if is_in(".presenter") => Move(-1).into(),
        "Home" => Seek(0.0).into(),
        "End" => Seek(f64::MAX).into(),
        "1" => Message::Present(Enlarge(Pane::Editor)),
        "2" => Message::Present(Enlarge(Pane::Graph)),
        "3" => Message::Present(Enlarge(Pane::Plan)),
        _ => return None,
    })
}
