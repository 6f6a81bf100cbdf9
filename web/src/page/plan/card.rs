//! A card that unfolds, from which the tabs are built.

use web_sys::Element;
use yew::prelude::*;
use yuba_report::view::PolicyStatus;

pub use super::paged::Paged;
use crate::page::why::{WhyMessage, use_subject};

#[derive(Properties, PartialEq)]
pub struct CardProps {
    /// The style class that colours it.
    pub tone: &'static str,
    #[prop_or_default]
    pub symbol: &'static str,
    pub title: String,
    /// Whether the title is the address of a change, which can be selected and asked about.
    #[prop_or_default]
    pub is_change: bool,
    #[prop_or_default]
    pub remark: String,
    #[prop_or_default]
    pub is_guess: bool,
    #[prop_or_default]
    pub verdict: Option<PolicyStatus>,
    #[prop_or_default]
    pub starts_open: bool,
    #[prop_or_default]
    pub is_selected: bool,
    /// Asked for only while the card is open.
    pub body: Callback<(), Html>,
}

#[component]
pub fn Card(props: &CardProps) -> Html {
    let choice = use_state(|| None::<bool>);
    let card = use_node_ref();
    use_effect_with(props.is_selected, {
        let card = card.clone();
        // One that was selected from within stays under the pointer.
        let is_elsewhere = |card: &Element| card.matches(":hover, :focus-within") != Ok(true);
        move |&is_selected| {
            card.cast::<Element>()
                .filter(|card| is_selected && is_elsewhere(card))
                .iter()
                .for_each(Element::scroll_into_view)
        }
    });
    let subject = use_subject(props.is_change.then(|| props.title.clone()));
    let is_lit = subject.as_ref().is_some_and(|(subject, asking)| asking.lit.contains(subject));
    let is_open = choice.unwrap_or(props.starts_open || props.is_selected || is_lit);
    let onclick = {
        let subject = subject.clone();
        move |_| {
            choice.set(Some(!is_open));
            subject.iter().for_each(|(subject, asking)| asking.send.emit(WhyMessage::Card(subject.clone())));
        }
    };
    let classes = classes!("card", props.tone, props.is_selected.then_some("selected"), is_lit.then_some("lit"));
    html! {
        <article ref={card} class={classes}>
            <button aria-expanded={is_open.to_string()} data-keeps-focus="" {onclick}>
                if !props.symbol.is_empty() {
                    <span class="symbol">{ props.symbol }</span>
                }
                <code>{ &props.title }</code>
                <span class="remark">{ &props.remark }</span>
                if let Some(status) = props.verdict.map(PolicyStatus::name) {
                    <span class={classes!("badge", status)}>{ format!("policy: {status}") }</span>
                }
                if props.is_guess {
                    <span class="badge guess" title="The simulation guesses how this type behaves">{ "guess" }</span>
                }
            </button>
            if is_open {
                { props.body.emit(()) }
                if let Some((subject, asking)) = subject {
                    <button class="link ask-why" data-keeps-focus="" onclick={asking.why(subject)}>
                        { if props.tone == "deferred" { "Why is it deferred?" } else { "Why this change?" } }
                    </button>
                }
            }
        </article>
    }
}
