//! Asks a real provider and the simulation the same questions, and counts how often they agree.
//!
//! Unlike a capture, it changes one argument at a time, with values drawn from a seed, and only counts
//! configurations that the real provider finds valid.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};
use yuba_engine::Mode;
use yuba_lang::Diagnostic;
use yuba_value::{Path, Str, Value};

use super::bench::{Answer, Bench, Supply, Trial, text_of};
use super::form::{Filling, Form, around, dotted};
use super::{in_lanes, rules, schema_of};

/// Of one type. Where it has more, the seed picks them.
const MOST_ARGUMENTS: usize = 60;
const MOST_LOSSES: usize = 3;

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub agreed: usize,
    pub differed: usize,
    /// The real provider found the configuration invalid, or failed to plan it.
    pub refused: usize,
}

#[derive(Default)]
pub struct Verdict {
    pub creates: Tally,
    pub changes: Tally,
    pub differences: Vec<String>,
}

struct Duel<'a> {
    real: Trial<'a>,
    simulated: Trial<'a>,
    form: Form,
    /// The variant of the needed arguments.
    rest: usize,
    /// `None` where the real provider refused.
    creates: BTreeMap<Filling, Option<Answer>>,
    verdict: Verdict,
}

/// A number that depends on nothing but its arguments.
pub fn draw(seed: u64, name: &str) -> u32 {
    let hash = Sha256::digest(format!("{seed} {name}"));
    hash.first_chunk().copied().map(u32::from_le_bytes).unwrap_or_default()
}

pub async fn compare(
    real: &Supply,
    simulated: &Supply,
    types: &[Str],
    seed: u64,
    progress: &dyn Fn(usize, usize),
) -> Result<BTreeMap<Str, Verdict>, Diagnostic> {
    let work = async |bench: &Bench, ty: &Str| {
        let other = Bench::new(simulated);
        let real = bench.trial(ty, schema_of(&*bench.provider().await?, Mode::Managed, ty).await?);
        let simulated = other.trial(ty, schema_of(&*other.provider().await?, Mode::Managed, ty).await?);
        if real.schema.block.ty() != simulated.schema.block.ty() {
            return Err(Diagnostic::error("The pack is of another version")
                .detail(format!("Its schema of {ty} differs from that of the installed provider."))
                .help("Capture the installed provider first."));
        }
        let mut form = Form::new(&real.schema.block, &Default::default());
        rules::learn(&real, &mut form).await;
        form.find_state(&real).await;
        // A capture uses the variants 0 and 1.
        let variant = |name: &str| 2 + draw(seed, &format!("{ty} {name}")) as usize % 6;
        let mut arguments = form.arguments();
        arguments.sort_by_cached_key(|path| draw(seed, path));
        let (creates, verdict) = Default::default();
        let mut duel = Duel { real, simulated, form, rest: variant(""), creates, verdict };
        duel.create(&Filling::new()).await;
        for path in arguments.iter().take(MOST_ARGUMENTS) {
            duel.vary(path, variant(path)).await;
        }
        Ok((ty.clone(), duel.verdict))
    };
    Ok(in_lanes(real, types, progress, work).await?.into_iter().collect())
}

