//! Values: numbers, and the three ways of writing a value down.

mod encodings;
mod numbers;
mod random;
