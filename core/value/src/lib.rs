//! Typed values, as OpenTofu has them: any value may be null or unknown, and may carry marks.
//!
//! Values are immutable and shared, so cloning one never copies a collection.

mod marks;
mod number;
mod path;
mod stored;
mod types;
mod unknown;
mod value;

pub use marks::Marks;
pub use number::Number;
pub use path::{Path, PathStep};
pub use stored::Stored;
pub use types::{ObjectType, Type};
pub use unknown::{Bound, Cause, CauseKind, Origin, Refinements, Unknown};
pub use value::{Fields, Items, Kind, Value};

/// Text that is cheap to clone.
pub type Str = ecow::EcoString;
pub use ecow::eco_format as format_str;
