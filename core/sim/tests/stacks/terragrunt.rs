//! What `terragrunt.hcl` means. Expected paths and merges are those of `terragrunt render` 1.0.6.

use futures::executor::block_on;
use serde_json::json;
use yuba_engine::{Inputs, PlanOptions, stack};
use yuba_value::Marks;

use crate::project::*;

const ECHO: &str = "variable \"v\" { type = any }\noutput \"v\" { value = var.v }";

fn include(arguments: &str) -> String {
    format!("include \"root\" {{\n path = find_in_parent_folders(\"root.hcl\")\n {arguments}\n}}\n")
}

fn echoed(root: &str, unit: &str, more: &[(&str, &str)]) -> serde_json::Value {
    let files = [("live/root.hcl", root), ("live/env/app/terragrunt.hcl", unit), ("live/env/app/main.tf", ECHO)];
    planned_output(&Project::new(&[&files, more].concat()).plan(), "live/env/app", "v")
}

#[test]
fn path_functions_in_an_included_file() {
    let root = "inputs = { v = [get_terragrunt_dir(), get_parent_terragrunt_dir(), path_relative_to_include(),
        path_relative_from_include(), get_repo_root(), get_path_from_repo_root(), get_path_to_repo_root(),
        file(\"note\"), find_in_parent_folders(\"absent\", \"fallback\"), get_env(\"UNSET\", 3)] }";
    let more = [("live/.git/HEAD", ""), ("live/note", "root's"), ("live/env/app/note", "unit's")];
    let expected =
        json!(["/live/env/app", "/live", "env/app", "../..", "/live", "env/app", "../..", "root's", "fallback", "3"]);
    assert_eq!(echoed(root, &include(""), &more), expected);
}

#[test]
fn merge_strategies() {
    let root = "inputs = { v = { a = 1, list = [1] } }";
    let merged =
        |strategy: &str, own: &str| echoed(root, &(include(&format!("merge_strategy = {strategy:?}")) + own), &[]);
    let own = "inputs = { v = { b = 2, list = [2] } }";
    assert_eq!(merged("shallow", own), json!({ "b": 2, "list": [2] }));
    assert_eq!(merged("deep", own), json!({ "a": 1, "b": 2, "list": [1, 2] }));
    assert_eq!(merged("shallow", "inputs = { other = 1 }"), json!({ "a": 1, "list": [1] }));

    let unmerged = include("merge_strategy = \"no_merge\"");
    let project = Project::new(&[("root.hcl", root), ("a/terragrunt.hcl", &unmerged), ("a/main.tf", ECHO)]);
    assert_eq!(project.error().summary, "No value for a required variable");
}

#[test]
fn locals_see_exposed_includes_and_other_files() {
    let unit = include("expose = true")
        + "locals {\n all = [local.region, local.env.locals.here, local.env.locals.unit, local.env.inputs.size]
           region = include.root.locals.region
           env = read_terragrunt_config(find_in_parent_folders(\"env.hcl\"))\n}\ninputs = { v = local.all }";
    let env = "locals {\n here = get_terragrunt_dir()\n unit = get_original_terragrunt_dir()\n}\ninputs = { size = 2 }";
    let echo = echoed("locals { region = \"north\" }", &unit, &[("live/env/env.hcl", env)]);
    assert_eq!(echo, json!(["north", "/live/env", "/live/env/app", 2]));
}

#[test]
fn an_included_file_uses_the_units_dependency_and_the_reverse() {
    let root = "dependency \"a\" { config_path = \"../a\" }\ninputs = { v = [dependency.b.outputs.x] }";
    let unit = include("merge_strategy = \"deep\"\n expose = true")
        + "dependency \"b\" { config_path = \"../b\" }\ninputs = { v = [dependency.a.outputs.x] }";
    let more =
        [("live/env/a/main.tf", "output \"x\" { value = 1 }"), ("live/env/b/main.tf", "output \"x\" { value = 2 }")];
    assert_eq!(echoed(root, &unit, &more), json!([2, 1]));
}

#[test]
fn dependencies_only_order_and_a_disabled_dependency_does_not() {
    let unit =
        "dependencies { paths = [\"../z\"] }\ndependency \"off\" {\n config_path = \"../gone\"\n enabled = false\n}";
    let plan = Project::new(&[("a/terragrunt.hcl", unit), ("a/main.tf", ""), ("z/main.tf", "")]).plan();
    assert_eq!(paths(&plan), ["z", "a"]);
    assert_eq!(plan.units[1].links.iter().map(|link| (&*link.unit, &link.output)).collect::<Vec<_>>(), [("z", &None)]);
}

#[test]
fn source_own_files_and_generated_files_form_one_module() {
    let unit = r#"
terraform { source = "../modules//app" }
generate "replaced" {
  path      = "b.tf"
  if_exists = "overwrite"
  contents  = "locals { b = \"generated\" }"
}
generate "skipped" {
  path      = "c.tf"
  if_exists = "skip"
  contents  = "locals { c = \"generated\" }"
}"#;
    let main =
        "module \"m\" { source = \"../common\" }\noutput \"v\" { value = [local.a, local.b, local.c, module.m.d] }";
    let project = Project::new(&[
        ("live/terragrunt.hcl", unit),
        ("live/a.tf", "locals { a = \"unit\" }"),
        ("modules/app/main.tf", main),
        ("modules/app/a.tf", "locals { a = \"module\" }"),
        ("modules/app/b.tf", "locals { b = \"module\" }"),
        ("modules/app/c.tf", "locals { c = \"module\" }"),
        ("modules/common/main.tf", "output \"d\" { value = \"common\" }"),
    ]);
    let plan = project.plan();
    assert_eq!(paths(&plan), ["live"]);
    assert_eq!(planned_output(&plan, "live", "v"), json!(["unit", "generated", "module", "common"]));
    assert_eq!(project.0.files.len(), 7);
}

/// Terragrunt 1.0.6 wrote its statefile to this path for this project in `/tmp/stk/a`.
#[test]
fn a_local_state_lies_in_terragrunts_cache_folder() {
    let unit = ("tmp/stk/a/v/terragrunt.hcl", "terraform { source = \"../mods//m\" }");
    let plan = Project::new(&[unit, ("tmp/stk/a/mods/m/main.tf", "")]).plan();
    let cache = ".terragrunt-cache/3o8Gc3ztJTG4Xy-Iso6tQD1oUl4/BrtUbXxGBeIw6EQaGItBuh4CYcg";
    assert_eq!(plan.units[0].place, format!("local/tmp/stk/a/v/{cache}/m/terraform.tfstate"));
}

#[test]
fn remote_state_fills_in_the_modules_backend_block() {
    let unit = "remote_state {\n backend = \"s3\"\n config = { key = \"app\" }\n}";
    let mut project = Project::new(&[("terragrunt.hcl", unit), ("main.tf", "")]);
    assert!(project.error().detail.contains("no `backend \"s3\" {}` block"));
    project.write("main.tf", "terraform {\n backend \"s3\" { bucket = \"states\" }\n}");
    project.converge();
    assert_eq!(project.0.statefiles().into_keys().collect::<Vec<_>>(), ["s3/states/app"]);
}

#[test]
fn a_sensitive_output_stays_concealed_and_changes_no_state() {
    let project = Project::new(&[
        ("up/main.tf", "output \"token\" {\n value = \"hunter2\"\n sensitive = true\n}"),
        (
            "down/terragrunt.hcl",
            "dependency \"up\" { config_path = \"../up\" }\ninputs = { v = dependency.up.outputs.token }",
        ),
        (
            "down/main.tf",
            &format!("{ECHO}\nresource \"terraform_data\" \"d\" {{ input = var.v }}").replace("any", "string"),
        ),
    ]);
    let plan = project.plan();
    assert_eq!(planned(&plan, "down", "terraform_data.d", "input").marks(), Marks::CONCEALED);
    let outcome = project.apply(&plan);
    assert!(!outcome.units[1].state.outputs["v"].sensitive);
    assert!(!project.plan().has_changes());
}

#[test]
fn unknown_inputs_need_their_proposal() {
    let mut context = Project::three_tier().0.context();
    context.base.proposals = "none".parse().unwrap();
    let plan = block_on(stack::plan(&context, &Inputs::default(), &PlanOptions::default()));
    assert_eq!(only_error(plan.all_diagnostics()).summary, "Unknown inputs are switched off");
}

#[test]
fn a_catalog_has_no_bearing_on_a_run() {
    let file = "catalog { urls = [\"modules\"] }\ninputs = { v = 1 }";
    let module = "variable \"v\" { type = number }\noutput \"v\" { value = var.v }";
    let project = Project::new(&[("a/terragrunt.hcl", file), ("a/main.tf", module)]);
    assert_eq!(planned_output(&project.plan(), "a", "v"), 1);
}
