//! Hand-written behaviour, on top of what a pack says.

mod aws;
mod local;
mod null;
mod random;
mod time;
mod tls;
mod utility;

use std::time::Duration;

use yuba_engine::provider::{Problem, Signature};
use yuba_engine::{BlockSchema, Mode, ProviderSource};
use yuba_lang::functions::Parameter;
use yuba_lang::{Diagnostic, Folder};
use yuba_value::{Origin, Path, Str, Type, Value};

use crate::Cloud;
use crate::cloud::CloudFile;
use crate::seed::Seed;

pub(crate) use aws::usual_pattern as usual_aws_pattern;

/// Each hook runs after the generic provider has done its part, unless it says otherwise.
/// No problem may quote a value: values come without their marks, so any may be secret.
pub(crate) trait Behaviour {
    /// `config` may hold unknowns.
    fn validate(&self, _config: &Value) -> Result<(), Problem> {
        Ok(())
    }

    fn plan(&self, _call: &Call, _planned: &mut Draft) {}

    /// Corrects which paths force a replacement of an object that exists.
    fn replaces(&self, _call: &Call, _planned: &Value, _paths: &mut Vec<Path>) {}

    /// Runs first: the generic provider then makes up what is still unknown. An error leaves the cloud as it was.
    fn apply(&self, _call: &Call, _object: &mut Draft) -> Result<(), Problem> {
        Ok(())
    }

    /// An error leaves the object in the cloud.
    fn delete(&self, _object: &Value) -> Result<(), Problem> {
        Ok(())
    }

    /// Keeps the object consistent after a person has changed it in the cloud.
    fn tampered(&self, _before: &Value, _object: &mut Draft) {}

    /// Of a data source or an ephemeral resource. Runs first, as `apply` does.
    fn answer(&self, _call: &Call, _object: &mut Draft) -> Result<(), Problem> {
        Ok(())
    }

    /// Changes what a refresh or an import finds in the cloud into what the provider reports.
    fn read(&self, _call: &Call, _object: &mut Draft) {}

    /// Whether a refresh counts `call.prior` as gone, although the cloud has `found`.
    fn has_expired(&self, _call: &Call, _found: &Value) -> bool {
        false
    }

    /// The file that a new object is. It takes the place of any other at its path.
    fn file(&self, _call: &Call) -> Result<Option<CloudFile>, Problem> {
        Ok(None)
    }

    /// Fills in an empty object from the id alone. With `None`, the id is looked up in the cloud.
    fn import(&self, _call: &Call, _id: &str, _object: &mut Draft) -> Option<Result<(), Problem>> {
        None
    }

    /// `Some(false)` where the answer is worked out as the real provider does it. With `None`, a resource is a guess
    /// if its pack says so, and a data source or an ephemeral resource always is.
    fn is_guess(&self) -> Option<bool> {
        None
    }

    /// Whether two objects cannot have the same `id`. A password's, for one, is always `"none"`.
    fn has_unique_id(&self) -> bool {
        true
    }
}

/// A function that a provider offers. The arguments already fit the signature, and are known.
pub(crate) struct Function<Run = fn(&[Value]) -> Result<Value, Diagnostic>> {
    pub name: &'static str,
    pub signature: fn() -> Signature,
    pub call: Run,
}

/// A function, with the folder that it may look into.
pub(crate) type Bound<'a> = Function<Box<dyn Fn(&[Value]) -> Result<Value, Diagnostic> + 'a>>;

pub(crate) struct Call<'a> {
    pub ty: &'a str,
    /// The `provider` block's arguments.
    pub provider: &'a Value,
    pub config: &'a Value,
    /// Null on create, and for a data source or an ephemeral resource.
    pub prior: &'a Value,
    /// The object's own. A data source's depends only on its type and arguments.
    pub seed: Seed,
    /// Since the Unix epoch.
    pub now: Duration,
    pub cloud: &'a Cloud,
    /// The root module's.
    pub folder: &'a Folder,
    /// The way to `folder` from the one that the cloud belongs to.
    pub unit: &'a str,
}

