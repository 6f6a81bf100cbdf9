//! Loads packs a part at a time, and keeps what it has loaded.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use async_lock::OnceCell;
use yuba_engine::provider::Signature;
use yuba_engine::{Mode, ProviderSource, Schema};
use yuba_lang::Diagnostic;
use yuba_value::Str;

use super::blocks::Table;
use super::file::{self, ByType, Index, Part};
use super::{Model, Packs};

const BROKEN_SCHEMA: &str = "holds a schema that is broken or too large";

/// Those who ask at the same time wait for one download. A failure is not kept.
pub(crate) struct Library {
    origin: Rc<dyn Packs>,
    packs: RefCell<BTreeMap<ProviderSource, Rc<OnceCell<Rc<Pack>>>>>,
}

pub(crate) struct Pack {
    pub source: ProviderSource,
    pub config: Schema,
    pub meta: Option<Schema>,
    pub functions: BTreeMap<Str, Signature>,
    origin: Rc<dyn Packs>,
    types: ByType<usize>,
    parts: Vec<(String, OnceCell<ByType<Rc<Model>>>)>,
}

impl Library {
    pub fn new(origin: Rc<dyn Packs>) -> Library {
        Library { origin, packs: RefCell::default() }
    }

    pub async fn pack(&self, source: &ProviderSource) -> Result<Rc<Pack>, Diagnostic> {
        let cell = self.packs.borrow_mut().entry(source.clone()).or_default().clone();
        cell.get_or_try_init(|| self.load(source)).await.cloned()
    }

    async fn load(&self, source: &ProviderSource) -> Result<Rc<Pack>, Diagnostic> {
        let path = file::path(source, file::INDEX);
        let bytes = fetch(&*self.origin, &path).await?.ok_or_else(|| {
            Diagnostic::error("No pack for this provider")
                .detail(format!("{source} cannot be simulated, since there is no pack for it."))
                .help(format!(
                    "Check the provider's name. Where it is installed, `yuba provider capture {}/{}` writes its pack to \
                     .yuba/packs. `-simulate` finds it there, and its files can be dropped onto the page.",
                    source.namespace, source.name
                ))
        })?;
        let index: Index = file::decode(&bytes).map_err(|cause| damaged(&path, &cause))?;
        if file::path(&index.source, file::INDEX) != path {
            return Err(damaged(&path, &format!("belongs to another provider, {}", index.source)));
        }
        let is_plain = |name: &String| name.bytes().all(|byte| byte.is_ascii_alphanumeric());
        if !index.parts.iter().all(is_plain) {
            return Err(damaged(&path, "names a part outside its folder"));
        }
        let table = Table::read(index.blocks).ok_or_else(|| damaged(&path, BROKEN_SCHEMA))?;
        let schema = |row| table.schema(row).ok_or_else(|| damaged(&path, BROKEN_SCHEMA));
        let unloaded = |name| (file::path(source, &format!("{name}.pack")), OnceCell::new());
        Ok(Rc::new(Pack {
            source: source.clone(),
            config: schema(index.config)?,
            meta: index.meta.map(schema).transpose()?,
            functions: index.functions.into_iter().map(|(name, row)| (name, row.into())).collect(),
            origin: self.origin.clone(),
            types: index.types,
            parts: index.parts.into_iter().map(unloaded).collect(),
        }))
    }
}

impl Pack {
    pub fn type_names(&self, mode: Mode) -> Vec<Str> {
        self.types.get(&mode).into_iter().flat_map(BTreeMap::keys).cloned().collect()
    }

    /// `None` when the pack has no such type.
    pub async fn model(&self, mode: Mode, ty: &str) -> Result<Option<Rc<Model>>, Diagnostic> {
        let Some(part) = find(&self.types, mode, ty) else { return Ok(None) };
        let lacks = |path: &str| damaged(path, &format!("does not lead to {ty}"));
        let (path, cell) = self.parts.get(*part).ok_or_else(|| lacks(&file::path(&self.source, file::INDEX)))?;
        let models = cell.get_or_try_init(|| self.load_part(path)).await?;
        find(models, mode, ty).cloned().map(Some).ok_or_else(|| lacks(path))
    }

    /// Answers only after [`Pack::model`] has.
    pub fn loaded(&self, mode: Mode, ty: &str) -> Option<&Rc<Model>> {
        find(self.parts.get(*find(&self.types, mode, ty)?)?.1.get()?, mode, ty)
    }

    async fn load_part(&self, path: &str) -> Result<ByType<Rc<Model>>, Diagnostic> {
        let bytes = fetch(&*self.origin, path).await?.ok_or_else(|| damaged(path, "is missing"))?;
        let part: Part = file::decode(&bytes).map_err(|cause| damaged(path, &cause))?;
        let table = Table::read(part.blocks).ok_or_else(|| damaged(path, BROKEN_SCHEMA))?;
        let mut models = ByType::new();
        for (mode, types) in part.types {
            for (ty, (row, facts)) in types {
                let schema = table.schema(row).ok_or_else(|| damaged(path, BROKEN_SCHEMA))?;
                facts.check(&schema.block).map_err(|cause| damaged(path, &format!("is wrong about {ty}: {cause}")))?;
                models.entry(mode).or_default().insert(ty, Rc::new(Model { schema, facts }));
            }
        }
        Ok(models)
    }
}

fn find<'a, T>(types: &'a ByType<T>, mode: Mode, ty: &str) -> Option<&'a T> {
    types.get(&mode)?.get(ty)
}

async fn fetch(origin: &dyn Packs, path: &str) -> Result<Option<Vec<u8>>, Diagnostic> {
    origin.read(path).await.map_err(|cause| {
        Diagnostic::error("Cannot load a pack").detail(format!("{path}: {cause}")).help("Plan again to retry.")
    })
}

fn damaged(path: &str, cause: &str) -> Diagnostic {
    Diagnostic::error("Damaged pack")
        .detail(format!("The pack file {path} {cause}."))
        .help("Capture a pack of your own again, or delete its folder in .yuba/packs. In the page, reload.")
}
