//! Coupled attributes, and the deferral that they cause.

use std::rc::Rc;

use serde_json::json;
use yuba_engine::provider::{Naming, Pair};
use yuba_engine::{AttributeSchema, BlockSchema, Mode, Nested, Nesting, Plan, Schema};
use yuba_sim::pack::{Capture, Model};
use yuba_sim::{Played, Sandbox};
use yuba_value::Type;

use crate::support::*;

const DATABASE: &str = r#"
variable "v" { default = "8.0" }
variable "other" { default = "a" }
resource "aws_db_instance" "db" {
  engine            = "mysql"
  engine_version    = var.v
  instance_class    = "db.t3.micro"
  allocated_storage = 20
  username          = "shop"
  tags              = { Name = "shop" }
}
locals { actual = aws_db_instance.db.engine_version_actual }
"#;
const WIRED: &str = r#"
resource "terraform_data" "asked" { input = aws_db_instance.db.engine_version }
resource "terraform_data" "running" { input = "v${local.actual}" }
output "running" { value = local.actual }
"#;
const JOB: &str = "resource \"terraform_data\" \"job\" { triggers_replace = local.actual }\n";
const UPGRADE: &str = "update aws_db_instance.db";
const WAITS: &str = "resource_config_unknown terraform_data.job";
const NOTHING: [&str; 0] = [];

fn applied(dependents: &str) -> Sandbox {
    after(&format!("-- main.tf --{DATABASE}{dependents}\n-- $ apply --\n"))
}

fn plan_of(played: &Played) -> &Plan {
    assert!(!played.diagnostics.has_errors(), "{:#?}", played.diagnostics);
    &played.plan.as_ref().unwrap().units[0].plan
}

fn deferred(sandbox: &mut Sandbox, flags: &str) -> Vec<String> {
    let played = attempt(sandbox, &format!("plan {flags}"));
    plan_of(&played).deferred.iter().map(|it| format!("{} {}", it.why.reason.name(), it.change.address)).collect()
}

fn is_settled(sandbox: &mut Sandbox, flags: &str) -> bool {
    !plan_of(&attempt(sandbox, &format!("plan {flags}"))).has_changes()
}

