//! Packs: what the simulation knows of a real provider, as data.
//!
//! A pack is a folder, `NAMESPACE/NAME`. Its index lists the types, and the types lie in small parts
//! that are loaded when first used.

mod blocks;
mod dropped;
mod facts;
mod file;
mod load;
mod source;
mod write;

pub use dropped::DroppedPack;
pub(crate) use facts::typed;
pub use facts::{Facts, Move, Replaces};
pub(crate) use load::{Library, Pack};
#[cfg(feature = "embedded-packs")]
pub use source::embedded_packs;
pub use source::{MemoryPacks, Packs};
pub use write::Capture;

use yuba_engine::Schema;

/// One resource, data source or ephemeral type.
#[derive(Clone, Debug, Default)]
pub struct Model {
    pub schema: Schema,
    pub facts: Facts,
}
