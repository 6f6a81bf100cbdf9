//! Plans, as far as it can be known, for what an unknown defers. See `deferral` for what follows from that.

use yuba_lang::Diagnostics;
use yuba_value::{Cause, CauseKind, Origin, Str, Value};

use super::planner::Planner;
use crate::config::Ignored;
use crate::graph::NodeId;
use crate::walk::{Awaited, Client, Site};
use crate::{Action, Change, DeferralReason, Goal, InstanceAddr, Mode, Proposal, Why};

/// Bounds the search for the inputs behind an unknown, and the length of an explanation.
const MOST_HOPS: usize = 256;
const MOST_NAMED: usize = 3;

impl Planner<'_> {
    /// Why this instance can only be sketched, if that is so.
    pub fn obstacle(&self, site: &Site) -> Option<(DeferralReason, Awaited)> {
        let expansion = site.address.is_placeholder().then(|| self.walk.expansion_awaited(&site.address)).flatten();
        match expansion {
            Some(awaited) => Some((DeferralReason::InstanceCountUnknown, awaited)),
            None => site.provider_awaited().map(|awaited| (DeferralReason::ProviderConfigUnknown, awaited)),
        }
    }

    /// Nothing is refreshed, read or opened, and a provider that is not configured only validates.
    pub async fn sketch(
        &self,
        site: &Site<'_>,
        (reason, awaited): (DeferralReason, Awaited),
    ) -> Result<Option<Value>, Diagnostics> {
        site.preconditions()?;
        let (config, client) = (site.config()?, site.client()?);
        client.validate(&config).await?;
        let (mode, nothing) = (site.address.resource.mode, client.nothing());
        let value = match mode {
            Mode::Managed if client.awaited().is_none() => {
                client.plan(&nothing, &config, &Ignored::default()).await?.object.value
            }
            _ => client.placeholder(&config),
        };
        let before = self.as_stored(&client);
        let (action, before, after) = match mode {
            Mode::Ephemeral => (Action::Read, &nothing.value, &nothing.value),
            Mode::Data => (Action::Read, &nothing.value, &value),
            Mode::Managed if self.options.goal == Goal::RefreshOnly => (Action::NoOp, &before, &before),
            Mode::Managed if before.is_null() => (Action::Create, &before, &value),
            Mode::Managed => (Action::Update, &before, &value),
        };
        self.deferrals.defer(Some(site.id), (&site.address, None), self.why(reason, &awaited));
        self.record(Some(site.id), self.change(&client, action, before, after)?)?;
        site.postconditions(&value)?;
        Ok(Some(value.with_origins(&mut |_, _| awaited.passed_on())))
    }

    /// Leaves a stored object exactly as it is. `action` is what a later plan is expected to do with it.
    pub fn leave_stored(
        &self,
        client: &Client,
        action: Action,
        (reason, awaited): (DeferralReason, &Awaited),
    ) -> Result<(), Diagnostics> {
        let (before, id) = (self.as_stored(client), self.walk.graph.of_block(&client.address.block()));
        let after = if action == Action::NoOp { before.clone() } else { client.nothing().value };
        self.deferrals.defer(id, (client.address, client.deposed), self.why(reason, awaited));
        self.record(id, self.change(client, action, &before, &after)?)
    }

    /// Null when there is no object, or only its provider could read it.
    fn as_stored(&self, client: &Client) -> Value {
        let state = self.state.borrow();
        let value = state.object(client.address, client.deposed).and_then(|object| object.value(&client.schema).ok());
        value.map_or_else(|| client.nothing().value, |value| client.schema.block.mark_sensitive(&value))
    }

    /// Defers an instance that takes another unit's deferred output, which no apply of this plan can bind.
    pub fn defer_if_starved(&self, site: &Site) -> Result<(), Diagnostics> {
        let origin = self.deferred_inputs(&site.config()?);
        if !origin.causes().is_empty() {
            let awaited = Awaited { origin, proposal: Proposal::UnknownInputs };
            let why = self.why(DeferralReason::DeferredPrereq, &awaited);
            self.deferrals.defer(Some(site.id), (&site.address, None), why);
            if site.address.resource.mode == Mode::Ephemeral {
                let client = site.client()?;
                let nothing = client.nothing().value;
                self.record(Some(site.id), self.change(&client, Action::Read, &nothing, &nothing)?)?;
            }
        }
        Ok(())
    }

    /// The root outputs that pass on another unit's deferred output.
    pub fn starved_outputs(&self) -> Vec<NodeId> {
        let outputs = self.walk.outputs.borrow();
        let starved = outputs.iter().filter(|(_, value)| self.deferred_inputs(value).is_deferred());
        starved.filter_map(|(name, _)| self.walk.graph.output(0, name)).collect()
    }

    /// The deferred outputs of other units that `value` is derived from.
    pub fn deferred_inputs(&self, value: &Value) -> Origin {
        let starts = self.starts_of(&value.origin()).into_iter().map(Origin::new);
        starts.filter(Origin::is_deferred).fold(Origin::default(), |all, one| all.and(&one))
    }

    pub fn why(&self, reason: DeferralReason, awaited: &Awaited) -> Why {
        let starts = self.starts_of(&awaited.origin);
        let is_input = |cause: &&Cause| !matches!(cause.kind, CauseKind::Instance(_) | CauseKind::Function(_));
        let mut named = Vec::from_iter(starts.iter().filter(is_input));
        if named.is_empty() {
            named.extend(awaited.origin.causes());
        } else {
            self.deferrals.awaits_input.set(true);
        }
        let is_import = reason == DeferralReason::ResourceConfigUnknown;
        let names = named.iter().take(MOST_NAMED).map(|cause| Str::from(cause.to_string())).collect();
        Why { reason, awaited: names, is_held: false, is_import, proposal: awaited.proposal }
    }

    /// Follows the causes that come from outside, hop by hop, to where they enter the unit.
    fn starts_of(&self, origin: &Origin) -> Vec<Cause> {
        let outside = |origin: &Origin| Vec::from_iter(origin.causes().iter().filter(|it| it.from_outside).cloned());
        let (mut seen, mut starts, mut next) = (outside(origin), Vec::new(), 0);
        while let Some(cause) = seen.get(next).filter(|_| next < MOST_HOPS).cloned() {
            next += 1;
            let further = self.holder_of(&cause).map(|holder| {
                let own = holder.at(&cause.path).map(|part| outside(&part.origin())).unwrap_or_default();
                // What a provider decides is its own cause, and follows from all of its configuration.
                let found = if own.iter().all(|it| it.kind == cause.kind) { outside(&holder.origin()) } else { own };
                Vec::from_iter(found.into_iter().filter(|it| it.kind != cause.kind))
            });
            match further.filter(|further| !further.is_empty()) {
                Some(further) => seen.extend(Vec::from_iter(further.into_iter().filter(|it| !seen.contains(it)))),
                None => starts.push(cause),
            }
        }
        starts
    }

    fn holder_of(&self, cause: &Cause) -> Option<Value> {
        match &cause.kind {
            CauseKind::Input(name) => self.walk.given(name).cloned(),
            CauseKind::Instance(address) => {
                let address: InstanceAddr = address.parse().ok()?;
                self.changes.borrow().get(&(address, None)).map(|change: &Change| change.after.value())
            }
            _ => None,
        }
    }
}
