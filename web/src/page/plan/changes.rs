//! The Changes tab.

use std::collections::BTreeSet;
use std::rc::Rc;

use yew::prelude::*;
use yuba_report::text::output_lines;
use yuba_report::view::{ChangeView, Proposal, Summary, UnitView, VerdictView};

use super::card::{Card, Paged, listing};
use super::change::{card, is_kept, notes};
use super::{TabProps, policy};
use crate::page::editor::{problem, prose};
use crate::page::{Message, Selection, counted, proposals, unit_name};
use crate::protocol::Planned;

/// In a longer plan the cards start folded, so that it reads as a list.
const MAX_OPEN_CARDS: usize = 20;
/// The editor lists the rest.
const MAX_WARNINGS: usize = 20;

#[component]
pub(super) fn Changes(TabProps { planned, selection, send }: &TabProps) -> Html {
    let units = planned.stack.units.iter().enumerate();
    let told = units.filter(|(_, unit)| has_news(unit));
    let told: Vec<Html> = told.map(|(index, _)| unit(planned, index, selection)).collect();
    html! {
        <>
            if planned.has_changes() || planned.deferred() > 0 {
                { summary(planned) }
            } else if !planned.errored {
                <div class={classes!("empty", (!told.is_empty()).then_some("brief"))}>
                    <h3>{ "No changes" }</h3>
                    <p>{ why_no_changes(planned) }</p>
                </div>
            }
            { unbound(planned) }
            { warnings(planned, send) }
            { for told }
            { guesses(planned) }
        </>
    }
}

fn why_no_changes(planned: &Planned) -> &'static str {
    let changes = planned.stack.units.iter().flat_map(|unit| &unit.plan.changes);
    if planned.only_records() {
        "No object changes. Apply to record the configured values, so that ignore_drift can tell an edit from drift."
    } else if changes.flat_map(|change| &change.notes).any(|note| note.proposal == Proposal::IgnoreDrift) {
        "What was changed outside is kept, as listed below. An edit to the configuration would still apply."
    } else {
        "Everything that the configuration manages is up to date. Edit a file, and the plan follows."
    }
}

fn warnings(planned: &Planned, send: &Callback<Message>) -> Html {
    let warnings: Vec<_> = planned.stack.diagnostics.iter().filter(|problem| !problem.is_error).collect();
    html! {
        if !warnings.is_empty() && !planned.stack.units.is_empty() {
            <details class="warnings warning" open={warnings.len() <= 2}>
                <summary>{ counted(warnings.len(), "warning") }</summary>
                <ul class="problems">
                    { for warnings.iter().take(MAX_WARNINGS).map(|each| problem(each, Some(send))) }
                </ul>
            </details>
        }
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

fn has_news(UnitView { plan, .. }: &UnitView) -> bool {
    let waits = !plan.deferred.is_empty() || !plan.deferred_outputs.is_empty();
    plan.has_changes || !plan.changes.is_empty() || !plan.drift.is_empty() || waits
}

fn unbound(planned: &Planned) -> Html {
    let inputs: BTreeSet<_> = planned.unbound().map(|input| format!("`var.{}` ({})", input.name, input.ty)).collect();
    html! {
        if !inputs.is_empty() {
            <p class="unbound">
                <strong>{ "Unbound: " }</strong>{ prose(&Vec::from_iter(inputs).join(", ")) }
                { ". Apply asks for the values, and does no more than this plan shows." }
            </p>
        }
    }
}

fn summary(planned: &Planned) -> Html {
    let Summary { add, change, destroy, replace, import, forget } = planned.stack.summary;
    let usual = [("create", "add", add), ("update", "change", change), ("destroy", "destroy", destroy)];
    let rare = [("read", "import", import), ("forget", "forget", forget)].into_iter().filter(|(.., count)| *count > 0);
    let tile = |(tone, verb, count): (&'static str, &str, usize)| {
        html! { <li class={if count == 0 { "none" } else { tone }}><b>{ count }</b>{ format!(" to {verb}") }</li> }
    };
    let units =
        planned.stack.units.iter().filter(|unit| unit.plan.has_changes || !unit.plan.deferred.is_empty()).count();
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
                if planned.deferred() > 0 {
                    { " Not counted: " }
                    <strong class="deferred">{ counted(planned.deferred(), "deferred change") }</strong>{ "." }
                }
            </p>
        </div>
    }
}

fn unit(planned: &Rc<Planned>, index: usize, selection: &Option<Selection>) -> Html {
    let UnitView { path, plan, .. } = &planned.stack.units[index];
    let starts_open = planned.stack.units.iter().map(|unit| unit.plan.changes.len()).sum::<usize>() <= MAX_OPEN_CARDS;
    let selected = selection.clone().filter(|selection| selection.unit == *path);
    let (kept, acting): (Vec<_>, Vec<_>) = plan.changes.iter().partition(|change| is_kept(change));
    // A kept object's own card says what changed outside, so the card of its drift starts folded.
    let told: Rc<BTreeSet<String>> = Rc::new(kept.iter().map(|change| change.address.clone()).collect());
    let section =
        |heading: Option<&'static str>, changes: Vec<&ChangeView>, verdicts: &[VerdictView], is_deferred: bool| {
            let verdicts = verdicts.to_vec();
            let changes: Vec<ChangeView> = changes.into_iter().cloned().collect();
            let (length, selected, told) = (changes.len(), selected.clone(), told.clone());
            let item = move |number: usize| {
                let change = &changes[number];
                let is_selected = selected.as_ref().is_some_and(|block| block.instances.contains(&change.address));
                let own = verdicts.iter().filter(|it| it.address == change.address && it.is_deferred == is_deferred);
                card(
                    change,
                    own.cloned().collect(),
                    is_deferred,
                    starts_open && (is_kept(change) || !told.contains(&change.address)),
                    is_selected,
                )
            };
            html! {
                if length > 0 {
                    { for heading.map(|heading| html! { <h4>{ heading }</h4> }) }
                    <Paged {length} {item} />
                }
            }
        };
    let is_alone = kept.is_empty() && plan.drift.is_empty();
    let graph = &planned.stack.graph;
    let has_unknown_inputs = (graph.edges.iter())
        .any(|edge| edge.is_unknown && graph.nodes[edge.to].lane == index && graph.nodes[edge.from].lane != index);
    let deferred = plan.deferred.iter().map(|each| &each.change).collect();
    let outputs = output_lines(&plan.outputs);
    html! {
        <div class="unit" key={path.clone()}>
            <header>
                <h3>{ unit_name(path) }</h3>
                if has_unknown_inputs || !plan.unknown_inputs.is_empty() {
                    { proposals::label(Proposal::UnknownInputs) }
                }
            </header>
            { notes(&plan.proposals) }
            { policy::card(&plan.policies) }
            { section(Some("Kept as it is"), kept, &[], false) }
            { section(Some("Changed outside the configuration"), plan.drift.iter().collect(), &[], false) }
            { section((!is_alone).then_some("Planned"), acting, &plan.policies, false) }
            if !plan.outputs.is_empty() {
                <Card tone="unchanged" title="Outputs" remark={counted(plan.outputs.len(), "change")} starts_open=true
                    body={move |()| listing(&outputs)} />
            }
            { section(Some("Deferred to a later plan"), deferred, &plan.policies, true) }
            if !plan.deferred_outputs.is_empty() {
                <p class="aside">
                    { format!("These outputs keep their values for now: {}.", plan.deferred_outputs.join(", ")) }
                </p>
            }
        </div>
    }
}
