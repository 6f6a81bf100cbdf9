//! Chains of causes and of effects.

use yuba_report::view::why::{Direction, stack_causes};
use yuba_report::{Color, text};

use crate::{play, snapshot};

const THREE_TIER: &str = include_str!("../../../../static/examples/three-tier.case");
const MODULES: &str = include_str!("../../../../static/examples/why.case");
const DEFERRAL: &str = include_str!("../../../../static/examples/deferral.case");

/// A question that starts with `!` asks for effects.
fn answers(scenario: &str, questions: &[&str]) -> String {
    let causes = stack_causes(&play(scenario).1, usize::MAX);
    let answer = |question: &&str| {
        let direction = if question.starts_with('!') { Direction::Effects } else { Direction::Causes };
        match causes.ask(question.trim_start_matches('!'), direction) {
            Ok(chain) => format!("> {question}\n{}\n", text::chain(&chain, Color::Off)),
            Err(error) => format!("> {question}\n{} {}\n\n", error.detail, error.help),
        }
    };
    questions.iter().map(answer).collect()
}

#[test]
fn a_replacement_is_traced_through_three_statefiles() {
    let scenario = format!("{THREE_TIER}-- network/terraform.tfvars --\ncidr = \"10.1.0.0/16\"\n-- $ stack plan --\n");
    let questions = [
        "app:aws_autoscaling_group.web",
        "aws_db_instance.main.password_wo",
        "aws_subnet.private.arn",
        "!network:var.cidr",
        "aws_vpc.mian",
        "aws_vpc.main.cidr_blok",
        "app:aws_vpc.main",
        "ap:aws_vpc.main",
    ];
    let text = answers(&scenario, &questions);
    assert!(!text.contains("correct-horse"));
    insta::assert_snapshot!(text);
}

#[test]
fn chains_pass_through_locals_and_modules() {
    let questions = ["terraform_data.server", "terraform_data.login.triggers_replace", "!var.token", "!var.range"];
    let text = answers(MODULES, &questions);
    assert!(!text.contains("hunter2"));
    insta::assert_snapshot!(text);
}

#[test]
fn every_deferral_leads_on_to_what_it_waits_for() {
    let plan = play(DEFERRAL).1;
    let deferred = plan.units.iter().flat_map(|unit| {
        unit.plan.deferred.iter().map(move |deferred| format!("{}:{}", unit.path, deferred.change.address))
    });
    let deferred: Vec<_> = deferred.collect();
    assert!(!deferred.is_empty());
    insta::assert_snapshot!(answers(DEFERRAL, &Vec::from_iter(deferred.iter().map(String::as_str))));
}

#[test]
fn instances_edits_and_deletes() {
    let scenario = r#"
-- main.tf --
variable "size" { default = 3 }
variable "pin" {
  default   = "first-pin"
  sensitive = true
}
resource "terraform_data" "disk" { count = var.size }
resource "terraform_data" "label" { input = "old" }
resource "terraform_data" "lock" { input = { pin = var.pin } }
-- $ apply --
-- main.tf --
variable "size" { default = 2 }
variable "pin" {
  default   = "second-pin"
  sensitive = true
}
resource "terraform_data" "disk" { count = var.size }
resource "terraform_data" "label" { input = "new" }
resource "terraform_data" "lock" { input = { pin = var.pin } }
resource "terraform_data" "key" { for_each = toset(["a:1", "b"]) }
resource "random_password" "db" { length = 12 }
resource "terraform_data" "user" {
  for_each         = terraform_data.key
  input            = each.value.id
  triggers_replace = var.size > 2 ? terraform_data.key["b"].id : timestamp()
}
-- $ plan --
"#;
    let questions = [
        "terraform_data.disk[2]",
        "terraform_data.label",
        "terraform_data.lock.input",
        "terraform_data.user[\"a:1\"].input",
        "terraform_data.user[\"b\"].triggers_replace",
        "random_password.db.result",
        "terraform_data.key",
    ];
    let text = answers(scenario, &questions);
    assert!(!text.contains("-pin"));
    snapshot!(scenario, text);
}

#[test]
fn a_change_made_outside_is_the_root_cause() {
    let scenario = r#"
-- main.tf --
resource "aws_sqs_queue" "jobs" { delay_seconds = 5 }
-- $ apply --
-- $ sim set aws_sqs_queue.jobs delay_seconds=9 --
-- $ plan --
"#;
    snapshot!(scenario, answers(scenario, &["aws_sqs_queue.jobs"]));
}

#[test]
fn a_remote_state_leads_to_the_output_that_is_read() {
    let scenario = r#"
-- net/main.tf --
resource "terraform_data" "vpc" {}
output "id" { value = terraform_data.vpc.id }
output "name" { value = "shop" }
-- app/main.tf --
data "terraform_remote_state" "net" {
  backend = "local"
  config  = { path = "../net/terraform.tfstate" }
}
locals { net = data.terraform_remote_state.net.outputs }
resource "terraform_data" "server" { input = "${local.net.name}-${local.net.id}" }
-- $ stack plan --
"#;
    snapshot!(scenario, answers(scenario, &["terraform_data.server.input"]));
}

#[test]
fn locals_in_a_circle_or_a_long_line_end() {
    let line: String = (0..400).map(|index| format!("l{index} = local.l{}\n", index + 1)).collect();
    let scenario =
        format!("-- main.tf --\nlocals {{\n{line}l400 = 1\na = local.b.x\nb = local.a.y\n}}\n-- $ plan --\n");
    assert!(answers(&scenario, &["local.l0", "local.a"]).contains("too far away to be followed"));
}
