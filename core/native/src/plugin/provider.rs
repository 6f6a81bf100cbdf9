//! The engine's questions as calls to a real provider.

use std::rc::Rc;

use async_trait::async_trait;
use yuba_engine::provider::{Applied, Lease, Planned, Problem, Provider, RawState, Remote, Reply, Signature, Subject};
use yuba_engine::{Mode, ProviderSource, Schema};
use yuba_lang::Diagnostic;
use yuba_value::{Str, Type, Value};

use super::catalog::Catalog;
use super::server::Server;
use super::translate::{self, lease, problems, without_lost_attributes};
use super::wire::Method;
use super::wire::calls::{self, Accepts, Complaint, Encoded, StoredJson};

const ACCEPTS: Option<Accepts> = Some(Accepts { write_only: true });

pub struct RealProvider {
    pub server: Server,
    pub catalog: Rc<Catalog>,
    pub version: Option<yuba_engine::Version>,
}

impl RealProvider {
    fn encode(&self, value: &Value, ty: &Type) -> Result<Encoded, Diagnostic> {
        translate::encode(value, ty).map_err(|why| {
            Diagnostic::error("Cannot send a value to the provider")
                .detail(format!("The value does not fit the schema of {}: {why}.", self.server.name))
        })
    }

    fn object(&self, schema: &Schema, value: &Value) -> Result<Option<Encoded>, Diagnostic> {
        self.encode(value, schema.block.ty()).map(Some)
    }

    /// A provider that declares `provider_meta` expects one, if only a null.
    fn meta(&self, subject: Subject<'_>) -> Result<Option<Encoded>, Diagnostic> {
        let Some(schema) = &self.catalog.meta else { return Ok(None) };
        self.object(schema, subject.meta.unwrap_or(&Value::null(schema.block.ty().clone())))
    }

    fn configured(&self, subject: Subject<'_>, config: &Value) -> Result<calls::Configured, Diagnostic> {
        Ok(calls::Configured { ty: type_of(subject), config: self.object(subject.schema, config)?, accepts: ACCEPTS })
    }

    fn change(
        &self,
        subject: Subject<'_>,
        [prior, wanted, config]: [&Value; 3],
        private: &[u8],
    ) -> Result<calls::Change, Diagnostic> {
        Ok(calls::Change {
            ty: type_of(subject),
            prior: self.object(subject.schema, prior)?,
            wanted: self.object(subject.schema, wanted)?,
            config: self.object(subject.schema, config)?,
            private: private.to_vec(),
            meta: self.meta(subject)?,
            accepts_when_planning: None,
        })
    }

    /// The provider's complaints, and what `finish` makes of the object that came with them.
    fn reply<T>(
        &self,
        subject: Subject<'_>,
        (value, complaints): (Option<Encoded>, Vec<Complaint>),
        finish: impl FnOnce(Value) -> T,
    ) -> Reply<T> {
        let mut reply = Reply::from(
            (translate::decode(value, subject.schema.block.ty()).map(finish))
                .map_err(|why| self.server.unreadable("an object", why)),
        );
        reply.problems.splice(..0, problems(complaints));
        reply
    }

    fn remote(&self, subject: Subject<'_>, answer: calls::ObjectAnswer) -> Reply<Remote> {
        self.reply(subject, (answer.value, answer.complaints), |value| Remote { value, private: answer.private })
    }
}

fn type_of(subject: Subject<'_>) -> String {
    subject.address.resource.ty.to_string()
}

async fn answered<T>(work: impl Future<Output = Result<Reply<T>, Diagnostic>>) -> Reply<T> {
    work.await.unwrap_or_else(Reply::failed)
}

async fn judged(work: impl Future<Output = Result<calls::Verdict, Diagnostic>>) -> Vec<Problem> {
    work.await.map_or_else(|failure| vec![failure.into()], |verdict| problems(verdict.complaints))
}

#[async_trait(?Send)]
impl Provider for RealProvider {
    fn version(&self) -> Option<Str> {
        self.version.as_ref().map(|version| version.to_string().into())
    }

    fn config_schema(&self) -> Schema {
        self.catalog.config.clone()
    }

    fn meta_schema(&self) -> Option<Schema> {
        self.catalog.meta.clone()
    }

    async fn schema(&self, mode: Mode, ty: &str) -> Result<Option<Schema>, Diagnostic> {
        self.catalog.schema(mode, ty).map_err(|why| self.server.unreadable(&format!("a schema of {ty}"), why))
    }

