//! Runs one step through a command, and boils its JSON down to what a recording holds.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use libtest_mimic::Failed;
use serde_json::{Map, Value, json};
use tempfile::NamedTempFile;
use wait_timeout::ChildExt;

use crate::compare::parse;

const TIMEOUT: Duration = Duration::from_secs(120);

/// A command that plans and applies.
pub struct Engine {
    pub command: fn() -> Command,
    /// If not, `init` runs only when the module calls have changed.
    pub always_inits: bool,
    /// Tells a known fault from what a call printed. The case then ends, with `{"fault": …}` for that step.
    pub fault: fn(&str) -> Option<&'static str>,
}

pub const YUBA: Engine = Engine { command: yuba, always_inits: true, fault: |_| None };

fn yuba() -> Command {
    isolated(env!("CARGO_BIN_EXE_yuba"))
}

/// A command that sees none of the user's settings, and whose `init` looks for providers only in `PLUGINS`.
pub fn isolated(program: &str) -> Command {
    let mut command = Command::new(program);
    command.env_clear().envs([("HOME", env!("CARGO_TARGET_TMPDIR")), ("CHECKPOINT_DISABLE", "1")]);
    command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    let plugins = std::env::var("PLUGINS").ok().and_then(|folder| Some(shlex::try_quote(&folder).ok()?.into_owned()));
    command.envs(plugins.map(|folder| ("TF_CLI_ARGS_init", format!("-plugin-dir={folder}"))));
    command
}

/// Where and how one step runs.
pub struct Run<'a> {
    pub engine: &'a Engine,
    pub folder: &'a Path,
    pub inits: bool,
    pub fault: Cell<Option<&'static str>>,
}

struct Finished {
    has_failed: bool,
    stdout: String,
}

impl Run<'_> {
    pub fn plan(&self, flags: &[&str]) -> Result<Value, Failed> {
        let started = self.inits.then(|| self.call(&[&["init", "-json", "-input=false"]])).transpose()?;
        let planned = self.call(&[&["plan", "-json", "-input=false", "-out=saved.plan"], flags])?;
        if planned.has_failed {
            return failure(&started.filter(|started| started.has_failed).unwrap_or(planned));
        }
        let shown = self.show(&["saved.plan"])?;
        let outputs = shown["output_changes"].as_object().into_iter().flatten().map(|(name, raw)| {
            let mut output = change(raw);
            output.extend(shown["planned_values"]["outputs"][name].get("type").map(|ty| ("type".into(), ty.clone())));
            (name.clone(), Value::Object(output))
        });
        let resources = lasting(&shown["resource_changes"]).map(|raw| {
            let mut resource = change(&raw["change"]);
            resource.extend(
                ["previous_address", "action_reason"]
                    .iter()
                    .filter_map(|&key| Some((key.into(), raw.get(key)?.clone()))),
            );
            (label(raw, "deposed"), Value::Object(resource))
        });
        let checks =
            items(&shown["checks"]).map(|check| (text(&check["address"]["to_display"]), check["status"].clone()));
        Ok(json!({
            "resources": Value::from_iter(resources),
            "outputs": Value::from_iter(outputs),
            "drift": sorted(items(&shown["resource_drift"]).map(|drift| &drift["address"])),
            "checks": Value::from_iter(checks),
        }))
    }

    pub fn apply(&self, flags: &[&str]) -> Result<Value, Failed> {
        let planned = self.plan(flags)?;
        if planned.get("error_at").is_some() {
            return Ok(planned);
        }
        // Ephemeral variables are never saved.
        let again: Vec<_> = flags.iter().copied().filter(|flag| flag.starts_with("-var=")).collect();
        let applied = self.call(&[&["apply", "-json", "-input=false"], &again, &["saved.plan"]])?;
        let values = &self.show(&[])?["values"];
        Ok(json!({
            "plan": planned,
            "apply": if applied.has_failed { failure(&applied)? } else { "ok".into() },
            "outputs": values.get("outputs").unwrap_or(&json!({})),
            "state": Value::from_iter(instances(&values["root_module"])),
        }))
    }

    fn call(&self, words: &[&[&str]]) -> Result<Finished, Failed> {
        let words = words.concat();
        let (stdout, stderr) = (NamedTempFile::new()?, NamedTempFile::new()?);
        let mut command = (self.engine.command)();
        command
            .args(&words)
            .current_dir(self.folder)
            .stdin(Stdio::null())
            .stdout(stdout.reopen()?)
            .stderr(stderr.reopen()?);
        let mut child = command.spawn()?;
        let Some(status) = child.wait_timeout(TIMEOUT)? else {
            child.kill()?;
            child.wait()?;
            return Err(format!("{words:?} hung").into());
        };
        let (stdout, stderr) = (fs::read_to_string(stdout)?, fs::read_to_string(stderr)?);
        self.fault.set(
            self.fault.get().or_else(|| [&stdout, &stderr].into_iter().find_map(|text| (self.engine.fault)(text))),
        );
        match status.code() {
            Some(code @ (0 | 1)) => Ok(Finished { has_failed: code == 1, stdout }),
            _ => Err(format!("{words:?}: {status}: {stderr}").into()),
        }
    }

    fn show(&self, file: &[&str]) -> Result<Value, Failed> {
        let shown = self.call(&[&["show", "-json"], file])?;
        if shown.has_failed { Err("`show` failed".into()) } else { Ok(parse(&shown.stdout)?) }
    }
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
