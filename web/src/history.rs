//! Adds to a project's history, and writes it as a scenario.

use std::collections::BTreeMap;
use std::rc::Rc;

use yuba_engine::Proposals;
use yuba_lang::Diagnostic;
use yuba_sim::Scenario;

use crate::Project;
use crate::protocol::CloudEdit;

pub use yuba_sim::history::{Deed, History, Step};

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
