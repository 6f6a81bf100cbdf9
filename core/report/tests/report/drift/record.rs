//! When the record moves, and when it does not.

use serde_json::json;
use yuba_engine::State;

use super::Lab;

#[test]
fn drift_stays_and_an_edit_applies_even_after_a_failure() {
    let mut lab = Lab::scaled();
    lab.says("apply", &["No changes.", "kept desired_capacity = 9, set outside; the configuration says 2"]);
    let entry = json!({"path": [{"type": "get_attr", "value": "desired_capacity"}], "configured": {"value": 2, "type": "number"}});
    assert_eq!(lab.stored()["ignore_drift"], json!({"version": 1, "paths": [entry]}));
    lab.edit("= 2", "= 3");
    lab.ok("sim fail aws_autoscaling_group.a");
    assert!(lab.attempt("apply").diagnostics.has_errors());
    assert_eq!(lab.recorded(), 2);
    lab.says("apply", &["desired_capacity = 9 -> 3"]);
    assert_eq!((lab.recorded(), &lab.live()["desired_capacity"]), (json!(3), &json!(3)));
}

#[test]
fn the_plan_json_and_the_graph_name_what_was_kept() {
    let stack = Lab::scaled().ok("plan").plan.unwrap();
    let graph = yuba_report::view::graph(&stack.units[0].config, Some(&stack.units[0].plan));
    assert!(yuba_report::text::mermaid(&graph).contains("keeps drift"));
    let plan = serde_json::to_value(yuba_report::json::plan(&stack.units[0].plan, &stack.units[0].config).unwrap());
    let kept = json!([{"path": "desired_capacity", "sensitive": false, "configured": 2, "live": 9}]);
    assert_eq!(plan.unwrap()["resource_changes"][0]["kept_drift"], kept);
}

#[test]
fn a_no_op_moves_it_but_a_plan_a_refresh_or_another_target_does_not() {
    let mut lab = Lab::scaled();
    lab.file("other.tf", "resource \"terraform_data\" \"b\" {}");
    lab.ok("apply");
    lab.edit("= 2", "= 9");
    lab.says("plan", &["No changes.", "apply this plan to update the recorded baseline"]);
    for command in ["apply -refresh-only", "apply -target=terraform_data.b", "apply -exclude=aws_autoscaling_group.a"] {
        lab.ok(command);
        assert_eq!(lab.recorded(), 2, "{command}");
    }
    lab.ok("apply -target=aws_autoscaling_group.a");
    assert_eq!(lab.recorded(), 9);
    assert!(!lab.ok("plan").plan.unwrap().units[0].plan.records_baseline());
    lab.set("desired_capacity=5");
    lab.is_settled();
}

#[test]
fn a_plan_with_the_proposal_off_does_not_speak_of_it() {
    let mut lab = Lab::scaled();
    lab.edit("ignore_drift", "ignore_changes");
    assert!(lab.ok("plan").plan.unwrap().units[0].plan.records_baseline());
    assert!(!lab.ok("plan -proposals=none").plan.unwrap().units[0].plan.records_baseline());
}

#[test]
fn what_an_apply_never_reaches_keeps_its_record() {
    for edited in ["= 3", "= 9"] {
        let mut lab = Lab::scaled();
        lab.file("other.tf", "resource \"aws_vpc\" \"b\" { cidr_block = \"10.0.0.0/16\" }");
        lab.edit("= 2", &format!("{edited}\ndepends_on = [aws_vpc.b]"));
        lab.ok("sim fail aws_vpc.b");
        assert!(lab.attempt("apply").diagnostics.has_errors());
        assert_eq!(lab.recorded(), 2, "{edited}");
    }
}

#[test]
fn without_a_record_the_live_value_stays_with_a_warning() {
    let mut lab = Lab::group("desired_capacity = 2", "[]").applied();
    lab.edit("[]", "[desired_capacity]");
    assert!(lab.ok("plan").diagnostics.is_empty());
    lab.set("desired_capacity=9");
    lab.says("apply", &["No changes.", "No baseline for ignore_drift", "at `desired_capacity`"]);
    assert_eq!(lab.recorded(), 2);
    assert!(lab.ok("plan").diagnostics.is_empty());

    lab.edit("[desired_capacity]", "[]");
    lab.says("apply", &["9 -> 2"]);
    assert_eq!(lab.stored().get("ignore_drift"), None);
}

#[test]
fn an_imported_object_has_no_record_yet() {
    let mut lab = Lab::scaled();
    lab.ok("rm terraform.tfstate");
    let id = lab.live()["id"].clone();
    lab.file("import.tf", &format!("import {{\nto = aws_autoscaling_group.a\nid = {id}\n}}"));
    lab.says("apply", &["1 to import", "No baseline for ignore_drift"]);
    assert_eq!((lab.recorded(), &lab.live()["desired_capacity"]), (json!(2), &json!(9)));
}

#[test]
fn a_replacement_starts_from_the_configuration() {
    for (old, new, flags) in [
        ("\"web\"", "\"www\"", ""),
        ("\"web\"", "\"web\"", "-replace=aws_autoscaling_group.a"),
        ("\"web\"", "\"www\"", "first"),
    ] {
        let mut lab = Lab::scaled();
        lab.edit(old, new);
        if flags == "first" {
            lab.edit("lifecycle {", "lifecycle {\ncreate_before_destroy = true");
        }
        let shown = lab.shown(&format!("apply {}", flags.trim_start_matches("first")));
        assert!(shown.contains("9 -> 2") && !shown.contains("kept"), "{shown}");
        assert_eq!((lab.recorded(), &lab.stored()["attributes"]["desired_capacity"]), (json!(2), &json!(2)));
    }
}

#[test]
fn it_follows_a_move() {
    let mut lab = Lab::scaled();
    lab.edit("\"a\"", "\"b\"");
    lab.edit("= 2", "= 3");
    lab.file("moved.tf", "moved {\nfrom = aws_autoscaling_group.a\nto = aws_autoscaling_group.b\n}");
    lab.says("plan", &["moved from", "9 -> 3"]);
}

#[test]
fn an_override_file_replaces_the_list() {
    let mut lab = Lab::scaled();
    let with = |argument: &str| format!("resource \"aws_autoscaling_group\" \"a\" {{\nlifecycle {{ {argument} }}\n}}");
    lab.file("override.tf", &with("prevent_destroy = true"));
    lab.is_settled();
    lab.file("override.tf", &with("ignore_drift = [max_size]"));
    lab.says("plan", &["9 -> 2"]);
}

#[test]
fn a_newer_or_damaged_record_is_refused() {
    let text = Lab::scaled().sandbox.statefiles().into_values().next().unwrap();
    for (new, cause) in [("{\"version\":2,\"paths\"", "has version 2"), ("{\"version\":1,\"other\"", "is damaged")] {
        let error = State::from_json(text.replace("{\"version\":1,\"paths\"", new).as_bytes(), "state").unwrap_err();
        assert!(error.detail.contains(cause), "{error:?}");
    }
}
