//! `-unknown`: root variables, or parts of them, that a plan is made without.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use yuba_lang::Diagnostic;
use yuba_value::{Cause, CauseKind, Origin, Path, PathStep, Refinements, Str, Type, Value};

use super::Given;
use crate::config::{Module, Variable};
use crate::{Context, Plan, Proposal};

/// A root variable, or a part of one, that is still to be bound.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct UnknownInput {
    pub name: Str,
    pub path: Path,
    pub ty: Type,
    /// An upstream unit's output binds it, and not whoever applies the plan.
    pub is_upstream: bool,
}

/// As `-unknown` takes it.
impl fmt::Display for UnknownInput {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.name)?;
        self.path.steps().iter().try_for_each(|step| match step {
            PathStep::Attribute(key) | PathStep::Key(key) => write!(f, ".{key}"),
            PathStep::Index(index) => write!(f, ".{index}"),
        })
    }
}

impl Plan {
    /// Whether `-unknown` left something to [`bind`](crate::bind).
    pub fn awaits_inputs(&self) -> bool {
        self.unknown_inputs.iter().any(|input| !input.is_upstream)
    }
}

/// The variable that `NAME.ATTR…` starts with.
pub(crate) fn variable_of(unknown: &str) -> &str {
    unknown.split(['.', '[', '=']).next().unwrap_or_default()
}

pub(crate) fn undeclared(unknown: &str, declared: impl IntoIterator<Item: AsRef<str>>) -> Diagnostic {
    let name = variable_of(unknown);
    Diagnostic::error("Undeclared variable in -unknown")
        .detail(format!("There is no root variable `{name}`."))
        .suggest(variable_of(unknown.strip_prefix("var.").unwrap_or(name)), declared)
}

/// Makes what `unknown` names unknown in `values`. The other parts keep the given value, or the default.
pub(super) fn withhold(
    context: &Context,
    module: &Module,
    unknown: &str,
    values: &mut BTreeMap<Str, Given>,
) -> Result<(), Diagnostic> {
    if !context.proposals.has(Proposal::UnknownInputs) {
        return Err(Diagnostic::error("Unknown inputs are switched off")
            .detail("`-unknown` belongs to the proposal `unknown-inputs`.")
            .help("Add `unknown-inputs` to `-proposals`, or give the variable a value."));
    }
    let found = module.variables.get_key_value(variable_of(unknown));
    let (name, variable) = found.ok_or_else(|| undeclared(unknown, module.variables.keys()))?;
    let keys: Vec<_> = unknown.split('.').skip(1).collect();
    if unknown.contains(['[', '=']) || keys.contains(&"") {
        return Err(invalid(format!("Write `-unknown={name}` or `-unknown={name}.ATTR`, with no brackets or value.")));
    }
    let given = values.get(name);
    let base = given.map(|given| &given.value).filter(|value| variable.nullable || !value.is_null());
    let base = base.or(variable.default.as_ref()).cloned().unwrap_or_else(|| Value::null(Type::Any));
    // What does not fit is reported when the variable is settled.
    let fitted = |value: Value| variable.fit(value.clone()).unwrap_or(value);
    let hole = |ty: &Type, path: Path| {
        let refinements = Refinements { not_null: path.is_empty() && !variable.nullable, ..Refinements::default() };
        let cause = Cause { kind: CauseKind::Input(name.clone()), path, from_outside: true };
        Value::refined(ty.clone(), refinements, Origin::new(cause))
    };
    let value = replace_part(&fitted(base), &variable.ty(), &keys, Path::default(), &hole);
    let value = fitted(value.map_err(|problem| problem.at(&variable.span))?);
    let is_unreadable = !keys.is_empty() && given.is_some_and(|given| given.is_unreadable);
    values.insert(name.clone(), Given { is_unreadable, ..value.into() });
    Ok(())
}

fn invalid(detail: String) -> Diagnostic {
    Diagnostic::error("Invalid -unknown option").detail(detail)
}

/// `value`, with what `make` gives in the place that `keys` lead to. Objects and maps on the way are made as needed.
pub(super) fn replace_part(
    value: &Value,
    ty: &Type,
    keys: &[&str],
    path: Path,
    make: &dyn Fn(&Type, Path) -> Value,
) -> Result<Value, Diagnostic> {
    let Some((&key, rest)) = keys.split_first() else { return Ok(make(ty, path)) };
    let (step, inner) = match ty {
        Type::Map(element) => (PathStep::Key(key.into()), &**element),
        Type::Any => (PathStep::Attribute(key.into()), ty),
        Type::Object(object) => {
            let names = object.attributes().iter().map(|(name, _)| name);
            let absent = || invalid(format!("The type {ty} has no attribute `{key}`.")).suggest(key, names);
            (PathStep::Attribute(key.into()), object.get(key).ok_or_else(absent)?)
        }
        _ => return Err(invalid(format!("The type {ty} has no part `{key}`. Only objects and maps have such parts."))),
    };
    if !value.is_known() {
        return Ok(value.clone());
    }
    let no_parts = || invalid(format!("The given value is not an object or a map, so it has no part `{key}`."));
    let entries = if value.is_null() { &[][..] } else { value.entries().ok_or_else(no_parts)? };
    let mut entries: BTreeMap<_, _> = entries.iter().cloned().collect();
    let old = entries.remove(key).unwrap_or_else(|| Value::null(Type::Any));
    entries.insert(key.into(), replace_part(&old, inner, rest, path.join(step), make)?);
    Ok(Value::object(entries).with_marks(value.marks()))
}

/// What is unknown in the value of one variable. Upstream outputs count as one input, since their keys may be secret.
pub(crate) fn unknown_inputs(name: &Str, variable: &Variable, value: &Value) -> Vec<UnknownInput> {
    let whole =
        |is_upstream| UnknownInput { name: name.clone(), path: Path::default(), ty: variable.ty(), is_upstream };
    let (mut found, mut has_upstream) = (Vec::new(), false);
    value.visit(&mut |path, part| {
        if !part.is_known() && is_withheld(part) {
            found.push(UnknownInput { path: path.clone(), ty: part.ty(), ..whole(false) });
        } else {
            has_upstream |= !part.is_known();
        }
        !part.is_wholly_known()
    });
    if variable.ephemeral && !found.is_empty() {
        // No plan holds its known parts.
        found = vec![whole(false)];
    }
    found.extend(has_upstream.then(|| whole(true)));
    found
}

/// Whether `-unknown` is why some part of `value` is unknown.
pub(super) fn is_withheld(value: &Value) -> bool {
    value.origin().causes().iter().any(|cause| matches!(cause.kind, CauseKind::Input(_)))
}