impl Duel<'_> {
    /// Changes the argument's value, and for an optional one also sets and unsets it.
    async fn vary(&mut self, path: &str, variant: usize) {
        let mut unset = around(&[path.to_owned()]);
        let with =
            |others: &Filling, variant| Filling::from_iter(others.clone().into_iter().chain([(path.into(), variant)]));
        let problems = self.real.validate(&self.form.config(&with(&unset, variant), self.rest)).await;
        let companions = problems.iter().flat_map(|problem| rules::companions(&text_of(problem)));
        let companions = Filling::from_iter(companions.map(|other| (other, self.rest)).chain(unset.clone()));
        let (first, second) = (with(&companions, variant), with(&companions, variant + 1));
        self.change(&format!("changing {path}"), &first, &second).await;
        if self.form.fields.get(path).is_some_and(|field| field.is_needed) {
            // What adds a required argument is its block.
            unset = around(&Vec::from_iter(unset.into_keys()));
        }
        if self.form.config(&unset, self.rest) != self.form.config(&with(&unset, self.rest), self.rest) {
            self.change(&format!("setting {path}"), &unset, &first).await;
            self.change(&format!("unsetting {path}"), &first, &unset).await;
        }
    }

    async fn is_valid(&self, config: &Value) -> bool {
        self.real.losses.get() < MOST_LOSSES && self.real.validate(config).await.is_empty()
    }

    async fn create(&mut self, filling: &Filling) -> Option<Answer> {
        if let Some(known) = self.creates.get(filling) {
            return known.clone();
        }
        let config = self.form.config(filling, self.rest);
        let real = if self.is_valid(&config).await { self.real.plan(None, &config).await } else { None };
        self.creates.insert(filling.clone(), real.clone());
        let Some(real) = real else {
            self.verdict.creates.refused += 1;
            return None;
        };
        let objection = self.simulated.validate(&config).await.pop();
        let difference = match (objection, self.simulated.plan(None, &config).await) {
            (Some(problem), _) => Some(format!("the simulation refuses: {}", problem.diagnostic.detail)),
            (None, Some(simulated)) => first_difference(&real.value, &simulated.value),
            (None, None) => Some("the simulation cannot plan it".into()),
        };
        self.verdict.creates.count(difference.is_none());
        let line = difference.map(|difference| format!("creating: {difference}"));
        self.verdict.differences.extend(line.filter(|line| !self.verdict.differences.contains(line)));
        Some(real)
    }

    async fn change(&mut self, deed: &str, from: &Filling, to: &Filling) {
        let config = self.form.config(to, self.rest);
        if config == self.form.config(from, self.rest) {
            return;
        }
        let prior = self.create(from).await.map(|created| self.form.settled(&created.value));
        let real = match &prior {
            Some(prior) if self.create(to).await.is_some() => self.real.plan(Some(prior), &config).await,
            _ => None,
        };
        let (Some(prior), Some(real)) = (prior, real) else {
            self.verdict.changes.refused += 1;
            return;
        };
        let simulated = self.simulated.plan(Some(&prior), &config).await;
        let (real, simulated) = (action(&prior, &real), simulated.map_or("refuses", |answer| action(&prior, &answer)));
        self.verdict.changes.count(real == simulated);
        if real != simulated {
            self.verdict.differences.push(format!("{deed}: the provider {real}, the simulation {simulated}"));
        }
    }
}

impl Tally {
    fn count(&mut self, agrees: bool) {
        *(if agrees { &mut self.agreed } else { &mut self.differed }) += 1;
    }

    pub fn add(self, other: Tally) -> Tally {
        let Tally { agreed, differed, refused } = other;
        Tally { agreed: self.agreed + agreed, differed: self.differed + differed, refused: self.refused + refused }
    }
}

fn action(prior: &Value, answer: &Answer) -> &'static str {
    match answer {
        Answer { replacing, .. } if !replacing.is_empty() => "replaces",
        Answer { value, .. } if value == prior => "changes nothing",
        _ => "updates",
    }
}

/// What a plan shows: each known leaf, and each part that is unknown.
fn leaves(value: &Value) -> BTreeMap<Path, String> {
    let mut found = BTreeMap::new();
    value.visit(&mut |path, part| {
        if !part.is_known() {
            found.insert(path.clone(), "unknown".into());
        } else if part.ty().is_primitive() && !part.is_null() {
            found.insert(path.clone(), yuba_value::json::to_string(part).unwrap_or_default());
        }
        true
    });
    found
}

fn first_difference(real: &Value, simulated: &Value) -> Option<String> {
    let (real, simulated) = (leaves(real), leaves(simulated));
    let path = real.keys().chain(simulated.keys()).find(|path| real.get(path) != simulated.get(path))?;
    let [real, simulated] = [&real, &simulated].map(|leaves| leaves.get(path).map_or("null", String::as_str));
    Some(format!("the provider plans {} as {real}, the simulation as {simulated}", dotted(path)))
}
