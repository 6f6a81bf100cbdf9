//! The state-store service, in terms of a [`Store`].

use std::cmp::Reverse;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::{Notify, RwLock};
use tonic::Streaming;

use super::chunks;
use crate::wire::{self, Diagnostic, Done};
use crate::{Argument, Config, Error, Holder, Result, Store};

const DEFAULT_WORKSPACE: &str = "default";

pub struct Service<S> {
    name: String,
    arguments: Vec<Argument>,
    setup: Mutex<Setup<S>>,
    /// Every call into the store holds this for reading, so whoever gets to write knows that none is under way.
    calls: Arc<RwLock<()>>,
    pub shutdown: Notify,
}

struct Setup<S> {
    store: Option<Arc<S>>,
    chunk_size: usize,
    /// Longest first, since one may hold another.
    secrets: Vec<String>,
}

impl<S: Store> Service<S> {
    pub fn new(name: &str) -> Service<S> {
        Service {
            name: name.into(),
            arguments: S::arguments(),
            setup: Mutex::new(Setup { store: None, chunk_size: chunks::USUAL_SIZE, secrets: Vec::new() }),
            calls: Arc::default(),
            shutdown: Notify::new(),
        }
    }

    pub fn offer(&self) -> wire::Offer {
        let schema = |attributes| Some(wire::Schema { block: Some(wire::Block { attributes }) });
        let store = schema(self.arguments.iter().map(Argument::to_wire).collect());
        let stores = vec![wire::NamedSchema { name: self.name.clone(), schema: store }];
        wire::Offer { provider: schema(Vec::new()), stores }
    }

    pub fn validate(&self, asked: wire::Configure) -> Done {
        Done { diagnostics: self.report("Invalid store configuration", self.config(asked)).1 }
    }

    pub async fn configure(&self, asked: wire::Configure) -> wire::Configured {
        let chunk_size = chunks::choose_size(asked.capabilities.as_ref().map_or(0, |client| client.chunk_size));
        self.setup().store = None;
        let open = async {
            let config = self.config(asked)?;
            self.keep_secret(config.secrets(&self.arguments));
            let store = self.run(async move { S::open(config).await }).await?;
            let mut setup = self.setup();
            (setup.store, setup.chunk_size) = (Some(Arc::new(store)), chunk_size);
            Ok(())
        };
        let ((), diagnostics) = self.report("Cannot open the state store", open.await);
        wire::Configured { diagnostics, capabilities: Some(wire::Capabilities { chunk_size: chunk_size as i64 }) }
    }

    pub async fn place(&self) -> std::result::Result<String, String> {
        let place = self.with_store(&self.name, |store| async move { Ok(store.place()) }).await;
        place.map_err(|error| self.blank(error.to_string()))
    }

    pub async fn read(&self, asked: wire::StateName) -> Vec<wire::ReadChunk> {
        let read = self.with_store(&asked.type_name, |store| async move { store.read(named(&asked.state_id)?).await });
        match self.report("Cannot read the state", read.await) {
            (state, none) if none.is_empty() => {
                chunks::split(state.unwrap_or_default().into(), self.setup().chunk_size)
            }
            (_, diagnostics) => vec![wire::ReadChunk { diagnostics, ..Default::default() }],
        }
    }

    pub async fn write(&self, chunks: Streaming<wire::WriteChunk>) -> Done {
        let write = async {
            let (wire::StateName { type_name, state_id }, state) = chunks::join(chunks).await?;
            self.with_store(&type_name, |store| async move { store.write(named(&state_id)?, state).await }).await
        };
        Done { diagnostics: self.report("Cannot write the state", write.await).1 }
    }

    pub async fn lock(&self, wire::Lock { type_name, state_id, operation }: wire::Lock) -> wire::Locked {
        let name = self.name.clone();
        let lock = self.with_store(&type_name, |store| async move {
            let holder = Holder::new(&name, operation, store.place())?;
            store.lock(named(&state_id)?, &holder).await?;
            Ok(holder.id)
        });
        let (lock_id, diagnostics) = self.report("Cannot lock the state", lock.await);
        wire::Locked { lock_id, diagnostics }
    }

    pub async fn unlock(&self, wire::Unlock { type_name, state_id, lock_id }: wire::Unlock) -> Done {
        let unlock =
            self.with_store(&type_name, |store| async move { store.unlock(named(&state_id)?, &lock_id).await });
        Done { diagnostics: self.report("Cannot unlock the state", unlock.await).1 }
    }

