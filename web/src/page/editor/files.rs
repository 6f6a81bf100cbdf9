//! The list of files, a row for each folder, and the form that adds, renames and deletes them.

use std::rc::Rc;

use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::page::{Edit, Message};
use crate::project::{Project, split};
use crate::protocol::Planned;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub project: Rc<Project>,
    pub open_file: Option<String>,
    pub planned: Rc<Planned>,
    pub is_read_only: bool,
    pub send: Callback<Message>,
}

/// What the form is open for.
#[derive(Clone, PartialEq)]
enum Task {
    /// In this folder, unless the person types another.
    AddFile(String),
    AddFolder,
    /// A file or a folder.
    Change(String),
}

#[component]
pub fn Files(Props { project, open_file, planned, is_read_only, send }: &Props) -> Html {
    let task = use_state(|| None::<Task>);
    let list = use_node_ref();
    use_effect_with(open_file.clone(), {
        let list = list.clone();
        move |_| _ = show_open_file(&list)
    });
    let begin = |next: Task| {
        let task = task.clone();
        Callback::from(move |_| task.set(Some(next.clone())))
    };
    let errors = planned.stack.diagnostics.iter().filter(|problem| problem.is_error);
    let broken: Vec<&str> = errors.filter_map(|problem| Some(problem.place.as_ref()?.file.as_str())).collect();
    let file = |path: &str| {
        let is_open = open_file.as_deref() == Some(path);
        let target = path.to_owned();
        html! {
            <button class={classes!("file", broken.contains(&path).then_some("broken"))} aria-label={path.to_owned()}
                aria-current={is_open.then_some("true")}
                onclick={send.reform(move |_| Message::OpenFile(target.clone()))}>{ split(path).1 }</button>
        }
    };
    let folder = |(path, files): (&str, Vec<&str>)| {
        html! {
            <li>
                if path.is_empty() || *is_read_only {
                    <span class="folder">{ if path.is_empty() { "." } else { path } }{ "/" }</span>
                } else {
                    <button class="folder" title="Rename or delete this folder" aria-label={format!("Folder {path}")}
                        onclick={begin(Task::Change(path.into()))}>{ format!("{path}/") }</button>
                }
                <div>
                    { for files.iter().copied().map(file) }
                    if !*is_read_only {
                        <button class="file add" title="Add a file here" aria-label={format!("Add a file in {path}/")}
                            onclick={begin(Task::AddFile(path.into()))}>{ "+" }</button>
                    }
                </div>
            </li>
        }
    };
    let on_done = {
        let (task, send) = (task.clone(), send.clone());
        Callback::from(move |edit: Option<Edit>| {
            task.set(None);
            edit.into_iter().for_each(|edit| send.emit(Message::Edit(edit)));
        })
    };
    let open_file = open_file.clone().unwrap_or_default();
    html! {
        <>
            <header>
                <h2>{ "Editor" }</h2>
                if *is_read_only {
                    <span class="badge">{ "Read-only" }</span>
                } else {
                    <button class="quiet"
                        onclick={begin(Task::AddFile(split(&open_file).0.into()))}>{ "New file" }</button>
                    <button class="quiet" onclick={begin(Task::AddFolder)}>{ "New folder" }</button>
                    <button class="quiet" disabled={open_file.is_empty()} title="Rename or delete the open file"
                        onclick={begin(Task::Change(open_file.clone()))}>{ "Rename or delete" }</button>
                }
            </header>
            <ul class="files" ref={list} aria-label="Files">{ for project.folders().into_iter().map(folder) }</ul>
            if let Some(task) = (*task).clone().filter(|_| !is_read_only) {
                <PathForm {task} project={project.clone()} {on_done} />
            }
        </>
    }
}

/// Scrolls the list alone: `scrollIntoView` would also move a page that embeds this one.
fn show_open_file(list: &NodeRef) -> Option<()> {
    let list = list.cast::<web_sys::Element>()?;
    let tab = list.query_selector("[aria-current]").ok()??.get_bounding_client_rect();
    let frame = list.get_bounding_client_rect();
    if tab.top() < frame.top() || tab.bottom() > frame.bottom() {
        let off_centre = (tab.top() + tab.bottom() - frame.top() - frame.bottom()) / 2.0;
        list.set_scroll_top(list.scroll_top() + off_centre as i32);
    }
    Some(())
}

#[derive(Properties, PartialEq)]
struct FormProps {
    task: Task,
    project: Rc<Project>,
    /// Gets `None` when the person thinks better of it.
    on_done: Callback<Option<Edit>>,
}

#[component]
fn PathForm(FormProps { task, project, on_done }: &FormProps) -> Html {
    let input = use_node_ref();
    let refusal = use_state(|| None::<String>);
    let (label, verb, start) = match task {
        Task::AddFile(folder) if folder.is_empty() => ("New file", "Add", String::new()),
        Task::AddFile(folder) => ("New file", "Add", format!("{folder}/")),
        Task::AddFolder => ("New folder", "Add", String::new()),
        Task::Change(path) => ("Path", "Rename", path.clone()),
    };
    use_effect_with(task.clone(), {
        let (input, refusal) = (input.clone(), refusal.clone());
        move |_| {
            refusal.set(None);
            if let Some(input) = input.cast::<HtmlInputElement>() {
                input.set_value(&start);
                input.focus().ok();
            }
        }
    });
    let onsubmit = {
        let (input, refusal, task, project) = (input.clone(), refusal.clone(), task.clone(), project.clone());
        let on_done = on_done.clone();
        move |event: SubmitEvent| {
            event.prevent_default();
            let typed = input.cast::<HtmlInputElement>().map(|input| input.value()).unwrap_or_default();
            match (&task, project.free_path(&typed)) {
                (Task::Change(from), _) if *from == typed => on_done.emit(None),
                (_, Err(reason)) => refusal.set(Some(reason)),
                (Task::AddFile(_), Ok(_)) if typed.trim().ends_with('/') => {
                    refusal.set(Some("Add the file's name after the last /.".into()));
                }
                (Task::AddFile(_), Ok(path)) => on_done.emit(Some(Edit::AddFile(path))),
                (Task::AddFolder, Ok(path)) => on_done.emit(Some(Edit::AddFolder(path))),
                (Task::Change(from), Ok(to)) => on_done.emit(Some(Edit::Rename { from: from.clone(), to })),
            }
        }
    };
    let cancel = on_done.clone();
    let onkeydown = move |event: KeyboardEvent| {
        if event.key() == "Escape" {
            cancel.emit(None);
        }
    };
    html! {
        <form class="path-form" {onsubmit} {onkeydown}>
            <label>{ label }<input ref={input} autocapitalize="off" autocomplete="off" spellcheck="false" /></label>
            <button class="primary" type="submit">{ verb }</button>
            if let Task::Change(path) = task.clone() {
                <button class="danger" type="button"
                    onclick={on_done.reform(move |_| Some(Edit::Delete(path.clone())))}>{ "Delete" }</button>
            }
            <button class="quiet" type="button" onclick={on_done.reform(|_| None)}>{ "Cancel" }</button>
            if let Some(refusal) = &*refusal {
                <p role="alert">{ refusal }</p>
            }
        </form>
    }
}
