//! Coupled attributes with the real AWS provider. It waits over a minute for each create or update of a database,
//! so this one is imported, and its upgrade only planned.

use std::io::{Read, Write};
use std::net::TcpStream;

use crate::mirror::{initialised, take_turn};
use crate::moto::Moto;
use crate::project::{actions, assert_has};

const MAIN: &str = r#"
provider "aws" {
  region                      = "us-east-1"
  access_key                  = "test"
  secret_key                  = "test"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
}
variable "v" { default = "8.0.44" }
import {
  to = aws_db_instance.db
  id = "shop"
}
resource "aws_db_instance" "db" {
  engine              = "mysql"
  engine_version      = var.v
  instance_class      = "db.t3.micro"
  skip_final_snapshot = true
  lifecycle { ignore_changes = [apply_immediately] }
}
resource "terraform_data" "running" { input = aws_db_instance.db.engine_version_actual }
resource "terraform_data" "job" { triggers_replace = aws_db_instance.db.engine_version_actual }
"#;

fn create_database(moto: &Moto) {
    let form = "Action=CreateDBInstance&Version=2014-10-31&DBInstanceIdentifier=shop&DBInstanceClass=db.t3.micro\
                &Engine=mysql&EngineVersion=8.0.44&AllocatedStorage=20&MasterUsername=shop&MasterUserPassword=password";
    let headers = "Authorization: AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/rds/aws4_request\r\n\
                   Content-Type: application/x-www-form-urlencoded";
    let (mut stream, mut answer) = (TcpStream::connect(&moto.address).unwrap(), String::new());
    let (host, length) = (&moto.address, form.len());
    write!(stream, "POST / HTTP/1.0\r\nHost: {host}\r\n{headers}\r\nContent-Length: {length}\r\n\r\n{form}").unwrap();
    stream.read_to_string(&mut answer).unwrap();
    assert_has(&answer, "CreateDBInstanceResponse");
}

#[test]
fn a_new_version_reaches_dependents_though_the_provider_plans_the_old_one() {
    let (_turn, project) = (take_turn(), initialised(MAIN));
    let moto = Moto::start(&project);
    let project =
        project.with("AWS_ENDPOINT_URL", &format!("http://{}", moto.address)).with("AWS_EC2_METADATA_DISABLED", "true");
    create_database(&moto);
    assert_has(&project.ok("apply -auto-approve"), "1 imported, 2 added, 0 changed");

    let acting = |plan| actions(plan).into_iter().filter(|line| !line.contains("no-op")).count();
    let (off, on) = (project.plan("-var=v=8.4 -proposals=none"), project.plan("-var=v=8.4"));
    assert_eq!((acting(&off), acting(&on)), (1, 2));
    assert_eq!(off["resource_changes"][0]["change"]["after"]["engine_version_actual"], "8.0.44");
    assert_eq!(on["resource_changes"][1]["change"]["after_unknown"]["input"], true);
    assert_eq!(on["deferred_changes"][0]["resource_change"]["address"], "terraform_data.job");
}
