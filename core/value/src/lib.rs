//! Typed values, as OpenTofu has them: any value may be null or unknown, and may carry marks.
//!
//! Values are immutable and shared, so cloning one never copies a collection.

mod convert;
mod equality;
pub mod json;
mod marks;
pub mod msgpack;
mod notation;
mod number;
mod path;
mod refine;
mod set;
mod stored;
mod text;
mod types;
mod unknown;
mod value;

pub use convert::{ConvertError, can_convert, convert, unify};
pub use marks::Marks;
pub use number::Number;
pub use path::{Path, PathStep};
pub use stored::Stored;
pub use text::{is_identifier, quote, safe_prefix};
pub use types::{ObjectType, Type};
pub use unknown::{Bound, Cause, CauseKind, Origin, Refinements, Unknown};
pub use value::{Fields, Items, Kind, Value};

/// Text that is cheap to clone.
pub type Str = ecow::EcoString;
pub use ecow::eco_format as format_str;