    pub async fn list(&self, asked: wire::GetStates) -> wire::States {
        let list = self.with_store(&asked.type_name, |store| async move {
            let mut names = store.list().await?;
            names.retain(|name| name != DEFAULT_WORKSPACE);
            names.sort();
            names.dedup();
            names.insert(0, DEFAULT_WORKSPACE.into());
            Ok(names)
        });
        let (state_ids, diagnostics) = self.report("Cannot list the workspaces", list.await);
        wire::States { state_ids, diagnostics }
    }

    pub async fn delete(&self, wire::StateName { type_name, state_id }: wire::StateName) -> Done {
        let delete = self.with_store(&type_name, |store| async move { store.delete(named(&state_id)?).await });
        Done { diagnostics: self.report("Cannot delete the workspace", delete.await).1 }
    }

    /// Waits for the calls under way, then drops the store.
    pub async fn close(&self) {
        let _alone = self.calls.write().await;
        self.setup().store = None;
    }

    fn setup(&self) -> MutexGuard<'_, Setup<S>> {
        self.setup.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn check_type(&self, type_name: &str) -> Result<()> {
        if type_name == self.name {
            return Ok(());
        }
        Err(Error::Failed(format!("This plugin has the store `{}`, but no `{type_name}`", self.name)))
    }

    fn config(&self, asked: wire::Configure) -> Result<Config> {
        self.check_type(&asked.type_name)?;
        Config::decode(asked.config, &self.arguments)
    }

    async fn with_store<T, Work>(&self, type_name: &str, work: impl FnOnce(Arc<S>) -> Work) -> Result<T>
    where
        T: Send + 'static,
        Work: Future<Output = Result<T>> + Send + 'static,
    {
        self.check_type(type_name)?;
        let store = self.setup().store.clone().ok_or_else(|| Error::failed("The store is not configured"))?;
        self.run(work(store)).await
    }

    /// In a task of its own, the work outlives a cancelled call, and a panic ends nothing else.
    async fn run<T: Send + 'static>(&self, work: impl Future<Output = Result<T>> + Send + 'static) -> Result<T> {
        let under_way = self.calls.clone().read_owned().await;
        let task = tokio::spawn(async move {
            let _under_way = under_way;
            work.await
        });
        task.await.unwrap_or_else(|ended| {
            let panic = ended.try_into_panic().ok();
            let message = panic.as_ref().and_then(|panic| {
                panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref::<&str>().copied())
            });
            Err(Error::Failed(format!("The store panicked: {}", message.unwrap_or("it gave no reason"))))
        })
    }

    fn keep_secret(&self, values: Vec<String>) {
        let secrets = &mut self.setup().secrets;
        for value in values.into_iter().filter(|value| !value.is_empty()) {
            // As `{:?}` would show it.
            let quoted = format!("{value:?}");
            secrets.extend([quoted[1..quoted.len() - 1].to_owned(), value]);
        }
        secrets.sort_by(|a, b| (Reverse(a.len()), a).cmp(&(Reverse(b.len()), b)));
        secrets.dedup();
    }

    fn blank(&self, text: String) -> String {
        // Marking the places first keeps a short secret from being found again within the word that replaces it.
        let marked = self.setup().secrets.iter().fold(text, |text, secret| text.replace(secret, "\0"));
        marked.replace('\0', "(sensitive)")
    }

    /// An outcome as a response holds it: a value, or an empty one and a diagnostic.
    fn report<T: Default>(&self, summary: &str, outcome: Result<T>) -> (T, Vec<Diagnostic>) {
        let (summary, mut detail, attribute) = match outcome {
            Ok(value) => return (value, Vec::new()),
            // A holder comes from the lock, not from the arguments, and its id must stay whole to be of use.
            Err(Error::Locked(holder)) => {
                let way_out = holder.as_deref().map(Holder::way_out).unwrap_or_default();
                let detail = format!("{}.\n`-lock-timeout=1m` waits for it. {way_out}", Error::Locked(holder));
                (wire::LOCKED, detail.trim_end().into(), None)
            }
            Err(Error::Argument { name, problem }) => {
                let steps = name.split('.').map(|step| wire::Step { attribute: Some(step.into()) }).collect();
                let detail = Error::argument(name, self.blank(problem)).to_string();
                ("Invalid backend argument", detail, Some(wire::AttributePath { steps }))
            }
            Err(Error::Failed(why)) => (summary, self.blank(why), None),
        };
        if !detail.ends_with(['.', '?', '\n']) {
            detail.push('.');
        }
        let diagnostic =
            Diagnostic { severity: wire::ERROR, summary: summary.into(), detail: detail.into(), attribute };
        (T::default(), vec![diagnostic])
    }
}

fn named(workspace: &str) -> Result<&str> {
    if workspace.is_empty() { Err(Error::failed("A workspace's name cannot be empty")) } else { Ok(workspace) }
}
