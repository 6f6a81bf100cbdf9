//! The state-store service of protocol 6.11. Its messages are those of the library that plugins are written with.

pub use yuba_store::wire::{Capabilities, Configure, Configured, Done, GetStates, Lock, Locked, Place, Range};
pub use yuba_store::wire::{DynamicValue, ReadChunk, StateName, States, Unlock, WriteChunk};

use super::calls::Complaint;
use super::schema::{Entry, Schema};

messages! {
    /// The part of an `Offer` that a store's client needs. It is never cached, since the plugin must run in any case.
    StoreOffer {
        1 config: Option<Schema> = (message, optional),
        4 complaints: Vec<Complaint> = (message, repeated),
        10 stores: Vec<Entry> = (message, repeated),
    }
}

impl From<yuba_store::wire::Diagnostic> for Complaint {
    fn from(said: yuba_store::wire::Diagnostic) -> Complaint {
        Complaint { severity: said.severity, summary: said.summary, detail: said.detail, path: None }
    }
}
