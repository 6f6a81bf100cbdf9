//! `ignore_drift`: changes made outside stay, and edits to the configuration apply.

mod matching;
mod merge;
mod paths;
mod record;
mod sides;

pub(crate) use matching::is_alike;
pub(crate) use merge::{Ambiguity, Kept, Merged, merge};
pub(crate) use paths::Watched;
pub(crate) use record::{last_applied, part_with_marks, record};
pub(crate) use sides::Sides;
