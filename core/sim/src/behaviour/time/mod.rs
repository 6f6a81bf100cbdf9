//! `hashicorp/time`, on the cloud's clock. A sleep takes no time.

mod functions;
mod moments;

use yuba_engine::provider::Problem;
use yuba_lang::functions::parse_duration;
use yuba_value::{Path, Type, Value};

use super::utility::{self, Fixed, at_least, invalid, invalid_id, is_unset, needs_one_of, set_replacing};
use super::{Behaviour, Call, Draft, at, integer, text};
use moments::{Moment, PARTS, Unit, moment_at, set_parts, shifted, to_value};

pub(super) use functions::FUNCTIONS;

const TRIGGERS: Fixed = Fixed(&["triggers"]);

/// In the order in which they are added, which matters near the end of a month.
const OFFSETS: [(&str, Unit); 6] = [
    ("offset_days", Unit::Seconds(86_400)),
    ("offset_hours", Unit::Seconds(3600)),
    ("offset_minutes", Unit::Seconds(60)),
    ("offset_months", Unit::Months(1)),
    ("offset_seconds", Unit::Seconds(1)),
    ("offset_years", Unit::Months(12)),
];

/// These do not add up: the first that is set counts.
const ROTATIONS: [(&str, Unit); 5] = [
    ("rotation_years", Unit::Months(12)),
    ("rotation_months", Unit::Months(1)),
    ("rotation_minutes", Unit::Seconds(60)),
    ("rotation_hours", Unit::Seconds(3600)),
    ("rotation_days", Unit::Seconds(86_400)),
];
const UNTIL: &str = "rotation_rfc3339";
const DURATIONS: [&str; 2] = ["create_duration", "destroy_duration"];

pub(super) fn behaviours(ty: &str) -> Vec<&'static dyn Behaviour> {
    utility::with(match ty {
        "time_offset" => &[&Offset, &TRIGGERS],
        "time_rotating" => &[&Rotating, &TRIGGERS],
        "time_sleep" => &[&Sleep, &TRIGGERS],
        "time_static" => &[&Static, &TRIGGERS],
        _ => &[],
    })
}

struct Offset;
struct Rotating;
struct Sleep;
struct Static;

/// The time in the attribute `name`, which becomes the present if it is unknown, and is the object's id.
fn base(call: &Call, name: &str, object: &mut Draft) -> Result<Moment, Problem> {
    object.resolve(name, to_value(&moments::since_epoch(call.now)));
    let base = moment_at(&object.0, name)?.ok_or_else(|| invalid(format!("`{name}` is missing.")))?;
    object.set("id", to_value(&base));
    Ok(base)
}

/// The fields after the time that starts an import id are whole numbers, or empty.
fn import_fields(id: &str, base: &str, names: &[&str], object: &mut Draft) -> Option<()> {
    let fields = Vec::from_iter(id.split(','));
    let (first, rest) = fields.split_first().filter(|(_, rest)| rest.len() == names.len())?;
    object.set(base, *first);
    object.set("triggers", Value::map(Type::String, []));
    for (name, field) in names.iter().zip(rest).filter(|(_, field)| !field.is_empty()) {
        object.set(name, if *name == UNTIL { Value::from(*field) } else { field.parse::<i64>().ok()?.into() });
    }
    Some(())
}

fn out_of_range() -> Problem {
    invalid("The time lies too far in the past or the future.").into()
}

impl Behaviour for Static {
    fn validate(&self, config: &Value) -> Result<(), Problem> {
        moment_at(config, "rfc3339").map(drop)
    }

    fn plan(&self, call: &Call, planned: &mut Draft) {
        if let Ok(Some(moment)) = moment_at(call.config, "rfc3339") {
            planned.set("id", to_value(&moment));
            set_parts(&moment, planned);
        }
    }

    fn replaces(&self, call: &Call, planned: &Value, paths: &mut Vec<Path>) {
        Fixed(&["rfc3339"]).replaces(call, planned, paths);
    }

    fn apply(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        base(call, "rfc3339", object).map(|moment| set_parts(&moment, object))
    }

    fn import(&self, call: &Call, id: &str, object: &mut Draft) -> Option<Result<(), Problem>> {
        object.set("rfc3339", id);
        object.set("triggers", Value::map(Type::String, []));
        Some(self.apply(call, object).map_err(|_| invalid_id("a time such as `2031-07-09T08:00:00Z`")))
    }
}

impl Behaviour for Offset {
    fn validate(&self, config: &Value) -> Result<(), Problem> {
        moment_at(config, "base_rfc3339")?;
        needs_one_of(config, &OFFSETS.map(|(name, _)| name))
    }

    /// A new offset from the same base is worked out at once.
    fn plan(&self, call: &Call, planned: &mut Draft) {
        let is_same_base = planned.0.get("base_rfc3339") == call.prior.get("base_rfc3339");
        let is_known = OFFSETS.iter().all(|(name, _)| call.config.get(name).is_none_or(Value::is_known));
        if !(is_same_base && is_known && self.apply(call, planned).is_ok()) {
            PARTS.into_iter().chain(["id", "rfc3339"]).for_each(|name| planned.set_unknown(name));
        }
    }

