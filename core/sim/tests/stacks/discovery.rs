//! Which folders are units.

use futures::executor::block_on;
use yuba_engine::{Argument, Inputs, PlanOptions, stack};

use crate::project::*;

const EMPTY: &str = "output \"x\" { value = 1 }";

#[test]
fn a_lone_root_module_is_a_stack_of_one() {
    let project =
        Project::new(&[("main.tf", "module \"m\" { source = \"./modules/m\" }"), ("modules/m/main.tf", EMPTY)]);
    assert_eq!(paths(&project.plan()), ["."]);
}

#[test]
fn modules_sources_and_hidden_folders_are_not_units() {
    let project = Project::new(&[
        ("a-module/main.tf", "variable \"required\" {}"),
        ("plain/main.tf", "module \"m\" {\n source = \"../a-module\"\n required = 1\n}"),
        ("plain/.terraform/modules/x/main.tf", EMPTY),
        ("catalog/app/main.tf", EMPTY),
        ("terragrunt.hcl", "inputs = { shared = 1 }"),
        (
            "live/terragrunt.hcl",
            "include { path = find_in_parent_folders() }\nterraform { source = \"../catalog//app\" }",
        ),
    ]);
    assert_eq!(paths(&project.plan()), ["live", "plain"]);
}

#[test]
fn spare_modules_beside_a_called_one_are_not_units_unless_they_keep_state() {
    let project = Project::new(&[
        ("main.tf", "module \"kit\" { source = \"./terraform-aws-kit/modules/used\" }"),
        ("terraform-aws-kit/main.tf", EMPTY),
        ("terraform-aws-kit/modules/used/main.tf", EMPTY),
        ("terraform-aws-kit/modules/spare/main.tf", EMPTY),
        ("terraform-aws-kit/live/main.tf", "terraform {\n backend \"local\" { path = \"live.tfstate\" }\n}"),
        ("other/main.tf", EMPTY),
    ]);
    assert_eq!(paths(&project.plan()), [".", "other", "terraform-aws-kit/live"]);
}

#[test]
fn a_dependency_outside_the_folder_gives_its_stored_outputs() {
    let project = Project::three_tier();
    let from_db = || {
        let mut context = project.0.context();
        context.base.folder = yuba_lang::Folder::new(context.base.folder.files.clone(), "/db");
        block_on(stack::plan(&context, &Inputs::default(), &PlanOptions::default()))
    };
    assert_eq!(only_error(from_db().all_diagnostics()).summary, "Dependency not applied");
    project.converge();
    let plan = from_db();
    assert!(!plan.errored() && !plan.has_changes());
    assert_eq!(plan.units[0].links[0].unit, "../net");
}

#[test]
fn a_var_goes_to_the_units_that_declare_it() {
    let project =
        Project::new(&[("a/main.tf", "variable \"size\" {}\noutput \"x\" { value = var.size }"), ("b/main.tf", EMPTY)]);
    let with = |assignment: &str| {
        let inputs = Inputs { arguments: vec![Argument::Variable(assignment.into())], ..Inputs::default() };
        block_on(stack::plan(&project.0.context(), &inputs, &PlanOptions::default()))
    };
    assert!(!with("size=3").errored());
    assert_eq!(planned_output(&with("size=3"), "a", "x"), "3");
    assert_eq!(with("sise=3").diagnostics[0].help, "Did you mean `size`?");
}
