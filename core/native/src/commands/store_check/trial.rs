//! The checks. They follow one scratch state through its life, as two clients of the store see it.

use std::rc::Rc;

use yuba_engine::StateStore;
use yuba_lang::Diagnostic;

use super::sample;
use crate::store::{DEFAULT_WORKSPACE, LOCKED};

const OPERATION: &str = "store-check";
const SMALL_BYTES: usize = 4 << 10;
const LARGE_BYTES: usize = 50 << 20;
/// Well formed, and no random id.
const WRONG_ID: &str = "00000000-0000-4000-8000-000000000000";

/// Indexes of the two clients.
const FIRST: usize = 0;
const SECOND: usize = 1;

#[derive(Clone, Copy, PartialEq)]
pub enum Check {
    Missing,
    Contention,
    RoundTrip,
    Large,
    Shorter,
    LockAfterWrites,
    WrongId,
    Relock,
    Separate,
    Listing,
    Deletion,
}

pub enum Verdict {
    Passed,
    Failed(String),
    Skipped(&'static str),
}

/// Why a check failed, on one line.
struct Fault(String);

type Outcome = Result<(), Fault>;

pub struct Trial {
    clients: [Rc<dyn StateStore>; 2],
    workspace: String,
    /// A random name, which every sample holds.
    mark: String,
    /// The client and the id of each lock that was granted and not released.
    locks: Vec<(usize, String)>,
    passed: Vec<Check>,
    serial: u32,
    /// A write that failed may have had its effect all the same.
    may_have_state: bool,
    /// The workspace is, or may be, someone else's.
    is_off_limits: bool,
}

impl Check {
    pub const ALL: [Check; 11] = [
        Check::Missing,
        Check::Contention,
        Check::RoundTrip,
        Check::Large,
        Check::Shorter,
        Check::LockAfterWrites,
        Check::WrongId,
        Check::Relock,
        Check::Separate,
        Check::Listing,
        Check::Deletion,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Check::Missing => "missing state",
            Check::Contention => "lock contention",
            Check::RoundTrip => "round trip",
            Check::Large => "50 MB state",
            Check::Shorter => "shorter state",
            Check::LockAfterWrites => "lock after writes",
            Check::WrongId => "unlock with a wrong id",
            Check::Relock => "relock",
            Check::Separate => "separate workspaces",
            Check::Listing => "listing",
            Check::Deletion => "deletion",
        }
    }
}

impl From<Diagnostic> for Fault {
    fn from(error: Diagnostic) -> Fault {
        let detail: Vec<_> = error.detail.split_whitespace().collect();
        Fault(format!("{}. {}", error.summary, detail.join(" ")).trim_end().into())
    }
}

fn ensure(holds: bool, fault: &str) -> Outcome {
    if holds { Ok(()) } else { Err(Fault(fault.into())) }
}

impl Trial {
    pub fn new(clients: [Rc<dyn StateStore>; 2], workspace: String, mark: String) -> Trial {
        let (locks, passed) = Default::default();
        Trial { clients, workspace, mark, locks, passed, serial: 0, may_have_state: false, is_off_limits: false }
    }

    pub async fn finds_state(&self) -> Result<bool, Diagnostic> {
        Ok(self.read(FIRST).await?.is_some())
    }

    pub async fn judge(&mut self, check: Check) -> Verdict {
        if let Some(reason) = self.obstacle(check) {
            return Verdict::Skipped(reason);
        }
        let outcome = match check {
            Check::Missing => self.missing().await,
            Check::Contention => self.contention().await,
            Check::RoundTrip => self.round_trip(SMALL_BYTES).await,
            Check::Large => self.round_trip(LARGE_BYTES).await,
            Check::Shorter => self.round_trip(0).await,
            Check::LockAfterWrites => self.is_refused(SECOND, "once the holder had written").await,
            Check::WrongId => self.wrong_id().await,
            Check::Relock => self.relock().await,
            Check::Separate => self.separate().await,
            Check::Listing => self.listing().await,
            Check::Deletion => self.deletion().await,
        };
        match outcome {
            Ok(()) => {
                self.passed.push(check);
                Verdict::Passed
            }
            Err(Fault(reason)) => Verdict::Failed(reason),
        }
    }

