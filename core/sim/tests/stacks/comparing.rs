//! `-upstream=stale` and `-upstream=mock`. The expected values are what Terragrunt 1.0.6 passes to `plan`.

use serde_json::json;
use yuba_engine::stack::{StackPlan, Upstream};

use crate::project::*;

#[test]
fn stale_plans_one_replacement_of_three_and_is_never_applied() {
    let mut project = Project::three_tier();
    project.converge();
    project.set_env("CIDR", "10.9.0.0/16");
    project.0.upstream = Upstream::Stale;
    let plan = project.plan();
    assert_eq!(actions(&plan), ["net terraform_data.network delete+create"]);

    let before = project.0.statefiles();
    project.0.upstream = Upstream::Planned;
    let saved = StackPlan::from_bytes(&plan.to_bytes().unwrap(), "saved", &project.0.context()).unwrap();
    for plan in [plan, saved] {
        assert_eq!(only_error(project.try_apply(&plan).all_diagnostics()).summary, "Cannot apply a comparison");
    }
    assert_eq!(project.0.statefiles(), before);
}

#[test]
fn mocks_stand_in_as_in_terragrunt() {
    let mock = json!({ "x": "mock", "y": "mock", "m": { "j": "mock", "k": "mock" } });
    let real = json!({ "x": "real", "m": { "k": "real" } });
    let shallow = json!({ "x": "real", "y": "mock", "m": { "k": "real" } });
    let deep = json!({ "x": "real", "y": "mock", "m": { "j": "mock", "k": "real" } });
    let only_validate = "mock_outputs_allowed_terraform_commands = [\"validate\"]";
    for (upstream, is_applied, setting, expected) in [
        (Upstream::Stale, false, "", &mock),
        (Upstream::Stale, false, "mock_outputs_allowed_terraform_commands = []", &mock),
        (Upstream::Stale, true, "", &real),
        (Upstream::Stale, true, "mock_outputs_merge_with_state = true", &shallow),
        (Upstream::Stale, true, "mock_outputs_merge_strategy_with_state = \"shallow\"", &shallow),
        (Upstream::Stale, true, "mock_outputs_merge_strategy_with_state = \"deep_map_only\"", &deep),
        (Upstream::Stale, true, &format!("mock_outputs_merge_with_state = true\n{only_validate}"), &real),
        (Upstream::Mock, true, "", &mock),
        (Upstream::Mock, true, only_validate, &real),
        (Upstream::Planned, false, "", &real),
        (Upstream::Planned, true, "skip_outputs = true", &mock),
        (Upstream::Planned, true, &format!("enabled = false\n{only_validate}"), &mock),
    ] {
        let mut project = Project::new(&[(
            "a/main.tf",
            "output \"x\" { value = \"real\" }\noutput \"m\" { value = { k = \"real\" } }",
        )]);
        if is_applied {
            project.converge();
        }
        project.write("b/main.tf", "variable \"all\" { type = any }\noutput \"all\" { value = var.all }");
        let block = format!("dependency \"a\" {{\nconfig_path = \"../a\"\nmock_outputs = {mock}\n{setting}\n}}");
        project.write("b/terragrunt.hcl", &format!("{block}\ninputs = {{ all = dependency.a.outputs }}"));
        project.0.upstream = upstream;
        assert_eq!(planned_output(&project.plan(), "b", "all"), *expected, "{upstream:?} {setting}");
    }
}

#[test]
fn a_stale_remote_state_reads_what_is_stored() {
    let reader = "data \"terraform_remote_state\" \"a\" {\nbackend = \"local\"
        config = { path = \"../a/terraform.tfstate\" }\n}\noutput \"x\" { value = data.terraform_remote_state.a.outputs.x }";
    let mut project = Project::new(&[("a/main.tf", "output \"x\" { value = 1 }"), ("b/main.tf", reader)]);
    project.0.upstream = Upstream::Stale;
    assert!(project.try_plan().unit("b").unwrap().plan.errored);
    project.0.upstream = Upstream::Planned;
    project.converge();
    project.write("a/main.tf", "output \"x\" { value = 2 }");
    project.0.upstream = Upstream::Stale;
    assert_eq!(planned_output(&project.plan(), "b", "x"), 1);
}
