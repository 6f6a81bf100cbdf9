//! A root module's backend in force: its block, completed from what `init` recorded, and checked against that.

mod given;
pub mod migrate;
mod opentofu;
mod record;
mod settled;
pub mod succession;

use std::path::Path;
use std::rc::Rc;

use async_trait::async_trait;
use yuba_engine::{Backend, OwnBackend, StateStore, Statefile, Stores};
use yuba_lang::{Diagnostic, Diagnostics, Folder};

use crate::disk;
use crate::machine::setting;
use crate::store::{DEFAULT_WORKSPACE, DiskStores};
use record::Records;

pub use given::given_arguments;
pub use settled::Settled;

/// Stands for every workspace but the default one, which may move while that one stays.
const ANY_WORKSPACE: &str = "NAME";

pub struct Backends(pub Rc<DiskStores>);

/// A backend as it is now, and as it was recorded.
pub struct Standing {
    pub now: Settled,
    pub recorded: Option<Settled>,
}

impl Backends {
    fn is_simulated(&self) -> bool {
        self.0.simulation.is_some()
    }

    fn records(&self, own: &OwnBackend) -> Records {
        if self.is_simulated() { Records::simulated(&own.home.path) } else { Records::real(&own.home.path) }
    }

    /// Without regard to any record.
    pub fn afresh(own: &OwnBackend) -> Result<Settled, Diagnostics> {
        Ok(Settled { given: settled::arguments(&own.given)?, ..Settled::written(own.block.clone()?.as_ref())? })
    }

    pub fn standing(&self, own: &OwnBackend) -> Result<Standing, Diagnostics> {
        let written = Backends::afresh(own);
        let hint = Settled { given: Default::default(), ..written.clone().unwrap_or_default() };
        let read = |records: Records| if has_own_record(own) { records.read(&hint) } else { Ok(None) };
        let (recorded, mut inherited) = read(self.records(own))?.map(|it| (it.holding_state, it.latest)).unzip();
        // A simulation names its statefiles after the real arguments until it has a record of its own.
        if recorded.is_none() && self.is_simulated() {
            inherited = read(Records::real(&own.home.path))?.map(|real| real.latest);
        }
        let now = match (written, inherited) {
            (Ok(written), Some(earlier)) if own.given.is_empty() => written.inheriting(&earlier),
            (Err(_), Some(earlier)) => earlier,
            (written, _) => written?,
        };
        Ok(Standing { now, recorded })
    }

    pub async fn open_settled(&self, own: &OwnBackend, settled: &Settled) -> Result<Rc<dyn StateStore>, Diagnostic> {
        let backend = settled.backend()?;
        self.0.open(own.folder_for(&backend), &backend).await
    }

    /// A failure points at the block.
    pub async fn open_present(&self, own: &OwnBackend, standing: &Standing) -> Result<Rc<dyn StateStore>, Diagnostic> {
        self.open_settled(own, &standing.now).await.map_err(|failure| failure.or_at(own.span.as_ref()))
    }

    /// The backend that the state would be left behind in, if `store`, which is the present one's, were used.
    pub async fn left_behind(&self, own: &OwnBackend, standing: &Standing, store: &dyn StateStore) -> Option<Settled> {
        let (earlier, now) = (standing.recorded.clone().unwrap_or_default(), &standing.now);
        if (&earlier.kind, earlier.merged()) == (&now.kind, now.merged()) {
            return None;
        }
        let old = self.open_settled(own, &earlier).await;
        let Ok(old) = old else { return Some(earlier) };
        let is_same = [DEFAULT_WORKSPACE, ANY_WORKSPACE].iter().all(|name| old.place(name) == store.place(name));
        let was_never_used = earlier == Settled::default() && !holds_state(&old, store).await;
        (!is_same && !was_never_used).then_some(earlier)
    }

