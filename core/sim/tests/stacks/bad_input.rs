//! Each mistake gets one error, at its line.

use crate::project::*;

#[test]
fn each_mistake_is_named_at_its_line() {
    let generate = |arguments: &str| format!("generate \"g\" {{\n contents = \"\"\n{arguments}\n}}");
    let cases = [
        ("terraform {\n before_hook \"x\" {}\n}", 2, "the block `before_hook`"),
        ("inputs = { v = try(run_cmd(\"date\"), 1) }", 1, "the function `run_cmd`"),
        ("unit \"a\" {}", 1, "the block `unit`"),
        ("input = {}", 1, "Did you mean `inputs`?"),
        ("terraform { source = \"git::https://example.com/m.git//app?ref=v1\" }", 1, "remote `source`"),
        ("terraform { source = \"../absent\" }", 1, "no folder absent"),
        ("dependency { config_path = \"../up\" }", 1, "`dependency \"NAME\" {`"),
        ("dependency \"d\" {}", 1, "`config_path` must be set"),
        ("dependency \"d\" { config_path = \"../upp\" }", 1, "Did you mean `up`?"),
        ("dependency \"d\" { config_path = \".\" }", 1, "a → a"),
        (
            "dependency \"d\" { config_path = \"../up\" }\ninputs = { v = dependency.d.outputs.ib }",
            2,
            "Did you mean `id`?",
        ),
        (
            "dependency \"d\" { config_path = \"../up\" }\nlocals { v = dependency.d.outputs.id }",
            2,
            "before any outputs",
        ),
        ("dependencies { paths = \"../up\" }", 1, "must be a list of string"),
        ("inputs = [1]", 1, "must be an object"),
        ("inputs = { v = var.x }", 1, "not `var`"),
        ("inputs = { v = get_env(\"UNSET\") }", 1, "UNSET is not set"),
        ("inputs = { v = get_env() }", 1, "takes 1 to 2"),
        ("inputs = { v = find_in_parent_folders(\"absent\") }", 1, "No folder above a holds absent"),
        ("locals {\n a = local.a\n}", 2, "depends on itself"),
        ("locals {}\nlocals {}", 2, "only once"),
        ("locals { a = read_terragrunt_config(\"terragrunt.hcl\") }", 1, "in order to read itself"),
        ("include \"r\" { path = \"absent.hcl\" }", 1, "no file a/absent.hcl"),
        ("include \"r\" { path = \"terragrunt.hcl\" }", 1, "cannot include another"),
        (&generate("path = \"main.tf\"\nif_exists = \"error\""), 1, "a/main.tf exists"),
        (&generate("path = \"x.tf\"\nif_exists = \"overwrit\""), 1, "Did you mean `overwrite`?"),
        (&generate("path = \"../x.tf\"\nif_exists = \"skip\""), 1, "inside the unit"),
    ];
    let up = "resource \"terraform_data\" \"x\" {}\noutput \"id\" { value = terraform_data.x.id }";
    for (text, line, words) in cases {
        let error = Project::new(&[("a/terragrunt.hcl", text), ("a/main.tf", ""), ("up/main.tf", up)]).error();
        assert_eq!(place(&error), format!("a/terragrunt.hcl:{line}"), "{text}");
        assert!(format!("{} {}", error.detail, error.help).contains(words), "{text}\n{error:#?}");
    }
}

#[test]
fn a_cycle_shows_each_dependency_block() {
    let mut project = Project::three_tier();
    project.write("net/terragrunt.hcl", "dependency \"app\" { config_path = \"../app\" }\ninputs = { cidr = \"x\" }");
    let error = project.error();
    assert!(error.detail.contains("app → db → net → app"));
    assert_eq!(place(&error), "net/terragrunt.hcl:1");
    let lines: Vec<_> = error.labels.iter().map(|(span, _)| span.to_string()).collect();
    assert_eq!(lines, ["app/terragrunt.hcl:3", "db/terragrunt.hcl:3"]);
}

#[test]
fn an_error_blocks_dependents_quietly_and_the_rest_plans() {
    let mut project = Project::three_tier();
    project.write("db/terragrunt.hcl", "inputs = {");
    assert!(place(&project.error()).starts_with("db/terragrunt.hcl:"));
    let plan = project.try_plan();
    assert_eq!(actions(&plan), ["net terraform_data.network create"]);
    assert_eq!(plan.unit("app").unwrap().blocked_by.as_deref(), Some("db"));
    assert!(plan.to_bytes().is_err());
    assert!(!project.try_apply(&plan).succeeded());
    assert!(project.0.statefiles().is_empty());
}

#[test]
fn a_mistake_in_a_shared_file_is_reported_once() {
    let mut project = Project::three_tier();
    project.write("root.hcl", "\nretryable_errors = []");
    assert_eq!(place(&project.error()), "root.hcl:2");
}

#[test]
fn a_generated_file_cannot_wait_for_an_unknown() {
    let mut project = Project::three_tier();
    let generate =
        "generate \"g\" {\n path = \"g.tf\"\n if_exists = \"error\"\n contents = \"# ${dependency.db.outputs.id}\"\n}";
    project.converge();
    project.write("app/terragrunt.hcl", &(project.0.files["app/terragrunt.hcl"].clone() + generate));
    assert!(!project.plan().has_changes());
    project.set_env("CIDR", "10.9.0.0/16");
    assert!(project.error().detail.contains("output id of db"));
}

#[test]
fn two_units_may_not_share_a_statefile() {
    let mut project = Project::three_tier();
    project.write("root.hcl", &project.0.files["root.hcl"].replace("${path_relative_to_include()}", "all"));
    assert_eq!(project.try_plan().diagnostics[0].summary, "Two units share a statefile");
}

#[test]
fn a_folder_without_units_says_so() {
    assert_eq!(Project::new(&[("README.md", "")]).error().summary, "No units found");
    assert!(Project::new(&[("terragrunt.stack.hcl", "")]).error().detail.contains("terragrunt.stack.hcl"));
}

#[test]
fn a_byte_order_mark_and_crlf_make_no_difference() {
    let mut project = Project::three_tier();
    project.converge();
    project.0.files.values_mut().for_each(|text| *text = format!("\u{feff}{}", text.replace('\n', "\r\n")));
    assert!(!project.plan().has_changes());
}
