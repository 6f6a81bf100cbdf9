//! Follows the facts from one of them, towards its causes or its effects.

use std::collections::{BTreeSet, HashSet};

use super::{Causes, Fact, Reason, left_to_provider, listed};
use crate::view::Place;

const MOST_HOPS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Causes,
    Effects,
}

/// A tree, in reading order. What two branches share is told once.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chain {
    pub hops: Vec<Hop>,
    /// Whether there were more hops than anyone would read.
    pub is_cut: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hop {
    /// The index of the hop that this one follows from.
    pub parent: Option<usize>,
    /// How many forks lie above it.
    pub indent: usize,
    pub unit: String,
    pub name: String,
    /// One sentence, with code between backticks.
    pub text: String,
    pub place: Option<Place>,
    /// The address of its node in the graph. Locals and what passes through a module call have none.
    pub node: Option<String>,
    pub is_root_cause: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Unanswered {
    pub detail: String,
    pub help: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Thread {
    Fate,
    Secrecy,
}

/// `UNIT:NAME` or `NAME`. A colon in a key is no separator.
pub fn split_unit(question: &str) -> (Option<&str>, &str) {
    let parts = question.split_once(':').filter(|(unit, _)| !unit.contains("[\""));
    parts.map_or((None, question), |(unit, name)| (Some(unit), name))
}

/// What follows `whole` in `name`, if that is a part of it.
fn within<'n>(name: &'n str, whole: &str) -> Option<&'n str> {
    name.strip_prefix(whole).filter(|rest| rest.starts_with(['.', '[']))
}

impl Causes {
    /// `question` is `[UNIT:]ADDRESS[.ATTR]`.
    pub fn ask(&self, question: &str, direction: Direction) -> Result<Chain, Unanswered> {
        let (unit, name) = split_unit(question.trim());
        let (mut starts, opening) = self.find(unit, name)?;
        let units: BTreeSet<_> = starts.iter().map(|&id| self.facts[id].unit.as_str()).collect();
        if let (Some(first), 2..) = (units.first(), units.len()) {
            let detail = format!("`{name}` is in the units {}.", listed(units.iter().copied()));
            return Err(Unanswered { detail, help: format!("Name one, as in `{first}:{name}`.") });
        }
        let mut chain = Chain { hops: Vec::from_iter(opening), is_cut: false };
        if direction == Direction::Causes {
            let is_settled = chain.hops.first().is_some_and(|hop| hop.is_root_cause);
            let threads = starts.iter().filter(|_| !is_settled).flat_map(|&id| {
                let fact = &self.facts[id];
                // An instance's hidden attributes are asked about one by one.
                let secrecy = fact.secrecy.as_ref().filter(|_| !fact.is_instance);
                let fate = (secrecy.is_none() || !fact.is_steady).then_some((id, Thread::Fate));
                fate.into_iter().chain(secrecy.map(|_| (id, Thread::Secrecy)))
            });
            self.walk(&mut chain, threads.collect(), direction, &|id, thread| self.reason(id, thread).causes.clone());
        } else if chain.hops.is_empty() {
            let effects = self.effects();
            let is_part = |fact: &Fact| units.contains(fact.unit.as_str()) && within(&fact.name, name).is_some();
            let parts = (0..self.facts.len()).filter(|&id| is_part(&self.facts[id]) && !effects[id].is_empty());
            starts.extend(parts);
            let starts = starts.into_iter().map(|id| (id, Thread::Fate)).collect();
            self.walk(&mut chain, starts, direction, &|id, _| effects[id].clone());
        }
        Ok(chain)
    }

    fn reason(&self, id: usize, thread: Thread) -> &Reason {
        let fact = &self.facts[id];
        fact.secrecy.as_ref().filter(|_| thread == Thread::Secrecy).unwrap_or(&fact.fate)
    }

    fn effects(&self) -> Vec<Vec<usize>> {
        let mut effects = vec![Vec::new(); self.facts.len()];
        for (id, fact) in self.facts.iter().enumerate() {
            let sources: BTreeSet<_> = fact.reads.iter().chain(&fact.fate.causes).collect();
            sources.into_iter().for_each(|&source| effects[source].push(id));
        }
        effects
    }

