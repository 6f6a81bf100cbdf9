//! Which provider configuration a resource uses: its own module's, one that is passed in, or an inherited one.

use yuba_lang::Diagnostic;
use yuba_lang::syntax::Expr;

use super::{Graph, Item, NodeId};
use crate::config::{ProviderName, Resource, is_empty_provider};
use crate::{InstanceAddr, Key, ProviderAddr, ProviderSource};

pub(crate) struct Binding<'a> {
    pub provider: NodeId,
    /// Picks an instance of a provider with `for_each`.
    pub key: Option<&'a Expr>,
    /// The module whose call holds `key`; `None` when the resource does.
    pub key_in_call_of: Option<usize>,
}

impl<'a> Graph<'a> {
    pub(super) fn declare_providers(&mut self, index: usize) {
        let module = &*self.config.modules[index].module;
        for (name, block) in &module.providers {
            let is_passed = self.config.call(index).is_some_and(|call| call.providers.contains_key(name));
            if !(is_passed && is_empty_provider(block)) {
                let source = module.provider_source(&name.local);
                let id = self.add(index, Item::Provider(source.clone(), Some((name, block))));
                self.providers.insert((index, source, name.alias.clone()), id);
            }
        }
    }

    pub(super) fn default_provider(&mut self, source: ProviderSource) {
        let key = (0, source.clone(), None);
        if !self.providers.contains_key(&key) {
            let id = self.add(0, Item::Provider(source, None));
            self.providers.insert(key, id);
        }
    }

    pub fn source_of(&self, provider: NodeId) -> Option<&ProviderSource> {
        if let Item::Provider(source, _) = &self.nodes[provider].item { Some(source) } else { None }
    }

    /// For a stored object: its block's provider, or, where that cannot serve, the one that it was stored with.
    pub fn provider_of_stored(&self, address: &InstanceAddr, stored: &ProviderAddr) -> Option<NodeId> {
        let bound = self.of_block(&address.block()).and_then(|id| self.bindings.get(&id));
        let bound = bound.filter(|binding| binding.key.is_some() == (stored.key != Key::Single));
        bound.map(|binding| binding.provider).or_else(|| self.of_provider(stored))
    }

    pub fn has_provider_instance(&self, provider: NodeId, key: &Key) -> bool {
        let node = &self.nodes[provider];
        let name = if let Item::Provider(_, Some((name, _))) = node.item { Some(name) } else { None };
        match name.and_then(|name| self.config.modules[node.module].provider_instances.get(name)) {
            Some(instances) => instances.iter().any(|(declared, _)| declared == key),
            None => *key == Key::Single,
        }
    }

    pub(super) fn bind(&self, mut module: usize, resource: &'a Resource) -> Result<Binding<'a>, Diagnostic> {
        let (config, written) = (self.config, &resource.provider);
        let source = config.modules[module].module.provider_source(&written.name.local);
        let (mut alias, mut key, mut key_in_call_of) = (written.name.alias.clone(), written.key.as_ref(), None);
        let mut span = written.span.as_ref().unwrap_or(&resource.span);
        let provider = loop {
            if let Some(&found) = self.providers.get(&(module, source.clone(), alias.clone())) {
                break found;
            }
            let node = &config.modules[module];
            let mut passed = config.call(module).into_iter().flat_map(|call| &call.providers);
            let passed =
                passed.find(|(name, _)| name.alias == alias && node.module.provider_source(&name.local) == source);
            if let Some((_, outside)) = passed {
                (alias, span) = (outside.name.alias.clone(), outside.span.as_ref().unwrap_or(span));
                if let Some(passed_key) = &outside.key {
                    (key, key_in_call_of) = (Some(passed_key), Some(module));
                }
            }
            module = node.parent.filter(|_| passed.is_some() || alias.is_none()).ok_or_else(|| {
                let name = ProviderName { local: written.name.local.clone(), alias: alias.clone() };
                Diagnostic::error("Provider configuration not found")
                    .at(span)
                    .detail(format!("No `provider` block declares `{name}` here, and no caller passes it in."))
                    .suggest(&name.to_string(), node.module.providers.keys().map(ToString::to_string))
            })?;
        };
        let is_repeated = matches!(self.nodes[provider].item, Item::Provider(_, Some((_, b))) if b.for_each.is_some());
        if is_repeated != key.is_some() {
            let detail = if is_repeated {
                "has `for_each`, so a key is needed"
            } else {
                "has no `for_each`, so it takes no key"
            };
            let error = Diagnostic::error("Invalid provider reference").at(span);
            return Err(error.detail(format!("`{}` {detail}.", self.address(provider))));
        }
        Ok(Binding { provider, key, key_in_call_of })
    }
}
