//! Times as the time provider reads, shifts and reports them.

use std::time::Duration;

use chrono::{DateTime, Datelike, FixedOffset, Months, TimeDelta, Timelike};
use yuba_engine::provider::Problem;
use yuba_lang::functions::{parse_rfc3339, rfc3339};
use yuba_value::Value;

use crate::behaviour::utility::invalid;
use crate::behaviour::{Draft, at, text};

pub(super) type Moment = DateTime<FixedOffset>;

pub(super) const PARTS: [&str; 7] = ["year", "month", "day", "hour", "minute", "second", "unix"];

#[derive(Clone, Copy)]
pub(super) enum Unit {
    Months(i64),
    Seconds(i64),
}

pub(super) fn since_epoch(now: Duration) -> Moment {
    DateTime::from_timestamp(now.as_secs() as i64, 0).unwrap_or_default().fixed_offset()
}

/// `None` when the attribute is unset or unknown.
pub(super) fn moment_at(object: &Value, name: &str) -> Result<Option<Moment>, Problem> {
    let wrong =
        || at(name, invalid(format!("`{name}` is not a timestamp.")).help("Write it as `2031-07-09T08:00:00Z`."));
    text(object, name).map(|text| parse_rfc3339(text).ok_or_else(wrong)).transpose()
}

pub(super) fn to_value(moment: &Moment) -> Value {
    Value::string(rfc3339(moment))
}

/// As in Go, days that the new month lacks run on into the next: a month after 31 January is in March.
pub(super) fn shifted(moment: Moment, count: i64, unit: Unit) -> Option<Moment> {
    match unit {
        Unit::Seconds(each) => moment.checked_add_signed(TimeDelta::try_seconds(count.checked_mul(each)?)?),
        Unit::Months(each) => {
            let (first, months) =
                (moment.with_day(1)?, Months::new(count.checked_mul(each)?.unsigned_abs().try_into().ok()?));
            let first = if count < 0 { first.checked_sub_months(months) } else { first.checked_add_months(months) };
            first?.checked_add_signed(TimeDelta::try_days(moment.day0().into())?)
        }
    }
}

/// In the order of [`PARTS`].
pub(super) fn parts(at: &Moment) -> [i64; 7] {
    let [month, day, hour, minute, second] = [at.month(), at.day(), at.hour(), at.minute(), at.second()].map(i64::from);
    [at.year().into(), month, day, hour, minute, second, at.timestamp()]
}

pub(super) fn set_parts(moment: &Moment, object: &mut Draft) {
    PARTS.into_iter().zip(parts(moment)).for_each(|(name, part)| object.set(name, part));
}
