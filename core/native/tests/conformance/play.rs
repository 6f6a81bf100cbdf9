//! Plays a `.case` in a scratch folder.

use std::collections::BTreeMap;
use std::fs;

use libtest_mimic::Failed;
use regex_lite::Regex;
use serde_json::{Value, json};

use crate::observe::{Engine, Run};

/// What each `plan` and `apply` step of a case came to.
pub fn play(engine: &Engine, case: &str) -> Result<Vec<Value>, Failed> {
    play_in_turns([engine, engine], case)
}

/// As [`play`], with the second engine taking every second step in the same folder.
pub fn play_in_turns(engines: [&Engine; 2], case: &str) -> Result<Vec<Value>, Failed> {
    let folder = tempfile::tempdir()?;
    let mut steps = Vec::new();
    // By file, its module calls; and what they were at the last `init`.
    let (mut calls, mut installed) = (BTreeMap::new(), BTreeMap::new());
    for (title, body) in sections(case)? {
        let Some(step) = title.strip_prefix("$ ") else {
            let path = folder.path().join(title);
            path.parent().map(fs::create_dir_all).transpose()?;
            fs::write(path, body)?;
            let lines =
                Vec::from_iter(body.lines().filter(|line| line.starts_with("module ") || line.contains("source =")));
            if !lines.is_empty() {
                calls.insert(title, lines);
            }
            continue;
        };
        let words = shlex::split(step).unwrap_or_default();
        let engine = engines[steps.len() % 2];
        let run = Run {
            engine,
            folder: folder.path(),
            inits: engine.always_inits || calls != installed,
            fault: Default::default(),
        };
        let seen = match Vec::from_iter(words.iter().map(String::as_str))[..] {
            ["plan", ref flags @ ..] => run.plan(flags),
            ["apply", ref flags @ ..] => run.apply(flags),
            ["rm", path] => {
                fs::remove_file(folder.path().join(path))?;
                continue;
            }
            _ => return Err(format!("unknown step: {step}").into()),
        };
        if let Some(fault) = run.fault.get() {
            steps.push(json!({ "fault": fault }));
            break;
        }
        let mut seen = seen?;
        installed.clone_from(&calls);
        seen["step"] = step.into();
        steps.push(seen);
    }
    Ok(steps)
}

/// The title and body of each.
pub fn sections(case: &str) -> Result<Vec<(&str, &str)>, Failed> {
    let header = Regex::new(r"(?m)^-- (.+) --\n")?;
    let titles = header.captures_iter(case).filter_map(|groups| Some(groups.get(1)?.as_str()));
    Ok(titles.zip(header.split(case).skip(1)).collect())
}
