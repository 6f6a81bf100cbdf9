//! Looks at a state without planning: the console's scope, and the schemas that `show` needs.

use yuba_lang::{Diagnostic, Diagnostics, Scope};
use yuba_value::Value;

use super::selection::everything;
use super::stored_providers;
use super::validate::start_providers;
use crate::graph::Graph;
use crate::provider::Pool;
use crate::walk::{Names, Phase, Site, Walk};
use crate::{Config, Context, Inputs, Schemas, State};

/// `None` when the instance is not stored, or is stored in a schema that only its provider can upgrade.
pub(super) fn stored_value(site: &Site, state: &State) -> Option<Value> {
    state.object(&site.address, None)?.value(site.schema).ok()
}

/// Calls `session` with the root module's scope, in which resources have their stored values.
pub async fn console(
    context: &Context,
    config: &Config,
    inputs: &Inputs,
    state: &State,
    session: &mut dyn FnMut(&dyn Scope),
) -> Diagnostics {
    let (given, mut report) = inputs.collect(context, config.root());
    let (mut graph, problems) = Graph::new(config, stored_providers(state));
    let pool = Pool::new(context, config);
    report.extend(problems.into_iter().chain(start_providers(&mut graph, &pool).await));
    for required in config.root().required_providers.values() {
        // Only for its functions. A call to one says so if the provider is missing.
        let _ = pool.any(&required.source).await;
    }
    let walk = Walk::new(context, &graph, &pool, &given, (Phase::Inspect, Some(context.machine.now())));
    let stored = async |site: &Site| {
        let unknown = || Value::unknown(site.schema.block.ty().clone(), Default::default());
        Ok(Some(stored_value(site, state).unwrap_or_else(unknown)))
    };
    walk.run(&everything(&graph, None), async |id| walk.each_instance(id, &stored).await).await;
    report.extend(walk.report.take());
    if !config.has_errors && !report.has_errors() {
        session(&Names::new(&walk, &walk.root));
    }
    report.tidy()
}

pub async fn schemas_of(context: &Context, config: &Config, state: &State) -> Result<Schemas, Diagnostics> {
    let pool = Pool::new(context, config);
    for (address, instance) in &state.instances {
        let schema = pool.schema(&instance.provider.source, &address.resource).await?;
        if instance.objects().any(|(_, object)| object.schema_version != schema.version) {
            return Err(Diagnostic::error("The state follows another schema")
                .detail(format!("{address} was stored by another version of its provider."))
                .help("If that version was older, `yuba apply -refresh-only` upgrades the state. If newer, use it.")
                .into());
        }
    }
    Ok(pool.schemas.take())
}
