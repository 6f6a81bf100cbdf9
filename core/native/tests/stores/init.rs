//! What `init` records, and what counts as a changed backend.

use std::os::unix::fs::PermissionsExt;

use crate::kind::{Kind, backend_block, tofu};
use crate::mirror::isolated;
use crate::project::{GREETING, Project, assert_has};
use crate::servers::HttpServer;

const CHANGED: &str = "The backend has changed";
const RECORD: &str = ".terraform/yuba-backend.json";

fn with_backend(kind: &str, arguments: &str) -> Project {
    let project = isolated(GREETING);
    project.write("backend.tf", backend_block(kind, arguments));
    project
}

#[test]
fn a_changed_backend_stops_every_command_even_without_init() {
    let project = with_backend("local", "path = \"a.tfstate\"");
    project.ok("apply -auto-approve");
    project.write("backend.tf", backend_block("local", "path = \"b.tfstate\""));
    for line in ["init", "plan", "apply -auto-approve", "output", "show", "state pull", "workspace list", "stack plan"]
    {
        project.fails(line, CHANGED);
    }
    project.fails("state push a.tfstate", "The state was in a.tfstate, and the backend now means b.tfstate");
    project.ok("validate");
    project.ok("init -backend=false");
    project.fails("init -reconfigure -migrate-state", "cannot be used with");
    project.ok("init -reconfigure");
    project.run("plan -detailed-exitcode").exits(2);
}

#[test]
fn adding_or_removing_a_block_matters_only_when_it_leaves_a_state_behind() {
    let project = isolated(GREETING);
    project.ok("init");
    project.write("backend.tf", backend_block("local", "path = \"a.tfstate\""));
    project.ok("apply -auto-approve");
    project.write("backend.tf", "");
    project.fails("plan", CHANGED);

    let project = Project::applied(GREETING);
    project.write("backend.tf", backend_block("local", ""));
    project.ok("plan -detailed-exitcode");
    project.write("backend.tf", backend_block("local", "path = \"a.tfstate\""));
    project.fails("plan", CHANGED);
}

#[test]
fn moving_only_the_other_workspaces_is_a_change() {
    let project = with_backend("local", "");
    project.ok("init");
    project.write("backend.tf", backend_block("local", "workspace_dir = \"spaces\""));
    project.fails("plan", "spaces/NAME");
}

#[test]
fn a_variable_that_moves_the_state_is_a_change() {
    let project = with_backend("local", "path = \"${var.word}.tfstate\"");
    project.ok("apply -auto-approve");
    project.fails("plan -var word=other", CHANGED);
    project.ok("plan -detailed-exitcode");
}

#[test]
fn an_edit_of_the_block_outranks_what_was_given_before() {
    let project = with_backend("local", "");
    project.ok("init -backend-config=path=a.tfstate");
    assert_has(&project.ok("init"), "State: a.tfstate");
    project.write("backend.tf", backend_block("local", "path = \"b.tfstate\""));
    project.fails("plan", CHANGED);
}

#[test]
fn typed_arguments_and_rotated_credentials() {
    let project = with_backend("http", "");
    let server = HttpServer::start(&project);
    let header = |name: &str| server.contents().requests.last().unwrap().headers[name].clone();
    let address = server.url("/state");
    project.write(
        "http.hcl",
        format!("\u{feff}address = {address:?}\r\nretry_max = 0\r\nheaders = {{ Token = \"one\" }}\r\n"),
    );
    project.ok("init -backend-config=http.hcl");
    project.ok("apply -auto-approve");
    assert_eq!(header("token"), "one");
    project.ok("init -backend-config=http.hcl '-backend-config=headers={Token=\"two\"}'");
    project.ok("plan -detailed-exitcode");
    assert_eq!(header("token"), "two");
    assert_eq!(project.path(RECORD).metadata().unwrap().permissions().mode() & 0o777, 0o600);

    project.write("bad.hcl", "password = hunter2-secret\n");
    let error = project.run("init -backend-config=bad.hcl").exits(1).stderr;
    assert!(error.contains("bad.hcl") && !error.contains("hunter2"), "{error}");
    project.ok("plan -detailed-exitcode");
}

