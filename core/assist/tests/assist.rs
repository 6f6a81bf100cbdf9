//! Asks as an editor would. `‸` marks the cursor.

use std::collections::BTreeMap;

use futures::executor::block_on;
use yuba_assist::{Assistant, Hover};
use yuba_sim::{Sandbox, embedded_packs};

const DECLARATIONS: &str = r#"
variable "size" {
  type        = object({ cpu = number, disk = number })
  default     = { cpu = 2, disk = 8 }
  description = "Größe"
}
variable "secret" {
  default   = { hunter2 = "hunter2" }
  sensitive = true
}
variable "token" { default = "hunter2" }
locals { twice = var.size.cpu * 2 }
resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }
resource "aws_ssm_parameter" "token" {
  name             = "token"
  type             = "SecureString"
  value_wo         = var.token
  value_wo_version = 1
}
module "app" {
  source = "./app"
  name   = "shop"
}
"#;
const APP: &str = "variable \"tier\" { default = 1 }\nvariable \"name\" {}\noutput \"url\" { value = var.name }\n";

fn sandbox(files: &[(&str, &str)]) -> Sandbox {
    let mut sandbox = Sandbox::new(embedded_packs());
    sandbox.files = files.iter().map(|(path, text)| ((*path).into(), text.replace('‸', ""))).collect();
    sandbox
}

fn project(text: &str) -> Sandbox {
    sandbox(&[("base.tf", DECLARATIONS), ("app/main.tf", APP), ("main.tf", text)])
}

fn ask<T>(text: &str, question: impl AsyncFn(Assistant, usize) -> T) -> T {
    let (sandbox, good): (_, BTreeMap<_, _>) = (project(text), project("").files);
    block_on(question(
        Assistant { sandbox: &sandbox, last_good: Some(&good), may_plan: true },
        text.find('‸').unwrap_or_default(),
    ))
}

fn names(text: &str) -> Vec<String> {
    ask(text, async |it, at| it.complete("main.tf", at).await).items.into_iter().map(|item| item.name).collect()
}

fn hover(text: &str) -> Option<Hover> {
    ask(text, async |it, at| it.hover("main.tf", at).await)
}

#[test]
fn completes_half_typed_text() {
    for (text, wanted) in [
        ("\u{feff}res‸", "resource"),
        ("resource \"aws_‸", "aws_vpc"),
        ("data \"‸\"", "terraform_remote_state"),
        ("ephemeral \"‸", "random_password"),
        ("# é {\r\nresource \"aws_subnet\" \"a\" {\r\n\tcidr‸", "cidr_block"),
        ("resource \"aws_subnet\" \"a\" {\n tags = { a = \"}\" }\n x = <<E\n}\nE\n ‸", "for_each"),
        ("resource \"aws_instance\" \"a\" {\n root_block_device {\n ‸", "volume_size"),
        ("resource \"aws_instance\" \"a\" {\n dynamic \"ebs_block_device\" {\n content {\n ‸", "device_name"),
        ("resource \"aws_vpc\" \"a\" {\n lifecycle {\n ‸", "prevent_destroy"),
        ("resource \"aws_vpc\" \"a\" {\n lifecycle {\n ignore_changes = [‸", "tags"),
        ("resource \"aws_vpc\" \"a\" {\n count = 2\n cidr_block = count.‸\n}", "index"),
        ("resource \"aws_vpc\" \"a\" {\n for_each = {}\n cidr_block = each.‸", "value"),
        ("provider \"aws\" {\n ‸", "region"),
        ("output \"a\" { value = \"😀${var.‸", "size"),
        ("output \"a\" { value = var.size.‸", "disk"),
        ("output \"a\" { value = upper(local.tw‸", "twice"),
        ("output \"a\" { value = module.app.‸", "url"),
        ("output \"a\" { value = aws_vpc.‸", "main"),
        ("output \"a\" { value = aws_vpc.main[var.x[0]].‸", "arn"),
        ("output \"a\" { value = cidrs‸", "cidrsubnet"),
    ] {
        assert!(names(text).iter().any(|name| name == wanted), "{text} gave {:?}", names(text));
    }
}

#[test]
fn offers_required_arguments_first_and_only_what_can_still_be_set() {
    assert_eq!(names("module \"b\" {\n source = \"./app\"\n ‸\n}")[..2], ["name", "tier"]);
    let offered = names("resource \"aws_subnet\" \"a\" {\n tags = {}\n ‸\n}");
    assert_eq!(offered[0], "vpc_id");
    assert!(!offered.iter().any(|name| name == "tags" || name == "arn"));
    for text in ["# var.‸", "locals { a = \"var.‸", "locals { a = 1.‸", "locals { a = var.secret.‸"] {
        assert_eq!(names(text), [""; 0], "{text}");
    }
}

