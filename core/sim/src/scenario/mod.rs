//! A scenario: one text file with a description, then files and steps in order.

mod locking;
mod parse;
mod pin;
mod run;
mod write;

use std::collections::BTreeMap;
use std::fmt;

use yuba_lang::{Diagnostic, Span, clean_path};

use crate::Tampering;
use crate::lesson::{Lesson, Solution};

pub use locking::Locking;
pub use pin::Pin;
pub use run::Run;

const STEP_START: &str = "-- $ ";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scenario {
    /// From a first line like `# Title`, which is no part of the description.
    pub title: Option<String>,
    pub description: String,
    /// Of a lesson, only the starter's.
    pub steps: Vec<Step>,
    /// What `$ say` gives, by index into `steps`.
    pub captions: BTreeMap<usize, String>,
    pub pin: Option<Pin>,
    pub lesson: Option<Lesson>,
    pub places: Places,
}

/// The heading of each step that was read from a file. Two scenarios are equal wherever they were written.
#[derive(Clone, Debug, Default)]
pub struct Places(Vec<Span>);

impl Places {
    pub fn of(&self, step: usize) -> Option<&Span> {
        self.0.get(step)
    }
}

impl PartialEq for Places {
    fn eq(&self, _: &Places) -> bool {
        true
    }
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
    /// `-- $ sim lock … --` and `-- $ force-unlock ID --`
    Lock(Locking),
}

impl Step {
    /// From `-expect-error`: the step is there to show an error.
    pub fn expects_error(&self) -> bool {
        matches!(
            self,
            Step::Run(Run { expects_error: true, .. }) | Step::Lock(Locking::Force { expects_error: true, .. })
        )
    }
}

impl Scenario {
    /// `name` is what messages call the file.
    pub fn parse(name: &str, text: &str) -> Result<Scenario, Diagnostic> {
        parse::parse(name, text)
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
        Ok(Scenario { description: check("the description", description)?, steps, ..Scenario::default() })
    }

    pub fn solution(&self) -> Option<&Solution> {
        self.lesson.as_ref()?.solution.as_ref()
    }

    /// The starter's steps and then the solution's, as one scenario.
    pub fn solved(&self) -> Option<Scenario> {
        let (solution, mut solved) = (self.solution()?, self.clone());
        solved.captions.extend(solution.captions.iter().map(|(index, text)| (index + self.steps.len(), text.clone())));
        solved.steps.extend(solution.steps.iter().cloned());
        solved.places.0.extend(solution.places.0.iter().cloned());
        solved.lesson.as_mut()?.solution = None;
        Some(solved)
    }

    /// Whoever plans on from where the scenario ends takes over this run's options.
    pub fn last_run(&self) -> Option<&Run> {
        self.steps.iter().rev().find_map(|step| if let Step::Run(run) = step { Some(run) } else { None })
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

/// Whether a file's heading reads as a step that lacks its `$`, like `hint` or `plan -var=a=1`.
fn lacks_dollar(path: &str) -> bool {
    let verb = path.trim_start_matches(['$', ' ']).split(' ').next().unwrap_or_default();
    let steps = ["plan", "apply", "destroy", "stack", "sim", "rm", "force-unlock"];
    steps.contains(&verb) || parse::NOTES.contains(&verb) || verb.starts_with("-chdir=")
}

/// From what stands between the dashes.
impl std::str::FromStr for Step {
    type Err = Diagnostic;

    fn from_str(heading: &str) -> Result<Step, Diagnostic> {
        let Some(command) = heading.strip_prefix('$').filter(|rest| rest.is_empty() || rest.starts_with(' ')) else {
            if lacks_dollar(heading) {
                return Err(malformed("This heading names a file, but reads like a step.")
                    .help("Start a step with `$` and a space. Start a file of this name with `./`."));
            }
            return Ok(Step::Write { path: project_path(heading)?, text: String::new() });
        };
        let words = shlex::split(command).ok_or_else(|| malformed("A quote in this step is never closed."))?;
        if let Some(locking) = Locking::from_words(&words) {
            return locking.map(Step::Lock);
        }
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
            Step::Write { path, .. } if lacks_dollar(path) => return write!(f, "./{path}"),
            Step::Write { path, .. } => return f.write_str(path),
            Step::Remove { path } => vec!["rm".into(), path.clone()],
            Step::Run(run) => run.words().to_vec(),
            Step::Sim(tampering) => [vec!["sim".into()], tampering.to_words()].concat(),
            Step::Lock(locking) => locking.to_words(),
        };
        let quoter = shlex::Quoter::new().allow_nul(true);
        write!(f, "$ {}", quoter.join(words.iter().map(String::as_str)).map_err(|_| fmt::Error)?)
    }
}
