//! What a working folder remembers between commands, in `.terraform/` or `TF_DATA_DIR`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use yuba_lang::Diagnostic;
use yuba_value::Str;

use crate::machine::setting;
use crate::store::{DEFAULT_WORKSPACE, check_workspace_name};
use crate::{disk, simulation};

/// The list of `-plugin-dir` folders, under OpenTofu's name and in its format.
const PLUGIN_PATH: &str = "plugin_path";
/// Of the packages that `init` trusted where the lock file could not vouch for them.
const ACCEPTED_HASHES: &str = "yuba-hashes.json";

pub struct DataFolder {
    path: PathBuf,
    /// Simulated workspaces are others than the real ones, so each kind has its own selection.
    selection: PathBuf,
}

impl DataFolder {
    pub fn new(is_simulated: bool) -> DataFolder {
        let path = PathBuf::from(setting("TF_DATA_DIR").unwrap_or_else(|| ".terraform".into()));
        let selection = if is_simulated { Path::new(simulation::HOME) } else { &path }.join("environment");
        DataFolder { path, selection }
    }

    /// That of the root module at `root`, such as a unit of a stack.
    pub fn of(root: &Path) -> DataFolder {
        let DataFolder { path, selection } = DataFolder::new(false);
        DataFolder { path: root.join(path), selection: root.join(selection) }
    }

    pub fn workspace(&self) -> Result<Str, Diagnostic> {
        let selected = match setting("TF_WORKSPACE") {
            Some(name) => name,
            None => String::from_utf8_lossy(&disk::read_optional(&self.selection)?.unwrap_or_default()).trim().into(),
        };
        let name = if selected.is_empty() { DEFAULT_WORKSPACE } else { &selected };
        check_workspace_name(name).map(|()| name.into())
    }

    pub fn select_workspace(&self, name: &str) -> Result<(), Diagnostic> {
        disk::write_with_folders(&self.selection, name.as_bytes())
    }

    pub fn plugin_folders(&self) -> Result<Vec<PathBuf>, Diagnostic> {
        read_record(&self.file(PLUGIN_PATH))
    }

    pub fn remember_plugin_folders(&self, folders: &[String]) -> Result<(), Diagnostic> {
        write_record(&self.file(PLUGIN_PATH), &folders)
    }

    /// Where `tofu init` installs them.
    pub fn installed_providers(&self) -> PathBuf {
        self.path.join("providers")
    }

    pub fn accepted_hashes(&self) -> Result<BTreeSet<String>, Diagnostic> {
        read_record(&self.file(ACCEPTED_HASHES))
    }

    pub fn accept_hash(&self, hash: String) -> Result<(), Diagnostic> {
        let mut hashes = self.accepted_hashes()?;
        hashes.insert(hash);
        write_record(&self.file(ACCEPTED_HASHES), &hashes)
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }
}

/// The default when there is no such file.
pub fn read_record<T: DeserializeOwned + Default>(path: &Path) -> Result<T, Diagnostic> {
    let Some(bytes) = disk::read_optional(path)? else { return Ok(T::default()) };
    serde_json::from_slice(&bytes).map_err(|error| {
        Diagnostic::error("Cannot read what `init` recorded")
            .detail(format!("{} is damaged at line {}.", disk::shown(path), error.line()))
            .help("Delete it, and run `yuba init` again.")
    })
}

/// Only its owner can read it.
pub fn write_record(path: &Path, content: &impl Serialize) -> Result<(), Diagnostic> {
    let bytes = serde_json::to_vec_pretty(content).map_err(|error| disk::cannot_write(path, &error.into()))?;
    disk::write_with_folders(path, &bytes)
}
