//! Files held in memory: a page's project, or the sources inside a saved plan.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use yuba_lang::{Entry, FileKind, Files};

/// By absolute path. A folder exists when a file lies below it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct MemoryFiles(pub BTreeMap<String, Bytes>);

pub type Bytes = Arc<serde_bytes::ByteBuf>;

impl MemoryFiles {
    pub fn insert(&mut self, path: &str, content: impl Into<Vec<u8>>) {
        self.0.insert(yuba_lang::clean_path(&format!("/{path}")), Arc::new(content.into().into()));
    }

    fn below(&self, folder: &str) -> impl Iterator<Item = &str> {
        let prefix = format!("{}/", folder.trim_end_matches('/'));
        self.0.range(prefix.clone()..).map_while(move |(path, _)| path.strip_prefix(&prefix))
    }
}

impl Files for MemoryFiles {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.0.get(path).map(|bytes| bytes.to_vec()).ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn list(&self, path: &str) -> io::Result<Vec<Entry>> {
        if self.kind(path) != Some(FileKind::Folder) {
            return Err(io::ErrorKind::NotFound.into());
        }
        let entry = |rest| match str::split_once(rest, '/') {
            Some((folder, _)) => (folder, FileKind::Folder),
            None => (rest, FileKind::File),
        };
        let entries: BTreeMap<_, _> = self.below(path).map(entry).collect();
        Ok(entries.into_iter().map(|(name, kind)| Entry { name: name.into(), kind }).collect())
    }

    fn kind(&self, path: &str) -> Option<FileKind> {
        if self.0.contains_key(path) {
            return Some(FileKind::File);
        }
        (path == "/" || self.below(path).next().is_some()).then_some(FileKind::Folder)
    }
}
