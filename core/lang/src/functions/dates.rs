//! Timestamps in the form of RFC 3339, and durations such as `1h30m`.

use std::time::Duration;

use chrono::{DateTime, Datelike, FixedOffset, NaiveDate, TimeDelta, Timelike};
use yuba_value::Value;

use super::args::Args;
use super::builtin::{Builtin, Param, Returns};
use super::failure::{Failure, Outcome};

pub(super) type Moment = DateTime<FixedOffset>;

pub(super) static FUNCTIONS: &[Builtin] = &[
    Builtin {
        name: "formatdate",
        doc: "Writes a timestamp in a layout such as `YYYY-MM-DD hh:mm`.",
        example: (r#"formatdate("D MMM YYYY", "2031-07-09T08:00:00Z")"#, r#""9 Jul 2031""#),
        params: &[Param::string("layout"), Param::string("timestamp")],
        returns: Returns::STRING,
        run: |args| lay_out(args.string(0), &moment(args, 1, Strictness::Strict)?).map(Value::string),
    },
    Builtin {
        name: "timeadd",
        doc: "Adds a duration such as `1h30m` to a timestamp.",
        example: (r#"timeadd("2031-07-09T08:00:00Z", "90m")"#, r#""2031-07-09T09:30:00Z""#),
        params: &[Param::string("timestamp"), Param::string("duration")],
        returns: Returns::STRING.or_null(),
        run: |args| {
            let start = moment(args, 0, Strictness::Strict)?;
            let end =
                parse_duration(args.string(1)).and_then(|span| start.checked_add_signed(TimeDelta::nanoseconds(span)));
            end.map(|end| Value::string(rfc3339(&end))).ok_or_else(|| {
                Failure::at(1, "is not a duration")
                    .quoting(args.string(1))
                    .help("The units are h, m, s, ms, us and ns.")
            })
        },
    },
    Builtin {
        name: "timecmp",
        doc: "Gives -1, 0 or 1 as the first timestamp is before, at or after the second.",
        example: (r#"timecmp("2031-07-09T10:00:00+02:00", "2031-07-09T08:00:00Z")"#, "0"),
        params: &[Param::string("first"), Param::string("second")],
        returns: Returns::NUMBER,
        run: |args| {
            Ok((moment(args, 0, Strictness::Lenient)?.cmp(&moment(args, 1, Strictness::Lenient)?) as i64).into())
        },
    },
    Builtin {
        name: "timestamp",
        doc: "Gives the time during apply, and so is unknown in a plan.",
        example: ("length(timestamp())", "20"),
        params: &[],
        returns: Returns::STRING,
        run: |args| {
            Ok(if args.world.is_applying {
                Value::string(format_rfc3339(args.world.machine.now()))
            } else {
                args.unknown_until_apply()
            })
        },
    },
    Builtin {
        name: "plantimestamp",
        doc: "Gives the time at which the plan was made.",
        example: ("length(plantimestamp())", "20"),
        params: &[],
        returns: Returns::STRING.or_null(),
        run: |args| {
            Ok(args.world.planned_at.map_or_else(|| args.unknown_until_apply(), |at| Value::string(format_rfc3339(at))))
        },
    },
];

/// A time since the Unix epoch, in UTC and to the second.
pub fn format_rfc3339(since_epoch: Duration) -> String {
    let seconds = i64::try_from(since_epoch.as_secs()).unwrap_or(i64::MAX);
    rfc3339(&DateTime::from_timestamp(seconds, 0).unwrap_or_default().fixed_offset())
}

/// As Go's `time.Parse` reads it.
pub fn parse_rfc3339(text: &str) -> Option<Moment> {
    parse_moment(text, Strictness::Lenient)
}

/// To the second, in its own zone.
pub fn rfc3339(at: &Moment) -> String {
    let sign = if at.year() < 0 { "-" } else { "" };
    let date = format!("{sign}{:04}-{:02}-{:02}", at.year().abs(), at.month(), at.day());
    format!("{date}T{:02}:{:02}:{:02}{}", at.hour(), at.minute(), at.second(), zone(at, ":", Some("Z")))
}

fn zone(at: &Moment, separator: &str, utc: Option<&str>) -> String {
    let minutes = at.offset().local_minus_utc() / 60;
    let sign = if minutes < 0 { '-' } else { '+' };
    let numeric = || format!("{sign}{:02}{separator}{:02}", minutes.abs() / 60, minutes.abs() % 60);
    utc.filter(|_| minutes == 0).map_or_else(numeric, String::from)
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Strictness {
    Strict,
    /// The hour may have one digit, and a comma may start the fraction.
    Lenient,
    /// Every part but the year may have one digit, and the time or its zone may be missing.
    Yaml,
}

fn moment(args: &Args, index: usize, strictness: Strictness) -> Outcome<Moment> {
    parse_moment(args.string(index), strictness).ok_or_else(|| {
        Failure::at(index, "is not a timestamp").quoting(args.string(index)).help("Write it as `2031-07-09T08:00:00Z`.")
    })
}

fn take_digits<'a>(text: &mut &'a str) -> &'a str {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    *text = rest;
    digits
}

/// Takes `before`, then a number of `fewest` to `most` digits.
fn take_field(text: &mut &str, before: &str, fewest: usize, most: usize) -> Option<u32> {
    *text = text.strip_prefix(before)?;
    Some(take_digits(text)).filter(|digits| (fewest..=most).contains(&digits.len()))?.parse().ok()
}

pub(super) fn parse_moment(mut text: &str, strictness: Strictness) -> Option<Moment> {
    let text = &mut text;
    let (is_strict, is_yaml) = (strictness == Strictness::Strict, strictness == Strictness::Yaml);
    let width = if is_yaml { 1 } else { 2 };
    let year = take_field(text, "", 4, 4)? as i32;
    let date = NaiveDate::from_ymd_opt(year, take_field(text, "-", width, 2)?, take_field(text, "-", width, 2)?)?;
    if is_yaml && text.is_empty() {
        return Some(date.and_hms_opt(0, 0, 0)?.and_utc().fixed_offset());
    }
    let separator = text.get(..1).filter(|separator| *separator == "T" || (is_yaml && "t ".contains(separator)))?;
    *text = if separator == " " { text.trim_start_matches(' ') } else { &text[1..] };
    let hour = take_field(text, "", if is_strict { 2 } else { 1 }, 2)?;
    let (minute, second) = (take_field(text, ":", width, 2)?, take_field(text, ":", width, 2)?);
    let mut fraction = 0;
    if let Some(rest) = text.strip_prefix(|c| c == '.' || (c == ',' && !is_strict)) {
        *text = rest;
        fraction = format!("{:0<9.9}", Some(take_digits(text)).filter(|digits| !digits.is_empty())?).parse().ok()?;
    }
    let offset = match (separator, *text) {
        (" ", "") => 0,
        (" ", _) => return None,
        (_, "Z") => 0,
        _ => {
            let (sign, factor) = if text.starts_with('-') { ("-", -60) } else { ("+", 60) };
            let (hours, minutes) = (take_field(text, sign, 2, 2)?, take_field(text, ":", 2, 2)?);
            let fits = if is_strict { hours < 24 && minutes < 60 } else { hours <= 24 && minutes <= 60 };
            (text.is_empty() && fits).then_some((hours * 60 + minutes) as i32 * factor)?
        }
    };
    let utc = date.and_hms_nano_opt(hour, minute, second, fraction)?.and_utc() - TimeDelta::seconds(offset.into());
    Some(FixedOffset::east_opt(offset).map_or(utc.fixed_offset(), |zone| utc.with_timezone(&zone)))
}

/// In nanoseconds.
pub fn parse_duration(duration: &str) -> Option<i64> {
    let mut rest = duration.strip_prefix(['+', '-']).unwrap_or(duration);
    if rest == "0" {
        return Some(0);
    }
    let mut total: i128 = 0;
    loop {
        let whole = take_digits(&mut rest);
        let mut fraction = "";
        if let Some(after) = rest.strip_prefix('.') {
            rest = after;
            fraction = take_digits(&mut rest);
        }
        let (unit, after) = rest.split_at(rest.find(|c: char| c == '.' || c.is_ascii_digit()).unwrap_or(rest.len()));
        let unit: i64 = match unit {
            _ if whole.is_empty() && fraction.is_empty() => return None,
            "ns" => 1,
            "us" | "µs" | "μs" => 1_000,
            "ms" => 1_000_000,
            "s" => 1_000_000_000,
            "m" => 60_000_000_000,
            "h" => 3_600_000_000_000,
            _ => return None,
        };
        let whole = format!("0{whole}").parse::<u64>().ok()?;
        let fraction = &fraction[..fraction.len().min(19)];
        let part =
            format!("0{fraction}").parse::<f64>().ok()? * (unit as f64 / 10u64.pow(fraction.len() as u32) as f64);
        total = total.checked_add(i128::from(whole) * i128::from(unit) + part as i128)?;
        rest = after;
        if rest.is_empty() {
            return i64::try_from(if duration.starts_with('-') { -total } else { total }).ok();
        }
    }
}

fn lay_out(layout: &str, at: &Moment) -> Outcome<String> {
    let mut result = String::new();
    let mut is_quoted = false;
    let mut rest = layout;
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        if rest.starts_with("''") {
            result.push('\'');
            length = 2;
        } else if first == '\'' {
            is_quoted = !is_quoted;
        } else if first.is_ascii_alphabetic() && !is_quoted {
            length = rest.len() - rest.trim_start_matches(first).len();
            result += &field(&rest[..length], at).ok_or_else(|| {
                Failure::at(0, "has letters that name no part of a date")
                    .quoting(&rest[..length])
                    .help("Put literal letters between single quotes, as in `YYYY-MM-DD'T'hh`.")
            })?;
        } else {
            result.push(first);
        }
        rest = &rest[length..];
    }
    if is_quoted && !layout.ends_with("''") {
        Err(Failure::at(0, "has a single quote that is not closed"))
    } else {
        Ok(result)
    }
}

fn field(letters: &str, at: &Moment) -> Option<String> {
    const DAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
    let width = letters.len();
    let number = |number: u32| format!("{number:0width$}");
    let name = |name: &str| if width == 3 { &name[..3] } else { name }.to_owned();
    let (is_afternoon, clock_hour) = at.hour12();
    Some(match letters {
        "YYYY" => number(at.year() as u32),
        "YY" => number(at.year() as u32 % 100),
        "MMM" | "MMMM" => name(chrono::Month::try_from(at.month() as u8).ok()?.name()),
        "M" | "MM" => number(at.month()),
        "D" | "DD" => number(at.day()),
        "EEE" | "EEEE" => name(DAYS[at.weekday() as usize]),
        "h" | "hh" => number(at.hour()),
        "H" | "HH" => number(clock_hour),
        "AA" => if is_afternoon { "PM" } else { "AM" }.into(),
        "aa" => if is_afternoon { "pm" } else { "am" }.into(),
        "m" | "mm" => number(at.minute()),
        "s" | "ss" => number(at.second()),
        "Z" => zone(at, ":", Some("Z")),
        "ZZZ" => zone(at, "", Some("UTC")),
        "ZZZZ" => zone(at, "", None),
        "ZZZZZ" => zone(at, ":", None),
        _ => return None,
    })
}
