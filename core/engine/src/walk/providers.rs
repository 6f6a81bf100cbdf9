//! Configures provider instances, and finds the one that a resource instance uses.

use std::rc::Rc;
use std::sync::Arc;

use yuba_lang::syntax::Body;
use yuba_lang::{Diagnostic, Diagnostics, Source, Span, evaluate};
use yuba_value::{Type, convert};

use super::body::{Owner, decode, locate};
use super::expansion::Slot;
use super::{Awaited, Names, Phase, Site, Walk, all_of};
use crate::config::{ProviderBlock, ProviderName};
use crate::graph::NodeId;
use crate::provider::{Problem, Provider};
use crate::{InstanceAddr, Key, ProviderAddr, ProviderSource};

#[derive(Clone)]
pub(super) struct Configured {
    pub provider: Rc<dyn Provider>,
    pub address: Arc<ProviderAddr>,
    /// What its configuration waits for. Such a provider is only asked to validate.
    pub awaited: Option<Awaited>,
}

impl Walk<'_> {
    /// Gives each problem its place. Warnings are reported; errors are the failure.
    pub(super) fn settle_problems(
        &self,
        problems: Vec<Problem>,
        block: Option<(&Body, &Span)>,
        address: Option<&InstanceAddr>,
    ) -> Result<(), Diagnostics> {
        let mut errors = Diagnostics::default();
        for Problem { diagnostic, path } in problems {
            let (place, nearer) = block.map(|(body, header)| locate(body, header, &path)).unzip();
            let mut diagnostic = self.secrets.echoes.borrow().scrub(diagnostic).or_at(place);
            diagnostic.labels.extend(nearer.flatten().map(|span| (span.clone(), "about this".into())));
            if self.phase != Phase::Validate {
                diagnostic.address = address.map(|address| address.to_string().into()).unwrap_or_default();
            }
            if diagnostic.is_error() { errors.push(diagnostic) } else { self.note(diagnostic) }
        }
        errors.or_ok(())
    }

    pub(super) async fn configure(
        &self,
        id: NodeId,
        source: &ProviderSource,
        block: Option<(&ProviderName, &ProviderBlock)>,
    ) -> Result<(), Diagnostics> {
        let index = self.graph.nodes[id].module;
        let module = &self.graph.config.modules[index];
        let is_written = block.is_some_and(|(_, block)| !crate::config::is_empty_provider(block));
        // An empty block may be in a module that has lost its instances, and must still delete their objects.
        let frame = self.frames(index).pop().or_else(|| (!is_written).then(|| self.root.clone()));
        let Some(frame) = frame else { return Ok(()) };
        if self.phase == Phase::Inspect || (self.phase == Phase::Validate && !is_written) {
            return Ok(());
        }
        let slots = match block.and_then(|(name, _)| module.provider_instances.get(name)) {
            Some(instances) => instances.iter().map(|(key, each)| Slot::new(key.clone(), each.clone())).collect(),
            None => vec![Slot::default()],
        };
        let configure = async |slot: Slot| {
            let written = block.map(|(_, block)| (&block.body, &block.span));
            let place = written.map(|(_, header)| header);
            let provider = match self.phase {
                Phase::Validate => self.pool.any(source).await,
                _ => self.pool.fresh(source).await,
            };
            let provider = provider.map_err(|error| error.or_at(place))?;
            let nowhere = Source::new(format!("<provider \"{}\">", source.name), "").span(0..0);
            let empty = Body::empty(nowhere.clone());
            let (body, header) = written.unwrap_or((&empty, &nowhere));
            let owner = Owner { name: &source.name, header };
            let names = Names::new(self, &frame).at(&slot);
            let config = decode(body, &provider.config_schema().block, owner, &names)?;
            self.secrets.echoes.borrow_mut().add_marked(&config, yuba_value::Marks::EPHEMERAL);
            let config = config.unmark_deep();
            self.settle_problems(provider.validate_config(&config).await, written, None)?;
            if self.phase != Phase::Validate {
                let awaited = self.awaiting(&config);
                if awaited.is_none() {
                    self.settle_problems(provider.configure(&config).await, written, None)?;
                }
                let (alias, key) = (block.and_then(|(name, _)| name.alias.clone()), slot.key);
                let address =
                    ProviderAddr { module: module.path.clone(), source: source.clone(), alias, key: key.clone() };
                self.configured
                    .borrow_mut()
                    .insert((id, key), Configured { provider, address: Arc::new(address), awaited });
            }
            Ok(())
        };
        all_of(futures::future::join_all(slots.into_iter().map(&configure)).await).map(drop)
    }

    /// For an object that the configuration no longer wants: its block's provider, or else the one it was stored with.
    pub(super) fn provider_of_stored(
        &self,
        address: &InstanceAddr,
        stored: &ProviderAddr,
    ) -> Result<Configured, Diagnostics> {
        let found = self.graph.provider_of_stored(address, stored);
        let configured = found.and_then(|id| self.configured.borrow().get(&(id, stored.key.clone())).cloned());
        configured.ok_or_else(|| {
            let is_declared = found.is_some_and(|id| self.graph.has_provider_instance(id, &stored.key));
            if is_declared {
                // It failed, and said why.
                return Diagnostics::default();
            }
            Diagnostic::error("Provider configuration not found")
                .detail(format!("{address} was made with {stored}, which the configuration no longer has."))
                .help("Put that provider configuration back until this object is destroyed.")
                .into()
        })
    }
}

impl Site<'_> {
    /// What its provider's configuration, or the key that picks that provider, waits for.
    pub fn provider_awaited(&self) -> Option<Awaited> {
        self.provider().ok()?.awaited
    }

    pub(super) fn provider(&self) -> Result<Configured, Diagnostics> {
        let binding = self.walk.graph.bindings.get(&self.id).ok_or_else(Diagnostics::default)?;
        let find = |key| self.walk.configured.borrow().get(&(binding.provider, key)).cloned();
        let Some(expr) = binding.key else { return find(Key::Single).ok_or_else(Diagnostics::default) };
        let value = match binding.key_in_call_of {
            None => evaluate(expr, &self.names())?,
            Some(module) => {
                let mut frames = std::iter::successors(Some(self.frame.clone()), |frame| frame.parent.upgrade());
                let called = frames.find(|frame| frame.module == module).ok_or_else(Diagnostics::default)?;
                let caller = called.parent.upgrade().ok_or_else(Diagnostics::default)?;
                evaluate(expr, &Names::new(self.walk, &caller).at(&called.slot))?
            }
        };
        if let Some(awaited) = self.walk.awaiting(&value) {
            // Any instance can validate.
            let configured = self.walk.configured.borrow();
            let instances = configured.iter().filter(|((id, _), _)| *id == binding.provider);
            if let Some((_, any)) = instances.min_by_key(|((_, key), _)| key) {
                let address = Arc::new(ProviderAddr { key: Key::Single, ..ProviderAddr::clone(&any.address) });
                return Ok(Configured { provider: any.provider.clone(), address, awaited: Some(awaited) });
            }
        }
        let fail = |detail: String| Diagnostic::error("Invalid provider key").at(&expr.span).detail(detail);
        let key = convert(&value, &Type::String).ok().filter(|key| key.marks().is_empty());
        let key = key.as_ref().and_then(Key::from_value).ok_or_else(|| {
            fail("The key must be a string that is known while planning, and is not sensitive.".into())
        })?;
        let name = self.walk.graph.address(binding.provider);
        Ok(find(key.clone()).ok_or_else(|| fail(format!("`{name}` has no instance `{key}`.")))?)
    }
}
