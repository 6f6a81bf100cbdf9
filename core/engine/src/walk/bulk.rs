//! Bounds what a whole run builds. Each value may be within the language's limits, and thousands of them still not fit.

use std::cell::{Cell, OnceCell, RefCell};

use rustc_hash::FxHashSet;
use yuba_lang::{Diagnostic, Span};
use yuba_value::{Kind, Value};

const MOST_BYTES: u64 = 256 << 20;
/// What one element or attribute takes besides its text, once it is kept and drawn.
const PART_BYTES: u64 = 64;
/// Lighter values are not worth telling apart from their copies.
const LIGHT: u64 = 512;

#[derive(Default)]
pub(super) struct Bulk {
    bytes: Cell<u64>,
    /// The addresses of the heavy strings and collections that were counted.
    counted: RefCell<FxHashSet<usize>>,
    refusal: OnceCell<Diagnostic>,
}

impl Bulk {
    /// For what a plan or a state spells out, each time that it appears.
    pub fn add_written(&self, value: &Value, span: &Span) -> Result<(), Diagnostic> {
        self.add(written_size(value), span)
    }

    /// For a value that only stays in memory, where one that is handed on takes no more room.
    pub fn add_shared(&self, value: &Value, span: &Span) -> Result<(), Diagnostic> {
        if value.weight() < LIGHT {
            return Ok(());
        }
        let counted = &mut *self.counted.borrow_mut();
        self.add(size(value, &mut |part| part.weight() < LIGHT || counted.insert(address(part))), span)
    }

    /// Past the limit, whatever is still to be evaluated fails at once, with the same error.
    pub fn check(&self) -> Result<(), Diagnostic> {
        self.refusal.get().cloned().map_or(Ok(()), Err)
    }

    fn add(&self, bytes: u64, span: &Span) -> Result<(), Diagnostic> {
        self.bytes.update(|sum| sum.saturating_add(bytes));
        if self.bytes.get() > MOST_BYTES {
            self.refusal.get_or_init(|| {
                Diagnostic::error("The values are too large together")
                    .at(span)
                    .detail(format!(
                        "With this one, the configuration's values take more than {} MiB.",
                        MOST_BYTES >> 20
                    ))
                    .help("Look for a value that doubles at each step, or a large one that many instances repeat.")
            });
        }
        self.check()
    }
}

pub(super) fn written_size(value: &Value) -> u64 {
    size(value, &mut |_| true)
}

/// Unlike a value's weight, this leaves out nulls, which are most of a resource and are never drawn.
fn size(value: &Value, counts: &mut impl FnMut(&Value) -> bool) -> u64 {
    match value.kind() {
        Kind::Null(_) => 0,
        _ if !counts(value) => PART_BYTES,
        Kind::String(text) => PART_BYTES + text.len() as u64,
        Kind::List(items) | Kind::Set(items) | Kind::Tuple(items) => {
            items.iter().fold(PART_BYTES, |sum, item| sum + size(item, counts).max(PART_BYTES))
        }
        Kind::Map(fields) | Kind::Object(fields) => fields.iter().fold(PART_BYTES, |sum, (key, field)| {
            sum + size(field, counts) + if field.is_null() { 0 } else { key.len() as u64 }
        }),
        _ => PART_BYTES,
    }
}

fn address(value: &Value) -> usize {
    let text = value.as_str().map(|text| text.as_ptr().addr());
    let items = value.items().map(|items| items.as_ptr().addr());
    text.or(items).or(value.entries().map(|entries| entries.as_ptr().addr())).unwrap_or_default()
}
