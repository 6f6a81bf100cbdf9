//! An approved plan is an upper bound: its known values hold, and its actions stay or weaken.

use rustc_hash::FxHashMap;
use yuba_lang::functions::encode_expr;
use yuba_value::{Kind, Marks, Path, Str, Value};

use crate::{Action, Change, Config, Goal, InstanceAddr, Plan};

const LONGEST_QUOTE: u64 = 400;

/// An approved action that the real inputs made smaller, or needless.
#[derive(Clone, Debug)]
pub struct Weakened {
    pub address: InstanceAddr,
    pub approved: Action,
    pub now: Action,
}

impl std::fmt::Display for Weakened {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}: approved {}, now {}", self.address, verb(self.approved), verb(self.now))
    }
}

/// `fresh` is what [`bind`](super::bind) made of `approved`. A read is no change, and what is deferred is still to come.
pub fn weakened(approved: &Plan, fresh: &Plan) -> Vec<Weakened> {
    let now = by_object(fresh.changes.iter().chain(fresh.deferred.iter().map(|deferred| &deferred.change)));
    let compare = |change: &Change| {
        let now = now.get(&(&change.address, &change.deposed)).map_or(Action::NoOp, |change| change.action);
        (change.action != Action::Read && is_weaker(now, change.action)).then(|| Weakened {
            address: change.address.clone(),
            approved: change.action,
            now,
        })
    };
    approved.changes.iter().filter_map(compare).collect()
}

fn by_object<'a>(
    changes: impl IntoIterator<Item = &'a Change>,
) -> FxHashMap<(&'a InstanceAddr, &'a Option<Str>), &'a Change> {
    changes.into_iter().map(|change| ((&change.address, &change.deposed), change)).collect()
}

/// What a change does beside its action, and that the approved one did not show.
fn side_effects(change: &Change, bound: Option<&Change>) -> Vec<String> {
    let mut effects = Vec::new();
    if change.importing.is_some() && change.importing.as_ref() != bound.and_then(|bound| bound.importing.as_ref()) {
        effects.push("this import".to_owned());
    }
    let was_shown = |from: &&InstanceAddr| bound.is_some_and(|bound| bound.moved_from.as_ref() == Some(*from));
    effects.extend(change.moved_from.iter().filter(|from| !was_shown(from)).map(|from| format!("a move from {from}")));
    // Blocks that were unknown as a whole did not show their attributes.
    let could_be_sent = |bound: &Change, path: &Path| {
        let mut around = (0..path.steps().len()).map(|length| path.steps()[..length].iter().cloned().collect::<Path>());
        bound.write_only.contains(path) || around.any(|at| bound.after.at(&at).is_some_and(|part| !part.is_known()))
    };
    let sent = change.write_only.iter().filter(|path| bound.is_some_and(|bound| !could_be_sent(bound, path)));
    effects.extend(sent.map(|path| format!("sending the write-only {}", path.to_string().trim_start_matches('.'))));
    effects.into_iter().map(|effect| format!("{}: {effect} was not approved", change.address)).collect()
}

/// With `-refresh-only`, the drift is what gets applied.
fn unapproved_drift(approved: &Plan, fresh: &Plan) -> Vec<String> {
    let shown = by_object(&approved.drift);
    let compare = |drift: &Change| match shown.get(&(&drift.address, &drift.deposed)) {
        Some(shown) => differences(&drift.address.to_string(), &shown.after, &drift.after, None),
        None => vec![format!("{}: has changed since the plan was made", drift.address)],
    };
    fresh.drift.iter().flat_map(compare).collect()
}

