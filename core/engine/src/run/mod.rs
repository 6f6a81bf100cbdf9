//! The runs that the engine offers: validate, plan, apply, and a look at a state.

mod apply;
mod choice;
mod coupling;
mod deferral;
mod deletes;
mod drift;
mod dropped;
mod gates;
mod imports;
mod inspect;
mod narrowing;
mod operations;
mod ordering;
mod outputs;
mod plan;
mod planner;
mod selection;
mod sketch;
mod switched_off;
mod triggers;
mod validate;

pub use apply::{Outcome, apply, apply_loaded};
pub use inspect::{console, schemas_of};
pub use plan::plan;
pub(crate) use plan::plan_within;
pub use validate::validate;

use std::collections::BTreeSet;

use yuba_lang::Diagnostic;

use crate::{ProviderSource, State};

fn stored_providers(state: &State) -> BTreeSet<ProviderSource> {
    let sources: BTreeSet<_> = state.instances.values().map(|instance| &instance.provider.source).collect();
    sources.into_iter().cloned().collect()
}

fn interrupted() -> Diagnostic {
    Diagnostic::error("Interrupted")
        .detail("No new operation was started. Those under way were asked to stop, and waited for.")
}