    pub async fn changed(&self, own: &OwnBackend, earlier: &Settled, store: &dyn StateStore) -> Diagnostic {
        let detail = match self.open_settled(own, earlier).await {
            Ok(old) => {
                let name = if old.place(DEFAULT_WORKSPACE) == store.place(DEFAULT_WORKSPACE) {
                    ANY_WORKSPACE
                } else {
                    DEFAULT_WORKSPACE
                };
                format!("The state was in {}, and the backend now means {}.", old.place(name), store.place(name))
            }
            Err(failure) => format!(
                "The backend now means {}. The earlier `{}` backend cannot be opened to compare: {}",
                store.place(DEFAULT_WORKSPACE),
                earlier.kind,
                failure.detail
            ),
        };
        let init = match disk::shown(own.folder.path.as_ref()).as_str() {
            unit if own.home.path != own.folder.path => {
                format!("`TG_TF_PATH=yuba terragrunt run --working-dir ./{unit} -- init")
            }
            _ if self.is_simulated() => "`yuba init -simulate".into(),
            "" => "`yuba init".into(),
            unit => format!("`yuba -chdir={} init", shlex::try_quote(unit).unwrap_or_default()),
        };
        Diagnostic::error("The backend has changed")
            .detail(detail)
            .help(format!("{init} -migrate-state` copies the state there. With `-reconfigure` it is left behind."))
    }

    pub fn record(&self, own: &OwnBackend, settled: &Settled) -> Result<(), Diagnostic> {
        let records = self.records(own);
        if *settled == Settled::default() && !records.exist() { Ok(()) } else { records.write(settled) }
    }

    /// Whether `tofu`, going by its own record, would use another place than `store`.
    pub async fn leaves_opentofu_behind(&self, own: &OwnBackend, now: &Settled, store: &dyn StateStore) -> bool {
        // With no record of its own, OpenTofu starts from a `terraform.tfstate` that is left over.
        let standing = Standing { now: now.clone(), recorded: self.records(own).of_opentofu(now) };
        !self.is_simulated() && self.left_behind(own, &standing, store).await.is_some()
    }
}

/// An absolute TF_DATA_DIR belongs to the folder where the command runs, not to each unit below it.
fn has_own_record(own: &OwnBackend) -> bool {
    let is_shared = setting("TF_DATA_DIR").is_some_and(|path| Path::new(&path).is_absolute());
    !is_shared || std::env::current_dir().is_ok_and(|current| current == Path::new(&own.home.path))
}

/// In a workspace that `new` keeps elsewhere. What cannot be read may well be a state.
async fn holds_state(old: &Rc<dyn StateStore>, new: &dyn StateStore) -> bool {
    let Ok(names) = old.list().await else { return true };
    for name in names.iter().filter(|name| old.place(name) != new.place(name)) {
        if !Statefile::open(old.clone(), name).await.is_ok_and(|statefile| statefile.state().is_empty()) {
            return true;
        }
    }
    false
}

#[async_trait(?Send)]
impl Stores for Backends {
    async fn open(&self, folder: &Folder, backend: &Backend) -> Result<Rc<dyn StateStore>, Diagnostic> {
        self.0.open(folder, backend).await
    }

    async fn open_own(&self, own: &OwnBackend) -> Result<Rc<dyn StateStore>, Diagnostics> {
        let standing = self.standing(own)?;
        let store = self.open_present(own, &standing).await?;
        // Simulated states are for experiments, and are guarded only after `init -simulate`.
        if self.is_simulated() && standing.recorded.is_none() {
            return Ok(store);
        }
        match self.left_behind(own, &standing, &*store).await {
            Some(earlier) => Err(self.changed(own, &earlier, &*store).await.into()),
            None => Ok(store),
        }
    }

    /// A folder that takes no record still works, unguarded.
    fn remember(&self, own: &OwnBackend) {
        let Ok(Standing { now, recorded }) = self.standing(own) else { return };
        if !self.is_simulated() && has_own_record(own) && recorded.as_ref() != Some(&now) {
            self.record(own, &now).ok();
        }
    }
}
