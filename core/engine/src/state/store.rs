//! Where statefiles are kept. A store moves bytes; [`Statefile`] guards them against lost updates.

use std::cell::RefCell;
use std::rc::Rc;

use async_trait::async_trait;
use yuba_lang::eval::Machine;
use yuba_lang::{Diagnostic, Folder};
use yuba_value::{Str, Value};

use super::State;

/// An evaluated `backend` block.
#[derive(Clone, Debug)]
pub struct Backend {
    pub kind: Str,
    /// An object of the arguments.
    pub config: Value,
}

impl Default for Backend {
    fn default() -> Backend {
        Backend { kind: "local".into(), config: Value::object([]) }
    }
}

#[async_trait(?Send)]
pub trait StateStore {
    /// Where a workspace's state is, for messages. Two stores that give the same place hold the same state.
    fn place(&self, workspace: &str) -> String;

    /// `None` when there is no state yet.
    async fn read(&self, workspace: &str) -> Result<Option<Vec<u8>>, Diagnostic>;

    /// Durable and whole once it returns.
    async fn write(&self, workspace: &str, bytes: &[u8]) -> Result<(), Diagnostic>;

    /// Answers the lock's id.
    async fn lock(&self, workspace: &str, operation: &str) -> Result<String, Diagnostic>;

    async fn unlock(&self, workspace: &str, id: &str) -> Result<(), Diagnostic>;

    async fn list(&self) -> Result<Vec<String>, Diagnostic>;

    async fn delete(&self, workspace: &str) -> Result<(), Diagnostic>;
}

#[async_trait(?Send)]
pub trait Stores {
    /// The store that `backend` means for the root module in `folder`.
    async fn open(&self, folder: &Folder, backend: &Backend) -> Result<Rc<dyn StateStore>, Diagnostic>;
}

/// What `terraform_remote_state` reads. A stack answers with a sibling unit's planned outputs.
#[async_trait(?Send)]
pub trait RemoteStates {
    /// An object of the root outputs, or `None` when there is no such state.
    async fn outputs(&self, folder: &Folder, backend: &Backend, workspace: &str) -> Result<Option<Value>, Diagnostic>;
}

/// Remote states as they were last written.
pub struct StoredOutputs(pub Rc<dyn Stores>);

#[async_trait(?Send)]
impl RemoteStates for StoredOutputs {
    async fn outputs(&self, folder: &Folder, backend: &Backend, workspace: &str) -> Result<Option<Value>, Diagnostic> {
        let store = self.0.open(folder, backend).await?;
        Ok(read(&*store, workspace).await?.map(|state| state.shared_outputs()))
    }
}

async fn read(store: &dyn StateStore, workspace: &str) -> Result<Option<State>, Diagnostic> {
    let bytes = store.read(workspace).await?.filter(|bytes| !bytes.is_empty());
    bytes.map(|bytes| State::from_json(&bytes, &store.place(workspace))).transpose()
}

/// One workspace of one store, as last read or written. Locking is the caller's part.
pub struct Statefile {
    store: Rc<dyn StateStore>,
    workspace: Str,
    last: RefCell<Rc<State>>,
}

impl Statefile {
    pub async fn open(store: Rc<dyn StateStore>, workspace: &str) -> Result<Statefile, Diagnostic> {
        let state = read(&*store, workspace).await?.unwrap_or_default();
        Ok(Statefile { store, workspace: workspace.into(), last: RefCell::new(Rc::new(state)) })
    }

    pub fn state(&self) -> Rc<State> {
        self.last.borrow().clone()
    }

    pub fn place(&self) -> String {
        self.store.place(&self.workspace)
    }

    /// Writes `state` under the next serial, unless nothing changed.
    /// Refused when the store holds another serial or lineage than was last seen.
    pub async fn save(&self, mut state: State, machine: &dyn Machine) -> Result<(), Diagnostic> {
        let last = self.state();
        (state.lineage, state.serial) = (last.lineage.clone(), last.serial);
        if state == *last && !last.lineage.is_empty() {
            return Ok(());
        }
        let stored = self.store.read(&self.workspace).await?.filter(|bytes| !bytes.is_empty());
        let found = stored.map(|bytes| State::identity(&bytes, &self.place())).transpose()?.unwrap_or_default();
        if found != (last.lineage.clone(), last.serial) {
            let cause = if found.0 == last.lineage { "a newer version of it" } else { "another state" };
            return Err(Diagnostic::error("The state changed during this run")
                .detail(format!("{} now holds {cause}, which was left as it is.", self.place()))
                .help("Keep locking on, so that runs take turns."));
        }
        if state.lineage.is_empty() {
            state.lineage = crate::context::random_id(machine);
        }
        state.serial = state.serial.saturating_add(1);
        self.store.write(&self.workspace, &state.to_json()?).await?;
        self.last.replace(Rc::new(state));
        Ok(())
    }
}
