//! Why an attribute of an instance is unknown, changes or is hidden.

use yuba_engine::stack::Receiver;
use yuba_engine::{Action, AttributeSchema, Change, InstanceAddr, Mode, Note};
use yuba_value::{CauseKind, Path, PathStep, Str, Value};

use super::reads::{Site, calls, distinct, expressions, narrow};
use super::tracer::{Motion, Standing, Topic, Tracer, Unit};
use super::{Reason, left_to_provider};
use crate::view::Place;
use crate::view::literal::inline;

const LONGEST_QUOTE: usize = 48;

/// One part of a value, before and after. The way down stops at an unknown, and at a mark on either side.
pub(super) struct Sides<'v> {
    before: Option<&'v Value>,
    pub after: Option<&'v Value>,
}

impl<'v> Sides<'v> {
    pub fn at(before: &'v Value, after: &'v Value, path: &Path) -> Sides<'v> {
        let mut sides = Sides { before: Some(before), after: Some(after) };
        for step in path.steps() {
            if sides.both().any(|side| !side.is_known() || side.marks().hides_content()) {
                break;
            }
            let [before, after] = [sides.before, sides.after].map(|side| side?.child(step).filter(|it| !it.is_null()));
            sides = Sides { before, after };
        }
        sides
    }

    fn both(&self) -> impl Iterator<Item = &'v Value> {
        self.before.into_iter().chain(self.after)
    }

    pub fn motion(&self) -> Motion {
        match self.after {
            Some(after) if !after.is_wholly_known() => Motion::Unknown,
            _ if self.before == self.after => Motion::Steady,
            _ if self.before.map(Value::unmark_deep) == self.after.map(Value::unmark_deep) => Motion::Steady,
            _ => Motion::Changed,
        }
    }

    fn is_hidden(&self) -> bool {
        self.both().any(|side| side.deep_marks().hides_content())
    }

    /// ` from "a" to "b"`, if both are short, plain and not hidden.
    fn quoted(&self) -> String {
        let quote = |side: Option<&Value>| {
            let side = side.filter(|side| side.children().next().is_none() && !self.is_hidden())?;
            Some(inline(side)).filter(|text| text.len() <= LONGEST_QUOTE && !text.contains('`'))
        };
        quote(self.before).zip(quote(self.after)).map(|(a, b)| format!(" from `{a}` to `{b}`")).unwrap_or_default()
    }
}

pub(super) fn name_of(step: &PathStep) -> Option<&Str> {
    match step {
        PathStep::Attribute(name) | PathStep::Key(name) => Some(name),
        PathStep::Index(_) => None,
    }
}

pub(super) fn is_hidden(change: &Change, path: &Path) -> bool {
    Sides::at(&change.before, &change.after, path).is_hidden()
        || change.write_only.iter().any(|sent| sent.starts_with(path))
}

impl Unit<'_> {
    pub fn standing(&self, address: &InstanceAddr, path: &Path) -> Standing {
        let sources = [address.to_string()].into();
        let Some((change, why)) = self.changes.get(address) else {
            let is_hidden =
                address.resource.mode == Mode::Ephemeral || self.schema(address, path).is_some_and(|it| it.sensitive);
            return Standing { motion: Motion::Unrecorded, is_hidden, sources };
        };
        let sides = Sides::at(&change.before, &change.after, path);
        let is_hidden = is_hidden(change, path);
        Standing { motion: if why.is_some() { Motion::Unknown } else { sides.motion() }, is_hidden, sources }
    }

    fn schema(&self, address: &InstanceAddr, path: &Path) -> Option<&AttributeSchema> {
        let module = &self.config.module(&address.module)?.module;
        let source = module.provider_source(&module.resources.get(&address.resource)?.provider.name.local);
        self.plan.schemas.resource(&source, &address.resource)?.block.attributes.get(name_of(path.steps().first()?)?)
    }
}

