//! What the evaluator says when an expression is wrong.

use crate::support::{run, show_errors};

fn show(expressions: &str) -> String {
    let lines = expressions.trim().lines().map(str::trim);
    lines.map(|text| show_errors(text, &run(text).expect_err(text))).collect::<Vec<_>>().join("\n")
}

#[test]
fn access() {
    insta::assert_snapshot!(show(
        r#"
        { name = 1, size = 2 }.nmae
        { name = 1, size = 2 }.colour
        tomap({ "eu west" = 1 })["us east"]
        [{ id = 1 }].id
        toset(["a"])[0]
        ["a", "b"][2]
        ["a", "b"][-1]
        ["a"]["first"]
        [][0]
        null.id
        "text"[0]
        [{ a = 1 }, { b = 2 }][*].a
        "#
    ));
}

#[test]
fn operators_and_conditionals() {
    insta::assert_snapshot!(show(
        r#"
        "a" + "b"
        [1] + 2
        null * 2
        !"yes"
        0 / 0
        1 ? "a" : "b"
        null ? "a" : "b"
        true ? [] : "none"
        true ? { tags = { a = [] } } : { tags = { a = 1 } }
        "#
    ));
}

#[test]
fn loops_objects_and_templates() {
    insta::assert_snapshot!(show(
        r#"
        [for i in 3 : i]
        [for x in null : x]
        [for x in [1, 2] : x if x]
        { for x in ["a", "a"] : x => 1 }
        { local.str = 1 }
        { (null) = 1 }
        "ports ${[80]} of ${null}"
        "#
    ));
}

#[test]
fn no_message_quotes_a_sensitive_value() {
    let shown = show(
        r#"
        { a = 1 }[local.secret]
        { (local.secret) = 1 }.hash
        { for x in [1, 2] : local.secret => x }
        { for x in split(",", "${local.secret},${local.secret}") : x => 1 }
        [for x in split(",", local.secret) : { a = 1 }[x]]
        true ? { (local.secret) = [] } : { (local.secret) = 1 }
        [1][length(local.secret)]
        "#,
    );
    assert!(!shown.contains("hush"));
    insta::assert_snapshot!(shown);
}
