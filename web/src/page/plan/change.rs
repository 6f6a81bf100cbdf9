//! One change's card: what proposals did to it, then its diff.

use std::rc::Rc;

use yew::prelude::*;
use yuba_report::text::{Fold, change_lines, symbol};
use yuba_report::view::{Action, ChangeView, Field, NoteView, Shape, VerdictView};

use super::card::Card;
use super::{policy, secrets};
use crate::page::editor::prose;
use crate::page::{action_name, proposals, why};

/// So few are not worth hiding.
const MAX_MINOR_ATTRIBUTES: usize = 3;
/// What tells which object a destroy is about.
const IDENTIFYING: [&str; 4] = ["id", "identifier", "name", "tags"];

/// Whether the object stays as it is, and is listed only for what a proposal says of it.
pub(super) fn is_kept(change: &ChangeView) -> bool {
    change.action == Action::NoOp && !change.notes.is_empty() && change.remarks.is_empty() && !change.is_import
}

pub(super) fn notes(notes: &[NoteView]) -> Html {
    let note = |note: &NoteView| html! { <li>{ proposals::label(note.proposal) }<p>{ prose(&note.text) }</p></li> };
    html! {
        if !notes.is_empty() {
            <ul class="notes">{ for notes.iter().map(note) }</ul>
        }
    }
}

pub(super) fn card(
    change: &ChangeView,
    verdicts: Vec<VerdictView>,
    is_deferred: bool,
    starts_open: bool,
    is_selected: bool,
) -> Html {
    let (shown, verdict) = (Rc::new(change.clone()), policy::worst(&verdicts));
    let (tone, symbol) =
        if is_deferred { ("deferred", "") } else { (action_name(change.action), symbol(change.action)) };
    html! {
        <Card key={format!("{} {}", change.address, change.headline)} {tone}
            {symbol} is_change=true title={change.address.clone()} remark={change.headline.clone()}
            is_guess={change.is_guess} {verdict} {starts_open} {is_selected}
            body={move |()| html! { <>{ policy::list(&verdicts, false) }<ChangeDiff change={shown.clone()} /></> }} />
    }
}

#[derive(Properties, PartialEq)]
struct DiffProps {
    change: Rc<ChangeView>,
}

/// Starts without the dozens of attributes that a provider fills in by itself, or that a destroy removes,
/// which would bury the cause.
#[component]
fn ChangeDiff(DiffProps { change }: &DiffProps) -> Html {
    let is_whole = use_state(|| false);
    let mut shown = ChangeView::clone(change);
    let notes = notes(&std::mem::take(&mut shown.notes));
    if is_kept(change) {
        return notes;
    }
    let mut hidden = 0;
    let (is_minor, kind): (fn(&Field) -> bool, _) = match change.action {
        Action::Delete => (|field| !IDENTIFYING.contains(&field.name.as_str()), "that go with it"),
        _ => (is_left_to_provider, "that the provider decides"),
    };
    if let Shape::Block(fields) = &mut shown.diff.shape
        && !*is_whole
        && fields.iter().filter(|field| is_minor(field)).count() > MAX_MINOR_ATTRIBUTES
    {
        hidden = fields.extract_if(.., |field| is_minor(field)).count();
    }
    let lines = change_lines(&shown, if *is_whole { Fold::Nothing } else { Fold::Unchanged });
    html! {
        <>
            { notes }
            // The first line says what the card's title says.
            { why::lines(lines.get(1..).unwrap_or_default(), &change.address) }
            if hidden > 0 {
                <button class="link rest" onclick={move |_| is_whole.set(true)}>
                    { format!("Show all, with {hidden} more {kind}") }
                </button>
            }
            { secrets::key(&lines, &[]) }
        </>
    }
}

fn is_left_to_provider(Field { name, diff, .. }: &Field) -> bool {
    let after = if let Shape::Swap { after, .. } = &diff.shape { after } else { diff };
    matches!(&after.shape, Shape::Unknown { causes } if causes.is_empty()) && !diff.forces_replacement && name != "id"
}