#[test]
fn a_record_without_a_version_opens_and_a_later_one_is_refused() {
    let project = with_backend("local", "");
    project.write(RECORD, r#"{"backend": {"type": "local", "config": {"path": "old.tfstate"}}}"#);
    project.ok("apply -auto-approve");
    assert_eq!(project.ok("output -raw -state=old.tfstate word"), "hello");
    project.write(RECORD, r#"{"version": 99}"#);
    project.fails("plan", "a format that this Yuba does not know");
    project.ok("init -reconfigure -backend-config=path=old.tfstate");
    project.ok("plan -detailed-exitcode");
}

#[test]
fn a_simulation_leaves_the_real_record_alone() {
    let project = with_backend("local", "");
    project.ok("init -backend-config=path=real.tfstate");
    let record = project.read(RECORD);
    project.ok("apply -simulate -auto-approve");
    project.ok("init -simulate");
    project.fails("init -simulate -backend-config=path=other.tfstate", CHANGED);
    assert_has(&project.ok("init -simulate -migrate-state -backend-config=path=other.tfstate"), "Copied");
    project.ok("plan -simulate -detailed-exitcode");
    assert_eq!(project.read(RECORD), record);
    assert!(!project.path("other.tfstate").exists());
}

#[test]
fn the_tool_that_ran_init_last_decides() {
    let project = with_backend("local", "path = \"placeholder\"");
    tofu(&project, "init -backend-config=path=a.tfstate").exits(0);
    tofu(&project, "apply -auto-approve").exits(0);
    project.ok("plan -detailed-exitcode");

    let migrated = project.run("init -migrate-state -backend-config=path=b.tfstate").exits(0);
    assert_has(&migrated.stdout, "OpenTofu still has the earlier backend");
    project.ok("apply -auto-approve -var word=b");
    assert_eq!(project.ok("output -raw -state=b.tfstate word"), "b");

    tofu(&project, "init -reconfigure -backend-config=path=c.tfstate").exits(0);
    tofu(&project, "apply -auto-approve -var word=c").exits(0);
    assert_eq!(project.ok("output -raw word"), "c");
}

#[test]
fn tofus_first_init_cannot_know_what_it_leaves_behind() {
    let project = with_backend("local", "path = \"a.tfstate\"");
    project.ok("apply -auto-approve");
    project.write("backend.tf", backend_block("local", ""));
    tofu(&project, "init -backend-config=path=b.tfstate").exits(0);
    project.fails("plan", "The state was in a.tfstate, and the backend now means b.tfstate");
    project.ok("init -migrate-state");
    tofu(&project, "plan -detailed-exitcode").exits(0);

    project.write("backend.tf", "");
    tofu(&project, "init -force-copy").exits(0);
    project.ok("plan -detailed-exitcode");
}

#[test]
fn an_argument_removed_since_tofus_init_is_a_change() {
    let project = with_backend("local", "path = \"a.tfstate\"");
    tofu(&project, "init").exits(0);
    project.write("backend.tf", backend_block("local", ""));
    project.fails("plan", CHANGED);
}

#[test]
fn objects_come_from_tofus_record_and_from_the_command_line() {
    let home = Project::empty();
    let store = Kind::S3.set_up(&home);
    let endpoints = store.block.lines().find(|line| line.contains("endpoints")).unwrap().trim();
    let [theirs, ours] = [(); 2].map(|()| store.project(GREETING));
    theirs.write("backend.tf", store.block.replace("project/state", "placeholder"));
    ours.write("backend.tf", store.block.replace(endpoints, "").replace("use_lockfile = true", ""));

    tofu(&theirs, "init -backend-config=key=project/state").exits(0);
    theirs.ok("apply -auto-approve");
    tofu(&theirs, "plan -detailed-exitcode").exits(0);
    ours.ok(&format!("init '-backend-config={}' -backend-config=use_lockfile=true", endpoints.replacen(" = ", "=", 1)));
    ours.ok("plan -detailed-exitcode");
}
