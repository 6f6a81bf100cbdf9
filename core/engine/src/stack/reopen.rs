//! Finds a unit's store again for an apply, and refuses one that is not where the plan was made.

use std::rc::Rc;

use yuba_lang::{Diagnostic, Diagnostics};

use super::terragrunt::{Consulted, Reader};
use super::unit::{Unit, inputs_for};
use super::{StackContext, UnitPlan};
use crate::{Inputs, OwnBackend, StateStore};

pub struct Reopened {
    pub backend: OwnBackend,
    pub store: Rc<dyn StateStore>,
}

pub async fn reopen(stack: &StackContext, unit: &UnitPlan, given: &Inputs) -> Result<Reopened, Diagnostics> {
    let planned = unit.recipe.own_backend(stack, &unit.config);
    let backend = if unit.recipe.is_restored { backend_now(stack, unit, given) } else { planned.clone() };
    let store = stack.stores.open_own(&backend).await?;
    let place = store.place(&unit.plan.workspace);
    if place == unit.place || is_in_moved_project(stack, unit, &planned, &place).await {
        return Ok(Reopened { backend, store });
    }
    Err(Diagnostic::error("This plan is for another state")
        .detail(format!("{} was planned against {}, and its backend now means {place}.", unit.path, unit.place))
        .help("Plan the stack again.")
        .into())
}

/// The name of a local state outside the stack's folder, or in Terragrunt's cache, changes with the project's path.
async fn is_in_moved_project(stack: &StackContext, unit: &UnitPlan, planned: &OwnBackend, place: &str) -> bool {
    let backend = unit.recipe.backend(&unit.config);
    let follows_project = unit.recipe.layout.source.is_some() || unit.place.starts_with('/');
    if backend.kind != "local" || !follows_project || !unit.plan.backend_variables.is_empty() {
        return false;
    }
    let store = stack.stores.open(&planned.home, &backend).await;
    store.is_ok_and(|store| store.place(&unit.plan.workspace) == place)
}

/// From the unit's files and the environment as they are now, or from the saved plan if the folder lacks the unit.
fn backend_now(stack: &StackContext, unit: &UnitPlan, given: &Inputs) -> OwnBackend {
    let (recipe, plan) = (&unit.recipe, &unit.plan);
    let reader = Reader::new(&stack.base.folder, stack.base.machine.clone(), Consulted::default());
    let outputs = recipe.upstream.iter().map(|(path, outputs)| (path.clone(), outputs.value())).collect();
    let now = Unit::prepare(stack, &reader, &unit.path, &plan.over(given), &outputs);
    if now.has_backend && !now.config.has_errors && !now.config.root().is_empty {
        let backend = now.recipe.own_backend(stack, &now.config);
        let (values, _) = now.inputs.collect(&stack.context_for(&now.recipe.layout), now.config.root());
        let checked = plan.check_backend_variables(|name| values.contains_key(name));
        return OwnBackend { block: checked.map_err(Into::into).and(backend.block), ..backend };
    }
    let block = if recipe.lacks_backend {
        let lacking = Diagnostic::error("Cannot find the backend")
            .detail(format!("A saved plan holds none of the backend's arguments for {}.", unit.path))
            .help("Apply it where the unit's files are, with the environment variables that they read.");
        Err(now.diagnostics.into_iter().filter(|_| !now.has_backend).chain([lacking]).collect())
    } else {
        let inputs = inputs_for(stack, &recipe.layout, given, None, &|| &unit.config);
        plan.backend_now(&stack.context_for(&recipe.layout), &inputs)
    };
    OwnBackend { block, ..recipe.own_backend(stack, &unit.config) }
}
