//! What the planner asks of a provider. The simulation and gRPC both stand behind this.
//!
//! Values cross without marks. Unknowns may come back without an origin.

mod builtin;
mod pairs;
mod pool;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use yuba_lang::functions::Parameter;
use yuba_lang::{Diagnostic, Folder};
use yuba_value::{Path, Str, Type, Value};

use crate::{InstanceAddr, Mode, ProviderSource, Schema, VersionConstraints};

pub use crate::change::{fill_blocks, propose, replacing_paths};
pub use pairs::{Naming, Pair};
pub(crate) use pool::Pool;

/// The provider of `terraform_data`, which [`Providers`] need not offer.
pub fn builtin(context: &crate::Context) -> Rc<dyn Provider> {
    Rc::new(builtin::Builtin(context.clone()))
}

#[async_trait(?Send)]
pub trait Providers {
    /// A new, unconfigured instance for the root module in `folder`. It ends when it is dropped.
    async fn start(
        &self,
        folder: &Folder,
        source: &ProviderSource,
        versions: &VersionConstraints,
    ) -> Result<Rc<dyn Provider>, Diagnostic>;
}

/// An error or a warning from a provider, about one attribute or (with an empty path) the whole.
#[derive(Clone, Debug)]
pub struct Problem {
    pub diagnostic: Diagnostic,
    pub path: Path,
}

/// An answer may come with errors: a failed apply still reports what exists.
#[derive(Debug)]
pub struct Reply<T> {
    pub value: Option<T>,
    pub problems: Vec<Problem>,
}

/// The instance that a call is about.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub address: &'a InstanceAddr,
    pub schema: &'a Schema,
    /// The module's `provider_meta` for this provider.
    pub meta: Option<&'a Value>,
}

/// An object as the provider sees it. Null when it does not exist.
#[derive(Clone, Debug)]
pub struct Remote {
    pub value: Value,
    /// The provider's own bytes, which it gets back unchanged.
    pub private: Vec<u8>,
}

/// Stored attributes, as JSON, that may follow an older schema.
#[derive(Clone, Copy)]
pub struct RawState<'a> {
    pub json: &'a str,
    pub schema_version: u64,
    pub private: &'a [u8],
}

#[derive(Clone, Debug)]
pub struct Planned {
    pub object: Remote,
    pub requires_replace: Vec<Path>,
    /// The provider uses the old SDK, whose answers get some allowance.
    pub is_legacy: bool,
}

#[derive(Clone, Debug)]
pub struct Applied {
    pub object: Remote,
    pub is_legacy: bool,
}

/// The life of an open ephemeral resource.
#[derive(Clone, Debug, Default)]
pub struct Lease {
    pub private: Vec<u8>,
    /// Since the Unix epoch.
    pub renew_at: Option<Duration>,
}

#[derive(Clone, Debug)]
pub struct Signature {
    pub parameters: Vec<Parameter>,
    pub variadic: Option<Parameter>,
    pub returns: Type,
}

#[async_trait(?Send)]
pub trait Provider {
    /// A plan is applied only by the version that made it.
    fn version(&self) -> Option<Str> {
        None
    }

    /// Of the `provider` block.
    fn config_schema(&self) -> Schema;

    fn meta_schema(&self) -> Option<Schema> {
        None
    }

    /// `None` when the provider has no such type. Asked one type at a time, so that a page loads only what it needs.
    async fn schema(&self, mode: Mode, ty: &str) -> Result<Option<Schema>, Diagnostic>;

    /// For "did you mean".
    fn type_names(&self, mode: Mode) -> Vec<Str>;

    /// Whether the provider's behaviour for this type is only guessed, as a simulation's may be.
    fn is_guess(&self, _mode: Mode, _ty: &str) -> bool {
        false
    }

    /// The coupled attributes of a resource type whose schema has been fetched, as [`Pair::parse`] reads them.
    /// Those that their names give away need not be listed.
    fn pairs(&self, _ty: &str) -> BTreeMap<Str, Str> {
        BTreeMap::new()
    }

    async fn validate_config(&self, _config: &Value) -> Vec<Problem> {
        Vec::new()
    }

    async fn configure(&self, _config: &Value) -> Vec<Problem> {
        Vec::new()
    }

    /// May be called before `configure`.
    async fn validate(&self, subject: Subject<'_>, config: &Value) -> Vec<Problem>;

    async fn upgrade(&self, subject: Subject<'_>, stored: RawState<'_>) -> Reply<Value>;

    async fn read(&self, subject: Subject<'_>, prior: &Remote) -> Reply<Remote>;

    /// `proposed` and `config` are null for a delete, and `prior` is for a create.
    async fn plan(&self, subject: Subject<'_>, prior: &Remote, proposed: &Value, config: &Value) -> Reply<Planned>;

    async fn apply(&self, subject: Subject<'_>, prior: &Value, planned: &Remote, config: &Value) -> Reply<Applied>;

    async fn read_data(&self, subject: Subject<'_>, config: &Value) -> Reply<Value>;

    async fn import(&self, subject: Subject<'_>, _id: &str) -> Reply<Remote> {
        unsupported(format!("{} cannot be imported.", subject.address.resource.ty))
    }

    /// Turns an object of another resource type into one of the subject's.
    async fn move_from(&self, subject: Subject<'_>, from: (&ProviderSource, &str), _: RawState<'_>) -> Reply<Remote> {
        unsupported(format!("An object of type {} cannot become a {}.", from.1, subject.address.resource.ty))
    }

    async fn open(&self, subject: Subject<'_>, _config: &Value) -> Reply<(Value, Lease)> {
        unsupported(format!("{} cannot be opened.", subject.address.resource.ty))
    }

    async fn renew(&self, _ty: &str, _lease: &Lease) -> Reply<Lease> {
        Reply::ok(Lease::default())
    }

    async fn close(&self, _ty: &str, _lease: &Lease) -> Vec<Problem> {
        Vec::new()
    }

    fn functions(&self) -> Vec<Str> {
        Vec::new()
    }

    fn signature(&self, _function: &str) -> Option<Signature> {
        None
    }

    /// Blocks, since evaluation is not async. The arguments already fit the signature.
    fn call(&self, function: &str, _arguments: &[Value]) -> Result<Value, Diagnostic> {
        Err(Diagnostic::error("Unknown function").detail(format!("The provider has no function `{function}`.")))
    }
}

fn unsupported<T>(detail: String) -> Reply<T> {
    Reply::failed(Diagnostic::error("Not supported by the provider").detail(detail))
}

impl From<Diagnostic> for Problem {
    fn from(diagnostic: Diagnostic) -> Problem {
        Problem { diagnostic, path: Path::default() }
    }
}

impl From<Value> for Remote {
    fn from(value: Value) -> Remote {
        Remote { value, private: Vec::new() }
    }
}

impl<T> Reply<T> {
    pub fn ok(value: T) -> Reply<T> {
        Reply { value: Some(value), problems: Vec::new() }
    }

    pub fn failed(problem: impl Into<Problem>) -> Reply<T> {
        Reply { value: None, problems: vec![problem.into()] }
    }
}

impl<T, E: Into<Problem>> From<Result<T, E>> for Reply<T> {
    fn from(result: Result<T, E>) -> Reply<T> {
        result.map_or_else(Reply::failed, Reply::ok)
    }
}
