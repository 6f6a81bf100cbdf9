//! Generated expressions: Yuba and `tofu` each evaluate all of them, and must give the same results.

mod evaluate;
mod generate;
mod listed;

use std::thread;

use serde_json::Value;

use crate::Tally;
use crate::compare::compare;
use evaluate::evaluate;
use generate::{Expression, Generator};

type Fallible<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Beyond this, the time that `tofu` takes for its graph outweighs that of starting it.
const BATCH: usize = 250;

struct Difference {
    text: String,
    tofu: Value,
    yuba: Value,
}

pub fn run(seed: u64, count: usize) -> Tally {
    let mut tally = Tally::default();
    if let Err(why) = fill(&mut tally, seed, count) {
        tally.differed.push(format!("the comparison stopped: {why}"));
    }
    tally
}

fn fill(tally: &mut Tally, seed: u64, count: usize) -> Fallible<()> {
    let mut generator = Generator::new(seed)?;
    let expressions = Vec::from_iter((0..count).map(|_| generator.expression()));
    let wholes = differences(&Vec::from_iter(expressions.iter().map(|expression| &*expression.text)))?;
    let differing = Vec::from_iter(expressions.iter().zip(wholes).filter_map(|(made, whole)| Some((made, whole?))));
    tally.agreed = count - differing.len();

    // The smallest part that differs shows the cause.
    let parts = differing.iter().flat_map(|(made, _)| &made.parts).map(String::as_str);
    let mut parts = differences(&Vec::from_iter(parts))?.into_iter();
    for (Expression { parts: own, .. }, whole) in differing {
        let smallest = parts.by_ref().take(own.len()).flatten().min_by_key(|part| part.text.len());
        let cause = smallest.unwrap_or(whole);
        if listed::is_listed(&cause) {
            tally.listed += 1;
        } else {
            tally.differed.push(format!("{}\n  tofu: {}\n  yuba: {}", cause.text, cause.tofu, cause.yuba));
        }
    }
    Ok(())
}

/// One entry for each expression.
fn differences(expressions: &[&str]) -> Fallible<Vec<Option<Difference>>> {
    let share = expressions.len().div_ceil(thread::available_parallelism()?.get()).max(BATCH);
    thread::scope(|scope| {
        let start = |own| scope.spawn(move || Vec::from_iter(<[_]>::chunks(own, BATCH).map(differences_in_batch)));
        let mut all = Vec::new();
        for worker in Vec::from_iter(expressions.chunks(share).map(start)) {
            for batch in worker.join().map_err(|_| "a thread panicked")? {
                all.extend(batch?);
            }
        }
        Ok(all)
    })
}

fn differences_in_batch(batch: &[&str]) -> Fallible<Vec<Option<Difference>>> {
    let results = evaluate("tofu", batch)?.into_iter().zip(evaluate(env!("CARGO_BIN_EXE_yuba"), batch)?);
    let judged = batch.iter().zip(results).map(|(&text, (tofu, yuba))| {
        let differs = yuba == evaluate::CRASH || compare(&tofu, &yuba, "").is_err();
        differs.then(|| Difference { text: text.into(), tofu, yuba })
    });
    Ok(judged.collect())
}
