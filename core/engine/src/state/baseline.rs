//! The record of `ignore_drift`, and its form in a statefile: a key of its own on the instance.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use yuba_value::{Marks, Path, Stored};

use super::file::{Failure, Step, TypedValue, read_paths, write_paths};

const VERSION: u64 = 1;

/// The configured value at each path, as it was last applied. Marked, and free of unknown and write-only values.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Baseline(pub(crate) BTreeMap<Path, Stored>);

#[derive(Deserialize)]
struct Heading {
    version: u64,
}

#[derive(Serialize, Deserialize)]
struct Written {
    version: u64,
    paths: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    path: Vec<Step>,
    configured: TypedValue,
    /// Within the value.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    sensitive_paths: Vec<Vec<Step>>,
}

impl Baseline {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn covers(&self, path: &Path) -> bool {
        self.0.keys().any(|recorded| path.starts_with(recorded))
    }

    pub(super) fn read(json: &RawValue) -> Result<Baseline, Failure> {
        // Serde's own message would quote a value, which may be a secret.
        let damaged = |_| "its `ignore_drift` is damaged";
        let Heading { version } = serde_json::from_str(json.get()).map_err(damaged)?;
        if version != VERSION {
            return Err(format!("its `ignore_drift` has version {version}, and Yuba reads version {VERSION}").into());
        }
        let written: Written = serde_json::from_str(json.get()).map_err(damaged)?;
        let entry = |Entry { path, configured, sensitive_paths }| {
            let value = configured.decode()?.mark_paths(&read_paths(sensitive_paths), Marks::SENSITIVE);
            let path = read_paths(vec![path]).pop().unwrap_or_default();
            Ok((path, Stored::new(value).map_err(|_| "a value is ephemeral")?))
        };
        written.paths.into_iter().map(entry).collect::<Result<_, Failure>>().map(Baseline)
    }

    pub(super) fn write(&self) -> Result<Box<RawValue>, Failure> {
        let entry = |(path, value): (&Path, &Stored)| {
            Ok(Entry {
                path: write_paths(std::slice::from_ref(path)).pop().unwrap_or_default(),
                configured: TypedValue::encode(value)?,
                sensitive_paths: write_paths(&value.marked_paths(Marks::SENSITIVE)),
            })
        };
        let paths = self.0.iter().map(entry).collect::<Result<_, Failure>>()?;
        Ok(serde_json::value::to_raw_value(&Written { version: VERSION, paths })?)
    }
}
