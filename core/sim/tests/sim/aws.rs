//! The AWS types, from plan to destroy.

use serde_json::json;

use crate::support::*;

const SHOP: &str = r#"-- main.tf --
provider "aws" {
  region = "eu-west-1"
  default_tags {
    tags = { Team = "shop", Name = "unnamed" }
  }
}
resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
  tags       = { Name = "main" }
}
resource "aws_subnet" "a" {
  vpc_id     = aws_vpc.main.id
  cidr_block = cidrsubnet(aws_vpc.main.cidr_block, 8, 1)
}
resource "aws_db_instance" "db" {
  identifier          = "shop"
  engine              = "mysql"
  engine_version      = "8.0"
  instance_class      = "db.t3.micro"
  skip_final_snapshot = true
}
resource "aws_autoscaling_group" "web" {
  name                = "web"
  min_size            = 2
  max_size            = 9
  vpc_zone_identifier = [aws_subnet.a.id]
  launch_template {
    name = "web"
  }
  initial_lifecycle_hook {
    name                 = "up"
    lifecycle_transition = "autoscaling:EC2_INSTANCE_LAUNCHING"
  }
}
-- $ apply --
"#;

#[test]
fn an_apply_converges_and_a_destroy_empties_the_cloud() {
    let mut sandbox = after(SHOP);
    assert_eq!(sandbox.cloud().objects().count(), 4);
    assert_eq!(run(&mut sandbox, "plan"), [""; 0]);
    assert_eq!(run(&mut sandbox, "destroy").len(), 4);
    assert_eq!(sandbox.cloud().objects().count(), 0);
}

#[test]
fn made_up_values_look_real_and_agree_with_each_other() {
    let sandbox = after(SHOP);
    let vpc = attributes(&sandbox, "aws_vpc.main");
    let id = vpc["id"].as_str().unwrap();
    assert!(id.strip_prefix("vpc-0").is_some_and(|hex| hex.len() == 16 && u64::from_str_radix(hex, 16).is_ok()));
    assert_eq!(vpc["arn"], format!("arn:aws:ec2:eu-west-1:123456789012:vpc/{id}"));
    assert_eq!(attributes(&sandbox, "aws_subnet.a")["vpc_id"], id);
    let db = attributes(&sandbox, "aws_db_instance.db");
    assert_eq!(db["endpoint"], format!("{}:3306", db["address"].as_str().unwrap()));
    let group = attributes(&sandbox, "aws_autoscaling_group.web");
    assert_eq!((&group["id"], &group["desired_capacity"]), (&json!("web"), &json!(2)));
}

#[test]
fn a_new_range_replaces_the_network_and_only_updates_the_group() {
    let mut sandbox = after(SHOP);
    let old = attributes(&sandbox, "aws_vpc.main");
    edit(&mut sandbox, "main.tf", "10.0.0.0/16", "10.1.0.0/16");
    assert_eq!(
        run(&mut sandbox, "apply"),
        ["update aws_autoscaling_group.web", "delete+create aws_subnet.a", "delete+create aws_vpc.main"]
    );
    assert_ne!(attributes(&sandbox, "aws_vpc.main")["id"], old["id"]);
    assert_eq!(sandbox.cloud().objects().count(), 4);
    assert_eq!(run(&mut sandbox, "plan"), [""; 0]);
}

#[test]
fn ids_do_not_depend_on_what_else_is_created_or_when() {
    let both = format!("{VPC}resource \"aws_vpc\" \"first\" {{\n  cidr_block = \"10.1.0.0/16\"\n}}\n");
    let alone = after(&format!("{VPC}-- $ apply --\n"));
    let second = after(&format!("{both}-- $ apply -target=aws_vpc.first --\n-- $ apply --\n"));
    assert_eq!(attributes(&alone, "aws_vpc.main"), attributes(&second, "aws_vpc.main"));
    assert_ne!(attributes(&second, "aws_vpc.main")["id"], attributes(&second, "aws_vpc.first")["id"]);
}

#[test]
fn default_tags_reach_tags_all_and_own_tags_win() {
    let mut sandbox = after(SHOP);
    assert_eq!(attributes(&sandbox, "aws_vpc.main")["tags_all"], json!({"Team": "shop", "Name": "main"}));
    edit(&mut sandbox, "main.tf", "\"unnamed\"", "\"other\"");
    assert_eq!(run(&mut sandbox, "apply"), ["update aws_db_instance.db", "update aws_subnet.a"]);
    assert_eq!(attributes(&sandbox, "aws_subnet.a")["tags_all"], json!({"Team": "shop", "Name": "other"}));
}

