//! The Graph pane: a lane for each statefile, a node for each block, and a legend.

pub mod layout;
mod picture;
mod viewport;

use std::rc::Rc;

use yew::prelude::*;
use yuba_report::text::symbol;
use yuba_report::view::{Action, Place};

use super::{Freshness, Selection, action_name};
use crate::protocol::Planned;

#[derive(Properties, PartialEq)]
pub(super) struct Props {
    pub planned: Option<Rc<Planned>>,
    pub freshness: Freshness,
    pub selection: Option<Selection>,
    pub on_select: Callback<(Selection, Option<Place>)>,
}

#[component]
pub(super) fn GraphPane(Props { planned, freshness, selection, on_select }: &Props) -> Html {
    let planned = planned.clone().unwrap_or_default();
    let picture = use_memo(planned.clone(), |planned| picture::Picture::of(&planned.stack));
    html! {
        <section class="pane graph" aria-label="Graph" data-freshness={freshness.name()}>
            <header>
                <h2>{ "Graph" }</h2>
                if picture.hidden > 0 {
                    <span class="badge">{ format!("{} more not drawn", picture.hidden) }</span>
                }
                if *freshness == Freshness::Stale {
                    <span class="badge warning">{ "Stale" }</span>
                } else if *freshness == Freshness::Partial {
                    <span class="badge warning">{ "Incomplete" }</span>
                }
            </header>
            if !planned.stack.graph.nodes.is_empty() {
                <viewport::Viewport width={picture.layout.width} height={picture.layout.height}>
                    { picture.draw(selection.as_ref(), on_select) }
                </viewport::Viewport>
            } else if *freshness == Freshness::Pending {
                <div class="empty"><p>{ "Planning…" }</p></div>
            } else {
                <div class="empty">
                    <h3>{ "Nothing to draw" }</h3>
                    <p>{ "Resources, variables and outputs appear here, in one lane for each statefile." }</p>
                </div>
            }
            { legend() }
        </section>
    }
}

fn legend() -> Html {
    let action = |action: Action| {
        let name = action_name(action);
        html! { <li class={name}><span class="symbol">{ symbol(action) }</span>{ name }</li> }
    };
    let edge = |class: &'static str, name: &'static str| {
        html! { <li><svg viewBox="0 0 24 8" aria-hidden="true"><path {class} d="M0 4H24" /></svg>{ name }</li> }
    };
    html! {
        <ul class="legend" aria-label="Legend">
            { for [Action::Create, Action::Update, Action::DeleteThenCreate, Action::Delete, Action::Read].map(action) }
            { edge("line", "known value") }
            { edge("line unknown", "unknown until applied") }
        </ul>
    }
}
