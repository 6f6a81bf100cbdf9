//! Plays a `.case` in a scratch folder.

use std::collections::BTreeMap;
use std::fs;

use libtest_mimic::Failed;
use regex_lite::Regex;
use serde_json::Value;

use crate::observe::{Engine, Run};

/// What each `plan` and `apply` step of a case came to.
pub fn play(engine: &Engine, case: &str) -> Result<Vec<Value>, Failed> {
    let folder = tempfile::tempdir()?;
    let header = Regex::new(r"(?m)^-- (.+) --\n")?;
    let mut steps = Vec::new();
    // By file, its module calls; and what they were at the last `init`.
    let (mut calls, mut installed) = (BTreeMap::new(), BTreeMap::new());
    for (title, body) in header.captures_iter(case).zip(header.split(case).skip(1)) {
        let Some(step) = title[1].strip_prefix("$ ") else {
            let path = folder.path().join(&title[1]);
            path.parent().map(fs::create_dir_all).transpose()?;
            fs::write(path, body)?;
            let lines =
                Vec::from_iter(body.lines().filter(|line| line.starts_with("module ") || line.contains("source =")));
            if !lines.is_empty() {
                calls.insert(title[1].to_owned(), lines);
            }
            continue;
        };
        let words = shlex::split(step).unwrap_or_default();
        let run = Run { engine, folder: folder.path(), inits: engine.always_inits || calls != installed };
        let mut seen = match Vec::from_iter(words.iter().map(String::as_str))[..] {
            ["plan", ref flags @ ..] => run.plan(flags)?,
            ["apply", ref flags @ ..] => run.apply(flags)?,
            ["rm", path] => {
                fs::remove_file(folder.path().join(path))?;
                continue;
            }
            _ => return Err(format!("unknown step: {step}").into()),
        };
        installed.clone_from(&calls);
        seen["step"] = step.into();
        steps.push(seen);
    }
    Ok(steps)
}
