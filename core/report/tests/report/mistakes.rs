//! The mistakes that people make, each beside the message that they get.

use crate::{play, snapshot};

fn planning(files: &str) -> String {
    format!("-- main.tf --{files}-- $ plan --\n")
}

#[test]
fn misspelt_names_get_suggestions() {
    snapshot!(&planning(
        r#"
variable "region" { default = "eu" }
locals { prefix = "shop" }
resource "aws_vpc" "main" {
  cidr_blok = "10.0.0.0/16"
}
resource "aws_subnets" "a" {}
resource "terraform_data" "a" { input = [var.regoin, var.prefix, aws_vpc.mian.id, prefix] }
output "id" { value = try(aws_vpc.main.idd, null) }
"#
    ));
}

#[test]
fn blocks_of_the_wrong_shape() {
    snapshot!(&planning(
        r#"
resorce "terraform_data" "a" {}
resource "terraform_data" {}
variable "size" {
  type    = number
  default = "large"
}
variable "size" {}
output "empty" {}
resource "terraform_data" "b" {
  lifecycle = { prevent_destroy = true }
  provisioner "local-exec" { command = "true" }
}
"#
    ));
}

#[test]
fn a_missing_module_names_its_folder() {
    snapshot!(&planning(
        r#"
module "net" { source = "./net" }
module "vpc" { source = "terraform-aws-modules/vpc/aws" }
"#
    ));
}

#[test]
fn a_cycle_is_spelt_out() {
    snapshot!(&planning(
        r#"
locals { name = terraform_data.hen.output }
resource "terraform_data" "hen" { input = terraform_data.egg.output }
resource "terraform_data" "egg" { input = local.name }
"#
    ));
}

#[test]
fn an_unknown_count_names_where_the_unknown_comes_from() {
    snapshot!(&planning(
        r#"
resource "terraform_data" "zones" { input = ["a", "b"] }
locals { zones = terraform_data.zones.output }
resource "terraform_data" "counted" { count = local.zones[0] == "a" ? 1 : 0 }
resource "terraform_data" "keyed" { for_each = toset([terraform_data.zones.id]) }
"#
    ));
}

#[test]
fn instances_and_outputs_read_wrongly() {
    snapshot!(&planning(
        r#"
resource "terraform_data" "many" { count = 2 }
resource "terraform_data" "listed" { for_each = ["a"] }
resource "terraform_data" "off" {
  lifecycle { enabled = 1 > 2 }
}
module "net" { source = "./net" }
output "a" { value = terraform_data.many.id }
output "b" { value = terraform_data.off.id }
output "c" { value = module.net.ranges }
-- net/main.tf --
output "range" { value = "10.0.0.0/16" }
"#
    ));
}

#[test]
fn values_that_do_not_fit() {
    snapshot!(&planning(
        r#"
variable "needed" {}
variable "port" {
  type = number
  validation {
    condition     = var.port < 1024
    error_message = "Use a low port."
  }
}
variable "token" {
  default   = "t"
  ephemeral = true
}
locals { header = "Bearer ${var.token}" }
resource "terraform_data" "stored" { input = local.header }
resource "aws_vpc" "main" { cidr_block = ["10.0.0.0/16"] }
-- terraform.tfvars --
port = 8080
"#
    ));
}

#[test]
fn a_broken_variable_file_draws_one_error() {
    snapshot!(&planning("\nvariable \"a\" {}\nvariable \"b\" {}\n-- terraform.tfvars --\na = 1\nb = 'two'\n"));
}

#[test]
fn an_error_leaves_the_rest_of_the_picture() {
    let (_, stack) = play(&planning(
        r#"
resource "terraform_data" "broken" { input = tonumber("many") }
resource "terraform_data" "dependent" { input = terraform_data.broken.output }
resource "terraform_data" "sound" {}
"#,
    ));
    let unit = &stack.units[0];
    let planned: Vec<_> = unit.plan.changes.iter().map(|change| change.address.to_string()).collect();
    assert_eq!(planned, ["terraform_data.sound"]);
    assert!(unit.plan.errored);
    assert_eq!(unit.diagnostics.len(), 1);
}

#[test]
fn a_failed_condition_shows_its_values() {
    snapshot!(&planning(
        r#"
variable "pin" {
  default   = "4711"
  sensitive = true
}
resource "terraform_data" "disk" {
  for_each = { big = 20 }
  lifecycle {
    precondition {
      condition     = each.value < 10 && var.pin == each.key
      error_message = "Too big."
    }
  }
}
"#
    ));
}

#[test]
fn a_beginners_slips() {
    snapshot!(&planning("\nmodule \"net\" { source = \"modules/net\" }\n-- modules/net/main.tf --\n"));
    snapshot!(&planning(
        "\nvariable \"n\" {}\noutput \"n\" { value = var.n }\n-- terraform.tfvars --\nvariable \"n\" {}\n"
    ));
    snapshot!("-- main.tf --\nresource \"terraform_data\" \"web\" {}\n-- $ plan -target=terraform_data.wbe --");
}
