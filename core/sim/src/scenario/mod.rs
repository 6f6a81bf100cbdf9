//! A scenario: one text file with a description, then files and steps in order.

mod run;

use std::collections::BTreeMap;
use std::fmt;

use yuba_lang::{Diagnostic, Source, clean_path};

use crate::Tampering;

pub use run::Run;

const STEP_START: &str = "-- $ ";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scenario {
    pub description: String,
    pub steps: Vec<Step>,
}

/// Paths are relative to the project, and stay inside it.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// `-- PATH --`
    Write { path: String, text: String },
    /// `-- $ rm PATH --`
    Remove { path: String },
    /// `-- $ [stack] plan|apply|destroy ARGS --`
    Run(Run),
    /// `-- $ sim set|rm|fail … --`
    Sim(Tampering),
}

impl Scenario {
    /// `name` is what messages call the file.
    pub fn parse(name: &str, text: &str) -> Result<Scenario, Diagnostic> {
        let source = Source::new(name, text);
        let body = text.strip_prefix('\u{feff}').unwrap_or(text);
        let mut scenario = Scenario::default();
        let mut offset = text.len() - body.len();
        for line in body.split_inclusive('\n') {
            let span = source.span(offset..offset + line.trim_end().len());
            scenario.read_line(line).map_err(|problem| problem.at(&span))?;
            offset += line.len();
        }
        if scenario.steps.is_empty() {
            return Err(malformed(format!("{name} has no files and no steps."))
                .help("Start each file with a line like `-- main.tf --`.")
                .at(&source.span(0..0)));
        }
        Ok(scenario)
    }

    /// A scenario that only writes `files`. Refuses what the format cannot hold.
    pub fn from_files(description: &str, files: &BTreeMap<String, String>) -> Result<Scenario, Diagnostic> {
        let check = |name: &str, text: &str| match text
            .lines()
            .position(|line| heading(line).is_some() || line.starts_with(STEP_START))
        {
            Some(index) => Err(malformed(format!("Line {} of {name} would be read as a heading.", index + 1))),
            None => Ok(text.to_owned()),
        };
        let write = |(path, text): (&String, &String)| {
            Ok::<_, Diagnostic>(Step::Write { path: project_path(path)?, text: check(path, text)? })
        };
        let steps = files.iter().map(write).collect::<Result<_, _>>()?;
        Ok(Scenario { description: check("the description", description)?, steps })
    }

    fn read_line(&mut self, line: &str) -> Result<(), Diagnostic> {
        match (heading(line), self.steps.last_mut()) {
            (Some(heading), _) => self.steps.push(heading.parse()?),
            _ if line.starts_with(STEP_START) => return Err(malformed("A step's line has to end in ` --`.")),
            (None, None) => self.description.push_str(line),
            (None, Some(Step::Write { text, .. })) => text.push_str(line),
            (None, Some(_)) if line.trim().is_empty() => {}
            (None, Some(_)) => {
                return Err(malformed("This text follows a step, so it belongs to no file.")
                    .help("Start a file with a line like `-- main.tf --`."));
            }
        }
        Ok(())
    }
}

fn heading(line: &str) -> Option<&str> {
    line.trim_end().strip_prefix("-- ")?.strip_suffix(" --")
}

fn malformed(detail: impl Into<yuba_value::Str>) -> Diagnostic {
    Diagnostic::error("Malformed scenario").detail(detail)
}

/// The plain form of a path that names a file within the project.
pub(crate) fn project_path(path: &str) -> Result<String, Diagnostic> {
    let clean = clean_path(path.trim());
    let is_outside = matches!(clean.split('/').next(), Some("" | "." | ".."));
    let is_odd = clean.contains(['\\', ':']) || clean.contains(char::is_control) || clean.starts_with("$ ");
    if is_outside || is_odd {
        return Err(Diagnostic::error("Invalid file path")
            .detail(format!("{path:?} does not name a file inside the project."))
            .help("Write a path like `net/main.tf`: relative, with `/` between folders, and without `..` or `:`."));
    }
    Ok(clean)
}

/// From what stands between the dashes.
impl std::str::FromStr for Step {
    type Err = Diagnostic;

    fn from_str(heading: &str) -> Result<Step, Diagnostic> {
        let Some(command) = heading.strip_prefix('$').filter(|rest| rest.is_empty() || rest.starts_with(' ')) else {
            return Ok(Step::Write { path: project_path(heading)?, text: String::new() });
        };
        let words = shlex::split(command).ok_or_else(|| malformed("A quote in this step is never closed."))?;
        match words.as_slice() {
            [verb, path] if verb == "rm" => Ok(Step::Remove { path: project_path(path)? }),
            [verb, ..] if verb == "rm" => Err(malformed("`rm` takes one path.")),
            [verb, rest @ ..] if verb == "sim" => Tampering::from_words(rest).map(Step::Sim),
            _ => Run::from_words(&words).map(Step::Run),
        }
    }
}

/// What stands between the dashes.
impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let words = match self {
            Step::Write { path, .. } => return f.write_str(path),
            Step::Remove { path } => vec!["rm".into(), path.clone()],
            Step::Run(run) => run.words().to_vec(),
            Step::Sim(tampering) => [vec!["sim".into()], tampering.to_words()].concat(),
        };
        let quoter = shlex::Quoter::new().allow_nul(true);
        write!(f, "$ {}", quoter.join(words.iter().map(String::as_str)).map_err(|_| fmt::Error)?)
    }
}

/// A text that lacks its last line break gets one.
impl fmt::Display for Scenario {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let ending = |text: &str| if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        write!(f, "{}{}", self.description, ending(&self.description))?;
        self.steps.iter().try_for_each(|step| match step {
            Step::Write { text, .. } => write!(f, "-- {step} --\n{text}{}", ending(text)),
            _ => writeln!(f, "-- {step} --"),
        })
    }
}
