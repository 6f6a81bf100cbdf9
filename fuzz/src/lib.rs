//! What the targets share: a small project that uses much of each format, and the way to start a corpus.

use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use futures::executor::block_on;
use yuba_engine::PlanOptions;
use yuba_engine::stack::StackPlan;
use yuba_report::{Color, json, text, view};
use yuba_sim::{Sandbox, Scenario, embedded_packs};

const SAMPLE: &str = include_str!("sample.case");

/// Applied once, and edited since.
pub fn sample() -> Sandbox {
    let mut sandbox = Sandbox::new(embedded_packs());
    let played = block_on(sandbox.load(&Scenario::parse("sample.case", SAMPLE).expect("the sample parses")));
    assert!(played.iter().all(|step| !step.diagnostics.has_errors()), "the sample plays");
    sandbox
}

pub fn plan(sandbox: &Sandbox) -> StackPlan {
    block_on(sandbox.plan(&PlanOptions::default()))
}

/// Draws a plan in every way, and applies it if it can be.
pub fn use_plan(sandbox: &Sandbox, plan: &StackPlan) {
    text::stack(&view::stack(plan), Color::Off);
    drop(json::stack(plan).map(|json| serde_json::to_vec(&json)));
    if !plan.errored() {
        block_on(sandbox.apply(plan, |_| {}));
    }
}

pub fn seed(target: &str, inputs: impl IntoIterator<Item = impl AsRef<[u8]>>) {
    fs::create_dir_all(format!("corpus/{target}")).expect("the corpus folder can be made");
    for input in inputs {
        let name = BuildHasherDefault::<DefaultHasher>::new().hash_one(input.as_ref());
        fs::write(format!("corpus/{target}/seed-{name:x}"), input).expect("the corpus folder is writable");
    }
}

pub fn seed_from_files(target: &str, folder: &str) {
    let entries = fs::read_dir(folder).expect("the target runs from the folder `fuzz`");
    seed(target, entries.flatten().filter_map(|entry| fs::read(entry.path()).ok()));
}
