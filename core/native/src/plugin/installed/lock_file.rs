//! `.terraform.lock.hcl`, which Yuba reads and never writes.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use yuba_engine::{ProviderSource, Version};
use yuba_lang::Diagnostic;

use super::document::{self, Blocks};
use crate::disk;

pub const LOCK_FILE: &str = ".terraform.lock.hcl";
const INVALID: &str = "Invalid lock file";

/// What the lock file says of one provider.
pub struct Lock {
    pub version: Version,
    pub hashes: Vec<String>,
}

#[derive(Deserialize)]
struct File {
    #[serde(default)]
    provider: BTreeMap<String, Blocks<Entry>>,
}

#[derive(Deserialize)]
struct Entry {
    version: String,
    #[serde(default)]
    hashes: Vec<String>,
}

/// The entry for `source` in the lock file at `path`, if both exist.
pub fn read(path: &Path, source: &ProviderSource) -> Result<Option<Lock>, Diagnostic> {
    let mend = |error: Diagnostic| error.help("Mend it, or delete it and run `tofu init` to write it anew.");
    let invalid =
        |cause: String| mend(Diagnostic::error(INVALID).detail(format!("In {}, {cause}.", disk::shown(path))));
    let Some(file) = document::read::<File>(path, INVALID).map_err(mend)? else { return Ok(None) };
    let mut locks = BTreeMap::new();
    for (address, entries) in file.provider {
        let locked = address.parse::<ProviderSource>().ok().filter(|locked| locked.to_string() == address);
        let locked =
            locked.ok_or_else(|| invalid(format!("`{address}` is not a full provider address in lower case")))?;
        let Ok([Entry { version, hashes }]) = <[Entry; 1]>::try_from(entries.into_vec()) else {
            return Err(invalid(format!("{address} is listed more than once")));
        };
        let version = version.parse().map_err(|_| invalid(format!("`{version}` is not a version number")))?;
        if let Some(hash) = hashes.iter().find(|hash| hash.find(':').is_none_or(|at| at == 0)) {
            return Err(invalid(format!("`{hash}` does not start with a scheme, such as `h1:`")));
        }
        locks.insert(locked, Lock { version, hashes });
    }
    Ok(locks.remove(source))
}
