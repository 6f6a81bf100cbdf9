//! Override files: their blocks are merged into the originals before anything is decoded.

use yuba_lang::syntax::{Attribute, Block, Body, ExprKind};
use yuba_lang::{Diagnostic, Diagnostics};
use yuba_value::Str;

pub(super) fn apply(blocks: &mut Vec<Block>, patch: Block, report: &mut Diagnostics) {
    let refuse = |detail: String| Diagnostic::error("Invalid override").at(&patch.header).detail(detail);
    let kind = patch.kind.text.as_str();
    match kind {
        "locals" => override_locals(blocks, &patch, report),
        "terraform" => override_settings(blocks, patch),
        "moved" | "removed" | "import" | "check" => {
            report.push(refuse(format!("An override file cannot hold a `{kind}` block.")));
        }
        _ => match blocks.iter_mut().find(|block| identity(block) == identity(&patch)) {
            Some(original) => {
                refuse_parts(&patch.body, report);
                let body = settle_condition(original, &patch.body, report);
                merge(&mut original.body, &body);
            }
            None if kind == "provider" && alias(&patch).is_none() => blocks.push(patch),
            None => report.push(
                refuse(format!("No other file declares this `{kind}` block, so there is nothing to override."))
                    .help("Move the block to a file whose name does not end in `override`."),
            ),
        },
    }
}

fn identity(block: &Block) -> (&Str, Vec<&Str>, Option<&Str>) {
    (&block.kind.text, block.labels.iter().map(|label| &label.text).collect(), alias(block))
}

fn alias(block: &Block) -> Option<&Str> {
    match &block.body.attribute("alias").filter(|_| block.kind.text == "provider")?.value.kind {
        ExprKind::Literal(value) => value.as_str(),
        ExprKind::JsonString { text, .. } => Some(text),
        _ => None,
    }
}

fn refuse_parts(patch: &Body, report: &mut Diagnostics) {
    let nested = patch.blocks.iter().filter(|block| block.kind.text == "lifecycle").flat_map(|l| &l.body.blocks);
    let names = patch.attribute("depends_on").map(|attribute| &attribute.name).into_iter();
    let names = names.chain(patch.blocks.iter().chain(nested).map(|block| &block.kind));
    let fixed = names.filter(|n| matches!(&*n.text, "depends_on" | "validation" | "precondition" | "postcondition"));
    report.extend(fixed.map(|name| {
        Diagnostic::error("Invalid override").at(&name.span).detail(format!("`{}` cannot be overridden.", name.text))
    }));
}

/// OpenTofu merges `count` and `for_each` but not `lifecycle { enabled }`, and of two that then meet, one wins.
/// Doing otherwise could destroy what it keeps, so Yuba follows it, and warns. Answers what is left of `patch`.
fn settle_condition(original: &mut Block, patch: &Body, report: &mut Diagnostics) -> Body {
    let unpacked = |body: &Body| with_known_blocks(body, &|name| (name == "lifecycle").then_some(0));
    let mut patch = unpacked(patch);
    let repeats = |name| patch.attribute(name).is_some();
    let ignored = if !repeats("count") && !repeats("for_each") {
        take_condition(&mut patch).map(|lost| (lost, "An override file cannot set `enabled` in `lifecycle`."))
    } else if repeats("count") || original.kind.text == "module" {
        original.body = unpacked(&original.body);
        let why = "An override file repeats this block, which replaces its condition.";
        take_condition(&mut original.body).map(|lost| (lost, why))
    } else if take_condition(&mut unpacked(&original.body)).is_some() {
        let why = "The block has `lifecycle { enabled }`, which an override file's `for_each` does not replace.";
        take(&mut patch, "for_each").map(|lost| (lost, why))
    } else {
        None
    };
    report.extend(ignored.map(|(lost, why)| {
        let warning = Diagnostic::warning("An argument has no effect").at(&lost.name.span).detail(why);
        warning.help("Decide the block's instances in one file, from a variable or a local that can be overridden.")
    }));
    patch
}

