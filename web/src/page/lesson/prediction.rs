//! Asks for an action for each address, and then marks the answers.

use gloo::timers::callback::Timeout;
use web_sys::{Element, HtmlSelectElement};
use yew::prelude::*;

use super::LessonMessage;
use super::progress::Progress;
use super::text::paragraphs;
use crate::protocol::Prediction;

const USUAL_ACTIONS: [&str; 5] = ["unchanged", "create", "update", "replace", "destroy"];
/// Offered only where the plan has one of them.
const RARE_ACTIONS: [&str; 3] = ["read", "forget", "deferred"];

pub(super) fn section(prediction: &Prediction, progress: &Progress, send: &Callback<LessonMessage>) -> Html {
    let question = if prediction.question.trim().is_empty() { "What will the plan do?" } else { &prediction.question };
    html! {
        <section class="prediction" aria-label="Prediction">
            <h3>{ "Predict" }</h3>
            { paragraphs(question) }
            <div aria-live="polite">
                { if progress.is_predicting { form(prediction, progress, send) } else { marks(prediction, progress) } }
            </div>
        </section>
    }
}

fn form(Prediction { answers, .. }: &Prediction, progress: &Progress, send: &Callback<LessonMessage>) -> Html {
    let has_rare = answers.iter().any(|(_, action)| RARE_ACTIONS.contains(&action.as_str()));
    let row = |(address, _): &(String, String)| {
        let pick = progress.picks.get(address).map(String::as_str);
        let actions = USUAL_ACTIONS.into_iter().chain(RARE_ACTIONS.into_iter().filter(|_| has_rare));
        let onchange = send.reform({
            let address = address.clone();
            move |event: Event| {
                let action = event.target_unchecked_into::<HtmlSelectElement>().value();
                LessonMessage::Pick { address: address.clone(), action }
            }
        });
        html! {
            <li>
                { label(address) }
                <select aria-label={address.clone()} {onchange}>
                    <option value="" disabled=true selected={pick.is_none()}>{ "Choose…" }</option>
                    { for actions.map(|it| html! { <option value={it} selected={pick == Some(it)}>{ it }</option> }) }
                </select>
            </li>
        }
    };
    let picked = answers.iter().filter(|(address, _)| progress.picks.contains_key(address)).count();
    let is_complete = picked == answers.len();
    html! {
        <>
            <ul class="picks">{ for answers.iter().map(row) }</ul>
            <div class="reveal">
                <button class="primary" disabled={!is_complete}
                    onclick={send.reform(reveal)}>{ "Show the plan" }</button>
                <small>{ format!("{picked} of {} chosen", answers.len()) }</small>
            </div>
        </>
    }
}

/// An address that is too long for its line breaks between its parts.
fn label(address: &str) -> Html {
    html! { <code>{ for address.split_inclusive(['.', ':']).map(|part| html! { <>{ part }<wbr /></> }) }</code> }
}

/// The goals appear below the marks, and would be out of sight under a long text.
fn reveal(event: MouseEvent) -> LessonMessage {
    if let Ok(Some(section)) = event.target_unchecked_into::<Element>().closest("section") {
        Timeout::new(0, move || section.scroll_into_view()).forget();
    }
    LessonMessage::Reveal
}

fn marks(Prediction { answers, .. }: &Prediction, progress: &Progress) -> Html {
    let is_right = |(address, action): &&(String, String)| progress.picks.get(address) == Some(action);
    let right = answers.iter().filter(is_right).count();
    let row = |answer: &(String, String)| {
        let ((address, action), is_right) = (answer, is_right(&answer));
        html! {
            <li class="check" data-right={is_right.to_string()}>
                <span class={classes!("mark", if is_right { "create" } else { "error" })} role="img"
                    aria-label={if is_right { "Right" } else { "Wrong" }}>{ if is_right { "✓" } else { "✕" } }</span>
                <div>
                    { label(address) }{ " " }<span class={classes!("badge", action.clone())}>{ action }</span>
                    if let Some(pick) = progress.picks.get(address).filter(|_| !is_right) {
                        <p>{ format!("You chose {pick}.") }</p>
                    }
                </div>
            </li>
        }
    };
    html! {
        <>
            <ul>{ for answers.iter().map(row) }</ul>
            <small>
                { format!("{right} of {} right, for the starting files.", answers.len()) }
            </small>
        </>
    }
}