    fn type_names(&self, mode: Mode) -> Vec<Str> {
        self.catalog.type_names(mode)
    }

    async fn validate_config(&self, config: &Value) -> Vec<Problem> {
        judged(async {
            let request = calls::ValidateConfig { config: self.object(&self.catalog.config, config)? };
            let calls::ValidateConfigAnswer { complaints } = self.server.call(Method::VALIDATE_CONFIG, request).await?;
            Ok(calls::Verdict { complaints })
        })
        .await
    }

    async fn configure(&self, config: &Value) -> Vec<Problem> {
        judged(async {
            let (core_version, config) =
                (yuba_engine::OPENTOFU_VERSION.into(), self.object(&self.catalog.config, config)?);
            self.server.call(Method::CONFIGURE, calls::Configure { core_version, config, accepts: ACCEPTS }).await
        })
        .await
    }

    async fn validate(&self, subject: Subject<'_>, config: &Value) -> Vec<Problem> {
        let method = match subject.address.resource.mode {
            Mode::Managed => Method::VALIDATE_RESOURCE,
            Mode::Data => Method::VALIDATE_DATA,
            Mode::Ephemeral => Method::VALIDATE_EPHEMERAL,
        };
        judged(async { self.server.call(method, self.configured(subject, config)?).await }).await
    }

    async fn upgrade(&self, subject: Subject<'_>, stored: RawState<'_>) -> Reply<Value> {
        let is_current = stored.schema_version == subject.schema.version;
        let trimmed = is_current.then(|| without_lost_attributes(stored.json, subject.schema.block.ty())).flatten();
        let json = trimmed.as_ref().map_or(stored.json, |trimmed| trimmed.get()).to_owned();
        let request =
            calls::Upgrade { ty: type_of(subject), version: stored.schema_version, stored: Some(StoredJson { json }) };
        answered(async {
            let answer: calls::ObjectAnswer = self.server.call(Method::UPGRADE, request).await?;
            Ok(self.reply(subject, (answer.value, answer.complaints), |value| value))
        })
        .await
    }

    async fn read(&self, subject: Subject<'_>, prior: &Remote) -> Reply<Remote> {
        answered(async {
            let request = calls::Read {
                ty: type_of(subject),
                prior: self.object(subject.schema, &prior.value)?,
                private: prior.private.clone(),
                meta: self.meta(subject)?,
                accepts: ACCEPTS,
            };
            Ok(self.remote(subject, self.server.call(Method::READ, request).await?))
        })
        .await
    }

    async fn plan(&self, subject: Subject<'_>, prior: &Remote, proposed: &Value, config: &Value) -> Reply<Planned> {
        if proposed.is_null() && !self.catalog.abilities.plans_deletes {
            let object = Remote { value: proposed.clone(), private: prior.private.clone() };
            return Reply::ok(Planned { object, requires_replace: Vec::new(), is_legacy: false });
        }
        answered(async {
            let change = self.change(subject, [&prior.value, proposed, config], &prior.private)?;
            let request = calls::Change { accepts_when_planning: ACCEPTS, ..change };
            let answer: calls::PlanAnswer = self.server.call(Method::PLAN, request).await?;
            Ok(self.reply(subject, (answer.value, answer.complaints), |value| Planned {
                object: Remote { value, private: answer.private },
                requires_replace: answer.requires_replace.into_iter().map(translate::path).collect(),
                is_legacy: answer.is_legacy,
            }))
        })
        .await
    }

    async fn apply(&self, subject: Subject<'_>, prior: &Value, planned: &Remote, config: &Value) -> Reply<Applied> {
        answered(async {
            let request = self.change(subject, [prior, &planned.value, config], &planned.private)?;
            let answer: calls::ApplyAnswer = self.server.call(Method::APPLY, request).await?;
            Ok(self.reply(subject, (answer.value, answer.complaints), |value| Applied {
                object: Remote { value, private: answer.private },
                is_legacy: answer.is_legacy,
            }))
        })
        .await
    }

    async fn read_data(&self, subject: Subject<'_>, config: &Value) -> Reply<Value> {
        answered(async {
            let calls::Configured { ty, config, accepts } = self.configured(subject, config)?;
            let request = calls::ReadData { ty, config, meta: self.meta(subject)?, accepts };
            let answer: calls::ReadDataAnswer = self.server.call(Method::READ_DATA, request).await?;
            Ok(self.reply(subject, (answer.value, answer.complaints), |value| value))
        })
        .await
    }

