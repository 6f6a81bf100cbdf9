//! Tells the two kinds of secret apart, under a listing that has either.

use yew::prelude::*;
use yuba_report::text::{Line, Style};

fn entry(class: &'static str, text: Html) -> Html {
    html! { <li><span class={classes!("badge", class)}>{ class }</span><p>{ text }</p></li> }
}

/// `unstored` names write-only attributes that the lines cannot show, because a statefile has no trace of them.
pub(super) fn key(lines: &[Line], unstored: &[String]) -> Html {
    let has = |wanted: Style| lines.iter().flat_map(|line| &line.pieces).any(|(style, _)| *style == wanted);
    let mut entries = Vec::new();
    if has(Style::Sensitive) {
        entries.push(entry("sensitive", html! { "Masked here, but stored in the statefile as plain text." }));
    }
    if !unstored.is_empty() {
        let text = html! { <><code>{ unstored.join(", ") }</code>{ " went to the cloud, and was never stored." }</> };
        entries.push(entry("write-only", text));
    } else if has(Style::WriteOnly) {
        entries.push(entry("write-only", html! { "Sent to the provider, and never stored." }));
    }
    html! {
        if !entries.is_empty() {
            <ul class="notes secrets">{ for entries }</ul>
        }
    }
}
