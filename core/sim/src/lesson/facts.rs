//! What goals see: `plan`, `state` and `cloud`. Every collection is a tuple or an object, so `==` works with literals.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use yuba_engine::stack::StackPlan;
use yuba_engine::{Action, Change, Config, Endpoint, Plan, Proposal};
use yuba_value::{Marks, Str, Type, Value, json};

use crate::{Cloud, Lock, Sandbox};

/// With secrets marked.
pub(super) async fn gather(sandbox: &Sandbox, plan: &StackPlan, starter: &Cloud) -> Value {
    let (state, cloud) = (of_state(sandbox, plan).await, of_cloud(sandbox, starter).await);
    record([("plan", of_plan(plan, sandbox)), ("state", state), ("cloud", cloud)])
}

fn of_plan(stack: &StackPlan, sandbox: &Sandbox) -> Value {
    let (mut changes, mut outputs, mut policies) = (Vec::new(), Vec::new(), Vec::new());
    let (mut deferred, mut unknown_inputs) = (Vec::new(), Vec::new());
    for (unit, plan) in stack.units.iter().zip(stack.concealed_plans()) {
        let (dependencies, unit) = (dependencies(&unit.config), &unit.path);
        for change in &plan.changes {
            let deposed = change.deposed.as_ref().map(|key| format!(" (deposed {key})")).unwrap_or_default();
            let needs = dependencies.get(&change.address.block().to_string());
            changes.push((key(unit, format!("{}{deposed}", change.address)), of_change(unit, change, needs)));
        }
        outputs.extend(of_outputs(&plan).map(|(name, output)| (key(unit, name), output)));
        deferred.extend(plan.deferred.iter().map(|deferred| key(unit, &deferred.change.address)));
        unknown_inputs.extend(plan.unknown_inputs.iter().map(|input| key(unit, input)));
        policies.extend(plan.policies.iter().map(|verdict| {
            let address = text(key(unit, &verdict.address));
            record([("name", text(&verdict.name)), ("address", address), ("status", verdict.status.name().into())])
        }));
    }
    let diagnostics = stack.all_diagnostics();
    let summaries =
        |of_errors| texts(diagnostics.iter().filter(|found| found.is_error() == of_errors).map(|found| &found.summary));
    let count = |name| {
        let all = stack.units.iter().flat_map(|unit| &unit.plan.changes);
        let counted = all.filter(|change| change.address.resource.mode == yuba_engine::Mode::Managed);
        Value::from(counted.filter(|change| change.action.names().contains(&name)).count())
    };
    let proposals = Proposal::ALL.into_iter().filter(|proposal| sandbox.proposals.has(*proposal));
    record([
        ("errored", stack.errored().into()),
        ("errors", summaries(true)),
        ("warnings", summaries(false)),
        ("add", count("create")),
        ("change", count("update")),
        ("destroy", count("delete")),
        ("changes", Value::object(changes)),
        ("outputs", Value::object(outputs)),
        ("deferred", texts(deferred)),
        ("unknown_inputs", texts(unknown_inputs)),
        ("policies", Value::tuple(policies)),
        ("upstream", stack.upstream.name().into()),
        ("proposals", texts(proposals.map(Proposal::name))),
    ])
}

fn of_change(unit: &str, change: &Change, needs: Option<&BTreeSet<String>>) -> Value {
    let actions = change.action.names();
    let unknown = change.after.entries().unwrap_or_default().iter().filter(|(_, value)| !value.is_wholly_known());
    record([
        ("address", text(&change.address)),
        ("unit", unit.into()),
        ("type", text(&change.address.resource.ty)),
        ("action", if let [only] = actions { *only } else { "replace" }.into()),
        ("actions", texts(actions)),
        ("before", plain(&change.before)),
        ("after", plain(&change.after)),
        ("unknown", texts(unknown.map(|(name, _)| name))),
        ("moved_from", change.moved_from.as_ref().map_or_else(null, text)),
        ("importing", change.importing.as_ref().map_or_else(null, text)),
        ("depends_on", texts(needs.into_iter().flatten())),
    ])
}

/// The outputs that there will be.
fn of_outputs(plan: &Plan) -> impl Iterator<Item = (&Str, Value)> {
    let output = |value: Value, known: bool| {
        let sensitive = value.deep_marks().contains(Marks::SENSITIVE);
        record([("value", value), ("known", known.into()), ("sensitive", sensitive.into())])
    };
    let kept = plan.outputs.iter().filter(|(_, change)| change.action != Action::Delete);
    let planned = kept.filter(|(name, _)| !plan.deferred_outputs.contains(*name));
    let planned =
        planned.map(move |(name, change)| (name, output(plain(&change.after), change.after.is_wholly_known())));
    planned.chain(plan.deferred_outputs.iter().map(move |name| (name, output(null(), false))))
}

