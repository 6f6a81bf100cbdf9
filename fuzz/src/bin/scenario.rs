//! Reads each input as a course and as a scenario. Playing that reaches the readers of modules, variable files,
//! policies and `terragrunt.hcl`.

#![no_main]

use std::cell::RefCell;

use futures::executor::block_on;
use libfuzzer_sys::fuzz_target;
use yuba_report::{Color, text, view};
use yuba_sim::lesson::Course;
use yuba_sim::{Sandbox, Scenario, embedded_packs};

thread_local! {
    static SANDBOX: RefCell<Sandbox> = RefCell::new(Sandbox::new(embedded_packs()));
}

fuzz_target!(init: seed(), |text: &str| {
    drop(Course::parse("course.json", text));
    let Ok(scenario) = Scenario::parse("input.case", text) else { return };
    drop((scenario.to_string(), scenario.solved()));
    for played in SANDBOX.with_borrow_mut(|sandbox| block_on(sandbox.load(&scenario))) {
        drop(played.plan.map(|plan| text::stack(&view::stack(&plan), Color::Off)));
    }
});

fn seed() {
    for folder in ["static/examples", "static/lessons", "static/lessons/plans", "tests/conformance/cases/lifecycle"] {
        yuba_fuzz::seed_from_files("scenario", &format!("../{folder}"));
    }
}