#[test]
fn hover_tells_facts_values_and_origins() {
    let value = |text| hover(text).and_then(|hover| hover.value).unwrap();
    assert_eq!(value("output \"a\" { value = local.tw‸ice }").text, "4");
    assert_eq!(value("output \"a\" { value = aws_vpc.main.i‸d }").origins, ["aws_vpc.main.id"]);
    assert!(value("output \"a\" { value = local.tw‸ice +").is_stale);
    assert_eq!(value("resource \"terraform_data\" \"a\" {\n for_each = { x = 7 }\n input = each.val‸ue\n}").text, "7");
    let argument = hover("resource \"aws_vpc\" \"a\" { cidr‸_block = \"10.1.0.0/16\" }").unwrap();
    assert!(argument.item.facts.contains(&"forces replacement".into()), "{argument:?}");
    assert_eq!(argument.value.unwrap().text, "\"10.1.0.0/16\"");
    assert!(hover("locals { a = up‸per(\"a\") }").unwrap().item.detail.starts_with("upper("));
}

#[test]
fn no_answer_holds_a_secret() {
    for expression in [
        "var.secret",
        "var.token",
        "upper(var.token)",
        "tonumber(var.token)",
        "[var.secret]",
        "type(var.secret)",
        "aws_ssm_parameter.token",
    ] {
        let answer = format!("{:?}", ask("", async |it, _| it.evaluate(".", expression).await));
        assert!(!answer.to_lowercase().contains("hunter2") && !answer.contains("No planned value"), "{answer}");
    }
    assert_eq!(hover("locals { a = var.sec‸ret }").unwrap().value.unwrap().text, "(sensitive value)");
}

const SECRETS: &str = r#"
variable "session" {
  default   = "hunter2"
  ephemeral = true
}
variable "logins" { default = { ann = "hunter2" } }
locals {
  copy   = "${var.token}!"
  vaults = module.vaults
}
module "vault" { source = "./vault" }
module "vaults" {
  source   = "./vault"
  for_each = toset(["a"])
}
resource "aws_ssm_parameter" "login" {
  for_each         = var.logins
  name             = each.key
  type             = "SecureString"
  value_wo         = join("", [each.value, module.vault.key, module.vaults["a"].key])
  value_wo_version = 1
}
"#;
const VAULT: &str = "locals { key = \"hunter2\" }\noutput \"key\" { value = local.key }\noutput \"open\" { value = 7 }";

#[test]
fn a_secret_stays_hidden_in_copies_modules_and_errors() {
    let sandbox =
        sandbox(&[("base.tf", DECLARATIONS), ("app/main.tf", APP), ("main.tf", SECRETS), ("vault/main.tf", VAULT)]);
    let assistant = Assistant { sandbox: &sandbox, last_good: None, may_plan: true };
    let kinds = ["var.secret", "var.token", "var.session"];
    let copies = [
        "var.logins",
        "local.copy",
        "local.vaults",
        "module.vault",
        "module.vault.key",
        "module.vault[\"key\"]",
        "module.vaults",
        "module.vaults[\"a\"].key",
        "module.vaults.a[\"key\"]",
    ];
    let uses = [
        "@",
        "nonsensitive(@)",
        "jsonencode(@)",
        "type([@])",
        "tonumber(jsonencode(@))",
        "file(jsonencode(@))",
        "regex(\"x\", jsonencode(@))",
        "@.hunter",
        "{ a = 1 }[jsonencode(@)]",
        "{ for it in [@, @] : jsonencode(it) => 1 }",
        "true ? @ : [[1]]",
        "tolist([@, [1]])",
        "@ + 1",
    ];
    let used = kinds.iter().flat_map(|secret| uses.map(|usage| usage.replace('@', secret)));
    let leaks = used.chain(copies.map(String::from)).filter_map(|text| {
        let answer = format!("{:?}", block_on(assistant.evaluate(".", &text)));
        (answer.contains("hunter2") || answer.contains("No planned value")).then(|| format!("{text}: {answer}"))
    });
    assert_eq!(leaks.collect::<Vec<_>>(), [""; 0]);
    let value = |text| block_on(assistant.evaluate(".", text)).unwrap().text;
    assert_eq!([value("module.vault.open"), value("issensitive(var.token)")], ["7", "false"]);
    for (path, text, name) in [("main.tf", SECRETS, "each.value"), ("vault/main.tf", VAULT, "local.key")] {
        let hover = block_on(assistant.hover(path, text.find(name).unwrap() + name.len())).unwrap();
        assert_eq!(hover.value.unwrap().text, "(sensitive value)", "{name}");
    }
}

