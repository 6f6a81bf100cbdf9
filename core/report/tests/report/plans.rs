use yuba_engine::Note;
use yuba_report::text::{self, Fold};
use yuba_report::{Color, view};
use yuba_value::{Marks, Stored, Value};

use crate::{TWO_UNITS, play, shown, snapshot};

#[test]
fn changes_inside_collections_and_strings() {
    snapshot!(
        r#"
-- main.tf --
resource "terraform_data" "a" {
  input = {
    document = jsonencode({ a = 1, b = [1, 2] })
    dropped  = "x"
    layout   = "{\"a\":1}"
    list     = ["a", "b", "c", "d", "e", "f", "g"]
    map      = tomap({ a = 1, "b c" = 1 })
    objects  = [{ port = 80, open = true }, { port = 22, open = false }]
    retyped  = "a"
    same     = 1
    script   = "one\ntwo\nthree\n"
    set      = toset([1, 5, 6])
  }
}
-- $ apply --
-- main.tf --
resource "terraform_data" "a" {
  input = {
    document = jsonencode({ a = 2, b = [1, 2] })
    dropped  = null
    layout   = "{ \"a\": 1 }"
    list     = ["a", "b", "c", "X", "e", "f", "g", "h"]
    map      = tomap({ a = 1, "b c" = 2 })
    objects  = [{ port = 443, open = true }, { port = 22, open = false }]
    retyped  = ["a"]
    same     = 1
    script   = "one\n2\nthree\n"
    set      = toset([2, 5, 6])
  }
}
-- $ plan --
"#
    );
}

#[test]
fn every_action_with_its_reason() {
    snapshot!(
        r#"
-- main.tf --
resource "terraform_data" "counted" { count = 2 }
resource "terraform_data" "forgotten" {}
resource "terraform_data" "old_name" {}
resource "terraform_data" "replaced" { triggers_replace = 1 }
resource "terraform_data" "requested" {
  lifecycle { create_before_destroy = true }
}
output "gone" { value = 1 }
-- $ apply --
-- main.tf --
resource "terraform_data" "counted" { count = 1 }
resource "terraform_data" "created" { input = terraform_data.replaced.id }
resource "terraform_data" "imported" {}
resource "terraform_data" "new_name" {}
resource "terraform_data" "replaced" { triggers_replace = 2 }
resource "terraform_data" "requested" {
  lifecycle { create_before_destroy = true }
}
moved {
  from = terraform_data.old_name
  to   = terraform_data.new_name
}
removed {
  from = terraform_data.forgotten
  lifecycle { destroy = false }
}
import {
  to = terraform_data.imported
  id = "i-1"
}
output "id" { value = terraform_data.created.id }
-- $ plan -replace=terraform_data.requested --
"#
    );
}

#[test]
fn nested_blocks_and_drift() {
    snapshot!(
        r#"
-- main.tf --
variable "team" { default = "a" }
resource "aws_autoscaling_group" "web" {
  name             = "web"
  min_size         = 1
  max_size         = 10
  desired_capacity = 2
  launch_template { name = "web" }
  tag {
    key                 = "team"
    value               = var.team
    propagate_at_launch = true
  }
}
-- $ apply --
-- $ sim set aws_autoscaling_group.web desired_capacity=9 --
-- $ plan -var=team=b --
"#
    );
}

#[test]
fn a_stack_has_a_heading_per_unit_and_a_total() {
    snapshot!(TWO_UNITS);
}

#[test]
fn nothing_to_do() {
    let text = shown("-- main.tf --\nresource \"terraform_data\" \"a\" {}\n-- $ apply --\n-- $ plan --\n");
    assert_eq!(text, "No changes. The infrastructure matches the configuration.\n");
}

#[test]
fn a_long_list_shows_only_its_edits() {
    let text = shown(
        r#"
-- main.tf --
variable "skip" { default = [] }
resource "terraform_data" "a" {
  triggers_replace = [for n in flatten([for a in range(5) : range(a * 1000, a * 1000 + 1000)]) : n if !contains(var.skip, n)]
}
-- $ apply --
-- main.auto.tfvars --
skip = [7, 2500, 4990]
-- $ plan --
"#,
    );
    let edits: Vec<_> =
        text.lines().filter(|line| line.starts_with("          - ") || line.starts_with("          + ")).collect();
    assert_eq!(edits, ["          - 7,", "          - 2500,", "          - 4990,"]);
}

#[test]
fn unchanged_attributes_unfold() {
    let (_, plan) = play(
        "-- main.tf --\nvariable \"n\" { default = \"1\" }\n\
         resource \"terraform_data\" \"a\" {\n  input = var.n\n  triggers_replace = \"kept\"\n}\n\
         -- $ apply --\n-- $ plan -var=n=2 --\n",
    );
    let view = view::stack(&plan);
    let shows = |fold| format!("{:?}", text::change_lines(&view.units[0].plan.changes[0], fold)).contains("kept");
    assert!(shows(Fold::Nothing) && !shows(Fold::Unchanged));
}

#[test]
fn only_our_own_colours_steer_the_terminal() {
    let (_, plan) = play(
        r#"
-- main.tf --
resource "terraform_data" "a" {
  for_each = toset(["\u001b[2J"])
  input    = { "\u009b" = "\u0007", lines = "a\u001b[2J\r\n\u202eb" }
}
-- $ plan --
"#,
    );
    let view = view::stack(&plan);
    let is_clean = |text: &str| !text.contains(|c: char| (c.is_control() && c != '\n') || c == '\u{202e}');
    for text in [text::stack(&view, Color::Off), text::dot(&view.graph), text::mermaid(&view.graph)] {
        assert!(is_clean(&text), "{text:?}");
    }
    let coloured = text::stack(&view, Color::On);
    assert!(coloured.contains("\x1b[32m+") && !coloured.contains("\x1b[2J"));
}

#[test]
fn notes_name_their_proposal_and_keep_secrets() {
    let (_, mut stack) = play("-- main.tf --\nresource \"terraform_data\" \"a\" { input = \"8.0\" }\n-- $ plan --\n");
    let kept = |path: &str, marks| Note::KeptDrift {
        path: path.into(),
        configured: Stored::new(Value::from(2_i64).with_marks(marks)).unwrap(),
        live: Stored::new(9_i64.into()).unwrap(),
    };
    stack.units[0].plan.changes[0].notes = vec![
        kept("size", Marks::empty()),
        kept("pin", Marks::SENSITIVE),
        Note::Coupled { within: Default::default(), asked: "input".into(), actual: "output".into() },
        Note::DisabledByShorthand("if".into()),
    ];
    insta::assert_snapshot!(text::plan(&view::stack(&stack).units[0].plan, Color::Off));
}