    fn walk(
        &self,
        chain: &mut Chain,
        starts: Vec<(usize, Thread)>,
        direction: Direction,
        next: &dyn Fn(usize, Thread) -> Vec<usize>,
    ) {
        let (opening, mut seen) = (chain.hops.len().checked_sub(1), HashSet::new());
        let mut pending: Vec<_> = starts.into_iter().rev().map(|(id, thread)| (id, thread, opening, 0)).collect();
        while let Some((id, thread, parent, indent)) = pending.pop() {
            if !seen.insert((id, thread)) {
                continue;
            }
            if chain.hops.len() == MOST_HOPS {
                chain.is_cut = true;
                return;
            }
            let (fact, mut following) = (&self.facts[id], next(id, thread));
            let text = match parent.map(|parent| &chain.hops[parent].name) {
                Some(source) if direction == Direction::Effects && fact.is_steady => {
                    format!("`{}` depends on `{source}`.", fact.name)
                }
                _ => self.reason(id, thread).text.clone(),
            };
            let is_root_cause = direction == Direction::Causes && following.is_empty() && parent.is_some();
            following.retain(|&id| !seen.contains(&(id, thread)));
            let (here, deeper) = (Some(chain.hops.len()), indent + usize::from(following.len() > 1));
            pending.extend(following.into_iter().rev().map(|id| (id, thread, here, deeper)));
            chain.hops.push(Hop { parent, indent, text, is_root_cause, ..Hop::about(fact) });
        }
    }

    /// The facts that `name` stands for, and a hop to put first for an attribute that has no fact.
    fn find(&self, unit: Option<&str>, name: &str) -> Result<(Vec<usize>, Option<Hop>), Unanswered> {
        let facts = || self.facts.iter().enumerate().filter(|(_, fact)| unit.is_none_or(|unit| fact.unit == unit));
        let all = |test: &dyn Fn(&Fact) -> bool| Vec::from_iter(facts().filter(|(_, it)| test(it)).map(|(id, _)| id));
        let mut found = all(&|fact| fact.name == name);
        if found.is_empty() {
            found = all(&|fact| fact.node.as_deref() == Some(name) && fact.is_instance);
        }
        let holder = facts().filter(|(_, it)| within(name, &it.name).is_some()).max_by_key(|(_, it)| it.name.len());
        let Some((_, holder)) = holder.filter(|_| found.is_empty()) else {
            return if found.is_empty() { Err(self.not_found(unit, name)) } else { Ok((found, None)) };
        };
        let holders = all(&|fact| fact.name == holder.name);
        if !holder.is_instance {
            return Ok((holders, None));
        }
        let attribute = name[holder.name.len()..].split(['.', '[']).nth(1).unwrap_or_default().to_owned();
        let (text, is_root_cause) = if holder.decided.contains(&attribute) {
            (left_to_provider(name), false)
        } else if holder.settled.contains(&attribute) {
            (format!("`{name}` is known, and is made from no other value."), true)
        } else {
            return Err(self.not_found(unit, name));
        };
        Ok((holders, Some(Hop { name: name.into(), text, is_root_cause, ..Hop::about(holder) })))
    }

    fn not_found(&self, unit: Option<&str>, name: &str) -> Unanswered {
        let units: BTreeSet<_> = self.facts.iter().map(|fact| fact.unit.as_str()).collect();
        if let Some(unit) = unit.filter(|unit| !units.contains(unit)) {
            let help = format!("Its units are {}.", listed(units));
            return Unanswered { detail: format!("This plan has nothing in a unit `{unit}`."), help };
        }
        let names = self.facts.iter().filter(|fact| unit.is_none_or(|unit| fact.unit == unit)).flat_map(|fact| {
            let attributes = fact.decided.iter().chain(&fact.settled).map(|it| format!("{}.{it}", fact.name));
            attributes.chain([fact.name.clone()])
        });
        let help = match (yuba_lang::closest(name, names), self.facts.iter().find(|fact| fact.name == name)) {
            (_, Some(fact)) => format!("Did you mean `{}:{name}`?", fact.unit),
            (Some(meant), _) => format!("Did you mean `{meant}`?"),
            _ => "Name a resource, an attribute that is set, `var.NAME`, `local.NAME` or `output.NAME`.".into(),
        };
        Unanswered { detail: format!("This plan says nothing of `{name}`."), help }
    }
}

impl Hop {
    fn about(fact: &Fact) -> Hop {
        let Fact { unit, name, place, node, .. } = fact;
        let (unit, name, place, node) = (unit.clone(), name.clone(), place.clone(), node.clone());
        Hop { parent: None, indent: 0, unit, name, text: String::new(), place, node, is_root_cause: false }
    }
}
