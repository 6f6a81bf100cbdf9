//! Rules that hold for every operator and every function, tried on seeded random arguments.

use fastrand::Rng;
use yuba_lang::syntax::parse_expression;
use yuba_lang::{Source, functions};
use yuba_value::{Kind, Marks, Refinements, Str, Type, Value, convert};

use crate::support::{origin, run, run_with};

const TRIALS: usize = 400;

/// Forms, separated by `;`, and arguments that suit them.
const OPERATORS: [(&str, &str); 9] = [
    ("-a; a + b; a - b; a * b; a / b; a % b; a < b; a <= b; a > b; a >= b; a == b; a != b", "[2, 1]"),
    ("!a; a && b; a || b", "[true, false]"),
    ("a ? b : c; (a ? b : c) < 2; (a ? b : c) == b", "[true, 1, 2]"),
    ("a[b]; a.k; a == b; [a, b]", r#"[{ k = 1, j = 2 }, "k"]"#),
    ("tomap(a)[b]; { for k, v in a : k => v }; { for v in a : b => v... }", r#"[{ k = 1, j = 2 }, "k"]"#),
    ("tolist(a)[b]; a[*]; a[*].k", "[[{ k = 1 }, { k = 2 }], 0]"),
    (r#"{ (a) = b }; "x-${a}${b}"; "x-${a}" == "x-${b}""#, r#"["k", "j"]"#),
    (r#""%{ if a }${b}%{ endif }""#, r#"[true, "k"]"#),
    (r#""%{ for x in a }${x}%{ endfor }"; [for k, v in a : [k, v] if b]"#, r#"[["k", "j"], true]"#),
];

const SAMPLES: &str = r#"[
    null, true, false, 0, 1, 2, -1.5, "", "k", "1", "a,b", "%s-%v", "[1]", "10.0.0.0/16",
    [], [1, 2], ["k", "j"], ["k", 1, true], [[1], [2, 3]], [{ k = 1 }, { k = 2 }], [true, false],
    tolist(["k", "j", "k"]), tolist(["", "k"]), tolist([2, 1]), toset(["k", "j"]), toset([1]),
    {}, { k = "v" }, { k = 1, j = "w" }, { k = ["v"] }, tomap({ k = "v", j = "w" }),
]"#;

/// An expression over `a`, `b` and so on, with arguments for which it is known to work.
struct Form {
    text: String,
    example: Vec<Value>,
}

fn name(index: usize) -> Str {
    char::from(b'a' + index as u8).into()
}

fn forms() -> Vec<Form> {
    let mut forms = Vec::new();
    for (texts, example) in OPERATORS {
        let example = run(example).unwrap().items().unwrap().to_vec();
        forms.extend(texts.split("; ").map(|text| Form { text: text.into(), example: example.clone() }));
    }
    for function in functions::all() {
        let example = parse_expression(&Source::new("example", function.example.0)).unwrap();
        let mut arguments = Vec::new();
        example.visit_calls(&mut |call| {
            if call.name.text == function.name && arguments.is_empty() {
                arguments = call.arguments.iter().map(|argument| run(argument.span.text()).ok()).collect();
            }
        });
        let example: Vec<_> = arguments.into_iter().map(|value| value.unwrap_or("k".into())).collect();
        let names: Vec<_> = (0..example.len()).map(|index| name(index).to_string()).collect();
        forms.push(Form { text: format!("{}({})", function.name, names.join(", ")), example });
    }
    forms
}

/// Calls `check` on each form with arguments for which it succeeds, and fails with its first complaint per form.
fn for_all(exceptions: &[&str], check: impl Fn(&mut Rng, &[Value], &Value, &Evaluate) -> Option<String>) {
    let samples = run(SAMPLES).unwrap().items().unwrap().to_vec();
    let (mut complaints, mut checked) = (Vec::new(), 0);
    for Form { text, example } in forms() {
        let form = text.clone();
        let evaluate = move |values: &[Value]| {
            run_with(&form, &(0..).map(name).zip(values.iter().cloned()).collect::<Vec<_>>()).ok()
        };
        let rng = &mut Rng::with_seed(1);
        let complaint = (0..TRIALS).find_map(|_| {
            let pick = |suitable| if rng.bool() { suitable } else { rng.choice(&samples).unwrap() };
            let arguments: Vec<Value> = example.iter().map(pick).cloned().collect();
            let result = evaluate(&arguments)?;
            checked += 1;
            check(rng, &arguments, &result, &evaluate)
        });
        let is_excepted = exceptions.iter().any(|name| text == *name || text.starts_with(&format!("{name}(")));
        match complaint {
            Some(complaint) if !is_excepted => complaints.push(format!("{text}: {complaint}")),
            None if is_excepted => complaints.push(format!("{text}: is listed as an exception, but holds")),
            _ => {}
        }
    }
    assert!(checked > 10_000, "only {checked} trials had a result");
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

type Evaluate = dyn Fn(&[Value]) -> Option<Value>;

/// Applies `change` to the whole value, to some of its parts, or to nothing.
fn in_places(rng: &mut Rng, value: &Value, change: fn(&mut Rng, &Value) -> Value) -> Value {
    match rng.u8(..3) {
        0 => change(rng, value),
        1 => value.map_children(|_, part| in_places(rng, part, change)),
        _ => value.clone(),
    }
}

/// An unknown that may turn out to be `value`.
fn blur(rng: &mut Rng, value: &Value) -> Value {
    let range = value.range();
    let refinements = match rng.u8(..3) {
        0 => Refinements::default(),
        1 => Refinements { not_null: range.not_null, ..Refinements::default() },
        _ => Refinements { upper: None, min_length: range.min_length.min(1), ..range },
    };
    Value::refined(value.ty(), refinements, origin("blurred")).with_marks(value.deep_marks())
}

fn blurred(rng: &mut Rng, arguments: &[Value]) -> Vec<Value> {
    let untyped = Value::unknown(Type::Any, origin("blurred"));
    arguments.iter().map(|value| if rng.u8(..8) == 0 { untyped.clone() } else { in_places(rng, value, blur) }).collect()
}

/// Whether `early` can turn out to be `late`.
fn allows(early: &Value, late: &Value) -> bool {
    match (early.kind(), late.kind()) {
        (Kind::Unknown(unknown), _) => unknown.admits(late),
        _ if early.is_wholly_known() => early.unmark_deep() == late.unmark_deep(),
        (Kind::Set(early), Kind::Set(late)) => {
            late.iter().all(|late| early.iter().any(|early| allows(early, late)))
                && early.iter().all(|early| late.iter().any(|late| allows(early, late)))
        }
        _ => {
            std::mem::discriminant(early.kind()) == std::mem::discriminant(late.kind())
                && early.children().count() == late.children().count()
                && early.children().zip(late.children()).all(|(a, b)| a.0 == b.0 && allows(a.1, b.1))
        }
    }
}

fn show(values: &[Value]) -> String {
    let one = |value: &Value| {
        let json = serde_json::to_string(&yuba_value::json::Plain(value)).unwrap_or_default();
        let unknown = if value.is_wholly_known() { "" } else { " with unknowns" };
        format!("{json} ({}{unknown}, {} marks)", value.ty(), value.marked_paths(Marks::all()).len())
    };
    values.iter().map(one).collect::<Vec<_>>().join(", ")
}

#[test]
fn resolving_an_unknown_only_refines_a_result() {
    // OpenTofu breaks the rule in these, and `evaluator-edges.exprs` records that it does.
    let exceptions = [
        // An untyped unknown in the other arm may still change the type of the chosen one.
        "(a ? b : c) == b",
        // These walk a set with unknown elements in its present order, which changes once they are known.
        "{ for v in a : b => v... }",
        "[for k, v in a : [k, v] if b]",
        "reverse",
        // It takes the type of its typed arguments, whatever an untyped one turns out to be.
        "coalesce",
    ];
    for_all(&exceptions, |rng, arguments, late, evaluate| {
        let early_arguments = blurred(rng, arguments);
        let Some(early) = evaluate(&early_arguments) else {
            return Some(format!("fails on {}, but not on {}", show(&early_arguments), show(arguments)));
        };
        // While some type is undecided, so is the type that the known parts will be converted to.
        let may_convert = early_arguments.iter().any(Value::has_undecided_type);
        let holds = allows(&early, late)
            || (may_convert && convert(&early, &late.ty()).is_ok_and(|early| allows(&early, late)));
        let results = [early, late.clone()];
        (!holds).then(|| format!("{} then {} give {}", show(&early_arguments), show(arguments), show(&results)))
    });
}

#[test]
fn every_derived_unknown_has_an_origin() {
    for_all(&[], |rng, arguments, _, evaluate| {
        let arguments = blurred(rng, arguments);
        let mut is_traced = true;
        evaluate(&arguments)?.visit(&mut |_, part| {
            is_traced &= part.as_unknown().is_none_or(|unknown| !unknown.origin.causes().is_empty());
            true
        });
        (!is_traced).then(|| show(&arguments))
    });
}

/// What can be seen of a value when its sensitive parts are hidden.
fn visible(value: &Value) -> Value {
    match (value.items(), value.entries()) {
        _ if value.marks().contains(Marks::SENSITIVE) => "(sensitive)".into(),
        (Some(items), _) => Value::tuple(items.iter().map(visible)),
        (_, Some(entries)) => Value::object(entries.iter().map(|(key, part)| (key.clone(), visible(part)))),
        _ => value.clone(),
    }
}

/// The same value with other content in each of its sensitive strings, numbers and bools.
fn with_other_secrets(value: &Value, is_secret: bool) -> Value {
    let is_secret = is_secret || !value.marks().is_empty();
    let changed = match value.kind() {
        Kind::String(text) if is_secret => Value::string(if text == "k" { "j".into() } else { format!("{text}1") }),
        Kind::Number(number) if is_secret => number.add(&1.into()).unwrap().into(),
        Kind::Bool(truth) if is_secret => (!truth).into(),
        _ => value.map_children(|_, part| with_other_secrets(part, is_secret)),
    };
    changed.with_marks(value.marks())
}

#[test]
fn sensitive_content_never_shows_in_an_unmarked_result() {
    // In OpenTofu, a sensitive key does not make the attribute of an object that it picks sensitive.
    let exceptions = ["nonsensitive", "a[b]"];
    for_all(&exceptions, |rng, arguments, _, evaluate| {
        let mark = |_: &mut Rng, value: &Value| value.clone().with_marks(Marks::SENSITIVE);
        let marked: Vec<_> = arguments.iter().map(|value| in_places(rng, value, mark)).collect();
        let others: Vec<_> = marked.iter().map(|value| with_other_secrets(value, false)).collect();
        let results = [evaluate(&marked)?, evaluate(&others)?];
        (visible(&results[0]) != visible(&results[1])).then(|| format!("{} shows as {}", show(&marked), show(&results)))
    });
}

#[test]
fn concealing_an_argument_changes_no_result() {
    for_all(&[], |rng, arguments, plain, evaluate| {
        let mark = |_: &mut Rng, value: &Value| value.clone().with_marks(Marks::CONCEALED);
        let marked: Vec<_> = arguments.iter().map(|value| in_places(rng, value, mark)).collect();
        let result = evaluate(&marked).map(|result| result.without_marks_deep(Marks::CONCEALED));
        (result.as_ref() != Some(plain)).then(|| show(&marked))
    });
}

#[test]
fn comparing_an_object_with_null_is_not_sensitive() {
    assert_eq!(run("{ password = local.secret } != null").unwrap(), true.into());
    assert_eq!(run("sensitive({}) != null").unwrap().marks(), Marks::SENSITIVE);
}
