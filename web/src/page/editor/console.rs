//! A console for expressions, evaluated among the planned values of one unit. Nothing typed here is saved.

use std::rc::Rc;

use web_sys::{Element, HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;
use yuba_assist::{Evaluated, Shown};

use super::drawer::problem;
use super::help::Help;
use crate::page::unit_name;
use crate::protocol::{Answer, Planned, Question};

const MOST_ENTRIES: usize = 100;

#[derive(Properties, PartialEq)]
pub(super) struct Props {
    pub planned: Rc<Planned>,
    pub open_file: Option<String>,
    pub help: Help,
}

pub(super) struct Entry {
    unit: String,
    text: String,
    outcome: Result<Evaluated, String>,
}

pub(super) enum Step {
    Choose(String),
    Submit,
    Answered(Entry),
    /// To an earlier expression, or back toward the newest.
    Recall {
        is_earlier: bool,
    },
    Clear,
}

#[derive(Default)]
pub(super) struct Console {
    chosen: Option<String>,
    entries: Vec<Entry>,
    history: Vec<String>,
    /// The index in the history of what the field shows.
    recalled: usize,
    unanswered: usize,
    has_news: bool,
    input: NodeRef,
    log: NodeRef,
}

impl Console {
    /// The chosen one, or else that of the open file, or else the first.
    fn unit<'a>(&self, props: &'a Props) -> &'a str {
        let paths = || props.planned.stack.units.iter().map(|unit| unit.path.as_str());
        let folder = props.open_file.as_deref().map(|path| crate::project::split(path).0);
        let find = |wanted: Option<&str>| paths().find(|path| Some(*path) == wanted);
        find(self.chosen.as_deref()).or(find(folder)).or(paths().next()).unwrap_or(".")
    }
}

impl Component for Console {
    type Message = Step;
    type Properties = Props;

    fn create(_: &Context<Console>) -> Console {
        Console::default()
    }

    fn update(&mut self, context: &Context<Console>, step: Step) -> bool {
        let Some(input) = self.input.cast::<HtmlInputElement>() else { return false };
        match step {
            Step::Choose(unit) => self.chosen = Some(unit),
            Step::Submit if input.value().trim().is_empty() => {}
            Step::Submit => {
                let (unit, text) = (self.unit(context.props()).to_owned(), input.value());
                input.set_value("");
                self.history.retain(|earlier| *earlier != text);
                self.history.push(text.clone());
                (self.recalled, self.unanswered) = (self.history.len(), self.unanswered + 1);
                let help = context.props().help.clone();
                context.link().send_future(async move {
                    let outcome = match help.ask(Question::Evaluate { unit: unit.clone(), text: text.clone() }).await {
                        Ok(Answer::Evaluated(evaluated)) => Ok(evaluated),
                        Ok(_) => Err("The evaluator answered another question.".into()),
                        Err(reason) => Err(reason),
                    };
                    Step::Answered(Entry { unit, text, outcome })
                });
            }
            Step::Answered(entry) => {
                self.entries.push(entry);
                self.entries.drain(..self.entries.len().saturating_sub(MOST_ENTRIES));
                (self.unanswered, self.has_news) = (self.unanswered - 1, true);
            }
            Step::Recall { is_earlier } => {
                let next = if is_earlier { self.recalled.saturating_sub(1) } else { self.recalled + 1 };
                if next <= self.history.len() {
                    self.recalled = next;
                    input.set_value(self.history.get(next).map_or("", String::as_str));
                }
            }
            Step::Clear => {
                self.entries.clear();
                input.focus().ok();
            }
        }
        true
    }

    fn view(&self, context: &Context<Console>) -> Html {
        let (link, units, unit) = (context.link(), &context.props().planned.stack.units, self.unit(context.props()));
        let onsubmit = link.callback(|event: SubmitEvent| {
            event.prevent_default();
            Step::Submit
        });
        let onkeydown = link.batch_callback(|event: KeyboardEvent| {
            let is_earlier = event.key() == "ArrowUp";
            (is_earlier || event.key() == "ArrowDown").then(|| {
                event.prevent_default();
                Step::Recall { is_earlier }
            })
        });
        let onchange =
            link.callback(|event: Event| Step::Choose(event.target_unchecked_into::<HtmlSelectElement>().value()));
        let option =
            |path: &str| html! { <option value={path.to_owned()} selected={path == unit}>{ unit_name(path) }</option> };
        html! {
            <details class="console">
                <summary>
                    { "Console" }
                    <span class="tally">{ if self.unanswered > 0 { "Evaluating…" } else { "" } }</span>
                </summary>
                <div role="log" aria-label="Console answers" ref={self.log.clone()}
                    tabindex={(!self.entries.is_empty()).then_some("0")}>
                    { for self.entries.iter().map(|each| entry(each, units.len() > 1)) }
                </div>
                <form {onsubmit}>
                    if units.len() > 1 {
                        <select aria-label="Console unit" {onchange}>{ for units.iter().map(|it| option(&it.path)) }</select>
                    }
                    <input ref={self.input.clone()} aria-label="Expression" {onkeydown} enterkeyhint="go"
                        placeholder="An expression, then Enter" autocapitalize="off" autocomplete="off" spellcheck="false" />
                    if !self.entries.is_empty() {
                        <button class="quiet" type="button" onclick={link.callback(|_| Step::Clear)}>{ "Clear" }</button>
                    }
                </form>
            </details>
        }
    }

    fn rendered(&mut self, _: &Context<Console>, _: bool) {
        if let Some(log) = self.log.cast::<Element>().filter(|_| std::mem::take(&mut self.has_news)) {
            // The drawer scrolls too, or the answer would push the field out of sight.
            for scrolled in log.closest(".drawer").ok().flatten().into_iter().chain([log]) {
                scrolled.set_scroll_top(scrolled.scroll_height());
            }
        }
    }
}

fn entry(Entry { unit, text, outcome }: &Entry, names_unit: bool) -> Html {
    let waiting = |origins: &[String]| match origins {
        [] => None,
        [only] if only == text.trim() => Some(" · gets its value at apply".into()),
        _ => Some(format!(" · waits for {}", origins.join(", "))),
    };
    let answer = match outcome {
        Ok(Ok(Shown { text, ty, origins, is_stale })) => html! {
            <>
                <pre>{ text }</pre>
                <small>
                    { ty }
                    { for waiting(origins) }
                    { for is_stale.then_some(" · from the last good plan") }
                </small>
            </>
        },
        Ok(Err(problems)) => html! { <ul class="problems">{ for problems.iter().map(|it| problem(it, None)) }</ul> },
        Err(reason) => html! { <ul class="problems"><li class="error">{ reason }</li></ul> },
    };
    let prompt = format!("{}> {text}", if names_unit { unit_name(unit) } else { "" });
    html! { <div class="exchange"><code>{ prompt }</code>{ answer }</div> }
}
