//! `?embed=graph,plan`: only those panes, under a slim bar, for an iframe in someone else's page.

use gloo::utils::window;
use web_sys::UrlSearchParams;
use yew::html::Scope;
use yew::{Html, html};

use super::editor::prose;
use super::frame::PANES;
use super::{App, Message, Notice, Pane, Stage};

pub(super) struct Embed {
    /// Never empty.
    panes: Vec<Pane>,
    has_timeline: bool,
    /// A word in the list that names nothing.
    misnamed: Option<String>,
    /// The last of them that was at the front, where there is room for only one.
    front: Pane,
}

/// What asks for these panes, without the `?`.
pub(super) fn query(panes: &[Pane], has_timeline: bool) -> String {
    format!("embed={}{}", names(panes).join(","), if has_timeline { ",timeline" } else { "" })
}

fn names(panes: &[Pane]) -> Vec<String> {
    PANES.iter().filter(|(pane, _)| panes.contains(pane)).map(|(_, name)| name.to_ascii_lowercase()).collect()
}

impl Embed {
    pub fn from_address_bar() -> Option<Embed> {
        let query = window().location().search().and_then(|query| UrlSearchParams::new_with_str(&query));
        let list = query.ok()?.get("embed")?;
        let (mut panes, mut has_timeline, mut misnamed) = (Vec::new(), false, None);
        for word in list.split(',').map(str::trim).filter(|word| !word.is_empty()) {
            match PANES.iter().find(|(_, name)| name.eq_ignore_ascii_case(word)) {
                Some((pane, _)) => panes.push(*pane),
                None if word.eq_ignore_ascii_case("timeline") => has_timeline = true,
                None => misnamed = Some(word.to_owned()),
            }
        }
        if panes.is_empty() {
            panes = vec![Pane::Graph, Pane::Editor, Pane::Plan];
        }
        Some(Embed { front: panes[0], panes, has_timeline, misnamed })
    }
}

impl App {
    pub(super) fn start_embedded(&mut self) {
        let Some(embed) = &self.embed else { return };
        self.pane = embed.panes[0];
        if let Some(word) = &embed.misnamed {
            let text = format!("There is no pane \"{word}\" to embed. There are editor, graph, plan and timeline.");
            self.notice = Some(Notice::error(text, Vec::new()));
        }
    }

    pub(super) fn shows(&self, pane: Pane) -> bool {
        self.embed.as_ref().is_none_or(|embed| embed.panes.contains(&pane))
    }

    pub(super) fn shows_timeline(&self) -> bool {
        self.embed.as_ref().is_none_or(|embed| embed.has_timeline)
    }

    /// For embed.css, which lays them out.
    pub(super) fn embedded_panes(&self) -> Option<String> {
        self.embed.as_ref().map(|embed| names(&embed.panes).join(" "))
    }

    /// After every message, since going to a place in the code brings the editor to the front.
    pub(super) fn keep_front_embedded(&mut self) {
        if let Some(embed) = &mut self.embed {
            embed.front = if embed.panes.contains(&self.pane) { self.pane } else { embed.front };
            self.pane = embed.front;
        }
    }

    pub(super) fn embed_bar(&self, link: &Scope<App>) -> Html {
        let current = self.link().and_then(Result::ok).map(|link| link.address());
        // The reader's edits go along. Until their link is made, there is nothing right to open.
        let is_unlinkable = matches!(self.stage, Stage::Unopened(_)) || matches!(self.link(), Some(Err(_)));
        html! {
            <header class="embed-bar">
                <h1><img src="icon.svg" alt="" />{ "Yuba" }</h1>
                <p>{ prose(self.project.description.trim()) }</p>
                if !matches!(self.stage, Stage::Unopened(_)) {
                    <button class="quiet" disabled={self.stage == Stage::Opening}
                        onclick={link.callback(|_| Message::Reset)}>{ "Reset" }</button>
                }
                if !is_unlinkable {
                    <a href={current} target="_blank" rel="noopener">{ "Open in Yuba" }</a>
                }
            </header>
        }
    }
}