#[test]
fn a_patch_updates_only_what_is_wired_to_the_actual_value() {
    let mut sandbox = applied(WIRED);
    run(&mut sandbox, r#"sim set aws_db_instance.db 'engine_version_actual="8.0.45"'"#);
    assert_eq!(run(&mut sandbox, "apply"), ["update terraform_data.running"]);
    assert!(is_settled(&mut sandbox, ""));
}

#[test]
fn a_new_version_converges_in_one_apply_and_without_the_proposal_in_two() {
    let mut sandbox = applied(WIRED);
    let played = attempt(&mut sandbox, "plan -var=v=8.4");
    let origin = plan_of(&played).outputs["running"].after.origin();
    assert_eq!(origin.causes()[0].to_string(), "aws_db_instance.db.engine_version_actual");
    let all = [UPGRADE, "update terraform_data.asked", "update terraform_data.running"];
    assert_eq!(run(&mut sandbox, "apply -var=v=8.4"), all);
    assert!(is_settled(&mut sandbox, "-var=v=8.4"));

    let played = attempt(&mut sandbox, "plan -proposals=none");
    assert!(plan_of(&played).changes.iter().all(|change| change.notes.is_empty()));
    assert!(played.diagnostics.into_iter().any(|hint| hint.help.contains("coupled-attributes")));
    assert_eq!(run(&mut sandbox, "apply -proposals=none"), all[..2]);
    assert_eq!(run(&mut sandbox, "apply -proposals=none"), all[2..]);
}

#[test]
fn a_pair_is_noted_only_when_something_is_asked_for() {
    let mut sandbox = applied("");
    assert_eq!(plan_of(&attempt(&mut sandbox, "plan")).changes[0].notes.len(), 1);
    edit(&mut sandbox, "main.tf", "= var.v", "= null");
    assert_eq!(plan_of(&attempt(&mut sandbox, "plan")).changes[0].notes, []);
}

#[test]
fn another_edit_leaves_the_actual_value_known() {
    let mut sandbox = applied(&format!("{WIRED}{JOB}"));
    edit(&mut sandbox, "main.tf", "db.t3.micro", "db.t3.small");
    assert_eq!(deferred(&mut sandbox, ""), NOTHING);
    assert_eq!(run(&mut sandbox, "apply"), [UPGRADE]);
}

#[test]
fn a_replacement_waits_for_the_value_and_happens_only_if_it_differs() {
    let mut sandbox = applied(JOB);
    assert_eq!(deferred(&mut sandbox, "-var=v=8.0.44"), [WAITS]);
    let played = attempt(&mut sandbox, "apply -var=v=8.0.44");
    assert_eq!(
        Vec::from_iter(played.diagnostics.into_iter().map(|it| it.summary.to_string())),
        ["Another plan is needed"]
    );
    assert!(is_settled(&mut sandbox, "-var=v=8.0.44"));

    assert_eq!(run(&mut sandbox, "apply -var=v=8.4 -target=terraform_data.job"), [UPGRADE]);
    assert_eq!(run(&mut sandbox, "apply -var=v=8.4"), ["delete+create terraform_data.job"]);
}

#[test]
fn the_doubt_is_followed_through_expressions_resources_and_triggers() {
    let relay = "resource \"terraform_data\" \"relay\" { input = local.actual }
        data \"aws_iam_policy_document\" \"read\" { policy_id = local.actual }";
    for body in [
        r#"triggers_replace = { a = [upper("v${local.actual}"), "b"] }"#,
        r#"triggers_replace = toset([local.actual, "b"])"#,
        "triggers_replace = sensitive(local.actual)",
        "triggers_replace = terraform_data.relay.output",
        "triggers_replace = data.aws_iam_policy_document.read.json",
        "triggers_replace = local.actual\ninput = var.other",
        "triggers_replace = local.actual\nlifecycle { prevent_destroy = true }",
        "lifecycle { replace_triggered_by = [aws_db_instance.db.engine_version_actual] }",
        "lifecycle { replace_triggered_by = [terraform_data.relay] }",
    ] {
        let mut sandbox = applied(&format!("{relay}\nresource \"terraform_data\" \"job\" {{\n{body}\n}}"));
        assert_eq!(deferred(&mut sandbox, "-var=v=8.4 -var=other=b"), [WAITS], "{body}");
    }
}

#[test]
fn a_replacement_with_another_cause_is_not_deferred() {
    for (body, flag) in [
        ("triggers_replace = [local.actual, var.other]", ""),
        ("triggers_replace = toset([local.actual, var.other])", ""),
        (r#"triggers_replace = "${var.other}-${local.actual}""#, ""),
        (r#"triggers_replace = "${local.actual}-${uuid()}""#, ""),
        ("triggers_replace = local.actual", "-replace=terraform_data.job"),
        ("triggers_replace = local.actual\nlifecycle { replace_triggered_by = [aws_db_instance.db] }", ""),
    ] {
        let mut sandbox = applied(&format!("resource \"terraform_data\" \"job\" {{\n{body}\n}}"));
        let changes = run(&mut sandbox, &format!("apply -var=v=8.4 -var=other=b {flag}"));
        assert_eq!(changes, [UPGRADE, "delete+create terraform_data.job"], "{body}");
    }
}

#[test]
fn dependents_and_their_outputs_are_left_as_they_are() {
    let dependents = r#"
resource "terraform_data" "report" { input = terraform_data.job.id }
resource "terraform_data" "new" {
  count = var.other == "b" ? 1 : 0
  input = terraform_data.report.id
}
data "aws_region" "here" { depends_on = [terraform_data.report] }
resource "terraform_data" "apart" { input = var.other }
locals { made = var.other == "b" ? terraform_data.new[0].id : null }
output "job" { value = terraform_data.job.id }
output "made" { value = local.made }
"#;
    let (mut sandbox, flags) = (applied(&format!("{JOB}{dependents}")), "-var=v=8.4 -var=other=b");
    let mut found = deferred(&mut sandbox, flags);
    found.sort();
    let behind = ["data.aws_region.here", "terraform_data.new[0]", "terraform_data.report"];
    assert_eq!(found[..3], behind.map(|address| format!("deferred_prereq {address}")));
    assert_eq!(found[3..], [WAITS]);

    let before = plan_of(&attempt(&mut sandbox, "plan")).prior_state.clone();
    let played = attempt(&mut sandbox, &format!("apply {flags}"));
    assert_eq!(Vec::from_iter(&plan_of(&played).deferred_outputs), ["job", "made"]);
    let state = &played.outcome.as_ref().unwrap().units[0].state;
    assert_eq!(state.outputs, before.outputs);
    let changed = state.instances.iter().filter(|(address, now)| before.instances.get(address) != Some(now));
    let changed = Vec::from_iter(changed.map(|(address, _)| address.to_string()));
    assert_eq!(changed, ["aws_db_instance.db", "terraform_data.apart"]);
    assert_eq!(state.instances.len(), before.instances.len());

    assert!(run(&mut sandbox, &format!("apply {flags}")).contains(&"create terraform_data.new[0]".into()));
    assert!(is_settled(&mut sandbox, flags));
}

#[test]
fn what_a_deferred_instance_depends_on_is_not_destroyed() {
    let mut sandbox = applied(
        r#"
resource "terraform_data" "replaced" { triggers_replace = var.other }
resource "terraform_data" "user" { input = terraform_data.replaced.id }
resource "terraform_data" "shrunk" { count = var.other == "a" ? 2 : 1 }
resource "terraform_data" "counter" { input = length(terraform_data.shrunk) }
resource "terraform_data" "job" {
  triggers_replace = local.actual
  depends_on       = [terraform_data.replaced, terraform_data.shrunk]
}"#,
    );
    let flags = "-var=v=8.4 -var=other=b";
    let held = ["replaced", "shrunk[1]", "user"].map(|name| format!("deferred_prereq terraform_data.{name}"));
    assert_eq!(deferred(&mut sandbox, flags)[1..], held);
    assert_eq!(run(&mut sandbox, &format!("apply {flags}")), [UPGRADE, "update terraform_data.counter"]);
    assert_eq!(run(&mut sandbox, &format!("apply {flags}")).len(), 4);
    assert!(is_settled(&mut sandbox, flags));
}

#[test]
fn nothing_is_deferred_when_that_would_hold_up_the_update_itself() {
    let base = "resource \"terraform_data\" \"base\" { triggers_replace = var.other }\n";
    let mut sandbox = applied(&format!("{JOB}{base}"));
    edit(&mut sandbox, "main.tf", "Name = \"shop\"", "Name = terraform_data.base.id");
    run(&mut sandbox, "apply");
    let flags = "-var=v=8.4 -var=other=b";
    edit(&mut sandbox, "main.tf", "= local.actual }", "= local.actual\nlifecycle { prevent_destroy = true }\n}");
    edit(&mut sandbox, "main.tf", "\"job\" { ", "\"job\" {\n");
    assert_eq!(error(&mut sandbox, &format!("plan {flags}")).summary, "Protected from being destroyed");
    edit(&mut sandbox, "main.tf", "prevent_destroy = true", "");
    assert_eq!(run(&mut sandbox, &format!("apply {flags}")).len(), 3);
    assert!(is_settled(&mut sandbox, flags));
}

#[test]
fn a_stack_converges_in_one_apply_and_keeps_to_what_was_deferred() {
    let mut sandbox = after(&format!(
        r#"-- a/terragrunt.hcl --
-- a/main.tf --
resource "terraform_data" "version" {{ input = "8.0" }}
output "v" {{ value = terraform_data.version.output }}
-- db/terragrunt.hcl --
dependency "a" {{ config_path = "../a" }}
inputs = {{ v = dependency.a.outputs.v }}
-- db/main.tf --{DATABASE}{JOB}
resource "terraform_data" "report" {{ input = [terraform_data.job.id, var.other] }}
output "running" {{ value = local.actual }}
-- web/terragrunt.hcl --
dependency "db" {{ config_path = "../db" }}
inputs = {{ running = dependency.db.outputs.running }}
-- web/main.tf --
variable "running" {{}}
resource "terraform_data" "banner" {{ input = var.running }}
-- $ stack apply --
"#
    ));
    edit(&mut sandbox, "a/main.tf", "8.0", "8.4");
    let first = ["update terraform_data.version", UPGRADE, "update terraform_data.banner"];
    let job = |sandbox: &mut Sandbox| {
        let plan = attempt(sandbox, "stack plan").plan.unwrap();
        let mut changes = plan.units.iter().flat_map(|unit| {
            unit.plan.changes.iter().chain(unit.plan.deferred.iter().map(|deferred| &deferred.change))
        });
        changes.find(|change| change.address.to_string() == "terraform_data.job").unwrap().before.value()
    };
    let old = job(&mut sandbox);
    assert_eq!(run(&mut sandbox, "stack apply"), first);
    assert_ne!(job(&mut sandbox).get("id"), old.get("id"), "a second round replaces it");
    assert_eq!(run(&mut sandbox, "stack plan"), NOTHING);

    // The input turns out unchanged, but the edit to the report was not approved, and waits for a second round.
    edit(&mut sandbox, "db/main.tf", "default = \"a\"", "default = \"b\"");
    edit(&mut sandbox, "a/main.tf", "{ input = \"8.4\" }", "{\ninput = \"8.4\"\ntriggers_replace = 1\n}");
    let played = attempt(&mut sandbox, "stack apply");
    assert!(!played.diagnostics.has_errors(), "{:#?}", played.diagnostics);
    assert!(played.diagnostics.iter().any(|it| it.detail.starts_with("terraform_data.report was deferred")));
    assert_eq!(run(&mut sandbox, "stack plan"), NOTHING);
}

fn block(arguments: &[&str], outcomes: &[&str], inner: Option<BlockSchema>) -> BlockSchema {
    let string = || AttributeSchema::new(Type::String);
    let arguments = arguments.iter().map(|&name| (name.into(), AttributeSchema { optional: true, ..string() }));
    let outcomes = outcomes.iter().map(|&name| (name.into(), AttributeSchema { computed: true, ..string() }));
    let list = |block: BlockSchema| Nested { nesting: Nesting::List, block: block.into(), min_items: 0, max_items: 0 };
    BlockSchema::new(
        arguments.chain(outcomes).collect(),
        inner.map(|it| ("pool".into(), list(it))).into_iter().collect(),
    )
}

fn with_type(source: &str, ty: &str, block: BlockSchema, facts: serde_json::Value) -> Sandbox {
    let model =
        Model { schema: Schema { version: 0, block: block.into() }, facts: serde_json::from_value(facts).unwrap() };
    let (source, config, functions) = (source.parse().unwrap(), Schema::default(), Default::default());
    let types = [((Mode::Managed, ty.into()), model)].into();
    let capture = Capture { source, version: "1.0.0".into(), config, meta: None, functions, types };
    Sandbox::new(Rc::new(capture.to_files().unwrap()))
}

#[test]
fn a_provider_that_is_held_to_its_plan_may_still_report_a_new_actual_value() {
    // Unlike the shipped one, this database does not claim the old SDK's allowance.
    let block = block(&["engine", "engine_version"], &["id", "engine_version_actual"], None);
    let mut sandbox = with_type("hashicorp/aws", "aws_db_instance", block, json!({}));
    let config = "resource \"aws_db_instance\" \"db\" {\nengine = \"mysql\"\nengine_version = \"8.0\"\n}";
    sandbox.files.insert("main.tf".into(), config.into());
    run(&mut sandbox, "apply");
    edit(&mut sandbox, "main.tf", "8.0", "8.4");
    assert_eq!(run(&mut sandbox, "apply"), [UPGRADE]);
    assert_eq!(attributes(&sandbox, "aws_db_instance.db")["engine_version_actual"], "8.4.7");
    edit(&mut sandbox, "main.tf", "8.4", "5.7");
    assert_eq!(error(&mut sandbox, "apply -proposals=none").summary, "Provider gave an inconsistent result");
}

#[test]
fn every_naming_pattern_is_found_at_any_depth() {
    let arguments = ["a", "b", "c", "d", "initial_e", "f", "f_actual", "g"];
    let outcomes = ["a_actual", "effective_a", "effective_b", "c_returned", "d_api_value", "e", "h", "lone_actual"];
    let schema = block(&arguments, &outcomes, Some(block(&["size"], &["size_actual"], None)));
    let pairs = Pair::all(&schema, &[("g".into(), "h".into())].into());
    let line =
        |pair: &Pair| format!("{} {} {}", pair.dotted().0, pair.actual, pair.naming().map_or("-", Naming::pattern));
    let expected = [
        "a a_actual X_actual",
        "b effective_b effective_X",
        "c c_returned X_returned",
        "d d_api_value X_api_value",
        "g h -",
        "initial_e e initial_X",
        "pool.size size_actual X_actual",
    ];
    assert_eq!(Vec::from_iter(pairs.iter().map(line)), expected);
}

#[test]
fn pairs_from_a_pack_and_in_nested_blocks_are_put_in_doubt() {
    let block = block(&["wish"], &["id", "outcome"], Some(block(&["size"], &["size_actual"], None)));
    let mut sandbox = with_type("hashicorp/toy", "toy_box", block, json!({"pairs": {"wish": "outcome"}}));
    let config = "resource \"toy_box\" \"a\" {\nwish = \"x\"\npool { size = \"s\" }\npool { size = \"m\" }\n}";
    sandbox.files.insert("main.tf".into(), config.into());
    run(&mut sandbox, "apply");
    edit(&mut sandbox, "main.tf", "\"x\"", "\"y\"");
    edit(&mut sandbox, "main.tf", "\"m\"", "\"l\"");
    let origin = plan_of(&attempt(&mut sandbox, "apply")).changes[0].after.origin();
    let unknown = Vec::from_iter(origin.causes().iter().map(ToString::to_string));
    assert_eq!(unknown, ["toy_box.a.outcome", "toy_box.a.pool[1].size_actual"]);
}

#[test]
fn deferring_one_taker_of_a_generated_secret_draws_the_warning() {
    let sharing = r#"
ephemeral "random_password" "shared" { length = 20 }
resource "aws_ssm_parameter" "copy" {
  name             = "/fixed"
  type             = "SecureString"
  value_wo         = ephemeral.random_password.shared.result
  value_wo_version = var.v == "8.0" ? 1 : 2
}
resource "aws_ssm_parameter" "later" {
  name             = "/${local.actual}"
  type             = "SecureString"
  value_wo         = ephemeral.random_password.shared.result
  value_wo_version = var.v == "8.0" ? 1 : 2
}"#;
    let played = attempt(&mut applied(sharing), "plan -var v=8.4");
    let warning = played.diagnostics.iter().find(|it| it.summary.contains("different secrets")).unwrap();
    assert!(warning.detail.ends_with("but not to aws_ssm_parameter.later."), "{}", warning.detail);
}
