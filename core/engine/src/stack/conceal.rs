//! Hides an upstream secret in what a downstream unit stored. A statefile does not record where such a value went,
//! so that is worked out again: from the marks on the planned values, from the secret's text, and from the references.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use yuba_value::{Marks, Path, PathStep, Stored, Str, Value, json};

use super::{StackPlan, UnitPlan};
use crate::{Change, Endpoint, Goal, InstanceAddr, Note, Plan, State};

/// A shorter secret would be found in too many texts by chance, and hides only its equals.
const SHORTEST_SEARCHED: usize = 4;

/// What one unit must not show.
#[derive(Clone, Default)]
struct Veil {
    texts: BTreeSet<Str>,
    /// For each instance that the configuration still asks for, where a secret goes.
    paths: BTreeMap<InstanceAddr, Vec<Path>>,
    /// The blocks that no secret reaches. `None` when the unit takes no secret at all.
    clear: Option<BTreeSet<Endpoint>>,
}

impl StackPlan {
    /// Each unit's plan, for display only.
    pub fn concealed_plans(&self) -> Vec<Cow<'_, Plan>> {
        self.units.iter().zip(self.veils()).map(|(unit, veil)| veil.plan(&unit.plan)).collect()
    }

    /// A state of `unit` from before or after this plan, for display only: upstream secrets are flagged as sensitive.
    pub fn concealed_state(&self, unit: &str, state: &State) -> State {
        let mut state = state.clone();
        let has_secret = |unit: &UnitPlan| {
            unit.plan.prior_state.outputs.values().any(|output| output.sensitive)
                || unit.plan.outputs.values().any(|output| output.after.deep_marks().hides_content())
                || unit.recipe.upstream.values().any(|outputs| is_concealed(outputs))
        };
        if self.units.iter().any(has_secret)
            && let Some((unit, veil)) = self.units.iter().zip(self.veils()).find(|(it, _)| it.path == unit)
        {
            veil.state(&unit.plan, &mut state);
        }
        state
    }

    /// Marks the upstream secrets in any value of `unit`. `None` when it takes none.
    pub fn concealer(&self, unit: &str) -> Option<crate::Conceal> {
        let (_, veil) = self.units.iter().zip(self.veils()).find(|(it, veil)| it.path == unit && !veil.is_idle())?;
        Some(std::rc::Rc::new(move |value| veil.by_text(value)))
    }

    fn veils(&self) -> impl Iterator<Item = Veil> {
        // Each unit's outputs, as stored and as planned, with those that only pass a secret on marked too.
        let mut given = BTreeMap::<&Str, [Value; 2]>::new();
        self.units.iter().map(move |unit| {
            let veil = Veil::new(unit, &given);
            let stored = stored_outputs(&unit.plan).map_children(|name, value| {
                let is_hidden = matches!(&name, PathStep::Attribute(name) if veil.hides_output(&unit.plan, name));
                if is_hidden { concealed(value) } else { veil.by_text(value) }
            });
            given.insert(&unit.path, [stored, veil.by_text(&unit.plan.shared_outputs())]);
            veil
        })
    }
}

impl Veil {
    fn new(unit: &UnitPlan, given: &BTreeMap<&Str, [Value; 2]>) -> Veil {
        let (mut veil, mut entrances, mut is_traceable) = (Veil::default(), Vec::new(), true);
        for link in &unit.links {
            let taken = unit.recipe.upstream.get(&link.unit).map(|outputs| &**outputs);
            for outputs in given.get(&link.unit).into_iter().flatten().chain(taken) {
                veil.learn_marked(outputs);
                match link.output.as_ref().and_then(|name| outputs.get(name)) {
                    Some(output) if is_concealed(output) => {
                        is_traceable &= link.to.is_some();
                        entrances.extend(link.to.as_ref().map(super::Receiver::endpoint));
                    }
                    None if unit.plan.errored && is_concealed(outputs) => is_traceable = false,
                    _ => {}
                }
            }
        }
        if !is_traceable {
            veil.clear = Some(BTreeSet::new());
        } else if !entrances.is_empty() {
            veil.clear = Some(out_of_reach(unit, &entrances));
        } else if veil.texts.is_empty() {
            return veil;
        }
        for change in unit.plan.changes.iter().filter(|change| !change.after.is_null()) {
            let paths = change.after.marked_paths(Marks::CONCEALED);
            veil.paths.insert(change.address.clone(), paths.iter().map(|path| by_name(&change.after, path)).collect());
            veil.learn_marked(&change.after);
            veil.learn_marked(&change.before.mark_paths(&paths, Marks::CONCEALED));
        }
        veil
    }

