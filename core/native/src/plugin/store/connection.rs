//! One process of a store's plugin, from its schema to its being configured.

use std::path::PathBuf;
use std::rc::Rc;

use prost::Message;
use yuba_engine::{Backend, Schema};
use yuba_lang::Diagnostic;
use yuba_value::{Str, Value};

use super::arguments;
use super::chunks::{LARGEST_SIZE, SUGGESTED_SIZE};
use crate::plugin::log::printable;
use crate::plugin::secrets::Secrets;
use crate::plugin::server::{Host, Server};
use crate::plugin::wire::calls::{self, Complaint, Encoded, Verdict};
use crate::plugin::wire::store::{self as wire, Capabilities, Done, DynamicValue, StoreOffer};
use crate::plugin::wire::{Method, Protocol};
use crate::plugin::{catalog, translate};
use crate::terminal::Terminal;

/// All that it takes to start a store. Equal recipes can share a process.
#[derive(Clone, PartialEq)]
pub struct Recipe {
    pub program: PathBuf,
    /// The root module's, where a relative path in an argument starts.
    pub folder: PathBuf,
    pub kind: Str,
    pub arguments: Value,
    /// Those of the `provider` block in a `state_store`.
    pub provider_arguments: Option<Value>,
}

/// A process that has told its schemas.
pub struct Started {
    server: Server,
    ty: String,
    provider_schema: Schema,
    schema: Schema,
}

pub struct Connection {
    pub server: Server,
    /// The plugin's name for the store.
    pub ty: String,
    pub chunk_size: usize,
    pub place: String,
    /// It was not written for Yuba, so its words for a held lock are not known.
    pub is_foreign: bool,
    secrets: Secrets,
    terminal: Rc<Terminal>,
}

impl Started {
    pub async fn new(host: Rc<Host>, recipe: &Recipe) -> Result<Started, Diagnostic> {
        let server = Server::new(host, format!("`{}`", recipe.kind), recipe.program.clone());
        let server = server.for_store_in(&recipe.folder);
        let (protocol, offer) = server.offer::<StoreOffer>().await?;
        let problems = translate::problems(offer.complaints);
        if let Some(error) = problems.into_iter().map(|problem| problem.diagnostic).find(Diagnostic::is_error) {
            let detail = format!("{} says: {}\n{}", server.subject(), error.summary, error.detail);
            return Err(
                Diagnostic::error("Cannot get the state store's schema").detail(server.blank(detail.trim_end()))
            );
        }
        let stores = if protocol == Protocol::Six { offer.stores } else { Vec::new() };
        let entry = match (stores.iter().find(|entry| recipe.kind == entry.name.as_str()), &stores[..]) {
            (Some(entry), _) => entry,
            // A plugin may be installed under any name.
            (None, [only]) if recipe.provider_arguments.is_none() => only,
            (None, _) => return Err(no_such_store(recipe, &catalog::names(&stores))),
        };
        let convert = |schema| catalog::schema(protocol, schema).map_err(|why| server.unreadable("a schema", why));
        let schema =
            convert(Message::decode(entry.encoded.clone()).map_err(|why| server.unreadable("a schema", why))?)?;
        let provider_schema = convert(offer.config.unwrap_or_default())?;
        Ok(Started { server, ty: entry.name.clone(), provider_schema, schema })
    }

    /// As keys of [`Backend::config`].
    pub fn sensitive_arguments(&self) -> Vec<Str> {
        let of = |Schema { block, .. }: &Schema| {
            Vec::from_iter(block.names().filter(|name| arguments::is_sensitive(block, name)).cloned())
        };
        let mut names = of(&self.schema);
        names.extend(of(&self.provider_schema).iter().map(|name| Backend::provider_argument(name)));
        names
    }

    pub async fn configure(self, recipe: &Recipe, terminal: Rc<Terminal>) -> Result<Connection, Diagnostic> {
        let Started { server, ty, provider_schema, schema } = self;
        let given = recipe.provider_arguments.clone().unwrap_or_else(|| Value::object([]));
        let owner = format!("The provider of the state store `{}`", recipe.kind);
        let provider = arguments::decode(&given, &provider_schema.block, &owner)?;
        let store = arguments::decode(&recipe.arguments, &schema.block, &server.subject())?;
        let mut secrets = Secrets::default();
        for arguments in [&provider, &store] {
            secrets.learn(arguments);
            server.keep_secret(arguments);
        }
        let parts = [arguments::public_parts(&provider), arguments::public_parts(&store)].concat();
        let place = secrets.blank(&format!("{}({})", recipe.kind, parts.join(", ")));
        let mut connection =
            Connection { server, ty, chunk_size: SUGGESTED_SIZE, place, is_foreign: true, secrets, terminal };
        connection.configure_provider(connection.encode(&provider, &provider_schema)?).await?;
        connection.configure_store(connection.encode(&store, &schema)?).await?;
        if let Some(wire::Place { place }) = connection.server.call_if_offered(Method::PLACE, ()).await? {
            connection.is_foreign = false;
            if !place.is_empty() {
                connection.place = place.replace(char::is_control, " ");
            }
        }
        Ok(connection)
    }
}

