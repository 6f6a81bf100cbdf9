//! Turns what was learnt from a real provider into the files of a pack.

use std::collections::BTreeMap;

use yuba_engine::provider::Signature;
use yuba_engine::{Mode, ProviderSource, Schema};
use yuba_lang::Diagnostic;
use yuba_value::Str;

use super::blocks::TableWriter;
use super::file::{self, Index, Part};
use super::{MemoryPacks, Model};
use crate::seed::Seed;

/// A part is closed once it has this many attributes and blocks, which compress to about 10 kB.
const NAMES_PER_PART: usize = 1_000;

pub struct Capture {
    pub source: ProviderSource,
    /// Of the real provider.
    pub version: String,
    /// Of the `provider` block.
    pub config: Schema,
    pub meta: Option<Schema>,
    pub functions: BTreeMap<Str, Signature>,
    /// Neighbours in this order share a part, and tend to be used together.
    pub types: BTreeMap<(Mode, Str), Model>,
}

impl Capture {
    /// The same capture always gives the same bytes.
    pub fn to_files(&self) -> Result<MemoryPacks, Diagnostic> {
        let refuse = |cause: String| Diagnostic::error("Cannot write the pack").detail(format!("{cause}."));
        let mut files = MemoryPacks::default();
        let mut table = TableWriter::default();
        let (config, meta) = (table.add(&self.config), self.meta.as_ref().map(|meta| table.add(meta)));
        let (parts, types) = Default::default();
        let functions =
            self.functions.iter().map(|(name, signature)| (name.clone(), signature.clone().into())).collect();
        let (source, version) = (self.source.clone(), self.version.clone());
        let mut index = Index { source, version, blocks: table.rows, config, meta, functions, parts, types };
        let mut rest = self.types.iter().peekable();
        while rest.peek().is_some() {
            let (mut table, mut part) = (TableWriter::default(), Part::default());
            while let Some(((mode, ty), Model { schema, facts })) = rest.next_if(|_| table.names < NAMES_PER_PART) {
                facts.check(&schema.block).map_err(|cause| refuse(format!("For {ty}, {cause}")))?;
                part.types.entry(*mode).or_default().insert(ty.clone(), (table.add(schema), facts.clone()));
                index.types.entry(*mode).or_default().insert(ty.clone(), index.parts.len());
            }
            let bytes =
                file::encode(&Part { blocks: table.rows, ..part }).map_err(|error| refuse(error.to_string()))?;
            let name = Seed::new(0).of(&bytes).hex(12);
            files.0.insert(file::path(&self.source, &format!("{name}.pack")), bytes);
            index.parts.push(name);
        }
        let bytes = file::encode(&index).map_err(|error| refuse(error.to_string()))?;
        files.0.insert(file::path(&self.source, file::INDEX), bytes);
        Ok(files)
    }
}
