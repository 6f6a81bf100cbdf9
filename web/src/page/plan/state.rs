//! The State tab: what each statefile holds.

use std::rc::Rc;

use yew::prelude::*;
use yuba_report::text::instance_lines;
use yuba_report::view::{InstanceView, OutputView, StateView};

use super::card::{Card, Paged};
use super::{TabProps, secrets};
use crate::page::listing::{clipped, listing, listing_of};
use crate::page::{Selection, counted, unit_name};
use crate::protocol::Planned;

#[component]
pub(super) fn States(TabProps { planned, selection, .. }: &TabProps) -> Html {
    let is_blank = |state: &StateView| state.instances.is_empty() && state.outputs.is_empty();
    if planned.orphans.is_empty() && planned.states.iter().all(is_blank) {
        return html! {
            <div class="empty">
                <h3>{ "Nothing is stored yet" }</h3>
                <p>{ "Apply a plan, and its results appear here." }</p>
            </div>
        };
    }
    let count = planned.states.len() + planned.orphans.len();
    html! { { for (0..count).map(|index| statefile(planned, index, selection)) } }
}

/// A statefile's unit, place and content. Those of the units come first, then those that have none.
fn stored(planned: &Planned, index: usize) -> (Option<&str>, &str, &StateView) {
    match planned.stack.units.get(index) {
        Some(unit) => (Some(&unit.path), &unit.store, &planned.states[index]),
        None => {
            let (place, state) = &planned.orphans[index - planned.states.len()];
            (None, place, state)
        }
    }
}

fn statefile(planned: &Rc<Planned>, index: usize, selection: &Option<Selection>) -> Html {
    let (unit, place, state) = stored(planned, index);
    let name = unit.map_or(if planned.errored { "Not planned" } else { "No configuration" }, unit_name);
    let selected = selection.clone().filter(|selection| Some(selection.unit.as_str()) == unit);
    let first = selected.as_ref().and_then(|block| block.instances.first());
    let wanted = first.and_then(|first| state.instances.iter().position(|instance| instance.address == *first));
    let all = planned.clone();
    let item = move |number: usize| {
        let (unit, _, state) = stored(&all, index);
        let instance = &state.instances[number];
        let objects = all.cloud.objects.iter().filter(|object| object.is_newest && Some(object.unit.as_str()) == unit);
        let own = objects.filter(|object| object.instance.address == instance.address && instance.deposed.is_none());
        let unstored = own.flat_map(|object| object.fingerprints.keys().cloned()).collect();
        card(instance, unstored, selected.as_ref().is_some_and(|block| block.instances.contains(&instance.address)))
    };
    let output = |output: &OutputView| html! { <div>{ format!("{} = {}", output.name, clipped(&output.text)) }</div> };
    let outputs = listing_of(&state.outputs, output);
    html! {
        <div class="unit" key={unit.unwrap_or(place)}>
            <h3>{ name }<small>{ format!("{place}, serial {}", state.serial) }</small></h3>
            <Paged length={state.instances.len()} {item} {wanted} />
            if !state.outputs.is_empty() {
                <Card tone="unchanged" title="Outputs" remark={counted(state.outputs.len(), "value")} starts_open=true
                    body={move |()| outputs.clone()} />
            }
        </div>
    }
}

/// `unstored` names the write-only attributes that the cloud has received for it.
fn card(instance: &InstanceView, unstored: Vec<String>, is_selected: bool) -> Html {
    let remark = match &instance.deposed {
        Some(key) => format!("deposed object {key}"),
        None if instance.is_tainted => "tainted".into(),
        None => String::new(),
    };
    let shown = instance.clone();
    let body = move |()| {
        let lines = instance_lines(&shown);
        html! { <>{ secrets::key(&lines, &unstored) }{ listing(lines.get(1..).unwrap_or_default()) }</> }
    };
    html! {
        <Card key={format!("{} {remark}", instance.address)} tone="unchanged" title={instance.address.clone()}
            remark={remark.clone()} {is_selected} {body} />
    }
}
