//! Guards one state against lost updates, and keeps what its store did not take.

use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::FxBuildHasher;
use yuba_lang::Diagnostic;
use yuba_lang::eval::Machine;
use yuba_value::Str;

use super::store::read;
use super::write::Writer;
use super::{State, StateStore};

const CHANGED: &str = "The state changed during this run";

/// One workspace of one store, as last read or written. Locking is the caller's part.
pub struct Statefile {
    store: Rc<dyn StateStore>,
    workspace: Str,
    last: RefCell<Rc<State>>,
    writer: RefCell<Writer>,
    /// Of the bytes that were last written. Finding them again spares a large state the parsing.
    written_hash: Cell<Option<u64>>,
    /// The saves that failed since then, oldest first. The store may have taken one and failed to say so.
    failed: RefCell<Vec<Rc<State>>>,
}

impl Statefile {
    pub async fn open(store: Rc<dyn StateStore>, workspace: &str) -> Result<Statefile, Diagnostic> {
        let last = RefCell::new(Rc::new(read(&*store, workspace).await?.unwrap_or_default()));
        Ok(Statefile {
            store,
            workspace: workspace.into(),
            last,
            writer: RefCell::default(),
            written_hash: Cell::default(),
            failed: RefCell::default(),
        })
    }

    pub fn state(&self) -> Rc<State> {
        self.last.borrow().clone()
    }

    /// What the latest save was to write, if it failed. Its lineage and serial let it follow whichever of this run's
    /// states the store holds.
    pub fn unsaved(&self) -> Option<Rc<State>> {
        self.failed.borrow().last().cloned()
    }

    pub fn place(&self) -> String {
        self.store.place(&self.workspace)
    }

    /// Writes `state` under the next serial, unless nothing changed.
    /// Refused when the store holds another serial or lineage than was last seen.
    pub async fn save(&self, mut state: State, machine: &dyn Machine) -> Result<(), Diagnostic> {
        let latest = self.unsaved().unwrap_or_else(|| self.state());
        (state.lineage, state.serial) = (latest.lineage.clone(), latest.serial);
        if self.unsaved().is_none() && state == *latest && !latest.lineage.is_empty() {
            return Ok(());
        }
        if state.lineage.is_empty() {
            state.lineage = crate::context::random_id(machine);
        }
        state.serial = state.serial.saturating_add(1);
        let (state, checked) = (Rc::new(state), self.check_unchanged().await);
        if let Err(refusal) = checked {
            return Err(self.keep_unwritten(state, refusal));
        }
        self.failed.borrow_mut().push(state.clone());
        let bytes = self.writer.borrow_mut().write(&state)?;
        self.store.write(&self.workspace, &bytes).await?;
        self.written_hash.set(Some(FxBuildHasher.hash_one(&bytes)));
        self.failed.take();
        self.last.replace(state);
        Ok(())
    }

    /// After another run's write, the serial must not pass that run's, or a push would undo its work unasked.
    fn keep_unwritten(&self, mut state: Rc<State>, refusal: Diagnostic) -> Diagnostic {
        if refusal.summary == CHANGED {
            Rc::make_mut(&mut state).serial = self.state().serial.saturating_add(1);
        }
        self.failed.borrow_mut().push(state);
        refusal
    }

    async fn check_unchanged(&self) -> Result<(), Diagnostic> {
        let last = self.state();
        let stored = self.store.read(&self.workspace).await?.filter(|bytes| !bytes.is_empty());
        if stored.as_ref().is_some_and(|bytes| Some(FxBuildHasher.hash_one(bytes)) == self.written_hash.get()) {
            return Ok(());
        }
        let found = stored.as_ref().map(|bytes| State::identity(bytes, &self.place())).transpose()?.unwrap_or_default();
        let is_own = |state: &Rc<State>| {
            let written = state.to_json().ok();
            written.as_deref().map(<[u8]>::trim_ascii) == stored.as_deref().map(<[u8]>::trim_ascii)
        };
        if found == (last.lineage.clone(), last.serial) || self.failed.borrow().iter().any(is_own) {
            return Ok(());
        }
        let cause = if found.0 == last.lineage { "a newer version of it" } else { "another state" };
        Err(Diagnostic::error(CHANGED)
            .detail(format!("{} now holds {cause}, which was left as it is.", self.place()))
            .help("Runs take turns only while locking is on, and nobody forces the lock of one that is still going."))
    }
}
