//! What a person does to the cloud behind the planner's back: `sim set`, `sim rm` and `sim fail`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use yuba_engine::{InstanceAddr, Mode};
use yuba_lang::{Diagnostic, clean_path};
use yuba_value::Str;

/// Carried out by [`crate::SimProviders::tamper`].
#[derive(Clone, Debug, PartialEq)]
pub enum Tampering {
    Set(Locator, Vec<Assignment>),
    Remove(Locator),
    /// The next create, update or delete there fails. The object need not exist yet.
    Fail(Locator),
}

/// `ADDRESS`, or `UNIT:ADDRESS` where several units have the same one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Locator {
    pub unit: Option<Str>,
    pub address: InstanceAddr,
}

/// `ATTR=EXPR`
#[derive(Clone, Debug, PartialEq)]
pub struct Assignment {
    /// An attribute, or a part of one: `tags.Name`, `launch_template[0].version`.
    pub path: String,
    pub expression: String,
}

impl Tampering {
    /// From the words after `sim`, such as `["set", "aws_vpc.main", "tags={}"]`.
    pub fn from_words(words: &[String]) -> Result<Tampering, Diagnostic> {
        match Vec::from_iter(words.iter().map(String::as_str))[..] {
            ["set", place, ref assignments @ ..] if !assignments.is_empty() => {
                let assignments = assignments.iter().map(|text| text.parse()).collect::<Result<_, _>>()?;
                Ok(Tampering::Set(place.parse()?, assignments))
            }
            ["rm", place] => Ok(Tampering::Remove(place.parse()?)),
            ["fail", place] => Ok(Tampering::Fail(place.parse()?)),
            _ => Err(Diagnostic::error("Invalid sim command")
                .detail("The forms are `sim set ADDRESS ATTR=EXPR…`, `sim rm|fail ADDRESS` and `sim lock [UNIT]`.")),
        }
    }

    pub fn to_words(&self) -> Vec<String> {
        let (verb, locator, assignments) = match self {
            Tampering::Set(locator, assignments) => ("set", locator, assignments.as_slice()),
            Tampering::Remove(locator) => ("rm", locator, &[][..]),
            Tampering::Fail(locator) => ("fail", locator, &[][..]),
        };
        let assignments = assignments.iter().map(|Assignment { path, expression }| format!("{path}={expression}"));
        [verb.into(), locator.to_string()].into_iter().chain(assignments).collect()
    }
}

impl FromStr for Locator {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Locator, Diagnostic> {
        let (unit, address) = match text.split_once(':') {
            Some((unit, address)) if !unit.contains('[') => (Some(clean_path(unit).into()), address),
            _ => (None, text),
        };
        let address: InstanceAddr = address.parse()?;
        if address.resource.mode != Mode::Managed || address.resource.ty == "terraform_data" {
            return Err(Diagnostic::error("No such simulated object")
                .detail(format!("{address} has no object in the cloud: only a provider's resources do.")));
        }
        Ok(Locator { unit, address })
    }
}

impl fmt::Display for Locator {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.unit.iter().try_for_each(|unit| write!(f, "{unit}:"))?;
        self.address.fmt(f)
    }
}

impl FromStr for Assignment {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Assignment, Diagnostic> {
        let (path, expression) = text.split_once('=').ok_or_else(|| {
            Diagnostic::error("Invalid sim command")
                .detail("A change is written `ATTR=EXPR`, as one word.")
                .help("For example, `desired_capacity=9` or `'tags.Name=\"web\"'`.")
        })?;
        Ok(Assignment { path: path.into(), expression: expression.into() })
    }
}
