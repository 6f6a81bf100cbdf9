//! The values of `-backend-config`. No error here shows one, since it may be a credential.

use yuba_lang::eval::Constant;
use yuba_lang::syntax::{Body, parse_expression, parse_file};
use yuba_lang::{Diagnostic, Diagnostics, Folder, Source, evaluate};
use yuba_value::{Str, Value};

/// In order, so that the last one wins. `kind` is the backend's.
pub fn given_arguments(folder: &Folder, kind: &str, settings: &[String]) -> Result<Vec<(Str, Value)>, Diagnostics> {
    let mut arguments = Vec::new();
    for setting in settings.iter().filter(|setting| !setting.is_empty()) {
        match setting.split_once('=') {
            Some((name, text)) => arguments.push((name.trim().into(), value_of(kind, name.trim(), text)?)),
            None => arguments.extend(in_file(folder, setting).map_err(without_source_lines)?),
        }
    }
    Ok(arguments)
}

/// Text stays text: a plugin's schema says whether it is the source of a list or an object.
fn value_of(kind: &str, name: &str, text: &str) -> Result<Value, Diagnostic> {
    if (kind, name) != ("http", "headers") {
        return Ok(Value::string(text));
    }
    parse_expression(&Source::new(name, text)).and_then(|expr| evaluate(&expr, &Constant)).map_err(|_| {
        Diagnostic::error("Invalid backend argument").detail("`headers` must be a map, as in {Name = \"value\"}.")
    })
}

fn in_file(folder: &Folder, file: &str) -> Result<Vec<(Str, Value)>, Diagnostics> {
    let (body, problems) = parse_file(&folder.source(file)?);
    problems.or_ok(())?;
    in_body(&body)
}

fn in_body(body: &Body) -> Result<Vec<(Str, Value)>, Diagnostics> {
    let attributes = body.attributes.iter();
    let attributes = attributes.map(|it| Ok((it.name.text.clone(), evaluate(&it.value.as_plain_json(), &Constant)?)));
    let blocks = body.blocks.iter().map(|block| Ok((block.kind.text.clone(), Value::object(in_body(&block.body)?))));
    attributes.chain(blocks).collect()
}

fn without_source_lines(problems: Diagnostics) -> Diagnostics {
    let placed = |problem: Diagnostic| match &problem.span {
        Some(span) => Diagnostic::error("Invalid backend argument")
            .detail(format!("{} at {span}. The line is not shown, since it may hold a credential.", problem.summary))
            .help("Write `NAME = VALUE` on each line, with text in double quotes and no references."),
        None => problem,
    };
    problems.into_iter().map(placed).collect()
}
