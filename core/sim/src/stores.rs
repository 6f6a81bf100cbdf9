//! Simulated statefiles. A backend is never contacted: its arguments only tell one statefile from another.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use async_trait::async_trait;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use yuba_engine::{Backend, StateStore, Stores};
use yuba_lang::{Diagnostic, Folder};
use yuba_value::Value;

const DEFAULT_WORKSPACE: &str = "default";

/// The arguments that say where a state is, in any backend, from the widest to the narrowest. None is a credential.
const PLACE_ARGUMENTS: [&str; 11] = [
    "address",
    "organization",
    "storage_account_name",
    "container_name",
    "bucket",
    "namespace",
    "schema_name",
    "prefix",
    "path",
    "key",
    "secret_suffix",
];

const UNSAFE_IN_NAMES: &AsciiSet = &CONTROLS.add(b'%').add(b'/').add(b'\\').add(b':').add(b'*').add(b'?').add(b'"');

/// The simulated statefile that `backend` means for the root module in `folder`, in the project at `root` (absolute):
/// `local/net/terraform.tfstate`, `s3/BUCKET/KEY`, or such a name below `workspaces/NAME/`.
///
/// It is a relative path without `..`, so it is safe to use below a folder.
pub fn statefile_name(root: &str, folder: &Folder, backend: &Backend, workspace: &str) -> String {
    in_workspace(&store_name(root, folder, backend), workspace)
}

fn store_name(root: &str, folder: &Folder, backend: &Backend) -> String {
    let place = local_path(folder, backend).map(|path| relative_to(root, &path)).unwrap_or_else(|| {
        let parts: Vec<_> = PLACE_ARGUMENTS.iter().filter_map(|name| place_argument(backend, name)).collect();
        // A backend that is configured elsewhere still has to differ from its neighbour's.
        if parts.is_empty() { relative_to(root, &folder.absolute("terraform.tfstate")) } else { parts.join("/") }
    });
    let segments = [backend.kind.as_str()].into_iter().chain(place.split('/')).filter(|segment| !segment.is_empty());
    segments.map(safe_segment).collect::<Vec<_>>().join("/")
}

fn place_argument<'a>(backend: &'a Backend, name: &str) -> Option<&'a str> {
    let text = backend.config.get(name)?.as_str()?.as_str();
    if name != "address" {
        return Some(text);
    }
    // A URL may carry credentials before its host, and in its query.
    let bare = text.split(['?', '#']).next()?.rsplit("://").next()?.rsplit('@').next()?;
    // A password with a `?` or a `#` in it leaves its start where the port should be.
    let port = bare.split('/').next()?.rsplit(']').next()?.split_once(':').map_or("", |(_, port)| port);
    port.bytes().all(|byte| byte.is_ascii_digit()).then_some(bare)
}

fn local_path(folder: &Folder, backend: &Backend) -> Option<String> {
    let path = backend.config.get("path").and_then(Value::as_str);
    (backend.kind == "local").then(|| folder.absolute(path.map_or("terraform.tfstate", |path| path)))
}

fn safe_segment(segment: &str) -> String {
    match segment {
        "." | ".." => segment.replace('.', "%2E"),
        _ => utf8_percent_encode(segment, UNSAFE_IN_NAMES).to_string(),
    }
}

fn in_workspace(store: &str, workspace: &str) -> String {
    match workspace {
        DEFAULT_WORKSPACE => store.into(),
        _ => format!("workspaces/{}/{store}", safe_segment(workspace)),
    }
}

/// The way from one absolute path to another; `.` when they are the same.
pub(crate) fn relative_to(root: &str, path: &str) -> String {
    let [root, path] = [root, path].map(|text| text.split('/').filter(|part| !part.is_empty()).collect::<Vec<_>>());
    let shared = root.iter().zip(&path).take_while(|(a, b)| a == b).count();
    let steps: Vec<_> = root.iter().skip(shared).map(|_| "..").chain(path.iter().skip(shared).copied()).collect();
    if steps.is_empty() { ".".into() } else { steps.join("/") }
}

/// The lock on a statefile, while somebody else holds it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lock {
    pub id: String,
    pub who: String,
    /// Such as `apply`.
    pub operation: String,
    /// By the cloud's clock.
    pub created: String,
}

impl Lock {
    /// The headline of the error that a run gets.
    pub const REFUSAL: &str = "The state is locked";

    pub(crate) fn refusal(&self, place: &str) -> Diagnostic {
        let Lock { id, who, operation, created } = self;
        Diagnostic::error(Lock::REFUSAL)
            .detail(format!("{who} has held the lock on {place} since {created}, for `{operation}`. Its id is {id}."))
            .help(format!("Wait for that run to end. If you are sure that it has died, use `force-unlock {id}`."))
    }
}

