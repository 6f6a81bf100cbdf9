//! Sets aside the modules that come along with one that is called. Each would otherwise be planned as a unit.

use std::collections::BTreeSet;

use yuba_lang::Folder;

use super::unit::Unit;

pub(super) fn drop_spare_modules(root: &Folder, units: &mut Vec<Unit>) {
    let libraries: BTreeSet<String> = units.iter().flat_map(|unit| libraries_of(root, unit)).collect();
    units.retain(|unit| {
        let folder = root.join(unit.path());
        let backend = &unit.config.backend;
        !ancestors(&folder.path).any(|outer| libraries.contains(outer))
            || unit.reading.is_some()
            || backend.kind != "local"
            || backend.config.get("path").is_some()
            || folder.kind("terraform.tfstate").is_some()
    });
}

fn libraries_of(root: &Folder, unit: &Unit) -> Vec<String> {
    let caller = unit.recipe.layout.folder(root);
    let library = |module| library(&caller.absolute(module), &caller.path);
    unit.config.modules.iter().filter_map(|module| library(&module.folder)).collect()
}

/// `/a`, `/a/b` and `/a/b/c` for the last of these.
fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    folder.match_indices('/').skip(1).filter_map(|(end, _)| folder.get(..end)).chain([folder])
}

/// The outermost folder around a called module that is named like a collection of modules, or else the module's own.
/// One that holds the caller is the caller's project instead.
fn library(module: &str, caller: &str) -> Option<String> {
    let is_library = |folder: &&str| {
        let name = folder.rsplit('/').next().unwrap_or_default();
        let is_published = name.strip_prefix("terraform-").is_some_and(|rest| rest.contains('-'));
        let holds_caller = *folder == "/" || ancestors(caller).any(|outer| outer == *folder);
        (name == "modules" || is_published || *folder == module) && !holds_caller
    };
    ancestors(module).find(is_library).map(str::to_owned)
}
