//! How a project came to be: the steps of its scenario, then what the person did. Replaying them gives its world again.
//! Saved work and links both store these types as they are.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use yuba_engine::Proposals;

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
    /// What a scenario's `$ say` gives. Any other caption holds no value, since that may be a secret.
    pub caption: String,
    /// The files written, or else removed, since the step before.
    pub files: BTreeMap<String, Option<String>>,
    /// Those of the project, at the time.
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
    Apply(BTreeMap<String, String>),
    Cloud {
        place: String,
        edit: CloudEdit,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum CloudEdit {
    Set {
        path: String,
        expression: String,
    },
    Delete,
    Fail,
    CancelFailure,
    /// Here the place is the name of the unit's statefile.
    ForceUnlock {
        unit: String,
        id: String,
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

    /// Drops the values that were typed for these variables. Answers the names that had one.
    pub fn forget(&mut self, names: &BTreeSet<String>) -> BTreeSet<String> {
        let mut found = BTreeSet::new();
        // An input is `NAME`, `NAME.ATTR` or `NAME["KEY"]`, perhaps followed by `=VALUE`.
        let mut catches = |input: &str| {
            let name = names.get(input.split(['.', '[', '=']).next().unwrap_or(input).trim());
            found.extend(name.cloned());
            name.is_some()
        };
        for step in &mut self.steps {
            step.variables.retain(|name, _| !catches(name));
            match &mut step.deed {
                Deed::Apply(bindings) => bindings.retain(|name, _| !catches(name)),
                Deed::Command(words) => {
                    words.retain(|word| !word.strip_prefix("-var=").is_some_and(&mut catches));
                    while let Some(index) = words.windows(2).position(|pair| pair[0] == "-var" && catches(&pair[1])) {
                        words.drain(index..index + 2);
                    }
                }
                Deed::Cloud { .. } => {}
            }
        }
        found
    }
}
