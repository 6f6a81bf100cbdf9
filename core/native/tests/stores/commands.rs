//! The commands that work on a state, through each store.

use serde_json::{Value, json};

use crate::kind::{Kind, tofu};
use crate::project::{GREETING, Project, answer, assert_has};
use crate::servers::HttpServer;

fn with(state: &Value, key: &str, value: Value) -> String {
    let mut state = state.clone();
    state[key] = value;
    state.to_string()
}

fn push_and_pull(project: &Project) {
    assert_eq!(project.ok("state pull"), "");
    project.ok("apply -auto-approve");
    let old = project.json("state pull");
    project.ok("apply -auto-approve -var word=new");
    let new = project.json("state pull");

    let refused = [
        (old.to_string(), "a newer state"),
        (with(&old, "serial", new["serial"].clone()), "the same serial"),
        (with(&new, "lineage", "foreign".into()), "an unrelated state"),
    ];
    for (text, cause) in refused {
        assert_has(&project.answering("state push -", &text).exits(1).stderr, cause);
    }
    for damaged in ["", "{}", &new.to_string()[..40]] {
        assert_has(&project.answering("state push -force -", damaged).exits(1).stderr, "Nothing was pushed");
    }
    assert_eq!(project.json("state pull"), new);

    project.write("later.tfstate", format!("\u{feff}{}", with(&old, "serial", 50.into())));
    project.ok("state push later.tfstate");
    project.ok("state push later.tfstate");
    assert_eq!(project.ok("output -raw word"), "hello");
    project.answering("state push -force -", &new.to_string()).exits(0);
    assert_eq!(project.json("state pull").to_string(), with(&new, "serial", 51.into()));

    let asking = project.start_until("apply -var word=held", "Enter a value: ");
    project.fails("state push -force later.tfstate", "The state is locked");
    project.fails("state rm terraform_data.a", "The state is locked");
    project.ok("plan -lock=false");
    answer(asking, "no\n").exits(1);
}

fn workspaces(project: &Project) {
    project.ok("workspace new dev");
    project.fails("workspace new dev", "exists already");
    project.ok("apply -auto-approve -var word=dev");
    assert_eq!(project.ok("workspace list"), "  default\n* dev\n");
    project.ok("workspace select -or-create spare");
    project.ok("workspace select default");
    assert_eq!(project.ok("output -raw word"), "new");
    project.ok("workspace delete spare");
    project.fails("workspace delete dev", "still manages resources");
    project.ok("workspace delete -force dev");
    assert_eq!(project.ok("workspace list"), "* default\n");
    project.fails("workspace select dev", "Unknown workspace");
}

fn on(kind: Kind) {
    let home = Project::empty();
    let store = kind.set_up(&home);
    let project = store.project(GREETING);
    push_and_pull(&project);
    match kind {
        Kind::Http => project.fails("workspace new dev", "no workspaces"),
        _ => workspaces(&project),
    }
}

#[test]
fn on_local() {
    on(Kind::Local);
}

#[test]
fn on_http() {
    on(Kind::Http);
}

#[test]
fn on_s3() {
    on(Kind::S3);
}

#[test]
fn on_pg() {
    on(Kind::Pg);
}

#[test]
fn on_the_example() {
    on(Kind::Example);
}

#[test]
fn force_unlock_asks_and_needs_the_right_id() {
    let project = Project::new(GREETING);
    let server = HttpServer::start(&project);
    project.write("backend.tf", server.block("/state"));
    server.contents().locks.insert("/state".into(), json!({"ID": "left"}));
    project.fails("plan", "yuba force-unlock left");
    project.run("force-unlock -force other").exits(1);
    project.answering("force-unlock left", "no\n").exits(1);
    project.answering("force-unlock left", "yes\n").exits(0);
    project.ok("plan");
}

#[test]
fn a_remote_backend_overrules_the_state_flag_as_in_tofu() {
    let home = Project::applied(GREETING);
    let store = Kind::Http.set_up(&home);
    let project = store.project(GREETING);
    tofu(&project, "init").exits(0);
    project.ok("apply -auto-approve -var word=remote");
    project.write("file.tfstate", home.read("terraform.tfstate"));
    let ours = project.run("output -raw -state=file.tfstate word").exits(0);
    assert_eq!(ours.stdout, tofu(&project, "output -raw -state=file.tfstate word").exits(0).stdout);
    assert_has(&ours.stderr, "`-state` is ignored");
    project.ok("state rm -state=file.tfstate terraform_data.a");
    assert!(!project.read("file.tfstate").contains("terraform_data"));
    assert_eq!(project.ok("state list"), "terraform_data.a\n");
}
