//! What a saved plan knows of its backend: where the state is, and no credentials.

use std::rc::Rc;

use yuba_engine::{Backend, Config, Inputs, OwnBackend, Plan, StateStore, Stores};
use yuba_lang::{Diagnostic, Diagnostics};
use yuba_value::{Str, Value};

use crate::backend::Backends;
use crate::session::Session;

/// Makes `plan`, which was made against `store`, ready to be saved.
pub async fn note(
    session: &Session<'_>,
    plan: &mut Plan,
    config: &Config,
    store: &dyn StateStore,
) -> Result<(), Diagnostics> {
    let own = session.own_backend(config);
    if session.statefile_for(&own).is_some() {
        return Ok(());
    }
    plan.place = Some(store.place(&plan.workspace));
    plan.withhold_backend_variables(config);
    if !plan.backend_variables.is_empty() && !plan.errored {
        session.backends.remember(&own);
    }
    let backend = session.backends.standing(&own)?.now.backend()?;
    let arguments = backend.config.entries().unwrap_or_default().iter();
    let texts = arguments.filter_map(|(name, value)| Some((name.clone(), value.as_str()?.clone())));
    plan.backend_arguments = (backend.kind == "local" && !backend.has_provider()).then(|| texts.collect());
    let sensitive = session.stores.sensitive_arguments(own.folder_for(&backend), &backend).await?;
    session.shell.terminal.report(&Vec::from_iter(sensitive.iter().filter_map(|name| exposed(plan, config, name))));
    Ok(())
}

/// Warns of a credential in a variable that the plan needs for something else too.
fn exposed(plan: &Plan, config: &Config, argument: &str) -> Option<Diagnostic> {
    let credential =
        config.backend.config.get(argument).filter(|value| value.as_str().is_some_and(|it| !it.is_empty()))?;
    let (name, _) = plan.variables.iter().find(|(_, value)| value.value() == *credential)?;
    let warning = Diagnostic::warning("The saved plan holds a credential")
        .detail(format!("The backend's `{argument}` is the value of `var.{name}`, which the plan needs."))
        .help("Give the backend a variable of its own with no default, or use `init -backend-config`.");
    Some(warning)
}

/// The folder's store, if that is the one that `plan` was made against. `config` is the plan's.
pub async fn reopen(
    session: &Session<'_>,
    plan: &Plan,
    config: &Config,
    inputs: &Inputs,
) -> Result<(OwnBackend, Rc<dyn StateStore>), Diagnostics> {
    let planned = session.own_backend(config);
    let mut own = OwnBackend { block: plan.backend_now(&session.context, inputs), ..planned.clone() };
    if session.statefile_for(&own).is_some() {
        return session.store_of(&own).await.map(|store| (own, store));
    }
    let local: Option<Vec<(Str, Value)>> = plan
        .backend_arguments
        .as_ref()
        .map(|arguments| arguments.iter().map(|(name, text)| (name.clone(), Value::string(text.clone()))).collect());
    // A checkout that has seen no `init` takes a local state's path from the plan.
    let standing = session.backends.standing(&own)?;
    if let Some(local) = &local
        && standing.recorded.is_none()
        && standing.now == Backends::afresh(&planned)?
    {
        own.given = local.clone();
    }
    let store = session.store_of(&own).await?;
    let place = store.place(&plan.workspace);
    // A relative path follows the project to another folder.
    let here = match local {
        Some(local) => {
            let backend = Backend { config: Value::object(local), ..Backend::default() };
            Some(session.stores.open(&own.home, &backend).await?.place(&plan.workspace))
        }
        None => None,
    };
    match plan.place.as_ref().or(here.as_ref()) {
        Some(then) if *then != place && here.as_ref() != Some(&place) => {
            Err(Diagnostic::error("This plan is for another state")
                .detail(format!("It was made against {then}, and this folder's backend means {place}."))
                .help("Plan again.")
                .into())
        }
        _ => Ok((own, store)),
    }
}
