//! Where statefiles are kept. A store moves bytes; [`Statefile`](super::Statefile) guards them against lost updates.

use std::rc::Rc;

use async_trait::async_trait;
use yuba_lang::{Diagnostic, Diagnostics, Folder};
use yuba_value::{Str, Value};

use super::{OwnBackend, State};

/// What a plan gives as its lock's operation, in OpenTofu's words.
pub const PLAN_OPERATION: &str = "OperationTypePlan";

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

    /// The store of a root module's own state. Where `init` keeps records, this refuses a backend that has changed.
    async fn open_own(&self, own: &OwnBackend) -> Result<Rc<dyn StateStore>, Diagnostics> {
        let backend = own.as_written()?;
        Ok(self.open(own.folder_for(&backend), &backend).await?)
    }

    /// Notes that the root module's state is in this backend, so that a later change of it is noticed.
    fn remember(&self, _own: &OwnBackend) {}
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

pub(super) async fn read(store: &dyn StateStore, workspace: &str) -> Result<Option<State>, Diagnostic> {
    let bytes = store.read(workspace).await?.filter(|bytes| !bytes.is_empty());
    bytes.map(|bytes| State::from_json(&bytes, &store.place(workspace))).transpose()
}