/// An object that is being worked on.
pub(crate) struct Draft(pub Value);

/// Where a provider's objects live, for the values that name it.
#[derive(Default)]
pub(crate) struct Account {
    pub id: &'static str,
    pub partition: &'static str,
    pub region: Str,
}

fn is_aws(source: &ProviderSource) -> bool {
    source.namespace == "hashicorp" && source.name == "aws"
}

/// In the order in which they run.
pub(crate) fn of(source: &ProviderSource, mode: Mode, ty: &str, block: &BlockSchema) -> Vec<&'static dyn Behaviour> {
    match (source.namespace.as_str(), source.name.as_str()) {
        ("hashicorp", "aws") => aws::behaviours(mode, ty, block),
        ("hashicorp", "local") => local::behaviours(ty),
        ("hashicorp", "null") => null::behaviours(ty),
        ("hashicorp", "random") => random::behaviours(ty),
        ("hashicorp", "time") => time::behaviours(ty),
        ("hashicorp", "tls") => tls::behaviours(ty),
        _ => Vec::new(),
    }
}

/// Of the `provider` block.
pub(crate) fn validate_config(source: &ProviderSource, config: &Value) -> Result<(), Problem> {
    match (source.namespace.as_str(), source.name.as_str()) {
        ("hashicorp", "tls") => tls::validate_config(config),
        _ => Ok(()),
    }
}

pub(crate) fn functions<'a>(source: &ProviderSource, folder: &'a Folder) -> Vec<Bound<'a>> {
    let bind = |own: &Function| Bound { name: own.name, signature: own.signature, call: Box::new(own.call) };
    match (source.namespace.as_str(), source.name.as_str()) {
        ("hashicorp", "aws") => aws::FUNCTIONS.iter().map(bind).collect(),
        ("hashicorp", "local") => vec![local::direxists(folder)],
        ("hashicorp", "time") => time::FUNCTIONS.iter().map(bind).collect(),
        _ => Vec::new(),
    }
}

fn signature(parameter: &str, ty: Type, returns: Type) -> Signature {
    let parameter = Parameter { name: parameter.into(), ty, allows_null: false, allows_unknown: false };
    Signature { parameters: vec![parameter], variadic: None, returns }
}

pub(crate) fn account(source: &ProviderSource, provider: &Value, object: &Value) -> Account {
    if is_aws(source) { aws::account(provider, object) } else { Account::default() }
}

impl Draft {
    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        let entries = self.0.entries().unwrap_or_default().iter().cloned();
        self.0 = Value::object(entries.chain([(name.into(), value.into())]));
    }

    /// Sets the attribute only if it is unknown, since apply has to keep what was planned.
    pub fn resolve(&mut self, name: &str, value: impl Into<Value>) {
        if self.0.get(name).is_some_and(|planned| !planned.is_known()) {
            self.set(name, value);
        }
    }

    pub fn set_unknown(&mut self, name: &str) {
        self.set(name, unknown(self.0.get(name).map_or(Type::Any, Value::ty)));
    }

    pub fn text(&self, name: &str) -> Option<Str> {
        text(&self.0, name).cloned()
    }
}

pub(crate) fn unknown(ty: Type) -> Value {
    Value::unknown(ty, Origin::default())
}

fn text<'a>(object: &'a Value, name: &str) -> Option<&'a Str> {
    object.get(name)?.as_str()
}

fn integer(object: &Value, name: &str) -> Option<i64> {
    object.get(name)?.as_number()?.to_i64()
}

fn is_true(object: &Value, name: &str) -> bool {
    object.get(name).and_then(Value::as_bool) == Some(true)
}

fn at(name: &str, diagnostic: Diagnostic) -> Problem {
    Problem { diagnostic, path: Path::attribute(name) }
}

/// What the real API would turn down.
fn refusal(detail: impl Into<Str>) -> Diagnostic {
    Diagnostic::error("The simulated cloud refused").detail(detail)
}
