//! The lines of a diff, in which each unknown, replacement and redaction is a button that asks why.

use std::collections::BTreeSet;
use std::rc::Rc;

use yew::prelude::*;
use yuba_report::text::{Line, Style};
use yuba_report::view::why::Direction;

use super::WhyMessage;
use crate::page::listing::{listing_of, pieces, span};

/// Given to all of the Plan pane.
#[derive(Clone, PartialEq)]
pub(in crate::page) struct Asking {
    /// The `UNIT:NAME` of each hop on show.
    pub lit: Rc<BTreeSet<String>>,
    pub send: Callback<WhyMessage>,
}

#[derive(Clone, PartialEq)]
struct Unit(String);

#[derive(Properties, PartialEq)]
pub(in crate::page) struct InUnitProps {
    pub path: String,
    pub children: Html,
}

/// Tells the cards inside it which unit they belong to.
#[component]
pub(in crate::page) fn InUnit(InUnitProps { path, children }: &InUnitProps) -> Html {
    html! { <ContextProvider<Unit> context={Unit(path.clone())}>{ children }</ContextProvider<Unit>> }
}

/// `UNIT:ADDRESS`, where there is a unit and somebody to ask.
#[hook]
pub(in crate::page) fn use_subject(address: Option<String>) -> Option<(String, Asking)> {
    let (unit, asking) = (use_context::<Unit>(), use_context::<Asking>());
    unit.zip(address).map(|(Unit(unit), address)| format!("{unit}:{address}")).zip(asking)
}

impl Asking {
    pub fn why(&self, subject: String) -> Callback<MouseEvent> {
        self.send.reform(move |_| WhyMessage::Ask(Direction::Causes, subject.clone()))
    }
}

/// `owner` is the instance that the lines are about, or `output`.
pub(in crate::page) fn lines(lines: &[Line], owner: &str) -> Html {
    html! { <Lines lines={lines.to_vec()} owner={owner.to_owned()} /> }
}

#[derive(Properties, PartialEq)]
struct LinesProps {
    lines: Vec<Line>,
    owner: String,
}

#[component]
fn Lines(LinesProps { lines, owner }: &LinesProps) -> Html {
    let owner = use_subject(Some(owner.clone()));
    let line = |line: &Line| {
        let asked = owner.as_ref().zip(line.subject.as_ref());
        let asked = asked.map(|((owner, asking), name)| (format!("{owner}.{name}"), asking));
        let is_lit = asked.as_ref().is_some_and(|(subject, asking)| {
            let inner = asking.lit.range(subject.clone()..).map_while(|lit| lit.strip_prefix(subject));
            inner.into_iter().any(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        });
        // A plain update has only its arrow to click.
        let is_plain = !line.pieces.iter().any(|(style, _)| is_question(*style));
        let piece = |style: Style, text: &str| match &asked {
            Some((subject, asking)) if is_question(style) || (is_plain && text == " -> ") => {
                let word = text.trim();
                let (before, after) = text.split_once(word).unwrap_or_default();
                html! {
                    <>
                        { before }
                        <button class={classes!("ask", style.name())} title="Why?" data-keeps-focus=""
                            onclick={asking.why(subject.clone())}>{ word }</button>
                        { after }
                    </>
                }
            }
            _ => span(style, text),
        };
        html! { <div class={classes!(is_lit.then_some("lit"))}>{ pieces(line, piece) }</div> }
    };
    listing_of(lines, line)
}

fn is_question(style: Style) -> bool {
    matches!(style, Style::Unknown | Style::Sensitive | Style::WriteOnly | Style::Alert)
}
