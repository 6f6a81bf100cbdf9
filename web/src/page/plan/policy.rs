//! The verdicts of policies: all of a unit's on one card, and each change's on its own.

use std::cmp::Reverse;

use yew::prelude::*;
use yuba_report::view::{PolicyStatus, VerdictView};

use super::card::Card;
use crate::page::editor::prose;

/// The worst come first, and each change's card has its own.
const MAX_LISTED: usize = 50;

pub(super) fn worst(verdicts: &[VerdictView]) -> Option<PolicyStatus> {
    verdicts.iter().map(|verdict| verdict.status).max()
}

pub(super) fn list(verdicts: &[VerdictView], with_addresses: bool) -> Html {
    let mut sorted = Vec::from_iter(verdicts);
    sorted.sort_by_key(|verdict| Reverse(verdict.status));
    let row = |verdict: &VerdictView| {
        html! {
            <li>
                <span class={classes!("badge", verdict.status.name())}>{ verdict.status.name() }</span>
                <code>{ &verdict.name }{ for with_addresses.then(|| format!(" on {}", verdict.address)) }</code>
                if !verdict.message.is_empty() {
                    <p>{ prose(&verdict.message) }{ sequel(verdict) }</p>
                }
            </li>
        }
    };
    html! {
        if !verdicts.is_empty() {
            <ul class="verdicts">
                { for sorted.into_iter().take(MAX_LISTED).map(row) }
                if verdicts.len() > MAX_LISTED {
                    <li><p>{ format!("And {} more.", verdicts.len() - MAX_LISTED) }</p></li>
                }
            </ul>
        }
    }
}

fn sequel(verdict: &VerdictView) -> &'static str {
    match verdict.status {
        _ if verdict.is_deferred => " A later plan decides.",
        PolicyStatus::Undecided => " Apply decides before it touches the object.",
        _ => "",
    }
}

pub(super) fn card(verdicts: &[VerdictView]) -> Html {
    let Some(worst) = worst(verdicts) else { return Html::default() };
    let tally = [PolicyStatus::Fail, PolicyStatus::Undecided, PolicyStatus::Pass].into_iter().filter_map(|status| {
        let count = verdicts.iter().filter(|verdict| verdict.status == status).count();
        (count > 0).then(|| format!("{count} {}", status.name()))
    });
    let (remark, verdicts) = (Vec::from_iter(tally).join(", "), verdicts.to_vec());
    html! { <Card tone={worst.name()} title="Policies" {remark} starts_open={worst != PolicyStatus::Pass}
    body={move |()| list(&verdicts, true)} /> }
}
