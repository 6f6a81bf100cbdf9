//! The Export dialog: the plan as Markdown for an RFC, and its graph as SVG. The worker makes both while it is open.

use std::rc::Rc;

use web_sys::HtmlElement;
use yew::html::Scope;
use yew::prelude::*;

use super::dialog::Dialog;
use super::share::copy;
use super::source::page_address;
use super::{App, Menu, Message, Stage};
use crate::Project;
use crate::protocol::{Exported, Exporting, Job};

/// The project, and the one that it is compared with.
type Subject = (Rc<Project>, Option<Rc<Project>>);

#[derive(Default)]
pub(super) struct Export {
    asked: Option<Subject>,
    answer: Option<Result<Rc<Exported>, String>>,
}

impl App {
    fn export_subject(&self) -> Subject {
        (self.project.clone(), self.compared().map(|((_, pinned), _)| pinned))
    }

    /// After every message, so that a plan that is due goes first.
    pub(super) fn export_if_due(&mut self) {
        if self.menu != Some(Menu::Export) {
            self.export = Export::default();
        } else if self.stage == Stage::Editing && !self.planner.is_busy() && self.pause.is_none() {
            let subject = self.export_subject();
            if self.export.asked.as_ref() == Some(&subject) {
                self.export.answer.get_or_insert(Err("The planner was stopped. Close this, and try again.".into()));
                return;
            }
            let (project, pinned) = (Project::clone(&subject.0), subject.1.as_deref().cloned());
            self.export = Export { asked: Some(subject), answer: None };
            let pinned_label = self.pin.label.as_deref().unwrap_or_default().into();
            let exporting =
                Exporting { title: self.scenario_title(), project, pinned, pinned_label, page: page_address() };
            self.planner.start(Job::Export(Box::new(exporting)));
        }
    }

    pub(super) fn accept_export(&mut self, exported: Exported) {
        self.export.answer = Some(Ok(Rc::new(exported)));
    }

    pub(super) fn export_button(&self, link: &Scope<App>) -> Html {
        html! {
            <button title="Copy the plan as Markdown, or download the graph as SVG"
                disabled={self.stage != Stage::Editing}
                onclick={link.callback(|_| Message::ShowMenu(Some(Menu::Export)))}>{ "Export for an RFC" }</button>
        }
    }

    pub(super) fn export_dialog(&self, link: &Scope<App>) -> Html {
        let is_open = self.menu == Some(Menu::Export);
        let contents = match &self.export.answer {
            _ if !is_open => Html::default(),
            None => html! { <p class="aside" role="status">{ "Writing the Markdown…" }</p> },
            Some(Err(reason)) => html! { <p role="alert">{ reason }</p> },
            Some(Ok(exported)) => html! { <Contents exported={exported.clone()} /> },
        };
        html! {
            <Dialog name="Export" {is_open} on_close={link.callback(|()| Message::ShowMenu(None))}>{ contents }</Dialog>
        }
    }
}

#[derive(Properties, PartialEq)]
struct Props {
    exported: Rc<Exported>,
}

#[component]
fn Contents(Props { exported }: &Props) -> Html {
    let (preview, status) = (use_node_ref(), use_state(|| ""));
    let onclick = {
        let (exported, preview, status) = (exported.clone(), preview.clone(), status.clone());
        move |_| {
            let (copying, preview, status) = (copy(&exported.markdown), preview.clone(), status.clone());
            wasm_bindgen_futures::spawn_local(async move {
                if copying.await {
                    return status.set("Copied.");
                }
                preview.cast::<HtmlElement>().map(|preview| preview.focus());
                status.set("The browser would not copy it. Select the text, and copy that.");
            });
        }
    };
    let href = format!("data:image/svg+xml;charset=utf-8,{}", js_sys::encode_uri_component(&exported.svg));
    html! {
        <div class="share export">
            <p>{ "Markdown with the code, the plan, a Mermaid graph, the proposals in force and a link back." }</p>
            <textarea ref={preview} readonly=true aria-label="Markdown" wrap="off" value={exported.markdown.clone()} />
            <p class="aside">
                { "Values that are marked sensitive, ephemeral or write-only are left out, from the link too. Any other \
                   secret in the files stays, so read it before you publish it." }
            </p>
            <div class="ways">
                <button class="primary" {onclick}>{ "Copy for RFC" }</button>
                <a {href} download="graph.svg">{ "Download the graph as SVG" }</a>
                <p role="status">{ *status }</p>
            </div>
        </div>
    }
}
