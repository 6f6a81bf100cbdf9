//! State stores that are separate programs: `yuba-store-NAME` for a `backend`, or a provider for a `state_store`.

mod arguments;
mod chunks;
mod client;
mod connection;
mod find;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use yuba_engine::{Backend, StateStore};
use yuba_lang::{Diagnostic, Folder};
use yuba_value::Str;

use super::Plugins;
use super::server::Host;
use crate::terminal::Terminal;
use client::PluginStore;
use connection::{Recipe, Started};

/// A stack may have hundreds of stores. Those that were not opened lately keep a process only while they need it.
const MOST_IDLE_PROCESSES: usize = 16;

pub struct PluginStores {
    plugins: Plugins,
    terminal: Rc<Terminal>,
    /// Made when first needed, so that a run without a plugin starts no thread.
    host: OnceCell<Result<Rc<Host>, Diagnostic>>,
    /// The latest to be opened comes last.
    opened: RefCell<Vec<Rc<PluginStore>>>,
}

impl PluginStores {
    pub fn new(plugins: Plugins, terminal: Rc<Terminal>) -> PluginStores {
        PluginStores { plugins, terminal, host: OnceCell::new(), opened: RefCell::default() }
    }

    /// Equal configurations in one folder share a process.
    pub async fn open(&self, folder: &Folder, backend: &Backend) -> Result<Rc<dyn StateStore>, Diagnostic> {
        let recipe = self.recipe(folder, backend)?;
        let known = self.opened.borrow_mut().extract_if(.., |store| store.recipe == recipe).next();
        let store = known.map_or_else(|| self.store(recipe), Ok)?;
        self.opened.borrow_mut().push(store.clone());
        self.opened.borrow().iter().rev().skip(MOST_IDLE_PROCESSES).for_each(|older| older.rest());
        store.connect().await?;
        Ok(store)
    }

    /// With a process of its own, as another run would have.
    pub async fn open_apart(&self, folder: &Folder, backend: &Backend) -> Result<Rc<dyn StateStore>, Diagnostic> {
        let store = self.store(self.recipe(folder, backend)?)?;
        store.connect().await?;
        Ok(store)
    }

    /// Only asks for the schema, so the arguments may be incomplete.
    pub async fn sensitive_arguments(&self, folder: &Folder, backend: &Backend) -> Result<Vec<Str>, Diagnostic> {
        Ok(Started::new(self.host()?, &self.recipe(folder, backend)?).await?.sensitive_arguments())
    }

    fn recipe(&self, folder: &Folder, backend: &Backend) -> Result<Recipe, Diagnostic> {
        let provider = backend.provider()?;
        let program = match &provider {
            Some(provider) => self.plugins.find(folder, &provider.source, &provider.versions)?.program,
            None => find::program(&backend.kind, self.plugins.store_folders(folder)?)?,
        };
        Ok(Recipe {
            program: std::path::absolute(&program).unwrap_or(program),
            folder: folder.path.as_str().into(),
            kind: backend.kind.clone(),
            arguments: backend.own_arguments(),
            provider_arguments: provider.map(|provider| provider.arguments),
        })
    }

    fn store(&self, recipe: Recipe) -> Result<Rc<PluginStore>, Diagnostic> {
        Ok(Rc::new(PluginStore::new(recipe, self.host()?, self.terminal.clone())))
    }

    fn host(&self) -> Result<Rc<Host>, Diagnostic> {
        self.host.get_or_init(|| Host::for_stores().map(Rc::new)).clone()
    }
}
