//! A plan, as `show -json` prints it.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use yuba_engine::stack::StackPlan;
use yuba_engine::{Action, Change, Config, Goal, InstanceAddr, OPENTOFU_VERSION, OutputChange, Plan};
use yuba_lang::Diagnostic;
use yuba_lang::functions::format_rfc3339;
use yuba_value::{Path, Str, Value};

use super::configuration::Configuration;
use super::state::{Identity, Module, Output, Outputs, Resource, StateJson, Values, stored_outputs};
use super::values::{Known, Sensitives, Steps, Unknowns, is_sensitive};
use crate::relevance::relevant_attributes;
use crate::view::Coupled;

#[derive(Serialize)]
struct PlanJson<'a> {
    format_version: &'static str,
    terraform_version: &'static str,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    variables: BTreeMap<&'a Str, Variable>,
    planned_values: Values<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "resource_changes")]
    resource_drift: Vec<&'a Change>,
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "resource_changes")]
    resource_changes: Vec<&'a Change>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    deferred_changes: Vec<DeferredChange<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    coupled_attributes: Vec<serde_json::Value>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    output_changes: BTreeMap<&'a Str, ChangeJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prior_state: Option<StateJson<'a>>,
    configuration: Configuration,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    relevant_attributes: Vec<serde_json::Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    checks: Vec<serde_json::Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    policies: Vec<serde_json::Value>,
    timestamp: String,
    /// OpenTofu has no such key, so it is there only when it is false.
    #[serde(skip_serializing_if = "Option::is_none")]
    complete: Option<bool>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unknown_inputs: Vec<String>,
    errored: bool,
}

#[derive(Serialize)]
struct DeferredChange<'a> {
    reason: &'static str,
    resource_change: ResourceChange<'a>,
}

#[derive(Serialize)]
struct Variable {
    value: Known,
}

#[derive(Serialize)]
struct ResourceChange<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    previous_address: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    module_address: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    deposed: Option<&'a Str>,
    change: ChangeJson<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    action_reason: Option<&'static str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    kept_drift: Vec<super::drift::KeptDrift<'a>>,
}

#[derive(Serialize)]
struct ChangeJson<'a> {
    actions: &'static [&'static str],
    before: Known,
    #[serde(skip_serializing_if = "Option::is_none")]
    after: Option<Known>,
    after_unknown: Flags<'a>,
    before_sensitive: Flags<'a>,
    after_sensitive: Flags<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    replace_paths: Vec<Steps<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    importing: Option<serde_json::Value>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Flags<'a> {
    Whole(bool),
    Empty {},
    Unknown(Unknowns<'a>),
    Sensitive(Sensitives),
}

pub fn plan<'a>(plan: &'a Plan, config: &Config) -> Result<impl Serialize + use<'a>, Diagnostic> {
    let is_listed = |drift: &&Change| plan.options.goal == Goal::RefreshOnly || drift.action != Action::NoOp;
    let relevant = |(address, path): (InstanceAddr, Path)| serde_json::json!({ "resource": address.to_string(), "attribute": Steps(&path) });
    let mut relevant_attributes: Vec<_> = relevant_attributes(plan, config).into_iter().map(relevant).collect();
    relevant_attributes.sort_by(|a, b| a["resource"].as_str().cmp(&b["resource"].as_str()));
    let prior_state = StateJson::new(&plan.prior_state, &plan.schemas, prior_outputs(plan, config))?;
    Ok(PlanJson {
        format_version: "1.2",
        terraform_version: OPENTOFU_VERSION,
        variables: plan
            .variables
            .iter()
            .map(|(name, value)| (name, Variable { value: Known(value.value()) }))
            .collect(),
        planned_values: planned_values(plan),
        resource_drift: plan.drift.iter().filter(is_listed).collect(),
        resource_changes: plan.changes.iter().collect(),
        deferred_changes: (plan.deferred.iter())
            .map(|it| DeferredChange { reason: it.why.reason.name(), resource_change: resource_change(&it.change) })
            .collect(),
        coupled_attributes: plan.changes.iter().flat_map(coupled_attributes).collect(),
        output_changes: plan.outputs.iter().map(|(name, output)| (name, output_change(output))).collect(),
        prior_state: prior_state.values.is_some().then_some(prior_state),
        configuration: Configuration::new(config, &plan.schemas),
        relevant_attributes,
        checks: super::checks::checks(&plan.checks),
        policies: plan.policies.iter().map(super::policy::verdict).collect(),
        timestamp: format_rfc3339(plan.planned_at),
        complete: (!plan.deferred.is_empty()).then_some(false),
        unknown_inputs: plan.unknown_inputs.iter().map(ToString::to_string).collect(),
        errored: plan.errored,
    })
}

