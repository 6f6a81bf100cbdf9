//! Stacks, statefiles, reset, save and restore.

use std::cell::Cell;
use std::rc::Rc;

use futures::executor::block_on;
use yuba_engine::stack::{Progress, UnitEvent};
use yuba_engine::{Backend, MemoryFiles, PlanOptions, Stage};
use yuba_lang::Folder;
use yuba_sim::{Cloud, statefile_name};
use yuba_value::Value;

use crate::support::*;

const TWO_UNITS: &str = r#"-- net/main.tf --
terraform {
  backend "s3" {
    bucket = "states"
    key    = "net.tfstate"
  }
}
variable "cidr" { default = "10.0.0.0/16" }
resource "aws_vpc" "main" { cidr_block = var.cidr }
output "id" { value = aws_vpc.main.id }
-- app/main.tf --
data "terraform_remote_state" "net" {
  backend = "s3"
  config  = { bucket = "states", key = "net.tfstate", region = "eu-west-1" }
}
resource "aws_subnet" "a" {
  vpc_id     = data.terraform_remote_state.net.outputs.id
  cidr_block = "10.0.1.0/24"
}
"#;

#[test]
fn a_project_is_planned_and_applied_as_a_stack() {
    let mut sandbox = after(TWO_UNITS);
    let plan = block_on(sandbox.plan(&PlanOptions::default()));
    assert!(sandbox.statefiles().is_empty() && sandbox.cloud().objects().count() == 0);
    assert!(block_on(sandbox.states_of(&plan)).is_empty());
    let finished = Rc::new(Cell::new(0));
    let counter = finished.clone();
    let count = move |event: UnitEvent| {
        if matches!(event.progress, Progress::Instance(own) if own.stage == Stage::Finished && own.operation == yuba_engine::Operation::Create)
        {
            counter.set(counter.get() + 1);
        }
    };
    let outcome = block_on(sandbox.apply(&plan, count));
    assert!(outcome.succeeded(), "{:#?}", outcome.all_diagnostics());
    assert_eq!(finished.get(), 2);
    assert_eq!(attributes(&sandbox, "aws_subnet.a")["vpc_id"], attributes(&sandbox, "aws_vpc.main")["id"]);

    let (states, diagnostics) = block_on(sandbox.states());
    assert!(diagnostics.is_empty() && states.iter().all(|unit| !unit.state.instances.is_empty()));
    let mut places = Vec::from_iter(states.iter().map(|unit| unit.place.as_str()));
    places.sort();
    assert_eq!(places, ["local/app/terraform.tfstate", "s3/states/net.tfstate"]);
    let of_plan = block_on(sandbox.states_of(&plan));
    assert!(of_plan.iter().rev().map(|unit| &unit.state).eq(states.iter().map(|unit| &unit.state)));

    sandbox.variables.insert("cidr".into(), "10.0.0.0/17".into());
    let changes = run(&mut sandbox, "stack plan");
    assert_eq!(changes.iter().filter(|change| change.starts_with("delete+create")).count(), 2, "{changes:?}");
    run(&mut sandbox, "stack destroy");
    assert_eq!(sandbox.cloud().objects().count(), 0);
}

#[test]
fn a_step_without_stack_needs_a_root_module() {
    assert!(error(&mut after(TWO_UNITS), "plan").help.contains("`stack`"));
}

#[test]
fn a_reset_repeats_history_exactly() {
    let mut sandbox = after(&format!("{VPC}resource \"terraform_data\" \"a\" {{}}\n-- $ apply --\n"));
    let first = sandbox.save();
    run(&mut sandbox, "apply -replace=terraform_data.a");
    assert_ne!(sandbox.save(), first);
    sandbox.reset();
    assert_eq!(run(&mut sandbox, "apply").len(), 2);
    assert_eq!(sandbox.save(), first);
}

#[test]
fn a_saved_sandbox_is_restored_and_a_damaged_one_is_refused() {
    let saved = after(&format!("{VPC}-- $ apply --\n-- $ sim fail aws_vpc.main --\n")).save();
    let mut sandbox = after(VPC);
    sandbox.restore(&saved).unwrap();
    for (text, cause) in [
        (&saved[..saved.len() / 2], "cut off"),
        (&saved.replacen("\"version\":1", "\"version\":9", 1), "version 9"),
        (&Cloud::default().to_json(), "not a Yuba sandbox"),
    ] {
        assert!(sandbox.restore(text).unwrap_err().detail.contains(cause));
    }
    assert_eq!(run(&mut sandbox, "plan"), [""; 0]);
    assert_eq!(error(&mut sandbox, "destroy").summary, "Simulated failure");
}

#[test]
fn a_cloud_is_saved_as_json() {
    let cloud = after(&format!("{VPC}-- $ apply --\n")).cloud().clone();
    assert_eq!(Cloud::from_json(cloud.to_json().as_bytes(), "cloud.json").unwrap(), cloud);
    assert!(Cloud::from_json(b"", "cloud.json").unwrap_err().detail.starts_with("cloud.json"));
}

#[test]
fn a_backend_names_a_statefile_that_stays_in_its_folder() {
    let folder = Folder::new(Rc::new(MemoryFiles::default()), "/project/net");
    for (kind, arguments, workspace, name) in [
        ("local", &[][..], "default", "local/net/terraform.tfstate"),
        ("local", &[("path", "../state/a")], "default", "local/state/a"),
        ("local", &[("path", "/project/state/a")], "blue", "workspaces/blue/local/state/a"),
        ("local", &[("path", "../../a")], "..", "workspaces/%2E%2E/local/%2E%2E/a"),
        ("s3", &[("key", "../../k"), ("bucket", "b"), ("secret_key", "x")], "default", "s3/b/%2E%2E/%2E%2E/k"),
        ("s3", &[], "default", "s3/net/terraform.tfstate"),
        ("http", &[("address", "http://me:pw@127.0.0.1:80/a?token=x")], "default", "http/127.0.0.1%3A80/a"),
    ] {
        let config = Value::object(arguments.iter().map(|(name, text)| ((*name).into(), Value::from(*text))));
        assert_eq!(statefile_name("/project", &folder, &Backend { kind: kind.into(), config }, workspace), name);
    }
}
