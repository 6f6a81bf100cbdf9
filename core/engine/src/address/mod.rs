//! Addresses: each says exactly what it identifies, and prints as OpenTofu prints it.

mod parse;
mod provider;
mod target;

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use yuba_value::{Str, Value, quote};

pub use provider::{ProviderAddr, ProviderSource};
pub use target::Target;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Key {
    #[default]
    Single,
    Index(usize),
    Name(Str),
    /// Stands for whichever instances an unknown `count`, `for_each` or `enabled` will give. Never stored.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Mode {
    Data,
    Ephemeral,
    Managed,
}

/// A resource within its module: `data.aws_ami.base`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ResourceName {
    pub mode: Mode,
    pub ty: Str,
    pub name: Str,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ModuleStep {
    pub name: Str,
    pub key: Key,
}

/// A module instance: `module.net["a"].module.subnets`. The root module has no steps.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ModuleAddr(Arc<[ModuleStep]>);

/// A `resource`, `data` or `ephemeral` block, whatever instances it and its modules have.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct BlockAddr {
    /// Has no keys.
    pub module: ModuleAddr,
    pub resource: ResourceName,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct InstanceAddr {
    pub module: ModuleAddr,
    pub resource: ResourceName,
    pub key: Key,
}

impl Key {
    pub fn value(&self) -> Option<Value> {
        match self {
            Key::Single | Key::Unknown => None,
            Key::Index(index) => Some(Value::from(*index)),
            Key::Name(name) => Some(Value::string(name.clone())),
        }
    }

    /// The key that a string or a whole number stands for.
    pub fn from_value(value: &Value) -> Option<Key> {
        match value.as_str() {
            Some(name) => Some(Key::Name(name.clone())),
            None => usize::try_from(value.as_number()?.to_i64()?).ok().map(Key::Index),
        }
    }
}

impl Mode {
    /// As statefiles and the plan JSON spell it.
    pub fn name(self) -> &'static str {
        match self {
            Mode::Managed => "managed",
            Mode::Data => "data",
            Mode::Ephemeral => "ephemeral",
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Mode::Managed => "resource",
            Mode::Data => "data source",
            Mode::Ephemeral => "ephemeral resource",
        }
    }
}

impl ModuleAddr {
    pub fn steps(&self) -> &[ModuleStep] {
        &self.0
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn child(&self, name: Str, key: Key) -> ModuleAddr {
        self.0.iter().cloned().chain([ModuleStep { name, key }]).collect()
    }

    pub fn join(&self, below: &[ModuleStep]) -> ModuleAddr {
        self.0.iter().chain(below).cloned().collect()
    }

    /// The module call that this is an instance of.
    pub fn without_keys(&self) -> ModuleAddr {
        if self.0.iter().all(|step| step.key == Key::Single) {
            return self.clone();
        }
        self.0.iter().map(|step| ModuleStep { name: step.name.clone(), key: Key::Single }).collect()
    }

    /// The address of `item` inside this module.
    pub fn qualify(&self, item: impl fmt::Display) -> String {
        if self.is_root() { item.to_string() } else { format!("{self}.{item}") }
    }
}

impl FromIterator<ModuleStep> for ModuleAddr {
    fn from_iter<I: IntoIterator<Item = ModuleStep>>(steps: I) -> ModuleAddr {
        ModuleAddr(steps.into_iter().collect())
    }
}

/// Shallower modules come first, as in OpenTofu's listings.
impl Ord for ModuleAddr {
    fn cmp(&self, other: &ModuleAddr) -> std::cmp::Ordering {
        if Arc::ptr_eq(&self.0, &other.0) {
            return std::cmp::Ordering::Equal;
        }
        (self.0.len(), &self.0).cmp(&(other.0.len(), &other.0))
    }
}

impl PartialOrd for ModuleAddr {
    fn partial_cmp(&self, other: &ModuleAddr) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl BlockAddr {
    /// Whether it lies in one of these module calls, at any depth.
    pub(crate) fn is_in(&self, calls: &[ModuleAddr]) -> bool {
        calls.iter().any(|call| self.module.steps().starts_with(call.steps()))
    }
}

impl InstanceAddr {
    pub fn block(&self) -> BlockAddr {
        BlockAddr { module: self.module.without_keys(), resource: self.resource.clone() }
    }

    pub fn is_placeholder(&self) -> bool {
        self.key == Key::Unknown || self.module.steps().iter().any(|step| step.key == Key::Unknown)
    }

    /// Whether `other` is this instance, or in the block that this placeholder leaves open.
    pub fn stands_for(&self, other: &InstanceAddr) -> bool {
        let (own, theirs) = (self.module.steps(), other.module.steps());
        let keys = own.iter().zip(theirs).map(|(a, b)| (&a.key, &b.key)).chain([(&self.key, &other.key)]);
        self.resource == other.resource
            && own.iter().map(|step| &step.name).eq(theirs.iter().map(|step| &step.name))
            && keys.take_while(|(key, _)| **key != Key::Unknown).all(|(a, b)| a == b)
    }

    pub fn with_key(&self, key: Key) -> InstanceAddr {
        InstanceAddr { key, ..self.clone() }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Key::Single => Ok(()),
            Key::Unknown => f.write_str("[*]"),
            Key::Index(index) => write!(f, "[{index}]"),
            Key::Name(name) => write!(f, "[{}]", quote(name)),
        }
    }
}

impl ResourceName {
    /// `aws_vpc`, or `data.aws_vpc` for a data source.
    pub fn kind(&self) -> Str {
        if self.mode == Mode::Managed { self.ty.clone() } else { format!("{}.{}", self.mode.name(), self.ty).into() }
    }
}

impl fmt::Display for ResourceName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.mode != Mode::Managed {
            write!(f, "{}.", self.mode.name())?;
        }
        [&self.ty, ".", &self.name].into_iter().try_for_each(|part| f.write_str(part))
    }
}

impl fmt::Display for ModuleAddr {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(index, ModuleStep { name, key })| {
            write!(f, "{}module.{name}{key}", if index == 0 { "" } else { "." })
        })
    }
}

fn write_in(f: &mut fmt::Formatter, module: &ModuleAddr, resource: &ResourceName) -> fmt::Result {
    if module.is_root() { fmt::Display::fmt(resource, f) } else { write!(f, "{module}.{resource}") }
}

impl fmt::Display for BlockAddr {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write_in(f, &self.module, &self.resource)
    }
}

impl fmt::Display for InstanceAddr {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write_in(f, &self.module, &self.resource)?;
        self.key.fmt(f)
    }
}
