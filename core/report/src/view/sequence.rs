//! Lines up two sequences, at a cost that stays close to linear.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use similar::{Algorithm, DiffOp};
use yuba_value::{Kind, Value};

/// The longest common subsequence costs the square of the length, so longer stretches are matched more roughly.
const MOST_FOR_EXACT_MATCH: usize = 1_000;

/// A stretch where the two sides differ (either part may be empty), then one pair that is equal.
pub(super) struct Run {
    pub removed: Range<usize>,
    pub added: Range<usize>,
    pub same: Option<(usize, usize)>,
}

pub(super) fn align<T: Hash + Ord>(before: &[T], after: &[T]) -> Vec<Run> {
    let head = before.iter().zip(after).take_while(|(a, b)| a == b).count();
    let tail = before[head..].iter().rev().zip(after[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let (old, new) = (&before[head..before.len() - tail], &after[head..after.len() - tail]);
    let middle = if old.len() + new.len() <= MOST_FOR_EXACT_MATCH { exact(old, new) } else { rough(old, new) };
    let pairs = (0..head)
        .map(|index| (index, index))
        .chain(middle.into_iter().map(|(a, b)| (head + a, head + b)))
        .chain((1..=tail).rev().map(|back| (before.len() - back, after.len() - back)));
    let (mut runs, mut next) = (Vec::new(), (0, 0));
    for (a, b) in pairs {
        runs.push(Run { removed: next.0..a, added: next.1..b, same: Some((a, b)) });
        next = (a + 1, b + 1);
    }
    runs.push(Run { removed: next.0..before.len(), added: next.1..after.len(), same: None });
    runs
}

fn exact<T: Hash + Ord>(before: &[T], after: &[T]) -> Vec<(usize, usize)> {
    let mut pairs = Vec::new();
    if !before.is_empty() && !after.is_empty() {
        for operation in similar::capture_diff_slices(Algorithm::Myers, before, after) {
            if let DiffOp::Equal { old_index, new_index, len } = operation {
                pairs.extend((old_index..old_index + len).zip(new_index..));
            }
        }
    }
    pairs
}

/// Pairs the nth occurrence of an element with its nth on the other side, and keeps the longest chain that is in order.
fn rough<T: Hash + Ord>(before: &[T], after: &[T]) -> Vec<(usize, usize)> {
    let mut places = HashMap::<&T, Vec<usize>>::new();
    after.iter().enumerate().rev().for_each(|(index, item)| places.entry(item).or_default().push(index));
    let pairs: Vec<_> =
        before.iter().enumerate().filter_map(|(a, item)| Some((a, places.get_mut(item)?.pop()?))).collect();
    let (mut chain_ends, mut previous) = (Vec::<usize>::new(), Vec::new());
    for (index, (_, place)) in pairs.iter().enumerate() {
        let length = chain_ends.partition_point(|&end| pairs[end].1 < *place);
        previous.push(length.checked_sub(1).map(|shorter| chain_ends[shorter]));
        match chain_ends.get_mut(length) {
            Some(end) => *end = index,
            None => chain_ends.push(index),
        }
    }
    let chain = std::iter::successors(chain_ends.last().copied(), |&index| previous[index]);
    let mut chain: Vec<_> = chain.map(|index| pairs[index]).collect();
    chain.reverse();
    chain
}

/// Equal for equal content, whatever the marks. A collision only pairs two elements that are then compared in full.
pub(super) fn fingerprint(value: &Value) -> u64 {
    let mut hasher = DefaultHasher::new();
    feed(value, &mut hasher);
    hasher.finish()
}

fn feed(value: &Value, hasher: &mut DefaultHasher) {
    std::mem::discriminant(value.kind()).hash(hasher);
    match value.kind() {
        Kind::Null(_) | Kind::Unknown(_) => {}
        Kind::Bool(truth) => truth.hash(hasher),
        Kind::Number(number) => number.hash(hasher),
        Kind::String(text) => text.hash(hasher),
        _ => value.children().for_each(|(step, child)| {
            step.hash(hasher);
            feed(child, hasher);
        }),
    }
}
