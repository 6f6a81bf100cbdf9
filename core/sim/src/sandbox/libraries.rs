//! Sets aside the modules that come along with one that is called. Each would otherwise be planned as a unit.

use std::collections::BTreeSet;

use yuba_engine::config::is_config_file;
use yuba_engine::stack::{self, Found};

use super::Sandbox;

impl Sandbox {
    /// Called before each plan, since the files may have changed.
    pub(super) fn set_aside_spare_modules(&self) {
        self.spare_files.take();
        if !self.files.values().any(|text| text.contains("module")) {
            return;
        }
        let (units, _) = stack::find(&self.context(), &self.inputs());
        let libraries: BTreeSet<String> =
            units.iter().flat_map(|unit| modules(unit).filter_map(|module| library(&module, unit))).collect();
        let is_in_a_library = |folder: &str| ancestors(folder).any(|outer| libraries.contains(outer));
        let is_wanted = |unit: &&Found| {
            !is_in_a_library(&format!("/{}", unit.path))
                || unit.config.backend.kind != "local"
                || unit.config.backend.config.get("path").is_some()
                || self.files.contains_key(&format!("{}/terragrunt.hcl", unit.path))
        };
        let used: BTreeSet<String> = units.iter().filter(is_wanted).flat_map(modules).collect();
        let is_spare = |path: &&String| {
            let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
            let folder = format!("/{folder}");
            is_config_file(name) && is_in_a_library(&folder) && !used.contains(&folder)
        };
        self.spare_files.replace(self.files.keys().filter(is_spare).cloned().collect());
    }
}

/// The absolute folders of a unit's modules, its root module included.
fn modules(unit: &Found) -> impl Iterator<Item = String> {
    unit.config.modules.iter().map(|module| unit.folder.absolute(&module.folder).to_string())
}

/// `/a`, `/a/b` and `/a/b/c` for the last of these.
fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    folder.match_indices('/').skip(1).filter_map(|(end, _)| folder.get(..end)).chain([folder])
}

/// The outermost folder around a called module that is named like a collection of modules, or else the module's own.
/// One that holds the caller is the caller's project instead.
fn library(module: &str, caller: &Found) -> Option<String> {
    let is_library = |folder: &&str| {
        let name = folder.rsplit('/').next().unwrap_or_default();
        let is_published = name.strip_prefix("terraform-").is_some_and(|rest| rest.contains('-'));
        let holds_caller = *folder == "/" || ancestors(&caller.folder.path).any(|outer| outer == *folder);
        (name == "modules" || is_published || *folder == module) && !holds_caller
    };
    ancestors(module).find(is_library).map(str::to_owned)
}
