//! What stands at the top of a lane: the unit's name on the left, and its store on the right.

use super::words::unit_name;
use crate::view::Lane;

/// From a lane's edge to its heading.
pub const INSET: f64 = 14.0;
const GAP: f64 = 12.0;
const NAME_CHARACTER_WIDTH: f64 = 8.5;
const STORE_CHARACTER_WIDTH: f64 = 6.7;

/// Such as `s3 · bucket/key` or `local`, from the name of a simulated statefile. That name holds no credential.
/// Empty for a lane whose store is not known.
pub fn store_name(lane: &Lane) -> String {
    let (kind, place) = lane.store.split_once('/').unwrap_or((&lane.store, ""));
    // What a statefile is called when its backend names no place.
    let is_unnamed = place.strip_prefix(&format!("{}/", lane.path)).unwrap_or(place) == "terraform.tfstate";
    if is_unnamed || place.is_empty() { kind.into() } else { format!("{kind} · {place}") }
}

/// The unit's name and its store's, cut to fit side by side in a lane of this width.
pub fn heading(lane: &Lane, width: f64) -> (String, String) {
    let (room, store) = (width - 2.0 * INSET - GAP, store_name(lane));
    let for_store = (columns(&store) as f64 * STORE_CHARACTER_WIDTH).min(room / 2.0);
    let name = fitted(unit_name(&lane.path), ((room - for_store) / NAME_CHARACTER_WIDTH) as usize);
    let left = room - columns(&name) as f64 * NAME_CHARACTER_WIDTH;
    (name, fitted(&store, (left / STORE_CHARACTER_WIDTH).round() as usize))
}

/// Scripts from Hangul on, and emoji, are about twice as wide as Latin.
fn width_of(character: char) -> usize {
    if character < '\u{1100}' || character == '…' { 1 } else { 2 }
}

fn columns(text: &str) -> usize {
    text.chars().map(width_of).sum()
}

/// Cuts out the middle: the start says what kind of thing it is, and the end which one.
fn fitted(text: &str, most: usize) -> String {
    let (all, half) = (columns(text), most.saturating_sub(1) / 2);
    if all <= most {
        return text.into();
    }
    let (mut start, mut end, mut column) = (String::new(), String::new(), 0);
    for character in text.chars() {
        end.extend((column >= all - half).then_some(character));
        column += width_of(character);
        start.extend((column <= half).then_some(character));
    }
    format!("{start}…{end}")
}
