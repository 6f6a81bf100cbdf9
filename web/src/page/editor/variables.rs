//! The form for root variables: a value for each, and a switch that plans it as unknown.

use std::rc::Rc;

use web_sys::HtmlInputElement;
use yew::prelude::*;
use yuba_engine::Proposal;

use crate::Project;
use crate::page::{Edit, Message, unit_name};
use crate::protocol::{Planned, Variable};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub project: Rc<Project>,
    pub planned: Rc<Planned>,
    pub is_read_only: bool,
    pub send: Callback<Message>,
}

#[component]
pub fn Variables(Props { project, planned, is_read_only, send }: &Props) -> Html {
    // Unfolds for an unknown, and does not fold under the pointer when the last one is switched off.
    let has_had_unknowns = use_mut_ref(|| false);
    *has_had_unknowns.borrow_mut() |= !project.unknown.is_empty();
    let given = planned.variables.iter().filter(|variable| project.variables.contains_key(&variable.name)).count();
    let unknown = planned.variables.iter().filter(|variable| project.is_unknown(&variable.name)).count();
    html! {
        <details hidden={planned.variables.is_empty()} open={*has_had_unknowns.borrow()}>
            <summary>
                { "Variables" }<span class="tally">{ format!("{given} of {} set here", planned.variables.len()) }</span>
                if unknown > 0 {
                    <span class="tally unbound">{ format!("{unknown} unknown") }</span>
                }
            </summary>
            <fieldset class="variables" disabled={*is_read_only}>
                <div>{ for planned.variables.iter().map(|variable| field(variable, project, send)) }</div>
                <p>
                    { "Like TF_VAR_name, a value here overrides a default and gives way to a .tfvars file. " }
                    { "An unknown gets its value at apply." }
                </p>
            </fieldset>
        </details>
    }
}

fn field(variable: &Variable, project: &Project, send: &Callback<Message>) -> Html {
    let (name, is_unknown) = (variable.name.clone(), project.is_unknown(&variable.name));
    let value = project.variables.get(&name).cloned().unwrap_or_default();
    let oninput = send.reform(move |event: InputEvent| {
        let value = event.target_unchecked_into::<HtmlInputElement>().value();
        Message::Edit(Edit::Variable { name: name.clone(), value })
    });
    let name = variable.name.clone();
    let onchange = send.reform(move |_| Message::Edit(Edit::Unknown { name: name.clone(), is_unknown: !is_unknown }));
    let units: Vec<&str> = variable.units.iter().map(|path| unit_name(path)).collect();
    let placeholder = is_unknown.then_some("Given at apply");
    let facts = [(variable.is_required, "required"), (variable.is_secret && !variable.is_ephemeral, "secret")];
    let facts = facts.into_iter().filter_map(|(holds, fact)| holds.then_some(fact));
    let defaults: Vec<String> = variable.defaults.iter().map(|value| format!("default {value}")).collect();
    let facts = facts.chain([variable.description.as_str()]).chain(defaults.iter().map(String::as_str));
    let about = [variable.ty.as_str()].into_iter().chain(facts);
    let about: Vec<&str> = about.filter(|part| !part.is_empty()).collect();
    let note = format!("about-variable-{}", variable.name);
    html! {
        <div class="variable" key={variable.name.clone()}>
            <label>
                <span>
                    <code>{ &variable.name }</code>
                    <small>{ units.join(", ") }{ for variable.is_ephemeral.then_some("; not saved") }</small>
                </span>
                <input type={if variable.is_secret { "password" } else { "text" }} {value} {oninput}
                    aria-label={variable.name.clone()} {placeholder} aria-describedby={note.clone()}
                    aria-invalid={(!variable.problems.is_empty()).then_some("true")}
                    autocapitalize="off" autocomplete="off" spellcheck="false" />
            </label>
            if is_unknown || project.proposals.has(Proposal::UnknownInputs) {
                <label class="unknown-switch" title="Plan without its value">
                    <input type="checkbox" role="switch" checked={is_unknown} {onchange}
                        aria-label={format!("Plan {} as unknown", variable.name)} />
                    <small>{ "unknown" }</small>
                </label>
            }
            <div class="about" id={note}>
                <p>{ about.join(" · ") }</p>
                { for variable.problems.iter().map(|text| html! { <p class="refusal">{ super::prose(text) }</p> }) }
            </div>
        </div>
    }
}
