//! What a command works with: the engine's context and the stores, real or simulated.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use yuba_engine::provider::Providers;
use yuba_engine::{
    Backend, Config, Context, Inputs, Proposals, Schemas, State, StateStore, Statefile, StoredOutputs, Stores,
};
use yuba_lang::eval::Machine;
use yuba_lang::{Diagnostic, Diagnostics, Folder};
use yuba_value::{Str, Value};

use crate::arguments::grammar::{Global, Locking, Reading};
use crate::arguments::switch;
use crate::data_folder::DataFolder;
use crate::disk;
use crate::machine::{Computer, catch_interrupts, setting};
use crate::plugin::{Plugins, RealProviders};
use crate::simulation::Simulation;
use crate::store::{Backup, DiskStores, Layout};
use crate::terminal::Terminal;

/// What the flags of every command settle.
pub struct Shell {
    pub terminal: Rc<Terminal>,
    pub folder: Folder,
    pub data: DataFolder,
    pub is_simulated: bool,
    pub proposals: Proposals,
    /// The current folder before `-chdir`.
    started_in: PathBuf,
}

/// How a command uses the state. By default it only reads the configured one.
#[derive(Default)]
pub struct Access<'a> {
    /// `-state`
    pub statefile: Option<&'a str>,
    pub locking: Option<&'a Locking>,
    pub backup: Backup,
    pub is_applying: bool,
    /// `state mv` and `state rm`, where `-state` overrules any backend.
    pub edits_by_hand: bool,
}

pub struct Session<'a> {
    pub shell: &'a Shell,
    pub context: Context,
    pub stores: Rc<DiskStores>,
    /// A saved plan's, in place of what `init` recorded in this folder.
    pub backend_arguments: Option<BTreeMap<Str, Str>>,
    statefile: Option<&'a str>,
    edits_by_hand: bool,
}

impl Shell {
    pub fn new(global: &Global, terminal: Rc<Terminal>) -> Result<Shell, Diagnostic> {
        let started_in = std::env::current_dir().unwrap_or_default();
        if let Some(path) = &global.chdir {
            std::env::set_current_dir(path)
                .map_err(|error| Diagnostic::error("Cannot enter the folder").detail(format!("{path}: {error}.")))?;
        }
        if setting("TF_ENCRYPTION").is_some() {
            return Err(Diagnostic::error("Unsupported state encryption")
                .detail("TF_ENCRYPTION is set, but Yuba would write states and plans in the clear."));
        }
        // A value that is neither on nor off must not be taken to mean real infrastructure.
        let always_simulates = setting("YUBA_SIMULATE").map_or(Ok(false), |value| switch(&value)).map_err(|_| {
            Diagnostic::error("Invalid environment variable").detail("YUBA_SIMULATE must be `1` or `0`.")
        })?;
        let is_simulated = global.simulate || always_simulates;
        let proposals = global.proposals.as_deref().map(str::parse).transpose()?.unwrap_or_default();
        let (folder, data) = (disk::current_folder()?, DataFolder::new(is_simulated));
        Ok(Shell { terminal, folder, data, is_simulated, proposals, started_in })
    }

    pub fn plugins(&self) -> Result<Plugins, Diagnostic> {
        Ok(Plugins::new(self.data.plugin_folders()?, self.started_in.clone()))
    }

    pub async fn open<'a>(&'a self, access: Access<'a>) -> Result<Session<'a>, Diagnostic> {
        let interrupt = Arc::default();
        if access.locking.is_some() {
            catch_interrupts(&interrupt)?;
        }
        let patience = access.locking.filter(|locking| locking.lock).map(|locking| locking.lock_timeout);
        let mut stores = DiskStores::new(self, access.backup, patience, interrupt.clone())?;
        let (machine, providers): (Rc<dyn Machine>, Rc<dyn Providers>) = if self.is_simulated {
            let simulation = Rc::new(Simulation::open(&self.folder, &stores).await?);
            if access.is_applying {
                simulation.advance();
            }
            stores.simulation = Some(simulation.clone());
            (simulation.machine(), Rc::new(simulation.providers()))
        } else {
            (Rc::new(Computer), Rc::new(RealProviders::new(self.plugins()?, interrupt.clone())))
        };
        let stores = Rc::new(stores);
        let context = Context {
            workspace: self.data.workspace()?,
            proposals: self.proposals.clone(),
            interrupt,
            ..Context::new(self.folder.clone(), machine, providers, Rc::new(StoredOutputs(stores.clone())))
        };
        Ok(Session {
            shell: self,
            context,
            stores,
            backend_arguments: None,
            statefile: access.statefile,
            edits_by_hand: access.edits_by_hand,
        })
    }
}

