//! The configuration: each module's blocks, checked for shape but not evaluated.

mod backend;
mod early;
mod files;
mod load;
mod module;
mod overrides;
pub(crate) mod policies;
mod providers;
pub(crate) mod reader;
mod refactoring;
mod remote;
mod resource;
mod settings;
pub(crate) mod shorthand;
mod store_plugins;
mod values;
mod version;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use yuba_lang::Span;
use yuba_lang::eval::Constraint;
use yuba_lang::syntax::{Attribute, Block, Body, Expr, Step};
use yuba_value::{Path, Str, Value};

use crate::{Backend, Key, MemoryFiles, ModuleAddr, ProviderSource, ResourceName, Target};

pub use backend::StoreProvider;
pub use files::is_config_file;
pub(crate) use files::no_module;
pub use load::load;
pub(crate) use policies::Policy;
pub(crate) use providers::is_empty as is_empty_provider;
pub use shorthand::Switch;
pub(crate) use values::arguments;
pub use version::{Version, VersionConstraints};

/// A root module and every module below it.
pub struct Config {
    /// The root comes first, and each module after its caller.
    pub modules: Vec<ModuleNode>,
    pub backend: Backend,
    /// Every provider that some module needs, but for the built-in one.
    pub required_providers: BTreeMap<ProviderSource, VersionConstraints>,
    /// What could not be read is left out, so such a configuration cannot be planned.
    pub has_errors: bool,
    pub(crate) policies: Vec<Policy>,
    pub(crate) sources: MemoryFiles,
}

/// A module at its place in the tree. Two calls of one folder share the [`Module`].
pub struct ModuleNode {
    /// Has no keys.
    pub path: ModuleAddr,
    /// Relative to the root module: `path.module`.
    pub folder: Str,
    /// The evaluated `source` and `version` of its call. Empty for the root.
    pub source: Str,
    pub version: Str,
    pub module: Rc<Module>,
    /// Indexes into [`Config::modules`].
    pub parent: Option<usize>,
    pub children: BTreeMap<Str, usize>,
    /// The keys of each `provider` block that has `for_each`, with `each.value`.
    pub(crate) provider_instances: BTreeMap<ProviderName, Vec<(Key, Value)>>,
}

#[derive(Default)]
pub struct Module {
    pub variables: BTreeMap<Str, Variable>,
    pub locals: BTreeMap<Str, Attribute>,
    pub outputs: BTreeMap<Str, Output>,
    pub resources: BTreeMap<ResourceName, Resource>,
    pub calls: BTreeMap<Str, Call>,
    pub checks: BTreeMap<Str, CheckBlock>,
    pub providers: BTreeMap<ProviderName, ProviderBlock>,
    pub required_providers: BTreeMap<Str, RequiredProvider>,
    /// Its folder holds no configuration file.
    pub is_empty: bool,
    /// Some of its blocks could not be read.
    pub(crate) is_broken: bool,
    pub(crate) provider_meta: BTreeMap<Str, Block>,
    /// A `backend` or a `state_store` block.
    pub(crate) backend: Option<Block>,
    pub(crate) moves: Vec<Moved>,
    pub(crate) removals: Vec<Removed>,
    pub(crate) imports: Vec<Import>,
}

pub struct Variable {
    pub span: Span,
    pub description: Option<Str>,
    /// `None` when no `type` is written.
    pub constraint: Option<Constraint>,
    pub default: Option<Value>,
    pub nullable: bool,
    pub sensitive: bool,
    pub ephemeral: bool,
    pub deprecated: Option<Str>,
    pub validations: Vec<Condition>,
}

pub struct Output {
    pub span: Span,
    pub description: Option<Str>,
    pub value: Arc<Expr>,
    pub sensitive: bool,
    pub ephemeral: bool,
    pub deprecated: Option<Str>,
    pub depends_on: Vec<Expr>,
    pub preconditions: Vec<Condition>,
}

pub struct Condition {
    pub test: Arc<Expr>,
    pub message: Arc<Expr>,
}

/// How many instances a resource or module has.
#[derive(Clone, Default)]
pub enum Repetition {
    #[default]
    Single,
    Count(Arc<Expr>),
    ForEach(Arc<Expr>),
    Enabled(Switch),
}

pub struct Resource {
    /// The block's header.
    pub span: Span,
    /// Without the meta-arguments.
    pub body: Body,
    pub repetition: Repetition,
    pub provider: ProviderRef,
    pub depends_on: Vec<Expr>,
    pub lifecycle: Lifecycle,
    /// The `check` block that this data source belongs to.
    pub check: Option<Str>,
    /// See [`Resource::read_with`].
    readings: Vec<shorthand::Reading<Resource>>,
}

