//! `-lock` and `-lock-timeout`, for any store.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use yuba_engine::StateStore;
use yuba_lang::Diagnostic;
use yuba_lang::eval::Machine;

use super::LOCKED;
use crate::machine::Computer;

const RETRY_AFTER: Duration = Duration::from_millis(100);

pub struct PatientStore {
    pub store: Rc<dyn StateStore>,
    /// How long to wait for a lock. With `None`, no lock is taken.
    pub patience: Option<Duration>,
    pub interrupt: Arc<AtomicBool>,
}

#[async_trait(?Send)]
impl StateStore for PatientStore {
    fn place(&self, workspace: &str) -> String {
        self.store.place(workspace)
    }

    async fn read(&self, workspace: &str) -> Result<Option<Vec<u8>>, Diagnostic> {
        self.store.read(workspace).await
    }

    async fn write(&self, workspace: &str, bytes: &[u8]) -> Result<(), Diagnostic> {
        self.store.write(workspace, bytes).await
    }

    async fn lock(&self, workspace: &str, operation: &str) -> Result<String, Diagnostic> {
        let Some(patience) = self.patience else { return Ok(String::new()) };
        let started = Instant::now();
        loop {
            let may_wait = started.elapsed() < patience && !self.interrupt.load(Ordering::Relaxed);
            match self.store.lock(workspace, operation).await {
                Err(refusal) if refusal.summary == LOCKED && may_wait => Computer.sleep(RETRY_AFTER).await,
                answer => return answer,
            }
        }
    }

    async fn unlock(&self, workspace: &str, id: &str) -> Result<(), Diagnostic> {
        if self.patience.is_some() { self.store.unlock(workspace, id).await } else { Ok(()) }
    }

    async fn list(&self) -> Result<Vec<String>, Diagnostic> {
        self.store.list().await
    }

    async fn delete(&self, workspace: &str) -> Result<(), Diagnostic> {
        self.store.delete(workspace).await
    }
}
