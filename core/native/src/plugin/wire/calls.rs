//! What Yuba asks of a running provider, and its answers.

messages! {
    /// A value in one of two encodings.
    Encoded {
        1 msgpack: Vec<u8> = (bytes = "vec"),
        2 json: String = (string),
    }

    /// An error or a warning. Go does not check that its text is UTF-8.
    Complaint {
        1 severity: i32 = (int32),
        2 summary: Vec<u8> = (bytes = "vec"),
        3 detail: Vec<u8> = (bytes = "vec"),
        4 path: Option<Steps> = (message, optional),
    }

    Steps {
        1 steps: Vec<Step> = (message, repeated),
    }

    /// Exactly one field is set.
    Step {
        1 attribute: Option<String> = (string, optional),
        2 key: Option<String> = (string, optional),
        3 index: Option<u64> = (uint64, optional),
    }

    /// What Yuba can handle.
    Accepts {
        2 write_only: bool = (bool),
    }

    StoredJson {
        1 json: String = (string),
    }

    Timestamp {
        1 seconds: i64 = (int64),
        2 nanos: u32 = (uint32),
    }

    /// The answer to a call that has no result.
    Verdict {
        1 complaints: Vec<Complaint> = (message, repeated),
    }

    /// The answer to most calls that give one object.
    ObjectAnswer {
        1 value: Option<Encoded> = (message, optional),
        2 complaints: Vec<Complaint> = (message, repeated),
        3 private: Vec<u8> = (bytes = "vec"),
    }

    ValidateConfig {
        1 config: Option<Encoded> = (message, optional),
    }

    ValidateConfigAnswer {
        2 complaints: Vec<Complaint> = (message, repeated),
    }

    Configure {
        1 core_version: String = (string),
        2 config: Option<Encoded> = (message, optional),
        3 accepts: Option<Accepts> = (message, optional),
    }

    /// Asks to validate a block of any mode, or to open an ephemeral resource.
    Configured {
        1 ty: String = (string),
        2 config: Option<Encoded> = (message, optional),
        3 accepts: Option<Accepts> = (message, optional),
    }

    Upgrade {
        1 ty: String = (string),
        2 version: u64 = (uint64),
        3 stored: Option<StoredJson> = (message, optional),
    }

    Read {
        1 ty: String = (string),
        2 prior: Option<Encoded> = (message, optional),
        3 private: Vec<u8> = (bytes = "vec"),
        4 meta: Option<Encoded> = (message, optional),
        5 accepts: Option<Accepts> = (message, optional),
    }

    /// Asks to plan a change, or to apply it.
    Change {
        1 ty: String = (string),
        2 prior: Option<Encoded> = (message, optional),
        3 wanted: Option<Encoded> = (message, optional),
        4 config: Option<Encoded> = (message, optional),
        5 private: Vec<u8> = (bytes = "vec"),
        6 meta: Option<Encoded> = (message, optional),
        7 accepts_when_planning: Option<Accepts> = (message, optional),
    }

    PlanAnswer {
        1 value: Option<Encoded> = (message, optional),
        2 requires_replace: Vec<Steps> = (message, repeated),
        3 private: Vec<u8> = (bytes = "vec"),
        4 complaints: Vec<Complaint> = (message, repeated),
        5 is_legacy: bool = (bool),
    }

    ApplyAnswer {
        1 value: Option<Encoded> = (message, optional),
        2 private: Vec<u8> = (bytes = "vec"),
        3 complaints: Vec<Complaint> = (message, repeated),
        4 is_legacy: bool = (bool),
    }

    Import {
        1 ty: String = (string),
        2 id: String = (string),
        3 accepts: Option<Accepts> = (message, optional),
    }

    ImportAnswer {
        1 objects: Vec<Imported> = (message, repeated),
        2 complaints: Vec<Complaint> = (message, repeated),
    }

    Imported {
        2 value: Option<Encoded> = (message, optional),
        3 private: Vec<u8> = (bytes = "vec"),
    }

    Move {
        1 from_provider: String = (string),
        2 from_type: String = (string),
        3 version: u64 = (uint64),
        4 stored: Option<StoredJson> = (message, optional),
        5 ty: String = (string),
        6 private: Vec<u8> = (bytes = "vec"),
    }

    ReadData {
        1 ty: String = (string),
        2 config: Option<Encoded> = (message, optional),
        3 meta: Option<Encoded> = (message, optional),
        4 accepts: Option<Accepts> = (message, optional),
    }

    ReadDataAnswer {
        1 value: Option<Encoded> = (message, optional),
        2 complaints: Vec<Complaint> = (message, repeated),
    }

    OpenAnswer {
        1 complaints: Vec<Complaint> = (message, repeated),
        2 renew_at: Option<Timestamp> = (message, optional),
        3 value: Option<Encoded> = (message, optional),
        4 private: Vec<u8> = (bytes = "vec"),
    }

    /// Asks to renew an ephemeral resource, or to close it.
    Leased {
        1 ty: String = (string),
        2 private: Vec<u8> = (bytes = "vec"),
    }

    RenewAnswer {
        1 complaints: Vec<Complaint> = (message, repeated),
        2 renew_at: Option<Timestamp> = (message, optional),
        3 private: Vec<u8> = (bytes = "vec"),
    }

    Call {
        1 function: String = (string),
        2 arguments: Vec<Encoded> = (message, repeated),
    }

    CallAnswer {
        1 value: Option<Encoded> = (message, optional),
        2 failure: Option<CallFailure> = (message, optional),
    }

    CallFailure {
        1 text: String = (string),
        2 argument: Option<u64> = (uint64, optional),
    }

    /// Something that the provider printed after its handshake.
    Printed {
        2 bytes: Vec<u8> = (bytes = "vec"),
    }
}
