//! What exists in the simulated world. Like a real cloud it knows nothing of statefiles, so the two can disagree.

mod tampering;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use yuba_engine::{InstanceAddr, ProviderSource};
use yuba_lang::Diagnostic;
use yuba_value::Str;

use crate::seed::Seed;
use crate::versioned::Format;

pub use tampering::{Assignment, Locator, Tampering};

const FORMAT: Format = Format { name: "Yuba cloud", version: 1 };

/// The headline of the error that `sim fail` causes.
pub(crate) const SIMULATED_FAILURE: &str = "Simulated failure";

/// 2026-01-01T09:00:00Z
const FIRST_MOMENT: Duration = Duration::from_secs(1_767_258_000);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cloud {
    seed: u64,
    minutes: u32,
    /// By the key that their provider finds them with.
    objects: BTreeMap<Str, CloudObject>,
    /// How many objects were ever made for each `UNIT:ADDRESS`, so that a replacement gets new ids.
    generations: BTreeMap<String, u64>,
    /// Where the next create, update or delete fails.
    failures: BTreeSet<Locator>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CloudObject {
    pub provider: ProviderSource,
    pub ty: Str,
    /// The unit and the address that the object was last reached from. Only people find objects by these.
    pub unit: Str,
    pub address: Str,
    /// Of several objects that were made for one address, the highest is the newest.
    pub generation: u64,
    /// JSON, as in a statefile. It holds sensitive values in the clear, and no write-only ones.
    pub attributes: Arc<str>,
    /// A short hash of each write-only value that the object was sent, by path.
    pub fingerprints: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) file: Option<CloudFile>,
}

/// What a simulated `local_file` has beyond its attributes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct CloudFile {
    /// From the folder that the cloud belongs to.
    pub path: String,
    /// In Base64, the content that came from another file.
    pub copy: Option<String>,
    /// A hash of the project's own file at this path when this one was written. A later edit there counts as drift.
    pub hides: Option<String>,
}

pub(crate) fn file_key(path: &str) -> Str {
    format!("file:{path}").into()
}

impl Cloud {
    /// An empty cloud. `Cloud::default()` has the seed 0.
    pub fn new(seed: u64) -> Cloud {
        Cloud { seed, ..Cloud::default() }
    }

    pub fn to_json(&self) -> String {
        FORMAT.write(self)
    }

    /// `name` is what messages call the file.
    pub fn from_json(json: &[u8], name: &str) -> Result<Cloud, Diagnostic> {
        FORMAT.read(json).map_err(|cause| {
            Diagnostic::error("Cannot read the simulated cloud")
                .detail(format!("{name} {cause}."))
                .help("Delete it to start again with an empty cloud.")
        })
    }

    pub fn objects(&self) -> impl Iterator<Item = &CloudObject> {
        self.objects.values()
    }

    /// The objects that `later` no longer has. One that was made anew under the same name counts.
    pub(crate) fn lost_by<'a>(&'a self, later: &'a Cloud) -> impl Iterator<Item = &'a CloudObject> {
        let survives = |key: &Str, object: &CloudObject| {
            later.objects.get(key).is_some_and(|now| {
                let place = format!("{}:{}", now.unit, now.address);
                let made = later.generations.get(&place);
                let is_new = made == Some(&now.generation) && made != self.generations.get(&place);
                now.generation == object.generation && !is_new
            })
        };
        self.objects.iter().filter(move |(key, object)| !survives(key, object)).map(|(_, object)| object)
    }

    /// The instances whose next operation will fail.
    pub fn failures(&self) -> impl Iterator<Item = &Locator> {
        self.failures.iter()
    }

    /// Lets a minute pass. Call it before each apply, so that a new [`crate::SimMachine`] repeats no time or id.
    pub fn advance(&mut self) {
        self.minutes = self.minutes.wrapping_add(1);
    }

