//! Finds the rules that could never hold, or never match, before there is a change to try them on.

use std::collections::BTreeMap;

use yuba_lang::{Diagnostic, Diagnostics};
use yuba_value::Type;

use super::Judge;
use crate::provider::Pool;
use crate::{Config, Context, Mode, ResourceName};

pub(crate) async fn validate(context: &Context, config: &Config, pool: &Pool<'_>) -> Diagnostics {
    let mut report = Diagnostics::default();
    if config.policies.is_empty() {
        return report;
    }
    let mut declared = BTreeMap::new();
    for module in config.modules.iter().map(|node| &node.module) {
        for (name, resource) in module.resources.iter().filter(|(name, _)| name.mode == Mode::Managed) {
            declared.entry(&name.ty).or_insert_with(|| module.provider_source(&resource.provider.name.local));
        }
    }
    let judge = Judge::new(context, None, false);
    for policy in &config.policies {
        let ty = &policy.resource_type;
        let implied = || config.root().provider_source(ty.split('_').next().unwrap_or_default());
        let source = declared.get(ty).cloned().unwrap_or_else(implied);
        let mut object = Type::Any;
        if source.is_builtin() || config.required_providers.contains_key(&source) {
            let name = ResourceName { mode: Mode::Managed, ty: ty.clone(), name: policy.name.clone() };
            match pool.schema(&source, &name).await {
                Ok(schema) => object = schema.block.ty().clone(),
                Err(error) if pool.started(&source).is_some() => report.push(error.at(&policy.type_span)),
                // The resources that need this provider say that it cannot start.
                Err(_) => {}
            }
        } else {
            report.push(
                Diagnostic::warning("A policy may match nothing")
                    .at(&policy.type_span)
                    .detail(format!("No provider of this configuration has the type `{ty}`."))
                    .suggest(ty, declared.keys()),
            );
        }
        report.extend(judge.try_out(policy, &object));
    }
    report
}
