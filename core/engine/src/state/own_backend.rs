//! The backend of a root module's own state, as opposed to one that `terraform_remote_state` reads.

use yuba_lang::{Diagnostics, Folder, Span};
use yuba_value::{Str, Value};

use super::Backend;
use crate::Config;

/// What a root module says of its backend. What `init` recorded may add to it.
#[derive(Clone)]
pub struct OwnBackend {
    pub folder: Folder,
    /// Where `init` runs, and a relative path to a statefile starts: `folder`, or Terragrunt's working folder.
    pub home: Folder,
    /// `None` without a block. An error says which value, left out of a saved plan, it still lacks.
    pub block: Result<Option<Backend>, Diagnostics>,
    /// The header of the block.
    pub span: Option<Span>,
    /// What Terragrunt would pass as `-backend-config`.
    pub given: Vec<(Str, Value)>,
}

impl OwnBackend {
    pub fn new(folder: &Folder, config: &Config) -> OwnBackend {
        let (block, span) = (Ok(config.backend_block()), config.backend_span().cloned());
        OwnBackend { folder: folder.clone(), home: folder.clone(), block, span, given: Vec::new() }
    }

    /// Without anything that `init` recorded.
    pub fn as_written(&self) -> Result<Backend, Diagnostics> {
        let mut backend = self.block.clone()?.unwrap_or_default();
        let written = backend.config.entries().unwrap_or_default().iter();
        backend.config = Value::object(written.chain(&self.given).cloned());
        Ok(backend)
    }

    /// The folder that [`Stores::open`](super::Stores::open) takes for `backend`.
    pub fn folder_for(&self, backend: &Backend) -> &Folder {
        if backend.kind == "local" { &self.home } else { &self.folder }
    }
}

impl Config {
    pub(crate) fn backend_block(&self) -> Option<Backend> {
        self.root().backend.as_ref().map(|_| self.backend.clone())
    }
}
