//! The proposal `enabled-shorthand`. `lifecycle { enabled }` itself is held against OpenTofu's recordings.

use futures::executor::block_on;
use yuba_report::{text, view};
use yuba_sim::{Sandbox, Scenario, embedded_packs};

use crate::{play, shown};

const ON: &str = "variable \"on\" {\n  type = bool\n  default = true\n}\n";
const MODULE: &str = r#"-- m/main.tf --
resource "terraform_data" "inner" { input = "in" }
output "attr" { value = terraform_data.inner.input }
"#;

fn scenario(main: &str, steps: &[&str]) -> String {
    let steps: String = steps.iter().map(|step| format!("-- $ {step} --\n")).collect();
    format!("{MODULE}-- main.tf --\n{main}\n{ON}{steps}")
}

/// The changes of the last step, which must succeed.
#[track_caller]
fn changes(scenario: &str) -> Vec<String> {
    let stack = view::stack(&play(scenario).1);
    assert!(stack.diagnostics.iter().all(|found| !found.is_error), "{}", shown(scenario));
    let changes = stack.units[0].plan.changes.iter();
    changes.map(|change| format!("{} {}", text::symbol(change.action), change.address).trim().into()).collect()
}

#[track_caller]
fn says(scenario: &str, parts: &[&str]) -> String {
    let text = shown(scenario);
    parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in:\n{text}"));
    text
}

#[test]
fn each_shorthand_switches_each_kind_of_block() {
    for word in ["if", "enabled"] {
        let main = r#"
resource "terraform_data" "a" { WORD = var.on }
data "aws_caller_identity" "a" { WORD = var.on }
ephemeral "random_password" "a" {
  WORD = var.on
  length = 8
}
module "a" {
  source = "./m"
  WORD = var.on
}
resource "terraform_data" "after_resource" { WORD = terraform_data.a }
resource "terraform_data" "after_data" { WORD = (data.aws_caller_identity.a) }
resource "terraform_data" "after_ephemeral" { WORD = ephemeral.random_password.a }
resource "terraform_data" "after_module" { WORD = module.a }
"#
        .replace("WORD", word);
        assert_eq!(changes(&scenario(&main, &["plan"])).len(), 6);
        assert_eq!(changes(&scenario(&main, &["apply", "plan"])), [""; 0]);
        let text = shown(&scenario(&main, &["apply", "plan -var=on=false"]));
        assert_eq!(text.matches(&format!("enabled-shorthand: `{word}` is false")).count(), 6, "{text}");
        assert_eq!(changes(&scenario(&main, &["apply", "apply -var=on=false", "plan -var=on=false"])), [""; 0]);
        assert!(!shown(&scenario(&main, &["apply", "destroy -var=on=false"])).contains("is false"));
    }
}

#[test]
fn a_block_with_secrets_and_unknowns_is_an_open_condition() {
    let main = r#"
resource "random_password" "a" {
  if = var.on
  length = sensitive(8)
}
module "b" {
  source = "./m"
  if = random_password.a
}"#;
    assert_eq!(changes(&scenario(main, &["apply"])), ["+ random_password.a", "+ module.b.terraform_data.inner"]);
}

#[test]
fn an_argument_of_the_schema_or_module_comes_first() {
    let main = r#"
resource "aws_lambda_event_source_mapping" "a" {
  if = var.on
  enabled = false
  function_name = "f"
  event_source_arn = "arn:aws:sqs:us-east-1:123456789012:q"
}
module "own" {
  source = "./own"
  if = "text"
  enabled = var.on
}
output "own" { value = try(module.own.given, "off") }
"#;
    let own = "-- own/main.tf --\nvariable \"if\" {}\noutput \"given\" { value = var.if }\n";
    says(&format!("{own}{}", scenario(main, &["plan"])), &["mapping.a will be created", "= false", "own = \"text\""]);
    let off = format!("{own}{}", scenario(main, &["apply", "plan -var=on=false"]));
    says(&off, &["mapping.a will be destroyed", "`if` is false", "\"text\" -> \"off\""]);
}

