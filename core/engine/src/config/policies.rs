//! The `policy` blocks of the root module's `*.policy.hcl` files.

use std::sync::Arc;

use yuba_lang::eval::Constant;
use yuba_lang::syntax::{Block, Expr, parse_file};
use yuba_lang::{Diagnostic, Diagnostics, Entry, FileKind, Folder, Span, evaluate};
use yuba_value::Str;

use super::reader::{Reader, check_names, duplicate};
use crate::{Action, Change, Mode};

const ACTIONS: [&str; 5] = ["create", "update", "replace", "delete", "forget"];

pub(crate) struct Policy {
    pub name: Str,
    pub span: Span,
    pub resource_type: Str,
    pub type_span: Span,
    pub condition: Arc<Expr>,
    pub message: Arc<Expr>,
    actions: Vec<Str>,
}

impl Policy {
    /// A replacement both deletes and creates, so a rule for either covers it.
    pub fn covers(&self, change: &Change) -> bool {
        let is_listed = |name: &str| self.actions.iter().any(|listed| listed == name);
        let (resource, action) = (&change.address.resource, change.action);
        (resource.mode, &resource.ty) == (Mode::Managed, &self.resource_type)
            && (action.names().iter().any(|name| is_listed(name))
                || (Action::is_replace(action) && is_listed("replace")))
    }
}

fn policy_files(entries: &[Entry]) -> impl Iterator<Item = &str> {
    let files = entries.iter().filter(|entry| entry.kind != FileKind::Folder).map(|entry| &*entry.name);
    files.filter(|name| is_policy_file(name))
}

pub(crate) fn is_policy_file(name: &str) -> bool {
    name.ends_with(".policy.hcl") && !name.starts_with('.')
}

pub(super) fn read(folder: &Folder, entries: &[Entry], report: &mut Diagnostics) -> Vec<Policy> {
    let mut policies = Vec::<Policy>::new();
    for name in policy_files(entries) {
        let Some(source) = report.keep(folder.source(name)) else { continue };
        let (body, problems) = parse_file(&source);
        let problems = Diagnostics::from_iter(problems);
        let is_broken = problems.has_errors();
        report.extend(problems);
        if is_broken {
            continue;
        }
        let mut reader = Reader::of_body(&body, &body.span, &[("policy", 1)], report);
        let blocks = reader.blocks("policy");
        reader.finish("A policy file");
        for block in &blocks {
            let Some(policy) = decode(block, report) else { continue };
            match policies.iter().find(|first| first.name == policy.name) {
                Some(first) => {
                    report.push(duplicate(&format!("The policy `{}`", first.name), &policy.span, &first.span))
                }
                None => policies.push(policy),
            }
        }
    }
    policies
}

/// For a module that is not the root.
pub(super) fn warn_of_unread(folder: &Folder, entries: &[Entry], report: &mut Diagnostics) {
    report.extend(policy_files(entries).map(|name| {
        Diagnostic::warning("A policy file is not read")
            .detail(format!(
                "{} is in a child module, and only the root module's policies count.",
                folder.display(name)
            ))
            .help("Move it to the root module. Its rules then cover every module.")
    }));
}

fn decode(block: &Block, report: &mut Diagnostics) -> Option<Policy> {
    check_names(block, report);
    let mut reader = Reader::new(block, &[], report);
    let ty = reader.required("resource_type");
    let (condition, message) = (reader.required("condition"), reader.required("error_message"));
    let actions = reader.expr("actions");
    reader.finish("A `policy` block");
    let actions = match actions {
        Some(list) => report.keep(action_names(&list)),
        None => Some(vec!["create".into(), "update".into()]),
    };
    let ty = ty?;
    let resource_type = report.keep(evaluate(&ty, &Constant))?.as_str().cloned().ok_or_else(|| {
        Diagnostic::error("Wrong type").at(&ty.span).detail("`resource_type` takes a string: one type's name.")
    });
    Some(Policy {
        resource_type: report.keep(resource_type)?,
        name: block.labels.first()?.text.clone(),
        span: block.header.clone(),
        type_span: ty.span.clone(),
        condition: condition?,
        message: message?,
        actions: actions?,
    })
}

fn action_names(list: &Expr) -> Result<Vec<Str>, Diagnostics> {
    let invalid = || {
        let detail = format!("`actions` takes a list with at least one of: {}.", ACTIONS.join(", "));
        Diagnostic::error("Invalid policy action").at(&list.span).detail(detail)
    };
    let value = evaluate(list, &Constant)?;
    let items = value.items().filter(|items| !items.is_empty()).ok_or_else(invalid)?;
    let names = items.iter().map(|item| match item.as_str() {
        Some(name) if ACTIONS.contains(&name.as_str()) => Ok(name.clone()),
        Some(name) => Err(invalid().suggest(name, ACTIONS).into()),
        None => Err(invalid().into()),
    });
    names.collect()
}
