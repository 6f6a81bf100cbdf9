//! An address that may stand for many instances: what `-target`, `state rm`, `moved` and `removed` take.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{BlockAddr, InstanceAddr, Key, ModuleAddr, ResourceName};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Target {
    pub module: ModuleAddr,
    /// `None` names the module itself, and everything in it.
    pub resource: Option<ResourceName>,
    /// `Single` stands for every instance of the resource.
    pub key: Key,
}

impl Target {
    pub fn contains(&self, address: &InstanceAddr) -> bool {
        match &self.resource {
            None => self.contains_module(&address.module),
            Some(resource) => {
                *resource == address.resource
                    && self.module == address.module
                    && (self.key == Key::Single || self.key == address.key)
            }
        }
    }

    /// A last step with no key stands for every instance of that call.
    pub fn contains_module(&self, module: &ModuleAddr) -> bool {
        let (own, other) = (self.module.steps(), module.steps());
        self.resource.is_none()
            && own.len() <= other.len()
            && own.iter().zip(other).enumerate().all(|(index, (a, b))| {
                a.name == b.name && (a.key == b.key || (a.key == Key::Single && index + 1 == own.len()))
            })
    }

    /// Whether this names the block or some of its instances, keys aside.
    pub fn touches(&self, block: &BlockAddr) -> bool {
        match &self.resource {
            None => self.touches_module(&block.module),
            Some(resource) => *resource == block.resource && self.module.without_keys() == block.module,
        }
    }

    pub(crate) fn touches_module(&self, call: &ModuleAddr) -> bool {
        self.resource.is_none() && call.steps().starts_with(self.module.without_keys().steps())
    }

    pub fn has_keys(&self) -> bool {
        self.key != Key::Single || self.module.steps().iter().any(|step| step.key != Key::Single)
    }

    pub fn as_instance(&self) -> Option<InstanceAddr> {
        Some(InstanceAddr { module: self.module.clone(), resource: self.resource.clone()?, key: self.key.clone() })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.as_instance() {
            Some(instance) => instance.fmt(f),
            None => self.module.fmt(f),
        }
    }
}
