//! Learns how a provider plans one type, by asking it for plans.
//!
//! Many fields are changed in one question. Where the provider refuses, they are halved until it answers.

use std::collections::{BTreeMap, BTreeSet};

use yuba_engine::BlockSchema;
use yuba_engine::provider::Pair;
use yuba_sim::pack::{Facts, Move, Replaces};
use yuba_value::{Str, Value, json};

use super::bench::{Answer, Trial};
use super::form::{Filling, Form, around, filled, parts};
use super::overrides::Samples;
use super::rules;
use super::settings::REGION;

/// Raise this with any change to what probing learns: it discards what `-reuse` has kept.
pub const REVISION: u32 = 1;
const MOST_CALLS: usize = 200;
const MOST_HUGE_CALLS: usize = 4;
const MOST_LOSSES: usize = 10;

struct Prober<'a> {
    trial: &'a Trial<'a>,
    form: Form,
    facts: Facts,
    creates: BTreeMap<(Filling, usize), Option<Answer>>,
    /// For each field, the changes that were tried: their kind, the new value, and whether they replaced.
    seen: BTreeMap<String, Vec<(Move, Value, bool)>>,
    /// Blocks that were blamed although their number stayed the same.
    within: BTreeSet<String>,
}

#[derive(Clone, Copy)]
enum Question {
    /// What do these blocks hold when they are empty, and does adding them replace?
    Blocks,
    /// Does changing, setting or unsetting these arguments replace?
    Arguments,
}

pub async fn probe(trial: &Trial<'_>, samples: &Samples) -> Facts {
    let mut form = Form::new(&trial.schema.block, samples);
    let facts = if form.is_huge { Facts::default() } else { rules::learn(trial, &mut form).await };
    let (creates, seen, within) = Default::default();
    let mut prober = Prober { trial, form, facts, creates, seen, within };
    let is_creatable = prober.learn_defaults(&Filling::new()).await.is_some();
    prober.form.find_state(trial).await;
    let depths = prober.form.fields.values().map(|field| field.depth).max().unwrap_or_default();
    for depth in 0..=depths {
        let blocks = prober.form.fields.iter().filter(|(_, field)| field.depth == depth && field.sample.is_none());
        prober.explore(Question::Blocks, blocks.map(|(path, _)| path.clone()).collect()).await;
    }
    let arguments = prober.form.arguments();
    for group in compatible_groups(&arguments, &prober.facts.conflicts) {
        prober.explore(Question::Arguments, group).await;
    }
    let is_probed = arguments.is_empty() || !prober.seen.is_empty();
    prober.conclude();
    prober.learn_recomputed().await;
    let guess = !is_creatable || !is_probed || prober.form.is_huge || trial.losses.get() > 0;
    let pairs = Pair::all(&trial.schema.block, &BTreeMap::new()).iter().map(Pair::dotted).collect();
    Facts { guess, pairs, ..prober.facts }
}