impl Tracer<'_> {
    pub fn explain_attribute(&mut self, id: usize, unit: usize, address: &InstanceAddr, path: &Path) {
        let own = &self.units[unit];
        let Some((first, rest)) = path.steps().split_first() else { return };
        let block = own.config.resource(&address.module, &address.resource);
        let argument = name_of(first).map_or("", Str::as_str);
        let exprs = block.map(|block| expressions(&block.body, Some(argument))).unwrap_or_default();
        let rest = if block.is_some_and(|block| block.body.attribute(argument).is_some()) { rest } else { &[] };
        let site = Site { unit, module: &address.module, each: block.map(|block| (&block.repetition, &address.key)) };
        let reads = distinct(exprs.iter().flat_map(|expr| self.reads(site, expr, rest)).collect());
        let written = exprs.first().zip(exprs.last()).map(|(a, b)| narrow(a, rest).0.span.to(&narrow(b, rest).0.span));
        self.facts[id].place = written.as_ref().or(block.map(|block| &block.span)).map(Place::of);
        if self.take_outputs(id, unit, address, path) {
            return;
        }
        self.facts[id].fate = self.fate(id, unit, address, path, &reads, !exprs.is_empty());
        if self.standings[id].is_hidden {
            let hidden = self.having(&reads, |read| read.is_hidden);
            let sent = own.changes.get(address).map_or(&[][..], |(change, _)| &change.write_only);
            let why = if sent.iter().any(|sent| sent.starts_with(path)) {
                "is write-only: the provider gets it, and nothing stores it".into()
            } else if address.resource.mode == Mode::Ephemeral {
                "belongs to an ephemeral resource, so it reaches no plan and no statefile".into()
            } else if own.schema(address, path).is_some_and(|schema| schema.sensitive) {
                "is hidden, because the provider's schema marks it as sensitive".into()
            } else if !hidden.is_empty() {
                format!("is hidden, because it is made from {}", self.names(&hidden))
            } else if exprs.iter().any(|expr| calls(expr, "sensitive")) {
                "is hidden by a call of `sensitive`".into()
            } else {
                "is hidden, because the state or the provider marks all or part of it as sensitive".into()
            };
            self.facts[id].secrecy = Some(Reason::new(format!("`{}` {why}.", self.facts[id].name), hidden));
        }
        self.facts[id].reads = reads;
    }

    /// The `outputs` of a `terraform_remote_state` stand as those of the unit that it reads. Answers whether it is one.
    pub fn take_outputs(&mut self, id: usize, unit: usize, address: &InstanceAddr, path: &Path) -> bool {
        let name = |index: usize| path.steps().get(index).and_then(name_of);
        if name(0).is_none_or(|name| name != "outputs") {
            return false;
        }
        let outputs = self.upstream(unit, &Receiver::RemoteState(address.block()), name(1));
        let is_remote = !outputs.is_empty();
        if is_remote {
            self.inherit(id, outputs, "takes");
            self.cross_statefiles(id);
            self.standings[id].sources.clear();
        }
        is_remote
    }

    fn fate(
        &mut self,
        id: usize,
        unit: usize,
        address: &InstanceAddr,
        path: &Path,
        reads: &[usize],
        is_written: bool,
    ) -> Reason {
        let (own, name) = (&self.units[unit], self.facts[id].name.clone());
        let holder = vec![self.fact(unit, Topic::Instance(address.clone()))];
        let Some(&(change, why)) = own.changes.get(address) else {
            return Reason::new(format!("`{name}` is what `{address}` answers."), holder);
        };
        let sides = Sides::at(&change.before, &change.after, path);
        let drift = own.drift.get(address).filter(|drift| drift.action == Action::Update);
        let drift = drift.map(|drift| Sides::at(&drift.before, &drift.after, path));
        let drift = drift.filter(|drift| drift.motion() == Motion::Changed);
        let origin = sides.after.map(Value::origin).unwrap_or_default();
        // An origin knows what was evaluated: it rules out an arm that was not taken, or an instance not picked.
        let is_origin = |source: &String| {
            origin.causes().iter().any(|cause| matches!(&cause.kind, CauseKind::Instance(it) if it.as_str() == source))
        };
        let unknown = self.having(reads, |read| read.motion == Motion::Unknown);
        let confirmed = self.having(&unknown, |read| read.sources.is_empty() || read.sources.iter().any(is_origin));
        let unknown = if confirmed.is_empty() { unknown } else { confirmed };
        let coupled = change.notes.iter().find_map(|note| match note {
            Note::Coupled { within, asked, actual } if *path == within.join(PathStep::Attribute(actual.clone())) => {
                Some(within.join(PathStep::Attribute(asked.clone())))
            }
            _ => None,
        });
        let (movers, quoted) = (self.movers(reads), sides.quoted());
        let is_sure = movers.iter().any(|&mover| self.standings[mover].motion >= Motion::Changed);
        let (text, causes) = match (sides.motion(), drift, coupled) {
            (Motion::Unknown, ..) if !unknown.is_empty() => {
                (format!("is unknown, because it is made from {}", self.names(&unknown)), unknown)
            }
            _ if why.is_some() && !is_written => ("waits for its deferred instance".into(), holder),
            (Motion::Unknown, _, Some(asked)) if change.action == Action::Update => {
                let asked = vec![self.fact(unit, Topic::Attribute(address.clone(), asked))];
                (format!("is unknown, because it reports what comes of {}", self.names(&asked)), asked)
            }
            (Motion::Unknown, ..) => return Reason::new(left_to_provider(&name), holder),
            (Motion::Steady, Some(drift), _) => {
                (format!("was changed outside{}, and stays so", drift.quoted()), vec![])
            }
            (Motion::Steady, ..) => ("does not change".into(), vec![]),
            _ if change.after.is_null() => ("goes with its object".into(), holder),
            _ if change.before.is_null() && movers.is_empty() => ("is set for a new object".into(), holder),
            _ if change.before.is_null() => (format!("is made from {}", self.names(&movers)), movers),
            (_, Some(drift), _) if !is_sure => {
                (format!("was changed outside{}, and the plan overwrites that", drift.quoted()), vec![])
            }
            _ if is_sure => (format!("changes{quoted}, because it is made from {}", self.names(&movers)), movers),
            _ if !movers.is_empty() => {
                (format!("changes{quoted}, after an edit here or a new value of {}", self.names(&movers)), movers)
            }
            _ if is_written => (format!("changes{quoted}, because it was edited"), vec![]),
            _ => (format!("changes{quoted}: the configuration does not set it, so the provider does"), vec![]),
        };
        Reason::new(format!("`{name}` {text}."), causes)
    }
}
