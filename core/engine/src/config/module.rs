//! Gathers a folder's top-level blocks into one module.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use yuba_lang::syntax::{Block, Body};
use yuba_lang::{Diagnostic, Diagnostics, Span};

use super::files::ModuleFiles;
use super::reader::{Reader, check_names, duplicate};
use super::{CheckBlock, Module, overrides, providers, refactoring, resource, settings, values};
use crate::Mode;

const BLOCKS: &[(&str, usize)] = &[
    ("terraform", 0),
    ("provider", 1),
    ("variable", 1),
    ("locals", 0),
    ("output", 1),
    ("module", 1),
    ("resource", 2),
    ("data", 2),
    ("ephemeral", 2),
    ("moved", 0),
    ("import", 0),
    ("removed", 0),
    ("check", 1),
];

pub(super) fn decode(files: &ModuleFiles, report: &mut Diagnostics) -> Module {
    let mut blocks: Vec<_> = files.primary.iter().flat_map(|body| top_level(body, report)).collect();
    for body in &files.overrides {
        for patch in top_level(body, report) {
            overrides::apply(&mut blocks, patch, report);
        }
    }
    let mut module = Module::default();
    let all_settings: Vec<_> = blocks.iter().filter(|block| block.kind.text == "terraform").collect();
    settings::decode(&all_settings, &mut module, report);
    for block in &blocks {
        check_names(block, report);
        module.add(block, report);
    }
    module
}

fn top_level(body: &Body, report: &mut Diagnostics) -> Vec<Block> {
    let mut reader = Reader::of_body(body, &body.span, BLOCKS, report);
    let blocks = reader.blocks_where(|_| true);
    reader.finish("The top level of a file");
    blocks
}

pub(super) fn declare<K: Ord + std::fmt::Display, T>(
    declared: &mut BTreeMap<K, T>,
    (prefix, name): (&str, K),
    item: T,
    span_of: impl Fn(&T) -> &Span,
    report: &mut Diagnostics,
) {
    match declared.entry(name) {
        Entry::Vacant(slot) => drop(slot.insert(item)),
        Entry::Occupied(first) => {
            report.push(duplicate(&format!("`{prefix}{}`", first.key()), span_of(&item), span_of(first.get())));
        }
    }
}

impl Module {
    fn add(&mut self, block: &Block, report: &mut Diagnostics) {
        let name = block.labels.first().map(|label| label.text.clone()).unwrap_or_default();
        match block.kind.text.as_str() {
            "variable" => {
                let variable = values::variable(block, report);
                declare(&mut self.variables, ("var.", name), variable, |variable| &variable.span, report);
            }
            "locals" => {
                for local in values::arguments(&block.body, "A `locals` block", report) {
                    let name = local.name.text.clone();
                    declare(&mut self.locals, ("local.", name), local, |local| &local.name.span, report);
                }
            }
            "output" => {
                if let Some(output) = values::output(block, report) {
                    declare(&mut self.outputs, ("output.", name), output, |output| &output.span, report);
                }
            }
            "module" => {
                if let Some(call) = resource::call(block, report) {
                    declare(&mut self.calls, ("module.", name), call, |call| &call.span, report);
                }
            }
            "provider" => {
                let (name, provider) = providers::block(block, report);
                declare(&mut self.providers, ("provider ", name), provider, |provider| &provider.span, report);
            }
            "resource" => self.add_resource(Mode::Managed, block, None, report),
            "data" => self.add_resource(Mode::Data, block, None, report),
            "ephemeral" => self.add_resource(Mode::Ephemeral, block, None, report),
            "check" => self.add_check(name, block, report),
            "moved" => self.moves.extend(refactoring::moved(block, report)),
            "removed" => self.removals.extend(refactoring::removed(block, report)),
            "import" => self.imports.extend(refactoring::import(block, report)),
            _ => {}
        }
    }

    fn add_resource(&mut self, mode: Mode, block: &Block, check: Option<yuba_value::Str>, report: &mut Diagnostics) {
        let Some((name, mut resource)) = resource::resource(mode, block, report) else { return };
        if let (Some(_), Some(repetition)) = (&check, resource.repetition.expr()) {
            let detail = "A data source inside a `check` block has exactly one instance.";
            report.push(Diagnostic::error("Cannot be repeated").at(&repetition.span).detail(detail));
        }
        resource.check = check;
        declare(&mut self.resources, ("", name), resource, |resource| &resource.span, report);
    }

    fn add_check(&mut self, name: yuba_value::Str, block: &Block, report: &mut Diagnostics) {
        let mut reader = Reader::new(block, &[("data", 2), ("assert", 0)], report);
        let (data, assertions) = (reader.block("data"), reader.conditions("assert"));
        reader.finish("A `check` block");
        if assertions.is_empty() {
            let detail = "A `check` block needs at least one `assert` block.";
            report.push(Diagnostic::error("Missing block").at(&block.header).detail(detail));
        }
        if let Some(data) = data {
            self.add_resource(Mode::Data, &data, Some(name.clone()), report);
        }
        let check = CheckBlock { span: block.header.clone(), assertions };
        declare(&mut self.checks, ("check.", name), check, |check| &check.span, report);
    }
}
