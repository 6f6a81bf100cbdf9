//! `yuba store check`, on every store and on stores that are broken on purpose.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use rustix::process::{Pid, Signal, kill_process};

use crate::http_server::{Contents, Fault, Reply, Request};
use crate::kind::{Kind, backend_block, require_plugin};
use crate::mirror::{PATIENCE, assert_nothing_runs, isolated, take_turn, time_package};
use crate::project::{Project, answer, assert_has};
use crate::servers::HttpServer;

const MAIN: &str = r#"output "kept" { value = "real" }"#;
const PATH: &str = "/scratch";

fn example_program() -> PathBuf {
    require_plugin("folder");
    Path::new(env!("CARGO_BIN_EXE_yuba")).with_file_name("yuba-store-folder")
}

fn initialised(block: &str) -> Project {
    let project = isolated(MAIN);
    project.write("backend.tf", block);
    project.ok("init");
    project
}

/// The names of the checks whose line begins with `verdict`.
fn checks<'a>(report: &'a str, verdict: &str) -> Vec<&'a str> {
    let lines = report.lines().filter_map(|line| line.trim_start().strip_prefix(verdict));
    lines.map(|line| line.split(':').next().unwrap().trim()).collect()
}

fn passes_beside_a_real_state(kind: Kind) {
    let (_turn, home) = (take_turn(), Project::empty());
    let store = kind.set_up(&home);
    let project = store.initialised(MAIN);
    project.ok("apply -auto-approve");
    let before = project.ok("state pull");
    assert_has(&project.ok("store check"), "11 passed, 0 failed, 0 skipped.");
    assert_eq!(project.ok("state pull"), before);
    assert_eq!(project.ok("workspace list"), "* default\n");
    assert_nothing_runs(&project);
}

#[test]
fn passes_on_local() {
    passes_beside_a_real_state(Kind::Local);
}

#[test]
fn passes_on_s3() {
    passes_beside_a_real_state(Kind::S3);
}

#[test]
fn passes_on_pg() {
    passes_beside_a_real_state(Kind::Pg);
}

#[test]
fn passes_on_the_example() {
    passes_beside_a_real_state(Kind::Example);
}

#[test]
fn passes_on_the_example_installed_as_a_provider() {
    let project = isolated(
        r#"terraform {
          required_providers {
            files = { source = "example.com/acme/files" }
          }
          state_store "folder" {
            provider "files" {}
            path = "states"
          }
        }"#,
    );
    let package = project.path("mirror/example.com/acme/files/1.0.0").join(time_package().file_name().unwrap());
    fs::create_dir_all(&package).unwrap();
    symlink(example_program(), package.join("terraform-provider-files_v1.0.0")).unwrap();
    project.ok("init -plugin-dir=mirror");
    assert_has(&project.ok("store check"), "11 passed, 0 failed, 0 skipped.");
    assert_eq!(project.names("states"), [""; 0]);
}

#[test]
fn leaves_a_local_folder_as_it_was() {
    let project = Project::new(MAIN);
    let before = project.names("");
    assert_has(&project.ok("store check"), "Both clients are in this process");
    assert_eq!(project.names(""), before);
}

#[test]
fn is_an_error_in_a_simulation() {
    Project::new(MAIN).fails("store check -simulate", "Cannot check a store in a simulation");
}

/// A project whose state would be at `PATH`.
fn http() -> (HttpServer, Project) {
    let server = HttpServer::start(&Project::empty());
    let project = initialised(&server.block(PATH));
    (server, project)
}

#[track_caller]
fn assert_is_clean(server: &HttpServer) {
    let contents = server.contents();
    assert_eq!((contents.states.len(), contents.locks.len()), (0, 0));
}

#[test]
fn passes_on_http_and_says_what_it_skips() {
    let (server, project) = http();
    let report = project.ok("store check");
    assert_eq!(checks(&report, "skipped"), ["separate workspaces", "listing"]);
    assert_has(&report, "listing: this store has no workspaces");
    assert_has(&report, "9 passed, 0 failed, 2 skipped.");
    let is_large = |request: &&Request| request.body.len() >= 50_000_000;
    let large = server.contents().requests.iter().find(is_large).unwrap().body.clone();
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&large).unwrap()["version"], 4);
    assert_is_clean(&server);
}

#[test]
fn refuses_an_http_address_that_holds_a_state() {
    let (server, project) = http();
    project.ok("apply -auto-approve");
    server.contents().requests.clear();
    project.fails("store check", "scratch state");
    assert!(server.contents().requests.iter().all(|request| request.method == "GET"));
}

#[test]
fn writes_nothing_to_an_http_address_that_a_first_apply_has_locked() {
    let (server, project) = http();
    server.contents().locks.insert(PATH.into(), serde_json::json!({"ID": "theirs", "Who": "ada"}));
    assert_eq!(checks(&project.run("store check").exits(1).stdout, "FAILED"), ["lock contention"]);
    let contents = server.contents();
    assert!(contents.requests.iter().all(|request| ["GET", "LOCK"].contains(&request.method.as_str())));
}

#[test]
fn spares_a_real_state_that_arrives_at_the_http_address_meanwhile() {
    const REAL: &[u8] = br#"{"version": 4, "serial": 1, "lineage": "real"}"#;
    let (server, project) = http();
    server.script(|request, contents| {
        if request.method == "UNLOCK" {
            contents.states.insert(PATH.into(), REAL.into());
        }
        None
    });
    assert_has(&project.run("store check").exits(1).stdout, "a state that the check did not write");
    let contents = server.contents();
    assert_eq!((&contents.states[PATH][..], contents.locks.len()), (REAL, 0));
}

