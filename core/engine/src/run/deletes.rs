//! Plans for stored objects that the configuration does not want: orphans, deposed objects, and all in a destroy.

use std::collections::BTreeSet;

use yuba_lang::{Diagnostic, Diagnostics};
use yuba_value::Str;

use super::planner::Planner;
use super::selection::doomed;
use crate::config::{Repetition, Resource};
use crate::graph::NodeId;
use crate::walk::Client;
use crate::{Action, Change, DeferralReason, Goal, InstanceAddr, Key, Mode, ModuleAddr, Note, Reason, Target};

impl Planner<'_> {
    fn objects<'s>(&self, addresses: impl Iterator<Item = &'s InstanceAddr>) -> Vec<(&'s InstanceAddr, Option<Str>)> {
        let state = self.state.borrow();
        let instances = addresses.filter_map(|address| Some((address, state.instances.get(address)?)));
        instances.flat_map(|(address, found)| found.objects().map(move |(key, _)| (address, key.cloned()))).collect()
    }

    /// The stored instances of blocks that the configuration no longer has.
    pub async fn unconfigured(&self) -> Result<(), Diagnostics> {
        let unclaimed = self.stored.take().into_iter().filter(|(block, _)| self.walk.graph.of_block(block).is_none());
        let mut stored: Vec<_> = unclaimed.flat_map(|(_, instances)| instances).collect();
        stored.sort();
        self.unwanted(None, &stored).await
    }

    /// Of the `stored` instances of block `id`: those that are not declared, and all deposed objects.
    pub async fn unwanted(&self, id: Option<NodeId>, stored: &[InstanceAddr]) -> Result<(), Diagnostics> {
        let mut objects = self.objects(stored.iter().filter(|address| self.selection.covers_stored(id, address)));
        objects.retain(|(address, deposed)| match deposed {
            // No target needs a deposed object, so it must be named itself.
            Some(_) => self.selection.covers(None, address),
            None => !self.declared.borrow().contains(address),
        });
        if objects.is_empty() {
            return Ok(());
        }
        let resource = id.and_then(|id| self.walk.graph.resource(id)).map(|(_, resource)| resource);
        let modules = id.map(|id| self.walk.instances_around(id)).unwrap_or_default();
        let work = async |(address, deposed): (&InstanceAddr, Option<Str>)| {
            if let Some(awaited) = self.walk.expansion_awaited(address) {
                let Some(provider) = self.state.borrow().instances.get(address).map(|it| it.provider.clone()) else {
                    return Ok(());
                };
                // A data source holds nothing up, and its provider may be gone.
                if address.resource.mode != Mode::Managed {
                    return Ok(());
                }
                let client = Client::for_stored(self.walk, (address, deposed.as_ref()), &provider).await?;
                let is_doomed = (id.is_none() || deposed.is_some()) && self.options.goal == Goal::Converge;
                let fate = if self.is_forgotten(address) { Action::Forget } else { Action::Delete };
                let action = if is_doomed { fate } else { Action::NoOp };
                return self.leave_stored(&client, action, (DeferralReason::InstanceCountUnknown, &awaited));
            }
            let reason = deposed.is_none().then(|| self.reason(address, resource, &modules));
            let action = if self.is_forgotten(address) { Action::Forget } else { Action::Delete };
            let destroys = action == Action::Delete && self.options.goal == Goal::Converge;
            let shorthand = reason.filter(|_| destroys && address.resource.mode == Mode::Managed);
            let shorthand = shorthand.and_then(|reason| self.shorthand_behind(address, resource, reason));
            shorthand.map_or(Ok(()), |name| self.check_not_own(name, address))?;
            let notes = Vec::from_iter(shorthand.map(|name| Note::DisabledByShorthand(name.text.clone())));
            let fate = (self.options.goal != Goal::RefreshOnly).then_some((action, reason, notes));
            self.plan_removal((address, deposed.as_ref()), !self.options.skip_refresh, fate).await
        };
        self.walk.concurrently(objects, work).await.map(drop)
    }

    pub async fn destroy(&self) -> Result<(), Diagnostics> {
        if self.walk.report.borrow().has_errors() {
            return Ok(());
        }
        let work = async |(address, deposed): (&InstanceAddr, Option<Str>)| {
            self.plan_removal((address, deposed.as_ref()), false, Some((Action::Delete, None, Vec::new()))).await
        };
        // The refresh may have read data sources that the state did not hold before.
        let read = doomed(&self.state.borrow(), self.options);
        let read = read.iter().filter(|address| address.resource.mode == Mode::Data);
        self.walk.concurrently(self.objects(self.selection.doomed.iter().chain(read)), work).await.map(drop)
    }

    async fn plan_removal(
        &self,
        (address, deposed): (&InstanceAddr, Option<&Str>),
        should_read: bool,
        fate: Option<(Action, Option<Reason>, Vec<Note>)>,
    ) -> Result<(), Diagnostics> {
        if address.resource.mode != Mode::Managed {
            self.state.borrow_mut().take(address, deposed);
            return Ok(());
        }
        let Some(provider) = self.state.borrow().instances.get(address).map(|found| found.provider.clone()) else {
            return Ok(());
        };
        let client = Client::for_stored(self.walk, (address, deposed), &provider).await?;
        if let Some(awaited) = client.awaited() {
            let action = fate.map_or(Action::NoOp, |(action, ..)| action);
            return self.leave_stored(&client, action, (DeferralReason::ProviderConfigUnknown, awaited));
        }
        let (found, Some((action, reason, notes))) = (self.refreshed(&client, should_read).await?, fate) else {
            return Ok(());
        };
        let Some((_, prior)) = found else {
            // A deposed object is never drift, so this is the only trace that it is gone.
            let nothing = client.nothing().value;
            let gone = deposed.map(|_| self.change(&client, Action::NoOp, &nothing, &nothing)).transpose()?;
            return gone.map_or(Ok(()), |change| self.record(None, change));
        };
        let private = if action == Action::Delete { client.plan_delete(&prior).await? } else { Vec::new() };
        if action == Action::Forget && self.options.goal == Goal::Converge {
            let detail = format!("{address} stays as it is, and is no longer managed from here.");
            self.walk.note(Diagnostic::warning("An object will be forgotten").detail(detail));
        }
        let change = self.change(&client, action, &prior.value, &client.nothing().value)?;
        // OpenTofu's destroy starts from the refreshed state, in which the moves have been made.
        let moved_from = change.moved_from.clone().filter(|_| !self.starts_from_refresh());
        self.record(self.walk.graph.of_block(&address.block()), Change { reason, notes, private, moved_from, ..change })
    }

    /// Whether a `removed` block lets go of it without destroying it.
    fn is_forgotten(&self, address: &InstanceAddr) -> bool {
        let block = address.block();
        let modules = self.walk.graph.config.modules.iter();
        let removals = modules.flat_map(|node| node.module.removals.iter().map(move |removed| (node, removed)));
        let mut removals = removals.filter(|(node, removed)| {
            Target { module: node.path.join(removed.from.module.steps()), ..removed.from.clone() }.touches(&block)
        });
        removals.next_back().is_some_and(|(_, removed)| !removed.destroy)
    }

    fn reason(&self, address: &InstanceAddr, resource: Option<&Resource>, modules: &BTreeSet<ModuleAddr>) -> Reason {
        match (resource.map(|resource| &resource.repetition), &address.key) {
            (None, _) if self.moves.origins.contains_key(address) => Reason::NoMoveTarget,
            (None, _) => Reason::NoResourceConfig,
            _ if !modules.contains(&address.module) => Reason::NoModule,
            (Some(Repetition::Enabled(_)), Key::Single) => Reason::Disabled,
            (Some(Repetition::Count(_)), Key::Index(_)) => Reason::CountIndex,
            (Some(Repetition::ForEach(_)), Key::Name(_)) => Reason::EachKey,
            _ => Reason::WrongRepetition,
        }
    }
}
