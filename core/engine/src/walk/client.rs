//! The calls to a provider about one instance. Marks are taken off on the way there and put back after,
//! and every answer is checked.

use std::sync::Arc;

use yuba_lang::eval::Constant;
use yuba_lang::{Diagnostic, Diagnostics};
use yuba_value::{Path, Stored, Str, Value};

use super::body::{Owner, decode};
use super::providers::Configured;
use super::{Site, Walk};
use crate::change::{
    fill_blocks, first_departure, ignore_paths, invalid_plan, propose, replacing_paths, trace_origins,
};
use crate::config::{Ignored, Resource};
use crate::provider::{Applied, Planned, Problem, Remote, Reply, Subject};
use crate::{Event, InstanceAddr, Object, Operation, ProviderAddr, ProviderSource, Schema, Stage};

pub(crate) struct Client<'a> {
    pub walk: &'a Walk<'a>,
    pub address: &'a InstanceAddr,
    pub deposed: Option<&'a Str>,
    pub schema: Schema,
    pub(super) configured: Configured,
    resource: Option<&'a Resource>,
    meta: Option<Value>,
}

/// A provider's plan for one object, with marks and origins.
pub(crate) struct Proposed {
    pub object: Remote,
    pub replace_paths: Vec<Path>,
}

impl Site<'_> {
    pub fn client(&self) -> Result<Client<'_>, Diagnostics> {
        Client::new(self.walk, &self.address, self.schema.clone(), self.provider()?, Some(self.resource))
    }

    /// Validation needs no configured provider.
    pub async fn validate(&self, config: &Value) -> Result<(), Diagnostics> {
        let source = self.walk.graph.bindings.get(&self.id).and_then(|bound| self.walk.graph.source_of(bound.provider));
        let provider = self.walk.pool.any(source.ok_or_else(Diagnostics::default)?).await?;
        let subject = Subject { address: &self.address, schema: self.schema, meta: None };
        let problems = provider.validate(subject, &config.unmark_deep()).await;
        self.walk.settle_problems(problems, Some((&self.resource.body, &self.resource.span)), Some(&self.address))
    }
}

