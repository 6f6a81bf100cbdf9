//! What the page says about the last thing that was done. It takes room from the panes, and so covers nothing.

use gloo::utils::document;
use yew::prelude::*;

use super::editor::problem;
use super::{Message, Notice};

#[derive(Properties, PartialEq)]
pub(super) struct Props {
    pub notice: Option<Notice>,
    pub can_undo: bool,
    pub send: Callback<Message>,
}

#[component]
pub(super) fn Notices(Props { notice, can_undo, send }: &Props) -> Html {
    use_effect_with(notice.clone(), |_| _ = keep_form_in_view());
    html! {
        <div class="notices" role="status">
            if let Some(notice) = notice {
                <div class={classes!("notice", notice.is_error.then_some("error"))}>
                    <p>{ &notice.text }</p>
                    if *can_undo {
                        <button onclick={send.reform(|_| Message::Undo)}>{ "Undo" }</button>
                    }
                    <button class="quiet" aria-label="Dismiss"
                        onclick={send.reform(|_| Message::Dismiss)}>{ "×" }</button>
                    if !notice.problems.is_empty() {
                        <ul class="problems">{ for notice.problems.iter().map(|each| problem(each, Some(send))) }</ul>
                    }
                </div>
            }
        </div>
    }
}

/// The pane has just become shorter, which may hide the very form that the notice answers.
fn keep_form_in_view() -> Option<()> {
    let form = document().active_element()?.closest("form").ok()??;
    let listing = form.closest(".listing").ok()??;
    if form.get_bounding_client_rect().bottom() > listing.get_bounding_client_rect().bottom() {
        form.scroll_into_view_with_bool(false);
    }
    Some(())
}
