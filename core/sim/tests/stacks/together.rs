//! Independent units go on side by side, and what was deferred gets a round of its own.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::atomic::Ordering;

use futures::executor::block_on;
use yuba_engine::Inputs;
use yuba_engine::stack::{self, Progress, UnitEvent};

use crate::project::*;

const RESOURCE: &str = "resource \"terraform_data\" \"r\" { input = \"ab\" }\n";

#[test]
fn a_failure_stops_only_what_waits_for_it_and_the_next_run_goes_on() {
    let failing = "resource \"terraform_data\" \"r\" {\n lifecycle {\n postcondition {
        condition = self.id == \"\"\n error_message = \"No.\"\n}\n}\n}";
    let after_a = ("b/terragrunt.hcl", "dependencies { paths = [\"../a\"] }");
    let mut project =
        Project::new(&[("a/main.tf", failing), after_a, ("b/main.tf", RESOURCE), ("c/main.tf", RESOURCE)]);
    let plan = project.plan();
    assert_eq!(project.try_apply(&plan).diagnostics[0].detail, "Done: c. Failed: a. Not started: b.");
    assert!(project.try_apply(&plan).diagnostics.iter().all(|found| found.summary == "The plan is stale"));

    project.write("a/main.tf", RESOURCE);
    let changing: Vec<_> = actions(&project.plan()).iter().map(|line| line[..1].to_owned()).collect();
    assert_eq!(changing, ["a", "b"]);
    project.converge();
}

#[test]
fn an_interrupt_starts_no_further_unit() {
    let project = Project::three_tier();
    let (plan, mut context) = (project.plan(), project.0.context());
    let (interrupt, applied) = (context.base.interrupt.clone(), Rc::new(Cell::new(0)));
    context.on_event = Rc::new(move |event: UnitEvent| {
        applied.set(applied.get() + usize::from(matches!(event.progress, Progress::Applied)));
        interrupt.store(applied.get() == 2, Ordering::Relaxed);
    });
    let outcome = block_on(stack::apply(&context, &plan, &Inputs::default()));
    assert_eq!(outcome.diagnostics[0].detail, "Done: net, db. Not started: app.");
    assert_eq!(actions(&project.plan()), ["app terraform_data.server create"]);
}

#[test]
fn a_scenario_applies_what_was_deferred() {
    let mut project = Project::new(&[
        ("a/main.tf", &format!("{RESOURCE}output \"v\" {{ value = terraform_data.r.output }}")),
        ("b/terragrunt.hcl", "dependency \"a\" { config_path = \"../a\" }\ninputs = { v = dependency.a.outputs.v }"),
        ("b/main.tf", "variable \"v\" {}\nresource \"terraform_data\" \"r\" { count = length(var.v) }"),
    ]);
    let played = block_on(project.0.play(&"$ stack apply".parse().unwrap()));
    assert!(!played.plan.unwrap().unit("b").unwrap().plan.deferred.is_empty());
    assert_eq!(played.outcome.unwrap().units[1].state.instances.len(), 2);
}
