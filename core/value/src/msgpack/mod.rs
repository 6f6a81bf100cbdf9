//! Values in MessagePack, as providers exchange them. Unknowns keep their refinements; marks and origins are dropped.

mod read;
mod write;

pub use read::decode;
pub use write::encode;

/// The extension type of an unknown with refinements. Any other extension is a plain unknown.
const REFINED: i8 = 12;

// The keys of the map inside that extension.
const IS_NULL: i64 = 1;
const PREFIX: i64 = 2;
const LOWER: i64 = 3;
const UPPER: i64 = 4;
const MIN_LENGTH: i64 = 5;
const MAX_LENGTH: i64 = 6;
