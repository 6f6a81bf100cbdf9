//! Makes a pack from a real provider, and measures how close the simulation then comes to it.
//!
//! The provider is asked for schemas, validations and plans. It is never asked to read or to apply.

mod bench;
mod compare;
mod form;
mod overrides;
mod probe;
mod rules;
mod sample;
mod settings;

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde_json::json;
use yuba_engine::provider::Provider;
use yuba_engine::{Mode, Schema};
use yuba_lang::Diagnostic;
use yuba_sim::pack::{Capture, Facts, Model};
use yuba_value::Str;

use bench::Bench;
pub use bench::Supply;
pub use compare::{Tally, Verdict, compare, draw};
pub use overrides::Overrides;

/// Copies of the provider that are probed at once. Each has its own process, so a crash spoils only one type.
const LANES: usize = 2;

/// What probing learnt, by a key that holds all that it depended on.
pub type Learnt = BTreeMap<String, Facts>;

/// Probes the types that `learnt` lacks, and leaves in it those of this capture. `progress` hears `(done, all)`.
pub async fn capture(
    supply: &Supply,
    overrides: &Overrides,
    learnt: &mut Learnt,
    progress: &dyn Fn(usize, usize),
) -> Result<Capture, Diagnostic> {
    let provider = supply.start().await?;
    let version = provider.version().unwrap_or_default().to_string();
    let mut types = BTreeMap::new();
    for mode in [Mode::Managed, Mode::Data, Mode::Ephemeral] {
        for ty in provider.type_names(mode) {
            let schema = schema_of(&*provider, mode, &ty).await?;
            types.insert((mode, ty), Model { schema, facts: Facts::default() });
        }
    }
    for (mode, ty, own) in overrides.all() {
        let model = types.get(&(mode, ty.clone())).ok_or_else(|| {
            let missing = overrides::invalid(format!("{} has no {} `{ty}`.", supply.source, mode.noun()));
            missing.suggest(ty, provider.type_names(mode))
        })?;
        let mut facts = own.over(ty, &Facts::default())?;
        facts.choices.extend(own.samples.keys().map(|path| (path.clone(), Vec::new())));
        facts.check(&model.schema.block).map_err(|cause| overrides::invalid(format!("For {ty}, {cause}.")))?;
    }

    let key = |ty: &Str| json!([probe::REVISION, ty, version, supply.arguments, overrides.samples(ty)]).to_string();
    let (mut kept, mut pending) = (std::mem::take(learnt), Vec::new());
    for ((_, ty), model) in types.iter().filter(|((mode, _), _)| *mode == Mode::Managed) {
        match kept.remove_entry(&key(ty)) {
            Some(entry) => learnt.extend([entry]),
            None => pending.push((ty, &model.schema)),
        }
    }
    let work = async |bench: &Bench, (ty, schema): &(&Str, &Schema)| {
        let trial = bench.trial(ty, (*schema).clone());
        let facts = probe::probe(&trial, &overrides.samples(ty)).await;
        Ok((key(ty), facts))
    };
    learnt.extend(in_lanes(supply, &pending, progress, work).await?);

    for ((_, ty), model) in types.iter_mut().filter(|((mode, _), _)| *mode == Mode::Managed) {
        model.facts = learnt.get(&key(ty)).cloned().unwrap_or_default();
    }
    for (mode, ty, own) in overrides.all() {
        if let Some(model) = types.get_mut(&(mode, ty.clone())) {
            model.facts = Facts { overridden: true, ..own.over(ty, &model.facts)? };
        }
    }
    let functions =
        provider.functions().into_iter().filter_map(|name| Some((name.clone(), provider.signature(&name)?)));
    let (source, config, meta) = (supply.source.clone(), provider.config_schema(), provider.meta_schema());
    Ok(Capture { source, version, config, meta, types, functions: functions.collect() })
}

async fn schema_of(provider: &dyn Provider, mode: Mode, ty: &str) -> Result<Schema, Diagnostic> {
    let missing = || Diagnostic::error("Unknown type").detail(format!("The provider has no {} {ty}.", mode.noun()));
    provider.schema(mode, ty).await?.ok_or_else(missing)
}

/// The results come in any order.
async fn in_lanes<T, R>(
    supply: &Supply,
    items: &[T],
    progress: &dyn Fn(usize, usize),
    work: impl AsyncFn(&Bench, &T) -> Result<R, Diagnostic>,
) -> Result<Vec<R>, Diagnostic> {
    let (queue, results) = (RefCell::new(items.iter()), RefCell::new(Vec::new()));
    let next = || queue.borrow_mut().next();
    let lane = async |_| {
        let bench = Bench::new(supply);
        while let Some(item) = next() {
            bench.provider().await?;
            let result = work(&bench, item).await?;
            results.borrow_mut().push(result);
            progress(results.borrow().len(), items.len());
        }
        Ok::<(), Diagnostic>(())
    };
    futures::future::try_join_all((0..LANES).map(lane)).await?;
    Ok(results.into_inner())
}
