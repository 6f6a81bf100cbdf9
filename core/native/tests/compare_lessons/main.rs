//! Plays the lessons with `tofu` and real providers against moto, beside the simulation. `./dev compare-lessons` runs it.
#![expect(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "a helper that fails should fail its test")]

mod aws_provider;
#[expect(dead_code, reason = "the providers' tests use the rest")]
#[path = "../providers/mirror.rs"]
mod mirror;
#[path = "../providers/moto.rs"]
mod moto;
#[expect(dead_code, reason = "the command's tests use the rest")]
#[path = "../command/project.rs"]
mod project;
mod real;
mod simulated;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use serde_json::Value;
use yuba_engine::Argument;
use yuba_sim::lesson::Course;
use yuba_sim::{Scenario, Step};

use crate::real::Real;

/// What is compared of a `plan`, `apply` or `destroy`.
#[derive(Debug, PartialEq)]
pub enum Outcome {
    /// `FILE:LINE` of each of the plan's errors. Yuba words them in its own way.
    Refused(BTreeSet<String>),
    Planned {
        changes: Vec<String>,
        apply_failed: bool,
    },
}

fn main() -> ExitCode {
    let arguments = Arguments::from_args();
    let course = fs::read_to_string(folder().join(Course::FILE_NAME)).unwrap();
    let course = Course::parse(Course::FILE_NAME, &course).unwrap();
    let trial = |name: &String| {
        let path = name.clone();
        let trial = Trial::test(name, move || compare(&path));
        let obstacle = (!arguments.is_filtered_out(&trial)).then(|| obstacle(&steps(name))).flatten();
        obstacle.iter().for_each(|reason| println!("Not compared: {name}: {reason}"));
        trial.with_ignored_flag(obstacle.is_some())
    };
    libtest_mimic::run(&arguments, course.lessons().map(trial).collect()).exit_code()
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../static/lessons")
}

/// The starter and then the solution, each followed by the plan that the page would show.
fn steps(name: &str) -> Vec<Step> {
    let scenario = Scenario::parse(name, &fs::read_to_string(folder().join(name)).unwrap()).unwrap();
    let solution = scenario.lesson.and_then(|lesson| lesson.solution).map(|solution| solution.steps);
    let mut steps = Vec::new();
    for part in [scenario.steps].into_iter().chain(solution) {
        steps.extend(part);
        let plan = page_plan(&steps);
        if steps.last() != Some(&plan) {
            steps.push(plan);
        }
    }
    steps
}

/// The page takes over `-var` and `-proposals` from the last run.
fn page_plan(steps: &[Step]) -> Step {
    let mut words = vec!["plan".to_owned()];
    if let Some(Step::Run(run)) = steps.iter().rfind(|step| matches!(step, Step::Run(_))) {
        words.extend(run.arguments.iter().filter_map(|argument| match argument {
            Argument::Variable(text) => Some(format!("-var={text}")),
            Argument::File(_) => None,
        }));
        words.extend(run.proposals.iter().map(|proposals| format!("-proposals={proposals}")));
    }
    format!("$ {}", shlex::try_join(words.iter().map(String::as_str)).unwrap()).parse().unwrap()
}

/// Why `tofu` cannot play these steps.
fn obstacle(steps: &[Step]) -> Option<String> {
    let of_a_run = steps.iter().filter(|step| matches!(step, Step::Run(_))).find_map(real::obstacle);
    of_a_run
        .or_else(|| simulated::uses_proposal(steps).then(|| "uses a proposal".into()))
        .or_else(|| steps.iter().find_map(real::obstacle))
}

fn compare(name: &str) -> Result<(), Failed> {
    let (steps, real) = (steps(name), Real::start());
    for (index, (step, ours)) in steps.iter().zip(simulated::outcomes(&steps)).enumerate() {
        let theirs = real.play(step);
        if theirs != ours {
            let printed = real.last_errors();
            return Err(format!("step {}, `{step}`\ntofu: {theirs:#?}\nYuba: {ours:#?}\n{printed}", index + 1).into());
        }
    }
    Ok(())
}

/// A line for each instance in a plan JSON, no-ops too: its address, its actions in order, and any move or import.
pub fn changes(plan: &Value) -> Vec<String> {
    let describe = |instance: &Value| {
        let (address, change) = (instance["address"].as_str().unwrap(), &instance["change"]);
        let moved = instance["previous_address"].as_str().map(|from| format!(" from {from}")).unwrap_or_default();
        let imported = if change["importing"].is_null() { "" } else { " imported" };
        format!("{address} {}{moved}{imported}", change["actions"])
    };
    let instances = plan["resource_changes"].as_array().into_iter().flatten();
    // OpenTofu 1.11 also lists each ephemeral block, as `open`. That changes no object, and Yuba leaves it out.
    let instances = instances.filter(|instance| instance["mode"] != "ephemeral");
    let mut lines: Vec<_> = instances.map(describe).collect();
    lines.sort();
    lines
}
