//! Explains the picture's signs.

use std::collections::BTreeSet;

use yew::prelude::*;
use yuba_report::text::symbol;
use yuba_report::view::Action;

use super::face::Absence;
use super::scene::Scene;
use crate::page::action_name;

pub const STAND_INS: &str = "Stores are stand-ins in this browser. None is contacted.";

/// A plan that was made elsewhere names no stores.
pub fn names_stores(scene: &Scene) -> bool {
    scene.graph().lanes.iter().any(|lane| !lane.store.is_empty())
}

/// The rarer signs are explained only while the picture has them.
pub fn legend(scene: &Scene) -> Html {
    let items = &scene.items;
    let absent = |absence: Absence, class: &'static str, name: &'static str| {
        html! {
            if items.iter().any(|item| item.face.absence == Some(absence)) {
                <li><svg {class} viewBox="0 0 24 12" aria-hidden="true">
                    <rect class="box" x="1" y="1" width="22" height="10" rx="3" />
                </svg>{ name }</li>
            }
        }
    };
    let marks = items.iter().flat_map(|item| &item.face.marks).collect::<BTreeSet<_>>().into_iter().map(|mark| {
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
            if names_stores(scene) {
                <li class="stand-ins">{ STAND_INS }</li>
            }
        </ul>
    }
}
