//! Values as JSON. Numbers are exact, and marks are ignored.

mod read;
mod typed;
mod write;

pub use read::{decode_implied, most_parts};
pub use typed::decode;
pub use write::{Plain, encode, to_string};
