//! A real plan as a graph and a list of changes, in the place of the workbench.

use std::rc::Rc;

use web_sys::HtmlElement;
use yew::html::Scope;
use yew::prelude::*;

use super::{ImportMessage, Purpose};
use crate::page::graph::GraphPane;
use crate::page::plan::change_list;
use crate::page::{App, Freshness, Message, Selection};
use crate::protocol::Planned;

impl App {
    pub(in crate::page) fn viewer(&self, link: &Scope<App>) -> Option<Html> {
        let (name, planned) = self.import.viewed.clone()?;
        // Another plan starts with nothing selected, folded or filtered.
        let key = Rc::as_ptr(&planned).addr();
        Some(html! {
            <>
                <><Viewer {key} {name} {planned} send={link.callback(|message: Message| message)} /></>
                { self.import_dialogs(link) }
            </>
        })
    }
}

#[derive(Properties, PartialEq)]
struct Props {
    name: String,
    planned: Rc<Planned>,
    send: Callback<Message>,
}

#[component]
fn Viewer(Props { name, planned, send }: &Props) -> Html {
    let (selection, shown, title) = (use_state(|| None::<Selection>), use_state(|| "Plan"), use_node_ref());
    use_effect_with(title.clone(), |title| _ = title.cast::<HtmlElement>().map(|title| title.focus()));
    let tab = |pane: &'static str| {
        let (is_shown, shown) = (*shown == pane, shown.setter());
        html! { <button aria-pressed={is_shown.to_string()} onclick={move |_| shown.set(pane)}>{ pane }</button> }
    };
    let on_select = {
        let (planned, selection) = (planned.clone(), selection.setter());
        move |(chosen, _)| selection.set(with_instances(&planned, chosen))
    };
    let freshness = if planned.errored { Freshness::Partial } else { Freshness::Current };
    let has_drift = planned.stack.units.iter().any(|unit| !unit.plan.drift.is_empty());
    html! {
        <>
            <header class="bar viewer">
                <h1><img src="icon.svg" alt="" />{ "Yuba" }</h1>
                <div class="guide">
                    <p ref={title} tabindex="-1">
                        <strong>{ name }</strong>{ " is shown with its sensitive values hidden, and is not saved." }
                    </p>
                </div>
                <button class="quiet show-examples"
                    onclick={send.reform(|_| Message::Import(ImportMessage::Show(Some(Purpose::Open))))}>
                    { "Open another" }
                </button>
                <button onclick={send.reform(|_| Message::Import(ImportMessage::CloseViewer))}>
                    { "Back to your project" }
                </button>
            </header>
            <nav class="pane-tabs switch" aria-label="Panes">{ for ["Graph", "Plan"].map(tab) }</nav>
            <main class="panes viewer" data-shown={*shown}>
                <GraphPane planned={Some(planned.clone())} {freshness} selection={(*selection).clone()} {on_select} />
                <section class="pane plan" aria-label="Plan" data-freshness={freshness.name()}>
                    <header><h2>{ "Plan" }</h2></header>
                    if planned.errored {
                        <p class="warning-strip" role="alert">
                            <strong>{ "Incomplete. " }</strong>{ "This plan ended in errors, which its JSON does not hold." }
                        </p>
                    }
                    <div class="listing" tabindex="0">
                        if planned.has_changes() || planned.deferred() > 0 || has_drift {
                            { change_list(planned, &selection, send) }
                        } else if !planned.errored {
                            <div class="empty"><h3>{ "No changes" }</h3><p>{ "This plan leaves everything as it is." }</p></div>
                        }
                    </div>
                </section>
            </main>
        </>
    }
}

/// The graph names a block or one of its instances, and the list of changes goes by instances.
fn with_instances(planned: &Planned, Selection { unit, address, .. }: Selection) -> Option<Selection> {
    let graph = &planned.stack.graph;
    graph.nodes.iter().filter(|node| graph.lanes[node.lane].path == unit).find_map(|node| {
        let is_whole = node.address == address;
        let all = node.instances.iter().map(|(instance, _)| instance);
        let instances: Vec<String> = all.filter(|instance| is_whole || **instance == address).cloned().collect();
        (is_whole || !instances.is_empty()).then(|| Selection {
            unit: unit.clone(),
            address: node.address.clone(),
            instances,
        })
    })
}
