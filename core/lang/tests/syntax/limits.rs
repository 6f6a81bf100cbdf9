//! The deepest trees that the parser accepts fit the 2 MB stack of a test thread, and long input is not deep.

use yuba_lang::eval::Constant;
use yuba_lang::limits::NESTING_DEPTH;
use yuba_lang::syntax::parse_expression;
use yuba_lang::{Source, evaluate};

use crate::{clean, parse, parse_json};

/// What goes before and after the core, once for each level.
const NESTINGS: &[(&str, &str)] = &[
    ("(", ")"),
    ("[", "]"),
    ("{a = ", "}"),
    ("-", ""),
    ("[0][", "]"),
    ("", "[*]"),
    ("\"a${", "}\""),
    ("\"%{if true}${", "}%{endif}\""),
    ("\"%{for a in [1]}${", "}%{endfor}\""),
    ("[for a in [1] : ", "]"),
    ("{for a in [1] : a => ", "}"),
    ("true ? ", " : 0"),
    ("false || true && 1 == 1 < 1 + 1 * (", ")"),
    ("(", " + 1 + 1 + 1 + 1 + 1 + 1 + 1 + 1 + 1)"),
];
const CHAINS: &[(&str, &str)] = &[("", " + 1"), ("false ? 0 : ", "")];

/// Parses, walks, copies, evaluates and drops. False if a limit refused it.
fn survives((before, after): (&str, &str), levels: usize) -> bool {
    let text = format!("{}0{}", before.repeat(levels), after.repeat(levels));
    match parse_expression(&Source::new("deep", text)) {
        Ok(tree) => {
            tree.visit_references(&mut |_, _, _| {});
            tree.visit_calls(&mut |_| {});
            drop(evaluate(&tree.clone(), &Constant));
            true
        }
        Err(errors) => {
            assert!(["Nested too deeply", "Too many operators"].contains(&errors[0].summary.as_str()), "{errors:?}");
            false
        }
    }
}

fn most_levels(shape: (&str, &str)) -> usize {
    assert!(!survives(shape, 5_000), "{shape:?}");
    Vec::from_iter(1..5_000).partition_point(|&levels| survives(shape, levels))
}

#[test]
fn the_deepest_expressions_fit_the_stack() {
    for &shape in NESTINGS {
        assert!(most_levels(shape) >= NESTING_DEPTH / 3, "{shape:?}");
    }
    for &shape in CHAINS {
        assert!(most_levels(shape) >= 1_000, "{shape:?}");
    }
}

#[test]
fn deep_blocks_directives_and_json_are_refused() {
    let deep = |before: &str, after: &str| before.repeat(5_000) + &after.repeat(5_000);
    for (_, errors) in [
        parse(&deep("a {\n", "}\n")),
        parse(&format!("a = \"{}\"", deep("%{if a}", "%{endif}"))),
        parse_json(&format!("{{\"a\": {}}}", deep("[", "]"))),
    ] {
        assert_eq!(errors[0].summary, "Nested too deeply");
    }
}

#[test]
fn long_input_is_not_limited() {
    let blocks = clean(parse(&"a \"b\" {\n  c = d + 1 ? e : f\n}\n".repeat(5_000)));
    assert_eq!(blocks.blocks.len(), 5_000);
    clean(parse(&format!("a = [{}]", "1 + 1, ".repeat(5_000))));
    clean(parse(&format!("a = b{}", ".c[0]".repeat(5_000))));
    clean(parse(&format!("a = <<-E\n{}E\n", "  ${b}%{if c}d%{endif}\n".repeat(5_000))));
}

#[test]
fn errors_are_capped() {
    assert_eq!(parse(&"a = b[c d\n".repeat(5_000)).1.len(), 50);
}
