//! How a project came to be: the steps of its scenario, then what the person did. Replaying them gives its world again.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use yuba_engine::Proposals;
use yuba_lang::Diagnostic;
use yuba_sim::Scenario;

use crate::Project;
use crate::protocol::{Bindings, CloudEdit};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct History {
    /// The world before the first step. Empty, unless the project came with a world and no steps.
    pub start: String,
    pub steps: Vec<Step>,
}

/// Lets two `Rc`s of one history compare without reading it.
impl Eq for History {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// Says what happens. It holds no value, since that may be a secret.
    pub caption: String,
    /// The files written, or else removed, since the step before.
    pub files: BTreeMap<String, Option<String>>,
    /// As in [`Project`], at the time.
    pub variables: BTreeMap<String, String>,
    pub unknown: BTreeSet<String>,
    pub proposals: Proposals,
    pub deed: Deed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Deed {
    /// The words of a scenario's step, such as `stack` and `apply`.
    Command(Vec<String>),
    /// The Apply button. Unlike `$ stack apply`, it stops at what was deferred.
    Apply(Bindings),
    Cloud {
        place: String,
        edit: CloudEdit,
    },
}

impl History {
    /// The files once this many steps have been taken.
    pub fn files_after(&self, steps: usize) -> BTreeMap<String, String> {
        let written: BTreeMap<_, _> = self.steps.iter().take(steps).flat_map(|step| &step.files).collect();
        written.into_iter().filter_map(|(path, text)| Some((path.clone(), text.clone()?))).collect()
    }

    /// What a further step would have to write and remove to arrive at `files`.
    pub fn edits_to(&self, files: &BTreeMap<String, String>) -> BTreeMap<String, Option<String>> {
        let known = self.files_after(self.steps.len());
        let paths = known.keys().chain(files.keys()).filter(|path| known.get(*path) != files.get(*path));
        paths.map(|path| (path.clone(), files.get(path).cloned())).collect()
    }

    /// Drops the values that were typed for these variables.
    pub fn forget(&mut self, names: &BTreeSet<String>) {
        for step in &mut self.steps {
            step.variables.retain(|name, _| !names.contains(name));
            match &mut step.deed {
                Deed::Apply(bindings) => bindings.retain(|name, _| !names.contains(name)),
                Deed::Command(words) => drop_assignments(words, names),
                Deed::Cloud { .. } => {}
            }
        }
    }
}

impl Project {
    /// The step that does this to the project as it stands.
    pub fn step(&self, caption: String, deed: Deed) -> Step {
        let Project { variables, unknown, proposals, .. } = self.clone();
        Step { caption, files: self.history.edits_to(&self.files), variables, unknown, proposals, deed }
    }

    /// Takes the world that a step led to, and remembers the step.
    pub fn advance(&mut self, step: Step, world: String) {
        let (before, history) = (std::mem::replace(&mut self.world, world), Rc::make_mut(&mut self.history));
        if history.steps.is_empty() {
            history.start = before;
        }
        history.steps.push(step);
    }

    /// The history as a scenario, followed by the edits since. It leaves out [`History::start`], which no step can
    /// express, and its `stack apply` goes on with what the Apply button left deferred.
    pub fn scenario(&self) -> Result<Scenario, Diagnostic> {
        let mut scenario = Scenario::from_files(&self.description, &BTreeMap::new())?;
        for step in &self.history.steps {
            write(&mut scenario, &step.files)?;
            let words = match &step.deed {
                Deed::Command(words) => words.clone(),
                Deed::Apply(bindings) => {
                    let values = BTreeMap::from_iter(step.variables.iter().chain(bindings));
                    let mut words = vec!["stack".into(), "apply".into()];
                    words.extend(values.iter().map(|(name, value)| format!("-var={name}={value}")));
                    words.extend(step.unknown.iter().map(|name| format!("-unknown={name}")));
                    let is_narrowed = step.proposals != Proposals::default();
                    words.extend(is_narrowed.then(|| format!("-proposals={}", step.proposals)));
                    words
                }
                Deed::Cloud { place, edit } => {
                    let sim = |verb: &str| vec!["sim".into(), verb.into(), place.trim().to_owned()];
                    match edit {
                        CloudEdit::Set { path, expression } => {
                            [sim("set"), vec![format!("{path}={expression}")]].concat()
                        }
                        CloudEdit::Delete => sim("rm"),
                        CloudEdit::Fail => sim("fail"),
                        CloudEdit::CancelFailure => {
                            let failure = command(&sim("fail"))?;
                            let set = scenario.steps.iter().rposition(|step| *step == failure);
                            set.into_iter().for_each(|index| _ = scenario.steps.remove(index));
                            continue;
                        }
                    }
                }
            };
            scenario.steps.push(command(&words)?);
        }
        write(&mut scenario, &self.history.edits_to(&self.files))?;
        Ok(scenario)
    }
}

fn write(scenario: &mut Scenario, files: &BTreeMap<String, Option<String>>) -> Result<(), Diagnostic> {
    let removed = files.iter().filter(|(_, text)| text.is_none());
    scenario.steps.extend(removed.map(|(path, _)| yuba_sim::Step::Remove { path: path.clone() }));
    let written = files.iter().filter_map(|(path, text)| Some((path.clone(), text.clone()?))).collect();
    scenario.steps.extend(Scenario::from_files("", &written)?.steps);
    Ok(())
}

/// The scenario's step of these words.
pub fn command(words: &[String]) -> Result<yuba_sim::Step, Diagnostic> {
    let quoted = words.iter().map(|word| format!(" '{}'", word.replace('\'', r"'\''")));
    format!("${}", quoted.collect::<String>()).parse()
}

/// Drops each `-var=NAME=…` and `-var NAME=…` for these names.
fn drop_assignments(words: &mut Vec<String>, names: &BTreeSet<String>) {
    let assigns = |text: &str| text.split_once('=').is_some_and(|(name, _)| names.contains(name));
    words.retain(|word| !word.strip_prefix("-var=").is_some_and(assigns));
    while let Some(index) = words.windows(2).position(|pair| pair[0] == "-var" && assigns(&pair[1])) {
        words.drain(index..index + 2);
    }
}
