//! The providers of one run. Each is started once for its schemas, and that instance serves the first configuration too.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use yuba_lang::Diagnostic;
use yuba_value::Str;

use super::builtin::Builtin;
use super::{Pair, Provider};
use crate::{Config, Context, ProviderSource, ResourceName, Schema, Schemas};

type Started = Result<Rc<dyn Provider>, Diagnostic>;
type Pairs = Rc<[Pair]>;

pub(crate) struct Pool<'a> {
    pub context: &'a Context,
    config: &'a Config,
    /// A failure is kept, so that a missing provider is looked for once.
    first: RefCell<BTreeMap<ProviderSource, Started>>,
    lent: RefCell<BTreeSet<ProviderSource>>,
    pairs: RefCell<BTreeMap<(ProviderSource, Str), Pairs>>,
    pub schemas: RefCell<Schemas>,
    /// Whether any of those has a write-only attribute.
    pub has_write_only: Cell<bool>,
}

impl<'a> Pool<'a> {
    pub fn new(context: &'a Context, config: &'a Config) -> Pool<'a> {
        let (first, lent, pairs, schemas, has_write_only) = Default::default();
        Pool { context, config, first, lent, pairs, schemas, has_write_only }
    }

    async fn start(&self, source: &ProviderSource) -> Result<Rc<dyn Provider>, Diagnostic> {
        if *source == ProviderSource::builtin() {
            return Ok(Rc::new(Builtin(self.context.clone())));
        }
        let versions = self.config.required_providers.get(source).cloned().unwrap_or_default();
        self.context.providers.start(&self.context.folder, source, &versions).await
    }

    pub fn started(&self, source: &ProviderSource) -> Option<Rc<dyn Provider>> {
        self.first.borrow().get(source)?.clone().ok()
    }

    /// Of the providers that have been started.
    pub fn versions(&self) -> BTreeMap<ProviderSource, Str> {
        let started = self.first.borrow();
        started
            .iter()
            .filter_map(|(source, provider)| Some((source.clone(), provider.as_ref().ok()?.version()?)))
            .collect()
    }

    /// For schemas, validation and functions. It may be configured or not.
    pub async fn any(&self, source: &ProviderSource) -> Result<Rc<dyn Provider>, Diagnostic> {
        if let Some(known) = self.first.borrow().get(source) {
            return known.clone();
        }
        let started = self.start(source).await;
        if let Ok(provider) = &started {
            self.schemas.borrow_mut().add_provider(source, provider.config_schema());
        }
        self.first.borrow_mut().entry(source.clone()).or_insert(started).clone()
    }

    /// An instance that nobody has configured.
    pub async fn fresh(&self, source: &ProviderSource) -> Result<Rc<dyn Provider>, Diagnostic> {
        let is_first = self.lent.borrow_mut().insert(source.clone());
        if is_first { self.any(source).await } else { self.start(source).await }
    }

    /// The coupled attributes of a resource whose schema has been fetched.
    pub fn pairs(&self, source: &ProviderSource, name: &ResourceName) -> Pairs {
        if name.mode != crate::Mode::Managed {
            return Rc::default();
        }
        let find = || {
            let declared = self.started(source)?.pairs(&name.ty);
            Some(Pair::all(&self.schemas.borrow().resource(source, name)?.block, &declared))
        };
        let mut known = self.pairs.borrow_mut();
        known.entry((source.clone(), name.ty.clone())).or_insert_with(|| find().unwrap_or_default().into()).clone()
    }

    pub async fn schema(&self, source: &ProviderSource, name: &ResourceName) -> Result<Schema, Diagnostic> {
        if let Some(schema) = self.schemas.borrow().resource(source, name) {
            return Ok(schema.clone());
        }
        let provider = self.any(source).await?;
        let ResourceName { mode, ty, .. } = name;
        let schema = provider.schema(*mode, ty).await?.ok_or_else(|| {
            let error = Diagnostic::error("Unknown resource type")
                .detail(format!("The provider {source} has no {} `{ty}`.", mode.noun()))
                .suggest(ty, provider.type_names(*mode));
            let modes = [crate::Mode::Managed, crate::Mode::Data, crate::Mode::Ephemeral];
            match modes.into_iter().find(|other| provider.type_names(*other).contains(ty)) {
                Some(crate::Mode::Managed) => error.help(format!("`{ty}` is declared with a `resource` block.")),
                Some(other) => error.help(format!("`{ty}` is declared with a `{}` block.", other.name())),
                None => error,
            }
        })?;
        self.has_write_only.update(|has| has || schema.block.has_write_only());
        self.schemas.borrow_mut().add_resource(source, name, schema.clone());
        Ok(schema)
    }
}
