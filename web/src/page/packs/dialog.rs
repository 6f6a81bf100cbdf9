//! The dialog in which packs are added, listed and removed.

use std::rc::Rc;

use yew::prelude::*;

use super::{PackMessage, Shelf};
use crate::page::dialog::Dialog;
use crate::page::editor::problem;
use crate::page::import::Listing;
use crate::page::{Message, counted};
use crate::protocol::OwnPack;

#[derive(Properties, PartialEq)]
pub(in crate::page) struct Props {
    pub shelf: Shelf,
    pub send: Callback<Message>,
}

#[component]
pub(in crate::page) fn PacksDialog(Props { shelf, send }: &Props) -> Html {
    let on_close = send.reform(|()| Message::Packs(PackMessage::Show(false)));
    html! { <Dialog name="Packs" is_open={shelf.is_open} {on_close}>{ content(shelf, send) }</Dialog> }
}

fn content(shelf: &Shelf, send: &Callback<Message>) -> Html {
    let onchange = send
        .reform(|event: Event| Message::Packs(PackMessage::Offered(Listing::chosen(&event.target_unchecked_into()))));
    html! {
        <>
            <p>
                { "A pack is what the simulation knows of a provider. Those for aws, random, null, local, tls and " }
                { "time are built in. For any other, or another version, run " }
                <code>{ "yuba provider capture NAME" }</code>{ " and add its folder from " }
                <code>{ ".yuba/packs" }</code>{ "." }
            </p>
            <div class="drop-zone">
                <p>{ "Drop a pack's folder or its files here" }</p>
                <label>
                    { "Choose a folder" }<input type="file" webkitdirectory=true onchange={onchange.clone()} />
                </label>
                <label>{ "Choose files" }<input type="file" accept=".pack" multiple=true {onchange} /></label>
            </div>
            <div class="outcome" aria-live="polite">
                if shelf.is_checking {
                    <p>{ "Checking…" }</p>
                } else if let Some(outcome) = &shelf.outcome {
                    <p class={classes!(outcome.is_error.then_some("error"))}>{ &outcome.text }</p>
                    <ul class="problems">{ for outcome.problems.iter().map(|each| problem(each, None)) }</ul>
                }
            </div>
            if !shelf.packs.is_empty() {
                <ul class="rows" aria-label="Your packs">{ for shelf.packs.iter().map(|pack| row(pack, send)) }</ul>
            }
            <p class="aside">{ "Your packs stay in this browser, and take the place of built-in ones." }</p>
        </>
    }
}

fn row(pack: &Rc<OwnPack>, send: &Callback<Message>) -> Html {
    let kilobytes = pack.files.iter().map(|(_, bytes)| bytes.len()).sum::<usize>().div_ceil(1000);
    let name = pack.name.clone();
    html! {
        <li key={pack.name.clone()}>
            <p>
                <code>{ &pack.name }</code>{ " " }
                <small>{ format!("{}, {}, {kilobytes} kB", pack.version, counted(pack.types, "type")) }</small>
            </p>
            <button class="danger" aria-label={format!("Remove {name}")}
                onclick={send.reform(move |_| Message::Packs(PackMessage::Remove(name.clone())))}>{ "Remove" }</button>
        </li>
    }
}
