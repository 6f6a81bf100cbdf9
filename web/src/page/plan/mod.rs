//! The Plan pane: a summary, then each unit's changes; or what each statefile holds; or the cloud.

mod card;
mod change;
mod changes;
mod cloud;
mod lock;
mod paged;
mod policy;
mod secrets;
mod section;
mod state;
mod upstream;

use std::rc::Rc;

use yew::prelude::*;
use yuba_engine::stack::Upstream;
use yuba_report::view::{DiagnosticView, StateView};

use super::compare::{Comparison, Side};
use super::editor::problem;
use super::{Freshness, Message, Pane, Selection, counted};
use crate::protocol::{HeldLock, Planned};

pub(super) use paged::Paged;

/// The editor lists the rest.
const MAX_ERRORS: usize = 3;
/// In a longer plan the cards start folded, so that it reads as a list, and it has a filter.
const MAX_OPEN_CARDS: usize = 20;

#[derive(Properties, PartialEq)]
pub(super) struct Props {
    pub planned: Option<Rc<Planned>>,
    /// The newest answer, with or without errors.
    pub latest: Option<Rc<Planned>>,
    pub freshness: Freshness,
    /// Those of the text as it stands, which a stale plan does not have.
    pub errors: Vec<DiagnosticView>,
    pub failure: Option<String>,
    pub selection: Option<Selection>,
    pub upstream: Upstream,
    /// The pinned plan and the current one, which the Changes tab then compares.
    pub compared: Option<(Side, Side)>,
    pub pin_label: Option<AttrValue>,
    /// What stands in for the changes until a learner has predicted them.
    pub veil: Option<Html>,
    pub is_past: bool,
    pub can_apply: bool,
    pub is_applying: bool,
    pub send: Callback<Message>,
}

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Changes,
    State,
    Cloud,
}

const TABS: [(Tab, &str); 3] = [(Tab::Changes, "Changes"), (Tab::State, "State"), (Tab::Cloud, "Cloud")];

/// What the Changes and State tabs draw from.
#[derive(Properties, PartialEq)]
struct TabProps {
    planned: Rc<Planned>,
    selection: Option<Selection>,
    send: Callback<Message>,
}

#[component]
pub(super) fn PlanPane(props: &Props) -> Html {
    let Props { planned, freshness, selection, send, .. } = props;
    let shown = use_state(|| Tab::Changes);
    // Each selected card opens and scrolls into view, so the first stands for a block of many instances.
    let mut first = selection.clone();
    first.iter_mut().filter(|it| it.instances.len() > MAX_OPEN_CARDS).for_each(|it| it.instances.truncate(1));
    let tab = |(tab, name): (Tab, &'static str)| {
        let (is_shown, shown) = (*shown == tab, shown.clone());
        html! { <button aria-pressed={is_shown.to_string()} onclick={move |_| shown.set(tab)}>{ name }</button> }
    };
    let compared = props.compared.clone().filter(|_| *shown == Tab::Changes);
    let content = match (planned.clone(), *shown) {
        (_, Tab::Changes) if let Some(veil) = &props.veil => veil.clone(),
        _ if compared.is_some() => {
            let label = &props.pin_label;
            compared
                .iter()
                .cloned()
                .map(|(pinned, current)| html! { <Comparison {pinned} {current} {label} /> })
                .collect()
        }
        (Some(planned), Tab::Changes) => html! { <changes::Changes {planned} selection={selection.clone()} {send} /> },
        (Some(planned), Tab::State) => html! { <state::States {planned} selection={first} {send} /> },
        (Some(planned), Tab::Cloud) => {
            let planned = props.latest.clone().unwrap_or(planned);
            html! { <cloud::Cloud {planned} selection={first} {send} /> }
        }
        (None, _) if props.failure.is_some() => Html::default(),
        (None, _) => html! { <div class="empty"><p>{ "Planning…" }</p></div> },
    };
    let locks = props.latest.iter().flat_map(|latest| &latest.locks).filter(|_| *shown == Tab::Changes);
    let locked = |held: &HeldLock| {
        html! { <lock::Locked key={held.place.clone()} held={held.clone()} is_past={props.is_past} {send} /> }
    };
    let is_stack = planned.as_ref().is_some_and(|planned| planned.is_stack());
    html! {
        <section class="pane plan" aria-label="Plan" data-freshness={freshness.name()}
            aria-busy={(*freshness == Freshness::Pending).to_string()}>
            <header>
                <h2>{ "Plan" }</h2>
                <div class="switch">{ for TABS.map(tab) }</div>
                { pin(props, shown.setter()) }
                <button class="primary" disabled={!props.can_apply} title={upstream::objection(props.upstream)}
                    onclick={send.reform(|_| Message::Apply)}>
                    { if props.is_applying { "Applying…" } else { "Apply" } }
                </button>
            </header>
            if props.upstream != Upstream::Planned || (*shown == Tab::Changes && is_stack && !props.is_past) {
                { upstream::choice(props.upstream, send) }
            }
            if compared.is_none() {
                { errors(props) }
            }
            if (*shown != Tab::Cloud && compared.is_none()) || props.failure.is_some() {
                { caveat(props) }
            }
            { orphan_warning(props) }
            <div class={classes!("listing", (*shown == Tab::Cloud).then_some("cloud"))} tabindex="0">
                <>{ for locks.map(locked) }</>
                { content }
            </div>
        </section>
    }
}

