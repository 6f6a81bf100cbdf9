//! The real AWS provider against moto, with OpenTofu beside Yuba on one folder.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;

use serde_json::Value;

use crate::mirror::{STATE, instances, isolated, mirror, take_turn};
use crate::moto::Moto;
use crate::project::{Project, Ran};

impl Moto {
    /// Asks the server itself, so that the answer owes nothing to a statefile.
    fn has_vpc(&self, id: &str) -> bool {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let authorization = "AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/ec2/aws4_request";
        let request = "GET /?Action=DescribeVpcs&Version=2016-11-15 HTTP/1.0";
        write!(stream, "{request}\r\nHost: {}\r\nAuthorization: {authorization}\r\n\r\n", self.address).unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        assert!(answer.contains("DescribeVpcsResponse"), "{answer}");
        answer.contains(id)
    }
}

/// Standard output of a `tofu` that must succeed, in Yuba's folder and environment.
#[track_caller]
pub fn tofu(project: &Project, line: &str) -> String {
    let yuba = project.command("");
    let mut command = Command::new("tofu");
    command.env_clear().envs(yuba.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let output = command.args(shlex::split(line).unwrap()).current_dir(project.path("")).output();
    Ran::from(output.expect("`tofu` is not on PATH. Run these tests with `./dev test`")).exits(0).stdout
}

fn changes(plan: &Value) -> BTreeMap<&str, &Value> {
    let changes = plan["resource_changes"].as_array().unwrap();
    changes.iter().map(|change| (change["address"].as_str().unwrap(), change)).collect()
}

#[test]
fn yuba_plans_as_opentofu_does_then_applies_and_destroys() {
    let (_turn, mirror) = (take_turn(), mirror());
    let project = isolated(include_str!("aws.tf"));
    let moto = Moto::start(&project);
    let project = project
        .with("AWS_ENDPOINT_URL", &format!("http://{}", moto.address))
        .with("AWS_EC2_METADATA_DISABLED", "true")
        .with("CHECKPOINT_DISABLE", "1");

    tofu(&project, &format!("init -plugin-dir='{mirror}'"));
    tofu(&project, "plan -out=tofu.plan");
    let theirs: Value = serde_json::from_str(&tofu(&project, "show -json tofu.plan")).unwrap();
    let ours = project.plan("");
    assert_eq!(changes(&theirs).len(), 7);
    assert_eq!(Vec::from_iter(changes(&ours).keys()), Vec::from_iter(changes(&theirs).keys()));
    for (address, change) in changes(&theirs) {
        assert_eq!(changes(&ours)[address], change, "{address}");
    }
    assert_eq!(ours["output_changes"], theirs["output_changes"]);

    project.ok("apply test.plan");
    let state = project.json("state pull");
    let vpc = instances(&state, "aws_vpc.main")[0]["attributes"]["id"].as_str().unwrap();
    assert!(moto.has_vpc(vpc));
    assert_eq!(project.ok("output -raw role"), "role/web");
    assert!(!project.read(STATE).contains("only written"));
    project.ok("plan -detailed-exitcode");
    tofu(&project, "plan -detailed-exitcode");

    project.ok("destroy -auto-approve");
    assert_eq!(project.ok("state list"), "");
    assert!(!moto.has_vpc(vpc));
}
