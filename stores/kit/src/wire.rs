//! The messages of provider protocol 6.11 that a state store needs. It depends on nothing but prost.

use prost::bytes::Bytes;

/// Each method's path is this and its name.
pub const PROVIDER: &str = "/tfplugin6.Provider/";
/// Yuba's own call, which a plugin need not have: an empty request, answered by [`Place`].
pub const PLACE: &str = "/yuba.Store/Place";
pub const SHUTDOWN: &str = "/plugin.GRPCController/Shutdown";

/// The summary of the diagnostic that means a held lock.
pub const LOCKED: &str = "The state is locked";
/// A [`Diagnostic`]'s severity.
pub const ERROR: i32 = 1;
/// The nesting of an attribute that is one object.
pub const SINGLE: i32 = 1;

/// Declares protobuf messages, each field as `NUMBER name: RustType = (how it is encoded)`.
macro_rules! messages {
    ($($(#[$doc:meta])* $name:ident { $($tag:tt $field:ident: $ty:ty = ($($encoding:tt)*),)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, PartialEq, prost::Message)]
        pub struct $name {
            $(#[prost($($encoding)*, tag = $tag)] pub $field: $ty,)*
        }
    )*};
}

messages! {
    DynamicValue {
        1 msgpack: Vec<u8> = (bytes = "vec"),
        2 json: Vec<u8> = (bytes = "vec"),
    }

    /// Go does not check that its text is UTF-8.
    Diagnostic {
        1 severity: i32 = (int32),
        2 summary: Vec<u8> = (bytes = "vec"),
        3 detail: Vec<u8> = (bytes = "vec"),
        4 attribute: Option<AttributePath> = (message, optional),
    }

    AttributePath {
        1 steps: Vec<Step> = (message, repeated),
    }

    Step {
        1 attribute: Option<String> = (string, optional),
    }

    /// The answer to GetProviderSchema.
    Offer {
        1 provider: Option<Schema> = (message, optional),
        10 stores: Vec<NamedSchema> = (message, repeated),
    }

    NamedSchema {
        1 name: String = (string),
        2 schema: Option<Schema> = (message, optional),
    }

    Schema {
        2 block: Option<Block> = (message, optional),
    }

    Block {
        2 attributes: Vec<Attribute> = (message, repeated),
    }

    Attribute {
        1 name: String = (string),
        2 ty: String = (string),
        4 required: bool = (bool),
        5 optional: bool = (bool),
        7 sensitive: bool = (bool),
        10 nested: Option<NestedAttributes> = (message, optional),
    }

    NestedAttributes {
        1 attributes: Vec<Attribute> = (message, repeated),
        3 nesting: i32 = (int32),
    }

    /// The request of ConfigureStateStore and, without capabilities, of ValidateStateStoreConfig.
    Configure {
        1 type_name: String = (string),
        2 config: Option<DynamicValue> = (message, optional),
        3 capabilities: Option<Capabilities> = (message, optional),
    }

    Configured {
        1 diagnostics: Vec<Diagnostic> = (message, repeated),
        2 capabilities: Option<Capabilities> = (message, optional),
    }

    /// The client suggests, and the plugin chooses.
    Capabilities {
        1 chunk_size: i64 = (int64),
    }

    /// The answer to ValidateStateStoreConfig, WriteStateBytes, UnlockState and DeleteState.
    Done {
        1 diagnostics: Vec<Diagnostic> = (message, repeated),
    }

    /// The request of ReadStateBytes and DeleteState, and a write's `meta`. `state_id` is the workspace.
    StateName {
        1 type_name: String = (string),
        2 state_id: String = (string),
    }

    ReadChunk {
        1 bytes: Bytes = (bytes = "bytes"),
        2 total_length: i64 = (int64),
        3 range: Option<Range> = (message, optional),
        4 diagnostics: Vec<Diagnostic> = (message, repeated),
    }

    /// Only the first has `meta`.
    WriteChunk {
        1 meta: Option<StateName> = (message, optional),
        2 bytes: Bytes = (bytes = "bytes"),
        3 total_length: i64 = (int64),
        4 range: Option<Range> = (message, optional),
    }

    /// The indexes of a chunk's first and last byte. Make it with [`Range::of`], and test it with [`Range::fits`].
    Range {
        1 start: i64 = (int64),
        2 end: i64 = (int64),
    }

    Lock {
        1 type_name: String = (string),
        2 state_id: String = (string),
        3 operation: String = (string),
    }

    Locked {
        1 lock_id: String = (string),
        2 diagnostics: Vec<Diagnostic> = (message, repeated),
    }

    Unlock {
        1 type_name: String = (string),
        2 state_id: String = (string),
        3 lock_id: String = (string),
    }

    GetStates {
        1 type_name: String = (string),
    }

    States {
        1 state_ids: Vec<String> = (string, repeated),
        2 diagnostics: Vec<Diagnostic> = (message, repeated),
    }

    Place {
        1 place: String = (string),
    }
}

impl Range {
    /// The range of `length` bytes that begin at `start`.
    pub fn of(start: usize, length: usize) -> Range {
        Range { start: start as i64, end: (start + length.saturating_sub(1)) as i64 }
    }

    /// The specification's `end` is the last byte's index, but some implementations send the one after it.
    pub fn fits(&self, start: usize, length: usize) -> bool {
        let after = (start + length) as i64;
        self.start == start as i64 && (self.end == after - 1 || self.end == after)
    }
}
