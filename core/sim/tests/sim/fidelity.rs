//! Holds four AWS types against what the real provider, 6.46.0, planned for them. Unlike `provider compare`, this
//! covers unknown arguments and the values of an update.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value as Json, json};
use yuba_engine::Change;
use yuba_value::{Path, PathStep, Value};

use crate::support::*;

const RECORDING: &str = include_str!("recorded/aws.jsonl");

/// Changes that the real provider plans oddly and the simulation does not imitate, by a piece of their JSON.
const QUIRKS: [&str; 4] = [
    // It plans no change for these unknowns, so a value that turns out different fails the apply.
    r#"{"region":"${"#,
    r#"{"vpc_zone_identifier":"${"#,
    // It plans the text "unknown" as the id of a launch template that is given by name.
    r#"{"launch_template":[{"name":"#,
    r#""launch_template_name":"#,
];

fn slashed(path: &Path) -> String {
    let step = |step: &PathStep| match step {
        PathStep::Attribute(name) | PathStep::Key(name) => format!("/{name}"),
        PathStep::Index(index) => format!("/{index}"),
    };
    path.steps().iter().map(step).collect()
}

/// The known leaves that are not null, and the unknown paths.
fn flatten(value: &Value) -> (BTreeMap<String, Json>, BTreeSet<String>) {
    let (mut known, mut unknown) = (BTreeMap::new(), BTreeSet::new());
    value.visit(&mut |path, part| {
        if !part.is_known() {
            unknown.insert(slashed(path));
        } else if part.ty().is_primitive() && !part.is_null() {
            known.insert(slashed(path), serde_json::to_value(yuba_value::json::Plain(part)).unwrap());
        }
        true
    });
    (known, unknown)
}

fn outcome(change: &Change) -> Json {
    let first_names = change.replace_paths.iter().map(|path| slashed(path).split('/').nth(1).unwrap().to_owned());
    let mut found = json!({"actions": change.action.names(), "replace": BTreeSet::from_iter(first_names)});
    if !change.action.is_replace() {
        let ((before, _), (mut after, unknown)) = (flatten(&change.before), flatten(&change.after));
        after.retain(|path, leaf| before.get(path) != Some(leaf));
        (found["set"], found["unknown"]) = (json!(after), json!(unknown));
    }
    found
}

/// Null where the configuration is refused.
fn simulate(sandbox: &mut yuba_sim::Sandbox, base: &Json, change: Option<&Json>) -> Json {
    let (ty, mut config) = (base["type"].as_str().unwrap(), base["config"].as_object().unwrap().clone());
    config.extend(change.and_then(Json::as_object).cloned().unwrap_or_default());
    config.retain(|_, value| !value.is_null());
    let resources = json!({"terraform_data": {"later": {}}, ty: {"probe": config}});
    sandbox.files = [("main.tf.json".into(), json!({"resource": resources}).to_string())].into();
    if change.is_some() {
        let stored = json!({
            "mode": "managed", "type": ty, "name": "probe",
            "provider": "provider[\"registry.opentofu.org/hashicorp/aws\"]",
            "instances": [base["instance"]],
        });
        let state = json!({"version": 4, "serial": 1, "lineage": "probes", "resources": [stored]});
        sandbox.files.insert("terraform.tfstate".into(), state.to_string());
    }
    let plan = attempt(sandbox, "plan -refresh=false -proposals=none").plan.unwrap();
    let change = plan.units[0].plan.changes.iter().find(|change| change.address.resource.ty == ty);
    change.filter(|_| !plan.errored()).map_or(Json::Null, outcome)
}

#[test]
fn the_simulation_plans_as_the_real_provider_did() {
    let (mut sandbox, mut base, mut differences) = (sandbox(), Json::Null, Vec::new());
    for line in RECORDING.lines() {
        let row: Json = serde_json::from_str(line).unwrap();
        if row.get("type").is_some() {
            base = row.clone();
        }
        let simulated = simulate(&mut sandbox, &base, row.get("change"));
        let is_quirk = QUIRKS.iter().any(|quirk| row["change"].to_string().contains(quirk));
        if (simulated == row["plan"]) == is_quirk {
            differences.push(format!("{} {}\n  real {}\n  ours {simulated}", base["type"], row["change"], row["plan"]));
        }
    }
    assert!(RECORDING.lines().count() > 100);
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
