//! The plugin protocols' messages. Versions 5 and 6 number their fields alike, so one set serves both.

/// Declares protobuf messages, each field as `NUMBER name: RustType = (how it is encoded)`.
/// Fields that Yuba has no use for are left out, and skipped when they arrive.
macro_rules! messages {
    ($($(#[$doc:meta])* $name:ident { $($tag:tt $field:ident: $ty:ty = ($($encoding:tt)*),)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, prost::Message)]
        pub struct $name {
            $(#[prost($($encoding)*, tag = $tag)] pub $field: $ty,)*
        }
    )*};
}

pub mod calls;
pub mod schema;
pub mod store;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Protocol {
    Five = 5,
    Six = 6,
}

/// A method's name in protocol 5 and in protocol 6.
#[derive(Clone, Copy)]
pub struct Method(&'static str, &'static str);

impl Protocol {
    pub fn from_number(number: u32) -> Option<Protocol> {
        [Protocol::Five, Protocol::Six].into_iter().find(|protocol| *protocol as u32 == number)
    }
}

impl Method {
    pub const SCHEMA: Method = Method("GetSchema", "GetProviderSchema");
    pub const VALIDATE_CONFIG: Method = Method("PrepareProviderConfig", "ValidateProviderConfig");
    pub const CONFIGURE: Method = Method("Configure", "ConfigureProvider");
    pub const STOP: Method = Method("Stop", "StopProvider");
    pub const VALIDATE_RESOURCE: Method = Method("ValidateResourceTypeConfig", "ValidateResourceConfig");
    pub const VALIDATE_DATA: Method = Method("ValidateDataSourceConfig", "ValidateDataResourceConfig");
    pub const VALIDATE_EPHEMERAL: Method = Method::shared("ValidateEphemeralResourceConfig");
    pub const UPGRADE: Method = Method::shared("UpgradeResourceState");
    pub const READ: Method = Method::shared("ReadResource");
    pub const PLAN: Method = Method::shared("PlanResourceChange");
    pub const APPLY: Method = Method::shared("ApplyResourceChange");
    pub const IMPORT: Method = Method::shared("ImportResourceState");
    pub const MOVE: Method = Method::shared("MoveResourceState");
    pub const READ_DATA: Method = Method::shared("ReadDataSource");
    pub const OPEN: Method = Method::shared("OpenEphemeralResource");
    pub const RENEW: Method = Method::shared("RenewEphemeralResource");
    pub const CLOSE: Method = Method::shared("CloseEphemeralResource");
    pub const CALL: Method = Method::shared("CallFunction");
    pub const VALIDATE_STORE: Method = Method::shared("ValidateStateStoreConfig");
    pub const CONFIGURE_STORE: Method = Method::shared("ConfigureStateStore");
    pub const READ_STATE: Method = Method::shared("ReadStateBytes");
    pub const WRITE_STATE: Method = Method::shared("WriteStateBytes");
    pub const LOCK: Method = Method::shared("LockState");
    pub const UNLOCK: Method = Method::shared("UnlockState");
    pub const LIST_STATES: Method = Method::shared("GetStates");
    pub const DELETE_STATE: Method = Method::shared("DeleteState");
    /// Yuba's own, in a service of its own.
    pub const PLACE: Method = Method::shared(yuba_store::wire::PLACE);

    const fn shared(name: &'static str) -> Method {
        Method(name, name)
    }

    pub fn name(self, protocol: Protocol) -> &'static str {
        match protocol {
            Protocol::Five => self.0,
            Protocol::Six => self.1,
        }
    }

    pub fn path(self, protocol: Protocol) -> String {
        match self.name(protocol) {
            whole if whole.starts_with('/') => whole.to_owned(),
            name => format!("/tfplugin{}.Provider/{name}", protocol as u32),
        }
    }
}
