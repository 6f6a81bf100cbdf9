//! A modal dialog with a title and a button that closes it.

use web_sys::HtmlDialogElement;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub(super) struct Props {
    pub name: &'static str,
    pub is_open: bool,
    pub on_close: Callback<()>,
    pub children: Html,
}

#[component]
pub(super) fn Dialog(Props { name, is_open, on_close, children }: &Props) -> Html {
    let dialog = use_node_ref();
    use_effect_with(*is_open, {
        let dialog = dialog.clone();
        move |&is_open| match dialog.cast::<HtmlDialogElement>() {
            Some(dialog) if is_open => _ = dialog.show_modal(),
            Some(dialog) => dialog.close(),
            None => {}
        }
    });
    html! {
        <dialog ref={dialog} aria-label={*name} onclose={on_close.reform(drop)}>
            if *is_open {
                <header>
                    <h2>{ *name }</h2>
                    <button class="quiet" aria-label="Close" onclick={on_close.reform(drop)}>{ "×" }</button>
                </header>
                { children.clone() }
            }
        </dialog>
    }
}
