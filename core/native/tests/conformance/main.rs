//! Holds the `yuba` binary against what OpenTofu did. tests/conformance/README.md has the formats.

mod compare;
#[path = "../differential/generator/mod.rs"]
mod generator;
mod observe;
mod play;
mod properties;
mod simulated;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use serde_json::Value;

use observe::{Engine, YUBA, isolated};

const TOFU: Engine = Engine { command: || isolated("tofu"), ..YUBA };

/// The cases in which OpenTofu takes every second step, unless `WITH_TOFU=all` asks for all of `cases/`.
const IN_TURNS: [&str; 6] = [
    "cases/lifecycle/failed-create-before-destroy-leaves-a-deposed-object",
    "cases/lifecycle/moved-module-combines-with-a-move-inside-it",
    "cases/providers/deleted-file-is-drift-and-is-created-again",
    "cases/providers/module-instances-get-their-own-provider-instances",
    "cases/providers/null-resource-moves-to-terraform-data",
    "cases/providers/schema-sensitive-attribute-marks-its-readers",
];

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    if !std::env::var_os("PLUGINS").is_some_and(|folder| Path::new(&folder).is_dir()) {
        return Err(
            "these cases need real providers in PLUGINS: use ./dev test, or eval the output of ./dev env".into()
        );
    }
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/conformance");
    let name_of = |path: &Path| path.strip_prefix(&root).unwrap_or(path).with_extension("").display().to_string();
    let cases = cases_below(&root)?;
    if cases.is_empty() {
        return Err("no cases were found".into());
    }
    let mut trials = Vec::new();
    for path in cases.clone() {
        trials.push(Trial::test(name_of(&path), move || check(&path, [&YUBA, &YUBA])));
    }
    trials.extend(simulated::trials(&root, &cases_below(&root.join("cases/providers"))?)?);
    let in_turns = match std::env::var("WITH_TOFU").as_deref() {
        Ok("all") => Vec::from_iter(cases.into_iter().filter(|path| name_of(path).starts_with("cases/"))),
        _ => Vec::from(IN_TURNS.map(|name| root.join(format!("{name}.case")))),
    };
    for path in in_turns {
        trials.push(Trial::test(format!("with-tofu/{}", name_of(&path)), move || check(&path, [&YUBA, &TOFU])));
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

/// The engines take the steps in turn.
fn check(path: &Path, engines: [&Engine; 2]) -> Result<(), Failed> {
    let recording = compare::parse(&fs::read_to_string(path.with_extension("json"))?)?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let steps = play::play_in_turns(engines, &fs::read_to_string(path)?)?;
    compare::compare(&recording[&*name], &Value::Array(steps), "").map_err(Failed::from)
}
