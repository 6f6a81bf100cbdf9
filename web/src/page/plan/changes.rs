//! The Changes tab.

use std::collections::BTreeSet;
use std::rc::Rc;

use yew::prelude::*;
use yuba_report::text::{Fold, change_lines, output_lines, symbol};
use yuba_report::view::{ChangeView, Field, Shape, Summary, UnitView};

use super::TabProps;
use super::card::{Card, Paged, listing};
use crate::page::{Selection, action_name, counted, unit_name};
use crate::protocol::Planned;

/// In a longer plan the cards start folded, so that it reads as a list.
const MAX_OPEN_CARDS: usize = 20;
/// So few are not worth hiding.
const MAX_PROVIDED_ATTRIBUTES: usize = 3;

#[component]
pub(super) fn Changes(TabProps { planned, selection }: &TabProps) -> Html {
    let units = planned.stack.units.iter().enumerate();
    let told = units.filter(|(_, unit)| unit.plan.has_changes || !unit.plan.changes.is_empty() || has_drift(unit));
    let told: Vec<Html> = told.map(|(index, _)| unit(planned, index, selection)).collect();
    html! {
        <>
            if planned.has_changes() {
                { summary(planned) }
            } else if !planned.errored {
                <div class="empty">
                    <h3>{ "No changes" }</h3>
                    <p>{ "Everything that the configuration manages is up to date. Edit a file, and the plan follows." }</p>
                </div>
            }
            { for told }
            { guesses(planned) }
        </>
    }
}

/// Also names data sources, which have no card although their answers reach the plan.
fn guesses(planned: &Planned) -> Html {
    let types = planned.stack.units.iter().flat_map(|unit| &unit.plan.guessed_types);
    let types = Vec::from_iter(types.map(String::as_str).collect::<BTreeSet<_>>());
    html! {
        if !types.is_empty() {
            <p class="aside guesses">
                <span class="badge guess">{ "guess" }</span>
                { format!(" The real provider may differ for these types: {}.", types.join(", ")) }
            </p>
        }
    }
}

fn has_drift(unit: &UnitView) -> bool {
    !unit.plan.drift.is_empty()
}

fn summary(planned: &Planned) -> Html {
    let Summary { add, change, destroy, replace, import, forget } = planned.stack.summary;
    let usual = [("create", "add", add), ("update", "change", change), ("destroy", "destroy", destroy)];
    let rare = [("read", "import", import), ("forget", "forget", forget)].into_iter().filter(|(.., count)| *count > 0);
    let tile = |(tone, verb, count): (&'static str, &str, usize)| {
        html! { <li class={if count == 0 { "none" } else { tone }}><b>{ count }</b>{ format!(" to {verb}") }</li> }
    };
    let units = planned.stack.units.iter().filter(|unit| unit.plan.has_changes).count();
    html! {
        <div class="summary">
            <ul>{ for usual.into_iter().chain(rare).map(tile) }</ul>
            <p>
                { format!("In {}", counted(units, "statefile")) }
                if replace > 0 {
                    { ", with " }<strong class="replace">{ counted(replace, "replacement") }</strong>
                    { ". A replacement is one add and one destroy" }
                }
                { "." }
            </p>
        </div>
    }
}

fn unit(planned: &Rc<Planned>, index: usize, selection: &Option<Selection>) -> Html {
    let UnitView { path, plan, .. } = &planned.stack.units[index];
    let starts_open = planned.stack.units.iter().map(|unit| unit.plan.changes.len()).sum::<usize>() <= MAX_OPEN_CARDS;
    let selected = selection.clone().filter(|selection| selection.unit == *path);
    let cards = |changes: fn(&UnitView) -> &[ChangeView]| {
        let length = changes(&planned.stack.units[index]).len();
        let (planned, selected) = (planned.clone(), selected.clone());
        let item = move |number: usize| {
            let change = &changes(&planned.stack.units[index])[number];
            card(change, starts_open, selected.as_ref().is_some_and(|block| block.instances.contains(&change.address)))
        };
        html! { <Paged {length} {item} /> }
    };
    let outputs = output_lines(&plan.outputs);
    html! {
        <div class="unit" key={path.clone()}>
            <h3>{ unit_name(path) }</h3>
            if !plan.drift.is_empty() {
                <h4>{ "Changed outside the configuration" }</h4>
                { cards(|unit| &unit.plan.drift) }
                <h4>{ "Planned" }</h4>
            }
            { cards(|unit| &unit.plan.changes) }
            if !plan.outputs.is_empty() {
                <Card tone="unchanged" title="Outputs" remark={counted(plan.outputs.len(), "change")} starts_open=true
                    body={move |()| listing(&outputs)} />
            }
        </div>
    }
}

fn card(change: &ChangeView, starts_open: bool, is_selected: bool) -> Html {
    let shown = Rc::new(change.clone());
    html! {
        <Card key={format!("{} {}", change.address, change.headline)} tone={action_name(change.action)}
            symbol={symbol(change.action)} title={change.address.clone()} remark={change.headline.clone()}
            is_guess={change.is_guess} {starts_open} {is_selected}
            body={move |()| html! { <ChangeDiff change={shown.clone()} /> }} />
    }
}

#[derive(Properties, PartialEq)]
struct DiffProps {
    change: Rc<ChangeView>,
}

/// Starts without the dozens of attributes that a provider fills in by itself, which would bury the cause.
#[component]
fn ChangeDiff(DiffProps { change }: &DiffProps) -> Html {
    let is_whole = use_state(|| false);
    let mut shown = ChangeView::clone(change);
    let mut hidden = 0;
    if let Shape::Block(fields) = &mut shown.diff.shape
        && !*is_whole
        && fields.iter().filter(|field| is_left_to_provider(field)).count() > MAX_PROVIDED_ATTRIBUTES
    {
        hidden = fields.extract_if(.., |field| is_left_to_provider(field)).count();
    }
    let lines = change_lines(&shown, if *is_whole { Fold::Nothing } else { Fold::Unchanged });
    html! {
        <>
            // The first line says what the card's title says.
            { listing(lines.get(1..).unwrap_or_default()) }
            if hidden > 0 {
                <button class="link rest" onclick={move |_| is_whole.set(true)}>
                    { format!("Show all, with {hidden} more that the provider decides") }
                </button>
            }
        </>
    }
}

fn is_left_to_provider(Field { name, diff, .. }: &Field) -> bool {
    let after = if let Shape::Swap { after, .. } = &diff.shape { after } else { diff };
    matches!(&after.shape, Shape::Unknown { causes } if causes.is_empty()) && !diff.forces_replacement && name != "id"
}
