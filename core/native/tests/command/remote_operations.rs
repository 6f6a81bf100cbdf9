//! One machine plans, a reviewer approves the digest, and another machine binds and applies.

use std::fs;

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::project::{Project, assert_has};

const FILES: [(&str, &str); 6] = [
    (
        "main.tf",
        r#"
terraform {
  backend "local" {}
}
variable "who" { type = string }
variable "extra" { type = map(string) }
module "m" { source = "./m" }
resource "terraform_data" "a" {
  input = {
    text  = templatefile("hello.tftpl", { who = var.who })
    late  = templatefile("late.tftpl", var.extra)
    data  = module.m.data
    names = join(",", fileset(path.module, "*.tftpl"))
    has   = fileexists("absent")
    paths = [path.cwd, abspath(path.root)]
  }
}
output "all" { value = terraform_data.a.output }
"#,
    ),
    ("hello.tftpl", "Hello, ${who}"),
    ("late.tftpl", "Late ${n}"),
    ("m/main.tf", "output \"data\" { value = file(\"${path.module}/data.txt\") }"),
    ("m/data.txt", "planned"),
    ("notes.txt", "never read"),
];

fn checkout() -> Project {
    let project = Project::empty();
    FILES.iter().for_each(|(name, text)| project.write(name, text));
    project
}

fn send(name: &str, from: &Project, to: &Project) {
    to.write(name, fs::read(from.path(name)).unwrap());
}

#[test]
fn a_plan_is_bound_and_applied_at_another_path() {
    let edited = checkout();
    edited.write("m/data.txt", "edited");
    edited.write("absent", "");
    for applier in [checkout(), edited, Project::empty()] {
        let planner = checkout();
        planner.ok("init -backend-config=path=kept.tfstate");
        planner.ok("apply -auto-approve -var=who=Ada -var 'extra={n=0}'");
        let printed = planner.ok("plan -unknown=who -unknown=extra -out=change");
        let digest = format!("{:x}", Sha256::digest(fs::read(planner.path("change")).unwrap()));
        assert_has(&printed, &format!("Digest: {digest}"));
        ["change", "kept.tfstate"].iter().for_each(|name| send(name, &planner, &applier));
        let root = planner.path("").canonicalize().unwrap();
        drop(planner);

        assert_has(&applier.ok("show change"), &format!("Digest: {digest}"));
        let apply = "apply -var=who=Bo -var 'extra={n=1}' change";
        applier.fails(&format!("{apply} -digest={}", "0".repeat(64)), "This is not the approved plan");
        applier.ok(&format!("{apply} -digest={digest}"));
        let expected = json!({
            "text": "Hello, Bo", "late": "Late 1", "data": "planned", "names": "hello.tftpl,late.tftpl",
            "has": false, "paths": [root, root],
        });
        assert_eq!(applier.json("output -state=kept.tfstate -json all"), expected);
    }
}

#[test]
fn a_stack_plan_is_bound_and_applied_at_another_path() {
    let checkout = || {
        let project = Project::empty();
        project.write("a/terragrunt.hcl", "");
        project.write("a/main.tf", "resource \"terraform_data\" \"a\" { input = file(\"x.txt\") }\noutput \"o\" { value = terraform_data.a.output }");
        project.write("a/x.txt", "x");
        project.write(
            "b/terragrunt.hcl",
            "dependency \"a\" { config_path = \"../a\" }\ninputs = { up = dependency.a.outputs.o }",
        );
        project.write(
            "b/main.tf",
            "variable \"up\" {}\nvariable \"v\" {}\noutput \"both\" { value = \"${var.up}-${var.v}\" }",
        );
        project
    };
    for applier in [checkout(), Project::empty()] {
        let planner = checkout();
        planner.ok("stack plan -unknown=v -out=change");
        assert_eq!(planner.json("show -json change")["units"]["b"]["unknown_inputs"], json!(["up", "v"]));
        send("change", &planner, &applier);
        drop(planner);
        let refused = applier.run("stack apply change").exits(1);
        assert_has(&refused.stderr, "No value for an unknown input");
        assert!(!refused.stdout.contains("terraform_data.a"), "{}", refused.stdout);
        applier.fails("stack apply -digest=0 -var=v=y change", "This is not the approved plan");
        assert_has(&applier.ok("stack apply -var=v=y change"), "both = \"x-y\"");
    }
}

#[test]
fn files_that_hold_credentials_stay_out_of_the_plan() {
    let project = Project::new(
        r#"
locals {
  key      = trimspace(file("key.txt"))
  password = file("password.txt")
}
provider "aws" {
  region     = "us-east-1"
  access_key = file("id.txt")
  secret_key = local.key
}
resource "aws_ssm_parameter" "a" {
  name             = "a"
  type             = "SecureString"
  description      = filesha256("public.txt")
  value_wo         = "${local.password}${file("pepper.txt")}"
  value_wo_version = 1
}
"#,
    )
    .with("YUBA_SIMULATE", "1");
    ["key", "password", "id", "pepper"].iter().for_each(|name| project.write(&format!("{name}.txt"), "hush-hush"));
    project.write("public.txt", "for all to see");
    project.ok("plan -out=change");
    assert!(project.read("change").contains("for all to see"));
    assert!(!project.read("change").contains("hush-hush"));
    project.ok("apply change");
}