    /// Answers what could not be removed.
    pub async fn clean_up(&mut self) -> Vec<Diagnostic> {
        let mut leftovers = Vec::new();
        let place = self.clients[FIRST].place(&self.workspace);
        // One client's process may have died.
        let (holder, other) = self.holder_and_other();
        if self.may_have_state
            && let Err(Fault(reason)) = self.delete(holder).await
            && self.delete(other).await.is_err()
            && self.may_have_state
            && !self.is_off_limits
        {
            let error = Diagnostic::error("The scratch state is left behind").detail(format!("{place}: {reason}"));
            leftovers.push(error.help("It manages nothing. Remove it by hand."));
        }
        for (client, id) in std::mem::take(&mut self.locks) {
            if let Err(error) = self.clients[client].unlock(&self.workspace, &id).await
                && self.clients[1 - client].unlock(&self.workspace, &id).await.is_err()
                && !self.is_free(1 - client).await
            {
                let detail = format!("Lock {id} on {place}: {}", Fault::from(error).0);
                leftovers.push(Diagnostic::error("The scratch lock may be left behind").detail(detail));
            }
        }
        leftovers
    }

    fn obstacle(&self, check: Check) -> Option<&'static str> {
        let failed = |earlier| !self.passed.contains(&earlier);
        match check {
            Check::Missing => None,
            _ if self.is_off_limits => Some("it might touch a real state"),
            Check::Separate | Check::Listing if self.is_shared() => Some("this store has no workspaces"),
            Check::LockAfterWrites | Check::WrongId | Check::Relock if failed(Check::Contention) => {
                Some("it needs a lock that works")
            }
            Check::WrongId | Check::Relock if failed(Check::LockAfterWrites) => Some("it needs a lock that lasts"),
            Check::Relock if failed(Check::WrongId) => Some("the lock may be gone already"),
            _ => None,
        }
    }

    /// Without workspaces, a real run may come to the same state.
    fn is_shared(&self) -> bool {
        self.workspace == DEFAULT_WORKSPACE
    }

    fn holder_and_other(&self) -> (usize, usize) {
        let holder = self.locks.last().map_or(FIRST, |(client, _)| *client);
        (holder, 1 - holder)
    }

    /// To the engine, no bytes are no state.
    async fn read(&self, client: usize) -> Result<Option<Vec<u8>>, Diagnostic> {
        Ok(self.clients[client].read(&self.workspace).await?.filter(|bytes| !bytes.is_empty()))
    }

    /// Comes before every write and deletion.
    async fn make_sure_is_ours(&mut self, client: usize) -> Outcome {
        if self.is_shared() && self.read(client).await?.is_some_and(|state| !sample::is_sample(&self.mark, &state)) {
            self.is_off_limits = true;
        }
        ensure(!self.is_off_limits, "the address now holds a state that the check did not write, which stays as it is")
    }

    async fn lock(&mut self, client: usize) -> Result<(), Diagnostic> {
        let id = self.clients[client].lock(&self.workspace, OPERATION).await?;
        self.locks.push((client, id));
        Ok(())
    }

    /// Releases the newest lock.
    async fn unlock(&mut self) -> Result<(), Diagnostic> {
        if let Some((client, id)) = self.locks.last() {
            self.clients[*client].unlock(&self.workspace, id).await?;
            self.locks.pop();
        }
        Ok(())
    }

    async fn is_free(&mut self, client: usize) -> bool {
        self.lock(client).await.is_ok() && self.unlock().await.is_ok()
    }

    async fn is_refused(&mut self, rival: usize, when: &str) -> Outcome {
        match self.lock(rival).await {
            Ok(()) => {
                self.unlock().await.ok();
                Err(Fault(format!("another client got the lock {when}")))
            }
            Err(refusal) if refusal.summary == LOCKED => Ok(()),
            Err(other) => Err(Fault(format!(
                "the refusal is not of a held lock, so `-lock-timeout` would not wait: {}",
                Fault::from(other).0
            ))),
        }
    }

    async fn delete(&mut self, client: usize) -> Outcome {
        self.make_sure_is_ours(client).await?;
        let deleted = self.clients[client].delete(&self.workspace).await;
        // A state that never came to be need not be deletable.
        self.may_have_state = !matches!(self.read(client).await, Ok(None));
        deleted?;
        ensure(!self.may_have_state, "the state can still be read after its deletion")
    }

    async fn times_listed(&self, client: usize) -> Result<usize, Fault> {
        let names = self.clients[client].list().await?;
        ensure(names.iter().any(|name| name == DEFAULT_WORKSPACE), "`default` is not listed")?;
        Ok(names.iter().filter(|name| **name == self.workspace).count())
    }

    /// A store that ignores the workspace's name answers with a real state.
    async fn missing(&mut self) -> Outcome {
        self.is_off_limits = true;
        ensure(!self.finds_state().await?, "a workspace that was never written has a state")?;
        self.is_off_limits = false;
        Ok(())
    }

    /// The first client keeps the lock, so it writes as a run does.
    async fn contention(&mut self) -> Outcome {
        if let Err(error) = self.lock(FIRST).await {
            self.is_off_limits = self.is_shared();
            return Err(error.into());
        }
        self.is_refused(SECOND, "while the first held it. Is locking turned on in the store's arguments?").await
    }

    async fn round_trip(&mut self, bytes: usize) -> Outcome {
        self.make_sure_is_ours(FIRST).await?;
        self.serial += 1;
        let state = sample::state(&self.mark, self.serial, bytes);
        self.may_have_state = true;
        self.clients[FIRST].write(&self.workspace, &state).await?;
        sample::difference(&state, self.read(SECOND).await?.as_deref()).map_or(Ok(()), |how| Err(Fault(how)))
    }

    async fn wrong_id(&mut self) -> Outcome {
        for client in [SECOND, FIRST] {
            let was_accepted = self.clients[client].unlock(&self.workspace, WRONG_ID).await.is_ok();
            self.is_refused(SECOND, "after an unlock with a wrong id").await?;
            ensure(!was_accepted, "the lock stayed, but no error said that the id is wrong")?;
        }
        Ok(())
    }

    async fn relock(&mut self) -> Outcome {
        self.unlock().await?;
        if let Err(error) = self.lock(SECOND).await {
            return Err(Fault(format!("the lock was released, yet cannot be taken: {}", Fault::from(error).0)));
        }
        self.is_refused(FIRST, "of a state that exists, while it was held").await
    }

    async fn separate(&self) -> Outcome {
        let neighbour = self.clients[SECOND].read(&format!("{}-2", self.workspace)).await?;
        ensure(neighbour.is_none_or(|bytes| bytes.is_empty()), "a write to one workspace shows in another")
    }

    async fn listing(&self) -> Outcome {
        match self.times_listed(SECOND).await? {
            0 => Err(Fault("the workspace is not listed after a write".into())),
            times => ensure(times == 1, "the workspace is listed more than once"),
        }
    }

    /// Under the lock, as `workspace delete` does it.
    async fn deletion(&mut self) -> Outcome {
        let (holder, other) = self.holder_and_other();
        self.delete(holder).await?;
        ensure(self.read(other).await?.is_none(), "another client can still read the state")?;
        if self.passed.contains(&Check::Relock) {
            self.unlock().await?;
        }
        ensure(self.is_shared() || self.times_listed(other).await? == 0, "the workspace is still listed")
    }
}
