//! The `local` backend, laid out as OpenTofu lays it out.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use async_trait::async_trait;
use yuba_engine::{Backend, PLAN_OPERATION, StateStore};
use yuba_lang::{Diagnostic, Folder};

use super::holder;
use super::lock::{self, LockedFile};
use super::{DEFAULT_WORKSPACE, LOCKED, check_workspace_name};
use crate::disk;
use crate::simulation::Simulation;

const FILE_NAME: &str = "terraform.tfstate";

/// Where one root module's statefiles are. Paths are absolute.
pub struct Layout {
    /// The default workspace's statefile.
    pub default: PathBuf,
    /// Holds a folder for each other workspace. Without it, `default` serves them all, as with `-state`.
    pub workspaces: Option<PathBuf>,
}

/// Where the statefile goes, as it was before this run first changed it.
#[derive(Clone)]
pub enum Backup {
    /// Beside the statefile, with this added to its name.
    Suffix(String),
    At(PathBuf),
    Off,
}

pub struct LocalStore {
    layout: Layout,
    backup: Backup,
    /// Its cloud is saved before each statefile, so that no state tells of an object that the cloud has lost.
    simulation: Option<Rc<Simulation>>,
    backed_up: RefCell<HashSet<PathBuf>>,
    locks: RefCell<HashMap<String, Option<Lock>>>,
}

struct Lock {
    /// The file that names the holder. It blocks nothing by itself.
    description: PathBuf,
    _file: Rc<LockedFile>,
}

impl Layout {
    pub fn of(folder: &Folder, backend: &Backend) -> Result<Layout, Diagnostic> {
        const ARGUMENTS: [&str; 2] = ["path", "workspace_dir"];
        let invalid = |detail: String| Diagnostic::error("Invalid backend argument").detail(detail);
        let given = backend.config.entries().unwrap_or_default();
        if let Some((name, _)) = given.iter().find(|(name, _)| !ARGUMENTS.contains(&name.as_str())) {
            let detail = format!("The local backend takes `path` and `workspace_dir`, but no `{name}`.");
            return Err(invalid(detail).suggest(name, ARGUMENTS));
        }
        let place = |name: &str, usual: &str| match backend.config.get(name).filter(|value| !value.is_null()) {
            None => Ok(folder.absolute(usual).into()),
            Some(value) => match value.as_str().filter(|path| !path.is_empty()) {
                Some(path) => Ok(folder.absolute(path).into()),
                None => Err(invalid(format!("The local backend's `{name}` must be a string that is not empty."))),
            },
        };
        Ok(Layout {
            default: place("path", FILE_NAME)?,
            workspaces: Some(place("workspace_dir", "terraform.tfstate.d")?),
        })
    }
}

impl Default for Backup {
    fn default() -> Backup {
        Backup::Suffix(".backup".into())
    }
}

impl Backup {
    /// What `-backup` asks for, if it is given.
    pub fn or_flag(self, flag: Option<&str>) -> Backup {
        match flag {
            None => self,
            Some("-") => Backup::Off,
            Some(path) => Backup::At(path.into()),
        }
    }
}

impl LocalStore {
    pub fn new(layout: Layout, backup: Backup, simulation: Option<Rc<Simulation>>) -> LocalStore {
        LocalStore { layout, backup, simulation, backed_up: RefCell::default(), locks: RefCell::default() }
    }

    fn path(&self, workspace: &str) -> Result<PathBuf, Diagnostic> {
        check_workspace_name(workspace)?;
        Ok(match &self.layout.workspaces {
            Some(folder) if workspace != DEFAULT_WORKSPACE => folder.join(workspace).join(FILE_NAME),
            _ => self.layout.default.clone(),
        })
    }

    fn back_up(&self, path: &Path) -> Result<(), Diagnostic> {
        let backup = match &self.backup {
            _ if self.backed_up.borrow().contains(path) => return Ok(()),
            Backup::Off => return Ok(()),
            Backup::At(backup) => backup.clone(),
            Backup::Suffix(suffix) => format!("{}{suffix}", path.display()).into(),
        };
        if let Some(old) = disk::read_optional(path)?.filter(|old| !old.is_empty()) {
            disk::write_private(&backup, &old)?;
        }
        // Even with nothing to keep: a later save would take this run's own work for the previous state.
        self.backed_up.borrow_mut().insert(path.into());
        Ok(())
    }
}

