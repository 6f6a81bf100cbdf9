//! `ignore_changes`: the configuration that a provider sees has the prior value at each ignored path.

use yuba_value::{Path, PathStep, Refinements, Type, Value};

use crate::BlockSchema;
use crate::config::Ignored;

pub(crate) fn ignore_changes(schema: &BlockSchema, ignored: &Ignored, prior: &Value, config: &Value) -> Value {
    if ignored.all.is_none() || prior.is_null() {
        return ignore_paths(ignored, prior, config);
    }
    schema.map_attributes(prior, &|_| true, &|attribute, value| {
        if attribute.is_configurable() { value.clone() } else { Value::null(value.ty()) }
    })
}

/// Live keys and elements may yet be merged into an unknown collection, so the configuration does not bound its size.
pub(crate) fn without_lengths(value: &Value) -> Value {
    match value.as_unknown() {
        _ if value.is_wholly_known() => value.clone(),
        Some(unknown) => {
            let refinements = Refinements { min_length: 0, max_length: None, ..unknown.refinements.clone() };
            Value::refined(unknown.ty.clone(), refinements, unknown.origin.clone()).with_marks(value.marks())
        }
        None => value.map_children(|_, child| without_lengths(child)),
    }
}

/// As [`ignore_changes`], but `all` keeps computed attributes too, as a planned object needs.
pub(crate) fn ignore_paths(ignored: &Ignored, prior: &Value, config: &Value) -> Value {
    match ignored.all {
        _ if prior.is_null() => config.clone(),
        Some(_) => prior.clone(),
        None => {
            let paths = ignored.paths.iter().filter_map(|ignored| ignored.path.as_ref()).map(Path::steps);
            paths.fold(config.clone(), |config, steps| restore(steps, prior, &config).unwrap_or(config))
        }
    }
}

/// `None` where the path does not lead to anything that could be kept.
fn restore(steps: &[PathStep], prior: &Value, config: &Value) -> Option<Value> {
    let Some((step, rest)) = steps.split_first() else { return Some(prior.clone()) };
    match (step, config.ty()) {
        (PathStep::Key(key) | PathStep::Attribute(key), Type::Map(element)) if rest.is_empty() => {
            let kept = prior.get(key).filter(|kept| kept.ty() == *element || *element == Type::Any);
            let others = config.entries().unwrap_or_default().iter().filter(|(name, _)| name != key).cloned();
            let entries: Vec<_> = others.chain(kept.map(|kept| (key.clone(), kept.clone()))).collect();
            let stays = !config.is_known() || (entries.is_empty() && config.is_null());
            (!stays).then(|| Value::map((*element).clone(), entries).with_marks(config.marks()))
        }
        // OpenTofu reads a key in brackets on anything but a map as the whole of that value.
        (PathStep::Key(_), _) if rest.is_empty() => Some(prior.clone()),
        (PathStep::Key(_), Type::Object(_)) | (_, Type::Set(_)) => None,
        (_, ty) => {
            let restored = restore(rest, prior.child(step)?, config.child(step)?)?;
            let fits = ty.element().is_none_or(|element| restored.ty() == *element);
            let pick =
                |at: PathStep, child: &Value| if at.as_key() == step.as_key() { &restored } else { child }.clone();
            fits.then(|| config.map_children(pick))
        }
    }
}
