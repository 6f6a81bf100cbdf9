//! Coupled attributes and deferral, as the command reports them.

use serde_json::json;

use crate::project::{Project, actions, assert_has};

const DATABASE: &str = r#"
variable "v" { default = "8.0" }
resource "aws_db_instance" "db" {
  engine            = "mysql"
  engine_version    = var.v
  instance_class    = "db.t3.micro"
  allocated_storage = 20
  username          = "shop"
}
resource "terraform_data" "job" { triggers_replace = aws_db_instance.db.engine_version_actual }
output "job" { value = terraform_data.job.id }
"#;

fn applied(main: &str, flags: &str) -> Project {
    let project = Project::new(main).with("YUBA_SIMULATE", "1");
    project.ok(&format!("apply -auto-approve {flags}"));
    project
}

#[test]
fn a_saved_plan_lists_what_is_deferred_and_applies_the_rest() {
    let project = applied(DATABASE, "");
    let (job, settled) = (project.ok("output job"), project.plan(""));
    assert!(settled.get("complete").is_none() && settled.get("deferred_changes").is_none());
    let pair = json!({
        "address": "aws_db_instance.db",
        "asked": ["engine_version"],
        "actual": ["engine_version_actual"],
        "differs_only_in_case": false,
        "note": "engine_version: asked for 8.0, got 8.0.44 (engine_version_actual)",
    });
    assert_eq!(settled["coupled_attributes"], json!([pair]));

    project.run("plan -var=v=8.4 -detailed-exitcode").exits(2);
    assert_has(&project.ok("plan -var=v=8.4 -json"), r#""type":"deferred_change""#);
    let plan = project.plan("-var=v=8.4");
    assert_eq!((actions(&plan).len(), &plan["complete"]), (1, &json!(false)));
    let deferred = &plan["deferred_changes"][0];
    assert_eq!(deferred["reason"], "resource_config_unknown");
    assert_eq!(deferred["resource_change"]["address"], "terraform_data.job");
    assert_eq!(deferred["resource_change"]["change"]["actions"], json!(["delete", "create"]));
    assert_has(&project.ok("show test.plan"), "terraform_data.job is deferred");

    let ran = project.run("apply test.plan").exits(0);
    assert_has(&(ran.stdout + &ran.stderr), "Another plan is needed");
    assert_eq!(project.ok("output job"), job);
    project.ok("apply -auto-approve -var=v=8.4");
    assert_ne!(project.ok("output job"), job);
}

#[test]
fn a_difference_in_letter_case_is_noted_unless_it_is_a_secret() {
    let text = |main: &str| {
        let project = applied(main, "-var=v=Beta");
        // Set from outside, the version that is asked for would follow the one that runs.
        let mut state = project.json("state pull");
        state["resources"][0]["instances"][0]["attributes"]["engine_version_actual"] = "beta".into();
        project.write(".yuba/states/local/terraform.tfstate", state.to_string());
        project.ok("plan -var=v=Beta -refresh=false")
    };
    assert_has(&text(DATABASE), "asked for Beta, got beta (engine_version_actual); they differ only in letter case");
    assert!(!text(&DATABASE.replace("= var.v", "= sensitive(var.v)")).contains("letter case"));
}

#[test]
fn the_pairs_of_a_provider_are_listed() {
    let project = Project::empty();
    let listing = project.ok("-simulate provider coupled aws");
    let words = listing.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_has(&words, "aws_db_instance engine_version -> engine_version_actual aws_");
    assert_has(&project.ok("-simulate provider coupled null"), "has no coupled attributes");
}