/// For each resource block, those that it depends on, directly or through others.
fn dependencies(config: &Config) -> BTreeMap<String, BTreeSet<String>> {
    let outline = yuba_engine::outline(config);
    let mut direct = vec![Vec::new(); outline.nodes.len()];
    outline.edges.iter().for_each(|&(dependency, dependent)| direct[dependent].push(dependency));
    let block = |node: usize| match &outline.nodes[node].0 {
        Endpoint::Resource(block) => Some(block.to_string()),
        Endpoint::Variable(_) | Endpoint::Output(_) => None,
    };
    let reach = |node: usize| {
        let (mut reached, mut waiting) = (BTreeSet::new(), vec![node]);
        while let Some(next) = waiting.pop() {
            waiting.extend(direct[next].iter().filter(|&&dependency| reached.insert(dependency)));
        }
        Some((block(node)?, reached.into_iter().filter_map(block).collect()))
    };
    (0..direct.len()).filter_map(reach).collect()
}

async fn of_state(sandbox: &Sandbox, plan: &StackPlan) -> Value {
    let (mut resources, mut outputs) = (Vec::new(), Vec::new());
    // The plan reports a statefile that cannot be read.
    for unit in sandbox.states().await.0 {
        let mut state = plan.concealed_state(&unit.path, &unit.state);
        sandbox.conceal(&unit.place, &mut state);
        for (address, instance) in &state.instances {
            let Some(object) = &instance.current else { continue };
            let schema = unit.schemas.resource(&instance.provider.source, &address.resource);
            let value = schema.and_then(|schema| object.value(schema).ok());
            resources.push((key(&unit.path, address), attributes(value.as_ref(), &object.attributes)));
        }
        for (name, output) in &state.outputs {
            let marks = if output.sensitive { Marks::SENSITIVE } else { Marks::empty() };
            outputs.push((key(&unit.path, name), plain(&output.value).with_marks(marks)));
        }
    }
    let whole = text(sandbox.statefiles().into_values().collect::<String>()).with_marks(Marks::SENSITIVE);
    let lock = |(place, lock): (String, Lock)| {
        record([("statefile", text(place)), ("id", text(lock.id)), ("who", text(lock.who))])
    };
    let locks = Value::tuple(sandbox.locks().into_iter().map(lock));
    record([
        ("resources", Value::object(resources)),
        ("outputs", Value::object(outputs)),
        ("text", whole),
        ("locks", locks),
    ])
}

async fn of_cloud(sandbox: &Sandbox, starter: &Cloud) -> Value {
    let objects = sandbox.survey().await.into_iter().map(|found| {
        let (object, value) = (&found.object, found.content.as_ref().map(|(value, _)| value));
        record([
            ("address", text(&object.address)),
            ("unit", text(&object.unit)),
            ("type", text(&object.ty)),
            ("write_only", Value::object(object.fingerprints.iter().map(|(path, hash)| (path.into(), text(hash))))),
            ("attributes", attributes(value, &object.attributes)),
        ])
    });
    let now = sandbox.cloud();
    let destroyed: BTreeSet<_> = starter.lost_by(&now).map(|object| key(&object.unit, &object.address)).collect();
    let applies = now.applies_since(starter);
    record([("objects", Value::tuple(objects)), ("destroyed", texts(destroyed)), ("applies", applies.into())])
}

/// Without a schema to read the stored JSON by, any of it may be a secret.
fn attributes(typed: Option<&Value>, stored: &str) -> Value {
    let untyped = || json::decode_implied(stored).unwrap_or_else(|_| null()).with_marks(Marks::SENSITIVE);
    typed.map_or_else(untyped, plain)
}

/// As JSON would hold it, with null for what is unknown. The marks stay.
fn plain(value: &Value) -> Value {
    let bare = match (value.items(), value.entries()) {
        _ if value.is_null() || !value.is_known() => null(),
        (Some(items), _) => Value::tuple(items.iter().map(plain)),
        (_, Some(entries)) => Value::object(entries.iter().map(|(name, value)| (name.clone(), plain(value)))),
        _ => value.clone(),
    };
    bare.with_marks(value.marks())
}

fn key(unit: &str, name: impl Display) -> Str {
    if unit == "." { name.to_string() } else { format!("{unit}:{name}") }.into()
}

fn null() -> Value {
    Value::null(Type::Any)
}

fn text(shown: impl Display) -> Value {
    Value::string(shown.to_string())
}

fn texts(items: impl IntoIterator<Item = impl Display>) -> Value {
    Value::tuple(items.into_iter().map(text))
}

fn record<const N: usize>(fields: [(&str, Value); N]) -> Value {
    Value::object(fields.map(|(name, value)| (name.into(), value)))
}
