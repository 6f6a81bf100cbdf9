//! The State tab: what each statefile holds.

use std::rc::Rc;

use yew::prelude::*;
use yuba_report::text::instance_lines;
use yuba_report::view::{InstanceView, OutputView};

use super::TabProps;
use super::card::{Card, Paged, listing};
use crate::page::{Selection, counted, unit_name};
use crate::protocol::Planned;

#[component]
pub(super) fn States(TabProps { planned, selection }: &TabProps) -> Html {
    if planned.states.iter().all(|state| state.instances.is_empty() && state.outputs.is_empty()) {
        return html! {
            <div class="empty">
                <h3>{ "Nothing is stored yet" }</h3>
                <p>{ "Apply a plan, and its results appear here." }</p>
            </div>
        };
    }
    html! { { for (0..planned.states.len()).map(|index| statefile(planned, index, selection)) } }
}

fn statefile(planned: &Rc<Planned>, index: usize, selection: &Option<Selection>) -> Html {
    let (unit, state) = (&planned.stack.units[index], &planned.states[index]);
    let selected = selection.clone().filter(|selection| selection.unit == unit.path);
    let all = planned.clone();
    let item = move |number: usize| {
        let instance = &all.states[index].instances[number];
        card(instance, selected.as_ref().is_some_and(|block| block.instances.contains(&instance.address)))
    };
    let output = |output: &OutputView| html! { <div>{ format!("{} = {}", output.name, output.text) }</div> };
    let outputs = html! { <div class="lines">{ for state.outputs.iter().map(output) }</div> };
    html! {
        <div class="unit" key={unit.path.clone()}>
            <h3>{ unit_name(&unit.path) }<small>{ format!("{}, serial {}", unit.store, state.serial) }</small></h3>
            <Paged length={state.instances.len()} {item} />
            if !state.outputs.is_empty() {
                <Card tone="unchanged" title="Outputs" remark={counted(state.outputs.len(), "value")} starts_open=true
                    body={move |()| outputs.clone()} />
            }
        </div>
    }
}

fn card(instance: &InstanceView, is_selected: bool) -> Html {
    let remark = match &instance.deposed {
        Some(key) => format!("deposed object {key}"),
        None if instance.is_tainted => "tainted".into(),
        None => String::new(),
    };
    let shown = instance.clone();
    html! {
        <Card key={format!("{} {remark}", instance.address)} tone="unchanged" title={instance.address.clone()}
            remark={remark.clone()} {is_selected}
            body={move |()| listing(instance_lines(&shown).get(1..).unwrap_or_default())} />
    }
}
