//! A long list, a page at a time, so that its cost does not grow with the plan.

use std::collections::BTreeSet;

use web_sys::Element;
use yew::prelude::*;

const PAGE_LENGTH: usize = 100;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub length: usize,
    pub item: Callback<usize, Html>,
    /// Whenever this changes, the list turns to its page.
    #[prop_or_default]
    pub wanted: Option<usize>,
    /// Shown on every page, up to a page's worth.
    #[prop_or_default]
    pub pinned: Vec<usize>,
    /// Whether the items have the role `listitem`.
    #[prop_or_default]
    pub is_list: bool,
}

#[component]
pub fn Paged(Props { length, item, wanted, pinned, is_list }: &Props) -> Html {
    let (page, redraw, cards) = (use_mut_ref(|| 0), use_force_update(), use_node_ref());
    // Before drawing, so that the wanted item is there to be scrolled to or focused.
    use_memo(*wanted, |wanted| wanted.filter(|it| it < length).map(|it| page.replace(it / PAGE_LENGTH)));
    let last = length.saturating_sub(1) / PAGE_LENGTH;
    let now = last.min(*page.borrow());
    let (start, end) = (now * PAGE_LENGTH, *length.min(&((now + 1) * PAGE_LENGTH)));
    let shown: BTreeSet<usize> = (start..end).chain(pinned.iter().copied().take(PAGE_LENGTH)).collect();
    let hidden = length - shown.len();
    let turn = |name: &'static str, sign: &'static str, to: usize| {
        let (page, redraw, cards) = (page.clone(), redraw.clone(), cards.clone());
        let onclick = move |_| {
            if page.replace(to) != to {
                cards.cast::<Element>().iter().for_each(Element::scroll_into_view);
                redraw.force_update();
            }
        };
        // Not `disabled`, which would drop the focus at either end.
        html! { <button class="quiet" aria-label={name} aria-disabled={(to == now).to_string()} {onclick}>{ sign }</button> }
    };
    html! {
        <div class="paged">
            <div ref={cards.clone()} class="cards" role={is_list.then_some("list")}>
                { for shown.into_iter().map(|index| item.emit(index)) }
            </div>
            if last > 0 {
                <div class="pager">
                    { turn("First page", "«", 0) }
                    { turn("Previous page", "‹", now.saturating_sub(1)) }
                    <span role="status">{ format!("{}–{end} of {length}, {hidden} on other pages", start + 1) }</span>
                    { turn("Next page", "›", last.min(now + 1)) }
                    { turn("Last page", "»", last) }
                </div>
            }
        </div>
    }
}
