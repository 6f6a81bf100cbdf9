//! Checks the files that a person offers as packs, before anything relies on them.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Deserialize;
use yuba_engine::ProviderSource;
use yuba_lang::Diagnostic;

use super::file::{self, ByType, INDEX};
use super::{Library, MemoryPacks};

/// A pack of which every type loads.
#[derive(Debug)]
pub struct DroppedPack {
    /// `NAMESPACE/NAME`
    pub name: String,
    /// Of the real provider.
    pub version: String,
    pub types: usize,
    /// At the paths that the simulation asks for.
    pub files: MemoryPacks,
}

/// What an index says of the pack as a whole.
#[derive(Deserialize)]
struct Contents {
    source: ProviderSource,
    version: String,
    parts: Vec<String>,
    types: ByType<usize>,
}

impl DroppedPack {
    /// Takes files with their paths. Each folder among them must be one whole pack, whatever it is called.
    pub async fn check(files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Result<Vec<DroppedPack>, Diagnostic> {
        let mut folders = BTreeMap::<String, BTreeMap<String, Vec<u8>>>::new();
        for (path, bytes) in files {
            let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
            folders.entry(folder.into()).or_default().insert(name.into(), bytes);
        }
        if folders.is_empty() {
            return Err(Diagnostic::error("Not a pack")
                .detail("None of these files has a name that ends in .pack.")
                .help("`yuba provider capture NAME` writes a pack to a folder below `.yuba/packs`."));
        }
        let mut packs = Vec::new();
        for (folder, files) in folders {
            packs.push(check_folder(&folder, files).await?);
        }
        Ok(packs)
    }
}

async fn check_folder(folder: &str, mut offered: BTreeMap<String, Vec<u8>>) -> Result<DroppedPack, Diagnostic> {
    const HELP: &str = "Add all of the pack's files together, or capture it again.";
    let missing = |name: &str| {
        Diagnostic::error("Incomplete pack").detail(format!("The pack file {folder}{name} is missing.")).help(HELP)
    };
    let contents: Contents = file::decode(offered.get(INDEX).ok_or_else(|| missing(INDEX))?).map_err(|cause| {
        Diagnostic::error("Damaged pack").detail(format!("The pack file {folder}{INDEX} {cause}.")).help(HELP)
    })?;
    let Contents { source, version, parts, types } = contents;
    let mut files = MemoryPacks::default();
    for name in parts.iter().map(|part| format!("{part}.pack")).chain([INDEX.into()]) {
        files.0.insert(file::path(&source, &name), offered.remove(&name).ok_or_else(|| missing(&name))?);
    }
    let files = Rc::new(files);
    load_every_type(&files, &source, &types).await.map_err(|problem| problem.help(HELP))?;
    let (name, types) = (format!("{}/{}", source.namespace, source.name), types.values().map(BTreeMap::len).sum());
    Ok(DroppedPack { name, version, types, files: Rc::unwrap_or_clone(files) })
}

async fn load_every_type(
    files: &Rc<MemoryPacks>,
    source: &ProviderSource,
    types: &ByType<usize>,
) -> Result<(), Diagnostic> {
    let mut by_part = BTreeMap::<_, Vec<_>>::from([(0, Vec::new())]);
    for (mode, types) in types {
        types.iter().for_each(|(ty, part)| by_part.entry(*part).or_default().push((*mode, ty)));
    }
    for types in by_part.into_values() {
        // A library keeps what it loads. With one for each part, only one part is in memory at a time.
        let pack = Library::new(files.clone()).pack(source).await?;
        for (mode, ty) in types {
            pack.model(mode, ty).await?;
        }
    }
    Ok(())
}
