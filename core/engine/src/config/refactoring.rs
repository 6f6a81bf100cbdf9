//! `moved`, `removed` and `import` blocks.

use yuba_lang::syntax::Block;
use yuba_lang::{Diagnostic, Diagnostics};

use super::reader::Reader;
use super::{Import, Moved, Removed, providers};
use crate::{Key, Mode, Target};

fn target(reader: &mut Reader, name: &'static str) -> Option<(Target, yuba_lang::Span)> {
    let expr = reader.required(name)?;
    Some((reader.report.keep(Target::from_expr(&expr))?, expr.span.clone()))
}

fn mode(target: &Target) -> Option<Mode> {
    target.resource.as_ref().map(|resource| resource.mode)
}

pub(super) fn moved(block: &Block, report: &mut Diagnostics) -> Option<Moved> {
    let mut reader = Reader::new(block, &[], report);
    let (from, to) = (target(&mut reader, "from"), target(&mut reader, "to"));
    reader.finish("A `moved` block");
    let moved = Moved { span: block.header.clone(), from: from?.0, to: to?.0 };
    if mode(&moved.from) != mode(&moved.to) || mode(&moved.from) == Some(Mode::Ephemeral) {
        let detail = "`from` and `to` must both name resources, both data sources, or both modules.";
        report.push(Diagnostic::error("Invalid move").at(&moved.span).detail(detail));
        return None;
    }
    Some(moved)
}

pub(super) fn removed(block: &Block, report: &mut Diagnostics) -> Option<Removed> {
    let mut reader = Reader::new(block, &[("lifecycle", 0), ("provisioner", 1), ("connection", 0)], report);
    reader.unsupported("provisioner", "Apply this removal with OpenTofu.");
    reader.unsupported("connection", "It serves only provisioners, which Yuba does not run.");
    let from = target(&mut reader, "from");
    let destroy = reader.block("lifecycle").and_then(|lifecycle| {
        let mut reader = Reader::new(&lifecycle, &[], reader.report);
        let destroy = reader.flag("destroy");
        reader.finish("The `lifecycle` of a `removed` block");
        destroy
    });
    reader.finish("A `removed` block");
    let (from, span) = from?;
    if from.has_keys() || mode(&from).is_some_and(|mode| mode != Mode::Managed) {
        let detail = "`from` names a whole managed resource or module, with no instance key.";
        report.push(Diagnostic::error("Invalid removal").at(&span).detail(detail));
        return None;
    }
    if destroy.is_none() {
        let warning = Diagnostic::warning("The object is forgotten, not destroyed").at(&block.header);
        report.push(warning.help("Say which you mean with `lifecycle { destroy = false }`, or `true`."));
    }
    Some(Removed { span: block.header.clone(), from, destroy: destroy.unwrap_or(false) })
}

pub(super) fn import(block: &Block, report: &mut Diagnostics) -> Option<Import> {
    let mut reader = Reader::new(block, &[], report);
    let (to, id, for_each) = (reader.required("to"), reader.required("id"), reader.expr("for_each"));
    let provider = reader.expr("provider").and_then(|expr| providers::reference(&expr, reader.report));
    reader.finish("An `import` block");
    let to = report.keep(to?.as_native().map(std::borrow::Cow::into_owned))?;
    let target = report.keep(Target::from_expr_with(&to, &mut |_| Ok(Key::Single)))?;
    let instance = target.as_instance().filter(|instance| instance.resource.mode == Mode::Managed);
    let invalid = || Diagnostic::error("Invalid import").at(&to.span).detail("`to` must name a managed resource.");
    let instance = report.keep(instance.ok_or_else(invalid))?;
    Some(Import { span: block.header.clone(), to, block: instance.block(), id: id?, for_each, provider })
}
