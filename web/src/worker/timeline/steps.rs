//! Makes a project's history of a scenario.

use std::collections::{BTreeMap, BTreeSet};

use yuba_sim::{Run, Scenario};

use crate::history::{Deed, History, Step};

/// Files that are written after the last command are in no step: they are the project's pending edits.
pub fn history_of(scenario: &Scenario) -> History {
    let (mut history, mut files, mut present) = (History::default(), BTreeMap::new(), BTreeSet::new());
    let mut last_run: Option<&Run> = None;
    // The caption of an `rm` that only removes a file goes to the step that the edit belongs to.
    let mut said: Vec<&str> = Vec::new();
    for (index, step) in scenario.steps.iter().enumerate() {
        said.extend(scenario.captions.get(&index).map(String::as_str));
        let words = match step {
            yuba_sim::Step::Write { path, text } => {
                present.insert(path);
                files.insert(path.clone(), Some(text.clone()));
                continue;
            }
            yuba_sim::Step::Remove { path } if present.remove(path) => {
                files.insert(path.clone(), None);
                continue;
            }
            // What is no file may be a local statefile.
            yuba_sim::Step::Remove { path } => vec!["rm".into(), path.clone()],
            yuba_sim::Step::Sim(tampering) => [vec!["sim".into()], tampering.to_words()].concat(),
            yuba_sim::Step::Lock(locking) => locking.to_words(),
            yuba_sim::Step::Run(run) => {
                last_run = Some(run);
                run.words().to_vec()
            }
        };
        // A run names its own options. Any other step is shown with a plan, which takes those of the run before.
        let inherited = last_run.filter(|_| !matches!(step, yuba_sim::Step::Run(_)));
        history.steps.push(Step {
            caption: if said.is_empty() { caption(&words) } else { std::mem::take(&mut said).join("\n\n") },
            files: std::mem::take(&mut files),
            variables: inherited.map(yuba_sim::Run::variables).unwrap_or_default(),
            unknown: BTreeSet::new(),
            proposals: inherited.and_then(|run| run.proposals.clone()).unwrap_or_default(),
            deed: Deed::Command(words),
        });
    }
    history
}

/// The command, without the values that it gives to variables and attributes.
fn caption(words: &[String]) -> String {
    let is_set = words.starts_with(&["sim".into(), "set".into()]);
    let shown = words.iter().enumerate().filter(|(_, word)| *word != "-expect-error").map(|(index, word)| {
        let (flag, rest) = word.strip_prefix("-var=").map_or(("", word.as_str()), |rest| ("-var=", rest));
        let assigns = !flag.is_empty() || (is_set && index > 2) || (index > 0 && words[index - 1] == "-var");
        rest.split_once('=').filter(|_| assigns).map_or_else(|| word.clone(), |(name, _)| format!("{flag}{name}=…"))
    });
    format!("`{}`", shown.collect::<Vec<_>>().join(" "))
}
