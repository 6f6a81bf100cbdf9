//! What recordings of OpenTofu cannot show about the functions: files, time, marks, origins, messages and limits.

#![expect(clippy::unwrap_used, clippy::panic, reason = "a test fails by panicking")]

mod dispatch;
mod files;
mod limits;
mod world;

use world::{Setting, value};
use yuba_lang::functions;

const APPLYING: Setting = Setting { files: &[], is_applying: true };

#[test]
fn every_example_gives_what_it_says() {
    for function in functions::all() {
        let (call, result) = function.example;
        assert!(call.contains(&format!("{}(", function.name)), "{call} does not call {}", function.name);
        assert_eq!(APPLYING.json(call), APPLYING.json(result), "{call}");
    }
}

#[test]
fn time_and_chance_are_taken_during_apply() {
    for name in ["timestamp()", "uuid()"] {
        assert_eq!(value(name).origin().causes()[0].to_string(), name);
    }
    assert!(!value(r#"bcrypt("a")"#).is_known());
    assert_eq!(value("plantimestamp()"), "2001-09-09T01:46:40Z".into());
    assert_eq!(APPLYING.json("timestamp()"), r#""2033-05-18T03:33:20Z""#);
    assert_eq!(
        APPLYING.json(r#"bcrypt("secret", 4)"#),
        r#""$2a$04$....................../dCAsp4PpJoDgv6BeaLP6BKrXlBV1oi""#
    );
}

#[test]
fn values_are_written_as_source_and_read_back() {
    let object = value(r#"{ a = 1, long = "$${x}", m = { "k 1" = [{ b = null }, {}] }, y = true, zz = [] }"#);
    let text = functions::encode_tfvars(&object).unwrap();
    assert_eq!(
        text,
        "a    = 1\nlong = \"$${x}\"\nm = {\n  \"k 1\" = [{\n    b = null\n  }, {}]\n}\ny  = true\nzz = []\n"
    );
    assert_eq!(functions::decode_tfvars(&text).unwrap(), object);
    assert_eq!(value(&functions::encode_expr(&object)), object);
    assert!(functions::decode_tfvars("a = upper(\"b\")").is_err());
    assert!(functions::encode_tfvars(&value(r#"{ "a b" = 1 }"#)).is_err());
}