#[derive(Default)]
pub struct Lifecycle {
    pub create_before_destroy: bool,
    pub prevent_destroy: bool,
    pub ignore_changes: Ignored,
    pub ignore_drift: Option<IgnoreDrift>,
    pub replace_triggered_by: Vec<Expr>,
    pub preconditions: Vec<Condition>,
    pub postconditions: Vec<Condition>,
}

pub struct IgnoreDrift {
    /// Of the argument's name.
    pub name: Span,
    pub ignored: Ignored,
}

/// `all`, or a list of attribute paths.
#[derive(Default)]
pub struct Ignored {
    pub all: Option<Span>,
    pub paths: Vec<IgnoredPath>,
}

pub struct IgnoredPath {
    pub span: Span,
    pub steps: Vec<Step>,
    /// `None` when the steps hold a `[*]`.
    pub path: Option<Path>,
}

/// A provider configuration as one module calls it: `aws` or `aws.west`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ProviderName {
    pub local: Str,
    pub alias: Option<Str>,
}

#[derive(Clone)]
pub struct ProviderRef {
    pub name: ProviderName,
    pub key: Option<Expr>,
    /// `None` when the resource's type implies the provider.
    pub span: Option<Span>,
}

pub struct ProviderBlock {
    pub span: Span,
    pub body: Body,
    pub for_each: Option<Arc<Expr>>,
    pub versions: VersionConstraints,
}

pub struct RequiredProvider {
    pub span: Span,
    pub source: ProviderSource,
    pub versions: VersionConstraints,
    pub aliases: Vec<Str>,
}

/// A `module` block.
pub struct Call {
    pub span: Span,
    pub source: Arc<Expr>,
    pub version: Option<Arc<Expr>>,
    pub arguments: BTreeMap<Str, Attribute>,
    pub repetition: Repetition,
    pub depends_on: Vec<Expr>,
    /// By the child's name for each.
    pub providers: BTreeMap<ProviderName, ProviderRef>,
    /// [`Config::call`] picks among them.
    readings: Vec<shorthand::Reading<Call>>,
}

pub struct CheckBlock {
    pub span: Span,
    pub assertions: Vec<Condition>,
}

pub(crate) struct Moved {
    pub span: Span,
    pub from: Target,
    pub to: Target,
}

pub(crate) struct Removed {
    pub span: Span,
    pub from: Target,
    pub destroy: bool,
}

pub(crate) struct Import {
    pub span: Span,
    pub to: Expr,
    /// `to`, with every key left out.
    pub block: crate::BlockAddr,
    pub id: Arc<Expr>,
    pub for_each: Option<Arc<Expr>>,
    /// The resource's own provider does the import, and this may only repeat it.
    pub provider: Option<ProviderRef>,
}

impl Config {
    pub fn root(&self) -> &Module {
        &self.modules[0].module
    }

    /// The module that `address` is an instance of.
    pub fn module(&self, address: &ModuleAddr) -> Option<&ModuleNode> {
        self.index_of(address).map(|index| &self.modules[index])
    }

    pub fn resource(&self, module: &ModuleAddr, name: &ResourceName) -> Option<&Resource> {
        self.module(module)?.module.resources.get(name)
    }

    pub(crate) fn index_of(&self, address: &ModuleAddr) -> Option<usize> {
        address.steps().iter().try_fold(0, |index, step| self.modules[index].children.get(&step.name).copied())
    }

    /// The `module` block that calls the module at `index`.
    pub fn call(&self, index: usize) -> Option<&Call> {
        let node = &self.modules[index];
        let call = self.modules[node.parent?].module.calls.get(&node.path.steps().last()?.name)?;
        Some(call.read_with(&node.module))
    }

    /// The `module` block that `address` is an instance of.
    pub fn call_at(&self, address: &ModuleAddr) -> Option<&Call> {
        self.call(self.index_of(address)?)
    }
}

impl Module {
    /// The provider that a local name stands for here.
    pub fn provider_source(&self, local: &str) -> ProviderSource {
        self.required_providers.get(local).map_or_else(|| ProviderSource::implied(local), |found| found.source.clone())
    }
}

impl Lifecycle {
    pub fn has_conditions(&self) -> bool {
        !(self.preconditions.is_empty() && self.postconditions.is_empty())
    }
}

impl Repetition {
    pub fn expr(&self) -> Option<&Expr> {
        match self {
            Repetition::Single => None,
            Repetition::Count(expr) | Repetition::ForEach(expr) => Some(expr),
            Repetition::Enabled(switch) => Some(&switch.condition),
        }
    }
}

impl std::fmt::Display for ProviderName {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.local)?;
        self.alias.iter().try_for_each(|alias| write!(f, ".{alias}"))
    }
}
