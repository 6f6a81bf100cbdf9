//! Asks a command for the results of hundreds of expressions in a few plans.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use super::Fallible;
use crate::compare::parse;

const PRELUDE: &str = r#"resource "terraform_data" "pending" {}
locals {
  str    = terraform_data.pending.id
  num    = length(local.str)
  bool   = local.str == "x"
  list   = split(",", local.str)
  any    = jsondecode(local.str)
  secret = sensitive("hush")
}
"#;

pub const ERROR: &str = "error";
pub const CRASH: &str = "crash";

enum Planned {
    Results(Vec<Value>),
    /// The positions of the expressions that errors point at. There may be none.
    Errors(BTreeSet<usize>),
    Crash,
}

/// For each expression `ERROR`, `CRASH`, or its value, type, and unknown and sensitive paths.
pub fn evaluate(command: &str, expressions: &[&str]) -> Fallible<Vec<Value>> {
    if expressions.is_empty() {
        return Ok(Vec::new());
    }
    Ok(match plan(command, expressions)? {
        Planned::Results(results) => results,
        Planned::Errors(failed) if !failed.is_empty() => {
            let positions = 0..expressions.len();
            let rest = Vec::from_iter(positions.clone().filter(|at| !failed.contains(at)).map(|at| expressions[at]));
            let mut results = evaluate(command, &rest)?.into_iter();
            positions.filter_map(|at| if failed.contains(&at) { Some(ERROR.into()) } else { results.next() }).collect()
        }
        _ if expressions.len() > 1 => {
            let (first, second) = expressions.split_at(expressions.len() / 2);
            [evaluate(command, first)?, evaluate(command, second)?].concat()
        }
        Planned::Errors(_) => vec![ERROR.into()],
        Planned::Crash => vec![CRASH.into()],
    })
}

/// An output shows a type, and a resource shows sensitive paths. One resource serves all, since resources are slow.
fn plan(command: &str, expressions: &[&str]) -> Fallible<Planned> {
    let folder = tempfile::tempdir()?;
    let write = |name: &str, [before, after]: [&str; 2], line: &dyn Fn(usize) -> String| {
        let lines = String::from_iter((0..expressions.len()).map(|at| line(at) + "\n"));
        fs::write(folder.path().join(name), format!("{before}\n{lines}{after}\n"))
    };
    write("expressions.tf", ["locals {", "}"], &|at| format!("e{at} = {}", expressions[at]))?;
    let holder = [r#"resource "terraform_data" "all" { input = {"#, "} }"];
    write("holder.tf", holder, &|at| format!("e{at} = local.e{at}"))?;
    write("outputs.tf", ["", ""], &|at| format!("output \"e{at}\" {{\nvalue = local.e{at}\nsensitive = true\n}}"))?;
    fs::write(folder.path().join("prelude.tf"), PRELUDE)?;

    let run = |words: &[&str]| Command::new(command).args(words).current_dir(&folder).env("GOGC", "400").output();
    let planned = run(&["plan", "-json", "-input=false", "-out=saved.plan"])?;
    match planned.status.code() {
        Some(0) => {}
        Some(1) => return Ok(Planned::Errors(String::from_utf8(planned.stdout)?.lines().filter_map(blamed).collect())),
        _ => return Ok(Planned::Crash),
    }
    let shown = run(&["show", "-json", "saved.plan"])?;
    if !shown.status.success() {
        return Ok(Planned::Crash);
    }
    let shown = parse(&String::from_utf8(shown.stdout)?)?;
    let mut resources = shown["resource_changes"].as_array().into_iter().flatten();
    let change = &resources.find(|resource| resource["name"] == "all").ok_or("the plan lacks the holder")?["change"];
    let results = (0..expressions.len()).map(|at| format!("e{at}")).map(|name| {
        json!({
            "value": change["after"]["input"][&name],
            "type": shown["planned_values"]["outputs"][&name]["type"],
            "unknown": flagged(&change["after_unknown"]["input"][&name], ""),
            "sensitive": flagged(&change["after_sensitive"]["input"][&name], ""),
        })
    });
    Ok(Planned::Results(results.collect()))
}

/// The position of the expression that a line of `plan -json` finds an error in.
fn blamed(message: &str) -> Option<usize> {
    let diagnostic = &serde_json::from_str::<Value>(message).ok()?["diagnostic"];
    let is_ours = diagnostic["severity"] == "error" && diagnostic["range"]["filename"] == "expressions.tf";
    usize::try_from(diagnostic["range"]["start"]["line"].as_u64().filter(|_| is_ours)?).ok()?.checked_sub(2)
}

/// The paths that are true in a tree such as `after_unknown`.
fn flagged(tree: &Value, path: &str) -> BTreeSet<String> {
    match tree {
        Value::Object(members) => members.iter().flat_map(|(key, at)| flagged(at, &format!("{path}/{key}"))).collect(),
        Value::Array(items) => (0..).zip(items).flat_map(|(key, at)| flagged(at, &format!("{path}/{key}"))).collect(),
        Value::Bool(true) => BTreeSet::from([format!("{path}/")]),
        _ => BTreeSet::new(),
    }
}
