//! The JSON syntax: blocks, and the native syntax inside its strings.

use yuba_lang::syntax::Expr;

use crate::{JSON_SAMPLE, clean, outline, parse_json};

fn value(json: &str) -> Expr {
    Expr::clone(&clean(parse_json(&format!(r#"{{"a": {json}}}"#))).attributes[0].value)
}

fn labels_of(name: &str) -> Option<usize> {
    [("locals", 0), ("resource", 2)].into_iter().find(|(kind, _)| *kind == name).map(|(_, labels)| labels)
}

#[test]
fn every_construct() {
    let body = clean(parse_json(&format!("\u{feff}{JSON_SAMPLE}")));
    insta::assert_snapshot!(outline::body(&body.with_blocks(&labels_of).unwrap()), @r#"
    locals
      number = -1500
      flags = [true, false, null]
    locals
      text = Template("café 😀 \"", upper("a"), "\"\n")
      nested = {Only(local.text) = [1, {"a" = []}], "b" = {}}
    "#);
}

#[test]
fn objects_and_arrays_both_repeat_blocks() {
    let text = r#"[{"resource": [{"t": {"a": [{}, {"n": 1}], "b": null}}]}, {"resource": {"u": {"c": {}, "c": {}}}}]"#;
    insta::assert_snapshot!(outline::body(&clean(parse_json(text)).with_blocks(&labels_of).unwrap()), @r#"
    resource "t" "a"
    resource "t" "a"
      n = 1
    resource "u" "c"
    resource "u" "c"
    "#);
}

#[test]
fn misshapen_blocks() {
    let text = "{\n\"resource\": {\"t\": {}, \"u\": 1},\n\"locals\": [\"a\"],\n\"n\": 1,\n\"n\": 2\n}";
    insta::assert_snapshot!(outline::annotated(text, &clean(parse_json(text)).with_blocks(&labels_of).unwrap_err()));
}

#[test]
fn places_inside_a_string_allow_for_escapes() {
    let mut places = Vec::new();
    value(r#""\u00e9\ud83d\ude00\n${f(\"x\", first)} \t ${s\u0065cond}""#)
        .visit_references(&mut |name, span, _| places.push(format!("{name} {}", span.text())));
    assert_eq!(places, ["first first", r"second s\u0065cond"]);
}

#[test]
fn a_string_is_a_template_an_expression_or_text_as_its_reader_asks() {
    let reference = value(r#""a.b[\"c\"]""#);
    assert_eq!(outline::expr(&reference.as_native().unwrap()), r#"a.b["c"]"#);
    assert!(value(r#""${a}""#).as_native().is_err());

    let broken = value(r#"{"${k}": ["${"]}"#);
    assert_eq!(outline::expr(&broken), "{Only(k) = [<Invalid expression>]}");
    assert_eq!(outline::expr(&broken.as_plain_json()), r#"{"${k}" = ["${"]}"#);
    assert_eq!(outline::expr(&value(r#"{"k": 1, "k": 2}"#).as_plain_json()), "<Duplicate key>");
}
