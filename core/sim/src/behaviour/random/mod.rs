//! `hashicorp/random`. Without a `seed` argument, values come from the cloud's seed, and so are no secrets.

mod bytes;
mod choices;
mod go_random;
mod pets;
mod strings;

use yuba_engine::provider::Problem;
use yuba_value::Value;

use super::utility::{self, Fixed, Keepers, invalid};
use super::{Behaviour, at, integer};
use bytes::{Bytes, Id, Uuid};
use choices::{Integer, Shuffle};
use pets::Pet;
use strings::Text;

const KEEPERS: Keepers = Keepers("keepers");
const MOST_ITEMS: usize = 100_000;

pub(super) fn behaviours(ty: &str) -> Vec<&'static dyn Behaviour> {
    utility::with(match ty {
        "random_bytes" => &[&Bytes, &Fixed(&["keepers", "length"])],
        "random_id" => &[&Id, &KEEPERS, &Fixed(&["byte_length", "prefix"])],
        "random_integer" => &[&Integer, &KEEPERS, &Fixed(&["min", "max", "seed"])],
        "random_password" => &[&Text::Password, &KEEPERS, &Fixed(strings::ARGUMENTS)],
        "random_pet" => &[&Pet, &KEEPERS, &Fixed(&["length", "prefix", "separator"])],
        "random_shuffle" => &[&Shuffle, &KEEPERS, &Fixed(&["input", "result_count", "seed"])],
        "random_string" => &[&Text::Plain, &KEEPERS, &Fixed(strings::ARGUMENTS)],
        "random_uuid" => &[&Uuid::Any, &KEEPERS],
        "random_uuid4" => &[&Uuid::Four, &KEEPERS],
        "random_uuid7" => &[&Uuid::Seven, &KEEPERS],
        _ => &[],
    })
}

/// How many of something to make. Unset or negative is none.
fn count(object: &Value, name: &str) -> Result<usize, Problem> {
    let asked = usize::try_from(integer(object, name).unwrap_or(0).max(0)).ok();
    asked.filter(|asked| *asked <= MOST_ITEMS).ok_or_else(|| {
        at(name, invalid(format!("`{name}` is above {MOST_ITEMS}, the most that the simulation makes.")))
    })
}
