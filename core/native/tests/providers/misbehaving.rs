//! A provider that fails gets an error that names it and shows the end of its log.

use rustix::process::{Signal, kill_process};

use crate::mirror::{assert_nothing_runs, initialised, providers, with_script};
use crate::project::{Project, assert_has};
use crate::running::{HELD, Running};

const MAIN: &str = r#"
terraform {
  required_providers {
    faulty = { source = "example.com/test/faulty" }
  }
}
resource "faulty_thing" "a" {}
"#;

/// The provider writes a long log, and then runs `script`.
fn scripted(script: &str) -> Project {
    let log = "echo first words >&2; seq 50000 >&2; echo last words >&2";
    with_script(MAIN, "example.com/test/faulty", &format!("{log}\n{script}"))
}

#[track_caller]
fn assert_blamed(project: &Project, cause: &str) {
    let error = project.run("plan").exits(1).stderr;
    for part in ["example.com/test/faulty", "last words", cause] {
        assert_has(&error, part);
    }
    assert!(!error.contains("first words"), "the whole log is shown");
    assert_nothing_runs(project);
    assert_eq!(project.names("tmp"), [""; 0]);
}

#[test]
fn one_that_exits_at_once() {
    assert_blamed(&scripted("exit 7"), "exit status: 7");
}

#[test]
fn one_that_hangs_at_the_start() {
    assert_blamed(&scripted("exec sleep 600").with("YUBA_PROVIDER_START_TIMEOUT", "3"), "YUBA_PROVIDER_START_TIMEOUT");
}

#[test]
fn one_that_speaks_another_protocol() {
    assert_blamed(&scripted("echo \"1|4|unix|$PWD/socket|grpc|\"; exec sleep 600"), "protocol 4");
}

#[test]
fn one_that_prints_something_else() {
    assert_blamed(&scripted("echo 'Usage: faulty FILE'; exec sleep 600"), "Usage: faulty FILE");
}

#[test]
fn one_that_does_not_listen() {
    assert_blamed(
        &scripted("echo \"1|5|unix|$PLUGIN_UNIX_SOCKET_DIR/socket|grpc|\"; exec sleep 600"),
        "cannot be reached",
    );
}

/// On `SIGQUIT` a Go program crashes as it does on a panic, with its stacks in the log.
#[test]
fn one_that_dies_in_an_apply() {
    for (signal, sign) in [(Signal::KILL, "SIGKILL"), (Signal::QUIT, "0x")] {
        let project = initialised(HELD);
        let mut running = Running::held(&project);
        providers(&project, "time").into_iter().for_each(|id| kill_process(id, signal).unwrap());
        assert_eq!(running.finish().code(), Some(1));
        assert_has(&running.transcript(), "hashicorp/time");
        assert_has(&running.transcript(), sign);
        assert_nothing_runs(&project);
        assert_eq!(project.names("tmp"), [""; 0]);
        assert_eq!(project.ok("state list"), "local_file.done\ntime_sleep.first\n");
        project.ok("apply -auto-approve -var hold=1ms");
        project.ok("plan -detailed-exitcode -var hold=1ms");
    }
}

#[test]
fn one_of_another_version_does_not_apply_a_saved_plan() {
    let package = crate::mirror::time_package();
    let program = std::fs::read_dir(&package).unwrap().map(|entry| entry.unwrap().path()).find(|path| path.is_file());
    let source = "registry.opentofu.org/hashicorp/time";
    let project =
        with_script(r#"resource "time_static" "a" {}"#, source, &format!("exec '{}'", program.unwrap().display()));
    project.ok("plan -out=saved");
    let versions = project.path(&format!("mirror/{source}"));
    std::fs::rename(versions.join("1.0.0"), versions.join("1.1.0")).unwrap();
    project.fails("apply saved", "version 1.0.0");
}