fn description_of(path: &Path) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    path.with_file_name(format!(".{}.lock.info", name.strip_prefix('.').unwrap_or(&name)))
}

fn take_lock(path: &Path) -> Result<Rc<LockedFile>, Diagnostic> {
    let shown = disk::shown(path);
    let taken = LockedFile::take(path).map_err(|error| {
        Diagnostic::error("Cannot lock the state")
            .detail(format!("{shown}: {error}."))
            .help("Where nothing else can use this state, `-lock=false` goes on without the lock.")
    })?;
    taken.ok_or_else(|| {
        let holder = fs::read(description_of(path)).ok().and_then(|bytes| holder::read(&bytes));
        Diagnostic::error(LOCKED)
            .detail(holder::describe(holder.as_ref(), &shown))
            .help("The lock ends with the process that holds it. `-lock-timeout=1m` waits for that.")
    })
}

impl Drop for Lock {
    fn drop(&mut self) {
        fs::remove_file(&self.description).ok();
    }
}

#[async_trait(?Send)]
impl StateStore for LocalStore {
    fn place(&self, workspace: &str) -> String {
        self.path(workspace).map_or_else(|_| format!("workspace {workspace:?}"), |path| disk::shown(&path))
    }

    async fn read(&self, workspace: &str) -> Result<Option<Vec<u8>>, Diagnostic> {
        const ATTEMPTS: usize = 5;
        let path = self.path(workspace)?;
        let version = || fs::metadata(&path).ok().map(|now| (lock::identity(&now), now.len(), now.modified().ok()));
        // Without the lock, a run elsewhere may rewrite the file in the middle of this read.
        for _ in 1..ATTEMPTS {
            let (before, bytes) = (version(), disk::read_optional(&path)?);
            if before == version() {
                return Ok(bytes);
            }
        }
        disk::read_optional(&path)
    }

    async fn write(&self, workspace: &str, bytes: &[u8]) -> Result<(), Diagnostic> {
        let path = self.path(workspace)?;
        if let Some(simulation) = &self.simulation {
            simulation.save()?;
        }
        self.back_up(&path)?;
        disk::write_with_folders(&path, bytes)
    }

    async fn lock(&self, workspace: &str, operation: &str) -> Result<String, Diagnostic> {
        let path = self.path(workspace)?;
        let holder = holder::this_run(operation, &disk::shown(&path));
        // Where there is not even a folder, nobody holds the state, and a plan has nothing to guard.
        let is_needless = operation == PLAN_OPERATION && !disk::folder_of(&path).exists();
        let lock = match is_needless {
            true => None,
            false => Some(Lock { _file: take_lock(&path)?, description: description_of(&path) }),
        };
        // The lock holds without its description, so a full disk need not stop a plan.
        lock.iter().for_each(|lock| _ = fs::write(&lock.description, holder.to_json()));
        self.locks.borrow_mut().insert(holder.id.clone(), lock);
        Ok(holder.id)
    }

    async fn unlock(&self, workspace: &str, id: &str) -> Result<(), Diagnostic> {
        if self.locks.borrow_mut().remove(id).is_some() {
            return Ok(());
        }
        let path = self.path(workspace)?;
        take_lock(&path).map_err(|held| held.help("A local lock cannot be forced. End the process that holds it."))?;
        Err(Diagnostic::error("The state is not locked")
            .detail(format!("Nothing holds {}: a local lock ends with its process.", disk::shown(&path))))
    }

    async fn list(&self) -> Result<Vec<String>, Diagnostic> {
        let mut names = Vec::new();
        if let Some(folder) = &self.layout.workspaces {
            match fs::read_dir(folder) {
                Ok(entries) => {
                    let folders = entries.flatten().filter(|entry| entry.path().is_dir());
                    names.extend(folders.filter_map(|entry| entry.file_name().into_string().ok()));
                }
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => return Err(disk::cannot_read(folder, &error)),
            }
        }
        names.retain(|name| name != DEFAULT_WORKSPACE);
        names.sort();
        names.insert(0, DEFAULT_WORKSPACE.into());
        Ok(names)
    }

    async fn delete(&self, workspace: &str) -> Result<(), Diagnostic> {
        let path = self.path(workspace)?;
        if path == self.layout.default {
            return Err(Diagnostic::error("Cannot delete the workspace").detail("The default workspace always exists."));
        }
        fs::remove_dir_all(disk::folder_of(&path)).map_err(|error| disk::cannot_write(&path, &error))
    }
}