#[test]
fn a_write_only_value_stays_hidden_while_its_block_is_edited() {
    let block = "variable \"key\" { default = \"hunter2\" }\r\n\
                 resource \"aws_ssm_parameter\" \"a\" {\r\n name = \"é\"\r\n type = \"String\"\r\n\
                 value_wo = var.key\r\n value_wo_version = 1\r\n@\r\n}\r\n";
    let good = sandbox(&[("main.tf", &block.replace('@', ""))]).files;
    for typed in ["", "desc", "desc = 1", "description = ", "description = \"", "count = var.", "count = var.n", "x {"]
    {
        let text = block.replace('@', typed);
        let sandbox = sandbox(&[("main.tf", &text)]);
        let assistant = Assistant { sandbox: &sandbox, last_good: Some(&good), may_plan: true };
        let hover = block_on(assistant.hover("main.tf", text.find("key\r").unwrap())).unwrap();
        assert_eq!(hover.value.unwrap().text, "(sensitive value)", "{typed}");
    }
}

#[test]
fn hover_names_the_module_instance_and_plans_only_when_it_may() {
    let (sandbox, at) = (project(""), APP.rfind("name").unwrap());
    let hover =
        |may_plan| block_on(Assistant { sandbox: &sandbox, last_good: None, may_plan }.hover("app/main.tf", at));
    let found = hover(true).unwrap();
    assert_eq!([found.value.unwrap().text, found.instance], ["\"shop\"", "module.app"]);
    assert!(hover(false).is_none());
}

#[test]
fn definitions_cross_files_and_modules() {
    for (text, file, line) in [
        ("locals { a = v‸ar.secret }", "base.tf", 7),
        ("locals { a = aws_vpc.main.i‸d }", "base.tf", 13),
        ("locals { a = module.app.u‸rl }", "app/main.tf", 3),
        ("module \"b\" {\n source = \"./app\"\n na‸me = 1\n}", "app/main.tf", 2),
        ("module \"b\" { source = \"./a‸pp\" }", "app/main.tf", 1),
    ] {
        let place = ask(text, async |it, at| it.definition("main.tf", at).await).unwrap();
        assert_eq!((place.file.as_str(), place.line), (file, line), "{text}");
    }
}

#[test]
fn a_terragrunt_unit_sees_its_dependency_but_not_its_secret() {
    let down = "terraform { source = \"../modules/app\" }\ndependency \"up\" { config_path = \"../up\" }\n\
                inputs = { name = dependency.up.outputs.key }";
    let up = "output \"key\" {\n value = \"hunter2\"\n sensitive = true\n}";
    let sandbox = sandbox(&[
        ("up/terragrunt.hcl", ""),
        ("up/main.tf", up),
        ("down/terragrunt.hcl", down),
        ("modules/app/main.tf", APP),
    ]);
    let assistant = Assistant { sandbox: &sandbox, last_good: None, may_plan: true };
    assert_eq!(block_on(assistant.complete("down/terragrunt.hcl", down.len() - 5)).items[0].name, "key");
    let value = |text| block_on(assistant.evaluate("down", text)).unwrap().text;
    assert_eq!([value("var.tier + 1"), value("var.name")], ["2", "(sensitive value)"]);
    assert_eq!(value("nonsensitive(upper(var.name))"), "(sensitive value)");
    let hover = block_on(assistant.hover("modules/app/main.tf", APP.rfind("name").unwrap())).unwrap();
    assert_eq!([hover.value.unwrap().text, hover.instance], ["(sensitive value)", "the unit down"]);
}

#[test]
fn any_offset_in_any_prefix_is_answered() {
    let text = "é \"\\é${ [a.b[\"x\"].::c.] }%{\" /*é*/ = <<-É\r\n$${\n É\n}}) { dynamic {\n x = <<\n a-.[.]. #";
    let mut sandbox = sandbox(&[]);
    for end in (0..=text.len()).filter(|end| text.is_char_boundary(*end)) {
        sandbox.files.insert("main.tf".into(), text[..end].into());
        let assistant = Assistant { sandbox: &sandbox, last_good: None, may_plan: true };
        for offset in [end.saturating_sub(1), end, end + 9] {
            assert!(text.contains(&block_on(assistant.complete("main.tf", offset)).typed));
            assert!(block_on(assistant.definition("main.tf", offset)).is_none());
            assert!(block_on(assistant.hover("main.tf", offset)).is_none_or(|hover| hover.value.is_none()));
        }
    }
}
