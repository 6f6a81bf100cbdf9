//! Draws two plans side by side.

use std::collections::HashSet;

use yew::prelude::*;
use yuba_engine::Proposal;
use yuba_report::text::Line;
use yuba_report::view::Summary;

use super::Side;
use super::rows::{self, Difference, Row};
use crate::Project;
use crate::page::editor::{problem, prose};
use crate::page::listing::{listing_of, pieces, span};
use crate::page::plan::Paged;
use crate::page::{counted, unit_name};

const NAMES: [&str; 2] = ["Pinned", "Current"];
/// In a longer comparison the rows start folded, so that it reads as a list.
const MAX_OPEN_ROWS: usize = 20;
const MAX_ERRORS: usize = 3;

#[derive(Properties, PartialEq)]
pub(in crate::page) struct Props {
    pub pinned: Side,
    pub current: Side,
    /// Of the pinned side.
    pub label: Option<AttrValue>,
}

#[component]
pub(in crate::page) fn Comparison(Props { pinned, current, label }: &Props) -> Html {
    let plans = [&*pinned.0, &*current.0];
    let rows = use_memo((pinned.0.clone(), current.0.clone()), |(pinned, current)| rows::pair([pinned, current]));
    let shows_same = use_state(|| false);
    let differing = rows.iter().filter(|row| row.difference() != Difference::Same).count();
    let shown = (0..rows.len()).filter(|index| *shows_same || rows[*index].difference() != Difference::Same);
    let (shown, same, summary) = (Vec::from_iter(shown), rows.len() - differing, rows::summary(&rows, plans));
    let (length, errored) = (shown.len(), plans.map(|planned| planned.errored));
    let item = move |number: usize| row(&rows[shown[number]], differing <= MAX_OPEN_ROWS, errored);
    html! {
        <div class="comparison">
            <p class="gist" aria-live="polite">{ summary }</p>
            <div class="sides">
                { heading(NAMES[0], label.as_deref(), pinned, &current.1) }
                { heading(NAMES[1], None, current, &pinned.1) }
            </div>
            if pinned.1 == current.1 {
                <p class="aside">{ "Now edit a file, switch a proposal, or choose stale or mock upstream values." }</p>
            }
            <Paged {length} {item} />
            if same > 0 {
                <button class="link" onclick={let shows = shows_same.clone(); move |_| shows.set(!*shows)}>
                    { format!("{} {} that both make", if *shows_same { "Hide" } else { "Show" }, counted(same, "change")) }
                </button>
            }
        </div>
    }
}

/// What a side was planned with, and what came of it. What the other side does not share stands out.
fn heading(name: &'static str, label: Option<&str>, (planned, project): &Side, other: &Project) -> Html {
    let badge = |text: String, differs: bool| html! { <li class={classes!("badge", differs.then_some("proposal"))}>{ text }</li> };
    let (on, off): (Vec<_>, Vec<_>) = Proposal::ALL.into_iter().partition(|each| project.proposals.has(*each));
    let proposals = match (on.is_empty(), off.is_empty()) {
        (true, _) => "Proposals: none, as OpenTofu".into(),
        (_, true) => "Proposals: all".into(),
        _ => format!("Proposals: {}", Vec::from_iter(on.iter().map(|each| each.name())).join(", ")),
    };
    let paths = project.files.keys().chain(other.files.keys().filter(|path| !project.files.contains_key(*path)));
    let edited = paths.filter(|path| project.files.get(*path) != other.files.get(*path)).count();
    let since = [
        (edited > 0).then(|| format!("{} edited", counted(edited, "file"))),
        (project.variables != other.variables || project.unknown != other.unknown).then(|| "Other variables".into()),
        (project.world != other.world).then(|| "Other state or cloud".into()),
    ];
    let (Summary { add, change, destroy, .. }, errors) = (planned.stack.summary, rows::errors(planned));
    html! {
        <div class="side" role="group" aria-label={name}>
            if let Some(label) = label {
                <h3>{ prose(label) }{ " " }<small>{ name }</small></h3>
            } else {
                <h3>{ name }</h3>
            }
            <ul class="labels">
                { badge(proposals, project.proposals != other.proposals) }
                { badge(format!("Upstream values: {}", project.upstream.name()), project.upstream != other.upstream) }
                { for since.into_iter().flatten().filter(|_| name == NAMES[1]).map(|text| badge(text, true)) }
            </ul>
            if !planned.errored {
                <p>
                    { format!("{add} to add, {change} to change, {destroy} to destroy") }
                    if planned.deferred() > 0 {
                        { format!(", {} deferred", planned.deferred()) }
                    }
                </p>
            }
            if planned.is_locked_out() {
                <p>{ "No plan: the state is locked" }</p>
            }
            if !errors.is_empty() {
                <ul class="problems error">
                    { for errors.iter().take(MAX_ERRORS).map(|error| problem(error, None)) }
                    if errors.len() > MAX_ERRORS {
                        <li>{ format!("And {} more.", errors.len() - MAX_ERRORS) }</li>
                    }
                </ul>
            }
        </div>
    }
}

fn row(row: &Row, is_short: bool, errored: [bool; 2]) -> Html {
    let (words, tone) = row.difference().wording();
    let cell = |side: usize| {
        let Some(entry) = &row.sides[side] else {
            let text = if errored[side] { "Not in this plan, which has errors" } else { "No change" };
            return html! { <div class="cell absent"><p><small>{ NAMES[side] }</small>{ text }</p></div> };
        };
        let other = row.sides[1 - side].as_ref().map(|other| other.lines.iter().map(rows::text).collect());
        html! {
            <div class={classes!("cell", entry.tone)}>
                <p><small>{ NAMES[side] }</small><span class="symbol">{ entry.symbol }</span>{ &entry.headline }</p>
                { listing_of(&entry.lines, |each| line(each, other.as_ref())) }
            </div>
        }
    };
    html! {
        <details class="pair" data-difference={words}
            open={is_short && row.difference() != Difference::Same}>
            <summary>
                <code>{ &row.address }</code><small>{ unit_name(&row.unit) }</small>
                <span class={classes!("badge", tone)}>{ words }</span>
            </summary>
            <div class="sides">{ for [0, 1].map(cell) }</div>
        </details>
    }
}

/// Marked if the other side has an entry, and that lacks this line.
fn line(line: &Line, other: Option<&HashSet<String>>) -> Html {
    let differs = other.is_some_and(|other| !other.contains(&rows::text(line)));
    html! { <div class={classes!(differs.then_some("differs"))}>{ pieces(line, span) }</div> }
}
