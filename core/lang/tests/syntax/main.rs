//! The parser, through its public functions.

mod errors;
mod json;
mod limits;
mod mutations;
mod native;
mod outline;
mod second_opinion;

use yuba_lang::syntax::{Body, parse_file};
use yuba_lang::{Diagnostics, Source};

const NATIVE_SAMPLE: &str = include_str!("samples/native.tf");
const JSON_SAMPLE: &str = include_str!("samples/json.tf.json");

fn parse(text: &str) -> (Body, Diagnostics) {
    parse_file(&Source::new("main.tf", text))
}

fn parse_json(text: &str) -> (Body, Diagnostics) {
    parse_file(&Source::new("main.tf.json", text))
}

#[track_caller]
fn clean((body, errors): (Body, Diagnostics)) -> Body {
    assert_eq!(errors, Diagnostics::default());
    body
}