/// The Changes tab alone, for a plan that was made elsewhere.
pub(super) fn change_list(planned: &Rc<Planned>, selection: &Option<Selection>, send: &Callback<Message>) -> Html {
    html! { <changes::Changes planned={planned.clone()} selection={selection.clone()} {send} /> }
}

fn pin(Props { compared, latest, is_past, freshness, send, .. }: &Props, show: UseStateSetter<Tab>) -> Html {
    let can_pin = latest.is_some() && !is_past && *freshness != Freshness::Pending;
    let onclick = send.reform(move |_| {
        show.set(Tab::Changes);
        Message::TogglePin
    });
    html! {
        <button class="pin" aria-pressed={compared.is_some().to_string()} disabled={compared.is_none() && !can_pin}
            title={if compared.is_some() { "Stop comparing" } else { "Keep this plan, to compare the next ones with it" }}
            {onclick}>{ "Pin" }</button>
    }
}

fn errors(Props { errors, failure, latest, send, .. }: &Props) -> Html {
    if errors.is_empty() || failure.is_some() {
        return Html::default();
    }
    let headline = match latest {
        Some(latest) if latest.breaks_policy => "A policy fails, so Apply is off".into(),
        _ => format!("Cannot plan: {}", counted(errors.len(), "error")),
    };
    html! {
        <div class="errors error">
            <h3>{ headline }</h3>
            <ul class="problems">
                { for errors.iter().take(MAX_ERRORS).map(|error| problem(error, Some(send))) }
                if errors.len() > MAX_ERRORS {
                    <li>
                        <button class="link" onclick={send.reform(|_| Message::ShowPane(Pane::Editor))}>
                            { format!("And {} more, below the editor", errors.len() - MAX_ERRORS) }
                        </button>
                    </li>
                }
            </ul>
        </div>
    }
}

fn orphan_warning(Props { planned, .. }: &Props) -> Html {
    let Some(planned) = planned.as_ref().filter(|planned| !planned.errored && !planned.orphans.is_empty()) else {
        return Html::default();
    };
    let held = |(place, state): &(String, StateView)| format!("{place} ({})", counted(state.instances.len(), "object"));
    html! {
        <p class="warning-strip orphans" role="alert">
            <strong>{ "Left behind: " }</strong>
            { planned.orphans.iter().map(held).collect::<Vec<_>>().join(", ") }
            { ". These objects still exist, and no configuration manages them. " }
            { "Bring the folder back to manage them again, or to destroy them by removing their blocks." }
        </p>
    }
}

/// Says why the plan on show is not one to rely on.
fn caveat(Props { freshness, failure, latest, send, .. }: &Props) -> Html {
    let is_locked_out = failure.is_none() && latest.as_ref().is_some_and(|latest| latest.is_locked_out());
    let (headline, text) = match freshness {
        Freshness::Current | Freshness::Pending => return Html::default(),
        Freshness::Partial if is_locked_out => return Html::default(),
        Freshness::Stale if is_locked_out => {
            ("Stale. ", "The state is locked, so this is the last plan that could be made.")
        }
        Freshness::Stale => ("Stale. ", "Below is the last good plan, from before these errors."),
        Freshness::Partial => ("Incomplete. ", "The text has errors, so this is only what could be planned."),
    };
    html! {
        <p class="warning-strip" role="alert">
            <strong>{ headline }</strong>{ failure.as_deref().unwrap_or(text) }{ " " }
            if failure.is_some() {
                <button class="link" onclick={send.reform(|_| Message::PlanNow)}>{ "Try again" }</button>
            }
        </p>
    }
}
