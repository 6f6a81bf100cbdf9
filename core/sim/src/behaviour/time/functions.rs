//! The time provider's functions.

use chrono::{DateTime, Datelike, Month};
use yuba_lang::Diagnostic;
use yuba_lang::functions::{parse_duration, parse_rfc3339};
use yuba_value::{Number, Type, Value};

use super::moments::{Moment, PARTS, parts, to_value};
use crate::behaviour::utility::invalid;
use crate::behaviour::{Function, signature};

const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

pub(in crate::behaviour) const FUNCTIONS: &[Function] = &[
    Function {
        name: "duration_parse",
        signature: || signature("duration", Type::String, duration_parts(0).ty()),
        call: duration,
    },
    Function {
        name: "rfc3339_parse",
        signature: || signature("timestamp", Type::String, described(&Moment::default(), "rfc3339").ty()),
        call: timestamp,
    },
    Function {
        name: "unix_timestamp_parse",
        signature: || signature("unix_timestamp", Type::Number, described(&Moment::default(), "unix").ty()),
        call: unix_timestamp,
    },
];

fn duration(arguments: &[Value]) -> Result<Value, Diagnostic> {
    let span = arguments.first().and_then(|text| parse_duration(text.as_str()?));
    span.map(duration_parts).ok_or_else(|| invalid("The argument is not a duration such as `1h30m`."))
}

fn timestamp(arguments: &[Value]) -> Result<Value, Diagnostic> {
    let moment = arguments.first().and_then(|text| parse_rfc3339(text.as_str()?));
    let moment = moment.ok_or_else(|| invalid("The argument is not a timestamp such as `2031-07-09T08:00:00Z`."))?;
    Ok(described(&moment, "rfc3339"))
}

fn unix_timestamp(arguments: &[Value]) -> Result<Value, Diagnostic> {
    let moment = arguments.first().and_then(|seconds| DateTime::from_timestamp(seconds.as_number()?.to_i64()?, 0));
    let moment = moment.ok_or_else(|| invalid("The argument is not a whole number of seconds within the calendar."))?;
    Ok(described(&moment.fixed_offset(), "unix"))
}

fn duration_parts(nanoseconds: i64) -> Value {
    let fraction = |unit: i64| {
        let count = (nanoseconds / unit) as f64 + (nanoseconds % unit) as f64 / unit as f64;
        Number::from_f64(count).map_or(Value::null(Type::Number), Value::from)
    };
    Value::object([
        ("hours".into(), fraction(3_600_000_000_000)),
        ("minutes".into(), fraction(60_000_000_000)),
        ("seconds".into(), fraction(1_000_000_000)),
        ("milliseconds".into(), (nanoseconds / 1_000_000).into()),
        ("microseconds".into(), (nanoseconds / 1000).into()),
        ("nanoseconds".into(), nanoseconds.into()),
    ])
}

/// Each function leaves out the form that it was `given`.
fn described(at: &Moment, given: &str) -> Value {
    let (week, weekday) = (at.iso_week(), at.weekday().num_days_from_sunday());
    let numbers = PARTS.into_iter().zip(parts(at)).chain([
        ("iso_year", week.year().into()),
        ("iso_week", week.week().into()),
        ("weekday", weekday.into()),
        ("year_day", at.ordinal().into()),
    ]);
    let all = numbers.map(|(name, number)| (name, Value::from(number))).chain([
        ("month_name", Month::try_from(at.month() as u8).map_or("", |month| month.name()).into()),
        ("weekday_name", WEEKDAYS[weekday as usize].into()),
        ("rfc3339", to_value(at)),
    ]);
    Value::object(all.filter(|(name, _)| *name != given).map(|(name, value)| (name.into(), value)))
}
