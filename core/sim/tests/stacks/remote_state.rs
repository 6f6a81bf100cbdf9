//! Units linked by `terraform_remote_state`.

use yuba_engine::stack::Receiver;

use crate::project::*;

const NET: &str = r#"
resource "terraform_data" "network" { triggers_replace = "one" }
output "id" { value = terraform_data.network.id }
output "name" { value = "main" }
"#;

fn reader_of(unit: &str) -> String {
    format!(
        r#"data "terraform_remote_state" "up" {{
  backend = "local"
  config  = {{ path = "../{unit}/terraform.tfstate" }}
}}
resource "terraform_data" "server" {{
  input            = data.terraform_remote_state.up.outputs.name
  triggers_replace = data.terraform_remote_state.up.outputs.id
}}
output "id" {{ value = terraform_data.server.id }}
output "name" {{ value = data.terraform_remote_state.up.outputs.name }}
"#
    )
}

fn project() -> Project {
    Project::new(&[("app/main.tf", &reader_of("net")), ("net/main.tf", NET)])
}

#[test]
fn a_sibling_with_no_state_yet_is_planned_first() {
    let plan = project().plan();
    assert_eq!(paths(&plan), ["net", "app"]);
    assert_eq!(planned(&plan, "app", "terraform_data.server", "input"), "main".into());
    let id = planned(&plan, "app", "terraform_data.server", "triggers_replace");
    assert!(id.origin().is_from_outside());
    let links = &plan.unit("app").unwrap().links;
    assert_eq!(links.iter().map(|link| link.output.as_deref().unwrap()).collect::<Vec<_>>(), ["id", "name"]);
    assert!(
        matches!(&links[0].to, Some(Receiver::RemoteState(at)) if at.to_string() == "data.terraform_remote_state.up")
    );
}

#[test]
fn a_replacement_spreads_and_one_apply_converges() {
    let mut project = project();
    project.converge();
    let settled = project.plan();
    assert!(!settled.has_changes());
    assert_eq!(settled.unit("app").unwrap().links.len(), 2);

    project.write("net/main.tf", &NET.replace("one", "two"));
    let plan = project.plan();
    assert!(actions(&plan).contains(&"app terraform_data.server delete+create".into()));
    project.apply(&plan);
    assert!(!project.plan().has_changes());
}

#[test]
fn the_reader_is_destroyed_first() {
    let project = project();
    project.converge();
    let outcome = project.apply(&project.plan_destroy());
    assert_eq!(outcome.units.iter().map(|unit| unit.path.as_str()).collect::<Vec<_>>(), ["app", "net"]);
}

#[test]
fn a_long_chain_does_not_recurse() {
    let mut project = Project::new(&[("u300/main.tf", NET)]);
    (0..300).for_each(|index| project.write(&format!("u{index}/main.tf"), &reader_of(&format!("u{}", index + 1))));
    let plan = project.plan();
    assert_eq!(paths(&plan)[300], "u0");
    assert_eq!(planned_output(&plan, "u0", "name"), "main");
}

#[test]
fn a_cycle_is_reported_once_with_both_lines() {
    let error = Project::new(&[("a/main.tf", &reader_of("b")), ("b/main.tf", &reader_of("a"))]).error();
    assert_eq!((error.summary.as_str(), place(&error).as_str()), ("Cycle between units", "b/main.tf:1"));
    assert!(error.detail.contains("a → b → a"));
    assert_eq!(error.labels[0].0.to_string(), "a/main.tf:1");
}

#[test]
fn a_broken_sibling_blocks_its_reader_quietly() {
    let mut project = project();
    project.write("net/broken.tf", "output \"x\" { value = local.missing }");
    assert_eq!(place(&project.error()), "net/broken.tf:1");
    let plan = project.try_plan();
    let app = plan.unit("app").unwrap();
    assert!(app.plan.errored);
    assert_eq!(app.blocked_by.as_deref(), Some("net"));
}

#[test]
fn a_terragrunt_unit_can_be_read_too() {
    let mut project = Project::three_tier();
    let reader = reader_of("net").replace("../net/terraform.tfstate", "../state/net.tfstate");
    project.write("audit/main.tf", &reader.replace("outputs.name", "outputs.cidr"));
    assert_eq!(planned_output(&project.plan(), "audit", "name"), "10.0.0.0/16");
}
