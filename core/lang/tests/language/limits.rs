//! Past a limit, evaluation stops with an error at the expression that went too far.

use yuba_value::Value;

use crate::support::{run, run_with};

/// Feeds the result back in as `x` until it fails, as a chain of locals would.
fn grow(step: &str) -> String {
    let mut value = Value::from("seed");
    for _ in 0..1000 {
        match run_with(step, &[("x".into(), value)]) {
            Ok(next) => value = next,
            Err(errors) => return format!("{} at {}", errors[0].summary, errors[0].span.as_ref().unwrap()),
        }
    }
    panic!("{step} never stopped growing");
}

#[test]
fn depth_is_bounded() {
    assert_eq!(grow("[x]"), "Value nests too deeply at test.tf:1");
    assert_eq!(grow("{ a = x }"), "Value nests too deeply at test.tf:1");
}

#[test]
fn weight_is_bounded() {
    assert_eq!(grow("[x, x]"), "Value is too large at test.tf:1");
    assert_eq!(grow("[for _ in [1, 2, 3] : x]"), "Value is too large at test.tf:1");
    assert_eq!(grow("\"${x}${x}\""), "Value is too large at test.tf:1");
}

#[test]
fn the_type_of_a_null_counts_too() {
    assert_eq!(grow("[true ? null : x]"), "Value nests too deeply at test.tf:1");
    assert_eq!(grow("{ a = true ? null : x, b = true ? null : x }"), "Value is too large at test.tf:1");
}

#[test]
fn iterations_are_bounded_even_inside_try() {
    let many = Value::tuple(vec![Value::from(true); 4_000]);
    let errors = run_with("try([for a in x : length(x[*])], 0)", &[("x".into(), many)]).unwrap_err();
    assert_eq!(errors[0].summary, "Too many iterations");
    assert!(run("[for a in [1] : a]").is_ok(), "the next expression has a budget of its own");
}

#[test]
fn numbers_are_bounded() {
    assert_eq!(run("1e15000 * 1e15000").unwrap_err()[0].summary, "Arithmetic has no result");
    assert_eq!(run("\"1e999999999999\" + 0").unwrap_err()[0].summary, "Invalid operand");
    assert_eq!(run("\"${1e15000} \"").unwrap().as_str().unwrap().len(), 15_002);
}
