//! Parses HCL, in its native and its JSON syntax, into one tree.

mod body;
mod causes;
mod collection;
mod excerpt;
mod expression;
mod json;
mod json_string;
mod lexer;
mod parser;
mod recovery;
mod structure;
mod template;
mod text;
mod token;
mod tree;
mod visit;

use std::sync::Arc;

use excerpt::Excerpt;
use lexer::Mode;
use parser::Parser;
pub use tree::*;

use crate::{Diagnostic, Diagnostics, Source};

/// How many operators one expression may chain.
const MAX_CHAIN: usize = 1_000;
/// Past this many errors, a file is probably not a configuration at all.
const MAX_ERRORS: usize = 50;

/// Reads the JSON syntax when the name ends in `.json`. There is always a tree: what is broken is left out of it,
/// or is [`ExprKind::Invalid`].
pub fn parse_file(source: &Arc<Source>) -> (Body, Diagnostics) {
    let (body, mut errors) = if source.name.ends_with(".json") { json::file(source) } else { native_file(source) };
    errors.sort_by_key(|error| error.span.as_ref().map(|span| span.start));
    (body, errors.into_iter().collect())
}

fn native_file(source: &Arc<Source>) -> (Body, Vec<Diagnostic>) {
    let excerpt = Excerpt::whole(source);
    match Parser::new(&excerpt, Mode::Code, 0) {
        Ok(mut parser) => (parser.file(), parser.errors),
        Err(error) => (Body::empty(source.span(0..0)), vec![*error]),
    }
}

/// One native expression, which may run over several lines.
pub fn parse_expression(source: &Arc<Source>) -> Result<Expr, Diagnostics> {
    Parser::new(&Excerpt::whole(source), Mode::Code, 0)
        .and_then(|mut parser| parser.lone_expression())
        .map_err(|error| (*error).into())
}

/// A text with `${ }` and `%{ }` in it, as `templatefile` reads one.
pub fn parse_template(source: &Arc<Source>) -> Result<Expr, Diagnostics> {
    Parser::new(&Excerpt::whole(source), Mode::Template, 0)
        .and_then(|mut parser| parser.lone_template())
        .map_err(|error| (*error).into())
}
