//! The pieces that the tabs are built from: a card that unfolds, and a long list that comes in pages.

use web_sys::Element;
use yew::prelude::*;
use yuba_report::text::{Line, Style};
use yuba_report::view::PolicyStatus;

const PAGE_LENGTH: usize = 100;

#[derive(Properties, PartialEq)]
pub struct CardProps {
    /// The style class that colours it.
    pub tone: &'static str,
    #[prop_or_default]
    pub symbol: &'static str,
    pub title: String,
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
        move |&is_selected| card.cast::<Element>().filter(|_| is_selected).iter().for_each(Element::scroll_into_view)
    });
    let is_open = choice.unwrap_or(props.starts_open || props.is_selected);
    html! {
        <article ref={card} class={classes!("card", props.tone, props.is_selected.then_some("selected"))}>
            <button aria-expanded={is_open.to_string()} onclick={move |_| choice.set(Some(!is_open))}>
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
            }
        </article>
    }
}

/// The lines that the command would print, with a class for each style.
pub fn listing(lines: &[Line]) -> Html {
    let line = |line: &Line| {
        let pieces = line.pieces.iter().filter(|(style, text)| *style != Style::Padding && !text.is_empty());
        html! { <div>{ for pieces.map(|(style, text)| html! { <span class={style.name()}>{ text }</span> }) }</div> }
    };
    html! { <div class="lines">{ for lines.iter().map(line) }</div> }
}

#[derive(Properties, PartialEq)]
pub struct PagedProps {
    pub length: usize,
    pub item: Callback<usize, Html>,
}

#[component]
pub fn Paged(PagedProps { length, item }: &PagedProps) -> Html {
    let limit = use_state(|| PAGE_LENGTH);
    let shown = *length.min(&limit);
    html! {
        <>
            <div class="cards">{ for (0..shown).map(|index| item.emit(index)) }</div>
            if shown < *length {
                <button class="more" onclick={move |_| limit.set(shown + PAGE_LENGTH)}>
                    { format!("Show more ({} not shown)", length - shown) }
                </button>
            }
        </>
    }
}
