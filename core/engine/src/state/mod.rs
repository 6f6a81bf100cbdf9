//! What a statefile holds, and where it is kept.

mod baseline;
mod file;
mod own_backend;
mod read;
mod statefile;
mod store;
mod write;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use yuba_value::{ConvertError, Marks, Path, Stored, Str, Value, json};

use crate::provider::RawState;
use crate::{BlockAddr, Check, InstanceAddr, ProviderAddr, Schema};

pub use baseline::Baseline;
pub use own_backend::OwnBackend;
pub use statefile::Statefile;
pub use store::{Backend, PLAN_OPERATION, RemoteStates, StateStore, StoredOutputs, Stores};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    /// Empty until the state is first written.
    pub lineage: Str,
    pub serial: u64,
    pub outputs: BTreeMap<Str, StoredOutput>,
    pub instances: BTreeMap<InstanceAddr, Instance>,
    pub checks: Vec<Check>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StoredOutput {
    /// Has no marks.
    pub value: Stored,
    pub sensitive: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Instance {
    pub provider: Arc<ProviderAddr>,
    pub current: Option<Object>,
    /// Objects that `create_before_destroy` replaced, and that are still to be deleted.
    pub deposed: BTreeMap<Str, Object>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Object {
    /// JSON. Only the provider can read it in general, since it may follow an older schema.
    pub attributes: Arc<str>,
    pub schema_version: u64,
    pub sensitive: Vec<Path>,
    pub private: Vec<u8>,
    pub tainted: bool,
    pub dependencies: Arc<[BlockAddr]>,
    pub create_before_destroy: bool,
    /// For `ignore_drift`. No provider sees it.
    #[serde(default, skip_serializing_if = "Baseline::is_empty")]
    pub baseline: Baseline,
}

impl Object {
    /// The attributes with their sensitive marks, if they follow `schema`.
    pub fn value(&self, schema: &Schema) -> Result<Value, ConvertError> {
        let value = json::decode(&self.attributes, schema.block.ty())?;
        Ok(schema.block.mark_sensitive(&value.mark_paths(&self.sensitive, Marks::SENSITIVE)))
    }

    /// Fails on an unknown.
    pub(crate) fn set_value(&mut self, value: &Stored, schema: &Schema) -> Result<(), ConvertError> {
        self.attributes = json::encode(value, schema.block.ty())?.into();
        self.sensitive = value.marked_paths(Marks::SENSITIVE);
        self.schema_version = schema.version;
        Ok(())
    }

    pub(crate) fn raw(&self) -> RawState<'_> {
        RawState { json: &self.attributes, schema_version: self.schema_version, private: &self.private }
    }
}

impl Instance {
    pub(crate) fn object(&self, deposed: Option<&Str>) -> Option<&Object> {
        deposed.map_or(self.current.as_ref(), |key| self.deposed.get(key))
    }

    /// The current object, then the deposed ones with their keys.
    pub fn objects(&self) -> impl Iterator<Item = (Option<&Str>, &Object)> {
        let deposed = self.deposed.iter().map(|(key, object)| (Some(key), object));
        self.current.iter().map(|object| (None, object)).chain(deposed)
    }
}

impl State {
    /// Whether it records neither an object nor an output.
    pub fn is_empty(&self) -> bool {
        self.instances.is_empty() && self.outputs.is_empty()
    }

    pub fn object(&self, address: &InstanceAddr, deposed: Option<&Str>) -> Option<&Object> {
        self.instances.get(address)?.object(deposed)
    }

    /// Answers the object that was there.
    pub(crate) fn put(
        &mut self,
        at: &InstanceAddr,
        deposed: Option<&Str>,
        provider: &Arc<ProviderAddr>,
        new: Object,
    ) -> Option<Object> {
        let empty = || Instance { provider: provider.clone(), current: None, deposed: BTreeMap::new() };
        let instance = self.instances.entry(at.clone()).or_insert_with(empty);
        instance.provider = provider.clone();
        match deposed {
            Some(key) => instance.deposed.insert(key.clone(), new),
            None => instance.current.replace(new),
        }
    }

    pub(crate) fn take(&mut self, address: &InstanceAddr, deposed: Option<&Str>) -> Option<Object> {
        let instance = self.instances.get_mut(address)?;
        let object = match deposed {
            Some(key) => instance.deposed.remove(key),
            None => instance.current.take(),
        };
        if instance.objects().next().is_none() {
            self.instances.remove(address);
        }
        object
    }

    /// The root outputs as one object, as another unit reads them: a sensitive one is concealed, not marked sensitive.
    pub fn shared_outputs(&self) -> Value {
        Value::object(self.outputs.iter().map(|(name, output)| {
            let marks = if output.sensitive { Marks::CONCEALED } else { Marks::empty() };
            (name.clone(), output.value.value().with_marks(marks))
        }))
    }
}
