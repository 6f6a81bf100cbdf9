use futures::executor::block_on;
use yuba_lang::{Diagnostic, Source};
use yuba_report::json::Message;
use yuba_report::{Secrets, json, view};

use crate::{play, snapshot};

const CHANGING_SENSITIVITY: &str = r#"
-- main.tf --
resource "terraform_data" "a" {
  triggers_replace = {
    becomes = "canary-1"
    changes = sensitive("canary-2")
    in_json = jsonencode({ password = sensitive("canary-3") })
    listed  = ["a", "canary-4"]
    stops   = sensitive("canary-5")
  }
}
-- $ apply --
-- main.tf --
resource "terraform_data" "a" {
  triggers_replace = {
    becomes = sensitive("canary-1")
    changes = sensitive("canary-6")
    in_json = jsonencode({ password = sensitive("canary-7") })
    listed  = ["a", sensitive("canary-8")]
    stops   = "canary-5"
  }
}
output "secret" {
  value     = "canary-9"
  sensitive = true
}
-- $ apply --
"#;

#[test]
fn a_mark_on_either_side_hides_both() {
    snapshot!(CHANGING_SENSITIVITY);
    let (sandbox, plan) = play(CHANGING_SENSITIVITY);
    assert!(!format!("{:?}", view::stack(&plan)).contains("canary"));
    let state = &block_on(sandbox.states()).0[0].state;
    assert!(!format!("{:?}", view::outputs(state)).contains("canary"));
    assert!(!Message::outputs(state).line(Default::default()).contains("canary"));
    assert!(serde_json::to_string(&json::outputs(state)).unwrap().contains("canary-9"));
}

#[test]
fn a_write_only_value_is_in_no_view_and_no_json() {
    let (_, plan) = play(
        r#"
-- main.tf --
resource "aws_db_instance" "db" {
  engine              = "mysql"
  instance_class      = "db.t3.micro"
  password_wo         = "canary"
  password_wo_version = 1
}
-- $ plan --
"#,
    );
    let view = view::stack(&plan);
    let text = yuba_report::text::stack(&view, Default::default());
    assert!(text.lines().any(|line| line.contains("+ password_wo ") && line.ends_with("= (write-only attribute)")));
    assert!(!format!("{view:?}").contains("canary"));
    assert!(!serde_json::to_string(&json::stack(&plan).unwrap()).unwrap().contains("canary"));
}

#[test]
fn an_upstream_secret_is_hidden_downstream_and_plain_in_its_json() {
    let (_, plan) = play(
        r#"
-- up/terragrunt.hcl --
-- up/main.tf --
output "token" {
  value     = "canary"
  sensitive = true
}
-- down/terragrunt.hcl --
dependency "up" { config_path = "../up" }
inputs = { token = dependency.up.outputs.token }
-- down/main.tf --
variable "token" { type = string }
resource "terraform_data" "a" { input = "Bearer ${var.token}" }
-- $ stack plan --
"#,
    );
    assert!(!format!("{:?}", view::stack(&plan)).contains("canary"));
    let json = serde_json::to_value(json::stack(&plan).unwrap()).unwrap();
    let change = &json["units"]["down"]["resource_changes"][0]["change"];
    assert_eq!(change["after"]["input"], "Bearer canary");
    assert_eq!(change["after_sensitive"], serde_json::json!({}));
}

#[test]
fn snippets_mask_what_secret_variables_and_write_only_attributes_are_given() {
    let files = [
        ("<value for var.pin>", "[\"canary\""),
        ("main.tf", "variable \"pin\" { default = \"canary\" }\nvariable \"size\" { default = 1 }"),
        ("main.tf", "resource \"a\" \"b\" {\n  key_wo = join(var.glue, [\"canary\"])\n}"),
        ("main.tf", "resource \"a\" \"b\" { key_wo = \"canary }"),
        ("main.tf.json", r#"{"module": {"m": {"pin": "canary", "size": 1}}}"#),
        ("terragrunt.hcl", "inputs = { pin = \"canary\", size = 1 }"),
        ("terragrunt.hcl", "inputs = { size = 1, pin = \"canary\""),
        ("terraform.tfvars", "pin = \"canary\""),
        ("terraform.tfvars", "pni = \"canary\""),
        ("terraform.tfvars", "pin = canary"),
        ("terraform.tfvars", "pin = \"canary"),
        ("terraform.tfvars", "pin \"canary\""),
        ("terraform.tfvars", "pin = [\n  \"canary\"\n  \"canary\"\n]"),
        ("terraform.tfvars", "pin = <<EOT\ncanary\n"),
        ("terraform.tfvars.json", r#"{"size": "big", "pin": "canary"}"#),
        ("terraform.tfvars.json", r#"{"size": 1, "pin": "canary",}"#),
    ];
    let (_, plan) = play(
        r#"
-- main.tf --
variable "size" { default = 1 }
variable "pin" {
  default   = 1
  sensitive = true
}
-- $ plan --
"#,
    );
    let secrets = Secrets::of_stack(&plan);
    let masked = files.map(|(name, content)| {
        let whole = Source::new(name, content).span(0..content.len());
        let view = view::diagnostics(&[Diagnostic::error("").at(&whole)], &secrets).remove(0);
        format!("-- {name} --\n{}\n", view.excerpts[0].text)
    });
    assert!(!masked.concat().contains("canary"), "{}", masked.concat());
    insta::assert_snapshot!(masked.concat());
}
