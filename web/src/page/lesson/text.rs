//! Draws an author's text. Paragraphs, lists, `code` and https addresses are all the markup that there is.

use yew::{Html, html};

enum Block {
    Paragraph(String),
    List(Vec<String>),
}

pub(super) fn paragraphs(text: &str) -> Html {
    let (mut blocks, mut follows_blank) = (Vec::new(), true);
    for line in text.lines().map(str::trim) {
        match (line.strip_prefix("- "), blocks.last_mut()) {
            _ if line.is_empty() => {}
            (Some(item), Some(Block::List(items))) => items.push(item.into()),
            (Some(item), _) => blocks.push(Block::List(vec![item.into()])),
            (None, Some(Block::Paragraph(text))) if !follows_blank => text.extend([" ", line]),
            (None, Some(Block::List(items))) if !follows_blank => {
                items.last_mut().into_iter().for_each(|item| item.extend([" ", line]));
            }
            (None, _) => blocks.push(Block::Paragraph(line.into())),
        }
        follows_blank = line.is_empty();
    }
    let draw = |block: &Block| match block {
        Block::Paragraph(text) => html! { <p>{ inline(text) }</p> },
        Block::List(items) => html! { <ul>{ for items.iter().map(|item| html! { <li>{ inline(item) }</li> }) }</ul> },
    };
    html! { <div class="text">{ for blocks.iter().map(draw) }</div> }
}

fn inline(mut text: &str) -> Html {
    let mut parts = Vec::new();
    while let Some((before, rest)) = text.split_once('`')
        && let Some((code, after)) = rest.split_once('`')
    {
        parts.extend([linked(before), html! { <code>{ code }</code> }]);
        text = after;
    }
    parts.into_iter().chain([linked(text)]).collect()
}

fn linked(mut text: &str) -> Html {
    let mut parts = Vec::new();
    while let Some(start) = text.find("https://") {
        let (before, rest) = text.split_at(start);
        let word = rest.split(|it: char| it.is_whitespace() || "<>\"".contains(it)).next().unwrap_or(rest);
        let address = word.trim_end_matches(['.', ',', ';', ':', '!', '?', ')']);
        let link = html! { <a href={address.to_owned()} target="_blank" rel="noopener noreferrer">{ address }</a> };
        parts.extend([html! { { before } }, link]);
        text = &rest[address.len()..];
    }
    parts.into_iter().chain([html! { { text } }]).collect()
}
