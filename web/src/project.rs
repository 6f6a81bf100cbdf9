//! Everything that a person has made in the page: files, variable values, and what they have applied.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use yuba_engine::Proposals;
use yuba_engine::stack::Upstream;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Project {
    pub description: String,
    /// Texts by path, such as `network/main.tf`.
    pub files: BTreeMap<String, String>,
    /// Folders that were added by themselves. Any other exists only through its files.
    pub added_folders: BTreeSet<String>,
    /// Values for root variables, as `TF_VAR_name` would give them.
    pub variables: BTreeMap<String, String>,
    /// What is planned as unknown, as `-unknown` names it: `NAME` or `NAME.ATTR`.
    #[serde(default)]
    pub unknown: BTreeSet<String>,
    #[serde(default)]
    pub upstream: Upstream,
    #[serde(default)]
    pub proposals: Proposals,
    /// The simulated cloud and the statefiles, as the sandbox saved them. Only the worker reads it.
    /// Empty when nothing has been applied.
    pub world: String,
    /// The steps that led to the world.
    #[serde(default)]
    pub history: std::rc::Rc<crate::history::History>,
}

/// A path's folder, which is empty at the top, and its last name.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// What follows `entry` in `path`, if the path is that file or folder or lies in it.
fn within<'a>(path: &'a str, entry: &str) -> Option<&'a str> {
    path.strip_prefix(entry).filter(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Where `path` is once the file or folder `from` is called `to`.
pub fn moved(path: &str, from: &str, to: &str) -> String {
    within(path, from).map_or_else(|| path.to_owned(), |rest| format!("{to}{rest}"))
}

/// The variable that `NAME`, `NAME.ATTR` or `NAME["KEY"]` is part of.
pub fn variable_of(input: &str) -> &str {
    input.split(['.', '[']).next().unwrap_or(input)
}

impl Project {
    /// The description's title, which only a dropped scenario leaves in it, and the rest.
    pub fn titled(&self) -> (Option<&str>, &str) {
        let parts = self.description.strip_prefix("# ").and_then(|rest| rest.split_once('\n'));
        parts.map_or((None, self.description.trim()), |(title, rest)| (Some(title.trim()), rest.trim()))
    }

    /// Whether any part of the variable is planned as unknown.
    pub fn is_unknown(&self, name: &str) -> bool {
        self.unknown.iter().any(|input| variable_of(input) == name)
    }

    pub fn set_unknown(&mut self, name: &str, is_unknown: bool) {
        self.unknown.retain(|input| variable_of(input) != name);
        self.unknown.extend(is_unknown.then(|| name.to_owned()));
    }

    /// Each folder with the paths of the files directly in it.
    pub fn folders(&self) -> BTreeMap<&str, Vec<&str>> {
        let mut folders: BTreeMap<_, _> = self.added_folders.iter().map(|path| (path.as_str(), Vec::new())).collect();
        for path in self.files.keys() {
            folders.entry(split(path).0).or_default().push(path.as_str());
        }
        folders
    }

    /// The plain form of a typed path, if a new file or folder can have it. Otherwise, why not.
    pub fn free_path(&self, typed: &str) -> Result<String, String> {
        let path = typed.trim().trim_end_matches('/');
        if path.split('/').any(|name| matches!(name.trim(), "" | "." | "..")) {
            return Err("Give a path inside the project, such as network/outputs.tf.".into());
        }
        if path.contains(['\\', ':']) || path.contains(char::is_control) || path.starts_with("$ ") {
            return Err(
                "A path cannot hold \\, : or control characters, or start with $. Put / between folders.".into()
            );
        }
        if self.files.keys().chain(&self.added_folders).any(|taken| within(taken, path).is_some()) {
            return Err(format!("{path} already exists."));
        }
        match self.files.keys().find(|file| within(path, file).is_some()) {
            Some(file) => Err(format!("{file} is a file, not a folder.")),
            None => Ok(path.to_owned()),
        }
    }

    /// Moves a file, or a folder with all that is in it, to a path from [`Project::free_path`].
    pub fn rename(&mut self, from: &str, to: &str) {
        let files = std::mem::take(&mut self.files);
        self.files = files.into_iter().map(|(path, text)| (moved(&path, from, to), text)).collect();
        self.added_folders = self.added_folders.iter().map(|path| moved(path, from, to)).collect();
    }

    /// Deletes a file, or a folder with all that is in it.
    pub fn delete(&mut self, entry: &str) {
        self.files.retain(|path, _| within(path, entry).is_none());
        self.added_folders.retain(|path| within(path, entry).is_none());
    }
}
