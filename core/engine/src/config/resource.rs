//! `resource`, `data`, `ephemeral` and `module` blocks: the arguments that every one of them has.

use std::sync::Arc;

use yuba_lang::syntax::{Block, Expr, ExprKind, Step, StepKind};
use yuba_lang::{Diagnostic, Diagnostics};

use super::reader::{Reader, list_items, unexpected_argument};
use super::shorthand::{Switch, readings};
use super::{
    Call, Ignored, IgnoredPath, Lifecycle, ProviderName, ProviderRef, Repetition, Resource, providers, values,
};
use crate::reference::{Reference, literal_path};
use crate::{Mode, ResourceName};

const RESOURCE_BLOCKS: &[(&str, usize)] = &[("lifecycle", 0), ("provisioner", 1), ("connection", 0), ("_", 0)];

pub(super) fn resource(mode: Mode, block: &Block, report: &mut Diagnostics) -> Option<(ResourceName, Resource)> {
    let (name, resource) = plain_resource(mode, block, report)?;
    let readings = readings(block, |rest, repetition, ignored| {
        Some(Resource { repetition, ..plain_resource(mode, rest, ignored)?.1 })
    });
    Some((name, Resource { readings, ..resource }))
}

fn plain_resource(mode: Mode, block: &Block, report: &mut Diagnostics) -> Option<(ResourceName, Resource)> {
    let [ty, name] = &block.labels[..] else { return None };
    let mut reader = Reader::new(block, RESOURCE_BLOCKS, report);
    reader.unsupported("provisioner", "Do this work in a provider's resource, or apply with OpenTofu.");
    reader.unsupported("connection", "It serves only provisioners, which Yuba does not run.");
    if let Some(assigned) = reader.attribute("lifecycle") {
        reader.report.push(unexpected_argument(&assigned.name, "A resource", &[], &["lifecycle"]));
    }
    let written = reader.block("lifecycle");
    let (lifecycle, enabled) = written.map(|block| lifecycle(mode, &block, reader.report)).unwrap_or_default();
    let repetition = repetition(&mut reader, enabled);
    let implied = || {
        let local = ty.text.split('_').next().unwrap_or_default().into();
        ProviderRef { name: ProviderName { local, alias: None }, key: None, span: None }
    };
    let provider = reader.expr("provider").and_then(|expr| providers::reference(&expr, reader.report));
    let (provider, depends_on) = (provider.unwrap_or_else(implied), reader.items("depends_on"));
    let (span, body, readings) = (block.header.clone(), own_body(reader), Vec::new());
    let resource = Resource { span, body, repetition, provider, depends_on, lifecycle, check: None, readings };
    Some((ResourceName { mode, ty: ty.text.clone(), name: name.text.clone() }, resource))
}

/// A `_` block holds arguments whose names the language would otherwise take for its own.
pub(super) fn own_body(mut reader: Reader) -> yuba_lang::syntax::Body {
    let escaped = reader.block("_");
    let mut body = reader.rest();
    if let Some(escaped) = escaped {
        body.attributes.extend(escaped.body.attributes);
        body.blocks.extend(escaped.body.blocks);
    }
    body
}

pub(super) fn call(block: &Block, report: &mut Diagnostics) -> Option<Call> {
    let readings = readings(block, |rest, repetition, ignored| Some(Call { repetition, ..plain_call(rest, ignored)? }));
    Some(Call { readings, ..plain_call(block, report)? })
}

fn plain_call(block: &Block, report: &mut Diagnostics) -> Option<Call> {
    let mut reader = Reader::new(block, &[("lifecycle", 0), ("_", 0)], report);
    let enabled = reader.block("lifecycle").and_then(|block| {
        let mut reader = Reader::new(&block, &[], reader.report);
        let enabled = reader.expr("enabled");
        reader.finish("A module's `lifecycle`");
        enabled
    });
    let repetition = repetition(&mut reader, enabled);
    let (source, version, depends_on) = (reader.required("source"), reader.expr("version"), reader.items("depends_on"));
    let providers = reader.expr("providers").map(|expr| providers::passed(&expr, reader.report)).unwrap_or_default();
    let arguments = values::arguments(&own_body(reader), "A `module` block", report);
    let arguments = arguments.into_iter().map(|argument| (argument.name.text.clone(), argument)).collect();
    let (span, readings) = (block.header.clone(), Vec::new());
    Some(Call { span, source: source?, version, arguments, repetition, depends_on, providers, readings })
}

