//! A secret goes to the cloud through ephemeral and write-only paths, and is then searched for in all that is left.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use serde_json::{Value, json};

use crate::mirror::{isolated, mirror, take_turn};
use crate::moto::Moto;
use crate::project::{Project, assert_has};

const CANARY: &str = "canary-7f3k9q2m5x";
const ROTATED: &str = "canary-rotated-8w4n";

const MAIN: &str = r#"
provider "aws" {
  region                      = "us-east-1"
  access_key                  = "test"
  secret_key                  = var.secret
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
  max_retries                 = 1
}
variable "secret" {
  type      = string
  ephemeral = true
  validation {
    condition     = !endswith(var.secret, "!")
    error_message = "${var.secret} is too loud."
  }
}
variable "revision" { default = 1 }
module "vault" {
  source   = "./vault"
  secret   = var.secret
  revision = var.revision
}
resource "aws_ssm_parameter" "copy" {
  name             = "/copy"
  type             = "SecureString"
  value_wo         = module.vault.read_back
  value_wo_version = var.revision
}
resource "aws_ssm_parameter" "packed" {
  name             = "/packed"
  type             = "SecureString"
  value_wo         = base64gzip(var.secret)
  value_wo_version = var.revision
}
output "rest" { value = ephemeralasnull({ secret = var.secret, name = aws_ssm_parameter.copy.name }) }
"#;

const VAULT: &str = r#"
variable "secret" { ephemeral = true }
variable "revision" {}
resource "aws_secretsmanager_secret" "it" { name = "it" }
resource "aws_secretsmanager_secret_version" "it" {
  secret_id                = aws_secretsmanager_secret.it.id
  secret_string_wo         = var.secret
  secret_string_wo_version = var.revision
}
ephemeral "aws_secretsmanager_secret_version" "it" { secret_id = aws_secretsmanager_secret_version.it.secret_id }
output "read_back" {
  value     = ephemeral.aws_secretsmanager_secret_version.it.secret_string
  ephemeral = true
}
"#;

/// Each draws an error that would like to quote the secret.
const MISTAKES: &str = r#"
locals {
  number    = tonumber(var.secret)
  document  = jsondecode(var.secret)
  file      = file(var.secret)
  pattern   = regex("(${var.secret}", "")
  template  = templatestring("$${a[a]}", { a = var.secret })
  element   = { a = 1 }[var.secret]
  duplicate = { for n in [1, 2] : var.secret => n }
  sum       = var.secret + 1
  function  = provider::aws::arn_parse(var.secret)
}
terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
  }
}
"#;

/// Whether the canary is in `bytes`: plain, in hexadecimal, or inside base64 or gzip.
fn holds_canary(bytes: &[u8], depth: usize) -> bool {
    let text = String::from_utf8_lossy(bytes).to_lowercase();
    let hex: String = "canary-".bytes().map(|byte| format!("{byte:02x}")).collect();
    if text.contains("canary-") || text.contains(&hex) {
        return true;
    }
    let runs = bytes.split(|byte| !byte.is_ascii_alphanumeric() && !b"+/".contains(byte)).filter(|run| run.len() >= 16);
    let decoded = runs
        .flat_map(|run| (0..4).map(move |skip| &run[skip..]))
        .flat_map(|run| STANDARD_NO_PAD.decode(run).or_else(|_| STANDARD_NO_PAD.decode(&run[..run.len() / 4 * 4])));
    let inflated = (0..bytes.len()).filter(|&at| bytes[at..].starts_with(&[0x1f, 0x8b])).map(|at| {
        let mut inflated = Vec::new();
        flate2::read::GzDecoder::new(&bytes[at..]).read_to_end(&mut inflated).ok();
        inflated
    });
    depth > 0 && decoded.chain(inflated).any(|inner| holds_canary(&inner, depth - 1))
}

/// The names of the files below `folder`, once each is found clean.
fn search(folder: &Path) -> Vec<String> {
    let mut names = Vec::new();
    for entry in std::fs::read_dir(folder).unwrap().map(Result::unwrap) {
        if entry.file_type().unwrap().is_dir() {
            names.extend(search(&entry.path()));
        } else if entry.file_type().unwrap().is_file() {
            assert!(!holds_canary(&std::fs::read(entry.path()).unwrap(), 3), "{}", entry.path().display());
            names.push(entry.file_name().into_string().unwrap());
        }
    }
    names
}

/// All that the command printed, which must be clean.
#[track_caller]
fn clean(project: &Project, line: &str, input: &str, code: i32) -> String {
    let ran = project.answering(line, input).exits(code);
    let said = ran.stdout + &ran.stderr;
    assert!(!holds_canary(said.as_bytes(), 3), "`{line}` printed:\n{said}");
    said
}

fn project() -> Project {
    let project = isolated(MAIN).with("TF_VAR_secret", CANARY).with("TF_LOG", "trace").with("TF_LOG_PROVIDER", "trace");
    project.write("vault/main.tf", VAULT);
    project.with("TF_LOG_PATH", "trace.log")
}