    async fn import(&self, subject: Subject<'_>, id: &str) -> Reply<Remote> {
        answered(async {
            let request = calls::Import { ty: type_of(subject), id: id.to_owned(), accepts: ACCEPTS };
            let calls::ImportAnswer { mut objects, complaints } = self.server.call(Method::IMPORT, request).await?;
            let (count, calls::Imported { value, private }) = (objects.len(), objects.pop().unwrap_or_default());
            let mut reply = self.remote(subject, calls::ObjectAnswer { value, complaints, private });
            if count != 1 && !reply.problems.iter().any(|problem| problem.diagnostic.is_error()) {
                let detail = format!("The provider found {count} objects for {}, which takes one.", subject.address);
                reply.problems.push(Diagnostic::error("Cannot import").detail(detail).into());
            }
            Ok(reply)
        })
        .await
    }

    async fn move_from(
        &self,
        subject: Subject<'_>,
        from: (&ProviderSource, &str),
        stored: RawState<'_>,
    ) -> Reply<Remote> {
        let request = calls::Move {
            from_provider: from.0.to_string(),
            from_type: from.1.to_owned(),
            version: stored.schema_version,
            stored: Some(StoredJson { json: stored.json.to_owned() }),
            ty: type_of(subject),
            private: stored.private.to_vec(),
        };
        answered(async { Ok(self.remote(subject, self.server.call(Method::MOVE, request).await?)) }).await
    }

    async fn open(&self, subject: Subject<'_>, config: &Value) -> Reply<(Value, Lease)> {
        answered(async {
            let answer: calls::OpenAnswer = self.server.call(Method::OPEN, self.configured(subject, config)?).await?;
            let lease = lease(answer.private, answer.renew_at);
            let mut reply = self.reply(subject, (answer.value, answer.complaints), |value| (value, lease));
            // What failed to open is not to be closed.
            let has_failed = reply.problems.iter().any(|problem| problem.diagnostic.is_error());
            reply.value.take_if(|_| has_failed);
            Ok(reply)
        })
        .await
    }

    async fn renew(&self, ty: &str, held: &Lease) -> Reply<Lease> {
        answered(async {
            let request = calls::Leased { ty: ty.to_owned(), private: held.private.clone() };
            let answer: calls::RenewAnswer = self.server.call(Method::RENEW, request).await?;
            let problems = problems(answer.complaints);
            let is_renewed = !problems.iter().any(|problem| problem.diagnostic.is_error());
            Ok(Reply { value: is_renewed.then(|| lease(answer.private, answer.renew_at)), problems })
        })
        .await
    }

    async fn close(&self, ty: &str, held: &Lease) -> Vec<Problem> {
        judged(self.server.call(Method::CLOSE, calls::Leased { ty: ty.to_owned(), private: held.private.clone() }))
            .await
    }

    fn functions(&self) -> Vec<Str> {
        self.catalog.function_names()
    }

    fn signature(&self, function: &str) -> Option<Signature> {
        self.catalog.signature(function).ok().flatten()
    }

    fn call(&self, function: &str, arguments: &[Value]) -> Result<Value, Diagnostic> {
        let signature = self.signature(function).ok_or_else(|| Diagnostic::error("Unknown function"))?;
        let parameters = || signature.parameters.iter().chain(signature.variadic.iter().cycle());
        let encoded = arguments.iter().zip(parameters()).map(|(value, parameter)| self.encode(value, &parameter.ty));
        let request = calls::Call { function: function.to_owned(), arguments: encoded.collect::<Result<_, _>>()? };
        let answer: calls::CallAnswer = self.server.block_on(self.server.call(Method::CALL, request))?;
        if let Some(calls::CallFailure { text, argument }) = answer.failure {
            let blamed = argument.and_then(|index| parameters().take(arguments.len()).nth(index.try_into().ok()?));
            let detail = match blamed {
                Some(parameter) => format!("`{function}` refused its argument `{}`: {text}", parameter.name),
                None => format!("`{function}` failed: {text}"),
            };
            return Err(Diagnostic::error("Provider function failed").detail(detail));
        }
        translate::decode(answer.value, &signature.returns).map_err(|why| self.server.unreadable("a result", why))
    }
}
