//! What the Share dialog holds: the warning, the link, and the markup that embeds it.

use wasm_bindgen::prelude::*;
use web_sys::HtmlInputElement;
use yew::prelude::*;
use yuba_report::view::DiagnosticView;

use super::Link;
use crate::page::Pane;
use crate::page::editor::problem;
use crate::page::frame::PANES;

/// Past this, a link may well not survive a message.
const LONG_LINK: usize = 8000;

#[wasm_bindgen]
extern "C" {
    /// Throws on plain HTTP, where there is no `navigator.clipboard`.
    #[wasm_bindgen(catch, js_namespace = ["navigator", "clipboard"], js_name = writeText)]
    fn write_text(text: &str) -> Result<js_sys::Promise, JsValue>;
}

/// Starts at once, while the click still counts as the reason. Answers whether the browser did it.
pub(in crate::page) fn copy(text: &str) -> impl Future<Output = bool> + use<> {
    let promise = write_text(text);
    async move {
        match promise {
            Ok(promise) => wasm_bindgen_futures::JsFuture::from(promise).await.is_ok(),
            Err(_) => false,
        }
    }
}

#[derive(Properties, PartialEq)]
pub(super) struct Props {
    pub link: Option<Result<Link, Vec<DiagnosticView>>>,
}

#[component]
pub(super) fn Contents(Props { link }: &Props) -> Html {
    let link = match link {
        None => return html! { <p class="aside" role="status">{ "Making the link…" }</p> },
        Some(Err(problems)) => {
            let problems = problems.iter().map(|each| problem(each, None));
            return html! { <div role="alert"><ul class="problems">{ for problems }</ul></div> };
        }
        Some(Ok(link)) => link,
    };
    let (address, left_out) = (link.address(), Vec::from_iter(link.0.left_out.iter().map(String::as_str)));
    html! {
        <div class="share">
            <p class="caution warning">
                <strong>{ "The link holds whatever was typed. " }</strong>
                { "Whoever has it can read the files, their earlier versions on the timeline, the variables and the \
                   simulated cloud, sensitive values included." }
            </p>
            <Copyable name="Link" text={address.clone()} />
            <p class="aside">
                { format!("{} characters. Nothing is uploaded: the project is in the link itself.", address.len()) }
                if address.len() > LONG_LINK {
                    { " Some mail and chat programs cut off one this long." }
                }
            </p>
            if link.0.lacks_states {
                <p>
                    { "The statefiles that you brought are left out, since they may hold real secrets. So are the \
                       timeline and the cloud: the link plans everything as new." }
                </p>
            }
            if !left_out.is_empty() {
                <p class="aside">{ format!("Left out as ephemeral: {}.", left_out.join(", ")) }</p>
            }
            <Embedding link={link.clone()} />
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct EmbeddingProps {
    link: Link,
}

#[component]
fn Embedding(EmbeddingProps { link }: &EmbeddingProps) -> Html {
    let chosen = use_state(|| PANES.map(|(pane, _)| pane).to_vec());
    let choice = |(pane, name): (Pane, &'static str)| {
        let (checked, state) = (chosen.contains(&pane), chosen.clone());
        let onchange = move |_| {
            let all = PANES.iter().map(|(each, _)| *each);
            state.set(all.filter(|each| state.contains(each) != (*each == pane)).collect());
        };
        let disabled = checked && chosen.len() == 1;
        html! { <label><input type="checkbox" {checked} {disabled} {onchange} />{ name }</label> }
    };
    let has_timeline = use_state(|| false);
    let on_timeline = {
        let has_timeline = has_timeline.clone();
        move |_| has_timeline.set(!*has_timeline)
    };
    // In a column of text, three panes take two rows.
    let height = if chosen.len() == PANES.len() { 880 } else { 560 } + if *has_timeline { 60 } else { 0 };
    let source = link.embedding(&chosen, *has_timeline).replace('&', "&amp;");
    html! {
        <details>
            <summary>{ "Embed in a page" }</summary>
            <div class="embedded-panes" role="group" aria-label="Panes to show">
                { for PANES.map(choice) }
                <label><input type="checkbox" checked={*has_timeline} onchange={on_timeline} />{ "Timeline" }</label>
            </div>
            <Copyable name="HTML"
                text={format!(r#"<iframe title="Yuba" width="100%" height="{height}" src="{source}"></iframe>"#)} />
        </details>
    }
}

#[derive(Properties, PartialEq)]
struct CopyableProps {
    name: &'static str,
    text: String,
}

#[component]
fn Copyable(CopyableProps { name, text }: &CopyableProps) -> Html {
    let field = use_node_ref();
    // The text that was last copied, and whether that worked.
    let copied = use_state(|| None::<(String, bool)>);
    let onclick = {
        let (field, copied, text) = (field.clone(), copied.clone(), text.clone());
        move |_| {
            let (field, copied, text, copying) = (field.clone(), copied.clone(), text.clone(), copy(&text));
            wasm_bindgen_futures::spawn_local(async move {
                let is_copied = copying.await;
                if !is_copied {
                    field.cast::<HtmlInputElement>().map(|field| field.focus());
                }
                copied.set(Some((text, is_copied)));
            });
        }
    };
    let status = match &*copied {
        Some((last, true)) if last == text => "Copied.",
        Some((last, false)) if last == text => "The browser would not copy it. It is selected, for you to copy.",
        _ => "",
    };
    let onfocus = |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
    html! {
        <div class="copyable">
            <input ref={field} readonly=true aria-label={*name} value={text.clone()} {onfocus} />
            <button class="primary" aria-label={format!("Copy {name}")} {onclick}>{ "Copy" }</button>
            <p role="status">{ status }</p>
        </div>
    }
}
