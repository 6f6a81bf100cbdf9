//! Below the text: the list of problems, the form for root variables, and the console.

use std::rc::Rc;

use yew::prelude::*;
use yuba_report::view::DiagnosticView;

use super::variables::Variables;
use crate::Project;
use crate::page::{Menu, Message, PackMessage, counted};
use crate::protocol::{Planned, is_about_a_pack, missing_proposal};

/// More would bury the first ones, which are usually the cause.
const MAX_PROBLEMS: usize = 50;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub project: Rc<Project>,
    pub planned: Rc<Planned>,
    pub is_read_only: bool,
    pub children: Html,
    pub send: Callback<Message>,
}

#[component]
pub fn Drawer(Props { project, planned, is_read_only, children, send }: &Props) -> Html {
    let mut problems: Vec<&DiagnosticView> = planned.stack.diagnostics.iter().collect();
    problems.sort_by_key(|problem| !problem.is_error);
    let errors = problems.iter().filter(|problem| problem.is_error).count();
    let tally = [(errors, "error"), (problems.len() - errors, "warning")].into_iter().filter(|(count, _)| *count > 0);
    let tally: Vec<String> = tally.map(|(count, noun)| counted(count, noun)).collect();
    html! {
        <div class="drawer">
            <details class={classes!(if errors > 0 { "error" } else { "warning" })} open={errors > 0}
                hidden={problems.is_empty()}>
                <summary>{ "Problems" }<span class="tally">{ tally.join(", ") }</span></summary>
                <ul class="problems">
                    { for problems.iter().take(MAX_PROBLEMS).map(|each| problem(each, Some(send))) }
                    if problems.len() > MAX_PROBLEMS {
                        <li>{ format!("And {} more.", problems.len() - MAX_PROBLEMS) }</li>
                    }
                </ul>
            </details>
            <Variables project={project.clone()} planned={planned.clone()} is_read_only={*is_read_only} {send} />
            { children.clone() }
        </div>
    }
}

/// With `send`, it links to where it can be mended.
pub fn problem(problem: &DiagnosticView, send: Option<&Callback<Message>>) -> Html {
    let place = problem.place.clone().zip(send).map(|(place, send)| {
        let name = format!("{}:{}", place.file, place.line);
        html! { <button class="link" onclick={send.reform(move |_| Message::GoTo(place.clone()))}>{ name }</button> }
    });
    let texts = [&problem.address, &problem.detail, &problem.help].into_iter().filter(|text| !text.is_empty());
    html! {
        <li class={if problem.is_error { "error" } else { "warning" }}>
            <strong>{ &problem.summary }</strong>
            { for place }
            { for texts.map(|text| html! { <p>{ prose(text) }</p> }) }
            if let Some(send) = send.filter(|_| is_about_a_pack(problem)) {
                <button class="link" onclick={send.reform(|_| Message::Packs(PackMessage::Show(true)))}>
                    { "Add a pack" }
                </button>
            }
            if let Some((send, proposal)) = send.zip(missing_proposal(problem)) {
                <button class="link"
                    onclick={send.reform(move |_| Message::ShowMenu(Some(Menu::Proposals(Some(proposal)))))}>
                    { "Show the switch" }
                </button>
            }
        </li>
    }
}

/// A message, with what it puts between backticks set as code.
pub fn prose(text: &str) -> Html {
    if !text.matches('`').count().is_multiple_of(2) {
        return html! { { text } };
    }
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => html! { { part } },
        _ => html! { <code>{ part }</code> },
    };
    text.split('`').enumerate().map(part).collect()
}
