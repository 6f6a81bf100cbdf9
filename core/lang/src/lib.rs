//! The OpenTofu language: source text in, values and diagnostics out.
//!
//! This crate knows nothing of resources, modules or plans. Names are resolved by a [`Scope`].

mod diagnostic;
pub mod eval;
mod files;
pub mod functions;
pub mod limits;
mod source;
pub mod syntax;

pub use diagnostic::{Diagnostic, Diagnostics, Severity, closest};
pub use eval::{Scope, evaluate};
pub use files::{Entry, FileKind, Files, Folder, clean_path};
pub use source::{Position, Source, Span};
