//! Why an instance is created, updated, replaced, destroyed, read or deferred.

use yuba_engine::stack::Receiver;
use yuba_engine::{Action, Change, DeferralReason, Goal, InstanceAddr, ModuleAddr, Reason as Planned, Why};
use yuba_lang::syntax::Expr;
use yuba_value::{Path, Str};

use super::attribute::{Sides, is_hidden, name_of};
use super::reads::{Site, distinct, expressions};
use super::tracer::{Motion, Topic, Tracer};
use super::{Reason, listed};
use crate::reference::references;
use crate::view::{Place, deferred, wording};

impl Tracer<'_> {
    pub fn explain_instance(&mut self, id: usize, unit: usize, address: &InstanceAddr) {
        let own = &self.units[unit];
        let block = own.config.resource(&address.module, &address.resource);
        self.facts[id].is_instance = true;
        self.facts[id].place = block.map(|block| Place::of(&block.span));
        let site = Site { unit, module: &address.module, each: block.map(|block| (&block.repetition, &address.key)) };
        let Some(&(change, why)) = own.changes.get(address) else {
            let mut reads = self.all_reads(site, block.iter().flat_map(|block| expressions(&block.body, None)));
            reads.extend(self.upstream(unit, &Receiver::RemoteState(address.block()), None));
            let text = format!("`{address}` has no change of its own in this plan.");
            (self.facts[id].fate, self.facts[id].reads) = (Reason::new(text, self.movers(&reads)), reads);
            return self.hide_with_parts(id, Vec::new());
        };
        let (attributes, repeaters) = (self.attributes(id, unit, change), self.repeaters(unit, address));
        let moving = self.having(&attributes, |attribute| attribute.motion >= Motion::Changed);
        let forcing = change.replace_paths.iter().filter_map(|path| path.steps().first().and_then(name_of));
        let forcing: Vec<&Str> = Vec::from_iter(forcing.collect::<std::collections::BTreeSet<_>>());
        let attribute = |name: &&Str| Topic::Attribute(address.clone(), Path::attribute((*name).clone()));
        let forced: Vec<_> = forcing.iter().map(|name| self.fact(unit, attribute(name))).collect();
        let headline = wording::headline(change);
        let remark = wording::remarks(change).into_iter().map(|remark| format!(", {remark}")).collect::<String>();
        let was_deleted = own.drift.get(address).is_some_and(|drift| drift.action == Action::Delete);
        let drifted = own.drift.get(address).into_iter().flat_map(|drift| {
            let names = drift.after.entries().unwrap_or_default().iter().map(|(name, _)| name);
            names.filter(|name| drift.before.get(name) != drift.after.get(name))
        });
        let drifted: Vec<_> = drifted.map(|name| self.fact(unit, attribute(&name))).collect();
        let (text, causes) = match (why, change.action, change.reason) {
            (Some(why), ..) => {
                let causes = match why.reason {
                    DeferralReason::InstanceCountUnknown => self.having(&repeaters, |it| it.motion == Motion::Unknown),
                    DeferralReason::ResourceConfigUnknown => forced,
                    _ => Vec::new(),
                };
                let causes = if causes.is_empty() { self.awaited(unit, why) } else { causes };
                (format!("is deferred: {}", deferred::explain(why)), causes)
            }
            (_, Action::Create, _) if was_deleted => ("will be created again: it was deleted outside".into(), vec![]),
            (_, Action::Create, _) => (format!("{headline}, because the state has no such object yet"), vec![]),
            (_, Action::Delete, _) if own.plan.options.goal == Goal::Destroy => {
                (format!("{headline}, because this plan destroys everything"), vec![])
            }
            (_, Action::Update, _) if !moving.is_empty() => {
                (format!("{headline}, to change {}", self.names(&moving)), moving)
            }
            (_, Action::NoOp, _) if !drifted.is_empty() => (format!("{headline}, but was changed outside"), drifted),
            (_, _, Some(Planned::Triggered)) => {
                let triggers = block.iter().flat_map(|block| &block.lifecycle.replace_triggered_by);
                let triggers = self.all_reads(site, triggers);
                (format!("{headline}{remark}"), self.movers(&triggers))
            }
            (_, _, Some(Planned::CannotUpdate)) if !forced.is_empty() => {
                let names = listed(forcing.iter().map(|name| name.as_str()));
                (format!("{headline}, because {names} cannot be changed in place"), forced)
            }
            (_, _, Some(Planned::ConfigUnknown)) => {
                (format!("{headline}{remark}"), self.having(&attributes, |it| it.motion == Motion::Unknown))
            }
            (_, _, Some(Planned::DependencyPending)) => {
                let named = block.iter().flat_map(|it| it.depends_on.iter().chain(expressions(&it.body, None)));
                let named = self.all_reads(site, named);
                (format!("{headline}{remark}"), self.movers(&named))
            }
            (_, _, Some(Planned::CountIndex | Planned::EachKey | Planned::Disabled | Planned::NoModule)) => {
                (format!("{headline}{remark}"), self.movers(&repeaters))
            }
            _ => (format!("{headline}{remark}"), vec![]),
        };
        self.facts[id].fate = Reason::new(format!("`{address}` {text}."), causes);
        self.facts[id].is_steady = change.action == Action::NoOp && why.is_none();
        self.hide_with_parts(id, self.having(&attributes, |attribute| attribute.is_hidden));
        self.facts[id].reads = repeaters;
    }

    fn hide_with_parts(&mut self, id: usize, hidden: Vec<usize>) {
        if !hidden.is_empty() {
            let text = format!("`{}` holds the hidden {}.", self.facts[id].name, self.names(&hidden));
            self.facts[id].secrecy = Some(Reason::new(text, hidden));
        } else if self.standings[id].is_hidden {
            self.hide(id, "is ephemeral, or has parts that the provider marks as sensitive");
        }
    }

    /// Gives a fact to each attribute of which there is something to say, and answers those that the provider
    /// does not simply fill in.
    fn attributes(&mut self, id: usize, unit: usize, change: &Change) -> Vec<usize> {
        let (own, address, mut found) = (&self.units[unit], &change.address, Vec::new());
        let block = own.config.resource(&address.module, &address.resource);
        for (name, _) in change.after.entries().or(change.before.entries()).unwrap_or_default() {
            let path = Path::attribute(name.clone());
            let exprs = block.map(|block| expressions(&block.body, Some(name))).unwrap_or_default();
            let sides = Sides::at(&change.before, &change.after, &path);
            let (motion, is_hidden) = (sides.motion(), is_hidden(change, &path));
            let is_edit = motion == Motion::Changed && !change.before.is_null() && !change.after.is_null();
            let is_fed = exprs.iter().any(|expr| motion == Motion::Unknown || !references(expr).is_empty());
            let is_noted = !change.notes.is_empty() || own.drift.contains_key(address);
            if is_hidden || is_edit || is_fed || is_noted {
                let fact = self.fact(unit, Topic::Attribute(address.clone(), path));
                found.extend((is_hidden || is_edit || is_fed).then_some(fact));
            } else if motion == Motion::Unknown {
                self.facts[id].decided.push(name.to_string());
            } else if sides.after.is_some() || motion == Motion::Changed {
                self.facts[id].settled.push(name.to_string());
            }
        }
        found
    }

    fn all_reads<'e>(&mut self, site: Site, exprs: impl Iterator<Item = &'e Expr>) -> Vec<usize> {
        distinct(exprs.flat_map(|expr| self.reads(site, expr, &[])).collect())
    }

    /// What the `count`, `for_each` or `enabled` of the block, and of each module around it, is made from.
    fn repeaters(&mut self, unit: usize, address: &InstanceAddr) -> Vec<usize> {
        let (config, mut found) = (self.units[unit].config, Vec::new());
        let mut repetition = config.resource(&address.module, &address.resource).map(|block| &block.repetition);
        for depth in (0..=address.module.steps().len()).rev() {
            let module = &ModuleAddr::default().join(&address.module.steps()[..depth]);
            let expr = repetition.and_then(|repetition| repetition.expr());
            found.extend(self.all_reads(Site { unit, module, each: None }, expr.into_iter()));
            repetition = config.call_at(module).map(|call| &call.repetition);
        }
        distinct(found)
    }

    /// The facts that a deferral names: inputs, instances, or attributes of those.
    fn awaited(&mut self, unit: usize, why: &Why) -> Vec<usize> {
        let own = &self.units[unit];
        let topic = |name: &Str| {
            if let Some(input) = name.strip_prefix("var.") {
                let input = input.split(['.', '[']).next()?;
                return Some(Topic::Variable(ModuleAddr::default(), input.into(), Path::default()));
            }
            let mut ends = name.match_indices(['.', '[']).map(|(end, _)| end).chain([name.len()]);
            ends.find_map(|end| {
                let address = name[..end].parse().ok().filter(|address| own.changes.contains_key(address))?;
                Some(match name[end..].split(['.', '[']).nth(1) {
                    Some(attribute) => Topic::Attribute(address, Path::attribute(attribute)),
                    None => Topic::Instance(address),
                })
            })
            .or_else(|| {
                let mut deferred = own.plan.deferred.iter().map(|deferred| &deferred.change.address);
                deferred.find(|address| name.starts_with(&address.to_string())).cloned().map(Topic::Instance)
            })
        };
        let topics: Vec<_> = why.awaited.iter().filter_map(topic).collect();
        distinct(topics.into_iter().map(|topic| self.fact(unit, topic)).collect())
    }
}
