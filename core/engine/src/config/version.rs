//! Version constraints. Their operators are OpenTofu's, which differ from Cargo's: `~> 1.2` allows all of 1.x from 1.2.

use std::fmt;
use std::str::FromStr;

use yuba_lang::Diagnostic;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(semver::Version);

/// All of them must hold.
#[derive(Clone, Debug, Default)]
pub struct VersionConstraints(Vec<Constraint>);

#[derive(Clone, Debug, PartialEq)]
struct Constraint {
    operator: &'static str,
    version: semver::Version,
    /// How many numbers are written.
    precision: usize,
}

fn parse_version(text: &str) -> Option<(semver::Version, usize)> {
    let text = text.strip_prefix('v').unwrap_or(text);
    let (numbers, suffix) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
    let precision = numbers.split('.').count();
    let padded = format!("{numbers}{}{suffix}", ".0".repeat(3usize.checked_sub(precision)?));
    Some((padded.parse().ok()?, precision))
}

impl FromStr for Version {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Version, Diagnostic> {
        let invalid = || Diagnostic::error("Invalid version").detail(format!("`{text}` is not a version number."));
        Ok(Version(parse_version(text).ok_or_else(invalid)?.0))
    }
}

impl FromStr for VersionConstraints {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<VersionConstraints, Diagnostic> {
        let parse = |text: &str| {
            let operator = ["~>", ">=", "<=", "!=", ">", "<", "=", ""].into_iter().find(|op| text.starts_with(op))?;
            let (version, precision) = parse_version(text.strip_prefix(operator)?.trim())?;
            let operator = if operator == "=" { "" } else { operator };
            Some(Constraint { operator, version, precision: if operator == "~>" { precision } else { 3 } })
        };
        let parts = text.split(',').map(str::trim).filter(|_| !text.trim().is_empty());
        parts.map(parse).collect::<Option<_>>().map(VersionConstraints).ok_or_else(|| {
            Diagnostic::error("Invalid version constraint")
                .detail(format!("`{text}` is not a version constraint."))
                .help("Write it like `~> 6.0` or `>= 1.2, < 2`.")
        })
    }
}

impl VersionConstraints {
    /// A pre-release is allowed only where a constraint names it.
    pub fn allows(&self, Version(version): &Version) -> bool {
        (version.pre.is_empty() || self.0.iter().any(|constraint| constraint.version == *version))
            && self.0.iter().all(|constraint| constraint.allows(version))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn add(&mut self, more: &VersionConstraints) {
        for constraint in &more.0 {
            if !self.0.contains(constraint) {
                self.0.push(constraint.clone());
            }
        }
    }
}

impl Constraint {
    fn allows(&self, version: &semver::Version) -> bool {
        let order = version.cmp_precedence(&self.version);
        match self.operator {
            ">" => order.is_gt(),
            ">=" => order.is_ge(),
            "<" => order.is_lt(),
            "<=" => order.is_le(),
            "!=" => order.is_ne(),
            "~>" => {
                let same_minor = self.precision < 3 || version.minor == self.version.minor;
                order.is_ge() && version.major == self.version.major && same_minor
            }
            _ => order.is_eq(),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// As OpenTofu writes them: `>= 5.0.0, ~> 5.2`.
impl fmt::Display for VersionConstraints {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut constraints: Vec<_> = self.0.iter().collect();
        constraints.sort_by_key(|constraint| &constraint.version);
        let written = constraints.into_iter().map(|Constraint { operator, version, precision }| match precision {
            3 => format!("{operator} {version}").trim_start().into(),
            _ => format!("{operator} {}.{}", version.major, version.minor),
        });
        f.write_str(&written.collect::<Vec<_>>().join(", "))
    }
}
