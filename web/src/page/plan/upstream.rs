//! What a unit is planned with in place of its upstream's outputs: the planned ones, or what today's tools use.

use yew::prelude::*;
use yuba_engine::stack::Upstream;

use crate::page::{Edit, Message};

const CHOICES: [(Upstream, &str, &str); 3] = [
    (Upstream::Planned, "Planned", "The outputs that the upstream plan will give"),
    (Upstream::Stale, "Stale", "Today's behaviour: the outputs in the upstream statefile"),
    (Upstream::Mock, "Mock", "Today's behaviour: Terragrunt's mock_outputs"),
];

/// Why a plan made this way is never applied.
pub(super) fn objection(upstream: Upstream) -> Option<&'static str> {
    match upstream {
        Upstream::Planned => None,
        Upstream::Stale => {
            Some("Apply is off: each unit is planned with the outputs last stored upstream, so changes may be missing.")
        }
        Upstream::Mock => Some("Apply is off: units are planned with mock_outputs, which are not real values."),
    }
}

pub(super) fn choice(chosen: Upstream, send: &Callback<Message>) -> Html {
    let button = |(upstream, name, title): (Upstream, &'static str, &'static str)| {
        let onclick = send.reform(move |_| Message::Edit(Edit::Upstream(upstream)));
        html! { <button aria-pressed={(upstream == chosen).to_string()} {title} {onclick}>{ name }</button> }
    };
    html! {
        <>
            <div class="upstream" role="group" aria-label="Upstream values">
                { "Upstream values" }<div class="switch">{ for CHOICES.map(button) }</div>
            </div>
            if let Some(objection) = objection(chosen) {
                <p class="warning-strip" role="alert">
                    <strong>{ "Today's behaviour, for comparison. " }</strong>{ objection }
                </p>
            }
        </>
    }
}
