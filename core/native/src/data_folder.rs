//! What a working folder remembers between commands, in `.terraform/` or `TF_DATA_DIR`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use yuba_engine::Backend;
use yuba_lang::Diagnostic;
use yuba_value::{Str, Value};

use crate::machine::setting;
use crate::store::{DEFAULT_WORKSPACE, check_workspace_name};
use crate::{disk, simulation};

/// The list of `-plugin-dir` folders, under OpenTofu's name and in its format.
const PLUGIN_PATH: &str = "plugin_path";
/// Of the packages that `init` trusted where the lock file could not vouch for them.
const ACCEPTED_HASHES: &str = "yuba-hashes.json";
/// In the shape of OpenTofu's own record, which Yuba only reads.
const BACKEND_RECORD: &str = "yuba-backend.json";
const OPENTOFU_BACKEND_RECORD: &str = "terraform.tfstate";

pub struct DataFolder {
    path: PathBuf,
    /// Simulated workspaces are others than the real ones, so each kind has its own selection.
    selection: PathBuf,
}

#[derive(Default, Serialize, Deserialize)]
struct Record {
    backend: Option<RecordedBackend>,
}

#[derive(Serialize, Deserialize)]
struct RecordedBackend {
    #[serde(rename = "type")]
    kind: Str,
    config: BTreeMap<Str, serde_json::Value>,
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
        self.read(PLUGIN_PATH)
    }

    pub fn remember_plugin_folders(&self, folders: &[String]) -> Result<(), Diagnostic> {
        self.write(PLUGIN_PATH, &folders)
    }

    /// Where `tofu init` installs them.
    pub fn installed_providers(&self) -> PathBuf {
        self.path.join("providers")
    }

    pub fn accepted_hashes(&self) -> Result<BTreeSet<String>, Diagnostic> {
        self.read(ACCEPTED_HASHES)
    }

    pub fn accept_hash(&self, hash: String) -> Result<(), Diagnostic> {
        let mut hashes = self.accepted_hashes()?;
        hashes.insert(hash);
        self.write(ACCEPTED_HASHES, &hashes)
    }

    /// `written`, with what `-backend-config` gave to `yuba init`, and in its gaps what `tofu init` settled on.
    pub fn complete_backend(&self, written: &Backend) -> Result<Backend, Diagnostic> {
        let recorded = |name| -> Result<Vec<(Str, Value)>, Diagnostic> {
            let backend = self.read::<Record>(name)?.backend.filter(|backend| backend.kind == written.kind);
            let arguments = backend.into_iter().flat_map(|backend| backend.config);
            Ok(arguments.filter_map(|(name, value)| Some((name, Value::string(value.as_str()?)))).collect())
        };
        let mut arguments = BTreeMap::from_iter(recorded(OPENTOFU_BACKEND_RECORD)?);
        arguments.extend(written.config.entries().unwrap_or_default().iter().cloned());
        arguments.extend(recorded(BACKEND_RECORD)?);
        Ok(Backend { kind: written.kind.clone(), config: Value::object(arguments) })
    }

    pub fn remember_backend_arguments(&self, kind: &Str, arguments: BTreeMap<Str, Str>) -> Result<(), Diagnostic> {
        let config = arguments.into_iter().map(|(name, value)| (name, value.as_str().into())).collect();
        self.write(BACKEND_RECORD, &Record { backend: Some(RecordedBackend { kind: kind.clone(), config }) })
    }

    fn read<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T, Diagnostic> {
        let path = self.path.join(name);
        let Some(bytes) = disk::read_optional(&path)? else { return Ok(T::default()) };
        serde_json::from_slice(&bytes).map_err(|error| {
            Diagnostic::error("Cannot read what `init` recorded")
                .detail(format!("{} is damaged at line {}.", path.display(), error.line()))
                .help("Delete it, and run `yuba init` again.")
        })
    }

    fn write(&self, name: &str, content: &impl Serialize) -> Result<(), Diagnostic> {
        let path = self.path.join(name);
        let bytes = serde_json::to_vec_pretty(content).map_err(|error| disk::cannot_write(&path, &error.into()))?;
        disk::write_with_folders(&path, &bytes)
    }
}
