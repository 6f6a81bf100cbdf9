//! The Cloud tab: what exists, whatever the statefiles say, and ways to change it behind the planner's back.

mod failures;
mod object;

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use web_sys::HtmlInputElement;
use yew::prelude::*;
use yuba_report::view::ObjectView;

use super::card::{Card, Paged};
use crate::page::{Message, Selection, counted, unit_name};
use crate::protocol::Planned;

#[derive(Properties, PartialEq)]
pub(super) struct Props {
    /// The newest answer, since the cloud is there even while the text has errors.
    pub planned: Rc<Planned>,
    pub selection: Option<Selection>,
    pub send: Callback<Message>,
}

#[component]
pub(super) fn Cloud(props: &Props) -> Html {
    let (query, only_strays) = (use_state(String::new), use_state(|| false));
    let objects = &props.planned.cloud.objects;
    let strays = objects.iter().filter(|object| !object.is_in_a_state).count();
    let is_narrowed = *only_strays && strays > 0;
    let words = query.to_lowercase();
    let is_wanted = |object: &ObjectView| {
        let text = format!("{} {}", unit_name(&object.unit), object.instance.address).to_lowercase();
        !(is_narrowed && object.is_in_a_state) && words.split_whitespace().all(|word| text.contains(word))
    };
    let wanted: Vec<usize> = (0..objects.len()).filter(|index| is_wanted(&objects[*index])).collect();
    let oninput = {
        let query = query.clone();
        move |event: InputEvent| query.set(event.target_unchecked_into::<HtmlInputElement>().value())
    };
    html! {
        <>
            <div class="cloud-head">
                if !objects.is_empty() {
                    <p>
                        <strong>{ counted(objects.len(), "object") }</strong>
                        { " in the simulated cloud. Change one behind the planner's back, and the plan follows." }
                    </p>
                    <input type="search" aria-label="Filter objects" placeholder="Filter by unit, type or name"
                        value={(*query).clone()} {oninput} autocapitalize="off" spellcheck="false" />
                }
                if strays > 0 {
                    <button class="warning" aria-pressed={is_narrowed.to_string()}
                        onclick={move |_| only_strays.set(!is_narrowed)}>{ format!("{strays} in no state") }</button>
                }
                <failures::Failures planned={props.planned.clone()} send={props.send.clone()} />
            </div>
            if objects.is_empty() {
                <div class="empty">
                    <h3>{ "The cloud is empty" }</h3>
                    <p>{ "Apply a plan, and the objects that it creates appear here." }</p>
                </div>
            } else if wanted.is_empty() {
                <div class="empty"><p>{ "No object matches the filter." }</p></div>
            } else {
                <div class="unit objects">{ list(props, wanted) }</div>
            }
        </>
    }
}

/// One list for all units, so that its length on the page is bounded however the objects are spread.
fn list(Props { planned, selection, send }: &Props, wanted: Vec<usize>) -> Html {
    let mut counts = HashMap::<_, usize>::new();
    for object in wanted.iter().map(|index| &planned.cloud.objects[*index]) {
        *counts.entry((object.unit.clone(), object.ty.clone())).or_default() += 1;
    }
    let failures: BTreeSet<String> = planned.cloud.failures.iter().cloned().collect();
    let (length, planned, selection, send) = (wanted.len(), planned.clone(), selection.clone(), send.clone());
    let item = move |position: usize| {
        let objects = &planned.cloud.objects;
        let object = &objects[wanted[position]];
        let previous = position.checked_sub(1).map(|before| &objects[wanted[before]]);
        let previous = previous.filter(|previous| previous.unit == object.unit);
        let (address, place) = (&object.instance.address, place(object));
        let will_fail = object.is_newest && (failures.contains(&place) || failures.contains(address));
        let is_selected =
            selection.as_ref().is_some_and(|block| block.unit == object.unit && block.instances.contains(address));
        let count = counts.get(&(object.unit.clone(), object.ty.clone())).copied().unwrap_or_default();
        html! {
            <div key={if object.is_newest { place.clone() } else { format!("{place} {position}") }}>
                if previous.is_none() {
                    <h3>{ unit_name(&object.unit) }</h3>
                }
                if previous.is_none_or(|previous| previous.ty != object.ty) {
                    <h4>{ &object.ty }<small>{ count }</small></h4>
                }
                { card(object, will_fail, is_selected, &send) }
            </div>
        }
    };
    html! { <Paged {length} {item} /> }
}

fn card(object: &ObjectView, will_fail: bool, is_selected: bool, send: &Callback<Message>) -> Html {
    let remarks = [
        (will_fail, "destroy", "next operation fails"),
        (!object.is_in_a_state, "warning", "in no state"),
        (!object.is_newest, "unchanged", "an older object"),
    ];
    let remarks: Vec<_> = remarks.into_iter().filter(|(holds, ..)| *holds).collect();
    let tone = remarks.first().map_or("unchanged", |(_, tone, _)| tone);
    let remark = remarks.iter().map(|(.., text)| *text).collect::<Vec<_>>().join(", ");
    let (title, object, send) = (object.instance.address.clone(), Rc::new(object.clone()), send.clone());
    html! {
        <Card {tone} {title} {remark} {is_selected}
            body={move |()| html! { <object::Object object={object.clone()} {will_fail} send={send.clone()} /> }} />
    }
}

/// As the `sim` steps name it.
fn place(object: &ObjectView) -> String {
    format!("{}:{}", object.unit, object.instance.address)
}

fn typed(field: &NodeRef) -> String {
    field.cast::<HtmlInputElement>().map(|field| field.value().trim().to_owned()).unwrap_or_default()
}
