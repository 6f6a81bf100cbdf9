//! The Editor pane: the files, the text of the open one, and below it the problems and the variables.

mod codemirror;
mod console;
mod drawer;
mod files;
mod help;
mod variables;

use std::rc::Rc;

use yew::{Callback, Html, Properties, component, html};
use yuba_report::view::Place;

use super::{Edit, Message, Reveal};
use crate::Project;
use crate::protocol::Planned;

pub(super) use drawer::{problem, prose};
pub(super) use help::Help;

/// The files that a plan reads without being told to.
const KNOWN_ENDINGS: [&str; 7] = [".tf", ".tofu", ".tf.json", ".tofu.json", ".tfvars", ".tfvars.json", ".hcl"];

#[derive(Properties, PartialEq)]
pub(super) struct Props {
    pub project: Rc<Project>,
    pub open_file: Option<String>,
    /// The newest answer, and the project that it is about.
    pub latest: Option<(Rc<Planned>, Rc<Project>)>,
    pub reveal: Option<Rc<Reveal>>,
    pub is_opening: bool,
    /// Places in the planned text to light, in any of the files.
    #[prop_or_default]
    pub lit: Vec<Place>,
    /// The files and the variables can be looked at, but not changed.
    #[prop_or_default]
    pub is_read_only: bool,
    /// Gets a path and an offset in bytes when the person moves the cursor. Only the first one given is used.
    #[prop_or_default]
    pub on_cursor: Callback<(String, u32)>,
    pub help: Help,
    pub send: Callback<Message>,
}

#[component]
pub(super) fn EditorPane(props: &Props) -> Html {
    let Props { project, open_file, latest, reveal, is_opening, lit, is_read_only, on_cursor, help, send } = props;
    let good = latest.as_ref().filter(|(planned, _)| !planned.errored).map(|(_, good)| good);
    help.follow(project, good, latest.is_some());
    let planned = latest.as_ref().map(|(planned, _)| planned.clone()).unwrap_or_default();
    let code = open_file.as_ref().and_then(|path| {
        let text = project.files.get(path)?.clone();
        // Places are offsets into the text that was planned. In any other, they would underline the wrong words.
        let is_checked = latest.as_ref().is_some_and(|(_, checked)| checked.files.get(path) == Some(&text));
        let marks = is_checked.then(|| codemirror::marks(&planned.stack.diagnostics, path));
        let on_edit = send.reform(|(path, text)| Message::Edit(Edit::Text { path, text }));
        let here = lit.iter().filter(|place| place.file == *path).map(|place| (place.start, place.end));
        let lit = (is_checked || lit.is_empty()).then(|| here.collect::<Vec<_>>());
        Some(html! {
            <codemirror::Code path={path.clone()} {text} {marks} {lit} reveal={reveal.clone()}
                is_read_only={*is_read_only} {on_edit} {on_cursor} help={help.clone()}
                on_definition={send.reform(Message::GoTo)} />
        })
    });
    let is_unread = open_file.as_ref().is_some_and(|path| !KNOWN_ENDINGS.iter().any(|ending| path.ends_with(ending)));
    html! {
        <section class="pane editor" aria-label="Editor" inert={*is_opening}>
            <files::Files project={project.clone()} open_file={open_file.clone()} planned={planned.clone()}
                is_read_only={*is_read_only} {send} />
            if let Some(code) = code {
                { code }
            } else if *is_opening {
                <div class="empty"><p>{ "Opening…" }</p></div>
            } else {
                <div class="empty"><h3>{ "No files" }</h3><p>{ "Add a file such as main.tf to begin." }</p></div>
            }
            if is_unread {
                <p class="aside">{ "This file is not read as configuration: for that, end its name in .tf." }</p>
            }
            <drawer::Drawer project={project.clone()} planned={planned.clone()} is_read_only={*is_read_only} {send}>
                <console::Console {planned} open_file={open_file.clone()} help={help.clone()} />
            </drawer::Drawer>
        </section>
    }
}
