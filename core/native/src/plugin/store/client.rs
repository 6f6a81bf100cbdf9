//! The engine's `StateStore` as calls to a plugin.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use async_trait::async_trait;
use futures::lock::Mutex;
use yuba_engine::StateStore;
use yuba_lang::Diagnostic;

use super::chunks::{self, Assembly};
use super::connection::{Connection, Recipe, Started};
use crate::plugin::link::Link;
use crate::plugin::log::printable;
use crate::plugin::server::Host;
use crate::plugin::wire::Method;
use crate::plugin::wire::store::{Done, GetStates, Lock, Locked, StateName, States, Unlock};
use crate::store::{DEFAULT_WORKSPACE, LOCKED};
use crate::terminal::Terminal;

pub struct PluginStore {
    pub recipe: Recipe,
    host: Rc<Host>,
    terminal: Rc<Terminal>,
    /// A process that died is not replaced: its lock may have ended with it, and a new one would write without.
    connection: Mutex<Option<Result<Rc<Connection>, Diagnostic>>>,
    place: OnceCell<String>,
    /// The ids of the locks that were taken through this store.
    held: RefCell<Vec<String>>,
}

impl PluginStore {
    pub fn new(recipe: Recipe, host: Rc<Host>, terminal: Rc<Terminal>) -> PluginStore {
        let (connection, place, held) = Default::default();
        PluginStore { recipe, host, terminal, connection, place, held }
    }

    /// Starts the process if there is none.
    pub async fn connect(&self) -> Result<Rc<Connection>, Diagnostic> {
        let mut slot = self.connection.lock().await;
        let connection = match &*slot {
            Some(known) => known.clone()?,
            None => slot.insert(self.start().await.map(Rc::new)).clone()?,
        };
        self.place.get_or_init(|| connection.place.clone());
        Ok(connection)
    }

    /// Ends the process unless it holds a lock or has a call to answer. The next call starts another.
    pub fn rest(&self) {
        if let Some(mut slot) = self.connection.try_lock().filter(|_| self.held.borrow().is_empty()) {
            slot.take_if(|known| known.as_ref().is_ok_and(|connection| Rc::strong_count(connection) == 1));
        }
    }

    async fn start(&self) -> Result<Connection, Diagnostic> {
        Started::new(self.host.clone(), &self.recipe).await?.configure(&self.recipe, self.terminal.clone()).await
    }

    /// For a lock whose process was lost.
    async fn unlock_afresh(&self, workspace: &str, id: &str) -> Result<(), Diagnostic> {
        let fresh = self.start().await?;
        let Err(refusal) = fresh.unlock(workspace, id).await else { return Ok(()) };
        // Some locks end with their process. Then there is none to release, and a new one can be had.
        let probe = fresh.lock(workspace, "unlock").await.map_err(|_| refusal)?;
        fresh.unlock(workspace, &probe).await
    }
}

impl Connection {
    fn target(&self, workspace: &str) -> StateName {
        StateName { type_name: self.ty.clone(), state_id: workspace.to_owned() }
    }

    async fn lock(&self, workspace: &str, operation: &str) -> Result<String, Diagnostic> {
        let request = Lock { type_name: self.ty.clone(), state_id: workspace.into(), operation: operation.into() };
        let answer: Locked = self.server.call(Method::LOCK, request).await?;
        self.judge(answer.diagnostics).map(|()| answer.lock_id).map_err(|refusal| {
            if !self.is_foreign || refusal.summary == LOCKED {
                return refusal;
            }
            let detail = format!("{} gave no lock: {}\n{}", self.server.subject(), refusal.summary, refusal.detail);
            Diagnostic::error(LOCKED)
                .detail(detail.trim_end())
                .help("Wait with `-lock-timeout`. If the lock's holder is gone, run `yuba force-unlock ID`.")
        })
    }

    async fn unlock(&self, workspace: &str, id: &str) -> Result<(), Diagnostic> {
        let request = Unlock { type_name: self.ty.clone(), state_id: workspace.into(), lock_id: id.into() };
        self.judge(self.server.call::<Done>(Method::UNLOCK, request).await?.diagnostics)
    }
}

#[async_trait(?Send)]
impl StateStore for PluginStore {
    fn place(&self, workspace: &str) -> String {
        let place = self.place.get().map_or(self.recipe.kind.as_str(), String::as_str);
        if workspace == DEFAULT_WORKSPACE { place.to_owned() } else { format!("{place} (workspace {workspace})") }
    }

    async fn read(&self, workspace: &str) -> Result<Option<Vec<u8>>, Diagnostic> {
        let connection = self.connect().await?;
        let (target, mut state) = (connection.target(workspace), Assembly::default());
        let download = async |link: Link| link.download(Method::READ_STATE, target, |chunk| state.add(chunk)).await;
        connection.server.exchange(Method::READ_STATE, download).await?;
        connection.judge(std::mem::take(&mut state.complaints))?;
        state.finish().map_err(|why| connection.server.unreadable("a state", why))
    }

    async fn write(&self, workspace: &str, bytes: &[u8]) -> Result<(), Diagnostic> {
        let connection = self.connect().await?;
        let chunks = chunks::split(connection.target(workspace), bytes, connection.chunk_size);
        let upload = async |link: Link| link.upload(Method::WRITE_STATE, chunks).await;
        let done: Done = connection.server.exchange(Method::WRITE_STATE, upload).await?;
        connection.judge(done.diagnostics)
    }

    async fn lock(&self, workspace: &str, operation: &str) -> Result<String, Diagnostic> {
        let id = self.connect().await?.lock(workspace, operation).await?;
        self.held.borrow_mut().push(id.clone());
        Ok(id)
    }

    async fn unlock(&self, workspace: &str, id: &str) -> Result<(), Diagnostic> {
        let connection = self.connect().await?;
        let mut outcome = connection.unlock(workspace, id).await;
        if !self.held.borrow().iter().any(|held| held == id) {
            return outcome;
        }
        if outcome.is_err() && connection.server.has_ended() {
            outcome = self.unlock_afresh(workspace, id).await;
        }
        if outcome.is_ok() {
            self.held.borrow_mut().extract_if(.., |held| held == id).next();
        }
        outcome.map_err(|Diagnostic { summary, detail, .. }| {
            let (id, place) = (printable(id), self.place(workspace));
            Diagnostic::error("Cannot release the lock")
                .detail(format!("The lock {id} on {place} may still be held.\n{summary}: {detail}"))
                .help(format!("Once the store works again, run `yuba force-unlock {id}`."))
        })
    }

    async fn list(&self) -> Result<Vec<String>, Diagnostic> {
        let connection = self.connect().await?;
        let answer: States =
            connection.server.call(Method::LIST_STATES, GetStates { type_name: connection.ty.clone() }).await?;
        connection.judge(answer.diagnostics)?;
        let others = answer.state_ids.into_iter().filter(|name| name != DEFAULT_WORKSPACE);
        Ok([DEFAULT_WORKSPACE.to_owned()].into_iter().chain(BTreeSet::from_iter(others)).collect())
    }

    async fn delete(&self, workspace: &str) -> Result<(), Diagnostic> {
        let connection = self.connect().await?;
        let done: Done = connection.server.call(Method::DELETE_STATE, connection.target(workspace)).await?;
        connection.judge(done.diagnostics)
    }
}