#[test]
fn mistakes_are_errors_at_their_place() {
    let resource = |body: &str| format!("resource \"terraform_data\" \"a\" {{\n{body}\n}}");
    let module = |body: &str| format!("module \"a\" {{\n{body}\nsource = \"./m\"\n}}");
    let others = "resource \"terraform_data\" \"plain\" {}\nresource \"terraform_data\" \"many\" { count = 1 }";
    for (body, complaint) in [
        ("if = true\ncount = 1", "Conflicting arguments"),
        ("enabled = true\nfor_each = {}", "Conflicting arguments"),
        ("if = true\nlifecycle { enabled = true }", "Conflicting arguments"),
        ("if = true\nenabled = true", "Conflicting arguments"),
        ("if = null", "`if` is null"),
        ("if = 1", "`if` must be true or false"),
        ("if = terraform_data.many", "`if` must be true or false"),
        ("if = terraform_data.plain", "always exists"),
        ("if = terraform_data.plain.id == \"\"", "known only after apply"),
        ("if = sensitive(true)", "`if` is sensitive"),
        ("if = count.index == 0", "inside a block that sets `count`"),
    ] {
        for block in [resource(body), module(body)] {
            says(&scenario(&format!("{block}\n{others}"), &["plan"]), &[complaint, "main.tf:2"]);
        }
    }
    says(&scenario(&resource("_ { if = true }"), &["plan"]), &["has no argument `if`"]);
    let unguarded = format!("{}\noutput \"o\" {{ value = terraform_data.a.id }}", resource("if = !var.on"));
    says(&scenario(&unguarded, &["plan"]), &["Disabled, so it is null", "if = !var.on"]);
}

#[test]
fn count_and_a_shorthand_trade_places_without_a_change() {
    let main = |line: &str| {
        format!("resource \"terraform_data\" \"a\" {{ {line} }}\nmodule \"a\" {{\nsource = \"./m\"\n{line}\n}}")
    };
    for (from, to, key) in [("count = 1", "if = true", ""), ("enabled = true", "count = 1", "[0]")] {
        let both = scenario(&main(from), &["apply"]) + &scenario(&main(to), &["apply"]);
        assert_eq!(changes(&both), [format!("terraform_data.a{key}"), format!("module.a{key}.terraform_data.inner")]);
    }
}

#[test]
fn json_and_override_files_take_shorthands() {
    let json = r#"-- main.tf.json --
{"resource": {"terraform_data": {"a": {"if": true}, "b": {"if": "${terraform_data.a}"}},
  "aws_instance": {"c": {"ami": "ami-1", "instance_type": "t3.micro",
    "dynamic": {"root_block_device": {"if": "${module.a}", "content": {"volume_size": 77}}}}}},
 "module": {"a": {"source": "./m", "enabled": "${terraform_data.b}"}}}
"#;
    says(&format!("{MODULE}{json}-- $ plan --\n"), &["4 to add", "= 77"]);
    let patch = "-- override.tf --\nresource \"terraform_data\" \"a\" { if = false }\n";
    assert!(!says(&format!("{MODULE}{json}{patch}-- $ plan --\n"), &["1 to add"]).contains("= 77"));
}

#[test]
fn a_delete_is_refused_if_the_stored_object_had_the_argument() {
    let stored = |block: &str| {
        let mut sandbox = Sandbox::new(embedded_packs());
        let first = scenario("resource \"random_id\" \"a\" { byte_length = 1 }", &["apply"]);
        block_on(sandbox.load(&Scenario::parse("test", &first).unwrap()));
        let state = sandbox.statefiles().into_values().next().unwrap();
        let state = state.replace("\"byte_length\"", "\"enabled\": false, \"byte_length\"");
        let main = format!("resource \"random_id\" \"a\" {{\n{block}\nbyte_length = 1\n}}");
        format!("-- terraform.tfstate --\n{state}\n{}", scenario(&main, &["plan -refresh=false"]))
    };
    says(&stored("enabled = false"), &["A shorthand would destroy an object", "main.tf:2"]);
    assert_eq!(changes(&stored("if = false")), ["- random_id.a"]);
    assert_eq!(changes(&stored("lifecycle { enabled = false }")), ["- random_id.a"]);
}

