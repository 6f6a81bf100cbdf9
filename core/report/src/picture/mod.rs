//! What the page's picture of the graph and the stand-alone SVG have in common: where things go, and what they say.

pub mod face;
pub mod heading;
pub mod layout;
pub mod marks;
mod rows;
pub mod words;

use std::fmt::Write;

use layout::Stretch;

/// Past this many nodes the picture is neither legible nor quick.
pub const MAX_NODES: usize = 300;

/// How far apart known and unknown edges run where they share a slot.
const UNKNOWN_OFFSET: f64 = 3.5;

/// An SVG path along a route, or just beside it for an unknown.
pub fn edge_path(route: &[Stretch], is_unknown: bool) -> String {
    let offset = if is_unknown { UNKNOWN_OFFSET } else { 0.0 };
    let mut path = String::new();
    let mut pen: Option<(f64, f64)> = None;
    for (index, &Stretch { x, top, bottom }) in route.iter().enumerate() {
        let is_tip = index + 1 == route.len();
        // The curve ends early, to leave the arrowhead a straight stem.
        let (x, top) = (x + offset, if is_tip { top - 6.0 } else { top });
        let written = match pen {
            None => write!(path, "M{x:.1} {top:.1}"),
            Some((from, y)) => write!(path, "C{from:.1} {0:.1} {x:.1} {0:.1} {x:.1} {top:.1}", (y + top) / 2.0),
        };
        written.and_then(|()| write!(path, "V{bottom:.1}")).ok();
        pen = Some((x, bottom));
    }
    path
}
