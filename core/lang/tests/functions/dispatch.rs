//! The rules that hold for every function.

use yuba_lang::functions::{self, Parameter};
use yuba_lang::syntax::Name;
use yuba_lang::{Diagnostic, Source};
use yuba_value::{Marks, Type, Value};

use crate::world::{Setting, value};

/// Each function with one to three arguments, of which one holds `X`.
fn calls() -> impl Iterator<Item = String> {
    const HOLDERS: [&str; 4] = ["X", "[X]", "{ a = X }", "{ (X) = 1 }"];
    const SHAPES: [&str; 9] =
        ["@", r#"@, "h""#, "@, 1", "@, {}", r#"@, ["h"]"#, r#""%v", @"#, "{}, @", "@, 0, 1", r#""a", "a", @"#];
    let names = functions::all().map(|function| function.name);
    names.flat_map(|name| {
        SHAPES.iter().flat_map(move |shape| HOLDERS.map(|holder| format!("{name}({})", shape.replace('@', holder))))
    })
}

#[test]
fn hidden_content_shows_in_no_message_and_no_unmarked_result() {
    for call in calls() {
        for name in ["secret", "token", "concealed"] {
            let call = call.replace('X', name);
            match Setting::default().evaluate(&call) {
                Err(errors) => assert!(!format!("{errors:?}").contains("hush"), "{call}: {errors:?}"),
                Ok(_) if call.starts_with("nonsensitive") && name == "secret" => {}
                Ok(result) => result.visit(&mut |path, part| {
                    let is_open = part.marks().is_empty();
                    let shown = format!("{path} {:?}", part.as_str()).to_lowercase();
                    assert!(!(is_open && shown.contains("hush")), "{call}");
                    is_open
                }),
            }
        }
    }
}

#[test]
fn the_concealed_mark_changes_no_result() {
    for call in calls() {
        let result = |name| Setting::default().evaluate(&call.replace('X', name)).ok();
        let concealed = result("concealed").map(|result| result.without_marks_deep(Marks::CONCEALED));
        assert_eq!(concealed, result(r#""hush""#), "{call}");
    }
}

#[test]
fn an_unknown_result_names_its_cause() {
    for call in calls().filter(|call| !call.starts_with("bcrypt")) {
        if let Ok(result) = Setting::default().evaluate(&call.replace('X', "pending")) {
            let causes: Vec<_> = result.origin().causes().iter().map(ToString::to_string).collect();
            assert!(result.is_wholly_known() || causes == ["var.pending"], "{call}");
        }
    }
}

#[test]
fn ephemeralasnull_drops_only_the_ephemeral_parts() {
    assert_eq!(value("ephemeralasnull({ a = token, b = [secret] })"), value("{ a = tostring(null), b = [secret] }"));
    assert_eq!(value("upper(token)").marks(), Marks::EPHEMERAL);
}

#[test]
fn errors_give_the_cause_and_a_way_forward() {
    let calls = [
        r#"lenght("a")"#,
        "list(1)",
        r#"substr("a", 1)"#,
        "upper(null)",
        "upper([])",
        r#"lookup({ a = 1 }, "b")"#,
        "lookup({ a = 1 }, secret)",
        "merge([{}])",
        r#"regex("a(?=b)", "")"#,
        r#"regex("(a", "")"#,
        r#"format("%d%", 1)"#,
        r#"cidrsubnet("10.0.0.0/16", 2, 4)"#,
        r#"yamldecode("a: [1")"#,
        r#"csvdecode("a\n1,2")"#,
        "max(1...)",
    ];
    insta::assert_snapshot!(calls.map(|call| format!("{call}\n  {}\n", Setting::default().error(call))).concat());
}

#[test]
fn a_foreign_function_gets_the_same_treatment() {
    let name = Name { text: "provider::p::f".into(), span: Source::new("main.tf", "f").span(0..1) };
    let parameters = [Parameter { name: "text".into(), ty: Type::String, allows_null: false, allows_unknown: false }];
    let echo = |values: &[Value]| match values[0].as_str() {
        Some(text) if text == "hush!" => Err(Diagnostic::error("Refused").detail(text.clone())),
        text => Ok(Value::string(text.unwrap().clone())),
    };
    let call = |text| functions::call_with(&name, &parameters, None, &Type::String, &[value(text)], &echo);
    assert_eq!(call("1").unwrap(), "1".into());
    assert_eq!(call("secret").unwrap(), value("secret"));
    assert_eq!(call("pending").unwrap(), value("pending"));
    assert!(call("null").is_err());
    assert!(!call(r#""${secret}!""#).unwrap_err().detail.contains("hush"));
}
