//! The record of `ignore_drift` in saved plans and state commands.

use serde_json::Value;

use crate::project::{Project, assert_has};

const PLAIN: &str = "resource \"terraform_data\" \"a\" {\n  input = { size = 2, note = null }\n}\n";

fn watched(text: &str) -> String {
    text.replace("\n}", "\n  lifecycle { ignore_drift = [input.size] }\n}")
}

fn recorded(project: &Project) -> Value {
    let state = project.json("state pull");
    state["resources"][0]["instances"][0]["ignore_drift"]["paths"][0]["configured"]["value"].clone()
}

#[test]
fn a_saved_plan_that_only_records_is_applied_and_state_commands_keep_the_record() {
    let project = Project::applied(PLAIN);
    project.write("main.tf", watched(PLAIN));
    project.ok("plan -detailed-exitcode -out=record.plan");
    assert_eq!(recorded(&project), Value::Null);
    project.ok("apply record.plan");
    project.ok("state mv terraform_data.a terraform_data.b");
    assert_eq!(recorded(&project), 2);

    project.write("main.tf", watched(PLAIN).replace("\"a\"", "\"b\"").replace('2', "3"));
    let mut state = project.json("state pull");
    state["resources"][0]["instances"][0]["status"] = "tainted".into();
    project.write("terraform.tfstate", state.to_string());
    assert_has(&project.ok("apply -auto-approve"), "is tainted");
    assert_eq!(recorded(&project), 3);
}

#[test]
fn validate_checks_the_paths_and_the_proposal() {
    let project = Project::new(&watched(PLAIN));
    project.ok("validate");
    project.fails("validate -proposals=none", "Add `ignore-drift` to `-proposals`");
    project.write("main.tf", watched(PLAIN).replace("input.size", "inptu"));
    project.fails("validate", "Did you mean `input`?");
}
