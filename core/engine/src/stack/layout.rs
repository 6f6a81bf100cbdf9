//! Where a unit's files are. Terragrunt copies them into a cache folder and works there; Yuba lays the same
//! files over each other in memory, and uses the cache folder only to find what Terragrunt keeps in it.

use std::collections::BTreeMap;
use std::io;
use std::rc::Rc;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde::{Deserialize, Serialize};
use sha1::{Digest, Sha1};
use yuba_lang::{Diagnostic, Entry, FileKind, Files, Folder};
use yuba_value::Str;

use super::paths;
use super::terragrunt::{Generated, Located};
use crate::Backend;

/// Its paths start from the stack's folder, so that they hold wherever that is.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Layout {
    pub unit: Str,
    /// `None` for a plain root module.
    pub source: Option<ModuleSource>,
    pub generated: Generated,
}

/// `PACKAGE//MODULE`: the folder that Terragrunt copies, and the root module inside it.
#[derive(Clone, Serialize, Deserialize)]
pub struct ModuleSource {
    package: String,
    module: String,
}

impl ModuleSource {
    pub fn own_folder(unit: &str) -> ModuleSource {
        ModuleSource { package: unit.into(), module: ".".into() }
    }

    pub fn parse(source: &Located, stack: &Folder, unit: &str) -> Result<ModuleSource, Diagnostic> {
        let text = source.text("source")?;
        let (package, module) = text.split_once("//").unwrap_or((&text, "."));
        let first = package.split('/').next().unwrap_or_default();
        let package = paths::join(&stack.absolute(unit), if package.is_empty() { "/" } else { package });
        let (package, module) = (paths::relative(&stack.path, &package), yuba_lang::clean_path(&format!("./{module}")));
        let folder = stack.join(&package).join(&module);
        if folder.kind(".") == Some(FileKind::Folder) {
            return Ok(ModuleSource { package, module });
        }
        // The source is not quoted, since a URL may hold a token.
        Err(if first.contains(':') || first.trim_start_matches('.').contains('.') {
            Diagnostic::error("Unsupported Terragrunt feature")
                .detail("Yuba does not fetch a remote `source`.")
                .help("Check the module out, and give the path to its folder.")
        } else {
            Diagnostic::error("Module not found").detail(format!("There is no folder {}.", folder.label))
        }
        .at(&source.span))
    }
}

impl Layout {
    /// The root module as OpenTofu would see it.
    pub fn folder(&self, stack: &Folder) -> Folder {
        let unit = stack.join(&self.unit);
        let Some(source) = &self.source else { return unit };
        let module = stack.join(&source.package).join(&source.module);
        let overlay = Overlay {
            files: stack.files.clone(),
            generated: self.generated.clone(),
            module: module.path.clone(),
            unit: unit.path,
            cache: self.working_folder(stack).path,
        };
        Folder { files: Rc::new(overlay), ..module }
    }

    /// The folder that `backend` is opened from: a relative path to a statefile starts where OpenTofu would run.
    pub fn store_folder(&self, stack: &Folder, backend: &Backend) -> Folder {
        if backend.kind == "local" { self.working_folder(stack) } else { stack.join(&self.unit) }
    }

    pub fn working_folder(&self, stack: &Folder) -> Folder {
        let unit = stack.join(&self.unit);
        let Some(source) = &self.source else { return unit };
        let package = format!("file://{}", stack.absolute(&source.package));
        let [of_unit, of_package] =
            [&unit.path, &package].map(|text| BASE64_URL_SAFE_NO_PAD.encode(Sha1::digest(text)));
        unit.join(&format!(".terragrunt-cache/{of_unit}/{of_package}/{}", source.module))
    }
}

/// The module's folder, below the unit's own files, below the generated ones.
struct Overlay {
    files: Rc<dyn Files>,
    generated: Generated,
    module: String,
    unit: String,
    cache: String,
}

impl Overlay {
    /// The path from the module's folder, for a path inside it.
    fn inside(&self, path: &str) -> Option<String> {
        Some(paths::relative(&self.module, path)).filter(|rest| rest.split('/').next() != Some(".."))
    }

    /// The real paths that may stand behind `path`, the topmost first.
    fn layers(&self, path: &str) -> Vec<String> {
        let Some(rest) = self.inside(path) else { return vec![path.into()] };
        let is_installed = rest.split('/').next() == Some(".terraform");
        let folders = [&self.unit, &self.module].into_iter().chain(is_installed.then_some(&self.cache));
        let mut layers: Vec<_> = folders.map(|folder| paths::join(folder, &rest)).collect();
        layers.dedup();
        layers
    }

    fn generated_at(&self, path: &str) -> Option<&Option<String>> {
        self.generated.get(&self.inside(path)?)
    }

    /// What the generated files add to a folder, or take from it.
    fn generated_in(&self, path: &str) -> impl Iterator<Item = (&str, Option<FileKind>)> {
        let prefix = self.inside(path).map(|rest| if rest == "." { String::new() } else { rest + "/" });
        self.generated.iter().filter_map(move |(file, text)| {
            let rest = file.strip_prefix(prefix.as_ref()?)?;
            match rest.split_once('/') {
                Some((folder, _)) => Some((folder, Some(FileKind::Folder))),
                None => Some((rest, text.as_ref().map(|_| FileKind::File))),
            }
        })
    }
}

impl Files for Overlay {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        if let Some(text) = self.generated_at(path) {
            return text.clone().map(String::into_bytes).ok_or_else(|| io::ErrorKind::NotFound.into());
        }
        let found = self.layers(path).into_iter().find(|layer| self.files.kind(layer).is_some());
        self.files.read(found.as_deref().unwrap_or(path))
    }

    fn size(&self, path: &str) -> Option<u64> {
        self.layers(path).iter().find_map(|layer| self.files.size(layer)).filter(|_| self.generated_at(path).is_none())
    }

    fn list(&self, path: &str) -> io::Result<Vec<Entry>> {
        if self.kind(path) != Some(FileKind::Folder) {
            return self.files.list(path);
        }
        let mut entries = BTreeMap::new();
        for layer in self.layers(path).iter().rev().filter(|layer| self.files.kind(layer) == Some(FileKind::Folder)) {
            entries.extend(self.files.list(layer)?.into_iter().map(|entry| (entry.name, Some(entry.kind))));
        }
        entries.extend(self.generated_in(path).map(|(name, kind)| (name.into(), kind)));
        Ok(entries.into_iter().filter_map(|(name, kind)| Some(Entry { name, kind: kind? })).collect())
    }

    fn kind(&self, path: &str) -> Option<FileKind> {
        if let Some(text) = self.generated_at(path) {
            return text.as_ref().map(|_| FileKind::File);
        }
        let real = self.layers(path).iter().find_map(|layer| self.files.kind(layer));
        real.or_else(|| self.generated_in(path).next().map(|_| FileKind::Folder))
    }
}