    /// Failed ones count too.
    pub(crate) fn applies_since(&self, earlier: &Cloud) -> usize {
        self.minutes.saturating_sub(earlier.minutes) as usize
    }

    pub(crate) fn emptied(&self) -> Cloud {
        Cloud::new(self.seed)
    }

    pub(crate) fn now(&self) -> Duration {
        FIRST_MOMENT + Duration::from_secs(u64::from(self.minutes) * 60)
    }

    pub(crate) fn seed(&self) -> Seed {
        Seed::new(self.seed)
    }

    pub(crate) fn get(&self, key: &str) -> Option<&CloudObject> {
        self.objects.get(key)
    }

    pub(crate) fn put(&mut self, key: Str, object: CloudObject) {
        self.objects.insert(key, object);
    }

    pub(crate) fn take(&mut self, key: &str) -> Option<CloudObject> {
        self.objects.remove(key)
    }

    /// A file stays, since it may be another resource's by now.
    pub(crate) fn drop_expired(&mut self, key: &str) {
        if self.get(key).is_some_and(|object| object.file.is_none()) {
            self.take(key);
        }
    }

    /// Notes who reached the object, so that it is still found by address after a move or an import.
    pub(crate) fn visit(&mut self, key: &str, unit: &Str, address: &InstanceAddr) -> Option<&CloudObject> {
        let object = self.objects.get_mut(key)?;
        (object.unit, object.address) = (unit.clone(), address.to_string().into());
        Some(object)
    }

    pub(crate) fn next_generation(&self, unit: &str, address: &InstanceAddr) -> u64 {
        self.generations.get(&format!("{unit}:{address}")).map_or(1, |made| made.wrapping_add(1))
    }

    pub(crate) fn note_generation(&mut self, unit: &str, address: &InstanceAddr, generation: u64) {
        self.generations.insert(format!("{unit}:{address}"), generation);
    }

    /// With their keys.
    pub(crate) fn objects_of<'a>(&'a self, ty: &'a str) -> impl Iterator<Item = (&'a Str, &'a CloudObject)> {
        self.objects.range(Str::from(format!("{ty}/"))..).take_while(move |(_, object)| object.ty == ty)
    }

    pub(crate) fn fail_next(&mut self, locator: Locator) {
        self.failures.insert(locator);
    }

    /// Whether this operation is to fail. Asking uses the failure up.
    pub(crate) fn take_failure(&mut self, unit: &Str, address: &InstanceAddr) -> bool {
        let locator = |unit| Locator { unit, address: address.clone() };
        self.failures.remove(&locator(Some(unit.clone()))) || self.failures.remove(&locator(None))
    }

    /// The newest object at `locator`, with its key.
    pub(crate) fn find(&self, locator: &Locator) -> Result<(Str, CloudObject), Diagnostic> {
        let address = locator.address.to_string();
        let is_there = |object: &CloudObject| {
            object.address == address && locator.unit.as_ref().is_none_or(|unit| *unit == object.unit)
        };
        let found: Vec<_> = self.objects.iter().filter(|(_, object)| is_there(object)).collect();
        let units: BTreeSet<_> = found.iter().map(|(_, object)| object.unit.as_str()).collect();
        if let (Some(first), 2..) = (units.first(), units.len()) {
            return Err(Diagnostic::error("Ambiguous address")
                .detail(format!("These units each have a {address}: {}.", Vec::from_iter(units.clone()).join(", ")))
                .help(format!("Put the unit first, as in `{first}:{address}`.")));
        }
        let newest = found.into_iter().max_by_key(|(_, object)| object.generation);
        newest.map(|(key, object)| (key.clone(), object.clone())).ok_or_else(|| {
            Diagnostic::error("No such simulated object")
                .detail(format!("The simulated cloud holds nothing for {locator}."))
                .help("An object exists once an apply has created it.")
                .suggest(&address, self.objects().map(|object| &object.address))
        })
    }
}
