//! `init`, `validate`, `plan`, `apply` and `destroy`.

use serde_json::Value;

use crate::project::{GREETING, Project, actions, assert_has};

const PAIR: &str = r#"
resource "terraform_data" "a" {}
resource "terraform_data" "b" { input = terraform_data.a.id }
resource "terraform_data" "c" {}
"#;

#[test]
fn a_whole_life() {
    let project = Project::new(GREETING);
    project.ok("init");
    assert_has(&project.ok("validate"), "valid");
    assert_has(&project.run("plan -detailed-exitcode").exits(2).stdout, "1 to add, 0 to change, 0 to destroy");
    let applied = project.ok("apply -auto-approve");
    for part in ["terraform_data.a: Creating...", "complete after 0s", "1 added", "word = \"hello\""] {
        assert_has(&applied, part);
    }
    assert_has(&project.run("plan -detailed-exitcode").exits(0).stdout, "No changes");
    assert_has(&project.ok("destroy -auto-approve"), "1 destroyed");
    assert_eq!(project.ok("state list"), "");
}

#[test]
fn only_yes_approves() {
    let project = Project::new(GREETING);
    for answer in ["", "y\n", "no\n", "YES\n"] {
        assert_has(&project.answering("apply", answer).exits(1).stderr, "nothing was changed");
    }
    assert_has(&project.answering("apply -input=false", "yes\n").exits(1).stderr, "-auto-approve");
    assert_has(&project.answering("apply -json", "yes\n").exits(1).stdout, "-auto-approve");
    assert_eq!(project.names(""), ["main.tf"]);
    project.answering("apply", "yes\r\n").exits(0);
    assert!(!project.ok("apply").contains("Enter a value"));
    project.answering("destroy", "no\n").exits(1);
    assert_eq!(project.ok("state list"), "terraform_data.a\n");
}

#[test]
fn a_missing_variable_is_asked_for() {
    let project = Project::new("variable \"n\" { type = number }\noutput \"double\" { value = 2 * var.n }\n");
    assert_has(&project.answering("plan -input=false", "4\n").exits(1).stderr, "main.tf:1");
    project.fails("plan", "main.tf:1");
    project.answering("apply", "21\nyes\n").exits(0);
    assert_eq!(project.ok("output double"), "42\n");
}

#[test]
fn a_saved_plan_is_applied_as_it_was_made_and_only_once() {
    let project = Project::new(GREETING);
    project.ok("plan -var word=saved -out=p");
    project.write("main.tf", "this is not a configuration");
    assert_has(&project.ok("show p"), "\"saved\"");
    project.fails("apply -destroy p", "plan -destroy");
    project.ok("apply p");
    project.write("main.tf", GREETING);
    assert_eq!(project.ok("output -raw word"), "saved");
    let state = project.read("terraform.tfstate");
    project.run("apply p").exits(1);
    assert_eq!(project.read("terraform.tfstate"), state);
}

#[test]
fn what_is_no_plan_is_refused() {
    let project = Project::applied(GREETING);
    project.ok("plan -out=p");
    let plan = std::fs::read(project.path("p")).unwrap();
    project.write("cut", &plan[..plan.len() / 2]);
    project.write("zip", b"PK\x03\x04");
    project.fails("apply cut", "damaged");
    project.fails("apply zip", "OpenTofu's saved plans");
    project.fails("apply terraform.tfstate", "not a saved plan");
    project.fails("apply .", "-chdir");
    project.fails("stack apply p", "yuba apply");
}

#[test]
fn targets_exclusions_and_replacements() {
    let project = Project::new(PAIR);
    let both = ["terraform_data.a create", "terraform_data.b create"];
    assert_eq!(actions(&project.plan("-target=terraform_data.b")), both);
    assert_eq!(actions(&project.plan("-exclude terraform_data.a")), ["terraform_data.c create"]);
    project.write("list", "\u{feff}# the second\r\n\r\n  terraform_data.b\r\n");
    assert_eq!(actions(&project.plan("-target-file=list")), both);
    assert_eq!(actions(&project.plan("-exclude-file=list")), ["terraform_data.a create", "terraform_data.c create"]);
    project.write("list", "terraform_data.a\noops\n");
    project.fails("plan -target-file=list", "list:2");
    project.ok("apply -auto-approve -parallelism=1");
    assert_eq!(actions(&project.plan("-replace=terraform_data.c")), ["terraform_data.c delete,create"]);
    assert_eq!(actions(&project.plan("-destroy -target=terraform_data.b")), ["terraform_data.b delete"]);
}

#[test]
fn json_is_one_message_a_line() {
    let project = Project::new(GREETING);
    let kinds = |stdout: &str| -> Vec<String> {
        stdout
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap()["type"].as_str().unwrap().into())
            .collect()
    };
    assert_eq!(
        kinds(&project.ok("apply -json -auto-approve")).join(" "),
        "version planned_change change_summary outputs apply_start apply_complete change_summary outputs"
    );
    project.write("main.tf", "output \"a\" { value = }");
    let failed = project.run("plan -json").exits(1);
    assert_eq!((kinds(&failed.stdout).join(" ").as_str(), failed.stderr.as_str()), ("version diagnostic", ""));
}

#[test]
fn validate_counts_errors() {
    let project = Project::new("output \"a\" { value = var.nope }\noutput \"b\" { value = local.nope }\n");
    let verdict: Value = serde_json::from_str(&project.run("validate -json").exits(1).stdout).unwrap();
    assert_eq!((&verdict["valid"], &verdict["error_count"]), (&false.into(), &2.into()));
    project.fails("validate", "main.tf:2");
}

#[test]
fn an_empty_folder_is_destroyed_only_on_request() {
    let project = Project::applied(GREETING);
    std::fs::remove_file(project.path("main.tf")).unwrap();
    project.fails("apply -auto-approve", "No configuration files");
    assert_eq!(project.ok("output -raw word"), "hello");
    assert_has(&project.ok("destroy -auto-approve"), "1 destroyed");
}

#[test]
fn what_cannot_run_is_named() {
    let project = Project::new("terraform {\n  backend \"gcs\" { bucket = \"b\" }\n}\n");
    project.fails("init", "yuba-store-gcs");
    project.fails("plan", "yuba-store-gcs");
    project.ok("init -backend=false");
    project.ok("validate");
    let project = Project::new("resource \"absent_thing\" \"a\" {}");
    project.fails("init -plugin-dir=plugins", "hashicorp/absent");
    project.fails("plan", "hashicorp/absent");
    assert_has(&project.read(".terraform/plugin_path"), "\"plugins\"");
    Project::new(GREETING).with("TF_ENCRYPTION", "x").fails("plan", "TF_ENCRYPTION");
}

#[test]
fn an_import_is_reported_by_apply_and_not_by_plan() {
    let project =
        Project::new("resource \"terraform_data\" \"a\" {}\nimport {\n  to = terraform_data.a\n  id = \"x\"\n}\n");
    assert!(!project.ok("plan").contains("Import complete"));
    assert!(project.ok("apply -auto-approve").contains("Resources: 1 imported, 0 added"));
}

#[test]
fn validate_reads_the_variable_files() {
    let project = Project::new("variable \"n\" {}\n");
    project.write("terraform.tfvars", b"n = \"\xe9\"\n");
    assert!(project.run("validate").stderr.contains("not UTF-8"));
}
