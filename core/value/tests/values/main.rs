//! Values: numbers, and the three ways of writing a value down.

#![cfg(test)]

mod encodings;
mod numbers;
mod random;
