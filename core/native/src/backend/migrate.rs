//! `init -migrate-state`: copies every workspace from one store to another, and leaves the source as it is.

use yuba_engine::{State, StateStore};
use yuba_lang::eval::Machine;
use yuba_lang::{Diagnostic, Diagnostics};

use super::succession::{Succession, succession};
use crate::machine::Computer;
use crate::store::DEFAULT_WORKSPACE;
use crate::terminal::Terminal;

const OPERATION: &str = "migration";
const AGAIN: &str =
    "The source is as it was. Mend the cause, and run `init -migrate-state` again: it copies what is left.";

pub struct Migration<'a> {
    pub from: &'a dyn StateStore,
    pub to: &'a dyn StateStore,
    /// The target has no workspaces.
    pub has_one_place: bool,
    pub terminal: &'a Terminal,
}

struct Stored {
    /// Copied as they are, with any keys that Yuba does not know.
    bytes: Vec<u8>,
    state: State,
}

async fn read(store: &dyn StateStore, workspace: &str) -> Result<Option<Stored>, Diagnostic> {
    let Some(bytes) = store.read(workspace).await?.filter(|bytes| !bytes.is_empty()) else { return Ok(None) };
    Ok(Some(Stored { state: State::from_json(&bytes, &store.place(workspace))?, bytes }))
}

impl Migration<'_> {
    pub async fn run(&self) -> Result<(), Diagnostics> {
        let (names, mut held) = (self.workspaces().await?, Vec::new());
        let work = async {
            for name in &names {
                for store in [self.from, self.to] {
                    held.push((store, name, store.lock(name, OPERATION).await?));
                }
            }
            self.copy(&names).await
        };
        let mut problems = work.await.err().unwrap_or_default();
        for (store, name, id) in held.into_iter().rev() {
            let help = format!("If the lock remains, `TF_WORKSPACE={name} yuba force-unlock {id}` ends it.");
            problems.keep(store.unlock(name, &id).await.map_err(|failure| failure.help(help)));
        }
        problems.or_ok(())
    }

    /// Those whose place changes.
    async fn workspaces(&self) -> Result<Vec<String>, Diagnostic> {
        let mut names = self.from.list().await?;
        names.retain(|name| self.from.place(name) != self.to.place(name));
        if !self.has_one_place {
            return Ok(names);
        }
        let mut in_use = Vec::new();
        for name in names.extract_if(.., |name| name != DEFAULT_WORKSPACE).collect::<Vec<_>>() {
            in_use.extend(read(self.from, &name).await?.filter(|it| !it.state.is_empty()).map(|_| format!("`{name}`")));
        }
        if in_use.is_empty() {
            return Ok(names);
        }
        let (place, in_use) = (self.to.place(DEFAULT_WORKSPACE), in_use.join(", "));
        Err(Diagnostic::error("The new backend has no workspaces")
            .detail(format!("{place} holds one state, so there is no place for {in_use}. Nothing was copied."))
            .help("Choose a backend with workspaces, or give each an address with `state pull` and `state push`."))
    }

    async fn copy(&self, names: &[String]) -> Result<(), Diagnostics> {
        let (mut due, mut conflicts) = (Vec::new(), Diagnostics::default());
        for name in names {
            due.extend(conflicts.keep(self.to_copy(name).await).flatten().map(|stored| (name, stored)));
        }
        conflicts.or_ok(())?;
        if due.is_empty() {
            self.terminal.say("There is nothing to copy.");
            return Ok(());
        }
        for (name, stored) in due {
            self.write(name, &stored).await.map_err(|failure| failure.help(AGAIN))?;
            let (from, to) = (self.from.place(name), self.to.place(name));
            self.terminal.say(&format!("Copied workspace \"{name}\" from {from} to {to}."));
        }
        self.terminal.say("The old states stay where they were. Delete them once nothing uses them.");
        Ok(())
    }

    async fn to_copy(&self, name: &str) -> Result<Option<Stored>, Diagnostic> {
        let (source, target) = match (read(self.from, name).await?, read(self.to, name).await?) {
            (None, None) if name != DEFAULT_WORKSPACE => return blank().map(Some),
            (Some(source), Some(target)) => (source, target),
            (source, _) => return Ok(source),
        };
        let (from, to) = (self.from.place(name), self.to.place(name));
        match succession(&target.state, &source.state) {
            Succession::Follows => Ok(Some(source)),
            Succession::Same => {
                self.terminal.say(&format!("Workspace \"{name}\" is in {to} already."));
                Ok(None)
            }
            Succession::Conflict(_) if source.state.is_empty() && source.state.lineage != target.state.lineage => {
                Ok(None)
            }
            Succession::Conflict(cause) => Err(Diagnostic::error("Cannot migrate the state")
                .detail(format!("Compared with {from}, {to} holds {cause}. Nothing was copied."))
                .help("To use that one, run `init -reconfigure`. `state push -force` can then replace it.")),
        }
    }

    async fn write(&self, name: &str, stored: &Stored) -> Result<(), Diagnostic> {
        self.to.write(name, &stored.bytes).await?;
        if read(self.to, name).await?.is_some_and(|copy| copy.state == stored.state) {
            return Ok(());
        }
        let detail = format!("{} did not give back the state that was written to it.", self.to.place(name));
        Err(Diagnostic::error("Cannot migrate the state").detail(detail))
    }
}

/// For a workspace that exists without a state, as a new local one of OpenTofu's does.
fn blank() -> Result<Stored, Diagnostic> {
    let mut random = [0; 16];
    Computer.fill_random(&mut random);
    let lineage = uuid::Builder::from_random_bytes(random).into_uuid().to_string().into();
    let state = State { lineage, ..State::default() };
    Ok(Stored { bytes: state.to_json()?, state })
}
