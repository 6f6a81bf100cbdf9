//! Says who holds a statefile's lock, and offers to remove it by force.

use web_sys::HtmlInputElement;
use yew::prelude::*;
use yuba_sim::Lock;

use crate::page::Message;
use crate::page::dialog::Dialog;
use crate::protocol::{CloudEdit, HeldLock};

#[derive(Properties, PartialEq)]
pub(super) struct Props {
    pub held: HeldLock,
    pub is_past: bool,
    pub send: Callback<Message>,
}

#[component]
pub(super) fn Locked(Props { held, is_past, send }: &Props) -> Html {
    let (is_asking, is_wrong, field) = (use_state(|| false), use_state(|| false), use_node_ref());
    let HeldLock { unit, store, lock: Lock { id, who, operation, created }, .. } = held;
    let ask = {
        let (is_asking, is_wrong) = (is_asking.setter(), is_wrong.setter());
        Callback::from(move |is_open: bool| {
            is_asking.set(is_open);
            is_wrong.set(false);
        })
    };
    let onsubmit = {
        let (held, field, ask, is_wrong, send) =
            (held.clone(), field.clone(), ask.clone(), is_wrong.setter(), send.clone());
        move |event: SubmitEvent| {
            event.prevent_default();
            let HeldLock { unit, place, lock, .. } = held.clone();
            if field.cast::<HtmlInputElement>().is_none_or(|field| field.value().trim() != lock.id) {
                return is_wrong.set(true);
            }
            ask.emit(false);
            send.emit(Message::EditCloud { place, edit: CloudEdit::ForceUnlock { unit, id: lock.id } });
        }
    };
    let facts = [("Held by", who), ("Operation", operation), ("Since", created), ("Store", store), ("Lock id", id)];
    let facts = (unit != ".").then_some(("Unit", unit)).into_iter().chain(facts);
    let facts = facts.map(|(name, value)| html! { <><dt>{ name }</dt><dd><code>{ value }</code></dd></> });
    let facts = html! { <dl>{ for facts }</dl> };
    html! {
        <div class="lock">
            <header>
                <h3>{ "The state is locked" }</h3>
                <button disabled={*is_past} onclick={ask.reform(|_| true)}>{ "Force unlock" }</button>
            </header>
            <p>{ "Plan and apply are refused until the lock is released, so that two runs never write at once." }</p>
            { facts.clone() }
            <Dialog name="Force unlock" is_open={*is_asking} on_close={ask.reform(|()| false)}>
                <p>
                    <strong>{ "Ask the holder first. " }</strong>
                    { "Removing the lock does not stop their run. If it is still going, two runs can write this " }
                    { "state, and objects that one of them made can be lost from it." }
                </p>
                { facts }
                <form {onsubmit}>
                    <label>
                        { "To confirm, enter the lock id" }
                        <input ref={field} autofocus=true aria-invalid={is_wrong.to_string()} autocapitalize="off"
                            autocomplete="off" spellcheck="false" />
                    </label>
                    <button class="danger">{ "Remove the lock" }</button>
                    if *is_wrong {
                        <p class="error" role="alert">{ "That is not the id of this lock. The lock stays." }</p>
                    }
                </form>
            </Dialog>
        </div>
    }
}
