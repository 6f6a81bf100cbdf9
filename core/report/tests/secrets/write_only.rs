//! A write-only value reaches the provider from any depth, and comes back by no way.

use yuba_report::{json, view};

use crate::{Bench, assert_says};

const DEEP: &str = r#"
variable "secret" { ephemeral = true }
provider "vault" { token = "t-${var.secret}" }
ephemeral "vault_lease" "a" { after = var.secret }
resource "vault_item" "it" {
  name           = "one"
  key_wo         = var.secret
  key_wo_version = 1
  owner          = { user = "o", pin = "o-${var.secret}" }
  guests         = { a = { pin = ephemeral.vault_lease.a.result }, b = { user = "b" } }
  login {
    user = "unset"
  }
  dynamic "login" {
    for_each = [{ user = "d", pin = upper(var.secret) }]
    content {
      user = login.value.user
      pin  = login.value.pin
    }
  }
}
"#;

#[test]
fn it_is_sent_from_any_depth_and_shown_only_where_set() {
    let mut bench = Bench::new(DEEP);
    let (created, plan) = (bench.plan(), bench.planned());
    assert_eq!(bench.apply(), "");
    assert_eq!(bench.vault.received.take().to_lowercase().matches("canary").count(), 4);
    assert_says(&bench.stored(), "vault_item");
    assert_says(&serde_json::to_string(&json::stack(&plan).unwrap()).unwrap(), "vault_item");
    assert_says(&String::from_utf8_lossy(&plan.to_bytes().unwrap()), "vault_item");
    assert_says(&bench.plan(), "No changes");
    let unit = &bench.planned().units[0].plan;
    let paths = &view::state(&unit.prior_state, &unit.schemas).instances[0].write_only;
    assert_eq!(paths.join(" "), r#"guests["a"].pin guests["b"].pin key_wo login[0].pin login[1].pin owner.pin"#);

    bench.edit("\"one\"", "\"two\"");
    let renamed = bench.plan();
    bench.edit("version = 1", "version = 2");
    insta::assert_snapshot!([created, renamed, bench.plan()].join("\n════════\n"));
}

#[test]
fn an_update_that_the_provider_never_hears_of_sends_none() {
    let mut bench = Bench::new(DEEP);
    bench.apply();
    bench.edit("\"one\"", "sensitive(\"one\")");
    assert_says(&bench.plan(), "1 to change");
    assert!(!bench.plan().contains("write-only"));
}

#[test]
fn a_provider_that_returns_one_gets_an_error() {
    for call in ["plan", "apply", "read", "upgrade", "import"] {
        let import = if call == "import" { "import {\nto = vault_item.it\nid = \"x\"\n}" } else { "" };
        let bench = Bench::new(&format!("{DEEP}{import}"));
        if matches!(call, "read" | "upgrade") {
            bench.apply();
        }
        bench.vault.leaks_in.set(call);
        let said = if call == "apply" { bench.apply() } else { bench.plan() };
        assert_says(&said, "For vault_item.it.key_wo, the provider");
        assert_says(&said, "returned a write-only value");
        assert!(!bench.stored().contains("canary"), "{call}");
    }
}

#[test]
fn a_provider_that_quotes_one_is_not_repeated() {
    for call in ["configure", "validate", "open", "plan", "apply"] {
        let bench = Bench::new(DEEP);
        bench.vault.fails_in.set(call);
        let said = if call == "apply" { bench.apply() } else { bench.plan() };
        assert_says(&said.to_lowercase(), "(secret value)");
    }
    let bench = Bench::new("resource \"vault_item\" \"it\" {\nname = \"kept\"\nkey_wo = \"4711\"\n}");
    bench.vault.fails_in.set("validate");
    assert_says(&bench.plan(), r#""key_wo":"(secret value)""#);
    assert_says(&bench.plan(), r#""name":"kept""#);
}

#[test]
fn a_plain_value_is_kept_out_of_snippets_and_the_configuration() {
    let mut bench = Bench::new(
        r#"
variable "plain" { default = "canary-1" }
variable "user" { default = "admin" }
variable "secret" { ephemeral = true }
locals { pin = "canary-2" }
module "m" {
  source = "./m"
  given  = "canary-3"
}
resource "vault_item" "it" {
  key_wo = var.plain
  owner  = { user = "o", pin = local.pin }
  guests = merge({ a = { pin = "canary-4" } })
  login { pin = module.m.made }
  login { pin = "${var.user}:${var.secret}" }
}
"#,
    )
    .with("m/main.tf", "variable \"given\" {}\noutput \"made\" { value = \"${var.given}canary-5\" }");
    assert_eq!(bench.plan().matches("A write-only value is not ephemeral").count(), 4);
    assert_says(&bench.plan(), "(write-only attribute)");
    let json = serde_json::to_value(json::stack(&bench.planned()).unwrap()).unwrap();
    let configuration = &json["units"].as_object().unwrap().values().next().unwrap()["configuration"];
    assert_says(&configuration.to_string(), r#""default":"admin""#);

    bench.edit("\"canary-2\"", "\"canary-2\" + 1");
    bench.edit(
        "\"canary-1\" }",
        "\"canary-1\" }\ncheck \"c\" {\nassert {\ncondition = var.plain == \"\"\nerror_message = \"No.\"\n}\n}",
    );
    assert_says(&bench.plan(), "locals { pin = ****");
    assert_says(&bench.plan(), "is secret");
}
