//! The values that flags take.

use std::time::Duration;

use clap::{Arg, ArgAction, ArgMatches, Args, FromArgMatches};
use yuba_engine::{Argument, Inputs};

/// `-var` and `-var-file` in the order given, since the last one wins.
#[derive(Default)]
pub struct Variables(Vec<Argument>);

impl Variables {
    /// These, over the environment's `TF_VAR_*`.
    pub fn inputs(&self) -> Inputs {
        let environment = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.to_str()?.strip_prefix("TF_VAR_")?.into(), value.to_string_lossy().as_ref().into()))
        });
        Inputs { environment: environment.collect(), arguments: self.0.clone(), ..Inputs::default() }
    }
}

impl Args for Variables {
    fn augment_args(command: clap::Command) -> clap::Command {
        let repeatable = |name: &'static str| Arg::new(name).long(name).action(ArgAction::Append);
        command
            .arg(repeatable("var").value_name("NAME=VALUE").help("Set a variable (repeatable)"))
            .arg(repeatable("var-file").value_name("FILE").help("Set variables from a file (repeatable)"))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Variables::augment_args(command)
    }
}

impl FromArgMatches for Variables {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Variables, clap::Error> {
        let given = |name| {
            matches.indices_of(name).into_iter().flatten().zip(matches.get_many::<String>(name).into_iter().flatten())
        };
        let variables = given("var").map(|(at, text)| (at, Argument::Variable(text.as_str().into())));
        let files = given("var-file").map(|(at, path)| (at, Argument::File(path.as_str().into())));
        let mut all: Vec<_> = variables.chain(files).collect();
        all.sort_by_key(|(at, _)| *at);
        Ok(Variables(all.into_iter().map(|(_, argument)| argument).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Variables::from_arg_matches(matches).map(|variables| *self = variables)
    }
}

/// The spellings that Go's flags allow.
pub fn switch(text: &str) -> Result<bool, &'static str> {
    match text {
        "1" | "t" | "T" | "true" | "True" | "TRUE" => Ok(true),
        "0" | "f" | "F" | "false" | "False" | "FALSE" => Ok(false),
        _ => Err("write `true` or `false`"),
    }
}

/// As Go writes one: `90s`, `1m30s`, `1.5h`.
pub fn duration(text: &str) -> Result<Duration, &'static str> {
    const ADVICE: &str = "write a number and a unit, as in 30s, 5m or 1h30m";
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    if text == "0" {
        return Ok(Duration::ZERO);
    }
    let (mut rest, mut seconds) = (text, 0.0);
    loop {
        let (number, after) = rest.split_at(rest.find(|c| !is_numeric(c)).ok_or(ADVICE)?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let scale = match unit {
            "ns" => 1e-9,
            "us" | "µs" => 1e-6,
            "ms" => 1e-3,
            "s" => 1.0,
            "m" => 60.0,
            "h" => 3600.0,
            _ => return Err(ADVICE),
        };
        seconds += number.parse::<f64>().map_err(|_| ADVICE)? * scale;
        rest = after;
        if rest.is_empty() {
            return Duration::try_from_secs_f64(seconds).map_err(|_| ADVICE);
        }
    }
}
