//! Says how many blocks are out of sight, and why.

use yew::prelude::*;

use super::Request;
use super::scene::Scene;
use crate::page::counted;

/// With `always`, it also says when nothing is hidden.
pub fn tally(scene: &Scene, always: bool, send: &Callback<Request>) -> Html {
    let modules = scene.items.iter().filter(|item| item.is_module);
    let (folds, folded) = (modules.clone().count(), modules.map(|item| item.members.len()).sum());
    let reasons = [
        (folded, format!("in {}", counted(folds, "module"))),
        (scene.filtered, "by the filter".into()),
        (scene.left_out, "for lack of room (see List)".into()),
    ];
    let (hidden, all) = (folded + scene.filtered + scene.left_out, counted(scene.item_of.len(), "block"));
    let reasons: Vec<_> = reasons.into_iter().filter(|(count, _)| *count > 0).collect();
    let text = match reasons.as_slice() {
        [] => format!("{all}, none hidden."),
        [(_, why)] => format!("{hidden} of {all} hidden {why}."),
        several => {
            let each = several.iter().map(|(count, why)| format!("{count} {why}"));
            format!("{hidden} of {all} hidden: {}.", Vec::from_iter(each).join(", "))
        }
    };
    let fold_all = |name: &'static str, is_folded: bool| {
        html! { <button class="link" onclick={send.reform(move |_| Request::FoldAll(is_folded))}>{ name }</button> }
    };
    html! {
        if always || hidden > 0 {
            <p class="hidden-count">
                <span role="status">{ text }</span>
                if scene.items.iter().any(|item| item.is_module || item.parent().is_some()) {
                    <span>{ fold_all("Fold all", true) }{ fold_all("Unfold all", false) }</span>
                }
            </p>
        }
    }
}
