//! Why a value is unknown, changes or is hidden, and what it affects.
//!
//! [`causes`] turns a plan into facts that point at each other, and [`Causes::ask`] follows them. A fact quotes only
//! values that the plan's diff shows too, and never that of a variable or a local.

mod ask;
mod attribute;
mod instance;
mod named;
mod reads;
mod tracer;

use serde::{Deserialize, Serialize};

use super::Place;

pub use ask::{Chain, Direction, Hop, Unanswered, split_unit};
pub use tracer::{causes, stack_causes};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Causes {
    facts: Vec<Fact>,
}

/// An instance, one of its attributes, a variable, a local, an output or a call of a function.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Fact {
    unit: String,
    name: String,
    /// The address of its node in the graph.
    node: Option<String>,
    place: Option<Place>,
    /// What happens to it in this plan.
    fate: Reason,
    /// Why it is hidden.
    secrecy: Option<Reason>,
    /// All that it is made from, changing or not.
    reads: Vec<usize>,
    is_steady: bool,
    is_instance: bool,
    /// An instance's attributes that have no fact of their own: those left to the provider, and the plain ones.
    decided: Vec<String>,
    settled: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Reason {
    /// One sentence, with code between backticks.
    text: String,
    /// Indexes of facts. A root cause has none.
    causes: Vec<usize>,
}

impl Reason {
    fn new(text: String, causes: Vec<usize>) -> Reason {
        Reason { text, causes }
    }
}

/// "`a`, `b`, `c` and 2 more"
fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const MOST: usize = 3;
    let mut names: Vec<_> = names.into_iter().map(|name| format!("`{name}`")).collect();
    if names.len() > MOST + 1 {
        let more = names.drain(MOST..).count();
        names.push(format!("{more} more"));
    }
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
}

fn left_to_provider(name: &str) -> String {
    format!("`{name}` is unknown: the provider decides it during the apply.")
}
