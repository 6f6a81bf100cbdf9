//! Each `recorded/NAME.json` is what OpenTofu 1.11.5's `show -json` printed for the last step of `NAME.case`.

use serde_json::Value;

use crate::play;

/// Without what differs from run to run: ids, times, and the order of lists that OpenTofu takes from a hash table.
fn steady(key: &str, value: &Value) -> Value {
    match value {
        Value::String(text) if key == "timestamp" || (text.len() == 36 && text.matches('-').count() == 4) => {
            Value::Null
        }
        Value::Object(entries) => entries.iter().map(|(key, entry)| (key.clone(), steady(key, entry))).collect(),
        Value::Array(items) => {
            let mut items: Vec<_> = items.iter().map(|item| steady("", item)).collect();
            if ["relevant_attributes", "child_modules", "replace_paths"].contains(&key) {
                items.sort_by_key(Value::to_string);
            }
            items.into()
        }
        other => other.clone(),
    }
}

#[test]
fn plans_match_opentofu_as_a_whole() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/report/recorded");
    let mut cases: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    cases.retain(|path| path.extension().is_some_and(|extension| extension == "case"));
    assert!(!cases.is_empty());
    for case in cases {
        let (_, plan) = play(&std::fs::read_to_string(&case).unwrap());
        let ours = yuba_report::json::plan(&plan.units[0].plan, &plan.units[0].config).unwrap();
        let ours = steady("", &serde_json::from_str(&serde_json::to_string(&ours).unwrap()).unwrap());
        let theirs = steady("", &serde_json::from_slice(&std::fs::read(case.with_extension("json")).unwrap()).unwrap());
        for key in [&ours, &theirs].iter().flat_map(|plan| plan.as_object().unwrap().keys()) {
            assert_eq!(ours[key].to_string(), theirs[key].to_string(), "{key} of {}", case.display());
        }
    }
}