impl Prober<'_> {
    fn is_spent(&self) -> bool {
        let most = if self.form.is_huge { MOST_HUGE_CALLS } else { MOST_CALLS };
        self.trial.calls.get() >= most || self.trial.losses.get() >= MOST_LOSSES
    }

    async fn explore(&mut self, question: Question, paths: Vec<String>) {
        let mut pending = vec![&paths[..]];
        while let Some(group) = pending.pop().filter(|group| !group.is_empty() && !self.is_spent()) {
            let answered = match question {
                Question::Blocks => self.try_blocks(group).await,
                Question::Arguments => self.try_arguments(group).await,
            };
            if answered.is_none() && group.len() > 1 {
                let (first, second) = group.split_at(group.len() / 2);
                pending.extend([second, first]);
            }
        }
    }

    async fn create(&mut self, filling: &Filling, rest: usize) -> Option<Answer> {
        let key = (filling.clone(), rest);
        if let Some(known) = self.creates.get(&key) {
            return known.clone();
        }
        let answer = self.trial.plan(None, &self.form.config(filling, rest)).await;
        self.facts.legacy |= answer.as_ref().is_some_and(|answer| answer.is_legacy);
        self.creates.insert(key, answer.clone());
        answer
    }

    /// The state that `from` leads to, and the plan that takes it to `to`.
    async fn update(&mut self, from: &Filling, to: &Filling) -> Option<(Value, Answer)> {
        let created = self.create(from, 0).await?;
        let prior = self.form.settled(&created.value);
        let answer = self.trial.plan(Some(&prior), &self.form.config(to, 0)).await?;
        Some((prior, answer))
    }

    async fn learn_defaults(&mut self, blocks: &Filling) -> Option<()> {
        let block = self.form.block.clone();
        let planned = parts(&block, &self.create(blocks, 0).await?.value);
        let config = parts(&block, &self.form.config(blocks, 0));
        let mut defaults = Vec::new();
        for (path, configured) in &config {
            let Some(value) = planned.get(path) else { continue };
            let attribute = attribute(&block, path);
            if attribute.is_none() && !value.is_known() && Move::is_zero(configured) {
                self.facts.computed_blocks.insert(path.clone());
            }
            // A region is the provider's own, which the simulation knows.
            let is_inherited = path == "region" && value.as_str().is_some_and(|text| text == REGION);
            let is_told = attribute.is_some_and(|attribute| attribute.computed || !value.is_null());
            if is_told && configured.is_null() && value.is_wholly_known() && !is_inherited {
                defaults.push((path, value));
            }
        }
        defaults.retain(|(path, _)| !self.facts.defaults.contains_key(*path));
        // What differs when the other arguments do is derived from them, and no default.
        let other = if defaults.is_empty() { None } else { self.create(blocks, 1).await };
        let other = other.map(|answer| parts(&block, &answer.value)).unwrap_or_default();
        for (path, value) in defaults.into_iter().filter(|(path, value)| other.get(*path).is_none_or(|it| it == *value))
        {
            let encoded = attribute(&block, path).and_then(|attribute| json::encode(value, &attribute.ty).ok());
            let default = encoded.and_then(|text| serde_json::from_str(&text).ok());
            self.facts.defaults.extend(default.map(|default| (path.clone(), default)));
        }
        Some(())
    }

    async fn try_blocks(&mut self, blocks: &[String]) -> Option<()> {
        let (with, without) = (filled(blocks, 0), around(blocks));
        self.learn_defaults(&with).await?;
        if self.form.config(&with, 0) != self.form.config(&without, 0) {
            self.observe(&without, &with).await?;
        }
        Some(())
    }

    async fn try_arguments(&mut self, arguments: &[String]) -> Option<()> {
        let (first, second, unset) = (filled(arguments, 0), filled(arguments, 1), around(arguments));
        self.observe(&first, &second).await?;
        self.observe(&second, &first).await;
        if self.form.config(&first, 0) != self.form.config(&unset, 0) {
            self.observe(&unset, &first).await;
            self.observe(&first, &unset).await;
        }
        Some(())
    }

    async fn observe(&mut self, from: &Filling, to: &Filling) -> Option<()> {
        let (prior, answer) = self.update(from, to).await?;
        let blamed = BTreeSet::from_iter(answer.replacing.iter().filter_map(|path| self.form.field_at(path)));
        let block = &self.form.block;
        let [old, new] = [&prior, &answer.value].map(|value| parts(block, value));
        let [before, after] = [from, to].map(|filling| parts(block, &self.form.config(filling, 0)));
        for (path, field) in &self.form.fields {
            let (is_blamed, Some(new), Some(wanted)) = (blamed.contains(path), new.get(path), after.get(path)) else {
                continue;
            };
            // The old SDK plans a replacement as a create, so unset arguments then differ for no reason of their own.
            let is_asked = before.get(path) != Some(wanted) || !answer.is_legacy;
            let kind = match old.get(path) {
                _ if !is_asked || old.get(path) == Some(new) => continue,
                Some(old) if field.sample.is_none() && Move::is_zero(old) == Move::is_zero(wanted) => {
                    self.within.extend(is_blamed.then(|| path.clone()));
                    continue;
                }
                // Inside a block that was added, silence says nothing.
                None if !is_blamed => continue,
                _ if !new.is_known() && wanted.is_null() && answer.is_legacy => continue,
                _ if !new.is_known() && wanted.is_null() => Move::Unset,
                old => match Move::between(old, Some(new), answer.is_legacy) {
                    Some(kind) => kind,
                    None => continue,
                },
            };
            self.seen.entry(path.clone()).or_default().push((kind, new.clone(), is_blamed));
        }
        Some(())
    }

    fn conclude(&mut self) {
        for (path, seen) in self.seen.iter().filter(|(_, seen)| seen.iter().any(|(.., replaced)| *replaced)) {
            let kinds = |outcome| BTreeSet::from_iter(seen.iter().filter(|it| it.2 == outcome).map(|it| it.0));
            let (replacing, harmless) = (kinds(true), kinds(false));
            let has_choices = self.facts.choices.contains_key(path);
            let rule = if has_choices && replacing.contains(&Move::Change) && harmless.contains(&Move::Change) {
                let targets = seen.iter().filter(|(kind, _, replaced)| *kind == Move::Change && !replaced);
                let targets = BTreeSet::from_iter(targets.filter_map(|(_, new, _)| new.as_str()));
                Replaces::UnlessTo(targets.into_iter().map(|text| text.as_str().into()).collect())
            } else if harmless.is_subset(&replacing) {
                Replaces::Always
            } else {
                Replaces::Unless(harmless.difference(&replacing).copied().collect())
            };
            self.facts.replaces.insert(path.clone(), rule);
        }
        self.facts.replaces.extend(self.within.iter().map(|path| (path.clone(), Replaces::Within)));
    }

    /// Which computed attributes an update leaves unknown, and which arguments cause that.
    async fn learn_recomputed(&mut self) {
        let replaces = |path: &String| {
            let mut rules = self.facts.replaces.iter();
            rules.any(|(own, rule)| own == path || (*rule == Replaces::Within && path.starts_with(&format!("{own}."))))
        };
        let changeable = self.form.arguments().into_iter().filter(|path| self.seen.contains_key(path));
        let (replacing, mut causes): (Vec<_>, Vec<_>) = changeable.partition(replaces);
        if !self.facts.legacy {
            // The framework marks the same attributes whatever changes, even in a replacement.
            causes.extend(replacing);
            let blocks = Vec::from_iter(self.form.fields.keys().filter(|path| self.form.is_block(path)).cloned());
            for (cause, open) in causes
                .iter()
                .take(if self.form.is_huge { 0 } else { 2 })
                .flat_map(|cause| [(cause, &blocks[..]), (cause, &[])])
            {
                for path in self.recomputed(std::slice::from_ref(cause), open).await.unwrap_or_default() {
                    self.facts.unknown_on_update.insert(path, Vec::new());
                }
            }
            return;
        }
        let mut pending = vec![&causes[..]];
        while let Some(group) = pending.pop().filter(|group| !group.is_empty() && !self.is_spent()) {
            match (group, self.recomputed(group, &[]).await) {
                (_, Some(unknown)) if unknown.is_empty() => {}
                ([cause], unknown) => unknown.into_iter().flatten().for_each(|path| self.blame(path, cause)),
                _ => pending.extend(<[_; 2]>::from(group.split_at(group.len() / 2))),
            }
        }
    }

    fn blame(&mut self, path: String, cause: &str) {
        let prefix = path.rfind('.').and_then(|end| path.get(..=end)).unwrap_or_default();
        let Some(sibling) = cause.strip_prefix(prefix).and_then(|rest| rest.split('.').next()) else { return };
        let siblings = self.facts.unknown_on_update.entry(path).or_default();
        siblings.push(sibling.into());
        siblings.sort();
        siblings.dedup();
    }

    async fn recomputed(&mut self, causes: &[String], blocks: &[String]) -> Option<Vec<String>> {
        let [from, to] = [0, 1].map(|variant| filled(blocks, 0).into_iter().chain(filled(causes, variant)).collect());
        let (_, answer) = self.update(&from, &to).await?;
        if answer.is_legacy && !answer.replacing.is_empty() {
            return None;
        }
        let unknown = parts(&self.form.block, &answer.value).into_iter().filter(|(_, part)| !part.is_known());
        Some(unknown.map(|(path, _)| path).filter(|path| path != "tags_all").collect())
    }
}

/// Keeps conflicting arguments apart, since a provider may overlook one when the other is set.
fn compatible_groups(paths: &[String], conflicts: &[Vec<Str>]) -> Vec<Vec<String>> {
    let outermost = |path: &str| Str::from(path.split('.').next().unwrap_or_default());
    let mut groups: Vec<Vec<String>> = Vec::new();
    for path in paths {
        let own = outermost(path);
        let rivals =
            BTreeSet::from_iter(conflicts.iter().filter(|it| it.contains(&own)).flatten().filter(|it| **it != own));
        match groups.iter_mut().find(|group| !group.iter().any(|other| rivals.contains(&outermost(other)))) {
            Some(group) => group.push(path.clone()),
            None => groups.push(vec![path.clone()]),
        }
    }
    groups
}

fn attribute<'a>(block: &'a BlockSchema, path: &str) -> Option<&'a yuba_engine::AttributeSchema> {
    let mut names = path.split('.');
    let last = names.next_back()?;
    names.try_fold(block, |block, name| Some(&*block.nested(name)?.block))?.attributes.get(last)
}
