//! Real Terragrunt on examples/three-tier: beside `yuba stack`, and with Yuba as its engine.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::project::{Project, Ran, assert_has};

const YUBA: &str = env!("CARGO_BIN_EXE_yuba");

fn three_tier() -> Project {
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/three-tier");
    let project = Project::empty();
    let files = ["net", "db", "app"].map(|unit| [format!("{unit}/main.tf"), format!("{unit}/terragrunt.hcl")]);
    for file in files.into_iter().flatten().chain(["root.hcl".into()]) {
        project.write(&file, fs::read(example.join(&file)).unwrap());
    }
    project
}

/// `terragrunt run --all -- LINE`, in the project's environment.
fn terragrunt(project: &Project, engine: &str, line: &str) -> Ran {
    let (yuba, home) = (project.command(""), tempfile::tempdir().unwrap());
    let mut command = Command::new("terragrunt");
    command.env_clear().envs(yuba.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", home.path());
    command.env("TG_TF_PATH", engine).env("CHECKPOINT_DISABLE", "1").current_dir(project.path(""));
    command.args(["run", "--all", "--non-interactive", "--no-color", "--"]).args(line.split(' '));
    command.output().expect("`terragrunt` is not on PATH. Run these tests with `./dev test`").into()
}

#[test]
fn terragrunt_and_yuba_take_turns_on_the_same_statefiles() {
    let project = three_tier();
    terragrunt(&project, "tofu", "apply").exits(0);
    project.run("stack plan -detailed-exitcode").exits(0);

    let project = project.with("CIDR", "10.9.0.0/16");
    assert_eq!(terragrunt(&project, "tofu", "plan").exits(0).stdout.matches("must be replaced").count(), 1);
    let stale = project.ok("stack plan -upstream=stale -out=stale");
    assert_has(&stale, "1 to add, 0 to change, 1 to destroy, in 1 of 3 units");
    assert_has(&stale, "For comparison only");
    assert_eq!(project.json("show -json stale")["upstream"], "stale");
    project.fails("stack apply stale", "Cannot apply a comparison");

    assert_has(&project.ok("stack apply -auto-approve"), "3 added, 0 changed, 3 destroyed");
    let after = terragrunt(&project, "tofu", "plan -detailed-exitcode").exits(0);
    assert_eq!(after.stdout.matches("No changes.").count(), 3);
}

#[test]
fn terragrunt_runs_yuba_as_its_engine() {
    let project = three_tier();
    assert_has(&terragrunt(&project, YUBA, "plan").exits(0).stdout, "MOCK-net");
    terragrunt(&project, YUBA, "apply").exits(0);
    let id = project.json("output -json -state=state/db.tfstate")["id"]["value"].take();
    assert_has(&project.read("state/app.tfstate"), &format!("postgres://{}/app", id.as_str().unwrap()));
    terragrunt(&project, YUBA, "plan -detailed-exitcode").exits(0);
    project.run("stack plan -detailed-exitcode").exits(0);

    terragrunt(&project, YUBA, "destroy").exits(0);
    for unit in ["net", "db", "app"] {
        assert_eq!(project.ok(&format!("state list -state=state/{unit}.tfstate")), "");
    }
}
