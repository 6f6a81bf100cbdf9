//! A write that is cut short leaves a whole state, a rescue file, and a message that leads back to work.

use std::fs;
use std::process::Child;
use std::thread::JoinHandle;

use rustix::process::{Pid, Resource, Rlimit, Signal, kill_process, prlimit};
use serde_json::Value;

use crate::kind::{Kind, PROMPT, Server};
use crate::mirror::instances;
use crate::project::{Project, Ran, answer, assert_has};
use crate::relay::{LARGE, Relay, Stall};

/// Changing `length` is a single operation, which changes the size of the state.
const MAIN: &str = r#"
variable "length" { type = number }
resource "terraform_data" "a" { input = format("%0${var.length}d", 1) }
"#;

const SHORT: usize = 8;
const LONG: usize = 2 * LARGE;

#[derive(Clone, Copy, PartialEq)]
enum Blow {
    KillPlugin,
    StopServer,
}

fn length_in(state: &Value) -> usize {
    instances(state, "terraform_data.a")[0]["attributes"]["input"]["value"].as_str().unwrap().len()
}

/// The store plugin that `run` started.
fn plugin_of(run: Pid) -> Pid {
    let child = |entry: fs::DirEntry| {
        let status = fs::read_to_string(entry.path().join("status")).ok()?;
        let field = |name: &str| status.lines().find_map(|line| line.strip_prefix(name)).map(str::trim);
        let is_ours = field("PPid:")? == run.as_raw_nonzero().to_string() && !field("State:")?.starts_with('Z');
        Pid::from_raw(field("Pid:")?.parse().ok()?).filter(|_| is_ours)
    };
    let children: Vec<_> = fs::read_dir("/proc").unwrap().flatten().filter_map(child).collect();
    assert_eq!(children.len(), 1, "{children:?}");
    children[0]
}

fn approve(asking: Child) -> JoinHandle<Ran> {
    std::thread::spawn(|| answer(asking, "yes\n"))
}

/// Checks what `error` promises, and then does what it says. Answers the stored length.
fn recover(project: &Project, old: &Value, new_length: usize, error: &str) -> usize {
    let stored = project.json("state pull");
    assert!(stored == *old || length_in(&stored) == new_length, "neither the old state nor the new");
    assert_has(error, "errored.tfstate");
    let rescued: Value = serde_json::from_str(&project.read("errored.tfstate")).unwrap();
    assert_eq!((length_in(&rescued), &rescued["lineage"]), (new_length, &old["lineage"]));

    let advised = |command: &str| {
        let line =
            error.lines().find_map(|line| line.trim().strip_prefix("yuba ").filter(|rest| rest.starts_with(command)));
        line.unwrap_or_else(|| panic!("no `yuba {command}` in:\n{error}"))
    };
    let pushed = project.run(advised("state push"));
    if pushed.stderr.contains("The state is locked") {
        project.ok(advised("force-unlock"));
        project.ok(advised("state push"));
    } else {
        pushed.exits(0);
    }
    project.ok(&format!("plan -detailed-exitcode -var length={new_length}"));
    assert_eq!(project.json("state pull")["resources"], rescued["resources"]);
    length_in(&stored)
}

fn cut_short(kind: Kind, stall: Stall, blow: Blow) {
    let home = Project::empty();
    let mut store = kind.set_up(&home);
    let relay = Relay::start(store.address());
    store.reach_through(&relay.address);
    let project = store.initialised(MAIN);
    project.ok(&format!("apply -auto-approve -var length={SHORT}"));
    let old = project.json("state pull");

    relay.stall(stall);
    let asking = project.start_until(&format!("apply -var length={LONG}"), PROMPT);
    let run = Pid::from_child(&asking);
    let applying = approve(asking);
    assert!(relay.wait_for_stall(|| applying.is_finished()), "no write came: {}", applying.join().unwrap().stderr);
    match (blow, &mut store.server) {
        (Blow::KillPlugin, _) => kill_process(plugin_of(run), Signal::KILL).unwrap(),
        (Blow::StopServer, Server::Postgres(postgres)) => postgres.stop(),
        // The others keep their states in memory, so the relay goes down in their place.
        (Blow::StopServer, _) => {}
    }
    if blow == Blow::StopServer {
        relay.go_down();
    }
    let error = applying.join().unwrap().exits(1).stderr;

    relay.go_down();
    if let Server::Postgres(postgres) = &mut store.server {
        postgres.restart();
    }
    relay.mend();
    let stored_length = recover(&project, &old, LONG, &error);
    if stall == Stall::Request {
        assert_eq!(stored_length, SHORT);
    }
}

#[test]
fn the_http_server_stops_in_a_write() {
    cut_short(Kind::Http, Stall::Request, Blow::StopServer);
}

#[test]
fn the_http_server_stops_before_it_answers() {
    cut_short(Kind::Http, Stall::Answer, Blow::StopServer);
}

#[test]
fn the_s3_server_stops_in_a_write() {
    cut_short(Kind::S3, Stall::Request, Blow::StopServer);
}

#[test]
fn the_s3_plugin_is_killed_in_a_write() {
    cut_short(Kind::S3, Stall::Request, Blow::KillPlugin);
}

#[test]
fn the_s3_plugin_is_killed_before_the_answer() {
    cut_short(Kind::S3, Stall::Answer, Blow::KillPlugin);
}

#[test]
fn the_pg_server_stops_in_a_write() {
    cut_short(Kind::Pg, Stall::Request, Blow::StopServer);
}

#[test]
fn the_pg_plugin_is_killed_in_a_write() {
    cut_short(Kind::Pg, Stall::Request, Blow::KillPlugin);
}

#[test]
fn the_pg_plugin_is_killed_before_the_answer() {
    cut_short(Kind::Pg, Stall::Answer, Blow::KillPlugin);
}

/// For stores without a server: `writer` may write no large file.
fn past_a_size_limit(kind: Kind, [old_length, new_length]: [usize; 2], writer: fn(Pid) -> Pid) {
    let home = Project::empty();
    let project = kind.set_up(&home).initialised(MAIN);
    project.ok(&format!("apply -auto-approve -var length={old_length}"));
    let old = project.json("state pull");
    let asking = project.start_until(&format!("apply -var length={new_length}"), PROMPT);
    let writer = writer(Pid::from_child(&asking));
    for (resource, limit) in [(Resource::Fsize, LARGE as u64), (Resource::Core, 0)] {
        prlimit(Some(writer), resource, Rlimit { current: Some(limit), maximum: Some(limit) }).unwrap();
    }
    let error = answer(asking, "yes\n").exits(1).stderr;
    assert_eq!(recover(&project, &old, new_length, &error), old_length);
}

/// The system kills it at the byte that passes the limit.
#[test]
fn the_example_plugin_is_killed_in_a_write() {
    past_a_size_limit(Kind::Example, [SHORT, LONG], plugin_of);
}

/// The rescue file is under the same limit, so here it is the backup of the old state that does not fit.
#[test]
fn the_local_disk_fills_in_a_write() {
    past_a_size_limit(Kind::Local, [LONG, SHORT], |run| run);
}
