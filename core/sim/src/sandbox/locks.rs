//! The locks that a colleague holds: how one comes to be there, and `force-unlock`.

use std::collections::BTreeMap;

use chrono::DateTime;
use yuba_engine::stack;
use yuba_lang::{Diagnostic, Diagnostics};

use super::Sandbox;
use crate::{Lock, Locking};

const COLLEAGUE: &str = "colleague@laptop";

impl Sandbox {
    /// By the name of the statefile.
    pub fn locks(&self) -> BTreeMap<String, Lock> {
        self.stores.locks()
    }

    /// Removes the lock on the statefile of this name, if `id` is that lock's.
    pub fn force_unlock(&self, place: &str, id: &str) -> Result<(), Diagnostic> {
        let mut locks = self.locks();
        let Some(lock) = locks.remove(place) else {
            return Err(
                Diagnostic::error("The state is not locked").detail(format!("Nobody holds the lock on {place}."))
            );
        };
        if lock.id != id {
            return Err(Diagnostic::error("Wrong lock id")
                .detail(format!("The lock on {place} has the id {}, and {} still holds it.", lock.id, lock.who))
                .help("Another id may mean another run. Find out whether that one has ended."));
        }
        self.stores.set_locks(locks);
        Ok(())
    }

    pub(super) async fn play_locking(&self, locking: &Locking) -> Result<(), Diagnostics> {
        match locking {
            Locking::Hold { unit, id } => Ok(self.hold(self.place_of(unit).await?, id.clone())?),
            Locking::Force { unit, id, .. } => Ok(self.force_unlock(&self.place_of(unit).await?, id)?),
        }
    }

    fn hold(&self, place: String, id: Option<String>) -> Result<(), Diagnostic> {
        let (mut locks, cloud) = (self.locks(), self.cloud());
        if let Some(lock) = locks.get(&place) {
            return Err(lock.refusal(&place));
        }
        let seconds = cloud.now().as_secs();
        let bytes = cloud.seed().of("lock").of(&place).of(seconds.to_le_bytes()).array();
        let id = id.unwrap_or_else(|| uuid::Builder::from_random_bytes(bytes).into_uuid().to_string());
        let created = DateTime::from_timestamp(seconds.cast_signed(), 0).unwrap_or_default().to_string();
        locks.insert(place, Lock { id, who: COLLEAGUE.into(), operation: "apply".into(), created });
        self.stores.set_locks(locks);
        Ok(())
    }

    async fn place_of(&self, path: &str) -> Result<String, Diagnostics> {
        let context = self.context();
        let (units, problems) = stack::find(&context, &self.inputs());
        let Some(unit) = units.iter().find(|unit| unit.path == path) else {
            let missing = Diagnostic::error("No such unit")
                .detail(format!("There is no root module in `{path}`, so there is no state to lock or unlock."))
                .help("Name its folder, as in `sim lock FOLDER` and `-chdir=FOLDER force-unlock ID`.")
                .suggest(path, units.iter().map(|unit| &unit.path));
            return Err([missing].into_iter().chain(problems).collect());
        };
        Ok(context.stores.open(&unit.store.0, &unit.store.1).await?.place(&context.base.workspace))
    }
}
