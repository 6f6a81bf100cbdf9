//! Expressions, from source text to values and messages.

#![cfg(test)]

mod conformance;
mod constraints;
mod limits;
mod messages;
mod properties;
mod support;