#[test]
fn a_module_that_drops_its_variable_does_not_destroy_what_it_set() {
    let module = |head: &str, value: &str| {
        let body = "function_name = \"f\"\nevent_source_arn = \"arn:aws:sqs:us-east-1:123456789012:q\"";
        format!("-- q/main.tf --\n{head}\nresource \"aws_lambda_event_source_mapping\" \"a\" {{\n{body}\n{value}\n}}\n")
    };
    let before = module("variable \"enabled\" {}", "enabled = var.enabled")
        + &scenario("module \"q\" {\nsource = \"./q\"\nenabled = false\n}", &["apply"]);
    says(&format!("{before}{}-- $ plan --\n", module("", "")), &["A shorthand would destroy an object"]);
}

#[test]
fn dynamic_blocks_take_a_condition() {
    let planned = |arguments: &str, suffix: &str| {
        let main = format!(
            r#"resource "terraform_data" "off" {{ if = false }}
resource "terraform_data" "new" {{ if = true }}
resource "aws_instance" "a" {{
  ami = "ami-1"
  instance_type = "t3.micro"
  dynamic "ebs_block_device" {{
    {arguments}
    content {{
      device_name = "/dev/sd${{{suffix}}}"
    }}
  }}
}}"#
        );
        let (_, stack) = play(&scenario(&main, &["plan"]));
        assert!(!stack.units[0].plan.errored, "{}", shown(&scenario(&main, &["plan"])));
        stack.units[0].plan.changes[0].after.get("ebs_block_device").unwrap().clone()
    };
    let devices = |arguments: &str, suffix: &str| {
        let blocks = planned(arguments, suffix).unmark_deep();
        let names = blocks.children().map(|(_, block)| block.get("device_name").unwrap().as_str().unwrap().to_string());
        let mut suffixes = Vec::from_iter(names.map(|name| name.replace("/dev/sd", "")));
        suffixes.sort();
        suffixes.concat()
    };
    assert_eq!(devices("if = var.on", "7"), "7");
    assert_eq!(devices("if = !var.on", "7"), "");
    assert_eq!(devices("if = terraform_data.new", "7"), "7");
    assert!(!planned("if = terraform_data.new.id == \"\"", "7").is_known());
    assert!(planned("if = sensitive(true)", "7").deep_marks().hides_content());
    assert_eq!(devices("if = terraform_data.off\nfor_each = terraform_data.off.input", "terraform_data.off.id"), "");
    assert_eq!(devices("if = var.on\nfor_each = [1, 2]", "ebs_block_device.value"), "12");
    assert_eq!(devices("if = n.value != 2\nfor_each = [1, 2, 3]\niterator = n", "n.value"), "13");
}

