//! `terraform` blocks: required providers, the backend, and provider metadata.

use yuba_lang::eval::Constant;
use yuba_lang::syntax::{Attribute, Block, Expr, ExprKind};
use yuba_lang::{Diagnostic, Diagnostics, evaluate};
use yuba_value::Str;

use super::module::declare;
use super::reader::{Reader, duplicate, list_items};
use super::{Module, RequiredProvider, Version, VersionConstraints, providers, values};
use crate::{OPENTOFU_VERSION, ProviderSource};

pub(super) const BLOCKS: &[(&str, usize)] = &[
    ("backend", 1),
    ("state_store", 1),
    ("cloud", 0),
    ("required_providers", 0),
    ("provider_meta", 1),
    ("encryption", 0),
];

pub(super) fn decode(all: &[&Block], module: &mut Module, report: &mut Diagnostics) {
    let (mut backends, mut requirements) = (Vec::new(), Vec::new());
    for settings in all {
        let mut reader = Reader::new(settings, BLOCKS, report);
        reader.unsupported("cloud", "Use a `backend` block instead.");
        reader.unsupported("encryption", "Yuba can neither read nor write an encrypted state or plan.");
        if let Some(required) = reader.expr("required_version") {
            let checked = check_version(&required);
            reader.report.keep(checked);
        }
        reader.report.extend(refuse_experiments(settings));
        let _ = (reader.expr("language"), reader.expr("experiments"));
        backends.extend(reader.blocks_where(|kind| matches!(kind, "backend" | "state_store")));
        requirements.extend(reader.blocks("required_providers"));
        for meta in reader.blocks("provider_meta") {
            let name = meta.labels.first().map(|label| label.text.clone()).unwrap_or_default();
            declare(&mut module.provider_meta, ("provider_meta ", name), meta, |meta| &meta.header, reader.report);
        }
        reader.finish("A `terraform` block");
    }
    module.backend = only(backends, report);
    let requirements = only(requirements, report);
    for entry in requirements.map(|block| values::arguments(&block.body, "This block", report)).unwrap_or_default() {
        let required = required_provider(&entry, report);
        module.required_providers.insert(entry.name.text, required);
    }
}

fn refuse_experiments(settings: &Block) -> Option<Diagnostic> {
    let listed = &settings.body.attribute("experiments")?.value;
    let error = Diagnostic::error("Unsupported feature").at(&listed.span).help("Remove the argument.");
    let is_empty = matches!(&listed.kind, ExprKind::Tuple(items) if items.is_empty());
    (!is_empty).then(|| error.detail(format!("OpenTofu {OPENTOFU_VERSION} has no language experiments.")))
}

fn only(blocks: Vec<Block>, report: &mut Diagnostics) -> Option<Block> {
    let mut blocks = blocks.into_iter();
    let first = blocks.next()?;
    let what = format!("A `{}` block", first.kind.text);
    report.extend(blocks.map(|again| {
        let is_alike = again.kind.text == first.kind.text;
        let help =
            if is_alike { "Merge the two." } else { "The state has one place: keep `backend` or `state_store`." };
        duplicate(&what, &again.header, &first.header).help(help)
    }));
    Some(first)
}

fn text(expr: &Expr) -> Result<Str, Diagnostics> {
    let value = evaluate(&expr.as_plain_json(), &Constant)?;
    let text = value.as_str().cloned().or_else(|| value.as_number().map(|number| number.to_string().into()));
    text.ok_or_else(|| Diagnostic::error("Wrong type").at(&expr.span).detail("A string is needed here.").into())
}

pub(super) fn constraints(expr: &Expr) -> Result<VersionConstraints, Diagnostics> {
    text(expr)?.parse().map_err(|error: Diagnostic| error.at(&expr.span).into())
}

fn check_version(expr: &Expr) -> Result<(), Diagnostics> {
    let wanted = constraints(expr)?;
    if wanted.allows(&OPENTOFU_VERSION.parse::<Version>()?) {
        return Ok(());
    }
    Err(Diagnostic::error("Unsupported OpenTofu version")
        .at(&expr.span)
        .detail(format!("This module asks for {wanted}, and Yuba plans as OpenTofu {OPENTOFU_VERSION} does."))
        .into())
}

fn required_provider(entry: &Attribute, report: &mut Diagnostics) -> RequiredProvider {
    let mut required = RequiredProvider {
        span: entry.name.span.clone(),
        source: ProviderSource::implied(&entry.name.text),
        versions: VersionConstraints::default(),
        aliases: Vec::new(),
    };
    let ExprKind::Object(fields) = &entry.value.kind else {
        required.versions = report.keep(constraints(&entry.value)).unwrap_or_default();
        return required;
    };
    for (key, value) in fields {
        let invalid = |span, detail: String| Diagnostic::error("Invalid required provider").at(span).detail(detail);
        match report.keep(text(key)).as_deref() {
            Some("source") => {
                let parse = |text: Str| text.parse().map_err(|error: Diagnostic| error.at(&value.span).into());
                required.source = report.keep(text(value).and_then(parse)).unwrap_or(required.source);
            }
            Some("version") => required.versions = report.keep(constraints(value)).unwrap_or_default(),
            Some("configuration_aliases") => {
                for item in list_items(value, report) {
                    match providers::reference(&item, report).map(|found| found.name) {
                        Some(name) if name.local == entry.name.text => required.aliases.extend(name.alias),
                        _ => report
                            .push(invalid(&value.span, format!("Each alias is written `{}.NAME`.", entry.name.text))),
                    }
                }
            }
            Some(other) => report.push(
                invalid(&key.span, format!("A required provider has no `{other}`."))
                    .suggest(other, ["source", "version", "configuration_aliases"]),
            ),
            None => {}
        }
    }
    required
}
