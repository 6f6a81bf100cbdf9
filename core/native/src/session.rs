//! What a command works with: the engine's context and the stores, real or simulated.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use yuba_engine::provider::Providers;
use yuba_engine::{Backend, Config, Context, Inputs, OwnBackend, Proposals, Schemas, State, StateStore, Statefile};
use yuba_engine::{StoredOutputs, Stores};
use yuba_lang::eval::Machine;
use yuba_lang::{Diagnostic, Diagnostics, Folder};
use yuba_value::Value;

use crate::arguments::grammar::{Global, Locking, Reading};
use crate::arguments::switch;
use crate::backend::Backends;
use crate::data_folder::DataFolder;
use crate::disk;
use crate::machine::{Computer, catch_interrupts, setting};
use crate::plugin::{Plugins, RealProviders};
use crate::rescue::{Rescue, Whereabouts};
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
    pub started_in: PathBuf,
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
    pub backends: Rc<Backends>,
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
            backends: Rc::new(Backends(stores.clone())),
            stores,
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

    pub fn own_backend(&self, config: &Config) -> OwnBackend {
        OwnBackend::new(&self.context.folder, config)
    }

    /// The file that `-state` names, unless a backend overrules it.
    pub fn statefile_for(&self, own: &OwnBackend) -> Option<&str> {
        self.statefile.filter(|_| self.edits_by_hand || own.as_written().is_ok_and(|backend| backend.kind == "local"))
    }

    /// The configured store, or the file that `-state` names.
    pub async fn store(&self, config: &Config) -> Result<Rc<dyn StateStore>, Diagnostics> {
        self.store_of(&self.own_backend(config)).await
    }

    pub async fn store_of(&self, own: &OwnBackend) -> Result<Rc<dyn StateStore>, Diagnostics> {
        if let Some(path) = self.statefile_for(own) {
            let config = Value::object([("path".into(), Value::string(path))]);
            let layout = self.stores.layout(&self.context.folder, &Backend { config, ..Backend::default() })?;
            return Ok(self.stores.at(Layout { workspaces: None, ..layout }));
        }
        if self.statefile.is_some() {
            self.shell.terminal.report(&[Diagnostic::warning("`-state` is ignored")
                .detail("As in OpenTofu, a backend other than `local` decides where the state is.")]);
        }
        self.backends.open_own(own).await
    }

    pub fn whereabouts<'a>(&'a self, workspace: &'a str) -> Whereabouts<'a> {
        Whereabouts { workspace, statefile: self.statefile, unit: None, is_named: false }
    }

    /// Without a lock.
    pub async fn read_state(&self, config: &Config) -> Result<Rc<State>, Diagnostics> {
        Ok(Statefile::open(self.store(config).await?, &self.context.workspace).await?.state())
    }

    pub async fn with_statefile<T>(
        &self,
        config: &Config,
        operation: &str,
        work: impl AsyncFnOnce(&Statefile) -> Result<T, Diagnostics>,
    ) -> Result<T, Diagnostics> {
        let own = self.own_backend(config);
        self.locked(&own, self.store_of(&own).await?, &self.context.workspace, operation, work).await
    }

    /// Holds the lock on `own`'s store from before the state is read until `work` ends. Rescues what was not saved.
    pub async fn locked<T>(
        &self,
        own: &OwnBackend,
        store: Rc<dyn StateStore>,
        workspace: &str,
        operation: &str,
        work: impl AsyncFnOnce(&Statefile) -> Result<T, Diagnostics>,
    ) -> Result<T, Diagnostics> {
        let whereabouts = Whereabouts { statefile: self.statefile_for(own), ..self.whereabouts(workspace) };
        let (lock, mut rescue) = (store.lock(workspace, operation).await?, None);
        let attempt = async {
            let statefile = Statefile::open(store.clone(), workspace).await?;
            self.shell.terminal.report(whereabouts.reminder(self.shell, &statefile.state()).as_slice());
            let result = work(&statefile).await;
            rescue = statefile.unsaved().map(|state| Rescue::keep(self.shell, &whereabouts, &state));
            if whereabouts.statefile.is_none() && !statefile.state().lineage.is_empty() {
                self.backends.remember(own);
            }
            result
        };
        let result = attempt.await;
        let failure = store.unlock(workspace, &lock).await.err();
        let kept_lock = failure.as_ref().map(|_| lock.as_str());
        let advice = whereabouts.advice(self.shell, rescue, &store.place(workspace), kept_lock);
        if failure.is_none() && advice.is_none() {
            return result;
        }
        Err(result.err().into_iter().flatten().chain(failure).chain(advice).collect())
    }

    /// Keeps what a run did to the simulated cloud, even if no statefile changed.
    pub fn save_cloud(&self) -> Result<(), Diagnostic> {
        self.stores.simulation.as_ref().map_or(Ok(()), |simulation| simulation.save())
    }
}
