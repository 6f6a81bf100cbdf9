//! An approved plan is an upper bound, saved or not.

use futures::executor::block_on;
use yuba_engine::stack::{self, Fate, StackContext, StackOutcome, StackPlan};
use yuba_engine::{Action, Inputs, PlanOptions};

use crate::project::*;

const DOWN: &str = "dependency \"up\" { config_path = \"../up\" }\ninputs = { v = dependency.up.outputs.v }";

/// Its output is unknown whenever the resource is replaced, and always turns out the same.
const UP: &str = r#"
resource "terraform_data" "up" {
  input            = "same"
  triggers_replace = 1
}
output "v" { value = terraform_data.up.output }"#;

fn two_units(down: &str) -> Project {
    let down = format!("variable \"v\" {{ type = string }}\n{down}");
    Project::new(&[("up/main.tf", UP), ("down/terragrunt.hcl", DOWN), ("down/main.tf", &down)])
}

fn fates(outcome: &StackOutcome) -> Vec<Fate> {
    outcome.units.iter().map(|unit| unit.fate).collect()
}

fn saved_and_read(project: &Project, plan: &StackPlan) -> StackPlan {
    StackPlan::from_bytes(&plan.to_bytes().unwrap(), "saved", &project.0.context()).unwrap()
}

#[test]
fn an_input_that_turns_out_unchanged_destroys_nothing() {
    let mut project = two_units(
        "resource \"terraform_data\" \"d\" { triggers_replace = var.v }\noutput \"id\" { value = terraform_data.d.id }",
    );
    let id = output(&project.converge(), "down", "id");
    project.write("up/main.tf", &UP.replace("= 1", "= 2"));
    let plan = project.plan();
    assert_eq!(actions(&plan)[1], "down terraform_data.d delete+create");
    let outcome = project.apply(&plan);
    assert_eq!(outcome.units[1].replanned.as_ref().unwrap().changes[0].action, Action::NoOp);
    assert_eq!(output(&outcome, "down", "id"), id);
}

fn reading_a_note(expression: &str) -> Project {
    let mut project = two_units(&format!(
        "resource \"terraform_data\" \"d\" {{ input = var.v }}
         resource \"terraform_data\" \"note\" {{ triggers_replace = {expression} }}"
    ));
    project.write("down/note", "first");
    project
}

#[test]
fn a_new_action_stops_the_run_before_the_unit_changes() {
    let mut project = reading_a_note("file(\"note\")");
    project.converge();
    project.write("up/main.tf", &UP.replace("same", "other"));
    let plan = project.plan();
    let before = project.0.statefiles();
    project.write("down/note", "second");

    let outcome = project.try_apply(&plan);
    assert_eq!(fates(&outcome), [Fate::Done, Fate::Refused]);
    assert!(
        outcome.units[1].diagnostics[0]
            .detail
            .contains("terraform_data.note: approved no change, now delete then create")
    );
    assert_eq!(outcome.diagnostics[0].detail, "Done: up. Refused: down.");
    let place = &plan.units[1].place;
    assert_eq!(project.0.statefiles()[place], before[place]);
    project.converge();
}

#[test]
fn a_known_value_that_differs_is_shown_unless_it_is_sensitive() {
    for (expression, line) in [
        ("file(\"note\")", "terraform_data.note.triggers_replace: approved \"first\", now \"second\""),
        ("sensitive(file(\"note\"))", "terraform_data.note.triggers_replace: a sensitive value differs"),
    ] {
        let mut project = reading_a_note(expression);
        let plan = project.plan();
        project.write("down/note", "second");
        let error = only_error(project.try_apply(&plan).units.remove(1).diagnostics);
        assert_eq!(error.detail.lines().skip(1).map(str::trim).collect::<Vec<_>>(), [line]);
    }
}

#[test]
fn a_real_input_is_validated_and_later_units_are_not_started() {
    let mut project = Project::three_tier();
    let validated =
        "variable \"network_id\" {\n validation {\n condition = var.network_id == \"\"\n error_message = \"No.\"\n}\n}";
    let db = project.0.files["db/main.tf"].replace("variable \"network_id\" { type = string }", validated);
    project.write("db/main.tf", &db);
    let outcome = project.try_apply(&project.plan());
    assert_eq!(outcome.diagnostics[0].detail, "Done: net. Refused: db. Not started: app.");
    assert_eq!(project.0.statefiles().len(), 1);
}

