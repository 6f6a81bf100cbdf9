//! Holds the `yuba` binary against what OpenTofu did. tests/conformance/README.md has the formats.

mod compare;
#[path = "../differential/generator/mod.rs"]
mod generator;
mod observe;
mod play;
mod properties;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use regex_lite::Regex;
use serde_json::Value;

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/conformance");
    // Each way in which a configuration names a provider, with the provider's name as the group.
    let mention = Regex::new(concat!(
        r#"\b(?:resource|data|ephemeral) +"([a-z0-9]+)_|\bprovider +"([\w-]+)"|\bprovider::([\w-]+)::"#,
        r#"|\bsource *= *"(?:[\w.]+\.\w+/)?[\w-]+/([\w-]+)""#,
    ))?;
    let mut trials = Vec::new();
    for path in cases_below(&root)? {
        let case = fs::read_to_string(&path)?;
        let mut providers = mention.captures_iter(&case).filter_map(|groups| groups.iter().skip(1).flatten().next());
        if providers.all(|name| name.as_str() == "terraform") {
            let name = path.strip_prefix(&root)?.with_extension("").display().to_string();
            trials.push(Trial::test(name, move || check(&path)));
        }
    }
    if trials.is_empty() {
        return Err("no cases were found".into());
    }
    trials.extend(properties::trials());
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn cases_below(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut cases = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            cases.extend(cases_below(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "case") {
            cases.push(path);
        }
    }
    cases.sort();
    Ok(cases)
}

fn check(path: &Path) -> Result<(), Failed> {
    let recording = compare::parse(&fs::read_to_string(path.with_extension("json"))?)?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let steps = play::play(&observe::YUBA, &fs::read_to_string(path)?)?;
    compare::compare(&recording[&*name], &Value::Array(steps), "").map_err(Failed::from)
}
