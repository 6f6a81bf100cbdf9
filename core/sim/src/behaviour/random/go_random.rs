//! The numbers that Go's `math/rand` gives for a seed: each is the sum of those 607 and 273 places before it.

use std::collections::VecDeque;
use std::sync::LazyLock;

use crate::seed::Seed;

const LONG_LAG: usize = 607;
const SHORT_LAG: usize = 273;
const GAP: usize = LONG_LAG - SHORT_LAG;
/// Of the small generator that fills the first state.
const MODULUS: u64 = (1 << 31) - 1;
const WARM_UP_STEPS: u64 = 7_800_000_000_000;

/// The last [`LONG_LAG`] numbers, oldest first.
pub(super) struct GoRandom(VecDeque<u64>);

/// Go mixes each seed with the state that the seed 1 reaches after [`WARM_UP_STEPS`], in the order of its slots.
/// Step N is a linear combination of the first steps, with the coefficients of x^N modulo x^607 - x^334 - 1.
static WARMED_UP: LazyLock<Vec<u64>> = LazyLock::new(|| {
    let mut power = vec![1u64];
    for bit in (0..=WARM_UP_STEPS.ilog2()).rev() {
        let shift = (WARM_UP_STEPS >> bit & 1) as usize;
        let mut square = vec![0u64; 2 * LONG_LAG];
        for (at, a) in power.iter().enumerate().filter(|(_, a)| **a != 0) {
            for (sum, b) in square[at + shift..].iter_mut().zip(&power) {
                *sum = sum.wrapping_add(a.wrapping_mul(*b));
            }
        }
        for high in (LONG_LAG..2 * LONG_LAG).rev() {
            for low in [high - SHORT_LAG, high - LONG_LAG] {
                square[low] = square[low].wrapping_add(square[high]);
            }
        }
        square.truncate(LONG_LAG);
        power = square;
    }
    let mut start = GoRandom::from_slots(&first_slots(1, 10));
    let mut early = Vec::from(start.0.clone());
    early.extend((0..LONG_LAG).map(|_| start.next()));
    let mut slots = vec![0; LONG_LAG];
    for (age, window) in early.windows(LONG_LAG).take(LONG_LAG).enumerate() {
        let sum = window.iter().zip(&power).fold(0u64, |sum, (a, b)| sum.wrapping_add(a.wrapping_mul(*b)));
        slots[slot_of(age + (WARM_UP_STEPS % LONG_LAG as u64) as usize)] = sum;
    }
    slots
});

/// Where Go keeps the number at this place in the sequence. It fills its slots downwards, in a ring.
fn slot_of(place: usize) -> usize {
    (LONG_LAG + GAP - 1 - place % LONG_LAG) % LONG_LAG
}

fn first_slots(seed: u64, shift: u32) -> Vec<u64> {
    let mut small = std::iter::successors(Some(seed), |last| Some(last * 48_271 % MODULUS)).skip(21);
    (0..LONG_LAG).map(|_| small.by_ref().take(3).fold(0, |slot, part| slot << shift ^ part)).collect()
}

/// With the ISO polynomial.
fn crc64(text: &str) -> u64 {
    let step = |crc: u64, _| crc >> 1 ^ if crc & 1 == 1 { 0xD800_0000_0000_0000 } else { 0 };
    !text.bytes().fold(!0, |crc, byte| (0..8).fold(crc ^ u64::from(byte), step))
}

impl GoRandom {
    pub fn from_text(seed: &str) -> GoRandom {
        let seed = match (crc64(seed) as i64).rem_euclid(MODULUS as i64) {
            0 => 89_482_311,
            seed => seed as u64,
        };
        let slots = first_slots(seed, 20).into_iter().zip(WARMED_UP.iter()).map(|(own, warm)| own ^ warm);
        GoRandom::from_slots(&Vec::from_iter(slots))
    }

    /// Where nothing has to match Go, which spares the warm-up.
    pub fn unrelated(seed: Seed) -> GoRandom {
        GoRandom(seed.numbers().take(LONG_LAG).collect())
    }

    fn from_slots(slots: &[u64]) -> GoRandom {
        GoRandom((0..LONG_LAG).map(|place| slots[slot_of(place)]).collect())
    }

    fn next(&mut self) -> u64 {
        let sum = self.0[0].wrapping_add(self.0[GAP]);
        self.0.pop_front();
        self.0.push_back(sum);
        sum
    }

    /// `bound` is from 1 to `i64::MAX`.
    pub fn below(&mut self, bound: u64) -> u64 {
        let bits = if bound <= MODULUS { 31 } else { 63 };
        let fair = (1 << bits) - (1 << bits) % bound;
        loop {
            let drawn = self.next() << 1 >> (64 - bits);
            if drawn < fair {
                return drawn % bound;
            }
        }
    }

    pub fn permutation(&mut self, length: usize) -> Vec<usize> {
        let mut order = Vec::from_iter(0..length);
        (0..length).for_each(|index| order.swap(index, self.below(index as u64 + 1) as usize));
        order
    }
}
