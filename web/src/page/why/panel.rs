//! What is selected, and once that is asked for, its chain: one sentence a hop.

use gloo::events::EventListener;
use gloo::utils::{document, window};
use wasm_bindgen::JsCast;
use yew::prelude::*;
use yuba_report::view::why::{Chain, Direction, Hop, Unanswered, split_unit};

use super::WhyMessage;
use crate::page::Message;
use crate::page::editor::prose;

const QUESTIONS: [(Direction, &str); 2] = [(Direction::Causes, "Why?"), (Direction::Effects, "Affects")];
/// Deeper forks would leave no room for the sentence. why.css has a rule for each.
const MOST_INDENT: usize = 4;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub subject: String,
    pub direction: Option<Direction>,
    pub answer: Option<Result<Chain, Unanswered>>,
    pub send: Callback<Message>,
}

#[component]
pub fn Panel(Props { subject, direction, answer, send }: &Props) -> Html {
    let clear = send.reform(|()| Message::Why(WhyMessage::Select(None)));
    use_escape(clear.clone());
    // The panel takes room from the plan, in which what was clicked should stay in sight.
    use_effect_with(answer.is_some(), |_| {
        if let Some(asker) = document().active_element().filter(|it| it.matches(".ask, .ask-why") == Ok(true)) {
            asker.scroll_into_view_with_bool(false);
        }
    });
    let question = |(asked, name): (Direction, &'static str)| {
        let subject = subject.clone();
        let onclick = send.reform(move |_| Message::Why(WhyMessage::Ask(asked, subject.clone())));
        html! { <button aria-pressed={(Some(asked) == *direction).to_string()} {onclick}>{ name }</button> }
    };
    let (unit, name) = split_unit(subject);
    let content = match answer {
        None => Html::default(),
        Some(Err(Unanswered { detail, .. })) => html! { <p class="aside">{ prose(detail) }</p> },
        Some(Ok(chain)) => html! {
            <>
                <ol key={format!("{subject} {direction:?}")}>{ for chain.hops.iter().map(|each| hop(each, send)) }</ol>
                if chain.is_cut {
                    <p class="aside">{ "There is more. Select one of these to go on from there." }</p>
                } else if *direction == Some(Direction::Effects) && chain.hops.iter().all(|it| it.parent.is_none()) {
                    <p class="aside">{ "Nothing in this plan depends on it." }</p>
                }
            </>
        },
    };
    html! {
        <aside class={classes!("why", answer.is_some().then_some("open"))} aria-label="Selection">
            <header>
                <code>{ name }</code>
                { for unit.filter(|unit| *unit != ".").map(|unit| html! { <small>{ format!("in {unit}") }</small> }) }
                <div class="switch" data-keeps-focus="">{ for QUESTIONS.map(question) }</div>
                <button class="quiet" aria-label="Clear the selection" title="Clear the selection (Escape)"
                    onclick={clear.reform(|_| ())}>{ "×" }</button>
            </header>
            <div class="hops" aria-live="polite" tabindex={answer.is_some().then_some("0")}>{ content }</div>
        </aside>
    }
}

fn hop(hop: &Hop, send: &Callback<Message>) -> Html {
    let place = hop.place.clone().map(|place| {
        let label = format!("{}:{}", place.file, place.line);
        html! { <button class="link" onclick={send.reform(move |_| Message::GoTo(place.clone()))}>{ label }</button> }
    });
    html! {
        <li class={classes!(hop.is_root_cause.then_some("root"))} data-indent={hop.indent.min(MOST_INDENT).to_string()}>
            <p>
                { prose(&hop.text) }
                if hop.is_root_cause {
                    { " " }<span class="badge">{ "root cause" }</span>
                }
            </p>
            { for place }
        </li>
    }
}

/// An Escape that closes a dialog or a menu, or that a control has used, is not meant for the selection.
#[hook]
fn use_escape(clear: Callback<()>) {
    use_effect_with((), move |()| {
        let listener = EventListener::new(&window(), "keydown", move |event| {
            let is_escape = event.dyn_ref::<KeyboardEvent>().is_some_and(|event| event.key() == "Escape");
            let is_covered = || matches!(document().query_selector("dialog[open], :popover-open"), Ok(Some(_)));
            if is_escape && !event.default_prevented() && !is_covered() {
                clear.emit(());
            }
        });
        move || drop(listener)
    });
}
