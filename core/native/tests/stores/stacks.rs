//! Stacks and `terraform_remote_state`, through each store.

use std::process::Command;

use serde_json::json;

use crate::kind::{Kind, Store, backend_block};
use crate::project::{GREETING, Project, Ran, assert_has};
use crate::servers::HttpServer;

fn arguments_of(store: &Store) -> String {
    let lines: Vec<_> = store.block.lines().collect();
    lines[2..lines.len() - 2].join("\n")
}

/// A folder in the store's environment that is no unit itself.
fn stack_folder(store: &Store) -> Project {
    let project = store.project("");
    ["main.tf", "backend.tf"].iter().for_each(|name| std::fs::remove_file(project.path(name)).unwrap());
    project
}

fn read_through(kind: Kind, name: &str) {
    let home = Project::empty();
    let store = kind.set_up(&home);
    let project = stack_folder(&store);
    project.write("up/main.tf", store.block.clone() + GREETING);
    let reader = format!(
        "data \"terraform_remote_state\" \"up\" {{\nbackend = {name:?}\nconfig = {{\n{}\n}}\n}}\n{}",
        arguments_of(&store),
        "output \"heard\" { value = data.terraform_remote_state.up.outputs.word }"
    );
    project.write("down/main.tf", reader);
    project.fails("-chdir=down plan", "Remote state not found");
    project.ok("stack plan -out=change");
    assert_has(&project.ok("stack apply change"), "heard = \"hello\"");
    project.ok("-chdir=up apply -auto-approve -var word=alone");
    project.ok("-chdir=down apply -auto-approve");
    assert_eq!(project.ok("-chdir=down output -raw heard"), "alone");
    project.ok("stack destroy -auto-approve");
    assert_eq!(project.ok("-chdir=up state list"), "");
}

#[test]
fn a_remote_state_finds_its_sibling_in_http() {
    read_through(Kind::Http, "http");
}

#[test]
fn a_remote_state_finds_its_sibling_in_s3() {
    read_through(Kind::S3, "s3");
}

#[test]
fn a_remote_state_finds_its_sibling_in_pg() {
    read_through(Kind::Pg, "pg");
}

#[test]
fn a_remote_state_finds_its_sibling_in_the_example() {
    read_through(Kind::Example, "folder");
}

#[test]
fn a_unit_has_its_own_record_and_lock() {
    let project = Project::empty();
    let server = HttpServer::start(&project);
    project.write("net/main.tf", backend_block("http", "") + GREETING);
    let flags = ["address", "lock_address", "unlock_address"]
        .map(|name| format!("-backend-config={name}={}", server.url("/net")));
    project.ok(&format!("-chdir=net init {}", flags.join(" ")));
    server.contents().locks.insert("/net".into(), json!({"ID": "left"}));
    project.fails("stack apply -auto-approve", "The state is locked");
    project.ok("force-unlock -force -unit=net left");
    project.ok("stack apply -auto-approve");
    assert!(server.contents().states.contains_key("/net"));

    project.write("net/main.tf", server.block("/moved") + GREETING);
    project.fails("stack plan", "`yuba -chdir=net init -migrate-state`");
    project.ok("-chdir=net init -migrate-state");
    project.ok("stack plan -detailed-exitcode");
}

#[test]
fn units_share_no_record_through_an_absolute_data_folder() {
    let data = Project::empty();
    let project = Project::empty().with("TF_DATA_DIR", data.path("").to_str().unwrap());
    for unit in ["a", "b"] {
        project
            .write(&format!("{unit}/main.tf"), backend_block("local", &format!("path = \"{unit}.state\"")) + GREETING);
    }
    project.ok("stack apply -auto-approve");
    project.ok("stack plan -detailed-exitcode");
}

fn terragrunt(project: &Project, engine: &str, line: &str) -> Ran {
    let (yuba, mut command) = (project.command(""), Command::new("terragrunt"));
    command.env_clear().envs(yuba.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.env("HOME", project.path("tmp")).env("TG_TF_PATH", engine).env("CHECKPOINT_DISABLE", "1");
    command.args(["run", "--working-dir", "./net", "--non-interactive", "--no-color", "--"]).args(line.split(' '));
    command.current_dir(project.path("")).output().expect("`terragrunt` is not on PATH").into()
}

#[test]
fn terragrunts_remote_state_is_shared_with_terragrunt_on_either_engine() {
    const YUBA: &str = env!("CARGO_BIN_EXE_yuba");
    let home = Project::empty();
    let store = Kind::S3.set_up(&home);
    let project = stack_folder(&store);
    let own = "skip_bucket_versioning = true\ns3_bucket_tags = { team = \"a\" }";
    let settings = format!("remote_state {{\nbackend = \"s3\"\nconfig = {{\n{}\n{own}\n}}\n}}\n", arguments_of(&store));
    project.write("net/terragrunt.hcl", &settings);
    project.write("net/main.tf", backend_block("s3", "") + GREETING);

    project.ok("stack apply -auto-approve");
    terragrunt(&project, YUBA, "plan -detailed-exitcode").exits(0);
    terragrunt(&project, "tofu", "apply -auto-approve -var word=tofu").exits(0);
    terragrunt(&project, YUBA, "plan -detailed-exitcode -var word=tofu").exits(0);
    project.ok("stack plan -detailed-exitcode -var word=tofu");

    project.write("net/terragrunt.hcl", settings.replace("project/state", "moved/state"));
    project.fails("stack plan", "terragrunt run --working-dir ./net -- init -migrate-state");
    terragrunt(&project, YUBA, "init -migrate-state").exits(0);
    project.ok("stack plan -detailed-exitcode -var word=tofu");
}
