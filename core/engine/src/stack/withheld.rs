//! Keeps an output that an applied unit deferred from being read, stale or missing, through `terraform_remote_state`.

use async_trait::async_trait;
use rustc_hash::FxHashMap;
use yuba_lang::{Diagnostic, Folder};
use yuba_value::Value;

use super::links::Written;
use crate::{Backend, RemoteStates};

pub struct Withheld {
    pub written: Written,
    /// The outputs of the units that deferred some, by the places of their states.
    pub by_place: FxHashMap<String, Value>,
}

#[async_trait(?Send)]
impl RemoteStates for Withheld {
    async fn outputs(&self, folder: &Folder, backend: &Backend, workspace: &str) -> Result<Option<Value>, Diagnostic> {
        let place = if self.by_place.is_empty() { None } else { self.written.place(backend, workspace).await };
        match place.and_then(|place| self.by_place.get(&place)) {
            Some(outputs) => Ok(Some(outputs.clone())),
            None => self.written.outputs(folder, backend, workspace).await,
        }
    }
}
