//! What people and programs are told about a plan or a state.
//!
//! Redaction happens once, in [`view`]: plain data that holds no sensitive, ephemeral or write-only value.
//! The page and [`text`] draw only from that. [`json`] is for programs and, like OpenTofu's, carries sensitive values.

pub mod export;
pub mod json;
pub mod picture;
mod reference;
mod relevance;
pub mod text;
pub mod view;

pub use text::Color;
pub use view::Secrets;
