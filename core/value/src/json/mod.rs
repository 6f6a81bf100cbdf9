//! Values as JSON. Numbers are exact, and marks are ignored.

mod read;
mod write;

pub use read::{decode, decode_implied};
pub use write::{Plain, encode, to_string};
