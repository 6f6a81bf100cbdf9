//! `plan -unknown`, binding at apply, and the approved plan as an upper bound.

use serde_json::json;

use crate::project::{Project, actions, assert_has};

const SERVER: &str = r#"
variable "name" { default = "web" }
variable "size" {
  type    = number
  default = 1
  validation {
    condition     = var.size < 10
    error_message = "Too large."
  }
}
resource "terraform_data" "a" {
  input            = var.name
  triggers_replace = var.size
}
output "size" { value = var.size }
"#;

const NET: &str = r#"
variable "net" {
  type = object({
    cidr = string
    name = string
    port = optional(number, 80)
    tags = optional(map(string), { team = "ops" })
  })
}
resource "terraform_data" "a" { input = var.net }
output "net" { value = var.net }
"#;

#[test]
fn a_refused_binding_touches_nothing_and_leaves_the_plan_usable() {
    let project = Project::new(SERVER);
    assert_has(&project.ok("plan -unknown=size"), "Still to be bound: var.size (number)");
    assert_eq!(project.plan("-unknown=size")["unknown_inputs"], json!(["size"]));
    project.write("other.tfvars", "size = 2\nname = \"db\"\n");
    for (flags, cause) in [
        ("", "No value for an unknown input"),
        ("-var=size=big", "Invalid value for a variable"),
        ("-var=size=11", "Too large."),
        ("-var=size=2 -var=name=db", "`var.name` was fixed"),
        ("-var-file=other.tfvars", "`var.name` was fixed"),
        ("-var=sise=2", "size"),
    ] {
        project.fails(&format!("apply {flags} test.plan"), cause);
        assert!(!project.path("terraform.tfstate").exists(), "{flags}");
    }
    project.ok("apply -var=size=2 -var=name=web test.plan");
    assert_eq!(project.ok("output -raw size"), "2");
    project.fails("apply -var=size=2 test.plan", "This plan is stale");
}

#[test]
fn the_environment_and_variable_files_bind_too() {
    let project = Project::new(SERVER);
    project.plan("-unknown=size");
    project.write("a.auto.tfvars", "size = 3");
    project.ok("apply test.plan");
    assert_eq!(project.ok("output -raw size"), "3");

    let project = Project::new(SERVER).with("TF_VAR_size", "4");
    project.plan("-unknown=size");
    project.ok("apply test.plan");
    assert_eq!(project.ok("output -raw size"), "4");
    project.plan("-unknown=size");
    project.with("TF_VAR_name", "db").fails("apply test.plan", "`var.name` was fixed");
}

#[test]
fn an_input_that_turns_out_unchanged_destroys_nothing() {
    let project = Project::applied(SERVER);
    let id = || project.json("state pull")["resources"][0]["instances"][0]["attributes"]["id"].take();
    let first = id();
    for (flags, now) in [("", "no change"), ("-var=name=db", "update")] {
        assert_eq!(actions(&project.plan(&format!("-unknown=size {flags}"))), ["terraform_data.a delete,create"]);
        let applied = project.ok("apply -var=size=1 test.plan");
        assert_has(&applied, &format!("terraform_data.a: approved delete then create, now {now}"));
        assert_eq!(id(), first);
    }
    project.plan("-unknown=size -replace=terraform_data.a");
    project.ok("apply -var=size=1 test.plan");
    assert_ne!(id(), first);
    project.plan("-unknown=size -destroy");
    project.ok("apply -var=size=1 test.plan");
    assert_eq!(project.ok("state list"), "");
}

