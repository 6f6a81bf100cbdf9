//! Which store a backend means: a local one, or its stand-in under `.yuba/`.

mod holder;
mod http;
mod local;
pub mod lock;
mod patience;

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use async_trait::async_trait;
use yuba_engine::{Backend, StateStore, Stores};
use yuba_lang::{Diagnostic, Folder};

use crate::simulation::Simulation;
use patience::PatientStore;

pub use local::{Backup, Layout, LocalStore};

pub const DEFAULT_WORKSPACE: &str = "default";

/// The headline of the one refusal that is worth waiting out.
const LOCKED: &str = "The state is locked";

pub struct DiskStores {
    pub simulation: Option<Rc<Simulation>>,
    pub backup: Backup,
    /// See [`PatientStore::patience`].
    pub patience: Option<Duration>,
    pub interrupt: Arc<AtomicBool>,
}

impl DiskStores {
    pub fn layout(&self, folder: &Folder, backend: &Backend) -> Result<Layout, Diagnostic> {
        let real = (backend.kind == "local").then(|| Layout::of(folder, backend)).transpose()?;
        match &self.simulation {
            Some(simulation) => Ok(simulation.layout(folder, backend)),
            None => real.ok_or_else(|| {
                Diagnostic::error("Unsupported backend")
                    .detail(format!("Yuba has no `{}` backend, only `local`.", backend.kind))
                    .help("Use the `local` backend, or add `-simulate`, which never contacts a backend.")
            }),
        }
    }

    pub fn at(&self, layout: Layout) -> Rc<dyn StateStore> {
        self.with_patience(LocalStore::new(layout, self.backup.clone(), self.simulation.clone()))
    }

    pub fn with_patience(&self, store: impl StateStore + 'static) -> Rc<dyn StateStore> {
        Rc::new(PatientStore { store: Rc::new(store), patience: self.patience, interrupt: self.interrupt.clone() })
    }
}

#[async_trait(?Send)]
impl Stores for DiskStores {
    async fn open(&self, folder: &Folder, backend: &Backend) -> Result<Rc<dyn StateStore>, Diagnostic> {
        Ok(self.at(self.layout(folder, backend)?))
    }
}

/// As in OpenTofu, a name must stand unescaped in a URL's path. That also keeps it within its folder.
pub fn check_workspace_name(name: &str) -> Result<(), Diagnostic> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.~$&+=:@".contains(c);
    if !matches!(name, "" | "." | "..") && name.chars().all(is_plain) {
        return Ok(());
    }
    Err(Diagnostic::error("Invalid workspace name")
        .detail(format!("{name:?} cannot be part of a path or a URL as it is."))
        .help("Use ASCII letters, digits, `-` and `_`."))
}