/// Creates, looks at everything, makes mistakes, and rotates. `sent` is called with what the cloud should then hold.
fn fly(project: &Project, sent: impl Fn(&str)) {
    let ok = |line: &str| clean(project, line, "", 0);
    assert_has(&ok("plan -out=saved"), "value_wo = (write-only attribute)");
    for line in ["show saved", "show -json saved", "graph -plan=saved", "graph -format=mermaid", "apply -json saved"] {
        ok(line);
    }
    sent(CANARY);
    for line in ["show -json", "state pull", "state show aws_ssm_parameter.copy", "output -json"] {
        assert_has(&ok(line), "/copy");
    }
    assert_has(&clean(project, "console", "[var.secret, upper(var.secret)]\n", 0), "(ephemeral value)");
    clean(project, "console", "tonumber(var.secret)\n", 1);
    assert_has(&clean(project, &format!("plan -var=secret={CANARY}!"), "", 1), "Invalid value for a variable");

    project.write("mistakes.tf", MISTAKES);
    assert_eq!(clean(project, "plan -json", "", 1).matches(r#""severity":"error""#).count(), 9);
    std::fs::remove_file(project.path("mistakes.tf")).unwrap();

    let rotate = format!("-var=secret={ROTATED} -var=revision=2");
    ok(&format!("stack plan -out=stack {rotate}"));
    assert_has(&ok("show -json stack"), "aws_ssm_parameter.copy");
    ok(&format!("apply -auto-approve {rotate}"));
    sent(ROTATED);
    let searched = search(&project.path(""));
    for name in ["saved", "stack", "terraform.tfstate", "terraform.tfstate.backup"] {
        assert!(searched.iter().any(|own| own == name), "no {name} in {searched:?}");
    }
}

#[test]
fn the_search_finds_a_sensitive_value_however_it_is_packed() {
    for packed in ["var.secret", "base64encode(\"x${var.secret}\")", "base64gzip(var.secret)"] {
        let main = format!(
            "variable \"secret\" {{ sensitive = true }}\nresource \"terraform_data\" \"a\" {{ input = {packed} }}"
        );
        let project = Project::new(&main).with("TF_VAR_secret", CANARY);
        project.ok("apply -auto-approve");
        assert!(holds_canary(project.read("terraform.tfstate").as_bytes(), 3), "{packed}");
    }
}

/// The fingerprint that the simulated cloud keeps of the secret.
fn fingerprint(project: &Project) -> String {
    let pattern = regex_lite::Regex::new(r#""secret_string_wo":\s*"(\w+)""#).unwrap();
    pattern.captures(&project.read(".yuba/cloud.json")).unwrap()[1].to_owned()
}

#[test]
fn with_the_simulation() {
    let simulated = || project().with("YUBA_SIMULATE", "1");
    let project = simulated();
    // A cloud that is sent the same value as a literal must keep the same fingerprint.
    let of_literal = |secret: &str| {
        let other = simulated();
        other.write("vault/main.tf", VAULT.replace("= var.secret", &format!("= \"{secret}\"")));
        other.ok("apply -auto-approve -var=secret=other");
        fingerprint(&other)
    };
    assert_ne!(of_literal(CANARY), of_literal(ROTATED));
    fly(&project, |secret| assert_eq!(fingerprint(&project), of_literal(secret)));
}

fn ask(moto: &Moto, service: &str, target: &str, question: &Value) -> Value {
    let (mut stream, body) = (TcpStream::connect(&moto.address).unwrap(), question.to_string());
    let head = [
        format!("POST / HTTP/1.0\r\nHost: {}\r\nX-Amz-Target: {target}", moto.address),
        format!("Authorization: AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/{service}/aws4_request"),
        format!("Content-Type: application/x-amz-json-1.1\r\nContent-Length: {}", body.len()),
    ];
    write!(stream, "{}\r\n\r\n{body}", head.join("\r\n")).unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    serde_json::from_str(answer.split_once("\r\n\r\n").unwrap().1).unwrap()
}

#[test]
fn with_the_aws_provider_against_moto() {
    let (_turn, project) = (take_turn(), project());
    let moto = Moto::start(&project);
    let project =
        project.with("AWS_ENDPOINT_URL", &format!("http://{}", moto.address)).with("AWS_EC2_METADATA_DISABLED", "true");
    project.ok(&format!("init -plugin-dir='{}'", mirror()));
    fly(&project, |secret| {
        let stored = ask(&moto, "secretsmanager", "secretsmanager.GetSecretValue", &json!({ "SecretId": "it" }));
        assert_eq!(stored["SecretString"], secret);
        let copy = ask(&moto, "ssm", "AmazonSSM.GetParameter", &json!({ "Name": "/copy", "WithDecryption": true }));
        assert_eq!(copy["Parameter"]["Value"], secret);
    });

    // The provider quotes a value that is not one of those it allows.
    project.write("override.tf", "provider \"aws\" { retry_mode = var.secret }");
    assert_has(&clean(&project, "plan -var=revision=2", "", 1), "(secret value)");
}
