//! The Graph pane: a lane for each statefile, a node for each block, and a legend.

mod face;
pub mod layout;
mod marks;
mod overlay;
mod picture;
mod rows;
mod viewport;

use std::collections::BTreeSet;
use std::rc::Rc;

use gloo::events::EventListener;
use gloo::utils::window;
use web_sys::Element;
use yew::prelude::*;
use yuba_report::text::symbol;
use yuba_report::view::{Action, Place};

use super::{Freshness, Selection, action_name};
use crate::protocol::Planned;
use face::{Absence, Face};
pub use overlay::{Lit, NodeId, Overlay, Progress};

/// About what the heading and the legend take, in pixels. The legend depends on the picture, so it is not measured.
const TRIM_HEIGHT: f64 = 120.0;
const MIN_ROOM: f64 = 100.0;

#[derive(Properties, PartialEq)]
pub(super) struct Props {
    pub planned: Option<Rc<Planned>>,
    pub freshness: Freshness,
    pub selection: Option<Selection>,
    pub on_select: Callback<(Selection, Option<Place>)>,
    #[prop_or_default]
    pub lit: Option<Rc<Lit>>,
    #[prop_or_default]
    pub overlay: Option<Rc<Overlay>>,
}

#[component]
pub(super) fn GraphPane(Props { planned, freshness, selection, on_select, .. }: &Props) -> Html {
    let planned = planned.clone().unwrap_or_default();
    let pane = use_node_ref();
    let room = use_room(pane.clone());
    let picture = use_memo((planned.clone(), room), |(planned, room)| picture::Picture::of(planned, *room));
    html! {
        <section ref={pane} class="pane graph" aria-label="Graph" data-freshness={freshness.name()}>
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
            { legend(&picture.faces) }
        </section>
    }
}

/// The width and height that the pane has for its picture.
#[hook]
fn use_room(pane: NodeRef) -> (f64, f64) {
    let room = use_state_eq(|| (MIN_ROOM, MIN_ROOM));
    let setter = room.setter();
    use_effect_with((), move |()| {
        let measure = move || {
            if let Some(area) = pane.cast::<Element>().map(|pane| pane.get_bounding_client_rect()) {
                setter.set((area.width().max(MIN_ROOM), (area.height() - TRIM_HEIGHT).max(MIN_ROOM)));
            }
        };
        measure();
        let listener = EventListener::new(&window(), "resize", move |_| measure());
        move || drop(listener)
    });
    *room
}

/// The rarer signs are explained only while the picture has them.
fn legend(faces: &[Face]) -> Html {
    let absent = |absence: Absence, class: &'static str, name: &'static str| {
        html! {
            if faces.iter().any(|face| face.absence == Some(absence)) {
                <li><svg {class} viewBox="0 0 24 12" aria-hidden="true">
                    <rect class="box" x="1" y="1" width="22" height="10" rx="3" />
                </svg>{ name }</li>
            }
        }
    };
    let marks = faces.iter().flat_map(|face| &face.marks).collect::<BTreeSet<_>>().into_iter().map(|mark| {
        let (class, word, meaning) = mark.wording();
        html! { <li><code {class}>{ word }</code>{ meaning }</li> }
    });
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
            { absent(Absence::Off, "swatch ghost", "switched off") }
            { absent(Absence::Deferred, "swatch waiting deferred", "deferred to a later plan") }
            { for marks }
        </ul>
    }
}