/// `{"units": {"PATH": PLAN}}`
pub fn stack(stack: &StackPlan) -> Result<impl Serialize, Diagnostic> {
    let units = stack.units.iter().map(|unit| Ok((&unit.path, plan(&unit.plan, &unit.config)?)));
    #[derive(Serialize)]
    struct Stack<Units> {
        units: Units,
        /// Only in a comparison, which is never applied.
        #[serde(skip_serializing_if = "Option::is_none")]
        upstream: Option<&'static str>,
    }
    let upstream = stack.upstream.notice().map(|_| stack.upstream.name());
    Ok(Stack { units: units.collect::<Result<BTreeMap<_, _>, Diagnostic>>()?, upstream })
}

/// OpenTofu's prior state already has the planned value of each output that is wholly known.
fn prior_outputs<'a>(plan: &'a Plan, config: &Config) -> Outputs<'a> {
    let mut outputs = stored_outputs(&plan.prior_state);
    for (name, OutputChange { after, .. }) in plan.outputs.iter().filter(|(_, output)| output.after.is_wholly_known()) {
        if !after.is_null() {
            outputs.insert(name, Output::new(after, is_sensitive(after)));
        } else if plan.options.goal != Goal::Destroy && config.root().outputs.contains_key(name) {
            outputs.remove(name);
        }
    }
    outputs
}

fn planned_values(plan: &Plan) -> Values<'_> {
    let staying = plan.changes.iter().filter(|change| change.deposed.is_none() && change.action != Action::Delete);
    let mut resources: Vec<_> = staying
        .map(|change| {
            let schema = plan.schemas.resource(&change.provider.source, &change.address.resource);
            let identity = Identity::new(&change.address, &change.provider);
            (
                &change.address.module,
                Resource::new(identity, schema.map_or(0, |schema| schema.version), change.after.value()),
            )
        })
        .collect();
    resources.sort_by(|a, b| a.1.identity.address.cmp(&b.1.identity.address));
    let mut root_module = Module::default();
    resources.into_iter().for_each(|(module, resource)| root_module.add(module, resource));
    let outputs = plan.outputs.iter().filter(|(_, output)| output.action != Action::Delete);
    let outputs = outputs.map(|(name, output)| (name, Output::new(&output.after, is_sensitive_output(output))));
    Values { outputs: outputs.collect(), root_module }
}

pub(super) fn is_sensitive_output(output: &OutputChange) -> bool {
    is_sensitive(&output.before) || is_sensitive(&output.after)
}

fn output_change(output: &OutputChange) -> ChangeJson<'_> {
    ChangeJson {
        before_sensitive: Flags::Whole(is_sensitive_output(output)),
        after_sensitive: Flags::Whole(is_sensitive_output(output)),
        ..ChangeJson::new(output.action, &output.before, &output.after, Flags::Whole(false))
    }
}

/// Each is built as it is written, so that a large plan is not held twice.
fn resource_changes<S: Serializer>(changes: &[&Change], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(changes.iter().map(|change| resource_change(change)))
}

fn coupled_attributes(change: &Change) -> impl Iterator<Item = serde_json::Value> {
    Coupled::of(change).map(|pair| {
        serde_json::json!({
            "address": change.address.to_string(),
            "asked": Steps(&pair.asked),
            "actual": Steps(&pair.actual),
            "differs_only_in_case": pair.differs_only_in_case(),
            "note": pair.text(),
        })
    })
}

fn resource_change(change: &Change) -> ResourceChange<'_> {
    ResourceChange {
        identity: Identity::new(&change.address, &change.provider),
        previous_address: change.moved_from.as_ref().map(ToString::to_string),
        module_address: change.address.module.to_string(),
        deposed: change.deposed.as_ref(),
        change: ChangeJson {
            replace_paths: change.replace_paths.iter().map(Steps).collect(),
            importing: change.importing.as_ref().map(|id| serde_json::json!({ "id": id })),
            ..ChangeJson::new(change.action, &change.before, &change.after, Flags::Empty {})
        },
        action_reason: change.reason.map(|reason| reason.name()),
        kept_drift: super::drift::kept(change),
    }
}

impl<'a> ChangeJson<'a> {
    fn new(action: Action, before: &Value, after: &'a Value, if_all_known: Flags<'a>) -> ChangeJson<'a> {
        ChangeJson {
            actions: action.names(),
            before: Known(before.clone()),
            after: after.is_known().then(|| Known(after.clone())),
            after_unknown: if after.is_wholly_known() { if_all_known } else { Flags::Unknown(Unknowns(after)) },
            before_sensitive: Flags::Sensitive(Sensitives(before.clone())),
            after_sensitive: Flags::Sensitive(Sensitives(after.clone())),
            replace_paths: Vec::new(),
            importing: None,
        }
    }
}
