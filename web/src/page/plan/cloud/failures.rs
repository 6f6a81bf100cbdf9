//! The operations that are set to fail, and a form to add one, even for an object that is yet to be created.

use std::rc::Rc;

use yew::prelude::*;
use yuba_report::view::Action;

use super::typed;
use crate::page::Message;
use crate::protocol::{CloudEdit, Planned};

/// Any other address can still be typed.
const MAX_SUGGESTIONS: usize = 200;

#[derive(Properties, PartialEq)]
pub(super) struct Props {
    pub planned: Rc<Planned>,
    pub send: Callback<Message>,
}

#[component]
pub(super) fn Failures(Props { planned, send }: &Props) -> Html {
    let field = use_node_ref();
    let onsubmit = send.reform({
        let field = field.clone();
        move |event: SubmitEvent| {
            event.prevent_default();
            Message::EditCloud { place: typed(&field), edit: CloudEdit::Fail }
        }
    });
    let units = &planned.stack.units;
    let planned_places = units.iter().flat_map(|unit| {
        let operations =
            unit.plan.changes.iter().filter(|change| !matches!(change.action, Action::NoOp | Action::Read));
        let prefix = if units.len() > 1 { format!("{}:", unit.path) } else { String::new() };
        operations.map(move |change| html! { <option value={format!("{prefix}{}", change.address)} /> })
    });
    let pending = |place: &String| {
        let (shown, place) = (place.strip_prefix(".:").unwrap_or(place), place.clone());
        let key = place.clone();
        let cancel = send.reform(move |_| Message::EditCloud { place: place.clone(), edit: CloudEdit::CancelFailure });
        html! {
            <li {key} class="destroy">
                <p><code>{ shown }</code>{ " " }<span class="remark">{ "will fail" }</span></p>
                <button class="quiet" aria-label={format!("Cancel the failure of {shown}")}
                    onclick={cancel}>{ "Cancel" }</button>
            </li>
        }
    };
    html! {
        <div class="failures">
            <details>
                <summary>{ "Make an operation fail" }</summary>
                <form {onsubmit}>
                    <input ref={field} aria-label="Address to fail" placeholder="aws_vpc.main" list="planned-places"
                        required=true autocapitalize="off" autocomplete="off" spellcheck="false" />
                    <datalist id="planned-places">{ for planned_places.take(MAX_SUGGESTIONS) }</datalist>
                    <button type="submit">{ "Fail once" }</button>
                </form>
                <p class="aside">{ "The next create, update or delete there fails. The object need not exist yet." }</p>
            </details>
            if !planned.cloud.failures.is_empty() {
                <ul class="rows" aria-label="Pending failures">{ for planned.cloud.failures.iter().map(pending) }</ul>
            }
        </div>
    }
}
