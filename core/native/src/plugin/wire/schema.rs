//! How a provider describes itself.

use prost::bytes::Bytes;

use super::calls::Complaint;

messages! {
    /// Everything that a provider offers.
    Offer {
        1 config: Option<Schema> = (message, optional),
        2 resources: Vec<Entry> = (message, repeated),
        3 data_sources: Vec<Entry> = (message, repeated),
        4 complaints: Vec<Complaint> = (message, repeated),
        5 meta: Option<Schema> = (message, optional),
        6 abilities: Option<Abilities> = (message, optional),
        7 functions: Vec<Entry> = (message, repeated),
        8 ephemerals: Vec<Entry> = (message, repeated),
    }

    /// One entry of a map. Its `Schema` or `Function` stays encoded until it is needed.
    Entry {
        1 name: String = (string),
        2 encoded: Bytes = (bytes = "bytes"),
    }

    Abilities {
        1 plans_deletes: bool = (bool),
        2 is_schema_call_optional: bool = (bool),
    }

    Schema {
        1 version: u64 = (uint64),
        2 block: Option<Block> = (message, optional),
    }

    /// Each attribute is decoded twice: as an `Attribute`, and as the part where the protocols differ.
    Block {
        2 attributes: Vec<Bytes> = (bytes = "bytes", repeated),
        3 blocks: Vec<NestedBlock> = (message, repeated),
    }

    NestedBlock {
        1 name: String = (string),
        2 block: Option<Block> = (message, optional),
        3 nesting: i32 = (int32),
        4 min_items: u64 = (uint64),
        5 max_items: u64 = (uint64),
    }

    Attribute {
        1 name: String = (string),
        2 ty: String = (string),
        4 required: bool = (bool),
        5 optional: bool = (bool),
        6 computed: bool = (bool),
        7 sensitive: bool = (bool),
        9 deprecated: bool = (bool),
    }

    AttributeInFive {
        10 write_only: bool = (bool),
    }

    AttributeInSix {
        10 nested: Option<NestedAttributes> = (message, optional),
        11 write_only: bool = (bool),
    }

    NestedAttributes {
        1 attributes: Vec<Bytes> = (bytes = "bytes", repeated),
        3 nesting: i32 = (int32),
    }

    Function {
        1 parameters: Vec<Parameter> = (message, repeated),
        2 variadic: Option<Parameter> = (message, optional),
        3 returns: Option<Returns> = (message, optional),
    }

    Parameter {
        1 name: String = (string),
        2 ty: String = (string),
        3 allows_null: bool = (bool),
        4 allows_unknown: bool = (bool),
    }

    Returns {
        1 ty: String = (string),
    }
}
