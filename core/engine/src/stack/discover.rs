//! Finds the units below a folder.

use std::collections::BTreeSet;

use yuba_lang::{Diagnostic, Diagnostics, FileKind, Folder, clean_path};
use yuba_value::Str;

use super::libraries::drop_spare_modules;
use super::terragrunt::{self, Outputs, Reader};
use super::unit::{Unit, variable_name};
use super::{Found, StackContext};
use crate::Inputs;
use crate::config::is_config_file;
use crate::config::policies::is_policy_file;
use crate::inputs::variable_of;

const DEEPEST_FOLDER: usize = 32;
const MOST_FOLDERS: usize = 100_000;
const UNSUPPORTED_FILES: [&str; 2] = ["terragrunt.stack.hcl", "terragrunt.hcl.json"];

struct Candidate {
    path: Str,
    has_config: bool,
    is_terragrunt: bool,
}

/// The units, sorted by path, without reading any state. The diagnostics leave out what is wrong within a unit.
pub fn find(stack: &StackContext, inputs: &Inputs) -> (Vec<Found>, Diagnostics) {
    let root = &stack.base.folder;
    let (units, diagnostics) =
        survey(stack, &Reader::new(root, stack.base.machine.clone(), Default::default()), inputs);
    let found = units.into_iter().map(|unit| {
        let (layout, backend) = (&unit.recipe.layout, unit.recipe.backend(&unit.config));
        let store = (layout.store_folder(root, &backend), backend);
        let mut backend = unit.recipe.own_backend(stack, &unit.config);
        if !unit.has_backend || unit.config.has_errors {
            backend.block = Err(unit.diagnostics);
        }
        Found { path: layout.unit.clone(), folder: layout.folder(root), config: unit.config, store, backend }
    });
    (found.collect(), diagnostics)
}

/// Each unit as it is while all outputs of the others are unknown.
pub(super) fn survey(stack: &StackContext, reader: &Reader, inputs: &Inputs) -> (Vec<Unit>, Diagnostics) {
    let root = &stack.base.folder;
    let mut diagnostics = Diagnostics::default();
    let mut policies = Vec::new();
    let mut candidates = candidates(root, &mut policies, &mut diagnostics);
    candidates.sort_by_key(|candidate| !candidate.is_terragrunt);

    let (mut modules, mut shared_files) = (BTreeSet::new(), BTreeSet::new());
    let mut prepared = Vec::new();
    for candidate in candidates {
        let own = root.absolute(&candidate.path);
        if !candidate.is_terragrunt && modules.contains(&own) {
            continue;
        }
        let unit = Unit::prepare(stack, reader, &candidate.path, inputs, &Outputs::new());
        let folder = unit.recipe.layout.folder(root);
        let used = unit.config.modules.iter().map(|module| folder.absolute(&module.folder));
        modules.extend(used.filter(|module| *module != own));
        shared_files.extend(unit.reading.iter().flat_map(|reading| reading.shared_files.clone()));
        prepared.push((candidate, folder.path != own, unit));
    }
    prepared.retain(|(candidate, has_source, _)| {
        let folder = root.join(&candidate.path);
        match candidate.is_terragrunt {
            true => {
                candidate.has_config || *has_source || !shared_files.contains(&folder.absolute(terragrunt::FILE_NAME))
            }
            false => !modules.contains(&folder.path),
        }
    });
    let mut units: Vec<_> = prepared.into_iter().map(|(_, _, unit)| unit).collect();
    drop_spare_modules(root, &mut units);
    units.sort_by(|a, b| a.path().cmp(b.path()));

    if units.is_empty() && !diagnostics.has_errors() {
        let detail = "Neither this folder nor any below it holds a `.tf` file or a `terragrunt.hcl`.";
        diagnostics.push(Diagnostic::error("No units found").detail(detail));
    }
    diagnostics.extend(unused_policies(root, &units, &policies));
    diagnostics.extend(undeclared_variables(&units, inputs));
    (units, diagnostics)
}

fn unused_policies(root: &Folder, units: &[Unit], files: &[String]) -> Vec<Diagnostic> {
    let folders = |unit: &Unit| [root.join(unit.path()).path, unit.recipe.layout.folder(root).path];
    let used: BTreeSet<_> = units.iter().flat_map(folders).collect();
    let unused = files.iter().filter(|file| !used.contains(&root.join(&clean_path(&format!("{file}/.."))).path));
    let warning = |file: &String| {
        Diagnostic::warning("A policy file guards nothing")
            .detail(format!("{} lies in no unit's folder, so its rules are not checked.", root.display(file)))
            .help("Put it in each unit that it is for, or in the module that those units name as their `source`.")
    };
    unused.map(warning).collect()
}

fn undeclared_variables(units: &[Unit], inputs: &Inputs) -> Vec<Diagnostic> {
    let declared: BTreeSet<_> =
        units.iter().flat_map(|unit| unit.config.root().variables.keys()).map(Str::as_str).collect();
    let undeclared = inputs.arguments.iter().filter_map(variable_name).filter(|name| !declared.contains(name));
    let refuse = |name| {
        let detail = format!("`-var` sets `{name}`, which no unit declares.");
        Diagnostic::error("Value for an undeclared variable").detail(detail).suggest(name, &declared)
    };
    let stray = inputs.unknown.iter().filter(|unknown| !declared.contains(variable_of(unknown)));
    undeclared.map(refuse).chain(stray.map(|unknown| crate::inputs::undeclared(unknown, &declared))).collect()
}

/// Every folder that is not hidden and holds configuration, each before those inside it. Notes policy files on the way.
fn candidates(root: &Folder, policies: &mut Vec<String>, diagnostics: &mut Diagnostics) -> Vec<Candidate> {
    let mut found = Vec::new();
    let mut pending = vec![(".".to_owned(), 0)];
    let mut visited = 0;
    while let Some((path, depth)) = pending.pop() {
        visited += 1;
        if depth > DEEPEST_FOLDER || visited > MOST_FOLDERS {
            let detail = format!(
                "Yuba looks through {MOST_FOLDERS} folders, {DEEPEST_FOLDER} deep, and stopped at {}.",
                root.display(&path)
            );
            let help = "Start from a folder further down, or remove a link that leads in a circle.";
            diagnostics.push(Diagnostic::error("Too many folders").detail(detail).help(help));
            return Vec::new();
        }
        let listed = root.list(&path).map_err(|error| {
            Diagnostic::error("Cannot read a folder").detail(format!("{}: {error}.", root.display(&path)))
        });
        let mut candidate = Candidate { path: path.as_str().into(), has_config: false, is_terragrunt: false };
        for entry in diagnostics.keep(listed).unwrap_or_default().iter().rev() {
            let inner = clean_path(&format!("{path}/{}", entry.name));
            match entry.kind {
                FileKind::Folder if !entry.name.starts_with('.') => pending.push((inner, depth + 1)),
                FileKind::File if UNSUPPORTED_FILES.contains(&entry.name.as_str()) => diagnostics.push(
                    Diagnostic::error("Unsupported Terragrunt feature")
                        .detail(format!("Yuba does not read {}.", root.display(&inner)))
                        .help("Give each unit a folder with a `terragrunt.hcl`."),
                ),
                FileKind::File if is_policy_file(&entry.name) => policies.push(inner),
                FileKind::File => {
                    candidate.is_terragrunt |= entry.name == terragrunt::FILE_NAME;
                    candidate.has_config |= is_config_file(&entry.name);
                }
                _ => {}
            }
        }
        if candidate.has_config || candidate.is_terragrunt {
            found.push(candidate);
        }
    }
    found
}
