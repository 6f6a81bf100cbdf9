//! Deferral by unknown inputs.

use yuba_engine::Plan;
use yuba_sim::Sandbox;

use crate::support::*;

const NOTHING: [&str; 0] = [];
const COUNTED: &str = r#"
variable "n" { default = 2 }
resource "terraform_data" "node" {
  count = var.n
  input = "fixed"
}
"#;

fn applied(main: &str) -> Sandbox {
    after(&format!("-- main.tf --\n{main}\n-- $ apply --\n"))
}

fn written(main: &str) -> Sandbox {
    after(&format!("-- main.tf --\n{main}\n"))
}

fn plans(sandbox: &mut Sandbox, command: &str) -> Vec<Plan> {
    let played = attempt(sandbox, command);
    assert!(!played.diagnostics.has_errors(), "{:#?}", played.diagnostics);
    played.plan.unwrap().units.iter().map(|unit| unit.plan.clone()).collect()
}

fn deferred(sandbox: &mut Sandbox, command: &str) -> Vec<String> {
    let all = plans(sandbox, command).into_iter().flat_map(|plan| plan.deferred);
    all.map(|it| format!("{} {} <- {}", it.why.reason.name(), it.change.address, it.why.awaited.join(", "))).collect()
}

/// Each stored instance, with its id and its arguments.
fn stored(sandbox: &mut Sandbox) -> Vec<(String, serde_json::Value)> {
    let plan = plans(sandbox, "plan -destroy").remove(0);
    let object = |value: &yuba_value::Value| {
        let part = |name| format!("{:?}", value.get(name));
        serde_json::json!({ "id": part("id"), "set": [part("input"), part("triggers_replace")] })
    };
    plan.changes.iter().map(|change| (change.address.to_string(), object(&change.before))).collect()
}

#[test]
fn an_unknown_count_leaves_its_instances_alone_even_once_it_is_bound() {
    let mut sandbox = applied(&format!(
        r#"{COUNTED}
resource "terraform_data" "user" {{ input = terraform_data.node[*].id }}
resource "terraform_data" "idle" {{ depends_on = [terraform_data.node] }}
output "size" {{ value = length(terraform_data.node) }}"#
    ));
    let expected = [
        "instance_count_unknown terraform_data.node[*] <- var.n",
        "deferred_prereq terraform_data.user <- terraform_data.node[*]",
    ];
    assert_eq!(deferred(&mut sandbox, "plan -unknown=n"), expected);
    let plan = plans(&mut sandbox, "plan -unknown=n").remove(0);
    assert_eq!(plan.deferred[0].change.after.get("input").unwrap().as_str().unwrap(), "fixed");
    assert!(plan.deferred_outputs.contains("size"));
    run(&mut sandbox, "apply -unknown=n -var=n=1");
    assert_eq!(run(&mut sandbox, "apply -var=n=1"), ["delete terraform_data.node[1]", "update terraform_data.user"]);
}

#[test]
fn for_each_enabled_and_nested_modules_defer() {
    let mut sandbox = written(
        r#"
variable "names" { type = set(string) }
variable "on" { type = bool }
resource "terraform_data" "relay" { input = var.on }
resource "terraform_data" "maybe" {
  lifecycle { enabled = terraform_data.relay.output }
}
resource "terraform_data" "follower" {
  lifecycle { enabled = terraform_data.maybe != null }
}
module "outer" {
  source   = "./outer"
  for_each = var.names
  name     = each.key
}
output "a" { value = module.outer["a"].id }
-- outer/main.tf --
variable "name" {}
module "inner" {
  source = "../inner"
  count  = length(var.name)
}
output "id" { value = module.inner[0].id }
-- inner/main.tf --
resource "terraform_data" "leaf" {}
output "id" { value = terraform_data.leaf.id }"#,
    );
    let expected = [
        "instance_count_unknown terraform_data.follower[*] <- var.on",
        "instance_count_unknown terraform_data.maybe[*] <- var.on",
        "instance_count_unknown module.outer[*].module.inner[*].terraform_data.leaf <- var.names",
    ];
    assert_eq!(deferred(&mut sandbox, "plan -unknown=names -unknown=on"), expected);
    let values = r#"-var=on=true '-var=names=["a"]'"#;
    run(&mut sandbox, &format!("apply -unknown=names -unknown=on {values}"));
    assert_eq!(run(&mut sandbox, &format!("apply {values}")).len(), 3);
}

#[test]
fn what_a_stored_instance_depends_on_is_not_replaced() {
    let mut sandbox = applied(&format!(
        "{}\nvariable \"t\" {{ default = 1 }}\nresource \"terraform_data\" \"base\" {{ triggers_replace = var.t }}",
        COUNTED.replace("\"fixed\"", "terraform_data.base.id")
    ));
    let found = deferred(&mut sandbox, "plan -unknown=n -var=t=2");
    assert!(found[0].starts_with("deferred_prereq terraform_data.base <- terraform_data.node["), "{found:?}");
}

