//! Visits each instance that the configuration wants: refreshes it, and records its change.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use yuba_lang::{Diagnostic, Diagnostics};
use yuba_value::{Str, Value};

use super::coupling::Doubts;
use super::deferral::{Deferrals, is_partly_deferred};
use super::dropped::Dropped;
use super::imports::Imports;
use super::inspect::stored_value;
use super::selection::Selection;
use crate::config::{Repetition, Resource};
use crate::graph::NodeId;
use crate::moves::Moves;
use crate::provider::Remote;
use crate::walk::{Client, Site, Walk};
use crate::{
    Action, BlockAddr, Change, DeferralReason, Goal, Instance, InstanceAddr, Mode, ModuleAddr, Object, Plan,
    PlanOptions, ProviderSource, Reason, State,
};

pub(super) struct Planner<'a> {
    pub walk: &'a Walk<'a>,
    pub options: &'a PlanOptions,
    pub selection: &'a Selection<'a>,
    pub moves: &'a Moves,
    /// Becomes the plan's prior state as objects are refreshed.
    pub state: RefCell<State>,
    /// The stored instances that no block has claimed yet.
    pub stored: RefCell<FxHashMap<BlockAddr, Vec<InstanceAddr>>>,
    pub declared: RefCell<FxHashSet<InstanceAddr>>,
    pub changes: RefCell<BTreeMap<(InstanceAddr, Option<Str>), Change>>,
    pub deferrals: Deferrals,
    pub doubts: Rc<Doubts>,
    drift: RefCell<Vec<Change>>,
    /// For each block, the module instances in which it has something to do.
    pending: RefCell<FxHashMap<NodeId, BTreeSet<ModuleAddr>>>,
    dropped: Dropped,
    creates_first: Vec<bool>,
    is_needed: Vec<bool>,
}

/// What all instances of one managed resource share.
struct Shared {
    /// Only a stored object needs them.
    dependencies: OnceCell<Arc<[BlockAddr]>>,
    creates_first: bool,
    imports: Imports,
}

