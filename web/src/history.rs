//! Adds to a project's history, and writes it as a scenario.

use std::collections::BTreeMap;
use std::rc::Rc;

use yuba_engine::Proposals;
use yuba_lang::Diagnostic;
use yuba_sim::{Locking, Scenario};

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
                Deed::Apply(bindings) => run_words("apply", step, bindings),
                Deed::Cloud { place, edit } => {
                    let sim = |verb: &str| vec!["sim".into(), verb.into(), place.trim().to_owned()];
                    match edit {
                        CloudEdit::Set { path, expression } => {
                            [sim("set"), vec![format!("{path}={expression}")]].concat()
                        }
                        CloudEdit::Delete => sim("rm"),
                        CloudEdit::Fail => sim("fail"),
                        CloudEdit::ForceUnlock { unit, id } => {
                            Locking::Force { unit: unit.clone(), id: id.clone(), expects_error: false }.to_words()
                        }
                        CloudEdit::CancelFailure => {
                            let failure = command(&sim("fail"))?;
                            if let Some(index) = scenario.steps.iter().rposition(|step| *step == failure) {
                                scenario.steps.remove(index);
                                let later = scenario.captions.split_off(&index).into_iter();
                                let later = later.filter(|(at, _)| *at > index).map(|(at, text)| (at - 1, text));
                                scenario.captions.extend(later);
                            }
                            continue;
                        }
                    }
                }
            };
            scenario.captions.extend(said(step).map(|text| (scenario.steps.len(), text.to_owned())));
            scenario.steps.push(command(&words)?);
        }
        write(&mut scenario, &self.history.edits_to(&self.files))?;
        Ok(scenario)
    }
}

/// The caption that a scenario's `$ say` gave the step. Without one, its caption is its command, as code.
pub(crate) fn said(step: &Step) -> Option<&str> {
    let Deed::Command(words) = &step.deed else { return None };
    let code = step.caption.strip_prefix('`').and_then(|rest| rest.strip_suffix('`')).filter(|it| !it.contains('`'));
    let is_command = code.zip(words.first()).is_some_and(|(code, verb)| code.starts_with(verb));
    (!is_command && !step.caption.is_empty()).then_some(&step.caption)
}

/// A `stack plan` or `stack apply` with the step's options.
pub(crate) fn run_words(verb: &str, step: &Step, bindings: &BTreeMap<String, String>) -> Vec<String> {
    let values = BTreeMap::from_iter(step.variables.iter().chain(bindings));
    let mut words = vec!["stack".into(), verb.into()];
    words.extend(values.iter().map(|(name, value)| format!("-var={name}={value}")));
    words.extend(step.unknown.iter().map(|name| format!("-unknown={name}")));
    let is_narrowed = step.proposals != Proposals::default();
    words.extend(is_narrowed.then(|| format!("-proposals={}", step.proposals)));
    words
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
