//! The top bar's menu of things that are needed only now and then.

use web_sys::HtmlElement;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub(super) struct Props {
    /// Buttons and links, with an `<hr>` between groups.
    pub children: Html,
}

/// A popover, so the browser puts it next in the order of Tab, closes it on Escape, and gives the focus back.
#[component]
pub(super) fn More(Props { children }: &Props) -> Html {
    let menu = use_node_ref();
    let onclick = {
        let menu = menu.clone();
        move |_| _ = menu.cast::<HtmlElement>().map(|menu| menu.hide_popover())
    };
    html! {
        <>
            <button class="quiet show-more" popovertarget="more">{ "More" }</button>
            <div id="more" popover="auto" role="group" aria-label="More" ref={menu} {onclick}>
                { children.clone() }
            </div>
        </>
    }
}