fn take(body: &mut Body, name: &str) -> Option<Attribute> {
    body.attributes.extract_if(.., |attribute| attribute.name.text == name).next()
}

fn take_condition(body: &mut Body) -> Option<Attribute> {
    take(&mut body.blocks.iter_mut().find(|block| block.kind.text == "lifecycle")?.body, "enabled")
}

/// Where JSON cannot tell, these are blocks.
fn with_known_blocks(body: &Body, labels_of: &dyn Fn(&str) -> Option<usize>) -> Body {
    body.with_blocks(labels_of).map_or_else(|_| body.clone(), std::borrow::Cow::into_owned)
}

/// Each argument replaces its namesake, and each kind of block all of its kind. Only `lifecycle` merges inside.
fn merge(original: &mut Body, patch: &Body) {
    let labels_of = |name: &str| [("lifecycle", 0), ("dynamic", 1)].into_iter().find(|k| k.0 == name).map(|k| k.1);
    let is_json = original.is_json || patch.is_json;
    *original = with_known_blocks(original, &labels_of);
    let mut patch = with_known_blocks(patch, &labels_of);
    if let Some(lifecycle) = original.blocks.iter_mut().find(|block| block.kind.text == "lifecycle") {
        for inner in patch.blocks.extract_if(.., |block| block.kind.text == "lifecycle") {
            merge(&mut lifecycle.body, &inner.body);
        }
    }
    let name_of = |block: &Block| match block.labels.first() {
        Some(label) if block.kind.text == "dynamic" => label.text.clone(),
        _ => block.kind.text.clone(),
    };
    let names = patch.attributes.iter().map(|attribute| attribute.name.text.clone());
    let names: Vec<Str> = names.chain(patch.blocks.iter().map(name_of)).collect();
    original.attributes.retain(|attribute| !names.contains(&attribute.name.text));
    original.blocks.retain(|block| !names.contains(&name_of(block)));
    original.attributes.extend(patch.attributes);
    original.blocks.extend(patch.blocks);
    original.is_json = is_json;
}

fn override_locals(blocks: &mut [Block], patch: &Block, report: &mut Diagnostics) {
    for local in with_known_blocks(&patch.body, &|_| None).attributes {
        let originals = blocks.iter_mut().filter(|block| block.kind.text == "locals");
        match originals.flat_map(|block| &mut block.body.attributes).find(|a| a.name.text == local.name.text) {
            Some(original) => *original = local,
            None => report.push(Diagnostic::error("Invalid override").at(&local.name.span).detail(format!(
                "No other file declares `local.{}`, so there is nothing to override.",
                local.name.text
            ))),
        }
    }
}

/// A backend replaces the backend, and required providers merge one by one.
fn override_settings(blocks: &mut Vec<Block>, mut patch: Block) {
    let labels_of = |name: &str| super::settings::BLOCKS.iter().find(|kind| kind.0 == name).map(|kind| kind.1);
    patch.body = with_known_blocks(&patch.body, &labels_of);
    let is_store = |block: &Block| matches!(&*block.kind.text, "backend" | "state_store" | "cloud");
    for settings in blocks.iter_mut().filter(|block| block.kind.text == "terraform") {
        settings.body = with_known_blocks(&settings.body, &labels_of);
        settings.body.attributes.retain(|attribute| patch.body.attribute(&attribute.name.text).is_none());
        if patch.body.blocks.iter().any(is_store) {
            settings.body.blocks.retain(|block| !is_store(block));
        }
        if let Some(required) = settings.body.blocks.iter_mut().find(|block| block.kind.text == "required_providers") {
            for more in patch.body.blocks.extract_if(.., |block| block.kind.text == "required_providers") {
                merge(&mut required.body, &more.body);
            }
        }
    }
    blocks.push(patch);
}
