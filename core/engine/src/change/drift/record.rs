//! Between a configuration and the record that the state keeps of it.

use yuba_value::{Marks, Path, PathStep, Stored, Type, Value};

use super::Watched;
use crate::{Baseline, BlockSchema};

/// What to remember once `config`, which is wholly known, is applied.
pub(crate) fn record(schema: &BlockSchema, watched: &Watched, config: &Value) -> Baseline {
    let config = schema.mark_sensitive(&schema.null_write_only(config));
    let config = config.without_marks_deep(Marks::CONCEALED);
    let entry = |path: Path| Stored::new(part_with_marks(&config, &path)).ok().map(|value| (path, value));
    Baseline(watched.recorded_paths(&Path::default()).into_iter().filter_map(entry).collect())
}

/// The part at `path`, or null, with the marks of all that holds it.
pub(crate) fn part_with_marks(whole: &Value, path: &Path) -> Value {
    path.steps().iter().fold(whole.clone(), |value, step| {
        value.child(step).cloned().unwrap_or(Value::null(Type::Any)).with_marks(value.marks())
    })
}

/// The configuration as it was last applied. Where there is no record, today's is adopted.
/// The result is only for comparing: a record may follow an older schema, so it has no particular type.
pub(crate) fn last_applied(baseline: &Baseline, config: &Value) -> Value {
    baseline.0.iter().fold(config.clone(), |whole, (path, value)| put(&whole, path.steps(), value))
}

fn put(whole: &Value, steps: &[PathStep], new: &Value) -> Value {
    let Some((step, rest)) = steps.split_first() else { return new.clone() };
    let part = put(whole.child(step).unwrap_or(&Value::null(Type::Any)), rest, new);
    match step {
        PathStep::Attribute(name) | PathStep::Key(name) => {
            Value::object(whole.entries().unwrap_or_default().iter().cloned().chain([(name.clone(), part)]))
        }
        PathStep::Index(_) => {
            Value::tuple(whole.children().map(|(at, item)| if at == *step { &part } else { item }.clone()))
        }
    }
}
