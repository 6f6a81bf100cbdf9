//! What OpenTofu's files say about the providers on this machine: where they lie, and which ones are trusted.

pub mod cli_config;
mod document;
pub mod hash;
pub mod lock_file;
pub mod mirror;
