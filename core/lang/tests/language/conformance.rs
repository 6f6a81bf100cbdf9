//! Every expression in `tests/conformance/expressions`, against what OpenTofu planned for it.

use std::fs;
use std::path::Path;

use serde_json::{Map, Value as Json, json};
use yuba_value::{Marks, PathStep, Type, Value, json::Plain};

use crate::support::run;

#[test]
fn expressions_match_their_recordings() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/conformance/expressions");
    let (mut count, mut failures) = (0, Vec::new());
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.extension().is_none_or(|extension| extension != "json") {
            continue;
        }
        let recording: Map<String, Json> = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        for (expression, want) in recording {
            let result = run(&expression);
            let got = result.as_ref().ok().and_then(observe).unwrap_or(json!("error"));
            if !agrees(&want, &got) {
                let why = result.err().map(|errors| format!(" ({})", errors[0].detail)).unwrap_or_default();
                failures.push(format!("{expression}\n    want {want}\n     got {got}{why}"));
            }
            count += 1;
        }
    }
    assert!(count > 1000, "only {count} recordings were found");
    assert!(failures.is_empty(), "{} of {count} differ:\n{}", failures.len(), failures.join("\n"));
}

/// What the plan JSON says of a value. `None` where no plan can hold it.
fn observe(value: &Value) -> Option<Json> {
    let mut seen = json!({ "value": known_parts(value)? });
    if value.is_wholly_known() {
        seen["type"] = json!(if value.is_null() { Type::Any } else { value.ty() });
    }
    let unknown = paths(value, |part| !part.is_known());
    let sensitive = paths(value, |part| part.marks().contains(Marks::SENSITIVE));
    for (name, paths) in [("unknown", unknown), ("sensitive", sensitive)] {
        if !paths.is_empty() {
            seen[name] = json!(paths);
        }
    }
    Some(seen)
}

fn known_parts(value: &Value) -> Option<Json> {
    if let Some(entries) = value.entries() {
        let known = entries.iter().filter(|(_, part)| part.is_known());
        return known.map(|(key, part)| Some((key.to_string(), known_parts(part)?))).collect();
    }
    match value.items() {
        Some(items) => items.iter().map(known_parts).collect(),
        None => serde_json::from_str(&serde_json::to_string(&Plain(value)).ok()?).ok(),
    }
}

fn paths(value: &Value, is_flagged: fn(&Value) -> bool) -> Vec<String> {
    let mut found = Vec::new();
    value.visit(&mut |path, part| {
        let steps = path.steps().iter().map(|step| match step {
            PathStep::Attribute(name) | PathStep::Key(name) => name.to_string(),
            PathStep::Index(index) => index.to_string(),
        });
        found.extend(is_flagged(part).then(|| format!("/{}", steps.collect::<Vec<_>>().join("/"))));
        !is_flagged(part)
    });
    found
}

fn agrees(want: &Json, got: &Json) -> bool {
    match (want, got) {
        (Json::String(text), _) if text == "<differs from run to run>" => !got.is_null(),
        (Json::Number(want), Json::Number(got)) if want.is_f64() || got.is_f64() => {
            let (want, got) = (want.as_f64().unwrap(), got.as_f64().unwrap());
            (want - got).abs() <= want.abs() * 1e-15
        }
        (Json::Array(want), Json::Array(got)) => {
            want.len() == got.len() && want.iter().zip(got).all(|(want, got)| agrees(want, got))
        }
        (Json::Object(want), Json::Object(got)) => {
            want.keys().eq(got.keys()) && want.iter().all(|(key, want)| agrees(want, &got[key]))
        }
        _ => want == got,
    }
}
