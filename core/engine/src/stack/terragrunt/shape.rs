//! Which blocks, arguments and functions a Terragrunt file may hold. Checked before anything is evaluated,
//! so that neither `try` nor an override can hide what Yuba would skip.

use std::collections::BTreeMap;

use yuba_lang::syntax::{Block, Body, Name};
use yuba_lang::{Diagnostic, Diagnostics};

use super::functions::UNSUPPORTED;

struct Shape {
    kind: &'static str,
    labels: &'static [usize],
    /// `None` where any name will do.
    arguments: Option<&'static [&'static str]>,
}

pub const GENERATE: &[&str] =
    &["path", "if_exists", "contents", "disable", "if_disabled", "comment_prefix", "disable_signature", "hcl_fmt"];
pub const REMOTE_STATE: &[&str] = &["backend", "config", "generate", "disable_dependency_optimization"];
const DEPENDENCY: &[&str] = &[
    "config_path",
    "enabled",
    "skip_outputs",
    "mock_outputs",
    "mock_outputs_allowed_terraform_commands",
    "mock_outputs_merge_strategy_with_state",
    "mock_outputs_merge_with_state",
];
const TOP_LEVEL: &[&str] = &["inputs", "remote_state", "generate"];

const BLOCKS: [Shape; 8] = [
    Shape { kind: "locals", labels: &[0], arguments: None },
    Shape { kind: "include", labels: &[1, 0], arguments: Some(&["path", "expose", "merge_strategy"]) },
    Shape { kind: "dependency", labels: &[1], arguments: Some(DEPENDENCY) },
    Shape { kind: "dependencies", labels: &[0], arguments: Some(&["paths"]) },
    Shape { kind: "remote_state", labels: &[0], arguments: Some(REMOTE_STATE) },
    Shape { kind: "generate", labels: &[1], arguments: Some(GENERATE) },
    Shape { kind: "terraform", labels: &[0], arguments: Some(&["source", "include_in_copy"]) },
    // It only serves `terragrunt catalog` and `scaffold`, and has no bearing on a run.
    Shape { kind: "catalog", labels: &[0], arguments: None },
];

pub fn check(file: &Body) -> Diagnostics {
    let mut problems = Diagnostics::default();
    check_arguments(file, Some(TOP_LEVEL), &mut problems);
    let mut seen = BTreeMap::new();
    for block in &file.blocks {
        let Some(shape) = BLOCKS.iter().find(|shape| block.kind.text == shape.kind) else {
            problems.push(unsupported_name("block", &block.kind, &BLOCKS.map(|shape| shape.kind)));
            continue;
        };
        if !shape.labels.contains(&block.labels.len()) {
            let header = format!("{}{} {{", shape.kind, " \"NAME\"".repeat(shape.labels[0]));
            let detail = format!("This block begins `{header}`.");
            problems.push(Diagnostic::error("Wrong number of labels").at(&block.header).detail(detail));
        } else if let Some(first) = seen.insert((shape.kind, label(block)), &block.header) {
            let detail = format!("A file may hold `{}` only once.", block.header.text());
            let duplicate = Diagnostic::error("Duplicate block").at(&block.header).detail(detail);
            problems.push(duplicate.label(first, "first here"));
        }
        check_arguments(&block.body, shape.arguments, &mut problems);
        problems.extend(block.body.blocks.iter().map(|nested| unsupported_name("block", &nested.kind, &[])));
    }
    problems
}

/// Empty for a block that has none.
pub fn label(block: &Block) -> &str {
    block.labels.first().map_or("", |label| &label.text)
}

fn check_arguments(body: &Body, allowed: Option<&[&str]>, problems: &mut Diagnostics) {
    for argument in &body.attributes {
        if let Some(allowed) = allowed.filter(|allowed| !allowed.contains(&argument.name.text.as_str())) {
            problems.push(unsupported_name("argument", &argument.name, allowed));
        }
        argument.value.visit_calls(&mut |call| {
            if UNSUPPORTED.contains(&call.name.text.as_str()) {
                problems.push(unsupported_name("function", &call.name, &[]));
            }
        });
    }
}

fn unsupported_name(noun: &str, name: &Name, allowed: &[&str]) -> Diagnostic {
    unsupported(noun, &name.text, allowed).at(&name.span)
}

pub fn unsupported(noun: &str, name: &str, allowed: &[&str]) -> Diagnostic {
    let help = match allowed {
        [] => "Remove it, or run this unit with Terragrunt.".to_owned(),
        _ => format!("Here Yuba reads `{}`.", allowed.join("`, `")),
    };
    Diagnostic::error("Unsupported Terragrunt feature")
        .detail(format!("Yuba does not support the {noun} `{name}`."))
        .help(help)
        .suggest(name, allowed)
}
