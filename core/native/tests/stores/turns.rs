//! Yuba and `tofu` take turns on one state, and each is refused while the other holds the lock.

use std::io::Read;
use std::process::Child;

use regex_lite::Regex;
use serde_json::Value;

use crate::kind::{Kind, PROMPT, Store, tofu, tofu_command};
use crate::project::{GREETING, Project, answer, assert_has};

const TOFU_REFUSAL: &str = "Error acquiring the state lock";

/// A folder for Yuba and one for `tofu`.
fn colleagues(store: &Store) -> (Project, Project) {
    let theirs = store.project(GREETING);
    tofu(&theirs, "init").exits(0);
    (store.initialised(GREETING), theirs)
}

/// An apply that holds the lock until it is answered.
fn tofu_asking(project: &Project, word: &str) -> Child {
    let mut child = tofu_command(project, &format!("apply -var word={word}")).spawn().unwrap();
    let (mut seen, mut byte) = (Vec::new(), [0]);
    while !seen.ends_with(PROMPT.as_bytes()) {
        if child.stdout.as_mut().unwrap().read(&mut byte).unwrap() == 0 {
            panic!("tofu did not ask: {}", answer(child, "").stderr);
        }
        seen.extend(byte);
    }
    child
}

fn take_turns(ours: &Project, theirs: &Project) {
    ours.ok("apply -auto-approve -var word=first");
    let first = ours.json("state pull");
    tofu(theirs, "plan -detailed-exitcode -var word=first").exits(0);

    let holder = tofu_asking(theirs, "second");
    ours.fails("apply -auto-approve -var word=refused", "The state is locked");
    answer(holder, "yes\n").exits(0);
    ours.ok("plan -detailed-exitcode -var word=second");
    let second = ours.json("state pull");

    let holder = ours.start_until("apply -var word=third", PROMPT);
    assert_has(&tofu(theirs, "apply -auto-approve -var word=refused").exits(1).stderr, TOFU_REFUSAL);
    answer(holder, "yes\n").exits(0);
    tofu(theirs, "plan -detailed-exitcode -var word=third").exits(0);
    let third: Value = serde_json::from_str(&tofu(theirs, "state pull").exits(0).stdout).unwrap();

    for (earlier, later) in [(&first, &second), (&second, &third)] {
        assert_eq!(earlier["lineage"], later["lineage"]);
        assert!(earlier["serial"].as_u64() < later["serial"].as_u64());
    }
    assert_eq!(third["outputs"]["word"]["value"], "third");
}

/// In the default workspace, and then in one that Yuba makes.
fn take_turns_in_two_workspaces(kind: Kind) {
    let home = Project::empty();
    let store = kind.set_up(&home);
    let (ours, theirs) = colleagues(&store);
    take_turns(&ours, &theirs);
    ours.ok("workspace new blue");
    tofu(&theirs, "workspace select blue").exits(0);
    take_turns(&ours, &theirs);
}

#[test]
fn on_local() {
    take_turns_in_two_workspaces(Kind::Local);
}

#[test]
fn on_http() {
    let home = Project::empty();
    let store = Kind::Http.set_up(&home);
    let (ours, theirs) = colleagues(&store);
    take_turns(&ours, &theirs);
}

#[test]
fn on_s3() {
    take_turns_in_two_workspaces(Kind::S3);
}

#[test]
fn on_pg() {
    take_turns_in_two_workspaces(Kind::Pg);
}

/// For stores whose locks outlive their runs. Each tool takes the id from its own refusal.
fn force_each_others_lock(kind: Kind) {
    let home = Project::empty();
    let store = kind.set_up(&home);
    let (ours, theirs) = colleagues(&store);
    let kill = |mut holder: Child| holder.kill().and_then(|()| holder.wait()).unwrap();
    let find = |pattern: &str, text: &str| Regex::new(pattern).unwrap().captures(text).expect(text)[1].to_owned();

    kill(tofu_asking(&theirs, "lost"));
    let refusal = ours.run("plan").exits(1).stderr;
    assert_has(&refusal, "OperationTypeApply");
    ours.run("force-unlock -force another-id").exits(1);
    ours.ok(&format!("force-unlock -force {}", find(r"force-unlock[\s│]+([0-9a-f-]{36})", &refusal)));

    kill(ours.start_until("apply", PROMPT));
    let refusal = tofu(&theirs, "plan").exits(1).stderr;
    assert_has(&refusal, "OperationTypeApply");
    tofu(&theirs, &format!("force-unlock -force {}", find(r"\n\s+ID: +([0-9a-f-]{36})", &refusal))).exits(0);
    ours.ok("apply -auto-approve");
}

#[test]
fn each_forces_the_others_lock_on_http() {
    force_each_others_lock(Kind::Http);
}

#[test]
fn each_forces_the_others_lock_on_s3() {
    force_each_others_lock(Kind::S3);
}
