//! The Changes tab.

use std::collections::BTreeSet;
use std::rc::Rc;

use yew::prelude::*;
use yuba_report::text::output_lines;
use yuba_report::view::why::split_unit;
use yuba_report::view::{Field, PlanView, Proposal, Summary, UnitView};

use super::card::Card;
use super::change::notes;
use super::section::{Kind, Lens, Section};
use super::{MAX_OPEN_CARDS, TabProps, policy};
use crate::page::editor::{problem, prose};
use crate::page::graph::Filter;
use crate::page::why::{self, Asking, InUnit};
use crate::page::{Message, action_name, counted, proposals, unit_name};
use crate::protocol::Planned;

/// The editor lists the rest.
const MAX_WARNINGS: usize = 20;

#[component]
pub(super) fn Changes(TabProps { planned, selection, send }: &TabProps) -> Html {
    let (filter, asking) = (use_state(Filter::default), use_context::<Asking>());
    let plans = || planned.stack.units.iter().map(|unit| &unit.plan);
    let lit = asking.iter().flat_map(|asking| asking.lit.iter()).map(|hop| split_unit(hop));
    let lens = Lens {
        filter: &filter,
        selection: selection.as_ref(),
        lit: lit.filter_map(|(unit, name)| Some((unit?, name))).collect(),
        starts_open: plans().map(|plan| plan.changes.len()).sum::<usize>() <= MAX_OPEN_CARDS,
    };
    let units = planned.stack.units.iter().enumerate().filter(|(_, unit)| has_news(unit));
    let (told, shown): (Vec<Html>, Vec<usize>) = units.map(|(index, _)| unit(planned, index, &lens)).unzip();
    let all: usize = plans().map(|it| it.changes.len() + it.drift.len() + it.deferred.len() + it.outputs.len()).sum();
    let hidden = all - shown.iter().sum::<usize>();
    let occurs = |kind: &str| {
        let acts = |plan: &PlanView| plan.changes.iter().any(|change| action_name(change.action) == kind);
        plans().any(|plan| acts(plan) || (kind == "deferred" && !plan.deferred.is_empty()))
    };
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
            if all > MAX_OPEN_CARDS || filter.is_on() {
                <div class="narrowing">
                    { filter.controls("the plan", occurs, { let set = filter.setter(); (move |new| set.set(new)).into() }) }
                    <p class="hidden-count" role="status">
                        if filter.is_on() {
                            { format!("{hidden} of {all} hidden by the filter.") }
                        }
                    </p>
                </div>
            }
            <>{ for told }</>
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

/// Also answers how many of its changes the filter lets through.
fn unit(planned: &Rc<Planned>, index: usize, lens: &Lens) -> (Html, usize) {
    let UnitView { path, plan, .. } = &planned.stack.units[index];
    let sections =
        [Kind::Kept, Kind::Drift, Kind::Acting, Kind::Deferred].map(|it| Section::of(planned, index, it, lens));
    let passes = |output: &&Field| {
        let name = format!("output.{}", output.name);
        (lens.filter.shows("output", true) && lens.filter.finds(path, &name)) || lens.lit.contains(&(path, &name))
    };
    let outputs: Vec<Field> = plan.outputs.iter().filter(passes).cloned().collect();
    let shown = outputs.len() + sections.iter().map(|section| section.shown.len()).sum::<usize>();
    if shown == 0 && lens.filter.is_on() {
        return (html! { <key={path.clone()}></> }, 0);
    }
    let [kept, drift, acting, deferred] = sections;
    let is_alone = kept.shown.is_empty() && drift.shown.is_empty();
    let graph = &planned.stack.graph;
    let has_unknown_inputs = (graph.edges.iter())
        .any(|edge| edge.is_unknown && graph.nodes[edge.to].lane == index && graph.nodes[edge.from].lane != index);
    let lines = output_lines(&outputs);
    let drawn = html! {
        <InUnit key={path.clone()} path={path.clone()}><div class="unit">
            <header>
                <h3>{ unit_name(path) }</h3>
                if has_unknown_inputs || !plan.unknown_inputs.is_empty() {
                    { proposals::label(Proposal::UnknownInputs) }
                }
            </header>
            { notes(&plan.proposals) }
            { policy::card(&plan.policies) }
            { kept.draw(Some("Kept as it is"), lens) }
            { drift.draw(Some("Changed outside the configuration"), lens) }
            { acting.draw((!is_alone).then_some("Planned"), lens) }
            if !outputs.is_empty() {
                <Card tone="unchanged" title="Outputs" remark={counted(outputs.len(), "change")} starts_open=true
                    body={move |()| why::lines(&lines, "output")} />
            }
            { deferred.draw(Some("Deferred to a later plan"), lens) }
            if !plan.deferred_outputs.is_empty() {
                <p class="aside">
                    { format!("These outputs keep their values for now: {}.", plan.deferred_outputs.join(", ")) }
                </p>
            }
        </div></InUnit>
    };
    (drawn, shown)
}
