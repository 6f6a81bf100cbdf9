//! `-lock` and `-lock-timeout`, for any store.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use async_trait::async_trait;
use yuba_engine::StateStore;
use yuba_lang::Diagnostic;
use yuba_lang::eval::Machine;

use super::{DEFAULT_WORKSPACE, LOCKED};
use crate::machine::Computer;
use crate::terminal::Terminal;

/// Also how soon Ctrl-C is noticed.
pub const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
pub const LONGEST_REMOTE_PAUSE: Duration = Duration::from_secs(2);

pub struct PatientStore {
    pub store: Rc<dyn StateStore>,
    /// How long to wait for a lock. With `None`, no lock is taken.
    pub patience: Option<Duration>,
    /// The pause between tries doubles up to this.
    pub longest_pause: Duration,
    pub interrupt: Arc<AtomicBool>,
    pub terminal: Rc<Terminal>,
}

impl PatientStore {
    fn is_interrupted(&self) -> bool {
        self.interrupt.load(Ordering::Relaxed)
    }

    fn announce_wait(&self, workspace: &str, patience: Duration) {
        let line = format!("Waiting up to {patience:?} for the lock on {}.", self.store.place(workspace));
        if self.terminal.speaks_json() {
            self.terminal.say(&line);
        } else {
            self.terminal.print_aside(&format!("{}\n", yuba_report::text::printable(&line)));
        }
    }

    async fn pause(&self, length: Duration) {
        let started = Instant::now();
        while let Some(left) = length.checked_sub(started.elapsed()).filter(|_| !self.is_interrupted()) {
            Computer.sleep(left.min(SHORTEST_PAUSE)).await;
        }
    }
}

/// From a tenth of `longest` to all of it, so that runs which started together do not keep colliding.
fn jittered(longest: Duration) -> Duration {
    let mut random = [0];
    Computer.fill_random(&mut random);
    longest.mul_f32(0.1 + 0.9 * f32::from(random[0]) / 255.0)
}

/// A store's advice does not know that the workspace may be another than the selected one.
fn for_workspace(workspace: &str, error: Diagnostic) -> Diagnostic {
    if workspace == DEFAULT_WORKSPACE {
        return error;
    }
    let command = format!("`TF_WORKSPACE={} yuba force-unlock", shlex::try_quote(workspace).unwrap_or_default());
    let [detail, help] = [&error.detail, &error.help].map(|text| text.replace("`yuba force-unlock", &command));
    error.detail(detail).help(help)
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
        let (started, mut longest, mut has_waited) = (Instant::now(), SHORTEST_PAUSE, false);
        loop {
            let may_wait = started.elapsed() < patience && !self.is_interrupted();
            match self.store.lock(workspace, operation).await {
                Err(refusal) if refusal.summary == LOCKED && may_wait => {}
                answer => return answer.map_err(|refusal| for_workspace(workspace, refusal)),
            }
            if !std::mem::replace(&mut has_waited, true) {
                self.announce_wait(workspace, patience);
            }
            self.pause(jittered(longest).min(patience.saturating_sub(started.elapsed()))).await;
            longest = self.longest_pause.min(longest * 2);
        }
    }

    async fn unlock(&self, workspace: &str, id: &str) -> Result<(), Diagnostic> {
        if self.patience.is_none() {
            return Ok(());
        }
        self.store.unlock(workspace, id).await.map_err(|failure| for_workspace(workspace, failure))
    }

    async fn list(&self) -> Result<Vec<String>, Diagnostic> {
        self.store.list().await
    }

    async fn delete(&self, workspace: &str) -> Result<(), Diagnostic> {
        self.store.delete(workspace).await
    }
}