#[test]
fn the_four_forms_give_one_value() {
    let blocks = r#"
resource "random_password" "a" {
  if = var.on
  length = 8
}
module "a" {
  source = "./m"
  if = var.on
}
locals { fallback = { length = 0, result = "d", id = "d", attr = "d", extra = [1] } }
"#;
    for (block, attribute, default) in [
        ("random_password.a", "length", "0"),
        ("random_password.a", "id", "\"d\""),
        ("random_password.a", "result", "\"d\""),
        ("module.a", "attr", "\"d\""),
    ] {
        let forms = [
            format!("var.on ? {block}.{attribute} : {default}"),
            format!("{block} != null ? {block}.{attribute} : {default}"),
            format!("coalesce({block}, {{ {attribute} = {default} }}).{attribute}"),
            format!("coalesce({block}, local.fallback).{attribute}"),
        ];
        let user = |(index, form)| format!("resource \"terraform_data\" \"form{index}\" {{ input = {form} }}\n");
        let main = blocks.to_string() + &forms.iter().enumerate().map(user).collect::<String>();
        for steps in [&["plan"][..], &["apply", "plan"], &["apply", "apply -var=on=false"]] {
            let (_, stack) = play(&scenario(&main, steps));
            let plan = &stack.units[0].plan;
            let users = plan.changes.iter().filter(|change| change.address.resource.name.starts_with("form"));
            let values: Vec<_> = users.map(|change| change.after.get("input").unwrap().clone()).collect();
            assert!(!plan.errored && values.len() == 4, "{}", shown(&scenario(&main, steps)));
            assert!(values.iter().all(|value| *value == values[0]), "{block}.{attribute} {steps:?}: {values:?}");
        }
    }
}

#[test]
fn coalesce_is_ordinary_unless_an_argument_names_a_block() {
    let main = r#"
resource "terraform_data" "a" { input = "x" }
output "shadowed" { value = [for terraform_data in [{ a = { n = 1 } }] : coalesce(terraform_data.a, { n = "s" }).n] }
output "attribute" { value = coalesce(terraform_data.a.input, 5) }
"#;
    assert!(!says(&scenario(main, &["plan"]), &["\"1\"", "\"x\""]).contains("Proposal"));
}

#[test]
fn with_the_proposal_off_the_answer_names_it() {
    for main in [
        "resource \"terraform_data\" \"a\" { if = true }",
        "data \"aws_region\" \"a\" { enabled = true }",
        "module \"a\" {\nsource = \"./m\"\nif = true\n}",
        "resource \"aws_instance\" \"a\" {\ndynamic \"root_block_device\" {\nif = true\ncontent {}\n}\n}",
        "resource \"aws_vpc\" \"a\" {}\noutput \"o\" { value = coalesce(aws_vpc.a, { id = \"d\" }).id }",
    ] {
        let text =
            says(&scenario(main, &["plan -proposals=none"]), &["Add `enabled-shorthand` to `-proposals`", "Error"]);
        assert!(!text.contains("Proposal enabled-shorthand"), "{text}");
    }
}

#[test]
fn a_ghost_carries_its_condition() {
    let main = r#"
resource "terraform_data" "off" { if = !var.on }
resource "terraform_data" "on" {
  lifecycle { enabled = var.on }
}
module "a" {
  source = "./m"
  enabled = terraform_data.off
}
module "each" {
  source = "./some"
  count = 2
  on = count.index == 0
}
"#;
    let some = "-- some/main.tf --\nvariable \"on\" {}\ndata \"aws_region\" \"a\" { if = var.on }\n";
    let graph = view::stack(&play(&format!("{some}{}", scenario(main, &["plan"]))).1).graph;
    let switched = graph.nodes.iter().filter_map(|node| {
        let switch = node.switch.as_ref()?;
        Some((&*node.address, &*switch.condition, node.disabled_by.is_some(), switch.proposal.is_some()))
    });
    let wanted = [
        ("terraform_data.off", "!var.on", true, true),
        ("terraform_data.on", "var.on", false, false),
        ("module.a.terraform_data.inner", "terraform_data.off", true, true),
        ("module.each.data.aws_region.a", "var.on", false, true),
    ];
    assert_eq!(Vec::from_iter(switched), wanted);
    assert!(text::dot(&graph).contains("terraform_data.off, disabled by !var.on (proposal enabled-shorthand)"));
}

#[test]
fn an_ephemeral_condition_on_a_dynamic_block_is_refused_even_when_false() {
    let main = r#"
variable "secret" {
  ephemeral = true
  default   = false
}
resource "aws_security_group" "it" {
  dynamic "timeouts" {
    if = var.secret
    content {}
  }
}"#;
    says(&scenario(main, &["plan"]), &["This condition is ephemeral", "if = var.secret"]);
}
