//! What valid native syntax is lowered to.

use yuba_lang::Source;
use yuba_lang::syntax::{Expr, parse_expression, parse_template};

use crate::{NATIVE_SAMPLE, clean, outline, parse};

fn expression(text: &str) -> Option<Expr> {
    parse_expression(&Source::new("input", text)).ok()
}

#[track_caller]
fn assert_lowered(cases: &[(&str, &str)]) {
    for &(text, tree) in cases {
        assert_eq!(expression(text).as_ref().map(outline::expr).as_deref(), Some(tree), "{text}");
    }
}

#[test]
fn every_construct() {
    insta::assert_snapshot!(outline::body(&clean(parse(NATIVE_SAMPLE))));
}

#[test]
fn operators_bind_by_precedence_and_from_the_left() {
    assert_lowered(&[
        ("a - b - c", "((a Subtract b) Subtract c)"),
        ("a-b", "a-b"),
        ("a || b && c == d < e + f * g", "(a Or (b And (c Equal (d Less (e Add (f Multiply g))))))"),
        ("-a.b * !c", "((Negate a.b) Multiply (Not c))"),
        ("a ? b : c ? d : e", "(a ? b : (c ? d : e))"),
        ("a ? b ? c : d : e", "(a ? (b ? c : d) : e)"),
    ]);
}

#[test]
fn a_full_splat_takes_all_steps_and_a_dotted_one_only_dotted_steps() {
    assert_lowered(&[
        ("a[*].b[0].c", "a*(.b[0].c)"),
        ("a.*.b.0[1].c", "a*(.b[0])[1].c"),
        ("a[*].b[*].c", "a*(.b*(.c))"),
    ]);
}

#[test]
fn only_a_bare_word_is_a_literal_key() {
    assert_lowered(&[("{null = 1, for = 2, (a) = 3, a.b = 4}", r#"{"null" = 1, "for" = 2, (a) = 3, a.b = 4}"#)]);
}

#[test]
fn templates() {
    assert_lowered(&[
        (r#""${a}""#, "Only(a)"),
        (r#"" ${~a}""#, r#"Template("", a)"#),
        (r#""$$${a} $ % \\${b}""#, r#"Template("$${a} $ % \\", b)"#),
        (r#""%{if a}${b}%{endif}""#, r#"Template((a ? Template(b) : ""))"#),
        (r#""%{if a}x\ny%{endif}""#, r#"Template((a ? "x\ny" : ""))"#),
        ("<<E\n${a~} \n \nb\nE\n", r#"Template(a, " \nb\n")"#),
        ("<<-E\n    a\n \n  b\n  E\n", r#""  a\n \nb\n""#),
        ("<<-E\n  a\n${b}\nE\n", r#"Template("  a\n", b, "\n")"#),
        ("<<-E\r\n  a\r\n   b\r\n  E\r\n", r#""a\r\n b\r\n""#),
        ("<<-E\n  \u{301}a\nE\n", r#""a\n""#),
        ("<<E\n5% \n${~a}\nE\n", r#"Template("5% ", a, "\n")"#),
        ("<<E\n${a}E\nE\n", r#"Template(a, "E\n")"#),
    ]);
    let file = parse_template(&Source::new("motd", "\u{feff}\"a\\n\" ${b}\n")).map(|tree| outline::expr(&tree));
    assert_eq!(file.as_deref(), Ok(r#"Template("\"a\\n\" ", b, "\n")"#));
}

#[test]
fn how_a_file_is_saved_does_not_matter() {
    let plain = "a \"b\" {\n  c = [1, # one\n  2] // two\n}\nd = <<E\nE\n";
    let tree = outline::body(&clean(parse(plain)));
    for saved in
        [&format!("\u{feff}{plain}"), &plain.replace('\n', "\r\n"), &plain.replace(' ', "\t"), plain.trim_end()]
    {
        assert_eq!(outline::body(&clean(parse(saved))), tree, "{saved:?}");
    }
}

#[test]
fn references_leave_out_what_a_for_binds() {
    let text = r#"[for k, v in v.all : "${a.b[c[k]].d}%{ for x in y }${f(x, v)}%{ endfor }${x}" if g(z[*][i])]"#;
    let (mut references, mut calls) = (Vec::new(), Vec::new());
    let tree = expression(text).unwrap();
    tree.visit_references(&mut |name, span, steps| {
        assert_eq!(span.text(), name);
        references.push(format!("{name}{}", outline::steps(steps)));
    });
    tree.visit_calls(&mut |call| calls.push(call.name.text.clone()));
    assert_eq!(references, ["v.all", "a.b[c[k]].d", "c[k]", "y", "x", "z*([i])", "i"]);
    assert_eq!(calls, ["f", "g"]);
}
