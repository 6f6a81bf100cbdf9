//! Which object holds which workspace: `KEY` for the default one, else `PREFIX/WORKSPACE/KEY`.

use yuba_store::{Config, Error, Result};

const DEFAULT_PREFIX: &str = "env:";

pub struct Layout {
    key: String,
    /// Empty, or ends with a slash.
    prefix: String,
}

impl Layout {
    pub fn new(config: &Config) -> Result<Self> {
        let key = config.string("key").unwrap_or_default();
        let prefix = config.string("workspace_key_prefix").unwrap_or(DEFAULT_PREFIX);
        if key.is_empty() {
            return Err(Error::argument("key", "must not be empty"));
        }
        for (name, value) in [("key", key), ("workspace_key_prefix", prefix)] {
            if value.starts_with('/') || value.ends_with('/') {
                return Err(Error::argument(name, "must not start or end with a slash"));
            }
        }
        Ok(Self { key: key.into(), prefix: segments(prefix).iter().map(|segment| format!("{segment}/")).collect() })
    }

    /// What the keys of all named workspaces start with.
    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    pub fn state(&self, workspace: &str) -> Result<String> {
        if workspace == "default" {
            return Ok(self.key.clone());
        }
        if workspace.is_empty() {
            return Err(Error::failed("A workspace needs a name."));
        }
        // OpenTofu tidies the key like a path, but only for named workspaces.
        let key = segments(&self.key);
        if key.first().is_none_or(|first| *first == "..") {
            return Err(Error::argument("key", "leads out of the workspace's folder, so workspaces would collide"));
        }
        Ok(format!("{}{}/{}", self.prefix, folder(workspace), key.join("/")))
    }

    pub fn lock(&self, workspace: &str) -> Result<String> {
        Ok(self.state(workspace)? + ".tflock")
    }

    /// The named workspace whose state is this object, if any.
    pub fn workspace(&self, object: &str) -> Option<String> {
        let (folder, _) = object.strip_prefix(&self.prefix)?.split_once('/')?;
        let name = percent_encoding::percent_decode_str(folder).decode_utf8().ok()?;
        (name != "default" && self.state(&name).ok()? == object).then(|| name.into_owned())
    }

    pub fn describe(&self) -> String {
        match self.prefix.strip_suffix('/') {
            Some(DEFAULT_PREFIX) => self.key.clone(),
            _ => format!("{} (workspaces in /{})", self.key, self.prefix),
        }
    }
}

/// A workspace is always one segment of a key. OpenTofu allows neither `%` nor `/` in a name, so its names are kept.
fn folder(workspace: &str) -> String {
    match workspace {
        "." | ".." => workspace.replace('.', "%2E"),
        _ => workspace.replace('%', "%25").replace('/', "%2F"),
    }
}

/// The segments of a path, with `//`, `.` and `..` resolved as far as they can be.
fn segments(path: &str) -> Vec<&str> {
    let mut kept = Vec::new();
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." if kept.last().is_some_and(|last| *last != "..") => drop(kept.pop()),
            _ => kept.push(segment),
        }
    }
    kept
}