fn no_such_store(Recipe { program, kind, .. }: &Recipe, offered: &[Str]) -> Diagnostic {
    let names = Vec::from_iter(offered.iter().map(|name| format!("`{}`", printable(name)))).join(", ");
    let others = if offered.is_empty() { "It offers none.".to_owned() } else { format!("It offers {names}.") };
    Diagnostic::error("Unknown state store")
        .detail(format!("{} has no state store `{kind}`. {others}", program.display()))
        .suggest(kind, offered)
}

impl Connection {
    /// The first error among `complaints`, with any others in its detail. Warnings are shown.
    pub fn judge(&self, complaints: Vec<impl Into<Complaint>>) -> Result<(), Diagnostic> {
        let discreet = |Diagnostic { severity, summary, detail, .. }| {
            let summary = if summary == crate::store::LOCKED { summary } else { self.secrets.blank(&summary).into() };
            Diagnostic::new(severity, summary).detail(self.secrets.blank(&detail))
        };
        let complaints = complaints.into_iter().map(Into::into).collect();
        let all = translate::problems(complaints).into_iter().map(|problem| discreet(problem.diagnostic));
        let (errors, warnings): (Vec<_>, Vec<_>) = all.partition(Diagnostic::is_error);
        self.terminal.report(&warnings);
        let join = |first: Diagnostic, next: Diagnostic| {
            let detail = format!("{}\n{}: {}", first.detail, next.summary, next.detail);
            first.detail(detail.trim())
        };
        errors.into_iter().reduce(join).map_or(Ok(()), Err)
    }

    fn encode(&self, arguments: &Value, schema: &Schema) -> Result<Option<Encoded>, Diagnostic> {
        translate::encode(&arguments.unmark_deep(), schema.block.ty()).map(Some).map_err(|why| {
            let detail = format!("{} cannot be sent these arguments: {}.", self.server.subject(), why.message);
            Diagnostic::error("Invalid argument").detail(detail)
        })
    }

    /// A plugin that is only a store need not have these calls.
    async fn configure_provider(&self, config: Option<Encoded>) -> Result<(), Diagnostic> {
        let request = calls::ValidateConfig { config: config.clone() };
        let answer: Option<calls::ValidateConfigAnswer> =
            self.server.call_if_offered(Method::VALIDATE_CONFIG, request).await?;
        self.judge(answer.unwrap_or_default().complaints)?;
        let request = calls::Configure { core_version: yuba_engine::OPENTOFU_VERSION.into(), config, accepts: None };
        let answer: Option<Verdict> = self.server.call_if_offered(Method::CONFIGURE, request).await?;
        self.judge(answer.unwrap_or_default().complaints)
    }

    async fn configure_store(&mut self, config: Option<Encoded>) -> Result<(), Diagnostic> {
        let config = config.map(|Encoded { msgpack, .. }| DynamicValue { msgpack, json: Vec::new() });
        let request = wire::Configure { type_name: self.ty.clone(), config, capabilities: None };
        self.judge(self.server.call::<Done>(Method::VALIDATE_STORE, request.clone()).await?.diagnostics)?;
        let request =
            wire::Configure { capabilities: Some(Capabilities { chunk_size: SUGGESTED_SIZE as i64 }), ..request };
        let answer: wire::Configured = self.server.call(Method::CONFIGURE_STORE, request).await?;
        self.judge(answer.diagnostics)?;
        let chosen = answer.capabilities.unwrap_or_default().chunk_size;
        self.chunk_size = match usize::try_from(chosen) {
            Ok(0) => SUGGESTED_SIZE,
            Ok(size @ ..=LARGEST_SIZE) => size,
            _ => {
                let why = format!("{chosen} is not between 1 and {LARGEST_SIZE}");
                return Err(self.server.unreadable("a chunk size", why));
            }
        };
        Ok(())
    }
}
