//! `init -migrate-state`

use serde_json::Value;

use crate::http_server::Reply;
use crate::kind::{Kind, backend_block};
use crate::mirror::isolated;
use crate::project::{GREETING, Project, answer, assert_has};
use crate::servers::HttpServer;

const DEV: &str = "terraform.tfstate.d/dev/terraform.tfstate";

fn fill_two_workspaces(project: &Project) {
    project.ok("apply -auto-approve");
    project.ok("workspace new dev");
    project.ok("apply -auto-approve -var word=dev");
    project.ok("workspace select default");
}

fn two_workspaces() -> Project {
    let project = isolated(GREETING);
    fill_two_workspaces(&project);
    project
}

fn move_to_new(project: &Project) {
    project.write("backend.tf", backend_block("local", "path = \"new/default\"\nworkspace_dir = \"new/spaces\""));
}

#[test]
fn every_workspace_goes_through_every_store_and_back() {
    let home = Project::empty();
    let stores = [Kind::S3, Kind::Pg, Kind::Example].map(|kind| kind.set_up(&home));
    let project = stores[0].project(GREETING);
    project.write("backend.tf", "");
    fill_two_workspaces(&project);
    std::fs::create_dir(project.path("terraform.tfstate.d/unused")).unwrap();
    let before = project.read(DEV);

    for store in &stores {
        project.write("backend.tf", &store.block);
        project.fails("init", "The backend has changed");
        let said = project.ok("init -migrate-state");
        assert_has(&said, "Copied workspace \"default\"");
        assert_has(&said, "Copied workspace \"dev\"");
        assert_eq!(project.ok("workspace list"), "* default\n  dev\n  unused\n");
        project.ok("plan -detailed-exitcode");
    }
    assert_eq!(project.read(DEV), before);
    assert_eq!(stores[1].project(GREETING).with("TF_WORKSPACE", "dev").ok("state pull"), before);

    project.ok("apply -auto-approve -var word=later");
    project.write("backend.tf", "");
    assert_has(&project.ok("init -force-copy"), "Workspace \"dev\" is in");
    assert_eq!(project.ok("output -raw -state=terraform.tfstate word"), "later");
    project.ok("plan -detailed-exitcode -var word=later");
}

#[test]
fn one_conflict_stops_all_copying() {
    let project = two_workspaces();
    move_to_new(&project);
    let source: Value = serde_json::from_str(&project.read(DEV)).unwrap();
    let cases: [(&str, Value, &str); 3] = [
        ("lineage", "foreign".into(), "an unrelated state"),
        ("serial", 99.into(), "a newer state"),
        ("resources", Value::Array(Vec::new()), "the same serial"),
    ];
    for (key, value, cause) in cases {
        let mut target = source.clone();
        target[key] = value;
        project.write("new/spaces/dev/terraform.tfstate", target.to_string());
        project.fails("init -migrate-state", cause);
        assert_eq!(project.read("new/spaces/dev/terraform.tfstate"), target.to_string());
        assert!(std::fs::read(project.path("new/default")).unwrap_or_default().is_empty());
        project.fails("plan", "The backend has changed");
    }
}

#[test]
fn after_a_failure_halfway_it_goes_on() {
    let project = two_workspaces();
    move_to_new(&project);
    project.write("new/spaces/dev/terraform.tfstate", project.read(DEV));
    project.ok("apply -auto-approve -var word=newer -state=terraform.tfstate.d/dev/terraform.tfstate -lock=false");
    // The target's backup cannot be written, so neither is the second workspace.
    let obstacle = project.path("new/spaces/dev/terraform.tfstate.backup");
    std::fs::create_dir(&obstacle).unwrap();
    let failed = project.run("init -migrate-state").exits(1);
    assert_has(&failed.stdout, "Copied workspace \"default\"");
    assert_has(&failed.stderr, "it copies what is left");
    project.fails("plan", "The backend has changed");

    std::fs::remove_dir(obstacle).unwrap();
    let said = project.ok("init -migrate-state");
    assert_has(&said, "Workspace \"default\" is in new/default already");
    assert_has(&said, "Copied workspace \"dev\"");
    assert_eq!(project.with("TF_WORKSPACE", "dev").ok("output -raw word"), "newer");
}

#[test]
fn http_takes_only_the_default_workspace() {
    let project = two_workspaces();
    let server = HttpServer::start(&project);
    project.write("backend.tf", server.block("/state"));
    project.fails("init -migrate-state", "no place for `dev`");
    assert!(server.contents().states.is_empty());

    std::fs::remove_file(project.path(DEV)).unwrap();
    project.ok("init -migrate-state");
    assert_eq!(server.contents().states["/state"], project.read("terraform.tfstate").into_bytes());
}

#[test]
fn it_needs_both_locks_and_gives_them_back() {
    let project = isolated(GREETING);
    let server = HttpServer::start(&project);
    project.write("backend.tf", server.block("/old"));
    project.ok("apply -auto-approve");
    project.write("backend.tf", server.block("/new"));
    for path in ["/old", "/new"] {
        let colleague = isolated(GREETING);
        colleague.write("backend.tf", server.block(path));
        let asking = colleague.start_until("apply -var word=theirs", "Enter a value: ");
        project.fails("init -migrate-state", "The state is locked");
        answer(asking, "no\n").exits(1);
        assert!(server.contents().locks.is_empty() && !server.contents().states.contains_key("/new"));
    }
    // A lock that is left in the earlier backend can be forced before the move.
    server.contents().locks.insert("/old".into(), serde_json::json!({"ID": "left"}));
    project.ok("force-unlock -force left");
    project.ok("init -migrate-state");
}

#[test]
fn a_copy_that_does_not_read_back_is_not_used() {
    let project = Project::applied(GREETING);
    let server = HttpServer::start(&project);
    server.script(|request, _| (request.method == "POST").then(|| Reply::new(200, "")));
    project.write("backend.tf", server.block("/state"));
    project.fails("init -migrate-state", "did not give back the state");
    project.fails("plan", "The backend has changed");
}

#[test]
fn it_warns_that_a_first_tofu_init_would_offer_the_old_state() {
    let project = two_workspaces();
    move_to_new(&project);
    assert_has(&project.ok("init -migrate-state"), "run `tofu init -reconfigure`");
    std::fs::remove_file(project.path("terraform.tfstate")).unwrap();
    std::fs::remove_file(project.path(DEV)).unwrap();
    assert!(!project.ok("init").contains("tofu init"));
}

#[test]
fn a_refusal_names_the_workspace_whose_lock_is_left() {
    let home = Project::empty();
    let project = Kind::Example.set_up(&home).initialised(GREETING);
    fill_two_workspaces(&project);
    project.ok("workspace select dev");
    let mut asking = project.start_until("apply -var word=other", "Enter a value: ");
    asking.kill().unwrap();
    asking.wait().unwrap();
    project.ok("workspace select default");
    move_to_new(&project);
    project.fails("init -migrate-state", "`TF_WORKSPACE=dev yuba force-unlock ");
}
