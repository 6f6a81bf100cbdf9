//! The packs that a person adds.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

/// Each with its path.
pub type PackFiles = Vec<(String, ByteBuf)>;

/// A pack that a person has added, and that was found whole.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub struct OwnPack {
    /// `NAMESPACE/NAME`
    pub name: String,
    /// Of the real provider.
    pub version: String,
    pub types: usize,
    pub files: PackFiles,
}
