//! The dialog that saves the history as a scenario, with a title, a description and captions.

use std::collections::BTreeMap;
use std::rc::Rc;

use web_sys::{HtmlInputElement, HtmlTextAreaElement};
use yew::prelude::*;
use yuba_sim::Scenario;

use super::browser;
use crate::page::dialog::Dialog;
use crate::page::editor::prose;
use crate::protocol::{RecordedStep, Recording};

#[derive(Properties, PartialEq)]
pub(super) struct Props {
    pub is_open: bool,
    pub recording: Option<Rc<Recording>>,
    pub title: String,
    pub description: String,
    pub on_close: Callback<()>,
    /// What stands in for the form until there is a recording.
    pub children: Html,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Field {
    Title,
    Description,
    /// With the step's command, so that a caption does not pass to another step that takes its number.
    Caption(usize, String),
}

/// What was typed outlasts the dialog, so that one can take another step and come back.
#[component]
pub(super) fn Recorder(Props { is_open, recording, title, description, on_close, children }: &Props) -> Html {
    let typed = use_mut_ref(BTreeMap::<(String, Field), String>::new);
    let redraw = use_force_update();
    let text = |field: Field, given: &str| {
        typed.borrow().get(&(description.clone(), field)).cloned().unwrap_or_else(|| given.to_owned())
    };
    let typing = |field: Field| {
        let (typed, redraw, key) = (typed.clone(), redraw.clone(), (description.clone(), field));
        Callback::from(move |event: InputEvent| {
            let area = event.target_dyn_into::<HtmlTextAreaElement>().map(|area| area.value());
            let value = area.unwrap_or_else(|| event.target_unchecked_into::<HtmlInputElement>().value());
            typed.borrow_mut().insert(key.clone(), value);
            redraw.force_update();
        })
    };
    let form = |recording: &Rc<Recording>| {
        let (title, about) = (text(Field::Title, title), text(Field::Description, description));
        let field = |index: usize| Field::Caption(index, recording.steps[index].command.clone());
        let steps = recording.steps.iter().enumerate();
        let captions = Vec::from_iter(steps.clone().map(|(index, step)| text(field(index), &step.caption)));
        let (name, scenario) = (file_name(&title), compose(recording, &title, &about, &captions));
        let caption = |(index, step): (usize, &RecordedStep)| {
            html! {
                <label>
                    <span>{ format!("Caption of step {} ", index + 1) }{ prose(&step.label) }</span>
                    <textarea rows="1" value={captions[index].clone()} oninput={typing(field(index))} />
                </label>
            }
        };
        let onclick = {
            let (name, scenario) = (name.clone(), scenario.clone());
            move |_| scenario.iter().for_each(|text| browser::download_text(&name, text))
        };
        html! {
            <div class="recording">
                <p>{ "Each Apply and each change to the cloud is a step, with the edits that led to it." }</p>
                <label>{ "Title" }<input value={title} oninput={typing(Field::Title)} /></label>
                <label>{ "Description" }<textarea rows="3" value={about} oninput={typing(Field::Description)} /></label>
                <>{ for steps.map(caption) }</>
                if !recording.caveats.is_empty() {
                    <ul class="caveats warning">{ for recording.caveats.iter().map(|text| html! { <li>{ prose(text) }</li> }) }</ul>
                }
                <p class="aside">
                    { "Sensitive values that you typed are in the file as plain text. It holds no packs of your own, " }
                    { "empty folders or pinned plan, and no goals, hints or solution: add those in a text editor." }
                </p>
                if let Err(reason) = &scenario {
                    <p class="error" role="alert">{ prose(reason) }</p>
                }
                <div class="answers">
                    <button class="primary" disabled={scenario.is_err()} {onclick}>{ format!("Download {name}") }</button>
                </div>
            </div>
        }
    };
    html! {
        <Dialog name="Record a scenario" is_open={*is_open} {on_close}>
            { recording.as_ref().filter(|_| *is_open).map_or_else(|| children.clone(), form) }
        </Dialog>
    }
}

fn file_name(title: &str) -> String {
    let words = title.split(|each: char| !each.is_alphanumeric()).filter(|word| !word.is_empty());
    let name: String = Vec::from_iter(words).join("-").to_lowercase().chars().take(48).collect();
    format!("{}.case", if name.is_empty() { "scenario" } else { name.trim_end_matches('-') })
}

/// The file's text, or why there can be none.
fn compose(recording: &Recording, title: &str, about: &str, captions: &[String]) -> Result<String, String> {
    let lines = |what: &str, start: &str, text: &str| match Scenario::from_files(text.trim(), &BTreeMap::new()) {
        _ if text.trim().is_empty() => Ok(String::new()),
        Ok(_) => Ok(format!("{start}{}\n", text.trim())),
        Err(_) => Err(format!("{what} has a line that starts with `--`, and would be read as a heading.")),
    };
    let mut text = lines("The title", "# ", title)? + &lines("The description", "", about)?;
    for (index, (step, caption)) in recording.steps.iter().zip(captions).enumerate() {
        let caption = lines(&format!("The caption of step {}", index + 1), "-- $ say --\n", caption)?;
        text.push_str(&format!("{}{caption}-- {} --\n", step.files, step.command));
    }
    text.push_str(&recording.files);
    Scenario::parse(&file_name(title), &text).map_err(|problem| problem.detail.to_string())?;
    Ok(text)
}
