//! Draws the lines that the command would print, with a class for each style. It draws only so much of a huge value,
//! which a browser would take minutes to lay out.

use std::borrow::Cow;

use yew::prelude::*;
use yuba_report::text::{Line, Style};

const MOST_LINES: usize = 2_000;
/// Of one piece of a line.
const MOST_CHARACTERS: usize = 5_000;

pub fn listing(lines: &[Line]) -> Html {
    listing_of(lines, |line| html! { <div>{ pieces(line, span) }</div> })
}

pub fn listing_of<T>(lines: &[T], draw: impl Fn(&T) -> Html) -> Html {
    let (drawn, rest) = lines.split_at(lines.len().min(MOST_LINES));
    html! {
        <div class="lines">
            { for drawn.iter().map(draw) }
            if !rest.is_empty() {
                <div>{ span(Style::Faint, &format!("# ({} more lines are not drawn)", rest.len())) }</div>
            }
        </div>
    }
}

/// Without the padding, for which a pane has no room.
pub fn pieces(line: &Line, draw: impl Fn(Style, &str) -> Html) -> Html {
    let shown = line.pieces.iter().filter(|(style, text)| *style != Style::Padding && !text.is_empty());
    shown.map(|(style, text)| draw(*style, text)).collect()
}

pub fn span(style: Style, text: &str) -> Html {
    html! { <span class={style.name()}>{ clipped(text).into_owned() }</span> }
}

pub fn clipped(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => format!("{}… ({} more bytes are not drawn)", &text[..end], text.len() - end).into(),
        None => text.into(),
    }
}
