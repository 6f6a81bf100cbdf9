//! What surrounds the panes: the top bar, the hint, dialogs, and the tabs of a narrow screen.

use yew::html::Scope;
use yew::{ContextProvider, Html, classes, html};

use super::dialog::Dialog;
use super::editor::{EditorPane, prose};
use super::graph::GraphPane;
use super::more::More;
use super::notice::Notices;
use super::packs::PacksDialog;
use super::plan::PlanPane;
use super::why::{Asking, WhyMessage};
use super::{App, Freshness, Menu, Message, PackMessage, Pane, Stage, binding, counted, hint, proposals};

pub(super) const PANES: [(Pane, &str); 3] = [(Pane::Editor, "Editor"), (Pane::Graph, "Graph"), (Pane::Plan, "Plan")];

impl App {
    pub(super) fn frame(&self, link: &Scope<App>) -> Html {
        // Building the panes is slow, so it waits until the worker has the scenario to play meanwhile.
        let is_early = self.stage == Stage::Opening && !self.planner.has_sent();
        if is_early || self.presentation.as_ref().is_some_and(|talk| talk.is_withheld) {
            return html! { <p class="starting" role="status">{ "Starting Yuba…" }</p> };
        }
        html! {
            <>
                if self.presentation.is_none() {
                    { if self.embed.is_some() { self.embed_bar(link) } else { self.bar(link) } }
                }
                { self.paused_strip(link) }
                if self.is_unsaved {
                    <p class="warning-strip" role="alert">
                        { "Not saved: this browser's storage is full or turned off. Copy your text before you leave." }
                    </p>
                }
                if let Stage::Unopened(reason) = &self.stage {
                    <main class="empty" role="alert">
                        <h2>{ "This " }{ if self.is_from_link() { "link" } else { "scenario" } }{ " cannot be opened" }</h2>
                        <p class="reason">{ reason }</p>
                        if self.embed.is_none() {
                            <p>{ "Your saved work is untouched." }</p>
                            <a href="./">{ "Open the example" }</a>
                        }
                    </main>
                    { self.notices(link) }
                } else {
                    { self.panes(link) }
                    { self.presenter(link) }
                    if self.shows_timeline() && self.presentation.is_none() {
                        { self.timeline_bar(link) }
                    }
                }
                <PacksDialog shelf={self.shelf.clone()} send={link.callback(|message: Message| message)} />
                { self.menus(link) }
                { self.import_dialogs(link) }
                { self.share_dialog(link) }
                { self.export_dialog(link) }
            </>
        }
    }

    fn bar(&self, link: &Scope<App>) -> Html {
        let can_reset = self.source.is_some() && self.stage != Stage::Opening;
        html! {
            <header class="bar">
                <h1><img src="icon.svg" alt="" />{ "Yuba" }</h1>
                { self.guide(link) }
                <button class="quiet show-examples" title="Lessons, the gallery and examples"
                    onclick={link.callback(|_| Message::ShowMenu(Some(Menu::Learn)))}>{ "Learn" }</button>
                <button class="quiet" title="Switch behaviour that OpenTofu lacks off and on"
                    disabled={matches!(self.stage, Stage::Opening | Stage::Unopened(_))}
                    onclick={link.callback(|_| Message::ShowMenu(Some(Menu::Proposals(None))))}>
                    { "Proposals " }
                    <span class="badge proposal">{ proposals::tally(&self.project.proposals) }</span>
                </button>
                { self.share_button(link) }
                <More>
                    { self.present_button(link) }
                    { self.export_button(link) }
                    { self.import_entries(link) }
                    <button title="Simulate another provider"
                        onclick={link.callback(|_| Message::Packs(PackMessage::Show(true)))}>{ "Packs" }</button>
                    <hr />
                    <button disabled={self.stage != Stage::Editing}
                        onclick={link.callback(|_| Message::StartEmpty)}
                        title="Start again with one empty file and an empty cloud">{ "Start empty" }</button>
                    <button disabled={!can_reset} onclick={link.callback(|_| Message::Reset)}
                        title="Go back to the scenario's own files, cloud and statefiles">{ "Reset" }</button>
                    { self.replaced_entries(link) }
                </More>
            </header>
        }
    }