    fn is_idle(&self) -> bool {
        self.texts.is_empty() && self.clear.is_none()
    }

    fn learn_marked(&mut self, value: &Value) {
        for part in value.marked_paths(Marks::CONCEALED).iter().filter_map(|path| value.at(path)) {
            part.unmark_deep().visit(&mut |_, leaf| {
                self.texts.extend(leaf.as_str().filter(|text| !text.is_empty()).cloned());
                true
            });
        }
    }

    fn may_reach(&self, endpoint: &Endpoint) -> bool {
        self.clear.as_ref().is_some_and(|clear| !clear.contains(endpoint))
    }

    fn holds_secret(&self, text: &Str) -> bool {
        self.texts.contains(text)
            || self.texts.iter().any(|secret| secret.len() >= SHORTEST_SEARCHED && text.contains(secret.as_str()))
    }

    fn by_text(&self, value: &Value) -> Value {
        if self.texts.is_empty() {
            return value.clone();
        }
        let has_secret_key = value.entries().is_some_and(|entries| {
            matches!(value.ty(), yuba_value::Type::Map(_)) && entries.iter().any(|(key, _)| self.holds_secret(key))
        });
        if has_secret_key || value.as_str().is_some_and(|text| self.holds_secret(text)) {
            return concealed(value);
        }
        value.map_children(|_, child| self.by_text(child))
    }

    /// With no planned value to go by, any attribute but the id may hold something derived from a secret.
    fn object(&self, address: &InstanceAddr, value: &Value) -> Value {
        self.by_text(&match self.paths.get(address) {
            Some(paths) => value.mark_paths(paths, Marks::CONCEALED),
            None if self.may_reach(&Endpoint::Resource(address.block())) => value.map_children(|step, child| {
                let is_id = matches!(&step, PathStep::Attribute(name) if name == "id");
                if is_id || child.is_null() { child.clone() } else { concealed(child) }
            }),
            None => value.clone(),
        })
    }

    fn hides_output(&self, plan: &Plan, name: &Str) -> bool {
        plan.outputs.get(name).is_some_and(|output| is_concealed(&output.after))
            || (!is_traced(plan, name) && self.may_reach(&Endpoint::Output(name.clone())))
    }

    fn change(&self, change: &mut Change) {
        for value in [&mut change.before, &mut change.after] {
            replace(value, |value| self.object(&change.address, value));
        }
        for note in &mut change.notes {
            if let Note::KeptDrift { configured, live, .. } = note {
                let is_secret = is_concealed(&self.by_text(configured));
                for value in [configured, live] {
                    replace(value, |value| if is_secret { concealed(value) } else { self.by_text(value) });
                }
            }
        }
    }

