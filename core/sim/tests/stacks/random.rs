//! Random stacks and edits: an apply stays within its plan, and ends where applying the units one by one would.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use fastrand::Rng;
use futures::executor::block_on;
use serde_json::{Value, json};
use yuba_engine::stack::{Fate, Progress, Rounds, StackOutcome, StackPlan};
use yuba_engine::{Action, Operation, Stage};

use crate::project::*;

const SEEDS: u64 = 20;
const EDITS: usize = 4;
const FAILING: &str = "resource \"terraform_data\" \"boom\" {\n lifecycle {\n postcondition {
    condition = self.id == \"\"\n error_message = \"No.\"\n}\n}\n}";

/// Units are named so that the order of their paths is the reverse of the order in which they need each other.
fn name(unit: usize) -> String {
    format!("u{}", 9 - unit)
}

/// Writes a unit anew. It may take the output of any unit before it, through Terragrunt or a remote state.
fn write_unit(project: &mut Project, unit: usize, rng: &mut Rng) {
    let place = |unit| format!("path = \"/state/{}.tfstate\"", name(unit));
    let mut main = format!("terraform {{\n backend \"local\" {{ {} }}\n}}\n", place(unit));
    let (mut links, mut inputs, mut taken) = (String::new(), String::new(), Vec::new());
    for upstream in 0..unit {
        let up = name(upstream);
        match rng.u8(..3) {
            0 => {
                links += &format!("dependency \"{up}\" {{ config_path = \"../{up}\" }}\n");
                inputs += &format!("{up} = dependency.{up}.outputs.v\n");
                main += &format!("variable \"{up}\" {{ type = string }}\n");
                taken.push(format!("var.{up}"));
            }
            1 => {
                let arguments = format!("backend = \"local\"\nconfig = {{ {} }}", place(upstream));
                main += &format!("data \"terraform_remote_state\" \"{up}\" {{\n{arguments}\n}}\n");
                taken.push(format!("data.terraform_remote_state.{up}.outputs.v"));
            }
            _ => {}
        }
    }
    let text = |rng: &mut Rng| match rng.choice(&taken).filter(|_| rng.u8(..4) > 0) {
        Some(taken) if rng.bool() => format!("\"x${{{taken}}}\""),
        Some(taken) => taken.clone(),
        None => rng.choice(["\"a\"", "\"bb\""]).unwrap().into(),
    };
    let mut resource = |name: &str, more: &str, rng: &mut Rng| {
        let arguments = format!("input = {}\ntriggers_replace = {}\n{more}", text(rng), text(rng));
        main += &format!("resource \"terraform_data\" \"{name}\" {{\n{arguments}\n}}\n");
    };
    resource("main", "", rng);
    if rng.bool() {
        resource("spare", "lifecycle { create_before_destroy = true }", rng);
    }
    if rng.u8(..3) == 0 {
        resource("many", &format!("count = length({}) % 3", text(rng)), rng);
    }
    let output = if rng.u8(..4) == 0 { text(rng) } else { "terraform_data.main.output".into() };
    main += &format!("output \"v\" {{ value = {output} }}\n");
    main += "resource \"terraform_data\" \"note\" { triggers_replace = file(\"note\") }\n";
    project.write(&format!("{}/main.tf", name(unit)), &main);
    project.write(&format!("{}/terragrunt.hcl", name(unit)), &format!("{links}inputs = {{\n{inputs}}}"));
    project.write(&format!("{}/note", name(unit)), "planned");
}

/// Applies `plan`, and checks each operation against it.
fn apply_watched(project: &Project, plan: &StackPlan) -> StackOutcome {
    let events = Rc::new(RefCell::new(Vec::new()));
    let log = events.clone();
    let outcome = block_on(project.0.apply(plan, move |event| log.borrow_mut().push(event)));
    for told in events.take() {
        let Progress::Instance(event) = told.progress else { continue };
        let changes = plan.unit(&told.unit).unwrap().plan.changes.iter();
        let mut approved = changes.filter(|change| change.address == event.address).map(|change| change.action);
        let own = match event.operation {
            _ if event.stage != Stage::Started => continue,
            Operation::Create => Action::Create,
            Operation::Update => Action::Update,
            Operation::Delete => Action::Delete,
            _ => continue,
        };
        let is_bounded = approved.any(|action| action == own || action.is_replace());
        assert!(is_bounded, "{}: {own:?} of {} was not approved", told.unit, event.address);
    }
    outcome
}

