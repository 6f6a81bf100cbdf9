//! Holds the `yuba` binary against what OpenTofu did. tests/conformance/README.md has the formats.

mod compare;
mod observe;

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
    let steps = play(&fs::read_to_string(path)?)?;
    compare::compare(&recording[&*name], &Value::Array(steps), "").map_err(Failed::from)
}

/// What each `plan` and `apply` step of a case came to.
fn play(case: &str) -> Result<Vec<Value>, Failed> {
    let folder = tempfile::tempdir()?;
    let header = Regex::new(r"(?m)^-- (.+) --\n")?;
    let mut steps = Vec::new();
    for (title, body) in header.captures_iter(case).zip(header.split(case).skip(1)) {
        let Some(step) = title[1].strip_prefix("$ ") else {
            let path = folder.path().join(&title[1]);
            path.parent().map(fs::create_dir_all).transpose()?;
            fs::write(path, body)?;
            continue;
        };
        let words = shlex::split(step).unwrap_or_default();
        let mut seen = match Vec::from_iter(words.iter().map(String::as_str))[..] {
            ["plan", ref flags @ ..] => observe::plan(folder.path(), flags)?,
            ["apply", ref flags @ ..] => observe::apply(folder.path(), flags)?,
            ["rm", path] => {
                fs::remove_file(folder.path().join(path))?;
                continue;
            }
            _ => return Err(format!("unknown step: {step}").into()),
        };
        seen["step"] = step.into();
        steps.push(seen);
    }
    Ok(steps)
}