/// Each way in which `fresh` goes beyond `approved`, as a line for people.
pub fn excesses(approved: &Plan, fresh: &Plan, config: &Config) -> Vec<String> {
    let mut lines = Vec::new();
    for (name, value) in &approved.variables {
        if let Some(real) = fresh.variables.get(name) {
            let is_sensitive = config.root().variables.get(name).is_some_and(|variable| variable.sensitive);
            let marks = if is_sensitive { Marks::SENSITIVE } else { Marks::empty() };
            lines.extend(differences(&format!("var.{name}"), value, &real.value().with_marks(marks), None));
        }
    }

    if approved.options.goal == Goal::RefreshOnly {
        lines.extend(unapproved_drift(approved, fresh));
    }

    let bounds = by_object(&approved.changes);
    // A change that is newly deferred is not made, and the outputs behind it stay as they are.
    let mut has_weakened = fresh.deferred.len() > approved.deferred.len();
    for change in &fresh.changes {
        let bound = bounds.get(&(&change.address, &change.deposed));
        let allowed = bound.map_or(Action::NoOp, |bound| bound.action);
        let is_weaker = is_weaker(change.action, allowed);
        has_weakened |= is_weaker;
        if change.action != allowed && !is_weaker && change.action != Action::Read {
            lines.push(format!("{}: approved {}, now {}", change.address, verb(allowed), verb(change.action)));
            continue;
        }
        lines.extend(side_effects(change, bound.copied()));
        if let Some(bound) = bound.filter(|_| change.action != Action::NoOp) {
            let kept = is_weaker.then_some(&*change.before);
            lines.extend(differences(&change.address.to_string(), &bound.after, &change.after, kept));
        }
    }

    for (name, change) in &fresh.outputs {
        if let Some(bound) = approved.outputs.get(name) {
            let kept = has_weakened.then_some(&*change.before);
            lines.extend(differences(&format!("output.{name}"), &bound.after, &change.after, kept));
        }
    }
    lines
}

fn is_weaker(action: Action, than: Action) -> bool {
    match action {
        Action::NoOp => than != Action::NoOp,
        Action::Update | Action::Create => than.is_replace(),
        _ => false,
    }
}

fn verb(action: Action) -> String {
    if action == Action::NoOp { "no change".into() } else { action.names().join(" then ") }
}

/// Where `real` breaks what `approved` promised. A part that is as it was in `kept` is excused.
pub fn differences(subject: &str, approved: &Value, real: &Value, kept: Option<&Value>) -> Vec<String> {
    let mut broken = Vec::new();
    compare(&approved.unmark_deep(), &real.unmark_deep(), &mut Path::default(), &mut broken);
    if let Some(kept) = kept {
        let (kept, real) = (kept.unmark_deep(), real.unmark_deep());
        broken.retain(|path| kept.at(path) != real.at(path));
    }
    let line = |path: Path| {
        let mut parts = (0..=path.steps().len()).map(|length| path.steps()[..length].iter().cloned().collect::<Path>());
        let is_marked = |at: &Path| [approved, real].iter().filter_map(|v| v.at(at)).any(|v| v.marks().hides_content());
        // Even the keys inside a hidden value are hidden.
        match parts.find(is_marked) {
            Some(hidden) => format!("{subject}{hidden}: a sensitive value differs"),
            None => format!("{subject}{path}: approved {}, now {}", shown(approved.at(&path)), shown(real.at(&path))),
        }
    };
    let mut lines: Vec<_> = broken.into_iter().map(line).collect();
    lines.dedup();
    lines
}

fn shown(value: Option<&Value>) -> String {
    match value {
        None => "nothing".into(),
        Some(value) if value.deep_marks().hides_content() => "(sensitive value)".into(),
        Some(value) if !value.is_wholly_known() => "(known after apply)".into(),
        Some(value) if value.weight() > LONGEST_QUOTE => "(a long value)".into(),
        Some(value) => encode_expr(value).lines().map(str::trim).collect::<Vec<_>>().join(" "),
    }
}

/// Neither value has marks.
fn compare(approved: &Value, real: &Value, path: &mut Path, broken: &mut Vec<Path>) {
    let keys = |value: &'_ Value| value.entries().map(|all| all.iter().map(|(key, _)| key.clone()).collect::<Vec<_>>());
    let size = |value: &Value| value.items().map(<[_]>::len);
    let holds = match approved.kind() {
        Kind::Unknown(unknown) => !real.is_known() || unknown.admits(real),
        Kind::Null(_) => real.is_null(),
        // Elements with unknown parts have no place of their own, and may turn out the same.
        Kind::Set(bounds) if !approved.is_wholly_known() => real.items().is_some_and(|items| {
            bounds.iter().all(|bound| items.iter().any(|item| fits(bound, item)))
                && items.iter().all(|item| bounds.iter().any(|bound| fits(bound, item)))
        }),
        Kind::Bool(_) | Kind::Number(_) | Kind::String(_) => approved == real,
        _ if (keys(approved), size(approved)) != (keys(real), size(real)) => false,
        _ => {
            for ((step, approved), (_, real)) in approved.children().zip(real.children()) {
                path.push(step);
                compare(approved, real, path, broken);
                path.pop();
            }
            true
        }
    };
    if !holds {
        broken.push(path.clone());
    }
}

fn fits(approved: &Value, real: &Value) -> bool {
    let mut broken = Vec::new();
    compare(approved, real, &mut Path::default(), &mut broken);
    broken.is_empty()
}
