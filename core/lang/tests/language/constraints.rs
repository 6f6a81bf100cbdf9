//! Type constraints, with optional attributes and their defaults.

use yuba_lang::eval::Constraint;
use yuba_lang::syntax::parse_expression;
use yuba_lang::{Diagnostics, Source};
use yuba_value::json;

use crate::support::{run, show_errors};

fn parse(text: &str) -> Result<Constraint, Diagnostics> {
    Constraint::parse(&parse_expression(&Source::new("variables.tf", text)).unwrap())
}

#[test]
fn values_are_completed_and_converted() {
    let cases = [
        ("list", "[1, \"a\"]"),
        ("set(number)", "[\"2\", 1, 2]"),
        ("object({ a = optional(number, \"1\"), b = optional(string) })", "{ a = null, extra = true }"),
        ("object({ a = optional(number, 1) })", "null"),
        ("object({ a = optional(object({ b = optional(bool, true) }), {}) })", "{}"),
        ("object({ a = optional(object({ b = optional(bool, true) })) })", "{}"),
        ("map(object({ a = optional(number, 1) }))", "tomap({ x = {}, y = {} })"),
        ("list(object({ a = optional(any, 1) }))", "[{}, { a = \"x\" }]"),
        ("tuple([string, object({ a = optional(number, 1) })])", "[1, {}]"),
        ("object({ a = optional(string, \"x\"), b = string })", "tomap({ b = \"y\" })"),
        ("list(object({ port = number }))", "[{ port = 1 }, { port = \"http\" }]"),
        ("map(object({ port = number }))", "{ web = {} }"),
        ("map(number)", "sensitive({ hush = \"x\" })"),
        ("list(any)", "[1, []]"),
    ];
    let shown = cases.map(|(ty, value)| match parse(ty).unwrap().apply(run(value).unwrap()) {
        Ok(result) => format!("{value} as {ty}\n  {} of type {}\n", json::to_string(&result).unwrap(), result.ty()),
        Err(error) => format!("{value} as {ty}\n  fails: {error}\n"),
    });
    insta::assert_snapshot!(shown.join("\n"));
}

#[test]
fn a_default_rules_out_null_for_an_unknown() {
    let completed =
        parse("object({ a = optional(string, \"x\") })").unwrap().apply(run("{ a = local.list[0] }").unwrap());
    assert!(completed.unwrap().get("a").unwrap().range().not_null);
}

#[test]
fn mistakes_are_explained() {
    let mistakes = [
        "strng",
        "\"string\"",
        "[string]",
        "set",
        "list(map)",
        "string(1)",
        "object(string)",
        "list(optional(string))",
        "object({ \"a\" = string, b = string, b = int })",
        "object({ a = string, a = bool })",
        "object({ a = optional(number, \"many\"), b = optional(string, var.b), c = optional() })",
    ];
    insta::assert_snapshot!(mistakes.map(|text| show_errors(text, &parse(text).unwrap_err())).join("\n"));
}
