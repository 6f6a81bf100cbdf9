//! Plays generated edit sequences through `tofu` and `yuba`, and compares what each step came to.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex};

use libtest_mimic::Failed;
use regex_lite::Regex;
use serde_json::Value;

use crate::compare::compare;
use crate::observe::{Engine, YUBA};
use crate::play::play;
use crate::{Tally, generator};

/// Holds tofu's observations, and each sequence that differs.
const KEPT: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/sequences");
/// How often tofu plays a differing sequence, to see whether it agrees with itself.
const ATTEMPTS: usize = 3;

const TOFU: Engine = Engine { command: tofu, always_inits: false, fault };

fn tofu() -> Command {
    let mut command = Command::new("tofu");
    // Each call is short, and others run beside it.
    command.env_clear().envs([("GOGC", "off"), ("GOMAXPROCS", "1"), ("CHECKPOINT_DISABLE", "1")]);
    command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command
}

/// The faults that docs/compatibility.md lists, by what tofu prints when it meets one.
fn fault(printed: &str) -> Option<&'static str> {
    let is_cycle_with = |part| printed.lines().any(|line| line.contains("Error: Cycle: ") && line.contains(part));
    if printed.contains("status report for unexpected checkable object") {
        Some("tofu crashes on a condition that its partial plan left out")
    } else if is_cycle_with("(destroy") {
        Some("tofu finds a cycle among its deletes")
    } else if is_cycle_with("(execute checks)") {
        Some("tofu finds a cycle through a data source in a check")
    } else {
        None
    }
}

enum Verdict {
    Agrees,
    Listed(String),
    Differs(String),
}

pub fn run(seed: u64, count: usize) -> Tally {
    let (next, tally) = (AtomicUsize::new(0), Mutex::new(Tally::default()));
    let work = || {
        for index in std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&index| index < count)
        {
            let path = Path::new(KEPT).join(format!("seed-{seed}-{index}.case"));
            let verdict = judge(&generator::case(seed, index), &path)
                .unwrap_or_else(|why| Verdict::Differs(why.message().unwrap_or_default().into()));
            let Ok(mut tally) = tally.lock() else { return };
            match verdict {
                Verdict::Agrees => tally.agreed += 1,
                Verdict::Listed(why) => {
                    println!("listed  {}: {why}", path.display());
                    tally.listed += 1;
                }
                Verdict::Differs(how) => tally.differed.push(format!("{}: {how}", path.display())),
            }
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(work);
        }
    });
    tally.into_inner().unwrap_or_default()
}

/// Unless the two agree, leaves the case at `path`, with what each made of it beside it.
fn judge(case: &str, path: &Path) -> Result<Verdict, Failed> {
    fs::create_dir_all(KEPT)?;
    fs::write(path, case)?;
    let (want, got) = (tofu_observation(case, 0)?, observation(&YUBA, case)?);
    let Err(difference) = compare(&want, &got, "") else {
        fs::remove_file(path)?;
        return Ok(Verdict::Agrees);
    };
    fs::write(path.with_extension("tofu.json"), format!("{want:#}\n"))?;
    fs::write(path.with_extension("yuba.json"), format!("{got:#}\n"))?;
    for attempt in 0..ATTEMPTS {
        let want = tofu_observation(case, attempt)?;
        if let Some(fault) = agreement_until_fault(&want, &got) {
            return Ok(Verdict::Listed(fault.into()));
        } else if compare(&want, &got, "").is_ok() {
            return Ok(Verdict::Listed("tofu's result varies from run to run, and Yuba's is one of them".into()));
        }
    }
    if case.contains("ignore_changes") && hides_more_in_a_replacement(&want, &got) {
        return Ok(Verdict::Listed("tofu shows a sensitive argument that `ignore_changes` names".into()));
    }
    Ok(Verdict::Differs(difference))
}

/// Whether the first step that differs agrees in its plan, but for a replacement of which tofu hides nothing new.
fn hides_more_in_a_replacement(want: &Value, got: &Value) -> bool {
    let mut steps = want.as_array().into_iter().flatten().zip(got.as_array().into_iter().flatten());
    let Some((want, got)) = steps.find(|(want, got)| compare(want, got, "").is_err()) else { return false };
    let (want, mut got) = (want.get("plan").unwrap_or(want), got.get("plan").unwrap_or(got).clone());
    let differs = compare(want, &got, "").is_err();
    for (address, change) in got["resources"].as_object_mut().into_iter().flatten() {
        let is_replaced = change["actions"].as_array().is_some_and(|actions| actions.len() == 2);
        if is_replaced && want["resources"][address].get("after_sensitive").is_none() {
            change.as_object_mut().map(|change| change.remove("after_sensitive"));
        }
    }
    differs && compare(want, &got, "").is_ok()
}

/// The fault that ended tofu's steps, provided that all those before it agree.
fn agreement_until_fault<'a>(want: &'a Value, got: &Value) -> Option<&'a str> {
    let (last, before) = want.as_array()?.split_last()?;
    let agrees = before.iter().enumerate().all(|(step, want)| compare(want, &got[step], "").is_ok());
    last["fault"].as_str().filter(|_| agrees)
}

fn tofu_observation(case: &str, attempt: usize) -> Result<Value, Failed> {
    let mut hasher = DefaultHasher::new();
    (case, attempt, crate::TOFU_VERSION, include_str!("../conformance/observe.rs")).hash(&mut hasher);
    let cached = Path::new(KEPT).join(format!("{:016x}.cached", hasher.finish()));
    if let Some(seen) = fs::read(&cached).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
        return Ok(seen);
    }
    let seen = observation(&TOFU, case)?;
    fs::write(cached, seen.to_string())?;
    Ok(seen)
}

/// With every random id made the same.
fn observation(engine: &Engine, case: &str) -> Result<Value, Failed> {
    static ID: LazyLock<Result<Regex, regex_lite::Error>> =
        LazyLock::new(|| Regex::new("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"));
    let seen = Value::Array(play(engine, case)?).to_string();
    Ok(serde_json::from_str(&ID.as_ref()?.replace_all(&seen, "<id>"))?)
}
