//! What configurations ask of the AWS account, and how the common types fit together.

use serde_json::{Value as Json, json};
use yuba_sim::Sandbox;

use crate::support::*;

const PROVIDER: &str = include_str!("../../../../tests/modules/provider.tf");
const WORKSHOP: &str = include_str!("../../../../tests/modules/workshop/main.tf");

fn applied(config: &str) -> Sandbox {
    after(&format!("-- main.tf --\n{PROVIDER}{config}\n-- $ apply --\n"))
}

/// After applying an output of `expression` beside `config`.
fn value(sandbox: &mut Sandbox, config: &str, expression: &str) -> Json {
    let output = format!("{config}\noutput \"asked\" {{\n  value = {expression}\n  sensitive = true\n}}\n");
    sandbox.files.insert("asked.tf".into(), output);
    run(sandbox, "apply");
    let state: Json = serde_json::from_str(sandbox.statefiles().values().next().unwrap()).unwrap();
    state["outputs"]["asked"]["value"].clone()
}

#[test]
fn policy_documents_and_functions_answer_as_the_real_provider_was_recorded_to() {
    let recorded: Json = serde_json::from_str(include_str!("../../../../tests/modules/answers/recorded.json")).unwrap();
    let mut sandbox = applied(include_str!("../../../../tests/modules/answers/main.tf"));
    let answers = value(&mut sandbox, "", "terraform_data.answers.input");
    for (name, answer) in recorded.as_object().unwrap() {
        assert_eq!(&answers[name], answer, "{name}");
    }
}