#[test]
fn only_the_unknown_parts_of_an_object_can_be_bound() {
    let flags = r#"-var 'net={name="a"}' -unknown=net.cidr -unknown=net.tags.env"#;
    for binding in [
        "-var=net.cidr=c -var=net.tags.env=e",
        r#"-var 'net={cidr="c",tags={env="e"}}'"#,
        r#"-var 'net={cidr="c",name="a",port="80",tags={env="e",team="ops"}}'"#,
    ] {
        let project = Project::new(NET);
        let plan = project.plan(flags);
        assert_eq!(plan["unknown_inputs"], json!(["net.cidr", "net.tags.env"]));
        assert_eq!(plan["resource_changes"][0]["change"]["after"]["input"]["name"], "a");
        project.fails("apply -var=net.cidr=c test.plan", "`var.net.tags.env` was unknown");
        project.fails(r#"apply -var 'net={cidr="c",name="b",tags={env="e"}}' test.plan"#, r#"approved "a", now "b""#);
        project.fails(r#"apply -var 'net={cidr="c",tags={env="e",more="m"}}' test.plan"#, "the rest is fixed");
        project.ok(&format!("apply {binding} test.plan"));
        let expected = json!({"cidr": "c", "name": "a", "port": 80, "tags": {"env": "e", "team": "ops"}});
        assert_eq!(project.json("output -json net"), expected);
    }
    let project = Project::new(NET);
    project.plan(r#"-var 'net={cidr="c",name="a"}' -unknown=net.port"#);
    project.ok("apply -var=net.port=8 test.plan");
    project.plan(r#"-var 'net={cidr="c",name="a"}' -unknown=net.port"#);
    project.ok("apply -var 'net={port=null}' test.plan");
    assert_eq!(project.json("output -json net")["port"], 80);
}

#[test]
fn secrets_are_bound_without_being_shown_or_stored() {
    let project = Project::new(
        r#"
variable "db" {
  type      = object({ host = string, password = string })
  sensitive = true
}
variable "token" {
  type      = string
  ephemeral = true
  validation {
    condition     = length(var.token) > 3
    error_message = "Too short."
  }
}
resource "terraform_data" "a" { triggers_replace = var.db }
"#,
    );
    project.plan(r#"-var 'db={password="hunter2"}' -unknown=db.host -unknown=token"#);
    project.fails("apply -var=db.host=h test.plan", "`var.token` was unknown");
    project.fails("apply -var=db.host=h -var=token=x test.plan", "Too short.");
    let refused = project.run(r#"apply -var 'db={host="h",password="hunter3"}' -var=token=abcd test.plan"#).exits(1);
    assert_has(&refused.stderr, "a sensitive value differs");
    assert!(!refused.stderr.contains("hunter"));
    assert!(!project.ok("apply -var=db.host=h -var=token=s3cr3t test.plan").contains("hunter"));
    assert!(!project.read("terraform.tfstate").contains("s3cr3t"));
}

#[test]
fn drift_since_the_plan_may_not_add_an_action() {
    let main = "variable \"v\" { default = \"a\" }\nresource \"terraform_data\" \"a\" { input = var.v }\n\
                resource \"aws_vpc\" \"main\" { cidr_block = \"10.0.0.0/16\" }\nprovider \"aws\" { region = \"us-east-1\" }";
    let project = Project::new(main).with("YUBA_SIMULATE", "1");
    project.ok("apply -auto-approve");
    project.plan("-unknown=v");
    project.ok("sim rm aws_vpc.main");
    project.fails("apply -var=v=b test.plan", "aws_vpc.main: approved no change, now create");
    project.plan("-unknown=v -refresh-only");
    project.ok("apply -var=v=b test.plan");
}

#[test]
fn times_moves_and_forgetting_stay_within_the_bound() {
    let project = Project::applied("resource \"terraform_data\" \"old\" {}\nresource \"terraform_data\" \"gone\" {}");
    project.write(
        "main.tf",
        r#"
variable "v" {}
resource "terraform_data" "new" { input = [var.v, timestamp(), uuid(), plantimestamp()] }
moved {
  from = terraform_data.old
  to   = terraform_data.new
}
removed { from = terraform_data.gone }
"#,
    );
    project.plan("-unknown=v");
    project.ok("apply -var=v=1 test.plan");
    assert_eq!(project.ok("state list"), "terraform_data.new\n");
}

#[test]
fn a_misused_flag_is_explained() {
    let project = Project::new(NET);
    project.fails("plan -unknown=nett", "Did you mean `net`");
    project.fails("plan -unknown=net.cdir", "Did you mean `cidr`");
    project.fails("plan -unknown=net.cidr.x", "Only objects and maps");
    project.fails("plan -unknown=net=1", "no brackets or value");
    project.fails("plan -unknown=net -proposals=none", "`unknown-inputs`");
    project.fails("apply -unknown=net", "An apply needs every input");
    project.fails("stack plan -unknown=nett", "Did you mean `net`");
    project.write("main.tf", "variable \"v\" {}\nmodule \"m\" { source = var.v }");
    project.fails("plan -unknown=v", "known before planning");
    project.write("main.tf", "variable \"v\" {}\nterraform {\n backend \"local\" { path = var.v }\n}");
    project.fails("plan -unknown=v", "known before planning");
}

#[test]
fn kept_drift_and_write_only_values_stay_within_the_bound() {
    let main = r#"
provider "aws" { region = "us-east-1" }
variable "note" { default = "a" }
variable "secret" {
  default   = "first"
  ephemeral = true
}
resource "aws_ssm_parameter" "a" {
  name             = "a"
  type             = "SecureString"
  description      = var.note
  value_wo         = var.secret
  value_wo_version = 1
  lifecycle { ignore_drift = [description] }
}
"#;
    let project = Project::new(main).with("YUBA_SIMULATE", "1");
    let description = || project.json("state pull")["resources"][0]["instances"][0]["attributes"]["description"].take();
    project.plan("-unknown=secret");
    project.ok("apply -var=secret=hush-hush test.plan");
    assert!(!project.ok("state pull").contains("hush-hush"));
    project.ok(r#"sim set aws_ssm_parameter.a 'description="drifted"'"#);
    for (note, stored) in [("a", "drifted"), ("b", "b")] {
        assert_eq!(actions(&project.plan("-unknown=note")), ["aws_ssm_parameter.a update"]);
        project.ok(&format!("apply -var=note={note} test.plan"));
        assert_eq!(description(), stored);
    }
}

#[test]
fn imports_and_targets_carry_over_to_the_bound_plan() {
    let project = Project::new(
        r#"
variable "v" {}
resource "terraform_data" "a" { input = var.v }
resource "terraform_data" "left_out" {}
import {
  to = terraform_data.a
  id = "found"
}
"#,
    );
    project.plan("-unknown=v -target=terraform_data.a");
    assert_has(&project.ok("apply -var=v=1 test.plan"), "1 imported");
    assert_eq!(project.ok("state list"), "terraform_data.a\n");
}