#[test]
fn a_short_engine_version_resolves_and_a_patch_changes_nothing() {
    let mut sandbox = after(SHOP);
    let actual = |sandbox: &_| attributes(sandbox, "aws_db_instance.db")["engine_version_actual"].clone();
    assert_eq!(actual(&sandbox), "8.0.44");
    run(&mut sandbox, r#"sim set aws_db_instance.db 'engine_version_actual="8.0.45"'"#);
    assert_eq!(run(&mut sandbox, "apply"), [""; 0]);
    assert_eq!(actual(&sandbox), "8.0.45");
    edit(&mut sandbox, "main.tf", "\"8.0\"", "\"8.4\"");
    assert_eq!(run(&mut sandbox, "apply"), ["update aws_db_instance.db"]);
    assert_eq!(actual(&sandbox), "8.4.7");
}

#[test]
fn tenancy_replaces_in_one_direction_only() {
    let mut sandbox = after(&format!("{VPC}-- $ apply --\n"));
    edit(&mut sandbox, "main.tf", "{\n", "{\n  instance_tenancy = \"dedicated\"\n");
    assert_eq!(run(&mut sandbox, "apply"), ["delete+create aws_vpc.main"]);
    edit(&mut sandbox, "main.tf", "dedicated", "default");
    assert_eq!(run(&mut sandbox, "apply"), ["update aws_vpc.main"]);
}

#[test]
fn bad_arguments_are_errors_on_their_line() {
    for (old, new, summary, at) in [
        ("10.0.0.0/16", "10.0.0.1/16", "Invalid address range", 8),
        ("10.0.0.0/16", "10.0.0.0/8", "Invalid address range", 8),
        ("10.0.0.0/16", "ten", "Invalid address range", 8),
        ("tags       = { Name = \"main\" }", "instance_tenancy = \"shared\"", "Invalid value", 9),
        ("skip_final_snapshot = true", "password_wo = \"x\"", "Missing argument", 20),
        ("skip_final_snapshot = true", "identifier_prefix = \"x\"", "Conflicting arguments", 20),
        ("launch_template {\n    name = \"web\"\n  }", "", "Missing argument", 22),
    ] {
        let mut sandbox = after(SHOP);
        edit(&mut sandbox, "main.tf", old, new);
        let found = error(&mut sandbox, "plan");
        assert_eq!((found.summary.as_str(), line(&found)), (summary, at), "{new}");
    }
}

#[test]
fn what_the_real_api_refuses_fails_the_apply_and_keeps_the_object() {
    let mut sandbox = after(&SHOP.replace("skip_final_snapshot = true", "deletion_protection = true"));
    edit(&mut sandbox, "main.tf", "min_size            = 2", "min_size = 10");
    assert!(error(&mut sandbox, "apply").detail.contains("greater than `max_size`"));
    assert_eq!(attributes(&sandbox, "aws_autoscaling_group.web")["min_size"], 2);
    assert!(error(&mut sandbox, "destroy").detail.contains("protected"));
    assert_eq!(run(&mut sandbox, "plan -destroy -target=aws_db_instance.db"), ["delete aws_db_instance.db"]);
}

#[test]
fn an_object_that_the_state_lost_is_in_the_way_until_it_is_imported() {
    let mut sandbox = after(&format!("{SHOP}-- $ rm terraform.tfstate --\n"));
    assert_eq!(error(&mut sandbox, "apply -target=aws_autoscaling_group.web").summary, "The object already exists");
    sandbox.files.insert("import.tf".into(), "import {\n  to = aws_autoscaling_group.web\n  id = \"api\"\n}\n".into());
    assert_eq!(error(&mut sandbox, "plan").summary, "Nothing to import");
    edit(&mut sandbox, "import.tf", "api", "web");
    assert_eq!(run(&mut sandbox, "apply -target=aws_autoscaling_group.web"), ["update aws_autoscaling_group.web"]);
}

#[test]
fn an_instance_gets_its_addresses_from_its_subnet() {
    let sandbox = after(
        r#"-- main.tf --
resource "aws_subnet" "it" {
  count                   = 2
  vpc_id                  = "vpc-1"
  cidr_block              = "10.0.${count.index}.0/24"
  map_public_ip_on_launch = count.index == 1
}
resource "aws_instance" "it" {
  count         = 2
  ami           = "ami-1"
  instance_type = "t3.micro"
  subnet_id     = aws_subnet.it[count.index].id
}
-- $ apply --
"#,
    );
    let [private, public] = [0, 1].map(|index| attributes(&sandbox, &format!("aws_instance.it[{index}]")));
    assert!(private["private_ip"].as_str().unwrap().starts_with("10.0.0."));
    assert!(public["private_ip"].as_str().unwrap().starts_with("10.0.1."));
    assert_eq!(private["public_ip"], "");
    assert_ne!(public["public_ip"], "");
}

#[test]
fn an_attachment_is_imported_by_the_id_that_aws_documents() {
    let mut sandbox = after(
        r#"-- main.tf --
resource "aws_iam_role_policy_attachment" "it" {
  role       = "web"
  policy_arn = "arn:aws:iam::aws:policy/ReadOnlyAccess"
}
-- $ apply --
-- $ rm terraform.tfstate --
-- import.tf --
import {
  to = aws_iam_role_policy_attachment.it
  id = "web/arn:aws:iam::aws:policy/ReadOnlyAccess"
}
-- $ apply --
"#,
    );
    assert!(run(&mut sandbox, "plan").is_empty());
}

#[test]
fn a_kept_key_may_join_a_map_that_was_unknown_in_the_plan() {
    for argument in ["ignore_changes", "ignore_drift"] {
        let mut sandbox = after(&format!(
            r#"-- main.tf --
variable "release" {{ default = "1" }}
resource "terraform_data" "it" {{ input = {{ Release = var.release }} }}
resource "aws_vpc" "it" {{
  cidr_block = "10.2.0.0/16"
  tags       = merge({{ Team = "a" }}, terraform_data.it.output)
  lifecycle {{ {argument} = [tags["Owner"]] }}
}}
-- $ apply --
-- $ sim set aws_vpc.it 'tags.Owner="ops"' --
"#
        ));
        run(&mut sandbox, "apply -var release=2");
        let tags = serde_json::json!({"Team": "a", "Release": "2", "Owner": "ops"});
        assert_eq!(attributes(&sandbox, "aws_vpc.it")["tags"], tags, "{argument}");
    }
}
