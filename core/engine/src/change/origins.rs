//! Providers drop the origins of unknowns. These functions put them back, one hop at a time.

use yuba_value::{Cause, CauseKind, Origin, Path, PathStep, Value};

use crate::InstanceAddr;

/// An unknown comes from the expression that set it, or else from the provider of this instance.
pub(crate) fn trace_origins(planned: &Value, config: &Value, address: &InstanceAddr) -> Value {
    if planned.is_wholly_known() {
        return planned.clone();
    }
    let kind = CauseKind::Instance(address.to_string().into());
    // What the provider leaves open may hinge on any argument that is.
    let from_outside = config.origin().is_from_outside();
    planned.with_origins(&mut |path, unknown| {
        let mut configured = config;
        for step in path.steps() {
            // The order of a set may have changed, so the whole set answers for its elements.
            match configured.child(step).filter(|_| !matches!(configured.kind(), yuba_value::Kind::Set(_))) {
                Some(child) => configured = child,
                None => break,
            }
        }
        let known = [configured.origin(), unknown.origin.clone()].into_iter().find(|found| !found.causes().is_empty());
        known.unwrap_or_else(|| Origin::new(Cause { kind: kind.clone(), path: path.clone(), from_outside }))
    })
}

/// To whoever reads `value`, each of its unknowns comes from `kind`.
pub(crate) fn as_dependents_see(value: &Value, kind: impl FnOnce() -> CauseKind) -> Value {
    if value.is_wholly_known() {
        return value.clone();
    }
    let kind = kind();
    value.with_origins(&mut |path: &Path, unknown| {
        let from_outside = matches!(kind, CauseKind::Input(_)) || unknown.origin.is_from_outside();
        Origin::new(Cause { kind: kind.clone(), path: path.clone(), from_outside })
    })
}

/// `value`, with the parts at `paths` left for the provider of this instance to decide.
pub(crate) fn undecided_at(value: &Value, paths: &[Path], address: &InstanceAddr) -> Value {
    fn rewrite(value: &Value, steps: &[PathStep], origin: &Origin) -> Value {
        let Some((first, rest)) = steps.split_first() else {
            return Value::unknown(value.ty(), origin.clone()).with_marks(value.deep_marks());
        };
        let is_on_the_way = |step: PathStep| step.as_key() == first.as_key();
        value.map_children(|step, child| if is_on_the_way(step) { rewrite(child, rest, origin) } else { child.clone() })
    }
    paths.iter().fold(value.clone(), |value, path| {
        let kind = CauseKind::Instance(address.to_string().into());
        rewrite(&value, path.steps(), &Origin::new(Cause { kind, path: path.clone(), from_outside: false }))
    })
}
