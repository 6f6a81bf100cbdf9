//! `provider` blocks, references to them, and the rules for passing them to modules.

use std::collections::BTreeMap;

use yuba_lang::syntax::{Block, Expr, ExprKind, StepKind};
use yuba_lang::{Diagnostic, Diagnostics};

use super::reader::{Reader, unquoted};
use super::resource::own_body;
use super::{Config, ProviderBlock, ProviderName, ProviderRef, settings};

pub(super) fn block(block: &Block, report: &mut Diagnostics) -> (ProviderName, ProviderBlock) {
    let mut reader = Reader::new(block, &[("_", 0)], report);
    let local = block.labels.first().map(|label| label.text.clone()).unwrap_or_default();
    let name = ProviderName { local, alias: reader.text("alias") };
    let for_each = reader.expr("for_each");
    if let (Some(for_each), None) = (&for_each, &name.alias) {
        let detail = "A provider's default configuration has exactly one instance.";
        let error = Diagnostic::error("Cannot be repeated").at(&for_each.span).detail(detail);
        reader.report.push(error.help("Give this block an `alias`."));
    }
    let versions = reader.expr("version").and_then(|expr| {
        let warning = Diagnostic::warning("Deprecated argument").at(&expr.span);
        reader.report.push(warning.help("Move the version constraint to `required_providers`."));
        reader.report.keep(settings::constraints(&expr))
    });
    let versions = versions.unwrap_or_default();
    (name, ProviderBlock { span: block.header.clone(), body: own_body(reader), for_each, versions })
}

pub(super) fn reference(expr: &Expr, report: &mut Diagnostics) -> Option<ProviderRef> {
    let mut native = unquoted(expr, report)?;
    // The parser takes the name of the provider `null` for the value.
    let root = if let ExprKind::Access { base, .. } = &mut native.kind { &mut **base } else { &mut native };
    if matches!(&root.kind, ExprKind::Literal(value) if value.is_null()) {
        root.kind = ExprKind::Name("null".into());
    }
    let parts = native.as_reference().and_then(|(local, steps)| {
        match steps.iter().map(|step| &step.kind).collect::<Vec<_>>()[..] {
            [] => Some((local, None, None)),
            [StepKind::Attribute(alias)] => Some((local, Some(alias), None)),
            [StepKind::Attribute(alias), StepKind::Index(key)] => Some((local, Some(alias), Some(key))),
            _ => None,
        }
    });
    let (local, alias, key) = report.keep(parts.ok_or_else(|| {
        Diagnostic::error("Invalid provider reference")
            .at(&expr.span)
            .detail("A provider configuration is named like `aws`, `aws.west` or `aws.region[each.key]`.")
    }))?;
    let name = ProviderName { local: local.clone(), alias: alias.cloned() };
    Some(ProviderRef { name, key: key.cloned(), span: Some(expr.span.clone()) })
}

/// A module call's `providers = { … }`.
pub(super) fn passed(expr: &Expr, report: &mut Diagnostics) -> BTreeMap<ProviderName, ProviderRef> {
    let mut passed = BTreeMap::new();
    let ExprKind::Object(entries) = &expr.kind else {
        let detail = "`providers` is written out like `{ aws = aws.west }`, and cannot be computed.";
        report.push(Diagnostic::error("Invalid provider reference").at(&expr.span).detail(detail));
        return passed;
    };
    for (inside, outside) in entries {
        let inside = reference(inside, report);
        if let (Some(inside), Some(outside)) = (inside, reference(outside, report))
            && passed.insert(inside.name.clone(), outside).is_some()
        {
            let detail = format!("`providers` passes `{}` more than once.", inside.name);
            report.push(Diagnostic::error("Declared twice").at(&expr.span).detail(detail));
        }
    }
    passed
}

/// Whether the block configures anything. An empty one in a module gives way to what the caller passes.
pub(crate) fn is_empty(block: &ProviderBlock) -> bool {
    block.body.attributes.is_empty() && block.body.blocks.is_empty() && block.for_each.is_none()
}

/// Checks what the module at `index` expects against what its caller passes.
pub(super) fn check_passing(config: &Config, index: usize, report: &mut Diagnostics) {
    let node = &config.modules[index];
    let (Some(call), Some(parent)) = (config.call(index), node.parent) else { return };
    let fail = |span, detail: String| Diagnostic::error("Invalid providers for a module").at(span).detail(detail);
    for (local, required) in &node.module.required_providers {
        let aliases = required.aliases.iter().map(|a| ProviderName { local: local.clone(), alias: Some(a.clone()) });
        let missing = aliases.filter(|n| !call.providers.contains_key(n) && !node.module.providers.contains_key(n));
        report.extend(missing.map(|name| {
            fail(&call.span, format!("{} needs the provider configuration `{name}`.", node.path))
                .help(format!("Pass it: `providers = {{ {name} = {local} }}`."))
        }));
    }
    for (name, outside) in &call.providers {
        let span = outside.span.as_ref().unwrap_or(&call.span);
        let wanted = node.module.provider_source(&name.local);
        let given = config.modules[parent].module.provider_source(&outside.name.local);
        if node.module.providers.get(name).is_some_and(|block| !is_empty(block)) {
            report.push(fail(span, format!("{} configures `{name}` itself, so it cannot be passed in.", node.path)));
        } else if wanted != given {
            let error = fail(span, format!("In {}, `{name}` means {wanted}, but this is {given}.", node.path));
            report.push(error.help("List the provider in the `required_providers` of both modules."));
        }
    }
    let Some(own) = node.module.providers.values().find(|block| !is_empty(block)) else { return };
    let callers = std::iter::successors(Some(index), |&index| config.modules[index].parent);
    for call in callers.filter_map(|index| config.call(index)) {
        if let Some(expr) = call.repetition.expr().or(call.depends_on.first()) {
            let detail = format!(
                "{} configures a provider itself, so it cannot be called with `count`, `for_each`, `enabled` or \
                 `depends_on`: removing the module would remove the provider that must delete its objects.",
                node.path
            );
            let error = fail(&expr.span, detail).label(&own.span, "configured here");
            report.push(error.help("Configure the provider in the root module, and pass it in."));
        }
    }
}