    fn apply(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        let base = base(call, "base_rfc3339", object)?;
        let add = |moment, (name, unit): &(&str, Unit)| shifted(moment, integer(&object.0, name).unwrap_or(0), *unit);
        let moment = OFFSETS.iter().try_fold(base, add).ok_or_else(out_of_range)?;
        object.set("rfc3339", to_value(&moment));
        set_parts(&moment, object);
        Ok(())
    }

    fn import(&self, call: &Call, id: &str, object: &mut Draft) -> Option<Result<(), Problem>> {
        let names =
            ["offset_years", "offset_months", "offset_days", "offset_hours", "offset_minutes", "offset_seconds"];
        let fields = import_fields(id, "base_rfc3339", &names, object);
        let made = fields.and_then(|()| self.apply(call, object).ok());
        Some(made.ok_or_else(|| invalid_id("`BASE,YEARS,MONTHS,DAYS,HOURS,MINUTES,SECONDS`")))
    }
}

impl Behaviour for Rotating {
    fn validate(&self, config: &Value) -> Result<(), Problem> {
        moment_at(config, "rfc3339")?;
        moment_at(config, UNTIL)?;
        let names = ROTATIONS.map(|(name, _)| name);
        names.iter().try_for_each(|name| at_least(config, name, 1))?;
        needs_one_of(config, &[&names[..], &[UNTIL]].concat())
    }

    fn plan(&self, call: &Call, planned: &mut Draft) {
        if call.prior.is_null() || planned.0 == *call.prior {
            return;
        }
        if is_unset(call.config, UNTIL) {
            planned.set_unknown(UNTIL);
        }
        let mut arguments = ROTATIONS.iter().map(|(name, _)| *name).chain([UNTIL, "rfc3339"]);
        let is_known = arguments.all(|name| call.config.get(name).is_none_or(Value::is_known));
        if !(is_known && self.apply(call, planned).is_ok()) {
            PARTS.into_iter().for_each(|name| planned.set_unknown(name));
        }
    }

    fn replaces(&self, call: &Call, planned: &Value, paths: &mut Vec<Path>) {
        Fixed(&["rfc3339"]).replaces(call, planned, paths);
        set_replacing(paths, UNTIL, false);
    }

    fn apply(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        let base = base(call, "rfc3339", object)?;
        let mut periods = ROTATIONS.iter().map(|(name, unit)| (integer(&object.0, name).unwrap_or(0), *unit));
        let due = match (moment_at(&object.0, UNTIL)?, periods.find(|(count, _)| *count != 0)) {
            (Some(given), _) => given,
            (None, period) => period.and_then(|(count, unit)| shifted(base, count, unit)).ok_or_else(out_of_range)?,
        };
        if object.text(UNTIL).is_none() {
            object.set(UNTIL, to_value(&due));
        }
        set_parts(&due, object);
        Ok(())
    }

    fn has_expired(&self, call: &Call, found: &Value) -> bool {
        moment_at(found, UNTIL).is_ok_and(|due| due.is_some_and(|due| due < moments::since_epoch(call.now)))
    }

    fn import(&self, call: &Call, id: &str, object: &mut Draft) -> Option<Result<(), Problem>> {
        let periods = ["rotation_years", "rotation_months", "rotation_days", "rotation_hours", "rotation_minutes"];
        let fields = [&periods[..], &[UNTIL]].into_iter().find_map(|names| import_fields(id, "rfc3339", names, object));
        let made = fields.and_then(|()| self.apply(call, object).ok());
        Some(made.ok_or_else(|| invalid_id("`BASE,YEARS,MONTHS,DAYS,HOURS,MINUTES` or `BASE,ROTATION`")))
    }
}

impl Behaviour for Sleep {
    fn validate(&self, config: &Value) -> Result<(), Problem> {
        let is_duration = |text: &str| {
            let number = ["ms", "s", "m", "h"].iter().find_map(|unit| text.strip_suffix(unit)).unwrap_or_default();
            number.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
                && !number.is_empty()
                && parse_duration(text).is_some()
        };
        match DURATIONS.iter().find(|name| text(config, name).is_some_and(|text| !is_duration(text))) {
            Some(name) => Err(at(name, invalid(format!("`{name}` is one number and `ms`, `s`, `m` or `h`.")))),
            None => needs_one_of(config, &DURATIONS),
        }
    }

    fn apply(&self, call: &Call, object: &mut Draft) -> Result<(), Problem> {
        object.resolve("id", to_value(&moments::since_epoch(call.now)));
        Ok(())
    }

    fn import(&self, call: &Call, id: &str, object: &mut Draft) -> Option<Result<(), Problem>> {
        let fields = id.split_once(',').map_or(["", ""], <[&str; 2]>::from);
        DURATIONS
            .iter()
            .zip(fields)
            .filter(|(_, text)| !text.is_empty())
            .for_each(|(name, text)| object.set(name, text));
        object.set("id", to_value(&moments::since_epoch(call.now)));
        object.set("triggers", Value::map(Type::String, []));
        Some(self.validate(&object.0).map_err(|_| invalid_id("`CREATE_DURATION,DESTROY_DURATION`; one may be empty")))
    }
}