#[test]
fn an_unknown_provider_configuration_defers_its_objects() {
    let mut sandbox = applied(
        r#"
variable "region" { default = "eu-west-1" }
provider "aws" { region = var.region }
resource "aws_vpc" "kept" { cidr_block = "10.0.0.0/16" }
resource "aws_vpc" "gone" { cidr_block = "10.1.0.0/16" }"#,
    );
    edit(&mut sandbox, "main.tf", r#"resource "aws_vpc" "gone" { cidr_block = "10.1.0.0/16" }"#, "");
    let expected = ["gone", "kept"].map(|name| format!("provider_config_unknown aws_vpc.{name} <- var.region"));
    for goal in ["", "-destroy", "-refresh-only"] {
        assert_eq!(deferred(&mut sandbox, &format!("plan -unknown=region {goal}")), expected, "{goal}");
    }
    run(&mut sandbox, "apply -unknown=region -var=region=eu-west-1");
    assert_eq!(run(&mut sandbox, "apply"), ["delete aws_vpc.gone"]);
}

#[test]
fn an_unknown_import_id_creates_nothing() {
    let mut sandbox = written(
        "variable \"id\" {}\nimport {\nto = terraform_data.old\nid = var.id\n}\nresource \"terraform_data\" \"old\" {}",
    );
    assert_eq!(deferred(&mut sandbox, "plan -unknown=id"), ["resource_config_unknown terraform_data.old <- var.id"]);
    run(&mut sandbox, "apply -unknown=id -var=id=x");
    assert!(plans(&mut sandbox, "plan -var=id=x")[0].changes[0].importing.is_some());
}

#[test]
fn a_destroy_needs_no_count() {
    let mut sandbox = applied(COUNTED);
    assert_eq!(deferred(&mut sandbox, "plan -destroy -unknown=n"), NOTHING);
    assert_eq!(run(&mut sandbox, "plan -destroy -unknown=n").len(), 2);
}

#[test]
fn errors_in_a_deferred_block_show() {
    let mut sandbox =
        written(&format!("variable \"l\" {{ default = [] }}{}", COUNTED.replace("\"fixed\"", "var.l[3]")));
    assert_eq!(line(&error(&mut sandbox, "plan -unknown=n")), 5);
}

#[test]
fn an_unknown_from_within_defers_only_when_allowed() {
    let size = "resource \"terraform_data\" \"size\" { input = var.n }";
    let mut sandbox = written(&format!("{}{size}", COUNTED.replace("var.n", "terraform_data.size.output")));
    assert_eq!(error(&mut sandbox, "plan").summary, "Invalid count");
    assert_eq!(error(&mut sandbox, "plan -allow-deferral -proposals=none").summary, "Conflicting options");
    assert_eq!(run(&mut sandbox, "apply -allow-deferral"), ["create terraform_data.size"]);
    assert_eq!(run(&mut sandbox, "apply -allow-deferral").len(), 2);
    assert_eq!(run(&mut sandbox, "apply -allow-deferral"), NOTHING);
    let stuck = error(&mut sandbox, "plan -allow-deferral -replace=terraform_data.size");
    assert_eq!(stuck.summary, "Deferral would never end");
}

#[test]
fn a_count_waits_for_a_coupled_attribute() {
    let database = r#"
variable "v" { default = "8.0" }
resource "aws_db_instance" "db" {
  engine            = "mysql"
  engine_version    = var.v
  instance_class    = "db.t3.micro"
  allocated_storage = 20
  username          = "shop"
}
resource "terraform_data" "fix" { count = startswith(aws_db_instance.db.engine_version_actual, "8.4") ? 1 : 0 }"#;
    let mut sandbox = after(&format!("-- main.tf --{database}\n-- $ apply -target=aws_db_instance.db --\n"));
    assert_eq!(run(&mut sandbox, "apply -var=v=8.4"), ["update aws_db_instance.db"]);
    assert_eq!(run(&mut sandbox, "apply -var=v=8.4"), ["create terraform_data.fix[0]"]);
}

#[test]
fn a_deferred_output_defers_what_takes_it_downstream() {
    let mut sandbox = after(&format!(
        r#"-- a/terragrunt.hcl --
-- a/main.tf --
resource "terraform_data" "size" {{ input = 2 }}
output "n" {{ value = terraform_data.size.output }}
-- b/terragrunt.hcl --
dependency "a" {{ config_path = "../a" }}
inputs = {{ n = dependency.a.outputs.n }}
-- b/main.tf --{COUNTED}
output "ids" {{ value = terraform_data.node[*].id }}
-- c/terragrunt.hcl --
dependency "b" {{ config_path = "../b" }}
inputs = {{ ids = dependency.b.outputs.ids }}
-- c/main.tf --
variable "ids" {{}}
resource "terraform_data" "taker" {{ input = var.ids }}
resource "terraform_data" "free" {{}}
"#
    ));
    let expected = [
        "instance_count_unknown terraform_data.node[*] <- output n of a",
        "deferred_prereq terraform_data.taker <- output ids of b",
    ];
    assert_eq!(deferred(&mut sandbox, "stack plan"), expected);
    for size in ["input = 2", "input = 3"] {
        edit(&mut sandbox, "a/main.tf", "input = 2", size);
        assert_eq!(deferred(&mut sandbox, "stack plan"), expected);
        run(&mut sandbox, "stack apply");
        assert!(plans(&mut sandbox, "stack plan").iter().all(|plan| !plan.has_changes()));
    }
}

#[test]
fn two_applies_around_a_deferral_equal_one_with_known_inputs() {
    let mut deferrals = 0;
    for seed in 1..=40_u64 {
        let mut state = seed.wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let mut below = |limit: u64| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (state >> 33) % limit
        };
        let mut main =
            ["a", "b"].map(|name| format!("variable \"{name}\" {{\ntype = number\ndefault = 2\n}}\n")).concat();
        for index in 0..6 {
            let (size, read) = (["var.a", "var.b"][below(2) as usize], ["var.a", "var.b", "1"][below(3) as usize]);
            let repetition = match below(5) {
                0 => format!("count = {size}"),
                1 => format!("for_each = toset([for n in range({size}) : tostring(n)])"),
                2 => format!("lifecycle {{ enabled = {size} > 1 }}"),
                _ => String::new(),
            };
            let needs =
                if index > 0 && below(2) == 0 { format!("terraform_data.r{}", below(index)) } else { String::new() };
            let argument = ["input", "triggers_replace"][below(2) as usize];
            main += &format!(
                "resource \"terraform_data\" \"r{index}\" {{\n{repetition}\n{argument} = {read}\ndepends_on = [{needs}]\n}}\n"
            );
        }
        let values = format!("-var=a={} -var=b={}", below(4), below(4));
        let (mut direct, mut staged) = (applied(&main), applied(&main));
        run(&mut direct, &format!("apply {values}"));

        let approved = plans(&mut staged, &format!("plan -unknown=a {values}")).remove(0);
        deferrals += approved.deferred.len();
        let left = |all: Vec<(String, serde_json::Value)>| {
            let is_left =
                |at: &str| approved.deferred.iter().any(|it| it.change.address.stands_for(&at.parse().unwrap()));
            Vec::from_iter(all.into_iter().filter(|(address, _)| is_left(address)))
        };
        let before = left(stored(&mut staged));
        run(&mut staged, &format!("apply -unknown=a {values}"));
        assert_eq!(left(stored(&mut staged)), before, "seed {seed}:\n{main}");
        run(&mut staged, &format!("apply {values}"));
        let settings = |sandbox| Vec::from_iter(stored(sandbox).into_iter().map(|(at, it)| (at, it["set"].clone())));
        assert_eq!(settings(&mut staged), settings(&mut direct), "seed {seed}:\n{main}");
    }
    assert!(deferrals > 40, "{deferrals}");
}

