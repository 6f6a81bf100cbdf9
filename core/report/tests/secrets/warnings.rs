//! Where an ephemeral value came from, reading a write-only attribute, and a secret that would be split.

use crate::{Bench, assert_says};

#[test]
fn an_error_traces_an_ephemeral_value_to_its_source() {
    let bench = Bench::new(
        r#"
variable "secret" { ephemeral = true }
ephemeral "vault_lease" "a" {}
locals {
  both = { other = var.secret, lease = ephemeral.vault_lease.a.result }
}
module "m" {
  source = "./m"
  given  = local.both.lease
}
resource "vault_item" "it" {
  key_wo = var.secret
  name   = "Bearer ${module.m.back}"
}
resource "vault_item" "counted" { count = length(local.both.other) }
output "phase" { value = terraform.applying }
module "plain" {
  source = "./plain"
  given  = local.both.other
}
"#,
    )
    .with(
        "m/main.tf",
        "variable \"given\" { ephemeral = true }\noutput \"back\" {\n  value = var.given\n  ephemeral = true\n}",
    )
    .with("plain/main.tf", "variable \"given\" {}");
    insta::assert_snapshot!(bench.plan());
}

#[test]
fn so_does_the_error_about_an_import() {
    let main =
        "variable \"secret\" { ephemeral = true }\nlocals { id = var.secret }\nresource \"vault_item\" \"it\" {}";
    let said = Bench::new(main).with("import.tf", "import {\nto = vault_item.it\nid = local.id\n}").plan();
    assert_says(&said, "local.id passes it on");
    assert_says(&said, "var.secret is ephemeral");
}

#[test]
fn reading_a_write_only_attribute_gives_null_and_a_warning() {
    let bench = Bench::new(
        r#"
variable "secret" { ephemeral = true }
resource "vault_item" "it" {
  count  = 1
  key_wo = var.secret
  login { pin = var.secret }
  lifecycle {
    postcondition {
      condition     = self.key_wo == null
      error_message = "Set."
    }
  }
}
output "read" {
  value = jsonencode([vault_item.it[0].key_wo, vault_item.it[*].key_wo, vault_item.it[1 - 1].login[0].pin, vault_item.it[0].name])
}
"#,
    );
    assert_says(&bench.plan(), "[ + null, + [ + null, ], + null, + null, ]");
    assert_eq!(bench.plan().matches("A write-only attribute reads as null").count(), 4, "{}", bench.plan());
}

const SPLIT: &str = "Resources would end up with different secrets";

const SHARED: &str = r#"
ephemeral "vault_random" "all" { for_each = toset(["x", "y"]) }
locals { keys = { x = ephemeral.vault_random.all["x"].result, y = ephemeral.vault_random.all["y"].result } }
resource "vault_item" "own" {
  for_each       = { x = 1, y = 1 }
  name           = "one"
  key_wo         = base64encode(local.keys[each.key])
  key_wo_version = each.value
}
module "m" {
  source   = "./m"
  key      = local.keys.x
  revision = 1
}
"#;

fn shared(main: &str) -> Bench {
    let module = "variable \"key\" { ephemeral = true }\nvariable \"revision\" {}\n\
                  resource \"vault_item\" \"copy\" {\nkey_wo = var.key\nkey_wo_version = var.revision\n}";
    let bench = Bench::new(main).with("m/main.tf", module);
    assert!(!bench.plan().contains(SPLIT));
    bench.apply();
    bench
}

#[test]
fn a_generated_secret_that_only_some_would_get_draws_a_warning() {
    let mut bench = shared(SHARED);
    assert!(!bench.plan().contains(SPLIT));
    bench.edit("\"one\"", "\"two\"");
    assert!(!bench.plan().contains(SPLIT), "an update with the same version writes no secret");
    bench.edit("y = 1", "y = 2");
    assert!(!bench.plan().contains(SPLIT), "nothing shares the secret y");
    bench.edit("revision = 1", "revision = 2");
    assert_says(&bench.plan(), r#"writes it to module.m.vault_item.copy, but not to vault_item.own["x"]."#);
    bench.edit("x = 1", "x = 2");
    assert!(!bench.plan().contains(SPLIT));
}

#[test]
fn a_secret_that_is_only_looked_up_draws_none() {
    let mut bench = shared(&SHARED.replace("vault_random", "vault_lease"));
    bench.edit("revision = 1", "revision = 2");
    assert_says(&bench.plan(), "1 to change");
    assert!(!bench.plan().contains(SPLIT));
}