#[test]
fn fails_on_http_without_a_lock_address() {
    let server = HttpServer::start(&Project::empty());
    let project = initialised(&backend_block("http", &format!("address = {:?}", server.url(PATH))));
    let report = project.run("store check").exits(1).stdout;
    assert_eq!(checks(&report, "FAILED"), ["lock contention"]);
    assert_has(&report, "Is locking turned on");
    assert_is_clean(&server);
}

#[test]
fn names_the_check_that_a_broken_server_fails() {
    for (fault, check, reason) in [
        (Fault::IgnoresLocks, "lock contention", "another client got the lock"),
        (Fault::TruncatesLargeStates, "50 MB state", "but 1048576 came back"),
    ] {
        let (server, project) = http();
        server.break_with(fault);
        let report = project.run("store check").exits(1).stdout;
        assert_eq!(checks(&report, "FAILED"), [check]);
        assert_has(&report, reason);
        assert_is_clean(&server);
    }
}

#[test]
fn names_the_check_that_a_subtly_broken_server_fails() {
    type Script = fn(&Request, &mut Contents) -> Option<Reply>;
    let keeps_the_old_tail: Script = |request, contents| {
        let old = contents.states.get_mut(PATH).filter(|_| request.method == "POST")?;
        old.get_mut(..request.body.len())?.copy_from_slice(&request.body);
        Some(Reply::new(200, ""))
    };
    let unlocks_on_a_write: Script = |request, contents| {
        contents.locks.retain(|_, _| request.method != "POST");
        None
    };
    // Without the holder in the refusal, only the server can tell a wrong id.
    let takes_any_id: Script = |request, contents| match request.method.as_str() {
        "LOCK" => contents.locks.contains_key(PATH).then(|| Reply::new(423, "")),
        "UNLOCK" => contents.locks.remove(PATH).map(|_| Reply::new(200, "")),
        _ => None,
    };
    for (script, check) in [
        (keeps_the_old_tail, "shorter state"),
        (unlocks_on_a_write, "lock after writes"),
        (takes_any_id, "unlock with a wrong id"),
    ] {
        let (server, project) = http();
        server.script(script);
        assert_eq!(checks(&project.run("store check").exits(1).stdout, "FAILED"), [check]);
        assert_is_clean(&server);
    }
}

#[test]
fn says_what_it_could_not_remove() {
    let (server, project) = http();
    server.script(|request, _| match request.method.as_str() {
        "DELETE" => Some(Reply::new(405, "")),
        "UNLOCK" => Some(Reply::new(200, "")),
        _ => None,
    });
    let ran = project.run("store check").exits(1);
    assert_eq!(checks(&ran.stdout, "FAILED"), ["relock", "deletion"]);
    assert_has(&ran.stderr, "The scratch state is left behind");
    // What is left is a small state that manages nothing.
    assert_eq!(project.ok("state list"), "");
}

#[test]
fn claims_no_leftover_in_a_store_that_took_no_write() {
    let (server, project) = http();
    server.script(|request, _| ["POST", "DELETE"].contains(&request.method.as_str()).then(|| Reply::new(403, "")));
    let ran = project.run("store check").exits(1);
    assert_eq!(checks(&ran.stdout, "FAILED"), ["round trip", "50 MB state", "shorter state", "deletion"]);
    assert_eq!(ran.stderr, "");
    assert_is_clean(&server);
}

#[test]
fn cleans_up_after_ctrl_c() {
    let (server, project) = http();
    let (tell, told) = mpsc::channel();
    server.script(move |request, _| {
        if request.method == "POST"
            && let Ok(run) = told.recv_timeout(PATIENCE)
        {
            kill_process(run, Signal::INT).unwrap();
        }
        None
    });
    let child = project.command("store check").spawn().unwrap();
    tell.send(Pid::from_child(&child)).unwrap();
    drop(tell);
    assert_has(&answer(child, "").exits(1).stderr, "Interrupted");
    assert_is_clean(&server);
}

#[test]
fn fails_on_a_plugin_whose_processes_share_nothing() {
    let project = isolated(MAIN);
    let script = format!("#!/bin/sh\nmkdir own-$$ && cd own-$$ && exec '{}'\n", example_program().display());
    project.write("bin/yuba-store-apart", script);
    fs::set_permissions(project.path("bin/yuba-store-apart"), Permissions::from_mode(0o755)).unwrap();
    project.write("backend.tf", backend_block("apart", r#"path = "states""#));
    let path = format!("{}:{}", project.path("bin").display(), std::env::var("PATH").unwrap());
    let project = project.with("PATH", &path);
    project.ok("init");
    let report = project.run("store check").exits(1).stdout;
    assert_eq!(checks(&report, "FAILED"), ["lock contention", "round trip", "50 MB state", "shorter state", "listing"]);
}

#[test]
fn the_example_keeps_an_odd_name_within_its_folder() {
    require_plugin("folder");
    let project = initialised(&backend_block("folder", r#"path = "states""#));
    project.ok("workspace new A.b:c");
    project.write("states/..%2Fstray.tfstate", "");
    assert_eq!(project.names("states"), ["%41%2Eb%3Ac.tfstate", "..%2Fstray.tfstate"]);
    assert_eq!(project.ok("workspace list"), "  default\n* A.b:c\n");
}
