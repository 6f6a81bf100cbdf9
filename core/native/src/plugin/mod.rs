//! Real providers, which are separate programs. Yuba cannot start one yet, and says so.

use std::path::PathBuf;
use std::rc::Rc;

use async_trait::async_trait;
use yuba_engine::provider::{Provider, Providers};
use yuba_engine::{ProviderSource, VersionConstraints};
use yuba_lang::{Diagnostic, Folder};

pub struct Plugins {
    /// What `init -plugin-dir` was given.
    pub folders: Vec<PathBuf>,
}

impl Plugins {
    /// The program that serves `source` for the root module in `folder`. `init` asks this for each provider.
    pub fn find(
        &self,
        _folder: &Folder,
        source: &ProviderSource,
        _: &VersionConstraints,
    ) -> Result<PathBuf, Diagnostic> {
        Err(self.cannot_run(source))
    }

    fn cannot_run(&self, source: &ProviderSource) -> Diagnostic {
        let unused = if self.folders.is_empty() { "" } else { ", not those in `-plugin-dir`" };
        Diagnostic::error("Cannot run a real provider")
            .detail(format!("{source} is needed, but only the built-in and the simulated providers can run{unused}."))
            .help("Add `-simulate` to use a simulated one.")
    }
}

#[async_trait(?Send)]
impl Providers for Plugins {
    async fn start(
        &self,
        _folder: &Folder,
        source: &ProviderSource,
        _versions: &VersionConstraints,
    ) -> Result<Rc<dyn Provider>, Diagnostic> {
        Err(self.cannot_run(source))
    }
}
