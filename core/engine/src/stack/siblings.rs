//! What a unit can learn of the others while the stack is planned.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use async_trait::async_trait;
use rustc_hash::FxHashMap;
use yuba_lang::{Diagnostic, Folder, Span};
use yuba_value::{Str, Value};

use super::links::Written;
use super::schedule::Waiter;
use super::terragrunt::Outputs;
use crate::{Backend, RemoteStates};

/// Stops what reads an upstream unit with errors, and is then taken out of the diagnostics.
pub const BLOCKED: &str = "An upstream unit has errors";

/// Units are numbered in the order of their paths.
pub struct Board {
    pub paths: Vec<Str>,
    pub by_place: FxHashMap<String, usize>,
    /// Set once a unit is planned without errors.
    pub outputs: Vec<OnceCell<Value>>,
}

/// One unit's view of the board, and a record of what it took from it.
pub struct Siblings {
    pub board: Rc<Board>,
    pub own: usize,
    pub waiter: Waiter,
    pub written: Written,
    /// The unit's `terraform_remote_state` block, if it has just one.
    pub reader_span: Option<Span>,
    /// The outputs that `terraform_remote_state` was given.
    pub read: RefCell<Outputs>,
    pub blocked_by: OnceCell<Str>,
}

impl Siblings {
    /// Has the unit planned first if need be.
    pub async fn outputs_of(&self, upstream: usize, span: Option<Span>) -> Result<Value, Diagnostic> {
        self.waiter.wait_for(upstream, span).await?;
        self.board.outputs[upstream].get().cloned().ok_or_else(|| {
            self.blocked_by.get_or_init(|| self.board.paths[upstream].clone());
            Diagnostic::error(BLOCKED)
        })
    }

    /// The other unit whose state this is. A unit that reads its own state gets what was last written.
    pub async fn owner(&self, backend: &Backend, workspace: &str) -> Option<usize> {
        let place = self.written.place(backend, workspace).await?;
        self.board.by_place.get(&place).copied().filter(|&owner| owner != self.own)
    }
}

#[async_trait(?Send)]
impl RemoteStates for Siblings {
    async fn outputs(&self, folder: &Folder, backend: &Backend, workspace: &str) -> Result<Option<Value>, Diagnostic> {
        let Some(owner) = self.owner(backend, workspace).await else {
            return self.written.outputs(folder, backend, workspace).await;
        };
        let outputs = self.outputs_of(owner, self.reader_span.clone()).await?;
        self.read.borrow_mut().insert(self.board.paths[owner].clone(), outputs.clone());
        Ok(Some(outputs))
    }
}
