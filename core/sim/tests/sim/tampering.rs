//! `sim set`, `sim rm` and `sim fail`.

use serde_json::json;

use crate::support::*;

fn applied() -> yuba_sim::Sandbox {
    after(&format!("{VPC}-- $ apply --\n"))
}

#[test]
fn a_change_in_the_cloud_is_drift_that_an_apply_undoes() {
    let mut sandbox = applied();
    let statefiles = sandbox.statefiles();
    run(&mut sandbox, r#"sim set aws_vpc.main enable_dns_support=false 'tags.Owner="ops"'"#);
    assert_eq!(sandbox.statefiles(), statefiles);
    assert_eq!(attributes(&sandbox, "aws_vpc.main")["tags_all"], json!({"Owner": "ops"}));
    assert_eq!(run(&mut sandbox, "plan -refresh=false"), [""; 0]);
    assert_eq!(run(&mut sandbox, "apply"), ["update aws_vpc.main"]);
    let vpc = attributes(&sandbox, "aws_vpc.main");
    assert_eq!((&vpc["enable_dns_support"], &vpc["tags_all"]), (&json!(true), &json!({})));
}

#[test]
fn a_deleted_object_is_created_again_with_a_new_id() {
    let mut sandbox = applied();
    let old = attributes(&sandbox, "aws_vpc.main");
    run(&mut sandbox, "sim rm aws_vpc.main");
    assert_eq!(run(&mut sandbox, "apply"), ["create aws_vpc.main"]);
    assert_ne!(attributes(&sandbox, "aws_vpc.main")["id"], old["id"]);
}

#[test]
fn a_failure_strikes_one_operation_and_changes_nothing() {
    let mut sandbox = after(VPC);
    for (command, objects_before) in [("apply", 0), ("destroy", 1)] {
        run(&mut sandbox, "sim fail aws_vpc.main");
        run(&mut sandbox, "plan");
        assert_eq!(error(&mut sandbox, command).summary, "Simulated failure");
        assert_eq!(sandbox.cloud().objects().count(), objects_before);
        assert_eq!(run(&mut sandbox, command).len(), 1);
    }
}

#[test]
fn a_moved_object_is_found_at_its_new_address() {
    let mut sandbox = applied();
    edit(&mut sandbox, "main.tf", "\"main\"", "\"core\"");
    sandbox.files.insert("moved.tf".into(), "moved {\n  from = aws_vpc.main\n  to = aws_vpc.core\n}\n".into());
    run(&mut sandbox, "apply");
    run(&mut sandbox, "sim rm aws_vpc.core");
    assert_eq!(sandbox.cloud().objects().count(), 0);
}

#[test]
fn an_address_in_two_units_needs_its_unit() {
    let [a, b] = ["a/main.tf", "b/main.tf"].map(|path| VPC.replace("main.tf", path));
    let mut sandbox = after(&format!("{a}{b}-- $ -chdir=a apply --\n-- $ -chdir=b apply --\n"));
    assert!(error(&mut sandbox, "sim rm aws_vpc.main").help.contains("a:aws_vpc.main"));
    run(&mut sandbox, "sim rm b:aws_vpc.main");
    assert_eq!(run(&mut sandbox, "-chdir=a plan"), [""; 0]);
    assert_eq!(run(&mut sandbox, "-chdir=b plan"), ["create aws_vpc.main"]);
}

#[test]
fn a_mistake_is_explained_and_changes_nothing() {
    let mut sandbox = applied();
    let before = sandbox.cloud().clone();
    for (command, hint) in [
        ("sim rm aws_vpc.mian", "Did you mean `aws_vpc.main`"),
        ("sim set aws_vpc.main enable_dns_support=false cidr_blok=1", "Did you mean `cidr_block`"),
        ("sim set aws_vpc.main enable_dns_support=[]", "does not fit"),
        ("sim set aws_vpc.main instance_tenancy=dedicated", "needs quotes"),
        ("sim set aws_vpc.main id=1", "which object this is"),
        ("sim set aws_vpc.main 1+1=2", "not an attribute"),
    ] {
        let found = error(&mut sandbox, command);
        assert!(format!("{} {}", found.detail, found.help).contains(hint), "{command}: {found:?}");
    }
    assert_eq!(*sandbox.cloud(), before);
}

#[test]
fn the_example_in_the_manual_does_what_it_says() {
    let manual = include_str!("../../../../docs/scenarios.md");
    let example = manual.split("```text\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    assert_eq!(run(&mut after(example), "plan"), ["update aws_vpc.main"]);
}
