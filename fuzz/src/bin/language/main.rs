//! Reads each input as a native file, a JSON file, a template and an expression, and evaluates all that parsed.

#![no_main]

mod scope;

use libfuzzer_sys::fuzz_target;
use yuba_lang::eval::Constraint;
use yuba_lang::syntax::{Body, Expr, parse_expression, parse_file, parse_template};
use yuba_lang::{Diagnostics, Source, evaluate};

use crate::scope::Samples;

fuzz_target!(init: seed(), |text: &str| {
    let scope = Samples::new();
    for name in ["main.tf", "main.tf.json"] {
        let (body, errors) = parse_file(&Source::new(name, text));
        check_places(&errors);
        evaluate_body(&body, &scope);
    }
    for parse in [parse_template, parse_expression] {
        match parse(&Source::new("input", text)) {
            Ok(expr) => evaluate_expr(&expr, &scope),
            Err(errors) => check_places(&errors),
        }
    }
});

fn seed() {
    yuba_fuzz::seed("language", yuba_lang::functions::all().map(|builtin| builtin.example.0));
    yuba_fuzz::seed_from_files("language", "../core/lang/tests/syntax/samples");
}

fn evaluate_body(body: &Body, scope: &Samples) {
    let with_blocks =
        body.with_blocks(&|kind| ["locals", "variable", "resource"].iter().position(|name| *name == kind));
    let body = with_blocks.as_deref().unwrap_or(body);
    for attribute in &body.attributes {
        evaluate_expr(&attribute.value, scope);
    }
    for block in &body.blocks {
        evaluate_body(&block.body, scope);
    }
}

fn evaluate_expr(expr: &Expr, scope: &Samples) {
    expr.visit_references(&mut |_, _, _| {});
    drop((expr.as_plain_json(), Constraint::parse(expr)));
    if let Err(errors) = evaluate(expr, scope) {
        check_places(&errors);
    }
}

/// A place that is reversed or splits a character could not be shown.
fn check_places(errors: &Diagnostics) {
    for error in errors.iter() {
        for span in error.span.iter().chain(error.labels.iter().map(|(span, _)| span)) {
            assert!(span.source.text.get(span.range()).is_some(), "{error:?}");
        }
    }
}
