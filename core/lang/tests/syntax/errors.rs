//! Errors beside their source, and the tree that is left.

use yuba_lang::Diagnostics;
use yuba_lang::syntax::Body;

use crate::{outline, parse, parse_json};

fn errors_of(parse: fn(&str) -> (Body, Diagnostics), texts: &[&str]) -> String {
    let show = |text: &&str| {
        let (_, errors) = parse(text);
        assert!(errors.has_errors(), "{text}");
        outline::annotated(text, &errors)
    };
    texts.iter().map(show).collect::<Vec<_>>().join("\n")
}

#[test]
fn likely_causes() {
    insta::assert_snapshot!(errors_of(
        parse,
        &[
            "a = 'web'",
            "a = “web”",
            "a = 1;",
            "a\u{a0}= 1",
            "a = \u{200b}1",
            "a = b & c",
            "a = ${var.b}",
            "a = 1 /* note",
            "a = <<\"EOT\"",
            "a = 10.0.0.0/16",
            r#"a = "C:\Users""#,
            r#"a = "\d+""#,
            r#"a = "${HOME:-x}""#,
            "<<<<<<< HEAD\na = 1\n=======\nb = 2\n>>>>>>> topic",
        ]
    ));
}

#[test]
fn blocks_and_arguments() {
    insta::assert_snapshot!(errors_of(
        parse,
        &[
            "a = 1,",
            "a = 1\na = 2",
            "\"a\" = 1",
            "a: 1",
            "a \"b\" = {}",
            "a \"${b}\" {}",
            "a { b = 1, c = 2 }",
            "a {\n  b = 1 }",
            "a {}\n}",
            "a {\n  b {\n    c = 1\n}",
        ]
    ));
}

#[test]
fn expressions_and_templates() {
    insta::assert_snapshot!(errors_of(
        parse,
        &[
            "a = b ? c",
            "a = [1 2]",
            "a = [1,\n2",
            "a = b[0",
            "a = { b = 1 c = 2 }",
            "a = f(b..., c)",
            "a = b.0.1",
            "a = b.*.c.*",
            "a = [for b of c : b]",
            "a = { for b in c : b }",
            "a = \"b\nc = 1",
            "a = <<EOT\nb",
            r#"a = "%{ if b }c%{ endfor }""#,
            r#"a = "%{ endfi }""#,
        ]
    ));
}

#[test]
fn json() {
    insta::assert_snapshot!(errors_of(
        parse_json,
        &[
            "{\"a\": [1,], \"b\": ture}",
            "{\n  \"a\": {\n    \"b\": 1\n    \"c\": 2\n  }\n}",
            "{\"a\": {}",
            "{'a': 1}",
            "{ // note\n}",
            "{\"a\": \"\\d\"}",
            "1",
            "",
        ]
    ));
}

#[test]
fn half_typed_text_costs_only_the_broken_items() {
    let text = r#"resource "a" "first" {
  name = var.
  list = [1,
  text = "${var.b"
  kept = 1
  tags = {
    key = = 1
  }
  siz
  call = f(1
}
resource "a" "second" {
  kept = 2
}"#;
    let (body, errors) = parse(text);
    insta::assert_snapshot!(format!("{}\n{}", outline::annotated(text, &errors), outline::body(&body)));
}

#[test]
fn an_unclosed_block_does_not_swallow_the_next() {
    let (body, errors) = parse("a {\n  b {}\n\nc {\n  d = 1\n}\n");
    assert_eq!(errors.len(), 1);
    assert_eq!(outline::body(&body), "a\n  b\nc\n  d = 1\n");
}