    fn panes(&self, link: &Scope<App>) -> Html {
        let past = self.past();
        let (planned, freshness) =
            past.map_or_else(|| self.shown(), |at| (Some(at.planned.clone()), Freshness::Current));
        let errors = past.map_or_else(|| self.errors(), |at| at.errors.clone());
        let project = past.map_or(&self.project, |at| &at.project);
        let latest = past.map(|at| (at.planned.clone(), at.project.clone())).or_else(|| self.latest.clone());
        let listed = past.map(|at| at.listed.clone());
        let front = if self.pane == Pane::Lesson && self.panel_name().is_none() { Pane::Plan } else { self.pane };
        let shown = PANES.iter().find(|(pane, _)| *pane == front).map_or("Lesson", |(_, name)| name);
        let tab = |(pane, name): (Pane, &'static str)| {
            let onclick = link.callback(move |_| Message::ShowPane(pane));
            html! {
                <button aria-pressed={(pane == front).to_string()} {onclick}>
                    { name }
                    if pane == Pane::Editor && !errors.is_empty() {
                        <span class="badge error">{ counted(errors.len(), "error") }</span>
                    }
                </button>
            }
        };
        let on_select = link.callback(|(selection, place)| Message::Select(selection, place));
        html! {
            <>
                <nav class="pane-tabs switch" aria-label="Panes">
                    { for self.panel_name().map(|name| tab((Pane::Lesson, name))) }
                    { for PANES.into_iter().filter(|(pane, _)| self.shows(*pane)).map(tab) }
                </nav>
                <div class="workbench">
                    { self.lesson_panel(link) }
                    <main class="panes" data-shown={shown} data-embed={self.embedded_panes()}>
                        <EditorPane
                            help={self.help.clone()}
                            project={project.clone()}
                            is_read_only={past.is_some()}
                            open_file={self.open_file.clone()}
                            latest={latest.clone()}
                            reveal={self.reveal.clone()}
                            lit={self.or_edited_lines(self.lit_places())}
                            on_cursor={link.callback(|(path, offset)| Message::Why(WhyMessage::Cursor(path, offset)))}
                            is_opening={self.stage == Stage::Opening}
                            send={link.callback(|message: Message| message)}
                        />
                        if self.is_veiled() {
                            { self.veiled_graph() }
                        } else {
                            <GraphPane lit={self.lit()} is_past={past.is_some()} overlay={past.and_then(|at| at.overlay.clone())}
                                planned={planned.clone()} {freshness} selection={self.selected()} {on_select} />
                        }
                        <ContextProvider<Asking> context={self.asking(link)}>
                            <PlanPane
                                planned={listed.clone().or(planned)}
                                latest={listed.or(latest.map(|(planned, _)| planned))}
                                compared={self.compared()}
                                pin_label={self.pin.label.clone()}
                                veil={self.veil(link)}
                                is_past={past.is_some()}
                                {freshness}
                                errors={errors.clone()}
                                failure={self.failure.clone().filter(|_| past.is_none())}
                                selection={self.selected()}
                                upstream={project.upstream}
                                can_apply={self.can_apply() && past.is_none() && !self.is_veiled()}
                                is_applying={self.stage == Stage::Applying}
                                send={link.callback(|message: Message| message)}
                            />
                        </ContextProvider<Asking>>
                        { self.notices(link) }
                    </main>
                </div>
                { self.why_panel(link) }
            </>
        }
    }

    /// The next thing to try in the example, or any other scenario's description.
    fn guide(&self, link: &Scope<App>) -> Html {
        if let Some(guide) = self.lesson_guide() {
            return guide;
        }
        if !self.is_example() || hint::next_range(&self.project).is_none() {
            let (title, text) = self.project.titled();
            let title = title.map(|title| html! { <strong>{ prose(title) }{ " " }</strong> });
            return html! { <div class="guide"><p>{ title }{ prose(text) }</p></div> };
        }
        let (planned, freshness) = self.shown();
        let has_changes = planned.as_ref().is_some_and(|planned| planned.has_changes());
        let intact = planned.filter(|planned| {
            let is_good = matches!(freshness, Freshness::Current | Freshness::Pending);
            is_good && planned.states.len() == 3 && planned.orphans.is_empty()
        });
        let question = "What would a new range for the network replace?";
        let (headline, text) = match intact {
            _ if self.past().is_some() => ("An earlier moment. ", "Choose Now on the timeline to return to your work."),
            Some(planned) if planned.stack.comparison.is_some() => {
                ("Each statefile planned alone. ", "Choose Planned to see what today's tools leave out.")
            }
            Some(planned) if planned.stack.graph.edges.iter().any(|edge| edge.is_unknown) => {
                ("One plan for all three statefiles. ", "Dashed edges are unknown until you apply.")
            }
            Some(planned) if !has_changes && planned.states.iter().all(|state| state.serial > 0) => {
                ("Three statefiles, all applied. ", question)
            }
            _ => ("", question),
        };
        html! {
            <div class="guide">
                <p><strong>{ headline }</strong>{ text }</p>
                <button class={classes!((!has_changes).then_some("primary"))}
                    onclick={link.callback(|_| Message::FollowHint)}>{ "Change the range" }</button>
            </div>
        }
    }

    fn notices(&self, link: &Scope<App>) -> Html {
        let send = link.callback(|message: Message| message);
        html! { <Notices notice={self.notice.clone()} can_undo={self.undo.is_some()} {send} /> }
    }

    fn menus(&self, link: &Scope<App>) -> Html {
        let on_close = link.callback(|()| Message::ShowMenu(None));
        let send = link.callback(|message: Message| message);
        let wanted = if let Some(Menu::Proposals(wanted)) = self.menu { Some(wanted) } else { None };
        html! {
            <>
                <Dialog name="Learn" is_open={self.menu == Some(Menu::Learn)} on_close={on_close.clone()}>
                    { self.course_list(link) }
                </Dialog>
                <Dialog name="Values for this apply" is_open={self.menu == Some(Menu::Bindings)}
                    on_close={on_close.clone()}>
                    { for self.last_good.iter().map(|planned| binding::form(planned, &self.bindings, &send)) }
                </Dialog>
                <Dialog name="Proposals" is_open={wanted.is_some()} {on_close}>
                    { proposals::switches(&self.project.proposals, wanted.flatten(), &send) }
                </Dialog>
            </>
        }
    }
}
