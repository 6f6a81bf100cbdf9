//! `stack`, on examples/three-tier.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::project::{Project, Ran, actions, assert_has};

fn three_tier() -> Project {
    let (project, example) =
        (Project::empty(), Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/three-tier"));
    let units = ["net", "db", "app"].into_iter();
    let files = units.flat_map(|unit| [format!("{unit}/main.tf"), format!("{unit}/terragrunt.hcl")]);
    for file in files.chain(["root.hcl".into()]) {
        project.write(&file, fs::read(example.join(&file)).unwrap());
    }
    project
}

fn units(project: &Project) -> Value {
    project.ok("stack plan -out=p");
    project.json("show -json p")["units"].take()
}

#[test]
fn a_new_range_replaces_all_three_tiers() {
    let project = three_tier();
    let text = project.run("stack plan -detailed-exitcode").exits(2).stdout;
    assert_has(&text, "\"10.0.1.0/24\"");
    let first = units(&project);
    let database = &first["db"]["resource_changes"][0]["change"];
    assert_eq!(database["after"]["input"], "10.0.1.0/24");
    assert_eq!(database["after_unknown"]["triggers_replace"], true);
    assert!(!text.contains("MOCK") && !first.to_string().contains("MOCK"));
    assert!(!project.path("state").exists());

    assert_has(&project.ok("stack apply p"), "3 added");
    assert_eq!(project.names("state"), ["app.tfstate", "db.tfstate", "net.tfstate"]);
    project.run("stack plan -detailed-exitcode").exits(0);

    let project = project.with("CIDR", "10.1.0.0/16");
    let second = units(&project);
    for (unit, name) in [("net", "network"), ("db", "database"), ("app", "server")] {
        assert_eq!(actions(&second[unit]), [format!("terraform_data.{name} delete,create")]);
    }
    project.answering("stack apply", "no\n").exits(1);
    assert_has(&project.answering("stack apply", "yes\n").exits(0).stdout, "3 added, 0 changed, 3 destroyed");
    project.run("stack plan -detailed-exitcode").exits(0);
    project.run("stack apply p").exits(1);
    project.fails("apply p", "yuba stack apply");
}

#[test]
fn destroy_goes_backwards() {
    let project = three_tier();
    project.ok("stack apply -auto-approve");
    let printed = project.ok("stack destroy -auto-approve -json");
    let messages = printed.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let order: Vec<_> =
        messages.filter(|message| message["type"] == "apply_complete").map(|m| m["unit"].clone()).collect();
    assert_eq!(order, ["app", "db", "net"]);
    assert_eq!(project.ok("state list -state=state/net.tfstate"), "");
}

#[test]
fn planning_across_units_is_a_proposal() {
    let project = three_tier();
    project.ok("stack plan -proposals=unknown-inputs");
    project.fails("stack plan -proposals=none", "unknown-inputs");
}

#[test]
fn a_broken_unit_stops_the_apply() {
    let project = three_tier();
    project.write("app/more.tf", "output \"a\" { value = var.nope }");
    project.fails("stack apply -auto-approve", "app/more.tf:1");
    assert!(!project.path("state").exists());
}

#[test]
fn a_simulated_stack_stays_in_its_own_folder() {
    let project = three_tier();
    project.ok("stack apply -simulate -auto-approve");
    assert_eq!(project.names(""), [".yuba", "app", "db", "net", "root.hcl"]);
    project.run("stack plan -simulate -detailed-exitcode").exits(0);
    project.run("stack plan -detailed-exitcode").exits(2);
}

fn counting_by(count: &str) -> Project {
    let project = Project::empty();
    let output = "output \"v\" { value = terraform_data.r.output }";
    project.write("a/main.tf", format!("resource \"terraform_data\" \"r\" {{ input = {count} }}\n{output}"));
    let link = "dependency \"a\" { config_path = \"../a\" }\ninputs = { v = dependency.a.outputs.v }";
    project.write("b/terragrunt.hcl", link);
    project.write("b/main.tf", "variable \"v\" {}\nresource \"terraform_data\" \"r\" { count = length(var.v) }");
    project
}

#[test]
fn what_was_deferred_is_planned_and_asked_about_again() {
    let project = counting_by("\"ab\"");
    assert_has(&project.answering("stack apply", "yes\nno\n").exits(1).stdout, "Planning what was deferred");
    assert_has(&project.ok("stack plan"), "Total: 2 to add");

    let project = counting_by("\"ab\"");
    project.answering("stack apply", "yes\nyes\n").exits(0);
    project.run("stack plan -detailed-exitcode").exits(0);
}

#[test]
fn a_saved_plan_leaves_what_it_deferred() {
    let project = counting_by("\"ab\"");
    project.ok("stack plan -out=p");
    let ran = project.run("stack apply -auto-approve p").exits(0);
    assert_has(&(ran.stdout + &ran.stderr), "Deferred changes remain");
    assert_has(&project.ok("stack plan"), "Total: 2 to add");
}

#[test]
fn a_value_that_never_settles_ends_the_rounds() {
    let project = counting_by("1");
    let restless = "resource \"terraform_data\" \"n\" { input = uuid() }";
    project.write(
        "b/main.tf",
        format!("{restless}\nresource \"terraform_data\" \"r\" {{ count = length(terraform_data.n.output) }}"),
    );
    project.fails("stack apply -auto-approve -allow-deferral", "keeps deferring b: terraform_data.r");
}

#[test]
fn a_later_round_leaves_finished_units_alone() {
    let applied = counting_by("substr(uuid(), 0, 2)").ok("stack apply -auto-approve");
    let (_, second) = applied.split_once("Planning what was deferred").unwrap();
    assert_has(second, "Total: 2 to add, 0 to change, 0 to destroy");
}

#[test]
fn a_policy_file_outside_every_unit_draws_a_warning() {
    let project = counting_by("1");
    project.write("a/main.tf", "output \"v\" { value = \"x\" }");
    project.write("a/used.policy.hcl", "");
    let warnings = || project.run("stack plan").exits(0);
    let said = |ran: Ran| (ran.stdout + &ran.stderr).contains("A policy file guards nothing");
    assert!(!said(warnings()));
    project.write("stray.policy.hcl", "");
    assert!(said(warnings()));
}

#[test]
fn a_rotated_secret_stays_hidden_in_a_map_that_turns_unknown() {
    let project = Project::empty();
    project.write(
        "db/main.tf",
        r#"variable "root" { sensitive = true }
resource "terraform_data" "db" { triggers_replace = sha1(var.root) }
output "host" { value = terraform_data.db.id }
output "password" {
  value     = var.root
  sensitive = true
}"#,
    );
    project
        .write("app/terragrunt.hcl", "dependency \"db\" { config_path = \"../db\" }\ninputs = dependency.db.outputs");
    project.write(
        "app/main.tf",
        r#"variable "password" {}
variable "host" {}
resource "aws_sqs_queue" "q" { tags = { plain = var.password, derived = upper(var.password), host = var.host } }"#,
    );
    project.ok("stack apply -simulate -auto-approve -var root=hunter2");
    let plan = project.ok("stack plan -simulate -var root=hunter3");
    assert_has(&plan, "aws_sqs_queue.q will be updated");
    assert!(!plan.to_lowercase().contains("hunter"), "{plan}");
}

#[test]
fn a_sensitive_output_is_not_printed_downstream() {
    let project = counting_by("1");
    let taker = "resource \"terraform_data\" \"r\" { input = upper(var.v) }";
    project.write(
        "b/main.tf",
        format!("variable \"v\" {{}}\n{taker}\noutput \"v\" {{ value = terraform_data.r.output }}"),
    );
    for (secret, line) in
        [("hunter2", "apply"), ("hunter3", "apply"), ("hunter4", "apply -json"), ("hunter4", "destroy")]
    {
        project.write("a/main.tf", format!("output \"v\" {{\nvalue = \"{secret}\"\nsensitive = true\n}}"));
        let printed = project.ok(&format!("stack {line} -auto-approve"));
        assert!(printed.contains("terraform_data.r") && !printed.to_lowercase().contains("hunter"), "{printed}");
    }
}

#[test]
fn drift_in_what_came_from_a_sensitive_output_is_not_printed() {
    let project = counting_by("1").with("YUBA_SIMULATE", "1");
    project.write("a/main.tf", "output \"v\" {\nvalue = \"hunter2\"\nsensitive = true\n}");
    let taker = "resource \"aws_vpc\" \"r\" { tags = { k = upper(var.v) } }";
    project.write("b/main.tf", format!("variable \"v\" {{}}\n{taker}\noutput \"v\" {{ value = aws_vpc.r.tags_all }}"));
    project.ok("stack apply -auto-approve");
    project.ok("sim set b:aws_vpc.r 'tags={k=\"HUNTER9\"}'");
    for line in [
        "plan",
        "plan -refresh-only",
        "apply -refresh-only -auto-approve",
        "apply -auto-approve",
        "apply -auto-approve",
    ] {
        let printed = project.ok(&format!("stack {line}"));
        assert!(printed.contains("aws_vpc.r") && !printed.to_lowercase().contains("hunter"), "{line}: {printed}");
    }
}