impl<'a> Client<'a> {
    /// For a stored object, which may have no configuration.
    pub async fn for_stored(
        walk: &'a Walk<'a>,
        (address, deposed): (&'a InstanceAddr, Option<&'a Str>),
        stored: &ProviderAddr,
    ) -> Result<Client<'a>, Diagnostics> {
        let configured = walk.provider_of_stored(address, stored)?;
        let schema = walk.pool.schema(&configured.address.source, &address.resource).await?;
        let resource = walk.graph.config.resource(&address.module, &address.resource);
        Ok(Client { deposed, ..Client::new(walk, address, schema, configured, resource)? })
    }

    fn new(
        walk: &'a Walk<'a>,
        address: &'a InstanceAddr,
        schema: Schema,
        configured: Configured,
        resource: Option<&'a Resource>,
    ) -> Result<Client<'a>, Diagnostics> {
        let module = walk.graph.config.module(&address.module).map(|node| &node.module);
        let written = module.and_then(|module| {
            module.provider_meta.iter().find(|(local, _)| module.provider_source(local) == configured.address.source)
        });
        let meta = written.and_then(|(name, block)| {
            let owner = Owner { name, header: &block.header };
            Some(decode(&block.body, &configured.provider.meta_schema()?.block, owner, &Constant))
        });
        Ok(Client { walk, address, deposed: None, schema, configured, resource, meta: meta.transpose()? })
    }

    pub fn provider_address(&self) -> &Arc<ProviderAddr> {
        &self.configured.address
    }

    /// What the provider's configuration waits for.
    pub fn awaited(&self) -> Option<&super::Awaited> {
        self.configured.awaited.as_ref()
    }

    pub(super) fn subject(&self) -> Subject<'_> {
        Subject { address: self.address, schema: &self.schema, meta: self.meta.as_ref() }
    }

    pub fn nothing(&self) -> Remote {
        Value::null(self.schema.block.ty().clone()).into()
    }

    fn settle_problems(&self, problems: Vec<Problem>) -> Result<(), Diagnostics> {
        let block = self.resource.map(|resource| (&resource.body, &resource.span));
        self.walk.settle_problems(problems, block, Some(self.address))
    }

    pub(super) fn settle<T>(&self, reply: Reply<T>) -> Result<T, Diagnostics> {
        self.settle_problems(reply.problems)?;
        reply.value.ok_or_else(|| {
            self.fault("Provider gave no answer", "gave neither a result nor an error", &Path::default())
        })
    }

    /// An error that is the provider's own fault. It never quotes a value.
    pub fn fault(&self, summary: &str, complaint: &str, path: &Path) -> Diagnostics {
        let (provider, address) = (&self.configured.address.source, self.address);
        let diagnostic = Diagnostic::error(summary)
            .detail(format!("For {address}{path}, the provider {provider} {complaint}."))
            .help("This is most likely a bug in the provider, to report to its maintainers.");
        self.settle_problems(vec![Problem { diagnostic, path: path.clone() }]).err().unwrap_or_default()
    }

    pub(super) fn check_shape(&self, value: &Value, may_be_unknown: bool) -> Result<(), Diagnostics> {
        let (summary, whole) = ("Provider gave an invalid object", Path::default());
        if !value.is_null() && !value.ty().conforms_to(self.schema.block.ty()) {
            return Err(self.fault(summary, "answered with an object that does not fit its own schema", &whole));
        }
        if let Some(path) = self.schema.block.write_only_paths(value).first() {
            return Err(self.fault(summary, "returned a write-only value, which must never be stored", path));
        }
        if !may_be_unknown && !value.is_wholly_known() {
            return Err(self.fault(summary, "left a value unknown", &whole));
        }
        Ok(())
    }

    /// The marks of `source`, and those of the schema.
    fn marked(&self, value: &Value, source: &Value) -> Value {
        self.schema.block.mark_sensitive(&value.with_marks_of(&self.schema.block.null_write_only(source)))
    }

    pub fn stored(&self, value: Value) -> Result<Stored, Diagnostics> {
        Stored::new(value)
            .map_err(|path| self.fault("Ephemeral value would be stored", "kept an ephemeral value", &path))
    }

    /// Puts `remote` into `object`.
    pub fn encode(&self, remote: &Remote, mut object: Object) -> Result<Object, Diagnostics> {
        let encoded = object.set_value(&self.stored(remote.value.clone())?, &self.schema);
        encoded.map_err(|why| {
            let error = Diagnostic::error("Cannot store a value").or_at(self.resource.map(|resource| &resource.span));
            error.detail(format!("{}: {why}.", self.address))
        })?;
        object.private.clone_from(&remote.private);
        Ok(object)
    }

    pub fn announce(&self, operation: Operation, stage: Stage, value: Option<&Value>) {
        let value = value.and_then(|value| Stored::new(value.clone()).ok());
        let (address, deposed) = (self.address.clone(), self.deposed.cloned());
        (self.walk.context.on_event)(Event { address, deposed, operation, stage, value });
    }

    /// Announces the start and the end of `work`.
    async fn announced(
        &self,
        operation: Operation,
        before: Option<&Value>,
        work: impl Future<Output = Result<Remote, Diagnostics>>,
    ) -> Result<Remote, Diagnostics> {
        self.announce(operation, Stage::Started, before);
        let result = work.await;
        let stage = if result.is_ok() { Stage::Finished } else { Stage::Failed };
        self.announce(operation, stage, result.as_ref().ok().map(|remote| &remote.value));
        result
    }

    /// The stored object in today's schema. `was` is its provider and type, if a `moved` block changed them.
    pub async fn upgrade(&self, object: &Object, was: Option<(&ProviderSource, &str)>) -> Result<Remote, Diagnostics> {
        let provider = &self.configured.provider;
        let Remote { value, private } = match was {
            Some(was) => self.settle(provider.move_from(self.subject(), was, object.raw()).await)?,
            None if object.schema_version > self.schema.version => {
                let detail = format!(
                    "{} is stored in schema version {}, and this version of its provider knows only up to {}.",
                    self.address, object.schema_version, self.schema.version
                );
                return Err(Diagnostic::error("Provider is too old")
                    .detail(detail)
                    .help("Use the newer version.")
                    .into());
            }
            None => {
                let value = self.settle(provider.upgrade(self.subject(), object.raw()).await)?;
                Remote { value, private: object.private.clone() }
            }
        };
        self.check_shape(&value, false)?;
        let value = fill_blocks(&self.schema.block, &value).mark_paths(&object.sensitive, yuba_value::Marks::SENSITIVE);
        Ok(Remote { value: self.schema.block.mark_sensitive(&value), private })
    }

    pub async fn refresh(&self, prior: &Remote) -> Result<Remote, Diagnostics> {
        let work = async {
            let plain = Remote { value: prior.value.unmark_deep(), private: prior.private.clone() };
            let Remote { value, private } = self.settle(self.configured.provider.read(self.subject(), &plain).await)?;
            self.check_shape(&value, false)?;
            Ok(Remote { value: self.marked(&fill_blocks(&self.schema.block, &value), &prior.value), private })
        };
        self.announced(Operation::Refresh, Some(&prior.value), work).await
    }

    pub async fn import(&self, id: &str) -> Result<Remote, Diagnostics> {
        let imported = self.settle(self.configured.provider.import(self.subject(), id).await)?;
        self.check_shape(&imported.value, false)?;
        self.refresh(&Remote { value: self.schema.block.mark_sensitive(&imported.value), ..imported }).await
    }

    pub async fn validate(&self, config: &Value) -> Result<(), Diagnostics> {
        let mut problems = self.configured.provider.validate(self.subject(), &config.unmark_deep()).await;
        // Validation has given the warnings already, once for all instances.
        problems.retain(|problem| problem.diagnostic.is_error());
        self.settle_problems(problems)
    }

    /// `config` already has the prior values at the `ignored` paths.
    pub async fn plan(&self, prior: &Remote, config: &Value, ignored: &Ignored) -> Result<Proposed, Diagnostics> {
        let (block, plain) = (&*self.schema.block, config.unmark_deep());
        let prior = Remote { value: prior.value.unmark_deep(), private: prior.private.clone() };
        let proposed = propose(block, &prior.value, &plain);
        let reply = self.configured.provider.plan(self.subject(), &prior, &proposed, &plain).await;
        let Planned { object: Remote { mut value, private }, requires_replace, is_legacy } = self.settle(reply)?;
        self.check_shape(&value, true)?;
        if is_legacy {
            value = ignore_paths(ignored, &prior.value, &value);
        } else if let Some(path) = invalid_plan(block, &prior.value, &plain, &value) {
            return Err(self.fault(
                "Provider gave an invalid plan",
                "planned something other than what is configured",
                &path,
            ));
        }
        let replace_paths = replacing_paths(block, &prior.value, &value, &requires_replace);
        let value = self.marked(&trace_origins(&value, &plain, self.address), config);
        Ok(Proposed { object: Remote { value, private }, replace_paths })
    }

    /// Answers the private bytes for the delete.
    pub async fn plan_delete(&self, prior: &Remote) -> Result<Vec<u8>, Diagnostics> {
        let nothing = self.nothing().value;
        let prior = Remote { value: prior.value.unmark_deep(), private: prior.private.clone() };
        let planned = self.settle(self.configured.provider.plan(self.subject(), &prior, &nothing, &nothing).await)?;
        if !planned.object.value.is_null() {
            return Err(self.fault("Provider gave an invalid plan", "planned to keep it", &Path::default()));
        }
        Ok(planned.object.private)
    }

    /// What exists afterwards, which must be stored even when the operation failed.
    pub async fn apply(&self, prior: &Remote, planned: &Remote, config: &Value) -> (Remote, Result<(), Diagnostics>) {
        let plain = Remote { value: planned.value.unmark_deep(), private: planned.private.clone() };
        let (before, config) = (prior.value.unmark_deep(), config.unmark_deep());
        let Reply { value, problems } = self.configured.provider.apply(self.subject(), &before, &plain, &config).await;
        let outcome = self.settle_problems(problems);
        let Some(Applied { object: Remote { value, private }, is_legacy }) = value else {
            return (prior.clone(), outcome.and(self.settle(Reply { value: None, problems: Vec::new() })));
        };
        if value.is_null() && (outcome.is_err() || !planned.value.is_null()) {
            // A failure that reports nothing says nothing about the object, so the record of it stays.
            let vanished = self.fault("Provider gave an inconsistent result", "returned no object", &Path::default());
            return (prior.clone(), outcome.and(Err(vanished)));
        }
        let outcome = outcome.and_then(|()| self.check_shape(&value, false)).and_then(|()| {
            let promised = self.promised(&before, &plain.value);
            match first_departure(&promised, &value).filter(|_| !is_legacy || planned.value.is_null()) {
                Some(path) => {
                    Err(self.fault("Provider gave an inconsistent result", "did not do as it planned", &path))
                }
                None => Ok(()),
            }
        });
        let value = unknown_as_null(&self.schema.block.null_write_only(&value));
        let marks = if planned.value.is_null() { &prior.value } else { &planned.value };
        (Remote { value: self.marked(&fill_blocks(&self.schema.block, &value), marks), private }, outcome)
    }

    /// Only `terraform_remote_state` may answer with unknowns: another unit's planned outputs.
    pub async fn read_data(&self, config: &Value) -> Result<Value, Diagnostics> {
        let work = async {
            self.validate(config).await?;
            let value = self.settle(self.configured.provider.read_data(self.subject(), &config.unmark_deep()).await)?;
            self.check_shape(&value, self.configured.address.source.is_builtin())?;
            if value.is_null() {
                return Err(self.fault("Provider gave an invalid object", "returned no object", &Path::default()));
            }
            Ok(self.marked(&value, config).into())
        };
        Ok(self.announced(Operation::Read, None, work).await?.value)
    }

    /// The value of something that cannot be read or opened yet.
    pub fn placeholder(&self, config: &Value) -> Value {
        let (block, plain) = (&self.schema.block, config.unmark_deep());
        let value = propose(block, &Value::unknown(block.ty().clone(), Default::default()), &plain);
        self.marked(&trace_origins(&value, &plain, self.address), config)
    }
}

pub(crate) fn unknown_as_null(value: &Value) -> Value {
    match value.as_unknown() {
        Some(unknown) => Value::null(unknown.ty.clone()).with_marks(value.marks()),
        None if value.is_wholly_known() => value.clone(),
        None => value.map_children(|_, child| unknown_as_null(child)),
    }
}
