//! A clock and a random source that give everyone with the same seed the same screen.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::pin::Pin;
use std::time::Duration;

use yuba_lang::eval::Machine;

use crate::Cloud;
use crate::seed::Seed;

/// Stands still at the cloud's present: see [`Cloud::advance`].
pub struct SimMachine {
    now: Duration,
    seed: Seed,
    draws: Cell<u64>,
    environment: BTreeMap<String, String>,
}

impl SimMachine {
    pub fn new(cloud: &Cloud, environment: BTreeMap<String, String>) -> SimMachine {
        let now = cloud.now();
        let seed = cloud.seed().of("machine").of(now.as_secs().to_le_bytes());
        SimMachine { now, seed, draws: Cell::new(0), environment }
    }
}

impl Machine for SimMachine {
    fn now(&self) -> Duration {
        self.now
    }

    fn fill_random(&self, bytes: &mut [u8]) {
        let draw = self.draws.replace(self.draws.get().wrapping_add(1));
        bytes.iter_mut().zip(self.seed.of(draw.to_le_bytes()).bytes()).for_each(|(slot, byte)| *slot = byte);
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.environment.get(name).cloned()
    }

    /// No time passes within a run, so no wait ever ends.
    fn sleep(&self, _duration: Duration) -> Pin<Box<dyn Future<Output = ()>>> {
        Box::pin(std::future::pending())
    }
}
