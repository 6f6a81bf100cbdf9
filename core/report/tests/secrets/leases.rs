//! An ephemeral resource is opened only when needed, renewed when due, and always closed.

use crate::{Bench, assert_says};

const CHAIN: &str = r#"
ephemeral "vault_lease" "unused" {}
locals { idle = ephemeral.vault_lease.unused.result }
ephemeral "vault_lease" "a" {}
ephemeral "vault_lease" "b" { after = ephemeral.vault_lease.a.result }
resource "vault_item" "first" { key_wo = ephemeral.vault_lease.b.result }
resource "vault_item" "second" { depends_on = [vault_item.first] }
"#;

#[test]
fn each_phase_opens_what_is_used_and_closes_it_in_reverse() {
    let bench = Bench::new(CHAIN);
    bench.plan();
    assert_eq!(bench.calls(), "open a, open b, close b, close a");
    assert_eq!(bench.apply(), "");
    assert_eq!(bench.calls(), "open a, open b, apply, apply, close b, close a");
}

const ONE: &str = r#"
ephemeral "vault_lease" "a" {}
resource "vault_item" "it" { key_wo = ephemeral.vault_lease.a.result }
"#;

#[test]
fn a_long_apply_renews_with_the_newest_private_bytes() {
    let bench = Bench::new(ONE);
    bench.vault.takes.set(25);
    assert_eq!(bench.apply(), "");
    assert_eq!(bench.calls(), "open a, renew a, renew a+, apply, close a++");
}

#[test]
fn a_failed_renewal_is_an_error_and_is_not_tried_again() {
    let bench = Bench::new(ONE);
    bench.vault.takes.set(25);
    bench.vault.fails_in.set("renew");
    assert_says(&bench.apply(), "Refused");
    assert_eq!(bench.calls(), "open a, renew a, apply, close a");
}

#[test]
fn a_failed_or_interrupted_apply_closes_all() {
    let (failed, interrupted) = (Bench::new(CHAIN), Bench::new(CHAIN));
    failed.vault.fails_in.set("apply");
    interrupted.vault.is_interrupted_in_apply.set(true);
    for bench in [failed, interrupted] {
        assert_says(&bench.apply().to_lowercase(), "error");
        assert_eq!(bench.calls(), "open a, open b, apply, close b, close a");
    }
}

#[test]
fn a_failed_close_does_not_keep_the_others_open() {
    let bench = Bench::new(CHAIN);
    bench.vault.fails_in.set("close");
    assert_says(&bench.plan(), "Refused");
    assert_eq!(bench.calls(), "open a, open b, close b, close a");
}

#[test]
fn one_that_fails_its_postcondition_is_closed() {
    let check =
        "{\nlifecycle {\npostcondition {\ncondition = self.result == \"\"\nerror_message = self.result\n}\n}\n}";
    let bench = Bench::new(&ONE.replacen("{}", check, 1));
    assert_says(&bench.plan(), "Postcondition failed");
    assert_eq!(bench.calls(), "open a, close a");
}