impl<'a> Access<'a> {
    pub fn reading(flags: &'a Reading) -> Access<'a> {
        Access { statefile: flags.state.as_deref(), ..Access::default() }
    }
}

impl Session<'_> {
    /// The configuration, even one with errors.
    pub fn load(&self, inputs: &Inputs) -> (Rc<Config>, Diagnostics) {
        let (config, diagnostics) = yuba_engine::load(&self.context, inputs);
        let config = Rc::new(config);
        self.shell.terminal.learn(&config, &Schemas::default());
        (config, diagnostics)
    }

    /// For a command that only needs to know where the state is. An empty folder will do.
    pub fn load_quietly(&self, inputs: &Inputs) -> Result<Rc<Config>, Diagnostics> {
        let (config, diagnostics) = self.load(inputs);
        if diagnostics.has_errors() && self.statefile.is_none() {
            return Err(diagnostics);
        }
        Ok(config)
    }

    fn backend(&self, config: &Config) -> Result<Backend, Diagnostic> {
        let Some(saved) = &self.backend_arguments else { return self.shell.data.complete_backend(&config.backend) };
        let written = config.backend.config.entries().unwrap_or_default().iter().cloned();
        let saved = saved.iter().map(|(name, text)| (name.clone(), Value::string(text.clone())));
        let arguments = BTreeMap::from_iter(written.chain(saved));
        Ok(Backend { kind: config.backend.kind.clone(), config: Value::object(arguments) })
    }

    /// The arguments that say where a local state is, for a saved plan to take along.
    pub fn state_location(&self, config: &Config) -> Result<Option<BTreeMap<Str, Str>>, Diagnostic> {
        let backend = self.backend(config)?;
        let arguments = backend.config.entries().unwrap_or_default().iter();
        let texts = arguments.filter_map(|(name, value)| Some((name.clone(), value.as_str()?.clone())));
        Ok((backend.kind == "local").then(|| texts.collect()))
    }

    /// The configured store, or the file that `-state` names.
    pub async fn store(&self, config: &Config) -> Result<Rc<dyn StateStore>, Diagnostic> {
        if let Some(path) = self.statefile {
            if config.backend.kind == "local" || self.edits_by_hand {
                let config = Value::object([("path".into(), Value::string(path))]);
                let layout = self.stores.layout(&self.context.folder, &Backend { config, ..Backend::default() })?;
                return Ok(self.stores.at(Layout { workspaces: None, ..layout }));
            }
            self.shell.terminal.report(&[Diagnostic::warning("`-state` is ignored")
                .detail(format!("As in OpenTofu, the `{}` backend decides where the state is.", config.backend.kind))]);
        }
        self.stores.open(&self.context.folder, &self.backend(config)?).await
    }

    /// Without a lock.
    pub async fn read_state(&self, config: &Config) -> Result<Rc<State>, Diagnostic> {
        Ok(Statefile::open(self.store(config).await?, &self.context.workspace).await?.state())
    }

    pub async fn with_statefile<T>(
        &self,
        config: &Config,
        operation: &str,
        work: impl AsyncFnOnce(&Statefile) -> Result<T, Diagnostics>,
    ) -> Result<T, Diagnostics> {
        with_statefile(self.store(config).await?, &self.context.workspace, operation, work).await
    }

    /// Keeps what a run did to the simulated cloud, even if no statefile changed.
    pub fn save_cloud(&self) -> Result<(), Diagnostic> {
        self.stores.simulation.as_ref().map_or(Ok(()), |simulation| simulation.save())
    }
}

/// Holds the lock from before the state is read until `work` ends.
pub async fn with_statefile<T>(
    store: Rc<dyn StateStore>,
    workspace: &str,
    operation: &str,
    work: impl AsyncFnOnce(&Statefile) -> Result<T, Diagnostics>,
) -> Result<T, Diagnostics> {
    let lock = store.lock(workspace, operation).await?;
    let result = async { work(&Statefile::open(store.clone(), workspace).await?).await }.await;
    match store.unlock(workspace, &lock).await {
        Ok(()) => result,
        Err(failure) => Err(result.err().into_iter().flatten().chain([failure]).collect()),
    }
}