/// Statefiles in memory, for a project at `/`. Clones share them.
///
/// Until a `local` backend is first written to, it reads the project's own file at its path, if there is one.
#[derive(Clone, Default)]
pub struct MemoryStores {
    shelf: Rc<RefCell<Shelf>>,
    is_only_runner: bool,
}

#[derive(Default)]
struct Shelf {
    statefiles: BTreeMap<String, String>,
    /// By a run that is under way here.
    locked: BTreeSet<String>,
    held_by_others: BTreeMap<String, Lock>,
}

impl MemoryStores {
    /// The text of each statefile, by its [`statefile_name`].
    pub fn statefiles(&self) -> BTreeMap<String, String> {
        self.shelf.borrow().statefiles.clone()
    }

    /// The locks that others hold, by [`statefile_name`].
    pub(crate) fn locks(&self) -> BTreeMap<String, Lock> {
        self.shelf.borrow().held_by_others.clone()
    }

    pub(crate) fn set_locks(&self, locks: BTreeMap<String, Lock>) {
        self.shelf.borrow_mut().held_by_others = locks;
    }

    /// The same stores, for a run that respects the locks of others but records none: dropped halfway, it leaves none.
    pub(crate) fn for_only_runner(&self) -> MemoryStores {
        MemoryStores { shelf: self.shelf.clone(), is_only_runner: true }
    }

    /// Drops the state that a `local` backend keeps at `path`. Answers whether there was one.
    pub(crate) fn forget_local(&self, path: &str) -> bool {
        let segments: Vec<_> = ["local"].into_iter().chain(path.split('/')).map(safe_segment).collect();
        self.shelf.borrow_mut().statefiles.remove(&segments.join("/")).is_some()
    }
}

impl From<BTreeMap<String, String>> for MemoryStores {
    fn from(statefiles: BTreeMap<String, String>) -> MemoryStores {
        MemoryStores { shelf: Rc::new(RefCell::new(Shelf { statefiles, ..Shelf::default() })), is_only_runner: false }
    }
}

#[async_trait(?Send)]
impl Stores for MemoryStores {
    async fn open(&self, folder: &Folder, backend: &Backend) -> Result<Rc<dyn StateStore>, Diagnostic> {
        let first = local_path(folder, backend).and_then(|path| folder.read(&path).ok());
        let MemoryStores { shelf, is_only_runner } = self.clone();
        Ok(Rc::new(MemoryStore { shelf, is_only_runner, name: store_name("/", folder, backend), first }))
    }
}

struct MemoryStore {
    shelf: Rc<RefCell<Shelf>>,
    is_only_runner: bool,
    name: String,
    /// The default workspace's state, until one is written.
    first: Option<Vec<u8>>,
}

#[async_trait(?Send)]
impl StateStore for MemoryStore {
    fn place(&self, workspace: &str) -> String {
        in_workspace(&self.name, workspace)
    }

    async fn read(&self, workspace: &str) -> Result<Option<Vec<u8>>, Diagnostic> {
        let written = self.shelf.borrow().statefiles.get(&self.place(workspace)).cloned();
        Ok(written.map(String::into_bytes).or_else(|| self.first.clone().filter(|_| workspace == DEFAULT_WORKSPACE)))
    }

    async fn write(&self, workspace: &str, bytes: &[u8]) -> Result<(), Diagnostic> {
        self.shelf.borrow_mut().statefiles.insert(self.place(workspace), String::from_utf8_lossy(bytes).into());
        Ok(())
    }

    async fn lock(&self, workspace: &str, _operation: &str) -> Result<String, Diagnostic> {
        let place = self.place(workspace);
        if let Some(lock) = self.shelf.borrow().held_by_others.get(&place) {
            return Err(lock.refusal(&place));
        }
        if self.is_only_runner || self.shelf.borrow_mut().locked.insert(place.clone()) {
            return Ok(place);
        }
        Err(Diagnostic::error(Lock::REFUSAL)
            .detail(format!("Another run is using {place}."))
            .help("Wait for that run to end."))
    }

    async fn unlock(&self, workspace: &str, _id: &str) -> Result<(), Diagnostic> {
        self.shelf.borrow_mut().locked.remove(&self.place(workspace));
        Ok(())
    }

    async fn list(&self) -> Result<Vec<String>, Diagnostic> {
        let shelf = self.shelf.borrow();
        let named = shelf.statefiles.keys().filter_map(|place| {
            let (workspace, store) = place.strip_prefix("workspaces/")?.split_once('/')?;
            (store == self.name).then(|| percent_decode_str(workspace).decode_utf8_lossy().into())
        });
        Ok([DEFAULT_WORKSPACE.into()].into_iter().chain(named).collect())
    }

    async fn delete(&self, workspace: &str) -> Result<(), Diagnostic> {
        self.shelf.borrow_mut().statefiles.remove(&self.place(workspace));
        Ok(())
    }
}