    fn plan<'a>(&self, plan: &'a Plan) -> Cow<'a, Plan> {
        if self.is_idle() {
            return Cow::Borrowed(plan);
        }
        let mut shown = plan.clone();
        let deferred = shown.deferred.iter_mut().map(|deferred| &mut deferred.change);
        shown.changes.iter_mut().chain(&mut shown.drift).chain(deferred).for_each(|change| self.change(change));
        for (name, output) in &mut shown.outputs {
            let is_hidden = self.hides_output(plan, name);
            let hide = |value: &Value, is_whole| {
                if is_whole && !value.is_null() { concealed(value) } else { self.by_text(value) }
            };
            replace(&mut output.before, |value| hide(value, is_hidden));
            replace(&mut output.after, |value| hide(value, is_hidden && !is_traced(plan, name)));
        }
        Cow::Owned(shown)
    }

    /// Flags whole attributes, since only a schema could tell the paths inside them.
    fn state(mut self, plan: &Plan, state: &mut State) {
        if self.is_idle() {
            return;
        }
        for (address, instance) in &state.instances {
            for (_, object) in instance.objects() {
                let paths = self.paths.get(address).map_or(&[][..], Vec::as_slice);
                self.learn_marked(&attributes(object).mark_paths(paths, Marks::CONCEALED));
            }
        }
        for (address, instance) in &mut state.instances {
            for object in instance.current.iter_mut().chain(instance.deposed.values_mut()) {
                let shown = self.object(address, &attributes(object));
                let hidden = shown.entries().unwrap_or_default().iter().filter(|(_, value)| is_concealed(value));
                object.sensitive.extend(hidden.map(|(name, _)| Path::attribute(name.clone())));
            }
        }
        for (name, output) in &mut state.outputs {
            output.sensitive |= self.hides_output(plan, name) || is_concealed(&self.by_text(&output.value));
        }
    }
}

/// As they were before the plan. Its prior state already has each new value that is known.
fn stored_outputs(plan: &Plan) -> Value {
    let kept = plan.prior_state.shared_outputs();
    let old = plan.outputs.iter().filter(|(_, change)| !change.before.is_null()).map(|(name, change)| {
        let value = change.before.unmark_deep();
        (name.clone(), if change.before.deep_marks().hides_content() { concealed(&value) } else { value })
    });
    Value::object(kept.entries().unwrap_or_default().iter().cloned().chain(old))
}

/// Whether the output's planned value came from planned objects, which carry marks, and not from stored ones.
fn is_traced(plan: &Plan, output: &Str) -> bool {
    plan.options.goal == Goal::Converge
        && !plan.deferred_outputs.contains(output)
        && plan.outputs.get(output).is_some_and(|output| !output.after.is_null())
}

/// A statefile wraps an attribute of no fixed type as `{ value, type }`.
fn attributes(object: &crate::Object) -> Value {
    let all = json::decode_implied(&object.attributes).unwrap_or_else(|_| Value::object([]));
    all.map_children(|_, attribute| match attribute.entries() {
        Some([(ty, _), (name, value)]) if ty == "type" && name == "value" => value.clone(),
        _ => attribute.clone(),
    })
}

/// The start of `path` that goes by names. Elements of lists and sets change places from one value to the next.
fn by_name(value: &Value, path: &Path) -> Path {
    let mut part = Some(value);
    let named = path.steps().iter().take_while(|step| {
        part = part.filter(|part| part.entries().is_some()).and_then(|part| part.child(step));
        part.is_some()
    });
    named.cloned().collect()
}

fn out_of_reach(unit: &UnitPlan, entrances: &[Endpoint]) -> BTreeSet<Endpoint> {
    let outline = crate::outline(&unit.config);
    let mut dependents = vec![Vec::new(); outline.nodes.len()];
    outline.edges.iter().for_each(|&(from, to)| dependents[from].push(to));
    let mut clear: BTreeSet<_> = outline.nodes.iter().map(|(endpoint, _)| endpoint.clone()).collect();
    let mut pending: Vec<_> = (0..dependents.len()).filter(|&at| entrances.contains(&outline.nodes[at].0)).collect();
    while let Some(at) = pending.pop() {
        if clear.remove(&outline.nodes[at].0) {
            pending.extend(&dependents[at]);
        }
    }
    clear
}

fn is_concealed(value: &Value) -> bool {
    value.deep_marks().contains(Marks::CONCEALED)
}

fn concealed(value: &Value) -> Value {
    value.clone().with_marks(Marks::CONCEALED)
}

fn replace(stored: &mut Stored, with: impl FnOnce(&Value) -> Value) {
    if let Ok(new) = Stored::new(with(stored)) {
        *stored = new;
    }
}
