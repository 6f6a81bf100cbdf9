//! The real clock, random source and environment, and Ctrl-C.

use std::path::PathBuf;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, SystemTime};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::flag;
use yuba_lang::Diagnostic;
use yuba_lang::eval::Machine;

pub struct Computer;

impl Machine for Computer {
    fn now(&self) -> Duration {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
    }

    #[expect(clippy::expect_used, reason = "going on without randomness would make guessable secrets")]
    fn fill_random(&self, bytes: &mut [u8]) {
        getrandom::fill(bytes).expect("the system has no random source");
    }

    fn variable(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }

    fn sleep(&self, duration: Duration) -> Pin<Box<dyn Future<Output = ()>>> {
        Box::pin(futures_timer::Delay::new(duration))
    }
}

/// An environment variable that is set and not empty.
pub fn setting(name: &str) -> Option<String> {
    Computer.variable(name).filter(|value| !value.is_empty())
}

/// Where Yuba keeps what it can work out again. It may not exist yet.
pub fn cache_folder() -> Option<PathBuf> {
    let chosen = setting("XDG_CACHE_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    Some(chosen.or_else(|| Some(std::env::home_dir()?.join(".cache")))?.join("yuba"))
}

/// From now on the first Ctrl-C only sets `interrupt`, and the second ends the process.
pub fn catch_interrupts(interrupt: &Arc<AtomicBool>) -> Result<(), Diagnostic> {
    let register = || {
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_shutdown(signal, 1, interrupt.clone())?;
            flag::register(signal, interrupt.clone())?;
        }
        // A closed terminal may send this twice, and nobody is there to mean it.
        flag::register(SIGHUP, interrupt.clone())?;
        // Past a limit on file size, a write should fail as on a full disk rather than end the process.
        flag::register(SIGXFSZ, Arc::default())
    };
    register().map(drop).map_err(|error| Diagnostic::error("Cannot listen for Ctrl-C").detail(format!("{error}.")))
}
