//! `random_string` and `random_password`.

use base64::engine::{GeneralPurpose, general_purpose};
use base64::{Engine, alphabet};
use yuba_engine::provider::Problem;
use yuba_value::Value;

use super::count;
use crate::behaviour::utility::{at_least, invalid, is_unset};
use crate::behaviour::{Behaviour, Call, Draft, at, integer, is_true, text};
use crate::seed::Seed;

pub(super) const ARGUMENTS: &[&str] = &[
    "length",
    "lower",
    "min_lower",
    "min_numeric",
    "min_special",
    "min_upper",
    "number",
    "numeric",
    "override_special",
    "special",
    "upper",
];

/// The argument that turns a class of characters on, the one that gives its minimum, and the characters.
const CLASSES: [(&str, &str, &str); 4] = [
    ("lower", "min_lower", "abcdefghijklmnopqrstuvwxyz"),
    ("upper", "min_upper", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"),
    ("numeric", "min_numeric", "0123456789"),
    ("special", "min_special", "!@#$%&*()-_=+[]{}<>:?"),
];

/// The least that bcrypt takes. The real provider's 10 would stall a page, for a password that is no secret.
const BCRYPT_COST: u32 = 4;

#[derive(PartialEq)]
pub(super) enum Text {
    Plain,
    Password,
}

impl Text {
    fn fill(&self, result: &str, seed: Seed, object: &mut Draft) {
        object.set("result", result);
        if object.0.get("id").is_some() {
            object.set("id", if *self == Text::Password { "none" } else { result });
        }
        if *self == Text::Password {
            object.set("bcrypt_hash", Value::string(bcrypt_hash(result, seed.of("salt").array())));
        }
    }
}

impl Behaviour for Text {
    fn validate(&self, config: &Value) -> Result<(), Problem> {
        at_least(config, "length", 1)?;
        let minimums = CLASSES.iter().map(|(_, least, _)| integer(config, least).unwrap_or(0));
        if integer(config, "length").is_some_and(|length| length < minimums.fold(0, i64::saturating_add)) {
            return Err(at("length", invalid("`length` is less than the `min_` arguments add up to.")));
        }
        let flag = |name: &str| config.get(name).and_then(Value::as_bool);
        if flag("number").zip(flag("numeric")).is_some_and(|(old, new)| old != new) {
            return Err(invalid("`number` is the old name of `numeric`, and they differ.")
                .help("Remove `number`.")
                .into());
        }
        let is_off = |name: &&str| flag(name) == Some(false);
        match ["numeric", "number"].into_iter().find(is_off) {
            Some(name) if ["lower", "upper", "special"].iter().all(is_off) => {
                Err(at(name, invalid("One of `lower`, `upper`, `numeric` and `special` must be true.")))
            }
            _ => Ok(()),
        }
    }

    fn plan(&self, call: &Call, planned: &mut Draft) {
        let names = ["numeric", "number"];
        let given = names.iter().filter_map(|name| call.config.get(name)).find(|value| !value.is_null());
        for name in names.into_iter().filter(|name| is_unset(call.config, name)) {
            planned.set(name, given.cloned().unwrap_or(true.into()));
        }
    }

    fn apply(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        if call.prior.is_null() {
            self.fill(&generate(&object.0, call.seed)?, call.seed, object);
        }
        Ok(())
    }

    fn answer(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        for (switch, least, _) in CLASSES {
            object.resolve(switch, true);
            object.resolve(least, 0i64);
        }
        self.apply(call, object)
    }

    fn import(&self, call: &Call, id: &str, object: &mut Draft) -> Option<Result<(), Problem>> {
        for (switch, least, _) in CLASSES {
            object.set(switch, true);
            object.set(least, 0i64);
        }
        object.set("number", true);
        object.set("length", id.len());
        self.fill(id, call.seed, object);
        Some(Ok(()))
    }
}

fn bcrypt_hash(password: &str, salt: [u8; 16]) -> String {
    let encoding = GeneralPurpose::new(&alphabet::BCRYPT, general_purpose::NO_PAD);
    let key = Vec::from_iter(password.bytes().chain([0]).take(72));
    let hash = bcrypt::bcrypt(BCRYPT_COST, salt, &key);
    format!("$2a${BCRYPT_COST:02}${}{}", encoding.encode(salt), encoding.encode(&hash[..23]))
}

fn generate(object: &Value, seed: Seed) -> Result<String, Problem> {
    let length = count(object, "length")?;
    let mut numbers = seed.numbers();
    let mut below = |bound: usize| numbers.next().unwrap_or(0).checked_rem(bound as u64).unwrap_or(0) as usize;
    let (mut result, mut allowed) = (Vec::new(), Vec::new());
    for (switch, least, usual) in CLASSES {
        let own = text(object, "override_special").filter(|own| switch == "special" && !own.is_empty());
        let class = Vec::from_iter(own.map_or(usual, |own| own.as_str()).chars());
        // A minimum holds even for a class that is turned off.
        result.extend((0..count(object, least)?).filter_map(|_| class.get(below(class.len())).copied()));
        if is_true(object, switch) {
            allowed.extend(class);
        }
    }
    result.extend((result.len()..length).filter_map(|_| allowed.get(below(allowed.len())).copied()));
    (1..result.len()).for_each(|index| result.swap(index, below(index + 1)));
    Ok(String::from_iter(result))
}