#[test]
fn a_failure_during_apply_says_which_units_are_done() {
    let failing = "resource \"terraform_data\" \"d\" {\n lifecycle {\n postcondition {
        condition = self.id == var.v\n error_message = \"No.\"\n}\n}\n}";
    let project = two_units(failing);
    let outcome = project.try_apply(&project.plan());
    assert_eq!(outcome.diagnostics[0].detail, "Done: up. Failed: down.");
}

#[test]
fn a_saved_plan_applies_as_it_was_written() {
    let mut project = two_units("output \"v\" { value = var.v }");
    project.write(
        "down/terragrunt.hcl",
        &DOWN.replace("dependency.up.outputs.v", "\"${dependency.up.outputs.v}-${get_env(\"TAG\")}\""),
    );
    project.set_env("TAG", "planned");
    let plan = project.plan();
    project.0.environment.clear();
    project.write("down/terragrunt.hcl", "inputs = { v = \"edited\" }");
    project.write("down/main.tf", "broken {");
    assert_eq!(output(&project.apply(&saved_and_read(&project, &plan)), "down", "v"), "same-planned".into());
}

#[test]
fn an_ephemeral_input_stays_out_of_a_saved_plan() {
    let mut project = two_units("variable \"secret\" { ephemeral = true }");
    project.write("down/terragrunt.hcl", &DOWN.replace(".v }", ".v, secret = \"written-${get_env(\"SECRET\")}\" }"));
    project.set_env("SECRET", "hunter2");
    let plan = project.plan();
    let text = String::from_utf8_lossy(&plan.to_bytes().unwrap()).into_owned();
    assert!(!text.contains("hunter2") && !text.contains("written-"));
    project.apply(&saved_and_read(&project, &plan));
}

#[test]
fn a_stale_unit_is_noticed_before_any_unit_changes() {
    let mut project = Project::new(&[("a/main.tf", UP), ("b/main.tf", UP)]);
    let plan = project.plan();
    project.0.files.remove("a/main.tf");
    project.converge();
    let outcome = project.try_apply(&plan);
    assert_eq!(only_error(outcome.all_diagnostics()).summary, "The plan is stale");
    assert_eq!(project.0.statefiles().len(), 1);
}

#[test]
fn a_locked_statefile_stops_the_run_and_other_locks_are_given_back() {
    let project = Project::three_tier();
    // A sandbox's own stores record no locks, since it is their only runner.
    let context = StackContext::new(project.0.context().base, std::rc::Rc::new(yuba_sim::MemoryStores::default()));
    let inputs = Inputs::default();
    block_on(async {
        let plan = stack::plan(&context, &inputs, &PlanOptions::default()).await;
        let db = stack::find(&context, &inputs).0.remove(1);
        let store = context.stores.open(&db.store.0, &db.store.1).await.unwrap();
        let lock = store.lock("default", "test").await.unwrap();
        assert_eq!(fates(&stack::apply(&context, &plan, &inputs).await), [Fate::Done, Fate::Refused, Fate::NotStarted]);
        store.unlock("default", &lock).await.unwrap();
        let rest = stack::plan(&context, &inputs, &PlanOptions::default()).await;
        assert!(stack::apply(&context, &rest, &inputs).await.succeeded());
    });
}

#[test]
fn a_damaged_or_foreign_saved_plan_is_refused() {
    let project = Project::three_tier();
    let bytes = project.plan().to_bytes().unwrap();
    let cause =
        |bytes: &[u8]| StackPlan::from_bytes(bytes, "it", &project.0.context()).err().unwrap()[0].detail.clone();
    assert_eq!(cause(&bytes[..bytes.len() / 2]), "it is cut off or damaged.");
    assert_eq!(cause(b"yuba stack plan 99\n"), "it is in a format that this Yuba does not know.");
    assert_eq!(cause(b"PK"), "it is not a stack plan that Yuba saved.");
}
