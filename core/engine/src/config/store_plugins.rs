//! Without the proposal `store-plugins`, a state is kept only where OpenTofu can keep it.

use yuba_lang::Diagnostic;
use yuba_lang::syntax::Block;

use crate::{Proposal, Proposals};

const OPENTOFU_BACKENDS: [&str; 12] =
    ["azurerm", "consul", "cos", "gcs", "http", "inmem", "kubernetes", "local", "oss", "pg", "remote", "s3"];

/// OpenTofu's answer to a `backend` or `state_store` block that only a plugin could serve.
pub(super) fn switched_off(block: &Block, proposals: &Proposals) -> Option<Diagnostic> {
    let name = &block.labels.first().filter(|_| !proposals.has(Proposal::StorePlugins))?.text;
    let refusal = match block.kind.text.as_str() {
        "backend" if OPENTOFU_BACKENDS.contains(&name.as_str()) => return None,
        "backend" => Diagnostic::error("Unknown backend")
            .detail(format!("OpenTofu has no backend `{name}`, and only a change to OpenTofu itself can add one.")),
        kind => Diagnostic::error("Unknown block").detail(format!("OpenTofu has no `{kind}` block.")),
    };
    let help =
        "A store in a plugin is a proposal. Add `store-plugins` to `-proposals`, or use a backend that OpenTofu has.";
    Some(refusal.at(&block.header).help(help))
}
