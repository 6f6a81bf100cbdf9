//! What apply does to one object.

use std::sync::Arc;

use yuba_lang::{Diagnostic, Diagnostics};
use yuba_value::{Path, Str, Value};

use super::apply::Applier;
use super::choice::{is_same_content, propose_update};
use super::drift::Drift;
use super::inspect::stored_value;
use crate::change::drift::Merged;
use crate::change::first_departure;
use crate::graph::NodeId;
use crate::provider::Remote;
use crate::walk::{Client, Site};
use crate::{Action, BlockAddr, Change, Event, InstanceAddr, Mode, Object, Operation, Stage, State};

impl Applier<'_> {
    /// A resource that is not `is_selected` is only read from the state.
    pub async fn resource(&self, id: NodeId, is_selected: bool) -> Result<(), Diagnostics> {
        let dependencies = self.forgotten.dependencies(self.walk.graph, id);
        let attempt = async |site: &Site| {
            let change = self.waiting.borrow_mut().remove(&site.address);
            match change {
                _ if self.cannot_save.get() => Err(Diagnostics::default()),
                _ if site.address.resource.mode == Mode::Ephemeral => site.open(!self.is_needed[id]).await,
                Some(change) => self.carry_out(site, change, &dependencies).await.map(Some),
                None => {
                    if let Some(unreached) = self.unreached.borrow_mut().get_mut(&site.address.block()) {
                        unreached.remove(&site.address);
                    }
                    site.leave_unchecked();
                    Ok(stored_value(site, &self.plan.prior_state))
                }
            }
        };
        let work = async |site: &Site| {
            attempt(site).await.inspect_err(|_| {
                self.failed.borrow_mut().entry((id, site.address.key.clone())).or_default().push(site.address.clone());
            })
        };
        if is_selected {
            self.walk.each_instance(id, work).await?
        } else {
            self.walk.pass_over(id).await?
        }
        let unreached = self.walk.graph.block(id).and_then(|block| self.unreached.borrow_mut().remove(&block));
        self.walk.add_lingering(id, unreached.into_iter().flatten(), &self.plan.prior_state);
        Ok(())
    }

    async fn carry_out(
        &self,
        site: &Site<'_>,
        change: &Change,
        dependencies: &Arc<[BlockAddr]>,
    ) -> Result<Value, Diagnostics> {
        // As in OpenTofu, a replacement that cannot even start has set its old object aside all the same.
        site.preconditions().inspect_err(|_| self.set_aside(change))?;
        let value = match change.action {
            Action::NoOp => change.after.value(),
            Action::Read => self.read(site).await?,
            _ => self.write(site, change, dependencies).await?,
        };
        // The old object outlives a new one that fails its postconditions.
        site.postconditions(&value).inspect_err(|_| drop(self.deposed.borrow_mut().remove(&site.address)))?;
        Ok(value)
    }

    async fn read(&self, site: &Site<'_>) -> Result<Value, Diagnostics> {
        let (config, client) = (known_config(site)?, site.client()?);
        let value = match client.read_data(&config).await {
            Err(errors) if site.resource.check.is_some() => {
                site.fail_own_check(errors);
                return Ok(client.placeholder(&config));
            }
            other => other?,
        };
        if !value.is_wholly_known() {
            // Another unit has deferred some of these outputs, so there is nothing to store yet.
            return Ok(value);
        }
        let object = client.encode(&value.clone().into(), Object::default())?;
        self.state.borrow_mut().put(&site.address, None, client.provider_address(), object);
        self.changed().await;
        Ok(value)
    }

    /// Creates or updates. The provider plans again first, now that every value is known.
    async fn write(
        &self,
        site: &Site<'_>,
        change: &Change,
        dependencies: &Arc<[BlockAddr]>,
    ) -> Result<Value, Diagnostics> {
        let (address, is_update) = (&site.address, change.action == Action::Update);
        let current = self.state.borrow().object(address, None).cloned();
        if change.action == Action::DeleteThenCreate && current.is_some() {
            // The delete failed, and said why.
            return Err(Diagnostics::default());
        }
        let (config, client) = (known_config(site).inspect_err(|_| self.set_aside(change))?, site.client()?);
        client.validate(&config).await.inspect_err(|_| self.set_aside(change))?;
        let prior = match current.as_ref().filter(|_| is_update) {
            Some(object) => Remote { value: change.before.value(), private: object.private.clone() },
            None => client.nothing(),
        };
        let recorded = current.as_ref().filter(|_| is_update).map(|object| object.baseline.clone()).unwrap_or_default();
        let drift = Drift::of(site)?;
        let baseline = drift.record(&config);
        let Merged { config, kept } = drift.merge(&recorded, (&config, change.open_config.as_ref()), &prior.value)?;
        let (action, proposed, _) = propose_update(site, &client, &prior, &config, &kept).await?;
        let planned = proposed.object;
        let departure = first_departure(&change.after.unmark_deep(), &planned.value.unmark_deep());
        if let Some(path) = departure.or_else(|| action.is_replace().then(Path::default)) {
            return Err(Diagnostic::error("The plan no longer fits")
                .at(&site.locate(&path))
                .detail(format!("With every value known, {address}{path} comes out differently than was planned."))
                .help("A file or a function's result may have changed since, or the provider has a bug. Plan again.")
                .into());
        }
        if action != Action::NoOp {
            self.allow_write(change, &planned.value)?;
        }
        let operation = if is_update { Operation::Update } else { Operation::Create };
        let (result, outcome) = if is_update && is_same_content(&prior.value, &planned.value) {
            // At most the marks differ, which the provider never hears of.
            let result = Remote { value: planned.value, private: prior.private.clone() };
            if action != Action::NoOp {
                client.announce(operation, Stage::Started, Some(&prior.value));
            }
            (result, Ok(()))
        } else {
            client.announce(operation, Stage::Started, Some(&prior.value));
            client.apply(&prior, &planned, &config).await
        };
        if !result.value.is_null() {
            let kept = current.filter(|_| is_update).unwrap_or_default();
            let object = Object {
                tainted: outcome.is_err() && !is_update,
                // An update that turns out to change nothing leaves the record as the plan had it.
                dependencies: if action == Action::NoOp { &kept.dependencies } else { dependencies }.clone(),
                create_before_destroy: self.creates_first[site.id],
                // After a failure, the edit is still to be made.
                baseline: if outcome.is_ok() { baseline } else { recorded },
                ..kept
            };
            let object = client.encode(&result, object)?;
            self.set_aside(change);
            self.state.borrow_mut().put(address, None, client.provider_address(), object);
        }
        if action != Action::NoOp {
            client.announce(
                operation,
                if outcome.is_ok() { Stage::Finished } else { Stage::Failed },
                Some(&result.value),
            );
        }
        self.changed().await;
        outcome.map(|()| result.value)
    }

    /// Stores the new records of `ignore_drift` for the no-ops: all of them, or after a failure those that were reached.
    pub fn record_baselines(&self, state: &mut State, has_failed: bool) {
        for change in &self.plan.changes {
            let Some(baseline) = &change.baseline else { continue };
            let address = &change.address;
            if has_failed && (self.waiting.borrow().contains_key(address) || self.is_unfinished(address)) {
                continue;
            }
            if let Some(object) = state.instances.get_mut(address).and_then(|instance| instance.current.as_mut()) {
                object.baseline = baseline.clone();
            }
        }
    }

    /// Makes room for the new object of a `create_before_destroy` replacement.
    fn set_aside(&self, change: &Change) {
        let mut state = self.state.borrow_mut();
        let Some(instance) =
            state.instances.get_mut(&change.address).filter(|_| change.action == Action::CreateThenDelete)
        else {
            return;
        };
        let Some(old) = instance.current.take() else { return };
        let mut bytes = [0; 4];
        self.walk.context.machine.fill_random(&mut bytes);
        let keys = (0..).map(|step| Str::from(format!("{:08x}", u32::from_be_bytes(bytes).wrapping_add(step))));
        let key = keys.into_iter().find(|key| !instance.deposed.contains_key(key)).unwrap_or_default();
        instance.deposed.insert(key.clone(), old);
        self.deposed.borrow_mut().insert(change.address.clone(), key);
    }

    /// Deletes or forgets: a whole change, or half of a replacement.
    pub async fn delete(&self, change: &Change) -> Result<(), Diagnostics> {
        let address = &change.address;
        let deposed = match change.action {
            _ if self.cannot_save.get() => return Err(Diagnostics::default()),
            Action::CreateThenDelete => Some(self.replaced_object(address).ok_or_else(Diagnostics::default)?),
            _ if change.deposed.is_some() && self.is_unfinished(address) => return Err(Diagnostics::default()),
            _ => change.deposed.clone(),
        };
        let Some(object) = self.state.borrow().object(address, deposed.as_ref()).cloned() else { return Ok(()) };
        self.allow_delete(change)?;
        if change.action == Action::Forget {
            self.state.borrow_mut().take(address, deposed.as_ref());
            let (address, value) = (address.clone(), Some(change.before.clone()));
            (self.walk.context.on_event)(Event {
                address,
                deposed,
                operation: Operation::Forget,
                stage: Stage::Finished,
                value,
            });
            self.changed().await;
            return Ok(());
        }
        let client = Client::for_stored(self.walk, (address, deposed.as_ref()), &change.provider).await?;
        let prior = Remote { value: change.before.value(), private: object.private.clone() };
        let private = if change.action == Action::Delete { change.private.clone() } else { object.private.clone() };
        let planned = Remote { private, ..client.nothing() };
        client.announce(Operation::Delete, Stage::Started, Some(&prior.value));
        let (left, outcome) = client.apply(&prior, &planned, &planned.value).await;
        if left.value.is_null() {
            self.state.borrow_mut().take(address, deposed.as_ref());
        } else {
            let object = client.encode(&left, object)?;
            self.state.borrow_mut().put(address, deposed.as_ref(), client.provider_address(), object);
        }
        client.announce(
            Operation::Delete,
            if outcome.is_ok() { Stage::Finished } else { Stage::Failed },
            Some(&left.value),
        );
        self.changed().await;
        outcome
    }

    /// Whether the instance's own change failed, or was never reached. Its deposed objects then stay.
    fn is_unfinished(&self, address: &InstanceAddr) -> bool {
        let Some(id) = self.walk.graph.of_block(&address.block()) else { return false };
        self.waiting.borrow().get(address).is_some_and(|change| change.action != Action::NoOp)
            || self.failed.borrow().get(&(id, address.key.clone())).is_some_and(|failed| failed.contains(address))
    }

    /// The key of the old object, once a sound new one has taken its place.
    fn replaced_object(&self, address: &InstanceAddr) -> Option<Str> {
        self.state.borrow().object(address, None).filter(|new| !new.tainted)?;
        self.deposed.borrow().get(address).cloned()
    }
}

fn known_config(site: &Site) -> Result<Value, Diagnostics> {
    let config = site.config()?;
    if config.is_wholly_known() {
        return Ok(config);
    }
    let detail = format!("The configuration of {} still holds an unknown value.", site.address);
    Err(Diagnostic::error("Value is still unknown")
        .at(&site.resource.span)
        .detail(detail)
        .help("Apply what it depends on first.")
        .into())
}
