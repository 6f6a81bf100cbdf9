//! Seeded damage to the samples: whatever the text, there is a tree, and each error has a place in it.

use yuba_lang::eval::Constant;
use yuba_lang::syntax::{Body, parse_expression, parse_template};
use yuba_lang::{Source, evaluate};

use crate::{JSON_SAMPLE, NATIVE_SAMPLE, parse, parse_json};

const FRAGMENTS: &[&str] = &[
    "{", "}", "[", "]", "(", ")", "\"", "\\", "\n", "\r", "=", ",", ".", ":", "?", "*", "-", "#", "/*", "${", "%{",
    "~}", "...", "=>", "::", "<<E\n", "\nE\n", "for ", "é", "😀", "\\u", "\u{feff}", "1e", "",
];

fn mutants(sample: &str, count: usize) -> impl Iterator<Item = String> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..count).map(move |_| {
        let mut text = sample.to_owned();
        for _ in 0..random.usize(1..5) {
            let start = text.floor_char_boundary(random.usize(..=text.len()));
            let length = if random.u8(..20) == 0 { text.len() } else { random.usize(..4) };
            let end = text.floor_char_boundary(start + length);
            text.replace_range(start..end, FRAGMENTS[random.usize(..FRAGMENTS.len())]);
        }
        text
    })
}

fn exercise(body: &Body) {
    for attribute in &body.attributes {
        attribute.value.visit_references(&mut |name, span, _| assert!(body.is_json || span.text() == name));
        drop((evaluate(&attribute.value, &Constant), attribute.value.as_native()));
    }
    body.blocks.iter().for_each(|block| exercise(&block.body));
}

#[test]
fn no_damage_breaks_the_parser() {
    let mut refused = 0;
    for text in mutants(NATIVE_SAMPLE, 1_000).chain(mutants(JSON_SAMPLE, 1_000)) {
        for (body, errors) in [parse(&text), parse_json(&text)] {
            for error in errors.iter() {
                assert!(
                    error.span.as_ref().is_some_and(|span| text.get(span.range()).is_some()),
                    "{error:?} in {text}"
                );
            }
            exercise(body.with_blocks(&|_| Some(0)).as_deref().unwrap_or(&body));
        }
        let source = Source::new("input", text);
        refused += usize::from(parse_template(&source).is_err() & parse_expression(&source).is_err());
    }
    assert!((1..2_000).contains(&refused));
}
