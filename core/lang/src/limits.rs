//! The sizes past which input is refused, so that none can exhaust the stack, the memory or the user's patience.

use yuba_value::Value;

use crate::Diagnostic;

/// Of one file of configuration or variables.
pub const SOURCE_BYTES: u64 = 32 << 20;

/// Of one text: its words and symbols, or in JSON twice its values. A tree takes far more room than its text.
pub const TOKENS: usize = 8_000_000;

/// How deeply blocks and expressions may nest in a file.
pub const NESTING_DEPTH: usize = 128;

/// How deeply collections may nest in a value.
pub const VALUE_DEPTH: u32 = Value::MOST_DEPTH;

/// The most that [`Value::weight`] may be: roughly, bytes when written out.
pub const VALUE_WEIGHT: u64 = 64 << 20;

/// How many elements the `for` expressions and splats of one expression may visit in all.
pub const ITERATIONS: u64 = 10_000_000;

/// How many bytes the functions and templates of one expression may build in all, kept or not.
pub const BUILT_BYTES: u64 = 256 << 20;

/// Refuses a value that is too deep or too heavy. The caller adds the place.
pub fn check(value: &Value) -> Result<(), Diagnostic> {
    if value.depth() > VALUE_DEPTH {
        return Err(Diagnostic::error("Value nests too deeply")
            .detail(format!("Collections may nest {VALUE_DEPTH} levels deep, and this one goes further.")));
    }
    check_weight(value.weight())
}

/// For a value that is still being built.
pub fn check_weight(weight: u64) -> Result<(), Diagnostic> {
    if weight <= VALUE_WEIGHT {
        return Ok(());
    }
    Err(Diagnostic::error("Value is too large")
        .detail(format!("Written out, it would take more than {} MiB.", VALUE_WEIGHT >> 20))
        .help("Look for a value that is repeated or doubled at each step."))
}
