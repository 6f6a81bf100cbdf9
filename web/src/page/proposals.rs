//! The switches for the proposals, and the label that a proposal has wherever it acts.

use yew::prelude::*;
use yuba_engine::{Proposal, Proposals};

use super::editor::prose;
use super::{Edit, Message};

fn purpose(proposal: Proposal) -> &'static str {
    match proposal {
        Proposal::UnknownInputs => "Plan with inputs that are unknown until apply, your own or another statefile's.",
        Proposal::EnabledShorthand => {
            "Write `if = …` or `enabled = …` right in a block, and use `coalesce` on a resource that may be off."
        }
        Proposal::IgnoreDrift => "`ignore_drift` keeps changes made outside, and still applies edits to the code.",
        Proposal::CoupledAttributes => {
            "Pair what you asked for with what you got, such as `engine_version` and `engine_version_actual`."
        }
        Proposal::StorePlugins => "Keep the state in any store that has a plugin, not only in OpenTofu's own backends.",
    }
}

pub(super) fn label(proposal: Proposal) -> Html {
    let title = format!("OpenTofu lacks this. {}", purpose(proposal).replace('`', ""));
    html! { <span class="badge proposal" {title}>{ format!("Proposal {}", proposal.name()) }</span> }
}

/// Such as "3/5".
pub(super) fn tally(proposals: &Proposals) -> String {
    format!("{}/{}", Proposal::ALL.into_iter().filter(|each| proposals.has(*each)).count(), Proposal::ALL.len())
}

/// `wanted` is the one that an error asked for.
pub(super) fn switches(proposals: &Proposals, wanted: Option<Proposal>, send: &Callback<Message>) -> Html {
    let choose = |chosen: Proposals| send.reform(move |()| Message::Edit(Edit::Proposals(chosen.clone())));
    let switch = |proposal: Proposal| {
        let toggled = Proposal::ALL.into_iter().filter(|each| proposals.has(*each) != (*each == proposal));
        let is_wanted = wanted == Some(proposal);
        html! {
            <li>
                <label class={classes!(is_wanted.then_some("chosen"))}>
                    <div><code class="name">{ proposal.name() }</code><p>{ prose(purpose(proposal)) }</p></div>
                    <input type="checkbox" role="switch" aria-label={proposal.name()} autofocus={is_wanted}
                        checked={proposals.has(proposal)} onchange={choose(toggled.collect()).reform(drop)} />
                </label>
            </li>
        }
    };
    let all = |name: &'static str, chosen: Proposals| {
        let is_chosen = chosen == *proposals;
        html! { <button aria-pressed={is_chosen.to_string()} onclick={choose(chosen).reform(drop)}>{ name }</button> }
    };
    html! {
        <>
            <p>{ "A proposal is behaviour that OpenTofu lacks. Switch one off, and Yuba answers as OpenTofu does." }</p>
            <ul class="choices">{ for Proposal::ALL.map(switch) }</ul>
            <div class="switch">
                { all("All on", Proposals::default()) }{ all("All off", Proposals::from_iter([])) }
            </div>
        </>
    }
}