fn repetition(reader: &mut Reader, enabled: Option<Arc<Expr>>) -> Repetition {
    let written = [
        reader.expr("count").map(Repetition::Count),
        reader.expr("for_each").map(Repetition::ForEach),
        enabled.map(|condition| Repetition::Enabled(Switch { condition, shorthand: None })),
    ];
    let written: Vec<_> = written.into_iter().flatten().collect();
    if written.len() > 1 {
        reader.report.extend(written.iter().filter_map(Repetition::expr).map(|expr| {
            Diagnostic::error("Conflicting arguments")
                .at(&expr.span)
                .detail("`count`, `for_each` and `enabled` each decide how many instances there are.")
                .help("Keep one of them.")
        }));
    }
    written.into_iter().next().unwrap_or_default()
}

fn lifecycle(mode: Mode, block: &Block, report: &mut Diagnostics) -> (Lifecycle, Option<Arc<Expr>>) {
    let mut reader = Reader::new(block, &[("precondition", 0), ("postcondition", 0)], report);
    let mut lifecycle = Lifecycle {
        preconditions: reader.conditions("precondition"),
        postconditions: reader.conditions("postcondition"),
        ..Lifecycle::default()
    };
    if mode == Mode::Managed {
        lifecycle.create_before_destroy = reader.flag("create_before_destroy").unwrap_or(false);
        lifecycle.prevent_destroy = reader.flag("prevent_destroy").unwrap_or(false);
        lifecycle.ignore_changes =
            reader.expr("ignore_changes").map(|e| ignored(&e, reader.report)).unwrap_or_default();
        let drift = reader.attribute("ignore_drift");
        lifecycle.ignore_drift = drift
            .map(|found| super::IgnoreDrift { name: found.name.span, ignored: ignored(&found.value, reader.report) });
        lifecycle.replace_triggered_by = reader.items("replace_triggered_by");
        let splats = lifecycle.ignore_changes.paths.iter().filter(|ignored| ignored.path.is_none());
        reader.report.extend(splats.map(|ignored| invalid_path(&ignored.span)));
        reader.report.extend(lifecycle.replace_triggered_by.iter().filter_map(|expr| check_trigger(expr).err()));
    } else if mode == Mode::Ephemeral {
        for name in ["create_before_destroy", "prevent_destroy", "ignore_changes", "replace_triggered_by"] {
            let given = block.body.attribute(name).and_then(|_| reader.attribute(name));
            reader.report.extend(given.map(|given| {
                Diagnostic::error("Unexpected argument")
                    .at(&block.header)
                    .detail(format!("An ephemeral resource is never stored, so `{name}` has nothing to act on."))
                    .label(&given.name.span, "remove this")
            }));
        }
    }
    let enabled = reader.expr("enabled");
    reader.finish(&format!("The `lifecycle` of this {}", mode.noun()));
    (lifecycle, enabled)
}

fn invalid_path(span: &yuba_lang::Span) -> Diagnostic {
    Diagnostic::error("Invalid attribute path")
        .at(span)
        .detail("Each item names an attribute of this resource, with keys written out: `tags[\"Name\"]`.")
}

fn ignored(expr: &Expr, report: &mut Diagnostics) -> Ignored {
    if expr.as_native().is_ok_and(|native| matches!(&native.kind, ExprKind::Name(word) if word == "all")) {
        return Ignored { all: Some(expr.span.clone()), paths: Vec::new() };
    }
    let paths = list_items(expr, report).into_iter().filter_map(|item| {
        let (root, rest) = report.keep(item.as_reference().ok_or_else(|| invalid_path(&item.span)))?;
        let first = Step { kind: StepKind::Attribute(root.clone()), span: item.span.clone() };
        let steps: Vec<_> = [first].into_iter().chain(rest.iter().cloned()).collect();
        Some(IgnoredPath { span: item.span.clone(), path: literal_path(&steps), steps })
    });
    Ignored { all: None, paths: paths.collect() }
}

fn check_trigger(expr: &Expr) -> Result<(), Diagnostic> {
    let (mut resources, mut is_valid) = (0, expr.as_reference().is_some());
    expr.visit_references(&mut |root, span, steps| match Reference::parse(root, span, steps) {
        Ok((Reference::Resource(name), _)) if name.mode == Mode::Managed => resources += 1,
        Ok((Reference::CountIndex | Reference::EachKey, _)) => {}
        _ => is_valid = false,
    });
    if is_valid && resources == 1 {
        return Ok(());
    }
    Err(Diagnostic::error("Invalid replace_triggered_by")
        .at(&expr.span)
        .detail("Each item refers to one managed resource, and its keys may use only `count.index` or `each.key`.")
        .help("To watch any other value, make it the `input` of a `terraform_data` resource, and name that."))
}
