//! `ignore_drift` with the real AWS provider against moto.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::{Value, json};

use crate::aws::tofu;
use crate::mirror::{instances, isolated, mirror, take_turn};
use crate::moto::Moto;
use crate::project::{Project, Ran, assert_has};

const LIFECYCLE: &str = "lifecycle { ignore_drift = [desired_capacity] }";

fn configuration(capacity: u8, lifecycle: &str) -> String {
    include_str!("drift.tf")
        .replace("desired_capacity = 2", &format!("desired_capacity = {capacity}"))
        .replace(LIFECYCLE, lifecycle)
}

/// As someone in the console would.
fn call(moto: &Moto, action: &str) -> String {
    let mut stream = TcpStream::connect(&moto.address).unwrap();
    let authorization = "AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/autoscaling/aws4_request";
    let request = format!("GET /?Version=2011-01-01&Action={action} HTTP/1.0");
    write!(stream, "{request}\r\nHost: {}\r\nAuthorization: {authorization}\r\n\r\n", moto.address).unwrap();
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    assert!(answer.lines().next().unwrap().contains(" 200 "), "{answer}");
    answer
}

/// The address of a loopback server that denies every request.
fn denying_server() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let body =
            "<ErrorResponse><Error><Code>AccessDenied</Code><Message>Not today</Message></Error></ErrorResponse>";
        for mut stream in listener.incoming().flatten() {
            stream.read_exact(&mut [0]).ok();
            write!(
                stream,
                "HTTP/1.1 403 Forbidden\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
                body.len()
            )
            .ok();
            stream.read_to_end(&mut Vec::new()).ok();
        }
    });
    address
}

fn group(project: &Project) -> Value {
    instances(&project.json("state pull"), "aws_autoscaling_group.web")[0].clone()
}

/// The stored objects and private bytes that the provider was asked to read, as its own SDK logged them.
fn received(project: &Project, run: impl FnOnce()) -> Vec<Vec<u8>> {
    let files = || project.names("received").into_iter().map(|name| project.path(&format!("received/{name}")));
    files().for_each(|path| std::fs::remove_file(path).unwrap());
    run();
    let asked = files().filter(|path| path.to_string_lossy().contains("_ReadResource_Request_"));
    let mut contents: Vec<_> =
        asked.map(|path| std::fs::read(path).unwrap()).filter(|bytes| !bytes.is_empty()).collect();
    contents.sort();
    contents
}

#[test]
fn a_group_scaled_by_hand_stays_until_the_code_is_edited() {
    let (_turn, mirror) = (take_turn(), mirror());
    let project = isolated(&configuration(2, LIFECYCLE));
    let (moto, log) = (Moto::start(&project), project.path("received"));
    std::fs::create_dir(&log).unwrap();
    let project = project
        .with("AWS_ENDPOINT_URL", &format!("http://{}", moto.address))
        .with("AWS_EC2_METADATA_DISABLED", "true")
        .with("CHECKPOINT_DISABLE", "1")
        .with("TF_LOG_SDK_PROTO_DATA_DIR", log.to_str().unwrap());
    let has_capacity = |count: u8| {
        assert_has(&call(&moto, "DescribeAutoScalingGroups"), &format!("<DesiredCapacity>{count}</DesiredCapacity>"));
    };
    let recorded = || group(&project)["ignore_drift"]["paths"][0]["configured"]["value"].clone();

    project.ok(&format!("init -plugin-dir='{mirror}'"));
    project.ok("apply -auto-approve");
    call(&moto, "SetDesiredCapacity&AutoScalingGroupName=web&DesiredCapacity=9");
    assert_has(
        &project.ok("plan -detailed-exitcode"),
        "kept desired_capacity = 9, set outside; the configuration says 2",
    );

    project.write("main.tf", configuration(3, LIFECYCLE));
    assert_has(&project.ok("plan -out=edit.plan"), "desired_capacity = 9 -> 3");
    let denied = project.command("apply edit.plan").env("AWS_ENDPOINT_URL", denying_server()).output().unwrap();
    assert_has(&Ran::from(denied).exits(1).stderr, "Not today");
    has_capacity(9);
    assert_eq!(recorded(), 2);
    assert_has(&project.ok("apply -auto-approve"), "desired_capacity = 9 -> 3");
    has_capacity(3);
    assert_eq!(recorded(), 3);

    // OpenTofu reads past the record, and hands the provider the same bytes as Yuba does.
    let ours = received(&project, || drop(project.ok("plan -detailed-exitcode -parallelism=1")));
    project.write("main.tf", configuration(3, ""));
    tofu(&project, &format!("init -plugin-dir='{mirror}'"));
    let theirs = received(&project, || drop(tofu(&project, "plan -detailed-exitcode -parallelism=1")));
    assert!(ours.iter().any(|bytes| String::from_utf8_lossy(bytes).contains("desired_capacity")));
    assert_eq!(ours, theirs);

    let before = group(&project);
    tofu(&project, "taint aws_autoscaling_group.web");
    let after = group(&project);
    assert_eq!((&after["attributes"], &after["private"]), (&before["attributes"], &before["private"]));
    assert_eq!((&after["status"], after.get("ignore_drift")), (&json!("tainted"), None));
}