impl<'a> Planner<'a> {
    pub fn new(
        walk: &'a Walk<'a>,
        options: &'a PlanOptions,
        selection: &'a Selection<'a>,
        moves: &'a Moves,
        state: State,
    ) -> Planner<'a> {
        let mut stored = FxHashMap::<_, Vec<_>>::default();
        state.instances.keys().for_each(|address| stored.entry(address.block()).or_default().push(address.clone()));
        let (declared, changes, drift, pending) = Default::default();
        let doubts = Rc::new(Doubts::default());
        let shared = doubts.clone();
        walk.patience.is_in_doubt.get_or_init(|| Box::new(move |origin| shared.explains(origin)));
        Planner {
            walk,
            options,
            selection,
            moves,
            state: RefCell::new(state),
            dropped: Dropped::new(walk.graph, stored.keys()),
            stored: RefCell::new(stored),
            declared,
            changes,
            deferrals: Deferrals::default(),
            doubts,
            drift,
            pending,
            creates_first: walk.graph.creates_first(&selection.wanted),
            is_needed: walk.graph.needed_ephemerals(),
        }
    }

    pub fn starts_from_refresh(&self) -> bool {
        self.options.goal == Goal::Destroy && !self.options.skip_refresh
    }

    pub async fn run(&self) {
        let (walk, graph) = (self.walk, self.walk.graph);
        let resource = async |id| self.resource(id).await;
        if self.options.goal != Goal::Destroy
            || (self.starts_from_refresh() && !self.state.borrow().instances.is_empty())
        {
            walk.run(&self.selection.wanted, resource).await;
            walk.keep(self.unconfigured().await);
        } else {
            // With nothing to refresh, only the providers are needed, and the stored values that configure them.
            let wanted = self.selection.providers_of_doomed(graph, &self.state.borrow());
            let stored = async |site: &Site| Ok(stored_value(site, &self.state.borrow()));
            walk.run(&wanted, async |id| match graph.resource(id) {
                Some((name, _)) if name.mode == Mode::Ephemeral => {
                    walk.each_instance(id, async |site| site.open(false).await).await
                }
                _ => walk.each_instance(id, &stored).await,
            })
            .await;
        }
        if self.options.goal == Goal::Destroy {
            self.changes.take();
            self.deferrals.start_over();
            walk.keep(self.destroy().await);
        }
    }

    async fn resource(&self, id: NodeId) -> Result<(), Diagnostics> {
        let (walk, Some(block)) = (self.walk, self.walk.graph.block(id)) else { return Ok(()) };
        let awaited = if block.resource.mode == Mode::Managed { Vec::new() } else { walk.graph.awaited_resources(id) };
        let shared = Shared {
            dependencies: OnceCell::new(),
            creates_first: self.creates_first[id],
            imports: if self.options.goal == Goal::Converge { Imports::new(walk, &block)? } else { Imports::default() },
        };
        let is_held_up = self.deferrals.enter(walk.graph, id)
            || (block.resource.mode != Mode::Managed && self.dropped.is_awaited_by(walk.graph, id));
        let work = async |site: &Site| {
            self.declared.borrow_mut().insert(site.address.clone());
            if !site.address.is_placeholder() && !self.selection.covers(Some(id), &site.address) {
                site.leave_unchecked();
                return Ok(stored_value(site, &self.state.borrow()));
            }
            if let Some(obstacle) = self.obstacle(site) {
                return Box::pin(self.sketch(site, obstacle)).await;
            }
            let value = match block.resource.mode {
                Mode::Managed => self.managed(site, &shared).await,
                Mode::Data => self.data(site, is_held_up || self.must_wait(site, &awaited)).await,
                Mode::Ephemeral => site.open(!self.is_needed[id] || is_held_up || self.must_wait(site, &awaited)).await,
            }?;
            if self.deferrals.has_deferred_input.get() {
                self.defer_if_starved(site)?;
            }
            Ok(value)
        };
        walk.each_instance(id, work).await?;
        shared.imports.check_targets(walk, &self.declared.borrow())?;
        let stored = self.stored.borrow_mut().remove(&block).unwrap_or_default();
        self.unwanted(Some(id), &stored).await?;
        let (declared, changes) = (self.declared.borrow(), self.changes.borrow());
        let lingering =
            stored.iter().filter(|at| !declared.contains(at) && !changes.contains_key(&((*at).clone(), None)));
        walk.add_lingering(id, lingering, &self.state.borrow());
        Ok(())
    }

    /// Whether something that a data source or ephemeral resource waits for has a change pending.
    fn must_wait(&self, site: &Site, awaited: &[NodeId]) -> bool {
        let (graph, pending) = (self.walk.graph, self.pending.borrow());
        let is_other_kind =
            |&&id: &&NodeId| graph.resource(id).is_some_and(|(name, _)| name.mode != site.address.resource.mode);
        awaited.iter().filter(is_other_kind).any(|id| {
            let is_sibling = graph.nodes[*id].module == graph.nodes[site.id].module;
            pending.get(id).is_some_and(|modules| !is_sibling || modules.contains(&site.address.module))
        })
    }

    pub fn change(
        &self,
        client: &Client,
        action: Action,
        before: &Value,
        after: &Value,
    ) -> Result<Change, Diagnostics> {
        Ok(Change {
            address: client.address.clone(),
            deposed: client.deposed.cloned(),
            moved_from: self.moves.origins.get(client.address).cloned(),
            provider: client.provider_address().clone(),
            action,
            reason: None,
            before: client.stored(before.clone())?,
            after: client.stored(after.clone())?,
            replace_paths: Vec::new(),
            write_only: Vec::new(),
            importing: None,
            notes: Vec::new(),
            private: Vec::new(),
            baseline: None,
            open_config: None,
        })
    }

    /// Adds a change to the plan, and fails if it breaks `prevent_destroy`.
    pub fn record(&self, id: Option<NodeId>, change: Change) -> Result<(), Diagnostics> {
        if let Some(id) = id.filter(|_| change.action != Action::NoOp && change.deposed.is_none()) {
            self.pending.borrow_mut().entry(id).or_default().insert(change.address.module.clone());
        }
        let destroys = change.deposed.is_none() && (change.action == Action::Delete || change.action.is_replace());
        let resource = id.and_then(|id| self.walk.graph.resource(id)).map(|(_, resource)| resource);
        let refusal = resource.filter(|resource| destroys && resource.lifecycle.prevent_destroy);
        let refusal = refusal.map(|resource| prevented(resource, &change));
        let verdict = id.zip(refusal).map_or(Ok(()), |(id, error)| self.deferrals.object(id, &change.address, error));
        self.changes.borrow_mut().insert((change.address.clone(), change.deposed.clone()), change);
        verdict
    }

    /// Brings a stored object up to date, in the prior state too. `None` when there is none, or it is gone.
    pub async fn refreshed(
        &self,
        client: &Client<'_>,
        should_read: bool,
    ) -> Result<Option<(Object, Remote)>, Diagnostics> {
        let (address, deposed) = (client.address, client.deposed);
        let with_provider = |found: &Instance| Some((found.object(deposed)?.clone(), found.provider.clone()));
        let Some((object, provider)) = self.state.borrow().instances.get(address).and_then(with_provider) else {
            return Ok(None);
        };
        let (moved_from, source) = (self.moves.origins.get(address), &provider.source);
        let is_retyped = |from: &&InstanceAddr| {
            from.resource.ty != address.resource.ty || *source != client.provider_address().source
        };
        let was = moved_from.filter(is_retyped).map(|from| (source, from.resource.ty.as_str()));
        let stored = client.upgrade(&object, was).await?;
        let live = if should_read { client.refresh(&stored).await? } else { stored.clone() };
        let action = if live.value.is_null() {
            Action::Delete
        } else if live.value == stored.value {
            Action::NoOp
        } else {
            Action::Update
        };
        if deposed.is_none() && was.is_none() && (action != Action::NoOp || moved_from.is_some()) {
            self.drift.borrow_mut().push(self.change(client, action, &stored.value, &live.value)?);
        }
        if live.value.is_null() {
            self.state.borrow_mut().take(address, deposed);
            return Ok(None);
        }
        let object = client.encode(&live, object)?;
        self.state.borrow_mut().put(address, deposed, client.provider_address(), object.clone());
        Ok(Some((object, live)))
    }

    async fn managed(&self, site: &Site<'_>, shared: &Shared) -> Result<Option<Value>, Diagnostics> {
        let client = site.client()?;
        let importing =
            shared.imports.id(&site.address).filter(|_| !self.state.borrow().instances.contains_key(&site.address));
        if let Some(awaited) = shared.imports.awaited(&site.address)
            && !self.state.borrow().instances.contains_key(&site.address)
        {
            return Box::pin(self.sketch(site, (DeferralReason::ResourceConfigUnknown, awaited.clone()))).await;
        }
        let stored_marks = || Some(self.state.borrow().object(&site.address, None)?.sensitive.len());
        let unrefreshed_marks = self.options.skip_refresh.then(stored_marks).flatten();
        let found = match importing {
            Some(import) => Some(super::imports::import(site, &client, import).await?),
            None => self.refreshed(&client, !self.options.skip_refresh).await?,
        };
        let (object, prior) = found.map_or((None, client.nothing()), |(object, prior)| (Some(object), prior));
        let keep = |is_settled: bool| {
            let Some(object) = &object else { return };
            let dependencies = shared.dependencies.get_or_init(|| self.dropped.dependencies(self.walk.graph, site.id));
            let is_same = object.create_before_destroy == shared.creates_first && object.dependencies == *dependencies;
            if is_same && importing.is_none() {
                return;
            }
            let mut object = Object { create_before_destroy: shared.creates_first, ..object.clone() };
            // Until a change is applied, the old dependencies still decide the order of deletes.
            if is_settled {
                object.dependencies = dependencies.clone();
            } else if !self.options.skip_refresh && importing.is_none() && object.dependencies != *dependencies {
                let merged: BTreeSet<_> = object.dependencies.iter().chain(&**dependencies).cloned().collect();
                object.dependencies = merged.into_iter().collect();
            }
            self.state.borrow_mut().put(&site.address, None, client.provider_address(), object);
        };
        site.preconditions()?;
        let value = if self.options.goal == Goal::RefreshOnly {
            keep(false);
            Some(prior.value).filter(|value| !value.is_null())
        } else {
            let mut change = self.choose(site, &client, &prior, object.as_ref(), shared.creates_first).await?;
            // As in OpenTofu, only a refresh quietly adds the schema's marks to an object that was stored without them.
            let lacks_marks =
                unrefreshed_marks.zip(object.as_ref()).is_some_and(|(had, now)| had < now.sensitive.len());
            if lacks_marks && change.action == Action::NoOp {
                change.action = Action::Update;
            }
            change = Box::pin(self.couple(site, &client, &prior, change)).await?;
            change.importing = importing.map(|import| import.id.clone());
            keep(change.action == Action::NoOp);
            let after = change.after.value();
            self.record(Some(site.id), change)?;
            Some(after)
        };
        let absent = || match (&site.resource.repetition, site.schema.block.ty().clone()) {
            (Repetition::Enabled(_), ty) => Value::null(ty),
            (_, ty) => Value::unknown(ty, Default::default()),
        };
        site.postconditions(&value.clone().unwrap_or_else(absent))?;
        Ok(value)
    }

    async fn data(&self, site: &Site<'_>, must_wait: bool) -> Result<Option<Value>, Diagnostics> {
        site.preconditions()?;
        let (config, client) = (site.config()?, site.client()?);
        self.state.borrow_mut().take(&site.address, None);
        if !must_wait {
            self.doubts.follow_read(&site.address, &config);
        }
        let is_nested = site.resource.check.is_some();
        let (value, reason) = match (config.is_wholly_known(), must_wait) {
            (false, _) => (client.placeholder(&config), Some(Reason::ConfigUnknown)),
            (_, true) => (client.placeholder(&config), Some(Reason::DependencyPending)),
            _ => match client.read_data(&config).await {
                Ok(value) if is_nested => (value, Some(Reason::CheckNested)),
                Ok(value) if !value.is_wholly_known() => {
                    self.deferrals.has_deferred_input.update(|has| has || is_partly_deferred(&value));
                    (value, Some(Reason::DependencyPending))
                }
                Ok(value) => (value, None),
                Err(errors) if is_nested => {
                    site.fail_own_check(errors);
                    (client.placeholder(&config), Some(Reason::CheckNested))
                }
                Err(errors) => return Err(errors),
            },
        };
        if value.is_wholly_known() && matches!(reason, None | Some(Reason::CheckNested)) {
            let object = client.encode(&value.clone().into(), Object::default())?;
            self.state.borrow_mut().put(&site.address, None, client.provider_address(), object);
        }
        if reason.is_some() && self.options.goal != Goal::RefreshOnly {
            let change = self.change(&client, Action::Read, &client.nothing().value, &value)?;
            self.record(Some(site.id), Change { reason, ..change })?;
        }
        site.postconditions(&value)?;
        Ok(Some(value))
    }

    /// The errors and warnings that need every instance to be known.
    pub fn check_against_declared(&self) -> Diagnostics {
        let declared = self.declared.borrow();
        let missed = self
            .options
            .replace
            .iter()
            .filter(|address| !declared.contains(address) && self.walk.expansion_awaited(address).is_none());
        let mut report: Diagnostics = (missed.map(|address| {
            Diagnostic::warning("Nothing to replace")
                .detail(format!("`-replace={address}` matches no instance."))
                .help("For a resource with `count` or `for_each`, give the instance's key too.")
        }))
        .collect();
        if self.moves.has_statements() && !self.selection.is_partial() && self.options.goal != Goal::Destroy {
            let instances: Vec<_> = declared.iter().cloned().collect();
            report.extend(self.moves.validate(self.walk.graph.config, &self.walk.module_instances(), &instances));
        }
        report
    }

    pub fn finish(self, plan: &mut Plan) {
        if self.starts_from_refresh() {
            self.drift.take();
        }
        plan.changes = self.changes.into_inner().into_values().collect();
        plan.drift = self.drift.into_inner();
        plan.drift.sort_by(|a, b| a.address.cmp(&b.address));
        plan.prior_state = self.state.into_inner();
        // OpenTofu reports no drift for a provider that neither the configuration nor the state needs any more.
        let stored: BTreeSet<_> = plan.prior_state.instances.values().map(|found| &found.provider.source).collect();
        let required = &self.walk.graph.config.required_providers;
        let is_needed =
            |source: &ProviderSource| source.is_builtin() || required.contains_key(source) || stored.contains(source);
        plan.drift.retain(|change| is_needed(&change.provider.source));
    }
}

fn prevented(resource: &Resource, change: &Change) -> Diagnostic {
    let fate = if change.action.is_replace() { "replace" } else { "destroy" };
    Diagnostic::error("Protected from being destroyed")
        .at(&resource.span)
        .detail(format!("This plan would {fate} {}, which has `prevent_destroy = true`.", change.address))
        .help("If you mean it, remove `prevent_destroy` first.")
}
