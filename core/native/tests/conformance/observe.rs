//! Runs one step through the binary, and boils its JSON down to what a recording holds.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use libtest_mimic::Failed;
use serde_json::{Map, Value, json};

use crate::compare::parse;

struct Finished {
    has_failed: bool,
    stdout: String,
}

fn yuba(folder: &Path, words: &[&[&str]]) -> Result<Finished, Failed> {
    let words = words.concat();
    let output = Command::new(env!("CARGO_BIN_EXE_yuba")).args(&words).current_dir(folder).env_clear().output()?;
    match output.status.code() {
        Some(code @ (0 | 1)) => Ok(Finished { has_failed: code == 1, stdout: String::from_utf8(output.stdout)? }),
        _ => Err(format!("{words:?}: {}: {}", output.status, String::from_utf8_lossy(&output.stderr)).into()),
    }
}

fn show(folder: &Path, file: &[&str]) -> Result<Value, Failed> {
    let shown = yuba(folder, &[&["show", "-json"], file])?;
    if shown.has_failed { Err("`show` failed".into()) } else { Ok(parse(&shown.stdout)?) }
}

/// Where the errors point.
fn failure(finished: &Finished) -> Result<Value, Failed> {
    let messages = finished.stdout.lines().map(parse).collect::<Result<Vec<_>, _>>()?;
    let diagnostics = messages.iter().map(|message| &message["diagnostic"]);
    let ranges: Vec<_> =
        diagnostics.filter(|found| found["severity"] == "error").map(|error| &error["range"]).collect();
    if ranges.is_empty() {
        return Err("failed without an error".into());
    }
    let place = |range: &&Value| Some(format!("{}:{}", range["filename"].as_str()?, range["start"]["line"]));
    Ok(json!({ "error_at": BTreeSet::from_iter(ranges.iter().filter_map(place)) }))
}

pub fn plan(folder: &Path, flags: &[&str]) -> Result<Value, Failed> {
    let started = yuba(folder, &[&["init", "-json", "-input=false"]])?;
    let planned = yuba(folder, &[&["plan", "-json", "-input=false", "-out=saved.plan"], flags])?;
    if planned.has_failed {
        return failure(if started.has_failed { &started } else { &planned });
    }
    let shown = show(folder, &["saved.plan"])?;
    let outputs = shown["output_changes"].as_object().into_iter().flatten().map(|(name, raw)| {
        let mut output = change(raw);
        output.extend(shown["planned_values"]["outputs"][name].get("type").map(|ty| ("type".into(), ty.clone())));
        (name.clone(), Value::Object(output))
    });
    let resources = lasting(&shown["resource_changes"]).map(|raw| {
        let mut resource = change(&raw["change"]);
        resource.extend(
            ["previous_address", "action_reason"].iter().filter_map(|&key| Some((key.into(), raw.get(key)?.clone()))),
        );
        (label(raw, "deposed"), Value::Object(resource))
    });
    let checks = items(&shown["checks"]).map(|check| (text(&check["address"]["to_display"]), check["status"].clone()));
    Ok(json!({
        "resources": Value::from_iter(resources),
        "outputs": Value::from_iter(outputs),
        "drift": sorted(items(&shown["resource_drift"]).map(|drift| &drift["address"])),
        "checks": Value::from_iter(checks),
    }))
}

pub fn apply(folder: &Path, flags: &[&str]) -> Result<Value, Failed> {
    let planned = plan(folder, flags)?;
    if planned.get("error_at").is_some() {
        return Ok(planned);
    }
    // Ephemeral variables are never saved.
    let again: Vec<_> = flags.iter().copied().filter(|flag| flag.starts_with("-var=")).collect();
    let applied = yuba(folder, &[&["apply", "-json", "-input=false"], &again, &["saved.plan"]])?;
    let values = &show(folder, &[])?["values"];
    Ok(json!({
        "plan": planned,
        "apply": if applied.has_failed { failure(&applied)? } else { "ok".into() },
        "outputs": values.get("outputs").unwrap_or(&json!({})),
        "state": Value::from_iter(instances(&values["root_module"])),
    }))
}

fn change(raw: &Value) -> Map<String, Value> {
    let copied = ["actions", "before", "after", "importing"].map(|key| (key, raw[key].clone()));
    let paths =
        ["after_unknown", "before_sensitive", "after_sensitive"].map(|key| (key, flagged(&raw[key], "").into()));
    let all = copied.into_iter().chain(paths).chain([("replace_paths", sorted(items(&raw["replace_paths"])))]);
    all.filter(|(_, value)| !value.is_null() && *value != json!([])).map(|(key, value)| (key.into(), value)).collect()
}

fn instances(module: &Value) -> Vec<(String, Value)> {
    let own = lasting(&module["resources"]).map(|raw| {
        let instance = json!({
            "values": raw["values"],
            "sensitive": flagged(&raw["sensitive_values"], ""),
            "depends_on": sorted(items(&raw["depends_on"])),
            "tainted": raw["tainted"] == true,
        });
        (label(raw, "deposed_key"), instance)
    });
    own.chain(items(&module["child_modules"]).flat_map(instances)).collect()
}

/// The paths that are true in a tree such as `after_unknown`.
fn flagged(tree: &Value, path: &str) -> Vec<String> {
    let below = |key: &dyn std::fmt::Display, child| flagged(child, &format!("{path}/{key}"));
    match tree {
        Value::Object(members) => {
            let by_key = std::collections::BTreeMap::from_iter(members);
            by_key.into_iter().flat_map(|(key, child)| below(key, child)).collect()
        }
        Value::Array(items) => items.iter().enumerate().flat_map(|(index, child)| below(&index, child)).collect(),
        Value::Bool(true) => vec![if path.is_empty() { "/" } else { path }.into()],
        _ => Vec::new(),
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn lasting(resources: &Value) -> impl Iterator<Item = &Value> {
    items(resources).filter(|resource| resource["mode"] != "ephemeral")
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

fn sorted<'a>(values: impl Iterator<Item = &'a Value>) -> Value {
    let mut values: Vec<_> = values.cloned().collect();
    values.sort_by_key(text);
    values.into()
}

fn label(resource: &Value, deposed_key: &str) -> String {
    let is_deposed = resource[deposed_key].as_str().is_some_and(|key| !key.is_empty());
    text(&resource["address"]) + if is_deposed { " (deposed)" } else { "" }
}