#[test]
fn bad_policies_and_arns_are_errors() {
    let twice = "statement {\n sid = \"A\"\n}\n".repeat(2);
    for (config, summary) in [
        (format!("data \"aws_iam_policy_document\" \"a\" {{\n{twice}}}"), "Invalid policy document"),
        (r#"data "aws_iam_policy_document" "a" { source_policy_documents = ["{"] }"#.into(), "Invalid policy document"),
        (r#"resource "aws_iam_policy" "a" { policy = "allow" }"#.into(), "Invalid JSON"),
        (r#"data "aws_arn" "a" { arn = "arn:aws" }"#.into(), "Invalid ARN"),
    ] {
        assert_eq!(error(&mut after(&format!("-- main.tf --\n{config}\n")), "plan").summary, summary);
    }
}

#[test]
fn a_workshop_applies_with_plausible_values_and_then_plans_nothing() {
    let mut sandbox = applied(WORKSHOP);
    for (address, name, start) in [
        ("aws_instance.web", "id", "i-0"),
        ("aws_instance.web", "primary_network_interface_id", "eni-0"),
        ("aws_security_group.web", "arn", "arn:aws:ec2:eu-west-1:123456789012:security-group/sg-0"),
        ("aws_s3_bucket.files", "arn", "arn:aws:s3:::files-123456789012"),
        ("aws_iam_role.worker", "arn", "arn:aws:iam::123456789012:role/worker"),
        ("aws_lambda_function.worker", "arn", "arn:aws:lambda:eu-west-1:123456789012:function:worker"),
        ("aws_lb.web", "id", "arn:aws:elasticloadbalancing:eu-west-1:123456789012:loadbalancer/app/web/"),
        ("aws_sqs_queue.orders", "url", "https://sqs.eu-west-1.amazonaws.com/123456789012/orders"),
        ("aws_ssm_parameter.color", "arn", "arn:aws:ssm:eu-west-1:123456789012:parameter/shop/color"),
        ("aws_route53_record.www", "fqdn", "www.example.com"),
        ("aws_subnet.web[1]", "availability_zone_id", "euw1-az2"),
    ] {
        let found = &attributes(&sandbox, address)[name];
        assert!(found.as_str().unwrap().starts_with(start), "{address}.{name} is {found}");
    }
    assert_eq!(run(&mut sandbox, "plan"), [""; 0]);
    edit(&mut sandbox, "main.tf", r#"Action = "sts:AssumeRole""#, r#"Action = ["sts:AssumeRole"]"#);
    edit(&mut sandbox, "main.tf", "blue", "green");
    assert_eq!(run(&mut sandbox, "apply"), ["update aws_ssm_parameter.color"]);
    assert_eq!(attributes(&sandbox, "aws_ssm_parameter.color")["version"], 2);
    run(&mut sandbox, "destroy");
    assert_eq!(sandbox.cloud().objects().count(), 0);
}

#[test]
fn a_name_is_given_out_once() {
    let bucket = |name, more| format!("resource \"aws_s3_bucket\" \"{name}\" {{\n  bucket = \"shop\"\n  {more}\n}}\n");
    let mut sandbox = applied(&bucket("first", ""));
    for more in ["", r#"region = "us-east-2""#] {
        sandbox.files.insert("second.tf".into(), bucket("second", more));
        assert_eq!(error(&mut sandbox, "apply").summary, "The object already exists");
    }
    let mut prefixed = applied("resource \"aws_s3_bucket\" \"a\" {\n  count = 2\n  bucket_prefix = \"shop-\"\n}");
    let names = value(&mut prefixed, "", "[for id in toset(aws_s3_bucket.a[*].id) : substr(id, 0, 9)]");
    assert_eq!(names, json!(["shop-2026", "shop-2026"]));
}

#[test]
fn data_sources_find_what_the_cloud_holds_and_make_up_the_rest() {
    let mut sandbox = applied(
        r#"
resource "aws_vpc" "all" {
  for_each   = { shop = "10.1.0.0/16", bank = "10.2.0.0/16" }
  cidr_block = each.value
  tags       = { Name = each.key }
}
resource "aws_subnet" "a" {
  for_each   = aws_vpc.all
  vpc_id     = each.value.id
  cidr_block = each.value.cidr_block
}
resource "aws_secretsmanager_secret" "a" { name = "db" }
resource "aws_secretsmanager_secret_version" "a" {
  secret_id     = aws_secretsmanager_secret.a.id
  secret_string = "hunter2"
}"#,
    );
    let questions = r#"
data "aws_vpc" "tagged" { tags = { Name = "shop" } }
data "aws_vpc" "default" { default = true }
data "aws_vpc" "filtered" {
  filter {
    name   = "tag:Name"
    values = ["b*k"]
  }
}
data "aws_subnets" "shop" {
  filter {
    name   = "vpc-id"
    values = [data.aws_vpc.tagged.id]
  }
}
data "aws_secretsmanager_secret_version" "a" { secret_id = "db" }
data "aws_iam_role" "absent" { name = "admin" }
data "aws_availability_zones" "a" { exclude_names = ["eu-west-1b"] }
data "aws_ami" "a" { owners = ["amazon"] }"#;
    let answers = "[
      data.aws_vpc.tagged.cidr_block, data.aws_vpc.filtered.cidr_block, data.aws_vpc.default.cidr_block,
      data.aws_subnets.shop.ids == tolist([aws_subnet.a[\"shop\"].id]),
      data.aws_secretsmanager_secret_version.a.secret_string, data.aws_iam_role.absent.arn,
      data.aws_availability_zones.a.names, substr(data.aws_ami.a.id, 0, 4),
    ]";
    let (role, zones) = ("arn:aws:iam::123456789012:role/admin", ["eu-west-1a", "eu-west-1c"]);
    assert_eq!(
        value(&mut sandbox, questions, answers),
        json!(["10.1.0.0/16", "10.2.0.0/16", "172.31.0.0/16", true, "hunter2", role, zones, "ami-"])
    );
}

#[test]
fn an_ephemeral_password_goes_into_a_write_only_secret_and_nowhere_else() {
    let mut sandbox = applied(
        r#"
ephemeral "aws_secretsmanager_random_password" "a" {
  password_length     = 20
  exclude_punctuation = true
  lifecycle {
    postcondition {
      condition     = can(regex("^[[:alnum:]]{20}$", self.random_password))
      error_message = "Not as asked."
    }
  }
}
resource "aws_secretsmanager_secret" "a" {}
resource "aws_secretsmanager_secret_version" "a" {
  secret_id                = aws_secretsmanager_secret.a.id
  secret_string_wo         = ephemeral.aws_secretsmanager_random_password.a.random_password
  secret_string_wo_version = 1
}
ephemeral "aws_secretsmanager_secret_version" "a" { secret_id = aws_secretsmanager_secret_version.a.secret_id }
resource "aws_ssm_parameter" "a" {
  name             = "copy"
  type             = "SecureString"
  value_wo         = ephemeral.aws_secretsmanager_secret_version.a.secret_string
  value_wo_version = 1
}"#,
    );
    assert_eq!(object(&sandbox, "aws_ssm_parameter.a").fingerprints.len(), 1);
    assert_eq!(attributes(&sandbox, "aws_ssm_parameter.a")["value"], "");
    assert_eq!(run(&mut sandbox, "plan"), [""; 0]);
}

#[test]
fn a_certificates_domains_can_key_the_records_that_prove_them() {
    let mut sandbox = applied(
        r#"
resource "aws_route53_zone" "a" { name = "example.com" }
resource "aws_acm_certificate" "a" {
  domain_name               = "example.com"
  subject_alternative_names = ["*.example.com"]
  validation_method         = "DNS"
}
resource "aws_route53_record" "proof" {
  for_each        = { for proof in aws_acm_certificate.a.domain_validation_options : proof.domain_name => proof }
  allow_overwrite = true
  zone_id         = aws_route53_zone.a.zone_id
  name            = each.value.resource_record_name
  type            = each.value.resource_record_type
  records         = [each.value.resource_record_value]
  ttl             = 60
}"#,
    );
    assert_eq!(value(&mut sandbox, "", "keys(aws_route53_record.proof)"), json!(["*.example.com", "example.com"]));
    assert_eq!(run(&mut sandbox, "plan"), [""; 0]);
}

#[test]
fn an_ignored_tag_that_someone_adds_plans_nothing() {
    let provider = "provider \"aws\" {\n  ignore_tags {\n    key_prefixes = [\"Cost\"]\n  }\n}\n";
    let mut sandbox = after(&format!("{VPC}{provider}-- $ apply --\n"));
    run(&mut sandbox, r#"sim set aws_vpc.main 'tags={CostCentre="7"}'"#);
    assert_eq!(run(&mut sandbox, "plan"), [""; 0]);
    run(&mut sandbox, r#"sim set aws_vpc.main 'tags={Owner="ops"}'"#);
    assert_eq!(run(&mut sandbox, "plan"), ["update aws_vpc.main"]);
}
