//! The real AWS provider, with a configuration that is not known yet.

use crate::mirror::{initialised, take_turn};
use crate::moto::Moto;
use crate::project::assert_has;

const MAIN: &str = r#"
variable "region" { default = "us-east-1" }
variable "name" { default = "a" }
provider "aws" {
  region                      = var.region
  access_key                  = "test"
  secret_key                  = "test"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
}
resource "aws_ssm_parameter" "p" {
  name           = "/shop/${var.name}"
  type           = "String"
  insecure_value = "x"
}
resource "terraform_data" "free" { input = var.name }
"#;

#[test]
fn a_provider_with_an_unknown_region_is_left_alone() {
    let (_turn, project) = (take_turn(), initialised(MAIN));
    let moto = Moto::start(&project);
    let project =
        project.with("AWS_ENDPOINT_URL", &format!("http://{}", moto.address)).with("AWS_EC2_METADATA_DISABLED", "true");
    project.ok("apply -auto-approve");

    let text = project.ok("plan -unknown=region -var=name=b -out=saved");
    assert_has(&text, "its provider's configuration depends on var.region");
    assert!(!text.contains("aws_ssm_parameter.p: Refreshing"), "{text}");
    let plan = project.plan("-unknown=region -var=name=b");
    assert_eq!(plan["deferred_changes"][0]["reason"], "provider_config_unknown");
    assert_eq!(plan["complete"], false);
    assert_has(&project.ok("apply -var=region=us-east-1 saved"), "0 added, 1 changed, 0 destroyed");
    assert_has(&project.ok("apply -auto-approve -var=name=b"), "1 added, 0 changed, 1 destroyed");
}
