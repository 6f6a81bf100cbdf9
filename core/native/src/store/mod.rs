//! Which store a backend means: a built-in one, a plugin, or its stand-in under `.yuba/`.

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
use yuba_value::Str;

use crate::plugin::PluginStores;
use crate::session::Shell;
use crate::simulation::Simulation;
use crate::terminal::Terminal;
use patience::{LONGEST_REMOTE_PAUSE, PatientStore, SHORTEST_PAUSE};

pub use local::{Backup, Layout, LocalStore};

pub const DEFAULT_WORKSPACE: &str = "default";

/// The headline of the one refusal that is worth waiting out.
pub const LOCKED: &str = "The state is locked";

/// An address may hold a password or a token too, but also says where the state is.
const HTTP_CREDENTIALS: [&str; 4] = ["username", "password", "headers", "client_private_key_pem"];

pub struct DiskStores {
    pub simulation: Option<Rc<Simulation>>,
    pub backup: Backup,
    /// See [`PatientStore::patience`].
    pub patience: Option<Duration>,
    pub interrupt: Arc<AtomicBool>,
    plugins: PluginStores,
    terminal: Rc<Terminal>,
}

enum Kind {
    /// The local store, or any store's stand-in.
    Files,
    Http,
    Plugin,
}

impl DiskStores {
    pub fn new(
        shell: &Shell,
        backup: Backup,
        patience: Option<Duration>,
        interrupt: Arc<AtomicBool>,
    ) -> Result<DiskStores, Diagnostic> {
        let plugins = PluginStores::new(shell.plugins()?, shell.terminal.clone());
        Ok(DiskStores { simulation: None, backup, patience, interrupt, plugins, terminal: shell.terminal.clone() })
    }

    fn kind(&self, backend: &Backend) -> Kind {
        match backend.kind.as_str() {
            _ if self.simulation.is_some() => Kind::Files,
            _ if backend.has_provider() => Kind::Plugin,
            "local" => Kind::Files,
            "http" => Kind::Http,
            _ => Kind::Plugin,
        }
    }

    /// Where the statefiles of the `local` backend are, or those that stand in for any backend's.
    pub fn layout(&self, folder: &Folder, backend: &Backend) -> Result<Layout, Diagnostic> {
        let is_local = backend.kind == "local" && !backend.has_provider();
        let real = is_local.then(|| Layout::of(folder, backend)).transpose()?;
        match &self.simulation {
            Some(simulation) => Ok(simulation.layout(folder, backend)),
            None => real.ok_or_else(|| {
                let detail = format!("The `{}` backend keeps no statefile on this disk.", backend.kind);
                Diagnostic::error("Not a local backend").detail(detail)
            }),
        }
    }

    pub fn at(&self, layout: Layout) -> Rc<dyn StateStore> {
        self.with_patience(LocalStore::new(layout, self.backup.clone(), self.simulation.clone()))
    }

    /// For a store that costs nothing to ask again.
    pub fn with_patience(&self, store: impl StateStore + 'static) -> Rc<dyn StateStore> {
        self.patient(Rc::new(store), SHORTEST_PAUSE)
    }

    /// As [`Stores::open`], but shares no process or connection with another client of the same store.
    pub async fn open_apart(&self, folder: &Folder, backend: &Backend) -> Result<Rc<dyn StateStore>, Diagnostic> {
        match self.kind(backend) {
            Kind::Plugin => Ok(self.patient(self.plugins.open_apart(folder, backend).await?, LONGEST_REMOTE_PAUSE)),
            _ => self.open(folder, backend).await,
        }
    }

    /// The keys of [`Backend::config`] that the store calls sensitive, or that hold something it does, set or not.
    /// A simulation starts no plugin, and so knows of none.
    pub async fn sensitive_arguments(&self, folder: &Folder, backend: &Backend) -> Result<Vec<Str>, Diagnostic> {
        match self.kind(backend) {
            Kind::Files => Ok(Vec::new()),
            Kind::Http => Ok(HTTP_CREDENTIALS.map(Str::from).to_vec()),
            Kind::Plugin => self.plugins.sensitive_arguments(folder, backend).await,
        }
    }

    fn patient(&self, store: Rc<dyn StateStore>, longest_pause: Duration) -> Rc<dyn StateStore> {
        let (interrupt, terminal) = (self.interrupt.clone(), self.terminal.clone());
        Rc::new(PatientStore { store, patience: self.patience, longest_pause, interrupt, terminal })
    }
}

#[async_trait(?Send)]
impl Stores for DiskStores {
    async fn open(&self, folder: &Folder, backend: &Backend) -> Result<Rc<dyn StateStore>, Diagnostic> {
        let remote = match self.kind(backend) {
            Kind::Files => return Ok(self.at(self.layout(folder, backend)?)),
            Kind::Http => Rc::new(http::HttpStore::open(backend)?),
            Kind::Plugin => self.plugins.open(folder, backend).await?,
        };
        Ok(self.patient(remote, LONGEST_REMOTE_PAUSE))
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