#[test]
fn a_deferred_output_is_not_read_through_a_remote_state() {
    let mut sandbox = after(&format!(
        r#"-- b/main.tf --{}
resource "terraform_data" "size" {{ input = var.n }}
output "ids" {{ value = terraform_data.node[*].id }}
output "plain" {{ value = "p" }}
-- c/main.tf --
data "terraform_remote_state" "b" {{
  backend = "local"
  config  = {{ path = "../b/terraform.tfstate" }}
}}
locals {{ ids = data.terraform_remote_state.b.outputs.ids }}
resource "terraform_data" "taker" {{ input = local.ids }}
resource "terraform_data" "free" {{ input = data.terraform_remote_state.b.outputs.plain }}
output "ids" {{ value = local.ids }}
"#,
        COUNTED.replace("var.n", "terraform_data.size.output")
    ));
    let found = deferred(&mut sandbox, "stack plan -allow-deferral");
    assert_eq!(found[1..], ["deferred_prereq terraform_data.taker <- output ids of b"]);
    run(&mut sandbox, "stack apply -allow-deferral");
    assert!(plans(&mut sandbox, "stack plan").iter().all(|plan| !plan.has_changes()));
}

#[test]
fn moves_and_ephemerals_survive_an_unknown_count() {
    let mut sandbox = applied(&format!(
        r#"{COUNTED}
ephemeral "random_password" "p" {{
  count  = var.n
  length = 8
}}"#
    ));
    let moved =
        "moved {\nfrom = terraform_data.node\nto = terraform_data.kept\n}\nresource \"terraform_data\" \"kept\"";
    edit(&mut sandbox, "main.tf", "resource \"terraform_data\" \"node\"", moved);
    let found = deferred(&mut sandbox, "plan -unknown=n");
    assert!(found.contains(&"instance_count_unknown ephemeral.random_password.p[*] <- var.n".into()), "{found:?}");
    run(&mut sandbox, "apply -unknown=n -var=n=2");
    assert_eq!(run(&mut sandbox, "apply"), NOTHING);
}
