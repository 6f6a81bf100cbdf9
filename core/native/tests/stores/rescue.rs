//! When a write fails, the commands in the message put the new state in the store.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::http_server::Reply;
use crate::kind::backend_block;
use crate::mirror::initialised;
use crate::project::{GREETING, Project, Ran, assert_has};
use crate::servers::HttpServer;

fn arguments(server: &HttpServer) -> String {
    let urls = ["address", "lock_address", "unlock_address"].map(|name| format!("{name} = {:?}\n", server.url("/s")));
    urls.concat() + "retry_max = 0\n"
}

fn served(main: &str) -> (Project, HttpServer) {
    let project = Project::new(main);
    let server = HttpServer::start(&project);
    project.write("backend.tf", backend_block("http", &arguments(&server)));
    (project, server)
}

/// From the first write on, the server fails every request. It may have stored that write.
fn fail_from_the_next_write(server: &HttpServer, is_stored: bool) {
    let mut is_down = false;
    server.script(move |request, contents| {
        if request.method == "POST" && !std::mem::replace(&mut is_down, true) && is_stored {
            contents.answer(request);
        }
        is_down.then(|| Reply::new(500, ""))
    });
}

/// Mends the server, and gives each command in `error` to a shell, the last one first. Answers them.
fn follow(project: &Project, server: &HttpServer, error: &str) -> Vec<String> {
    server.script(|_, _| None);
    let advice = error.split_once("The state was not saved").unwrap().1;
    let lines = advice.lines().rev().map(|line| line.trim_start_matches(['│', ' ']).to_owned());
    let commands: Vec<_> = lines.filter(|line| line.starts_with("yuba ") || line.starts_with("TF_")).collect();
    for line in &commands {
        let programs = Path::new(env!("CARGO_BIN_EXE_yuba")).parent().unwrap();
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", line]).env_clear().env("PATH", programs).current_dir(project.path(""));
        Ran::from(shell.output().unwrap()).exits(0);
    }
    commands
}

#[test]
fn the_push_follows_whichever_state_the_store_kept() {
    for is_stored in [false, true] {
        let (project, server) = served(GREETING);
        for word in ["first", "second"] {
            fail_from_the_next_write(&server, is_stored);
            let error = project.run(&format!("apply -auto-approve -var word={word}")).exits(1).stderr;
            let commands = follow(&project, &server, &error);
            assert!(commands[0].starts_with("yuba force-unlock") && commands[1].starts_with("yuba state push errored"));
            project.ok(&format!("plan -detailed-exitcode -var word={word}"));
        }
        fail_from_the_next_write(&server, is_stored);
        follow(&project, &server, &project.run("state rm terraform_data.a").exits(1).stderr);
        assert_eq!(project.ok("state list"), "");
    }
}

#[test]
fn a_write_that_failed_only_to_answer_is_known_as_this_runs_own() {
    let project = initialised(
        r#"resource "terraform_data" "a" {}
        resource "time_sleep" "b" { create_duration = "2s" }"#,
    );
    let server = HttpServer::start(&project);
    project.write("backend.tf", backend_block("http", &arguments(&server)));
    let mut has_failed = false;
    server.script(move |request, contents| {
        (request.method == "POST" && !std::mem::replace(&mut has_failed, true)).then(|| {
            contents.answer(request);
            Reply::new(500, "")
        })
    });
    // The failure hits the write during the sleep, which the last makes good, or on a slow machine the last.
    let error = project.run("apply -auto-approve").exits(1).stderr;
    assert!(!error.contains("changed during this run"), "{error}");
    if error.contains("The state was not saved") {
        follow(&project, &server, &error);
    }
    assert_has(&project.ok("state list"), "terraform_data.a");
}

#[test]
fn a_plain_unit_is_reached_with_chdir() {
    let project = Project::empty();
    let server = HttpServer::start(&project);
    project.write("live/my net/main.tf", backend_block("http", &arguments(&server)) + GREETING);
    fail_from_the_next_write(&server, true);
    let error = project.run("-chdir=live stack apply -auto-approve").exits(1).stderr;
    assert_eq!(follow(&project, &server, &error)[1], "yuba -chdir='live/my net' state push errored.tfstate");
    project.ok("-chdir=live stack plan -detailed-exitcode");
}

#[test]
fn a_terragrunt_unit_is_named() {
    let project = Project::empty();
    let server = HttpServer::start(&project);
    project.write("net/main.tf", backend_block("http", "") + GREETING);
    let settings = format!("remote_state {{\nbackend = \"http\"\nconfig = {{\n{}}}\n}}\n", arguments(&server));
    project.write("net/terragrunt.hcl", settings);
    fail_from_the_next_write(&server, false);
    let error = project.run("stack apply -auto-approve").exits(1).stderr;
    assert_eq!(follow(&project, &server, &error)[1], "yuba state push -unit=net net/errored.tfstate");
    project.ok("stack plan -detailed-exitcode");
    assert_has(&project.ok("state pull -unit=net"), "terraform_data");
    project.fails("state pull -unit=nett", "Did you mean `net`?");
}

#[test]
fn a_slow_store_gets_far_fewer_writes_than_operations() {
    const COUNT: usize = 300;
    let (project, server) = served(&format!("resource \"terraform_data\" \"a\" {{ count = {COUNT} }}"));
    server.script(|request, _| {
        std::thread::sleep(Duration::from_millis(if request.method == "POST" { 400 } else { 0 }));
        None
    });
    project.ok("apply -auto-approve -parallelism=1");
    assert!(server.contents().requests.iter().filter(|request| request.method == "POST").count() < COUNT / 3);
    assert_eq!(project.ok("state list").lines().count(), COUNT);
}
