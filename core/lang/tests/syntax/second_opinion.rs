//! hcl-rs must agree on which files are valid, on their structure, and on constant values.

use hcl::eval::{Context, Evaluate};
use yuba_lang::eval::Constant;
use yuba_lang::syntax::{Body, parse_expression};
use yuba_lang::{Source, evaluate};
use yuba_value::json;

use crate::{NATIVE_SAMPLE, parse};

fn our_names(body: &Body) -> Vec<String> {
    let blocks = body.blocks.iter().map(|block| {
        let labels: Vec<_> = block.labels.iter().map(|label| label.text.as_str()).collect();
        format!("{} {labels:?} {:?}", block.kind.text, our_names(&block.body))
    });
    body.attributes.iter().map(|attribute| attribute.name.text.to_string()).chain(blocks).collect()
}

fn their_names(body: &hcl::Body) -> Vec<String> {
    let blocks = body.blocks().map(|block| {
        let labels: Vec<_> = block.labels().iter().map(hcl::BlockLabel::as_str).collect();
        format!("{} {labels:?} {:?}", block.identifier(), their_names(block.body()))
    });
    body.attributes().map(|attribute| attribute.key().to_owned()).chain(blocks).collect()
}

#[test]
fn structure_agrees_with_any_one_line_left_out() {
    let lines: Vec<_> = NATIVE_SAMPLE.split_inclusive('\n').collect();
    for left_out in 0..lines.len() {
        let text = [&lines[..left_out], &lines[left_out + 1..]].concat().concat();
        let (body, errors) = parse(&text);
        let ours = errors.is_empty().then(|| our_names(&body));
        assert_eq!(ours, hcl::parse(&text).ok().as_ref().map(their_names), "without {}", lines[left_out]);
    }
}

#[test]
fn values_agree() {
    for text in [
        "1 + 2 * 3 - 8 / 2 % 3",
        "!false && 1 < 2 || 2 == 3 ? \"a\" : \"b\"",
        r#""\t\"\\\u00e9\U0001F600 $${a} %%{b}""#,
        r#""a ${~ "b" ~} c""#,
        r#""%{ for a in [1, 2] }${a},%{ endfor }""#,
        "<<-E\n    a\n      b\n    E\n",
        "{ for a in [1, 2, 3] : \"k\" => a... if a > 1 }",
        "[{ a = [1, 2] }, { a : [3, 4] }][*].a[0]",
        "[{ a = [1, 2] }, { a : [3, 4] }].*.a[0]",
    ] {
        let ours = evaluate(&parse_expression(&Source::new("input", text)).unwrap(), &Constant).unwrap();
        let body = hcl::parse(&format!("a = {text}")).unwrap();
        let theirs = body.attributes().next().unwrap().expr().evaluate(&Context::new()).unwrap();
        assert_eq!(json::to_string(&ours).unwrap(), serde_json::to_string(&theirs).unwrap(), "{text}");
    }
}
