//! The panel beside the panes: the text, the prediction, the goals, hints and the solution.

use yew::html::Scope;
use yew::prelude::*;

use super::text::paragraphs;
use super::{LessonMessage, prediction};
use crate::page::editor::prose;
use crate::page::{App, Menu, Message, Pane, Stage};
use crate::protocol::{Exercise, SolutionView};

type Send = Callback<LessonMessage>;

impl App {
    pub(in crate::page) fn lesson_panel(&self, link: &Scope<App>) -> Html {
        let (Some(brief), Some(name)) = (self.brief(), self.panel_name()) else { return Html::default() };
        let (send, is_folded) = (link.callback(Message::Lesson), self.lesson.is_folded);
        let place = self.place_in_course();
        let next = place.as_ref().and_then(|place| place.next);
        let is_finished = brief.lesson.is_some() && self.is_solved();
        let is_stack = self.shown().0.is_some_and(|planned| planned.stack.units.len() > 1);
        let class = classes!("pane", "lesson", is_folded.then_some("folded"), is_stack.then_some("of-stack"));
        html! {
            <aside {class} aria-label={name}>
                <header>
                    <small>{ place.as_ref().map_or(name, |place| &place.caption) }</small>
                    <button class="quiet fold" aria-expanded={(!is_folded).to_string()}
                        aria-label={format!("{name} panel")}
                        title={if is_folded { "Show the panel" } else { "Fold the panel away" }}
                        onclick={send.reform(move |_| LessonMessage::Fold(!is_folded))}>
                        { if is_folded { format!("{name} ›") } else { "‹".into() } }
                    </button>
                </header>
                <div class="reading" tabindex="0" key={self.lesson.attempt}>
                    <h2>{ prose(brief.title.as_deref().unwrap_or(name)) }</h2>
                    { paragraphs(&brief.prose) }
                    { for self.prediction().map(|it| prediction::section(it, &self.lesson.progress, &send)) }
                    if let Some(exercise) = brief.lesson.as_ref().filter(|_| !self.is_predicting()) {
                        { self.goals(exercise) }
                        { self.hints(exercise, &send) }
                        { for exercise.solution.iter().map(|it| solution(it, self.stage == Stage::Editing, &send)) }
                    }
                </div>
                <footer>
                    <button class="quiet" disabled={self.stage == Stage::Opening}
                        onclick={send.reform(|_| LessonMessage::StartAgain)}>{ "Start again" }</button>
                    if let Some(next) = next {
                        <a class={classes!("next", is_finished.then_some("primary"))} href={next.address.clone()}
                            target={self.is_unsaved.then_some("_blank")} title={next.title.clone()}>
                            { if brief.lesson.is_some() { "Next lesson" } else { "Next" } }
                        </a>
                    } else {
                        <button onclick={link.callback(|_| Message::ShowMenu(Some(Menu::Learn)))}>
                            { "All lessons" }
                        </button>
                    }
                </footer>
            </aside>
        }
    }

    /// For the top bar, where it shows even while the panel is folded away or scrolled.
    pub(in crate::page) fn lesson_guide(&self) -> Option<Html> {
        let brief = self.brief()?;
        let met = self.verdicts().iter().filter(|verdict| verdict.is_met).count();
        let tally = brief.lesson.as_ref().map(|exercise| match () {
            () if self.is_predicting() => "Predict first".into(),
            () if self.is_solved() => "Solved".into(),
            () => format!("Goals met: {met} of {}", exercise.goals.len()),
        });
        Some(html! {
            <div class="guide">
                <p><strong>{ prose(brief.title.as_deref().unwrap_or_default()) }</strong></p>
                if let Some(tally) = tally {
                    <span class={classes!("badge", "tally", self.is_solved().then_some("create"))} role="status">
                        { tally }
                    </span>
                }
            </div>
        })
    }

    /// Stands in for the graph, whose colours would give the answer away.
    pub(in crate::page) fn veiled_graph(&self) -> Html {
        html! {
            <section class="pane graph" aria-label="Graph">
                <header><h2>{ "Graph" }</h2></header>
                <div class="empty"><p>{ "The graph appears with the plan." }</p></div>
            </section>
        }
    }

    /// Stands in for the list of changes.
    pub(in crate::page) fn veil(&self, link: &Scope<App>) -> Option<Html> {
        let onclick =
            link.batch_callback(|_| vec![Message::Lesson(LessonMessage::Fold(false)), Message::ShowPane(Pane::Lesson)]);
        self.is_veiled().then(|| html! {
            <div class="empty veil">
                <h3>{ "Predict first" }</h3>
                <p>
                    { "Read the code, and look at State and Cloud. Then pick an action for each address in the lesson." }
                </p>
                <button {onclick}>{ "Go to the lesson" }</button>
            </div>
        })
    }

    fn goals(&self, exercise: &Exercise) -> Html {
        let goal = |(index, name): (usize, &String)| {
            let verdict = self.verdicts().get(index);
            let is_met = verdict.is_some_and(|verdict| verdict.is_met);
            html! {
                <li class="check" data-met={is_met.to_string()}>
                    <span class={classes!("mark", is_met.then_some("create"))} role="img"
                        aria-label={if is_met { "Met" } else { "Not met" }}>{ if is_met { "✓" } else { "" } }</span>
                    <div>
                        { prose(name) }
                        if let Some(verdict) = verdict.filter(|_| !is_met) {
                            <p>{ prose(&verdict.message) }</p>
                        }
                    </div>
                </li>
            }
        };
        let is_broken = self.latest.as_ref().is_some_and(|(planned, _)| planned.errored && !planned.is_locked_out());
        html! {
            <section aria-label="Goals">
                <h3>{ "Goals" }</h3>
                if is_broken && !self.is_solved() {
                    <p class="outcome-note warning">{ "The plan has errors. They are listed under Plan." }</p>
                }
                <ul>{ for exercise.goals.iter().enumerate().map(goal) }</ul>
                if self.is_solved() {
                    <p class="outcome-note create">{ "Every goal is met." }</p>
                }
            </section>
        }
    }

    fn hints(&self, Exercise { hints, .. }: &Exercise, send: &Send) -> Html {
        let shown = self.lesson.progress.hints.min(hints.len());
        html! {
            if !hints.is_empty() {
                <section aria-label="Hints">
                    <div class="hints" aria-live="polite">
                        { for hints[..shown].iter().map(|hint| paragraphs(hint)) }
                    </div>
                    if shown < hints.len() {
                        <button onclick={send.reform(|_| LessonMessage::NextHint)}>
                            { format!("Show hint {} of {}", shown + 1, hints.len()) }
                        </button>
                    }
                </section>
            }
        }
    }
}

fn solution(SolutionView { explanation, steps }: &SolutionView, can_load: bool, send: &Send) -> Html {
    let step = |(heading, text): &(String, String)| {
        html! {
            <figure>
                <figcaption><code>{ heading }</code></figcaption>
                if !text.trim().is_empty() {
                    <pre tabindex="0"><code>{ text.trim_end() }</code></pre>
                }
            </figure>
        }
    };
    html! {
        <details class="solution">
            <summary>{ "Solution" }</summary>
            { paragraphs(explanation) }
            <button disabled={!can_load} title="Takes the place of your work. Undo brings that back."
                onclick={send.reform(|_| LessonMessage::LoadSolution)}>{ "Load the solution" }</button>
            { for steps.iter().map(step) }
        </details>
    }
}
