//! Where a key takes the focus in the picture.

use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};

use super::layout::Rect;
use super::scene::Link;

fn centre(area: &Rect) -> (f64, f64) {
    (area.x + area.width / 2.0, area.y + area.height / 2.0)
}

/// Left and right go through every node in reading order. Up and down follow an edge, or else go to the nearest node.
pub fn step(key: &str, from: usize, nodes: &[Rect], links: &[Link]) -> Option<usize> {
    // The nodes of a row share the height of their centres.
    let place = |node: usize| (centre(&nodes[node]).1.round() as i64, nodes[node].x as i64);
    let all = || 0..nodes.len();
    let nearest = |side: std::cmp::Ordering| {
        let is_linked = |node| links.iter().any(|link| [(from, node), (node, from)].contains(&(link.from, link.to)));
        all().filter(|&node| place(node).0.cmp(&place(from).0) == side).min_by_key(|&node| {
            let across = (centre(&nodes[node]).0 - centre(&nodes[from]).0).abs();
            (!is_linked(node), place(node).0.abs_diff(place(from).0), across as u64)
        })
    };
    let found = match key {
        "ArrowRight" => all().filter(|&node| place(node) > place(from)).min_by_key(|&node| place(node)),
        "ArrowLeft" => all().filter(|&node| place(node) < place(from)).max_by_key(|&node| place(node)),
        "ArrowUp" => nearest(std::cmp::Ordering::Less),
        "ArrowDown" => nearest(std::cmp::Ordering::Greater),
        "Home" => all().min_by_key(|&node| place(node)),
        "End" => all().max_by_key(|&node| place(node)),
        _ => return None,
    };
    Some(found.unwrap_or(from))
}

pub fn focus(within: &Element, item: usize) {
    if let Ok(Some(element)) = within.query_selector(&format!("[data-item='{item}']")) {
        // An SVG element has the same method.
        element.unchecked_into::<HtmlElement>().focus().ok();
    }
}

/// Whether the browser, or the viewport, should have this key instead.
pub fn is_modified(event: &web_sys::KeyboardEvent) -> bool {
    event.shift_key() || event.ctrl_key() || event.alt_key() || event.meta_key()
}
