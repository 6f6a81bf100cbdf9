//! Reads each input as a saved plan of a stack or of one unit, which it draws and applies, and as OpenTofu's plan JSON.

#![no_main]

use std::cell::RefCell;

use libfuzzer_sys::fuzz_target;
use yuba_engine::Plan;
use yuba_engine::stack::StackPlan;
use yuba_fuzz::{plan, sample, use_plan};
use yuba_report::{Color, json, text, view};
use yuba_sim::Sandbox;

thread_local! {
    static SANDBOX: RefCell<Sandbox> = RefCell::new(sample());
    static WORLD: String = sample().save();
    static FRESH: StackPlan = plan(&sample());
}

fuzz_target!(init: seed(), |bytes: &[u8]| {
    if let Some(view) = str::from_utf8(bytes).ok().and_then(|text| view::foreign_plan("input", text).ok()) {
        text::stack(&view, Color::Off);
    }
    SANDBOX.with_borrow_mut(|sandbox| {
        let context = sandbox.context();
        let of_one_unit = Plan::from_bytes(bytes, "input").ok().and_then(|read| {
            let mut stack = FRESH.with(Clone::clone);
            stack.units[0].config = read.config(&context.base).ok()?.into();
            stack.units[0].plan = read;
            Some(stack)
        });
        if let Some(read) = of_one_unit.or_else(|| StackPlan::from_bytes(bytes, "input", &context).ok()) {
            WORLD.with(|world| sandbox.restore(world)).unwrap();
            use_plan(sandbox, &read);
        }
    });
});

fn seed() {
    let plan = plan(&sample());
    let unit = &plan.units[0];
    let json = serde_json::to_vec(&json::plan(&unit.plan, &unit.config).unwrap()).unwrap();
    yuba_fuzz::seed("plan", [plan.to_bytes().unwrap(), unit.plan.to_bytes().unwrap(), json]);
}