/// The attributes of each managed object and the outputs, by place and address.
fn contents(project: &Project) -> BTreeMap<String, Value> {
    let mut all = BTreeMap::new();
    for (place, text) in project.0.statefiles() {
        let state: Value = serde_json::from_str(&text).unwrap();
        all.insert(place.clone(), state["outputs"].clone());
        for resource in state["resources"].as_array().unwrap().iter().filter(|it| it["mode"] == "managed") {
            for it in resource["instances"].as_array().unwrap() {
                let address = format!("{place} {} {} {}", resource["name"], it["index_key"], it["deposed"]);
                all.insert(address, it["attributes"].clone());
            }
        }
    }
    all
}

/// Ids differ from one sandbox to another, so each gives way to whether the object is the one from `before`.
fn compared(project: &Project, before: &BTreeMap<String, Value>) -> BTreeMap<String, Value> {
    let mut all = contents(project);
    for (address, attributes) in &mut all {
        attributes["id"] = json!(before.get(address).is_some_and(|old| old["id"] == attributes["id"]));
    }
    all
}

#[derive(Debug, Default)]
struct Seen {
    weakened: usize,
    deferred: usize,
    failed: usize,
    refused: usize,
}

/// An apply that may go wrong: a resource fails, or a file changes after the plan. A saved plan would keep the file.
fn apply_disturbed(project: &mut Project, unit: usize, rng: &mut Rng, seen: &mut Seen) {
    let files = project.0.files.clone();
    let fails = rng.bool();
    if fails {
        project.write(&format!("{}/boom.tf", name(unit)), FAILING);
    }
    let plan = project.plan();
    for unit in plan.units.iter().filter(|unit| !fails && !unit.links.is_empty()) {
        project.write(&format!("{}/note", unit.path), "changed");
    }
    for unit in apply_watched(project, &plan).units {
        seen.failed += usize::from(unit.fate == Fate::Failed);
        seen.refused += usize::from(unit.fate == Fate::Refused);
    }
    project.0.files = files;
}

fn converge(project: &Project, seen: &mut Seen) {
    let mut rounds = Rounds::default();
    loop {
        let plan = StackPlan::from_bytes(&project.plan().to_bytes().unwrap(), "saved", &project.0.context()).unwrap();
        let outcome = apply_watched(project, &plan);
        assert!(outcome.succeeded(), "{:#?}", outcome.all_diagnostics());
        for (approved, unit) in plan.units.iter().zip(&outcome.units) {
            seen.weakened += unit.replanned.as_ref().map_or(0, |it| yuba_engine::weakened(&approved.plan, it).len());
        }
        if !rounds.goes_on(&outcome).unwrap() {
            return;
        }
        seen.deferred += 1;
    }
}

#[test]
fn an_apply_stays_within_its_plan_and_ends_as_one_by_one() {
    let mut seen = Seen::default();
    for seed in 0..SEEDS {
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        let (mut stack, mut one_by_one, units) = (Project::new(&[]), Project::new(&[]), rng.usize(2..=4));
        (0..units).for_each(|unit| write_unit(&mut stack, unit, &mut rng));
        for _ in 0..EDITS {
            let before = [&stack, &one_by_one].map(contents);
            if rng.u8(..3) == 0 {
                apply_disturbed(&mut stack, rng.usize(..units), &mut rng, &mut seen);
            }
            converge(&stack, &mut seen);

            one_by_one.0.files = stack.0.files.clone();
            for unit in 0..units {
                let step = format!("$ -chdir={} apply", name(unit)).parse().unwrap();
                let played = block_on(one_by_one.0.play(&step));
                assert!(played.outcome.is_some_and(|it| it.succeeded()), "{:#?}", played.diagnostics);
            }
            assert_eq!(compared(&stack, &before[0]), compared(&one_by_one, &before[1]), "{:#?}", stack.0.files);
            write_unit(&mut stack, rng.usize(..units).saturating_sub(rng.usize(..2)), &mut rng);
        }
    }
    assert!([seen.weakened, seen.deferred, seen.failed, seen.refused].iter().all(|&count| count > 0), "{seen:?}");
}
