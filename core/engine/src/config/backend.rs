//! Evaluates `backend` and `state_store` blocks.
//!
//! A `state_store`'s provider travels among the [`Backend`]'s arguments, under keys that no argument can have.
//! So whatever completes, records or compares a backend takes the provider along.

use std::collections::BTreeMap;

use yuba_lang::syntax::{Block, Body};
use yuba_lang::{Diagnostic, Diagnostics, Scope, Span, evaluate};
use yuba_value::{Marks, Str, Value, format_str};

use super::reader::{Reader, duplicate};
use super::{Config, Module, VersionConstraints};
use crate::{Backend, ProviderSource};

const PROVIDER_SOURCE: &str = "provider source";
const PROVIDER_VERSIONS: &str = "provider versions";
const PROVIDER_ARGUMENT: &str = "provider.";

/// The provider that serves a `state_store`.
pub struct StoreProvider {
    pub source: ProviderSource,
    pub versions: VersionConstraints,
    /// An object.
    pub arguments: Value,
}

impl Backend {
    /// Whether this came from a `state_store` block. Then its kind is never that of a built-in store.
    pub fn has_provider(&self) -> bool {
        self.config.get(PROVIDER_SOURCE).is_some()
    }

    pub fn provider(&self) -> Result<Option<StoreProvider>, Diagnostic> {
        let text = |key| self.config.get(key).and_then(Value::as_str);
        let Some(source) = text(PROVIDER_SOURCE) else { return Ok(None) };
        let entries = self.config.entries().unwrap_or_default().iter();
        let arguments =
            entries.filter_map(|(key, value)| Some((key.strip_prefix(PROVIDER_ARGUMENT)?.into(), value.clone())));
        let versions = text(PROVIDER_VERSIONS).map(|versions| versions.parse()).transpose()?.unwrap_or_default();
        Ok(Some(StoreProvider { source: source.parse()?, versions, arguments: Value::object(arguments) }))
    }

    /// The key in [`Backend::config`] of an argument of the provider.
    pub fn provider_argument(name: &str) -> Str {
        format_str!("{PROVIDER_ARGUMENT}{name}")
    }

    /// [`Backend::config`] without the provider.
    pub fn own_arguments(&self) -> Value {
        let is_providers =
            |key: &str| [PROVIDER_SOURCE, PROVIDER_VERSIONS].contains(&key) || key.starts_with(PROVIDER_ARGUMENT);
        let entries = self.config.entries().unwrap_or_default().iter();
        let own = entries.filter(|(key, _)| !(self.has_provider() && is_providers(key)));
        Value::object(own.cloned()).with_marks(self.config.marks())
    }
}

impl Config {
    /// The header of the root module's `backend` or `state_store` block.
    pub(crate) fn backend_span(&self) -> Option<&Span> {
        self.root().backend.as_ref().map(|block| &block.header)
    }
}

pub(super) fn evaluate_block(block: &Block, root: &Module, scope: &dyn Scope) -> Result<Backend, Diagnostics> {
    let kind = block.labels.first().map(|label| label.text.clone()).unwrap_or_default();
    if block.kind.text == "backend" {
        return Ok(Backend { kind, config: Value::object(arguments(&block.body, &block.header, scope)?) });
    }
    let mut report = Diagnostics::default();
    let mut reader = Reader::new(block, &[("provider", 1)], &mut report);
    let (providers, body) = (reader.blocks("provider"), reader.rest());
    report.or_ok(())?;
    let provider = match &providers[..] {
        [only] => only,
        [first, again, ..] => return Err(duplicate("A `provider` block", &again.header, &first.header).into()),
        [] => {
            let error = Diagnostic::error("Missing block").at(&block.header);
            let error = error.detail("A `state_store` block says which provider serves it.");
            return Err(error.help("Add `provider \"NAME\" {}` inside it.").into());
        }
    };
    let name = provider.labels.first().map(|label| label.text.clone()).unwrap_or_default();
    let required = root.required_providers.get(&name).ok_or_else(|| {
        Diagnostic::error("Unknown provider")
            .at(&provider.header)
            .detail(format!("The provider of a `state_store` must be in `required_providers`, and `{name}` is not."))
            .help(format!("Add `{name} = {{ source = \"…\" }}` there."))
            .suggest(&name, root.required_providers.keys())
    })?;
    let mut config = arguments(&body, &block.header, scope)?;
    let of_provider = arguments(&provider.body, &provider.header, scope)?;
    config.extend(of_provider.into_iter().map(|(name, value)| (Backend::provider_argument(&name), value)));
    config.insert(PROVIDER_SOURCE.into(), Value::string(required.source.to_string()));
    config.insert(PROVIDER_VERSIONS.into(), Value::string(required.versions.to_string()));
    Ok(Backend { kind, config: Value::object(config) })
}

/// Only the store knows its schema, so a nested block reads as an object, and a repeated one as a tuple of them.
fn arguments(body: &Body, header: &Span, scope: &dyn Scope) -> Result<BTreeMap<Str, Value>, Diagnostics> {
    let body = body.with_blocks(&|_| None)?;
    let mut blocks = BTreeMap::<Str, Vec<Value>>::new();
    for inner in &body.blocks {
        if let Some(first) = body.attribute(&inner.kind.text) {
            return Err(duplicate(&format!("`{}`", inner.kind.text), &inner.header, &first.name.span).into());
        }
        let object = Value::object(arguments(&inner.body, &inner.header, scope)?);
        blocks.entry(inner.kind.text.clone()).or_default().push(object);
    }
    let written = body.attributes.iter().map(|a| Ok((a.name.text.clone(), evaluate(&a.value, scope)?)));
    let mut all = written.collect::<Result<BTreeMap<_, _>, Diagnostics>>()?;
    all.extend(blocks.into_iter().map(|(name, objects)| match &objects[..] {
        [only] => (name, only.clone()),
        _ => (name, Value::tuple(objects)),
    }));
    let is_hidden = |value: &Value| value.deep_marks().intersects(Marks::SENSITIVE | Marks::EPHEMERAL);
    if all.values().any(|value| !value.is_wholly_known() || is_hidden(value)) {
        let detail = "A backend's arguments must be known before planning, and be neither sensitive nor ephemeral.";
        return Err(Diagnostic::error("Invalid backend").at(header).detail(detail).into());
    }
    Ok(all)
}
