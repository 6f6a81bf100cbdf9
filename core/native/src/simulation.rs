//! `-simulate`: the simulated cloud and its statefiles, kept in `.yuba/`.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use yuba_engine::{Backend, StateStore};
use yuba_lang::eval::Machine;
use yuba_lang::{Diagnostic, Folder};
use yuba_sim::{Cloud, Packs, SimMachine, SimProviders, embedded_packs, statefile_name};

use crate::disk;
use crate::machine::Computer;
use crate::store::{Backup, DEFAULT_WORKSPACE, DiskStores, Layout, LocalStore};

pub const HOME: &str = ".yuba";
pub const PACKS: &str = ".yuba/packs";

pub struct Simulation {
    /// The folder that holds `.yuba/`.
    root: String,
    cloud: Rc<RefCell<Cloud>>,
    /// The cloud as its file has it.
    saved: RefCell<Cloud>,
    /// Holds the lock on the cloud's file.
    _store: Rc<dyn StateStore>,
}

/// The cloud's seeded clock and random source, with the real environment and real waits.
struct SeededComputer(SimMachine);

/// The packs that were captured in a folder, and the built-in ones for every other provider.
struct OwnPacks {
    folder: PathBuf,
    built_in: Rc<dyn Packs>,
}

pub fn packs(root: &str) -> Rc<dyn Packs> {
    Rc::new(OwnPacks { folder: Path::new(root).join(PACKS), built_in: embedded_packs() })
}

#[async_trait(?Send)]
impl Packs for OwnPacks {
    async fn read(&self, path: &str) -> Result<Option<Vec<u8>>, String> {
        let file = self.folder.join(path);
        // A pack is never pieced together from both places.
        if !disk::folder_of(&file).is_dir() {
            return self.built_in.read(path).await;
        }
        let bytes = disk::read_optional(&file).map_err(|problem| problem.detail.to_string())?;
        let missing = || format!("{} is missing. Capture the pack again, or delete its folder.", disk::shown(&file));
        bytes.ok_or_else(missing).map(Some)
    }
}

fn cloud_path(root: &str) -> PathBuf {
    Path::new(root).join(HOME).join("cloud.json")
}

fn state_path(root: &str, folder: &Folder, backend: &Backend) -> PathBuf {
    Path::new(root).join(HOME).join("states").join(statefile_name(root, folder, backend, DEFAULT_WORKSPACE))
}

impl Simulation {
    /// All workspaces and units share the cloud, so it is locked as `stores` would lock a statefile.
    pub async fn open(root: &Folder, stores: &DiskStores) -> Result<Simulation, Diagnostic> {
        let layout = Layout { default: cloud_path(&root.path), workspaces: None };
        let store = stores.with_patience(LocalStore::new(layout, Backup::Off, None));
        store.lock(DEFAULT_WORKSPACE, "simulation").await?;
        let bytes = store.read(DEFAULT_WORKSPACE).await?.filter(|bytes| !bytes.is_empty());
        let cloud = bytes.map(|bytes| Cloud::from_json(&bytes, &store.place(DEFAULT_WORKSPACE))).transpose()?;
        let cloud = cloud.unwrap_or_default();
        let saved = RefCell::new(cloud.clone());
        Ok(Simulation { root: root.path.clone(), cloud: Rc::new(RefCell::new(cloud)), saved, _store: store })
    }

    pub fn providers(&self) -> SimProviders {
        SimProviders::new(packs(&self.root), self.cloud.clone(), &self.root)
    }

    pub fn machine(&self) -> Rc<dyn Machine> {
        Rc::new(SeededComputer(SimMachine::new(&self.cloud.borrow(), BTreeMap::new())))
    }

    /// Lets time pass, so that the next [`Simulation::machine`] repeats no id.
    pub fn advance(&self) {
        self.cloud.borrow_mut().advance();
    }

    pub fn save(&self) -> Result<(), Diagnostic> {
        let cloud = self.cloud.borrow();
        if *cloud != *self.saved.borrow() {
            disk::write_with_folders(&cloud_path(&self.root), cloud.to_json().as_bytes())?;
            self.saved.replace(cloud.clone());
        }
        Ok(())
    }

    /// Where the statefiles are that stand in for `backend`'s.
    pub fn layout(&self, folder: &Folder, backend: &Backend) -> Layout {
        let default = self.neighbours_state(folder, backend).unwrap_or_else(|| state_path(&self.root, folder, backend));
        let workspaces = Some(format!("{}.d", default.display()).into());
        Layout { default, workspaces }
    }

    /// A local statefile outside this folder may have been simulated by a run in its own folder.
    fn neighbours_state(&self, folder: &Folder, backend: &Backend) -> Option<PathBuf> {
        let real = Layout::of(folder, backend).ok().filter(|_| backend.kind == "local")?.default;
        let elsewhere = real.ancestors().skip(1).take_while(|above| !Path::new(&self.root).starts_with(above));
        let homes = elsewhere.filter(|above| !above.starts_with(&self.root)).filter_map(Path::to_str);
        homes.map(|home| state_path(home, folder, backend)).find(|path| path.exists())
    }
}

impl Machine for SeededComputer {
    fn now(&self) -> Duration {
        self.0.now()
    }

    fn fill_random(&self, bytes: &mut [u8]) {
        self.0.fill_random(bytes);
    }

    fn variable(&self, name: &str) -> Option<String> {
        Computer.variable(name)
    }

    fn sleep(&self, duration: Duration) -> Pin<Box<dyn Future<Output = ()>>> {
        Computer.sleep(duration)
    }
}
