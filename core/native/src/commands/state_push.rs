//! `state push`

use std::io::Read;

use yuba_engine::{State, StateStore};
use yuba_lang::{Diagnostic, Diagnostics};

use super::state::store_of;
use crate::arguments::grammar::Push;
use crate::backend::succession::{Succession, succession};
use crate::disk;
use crate::rescue::{Rescue, Whereabouts};
use crate::session::{Access, Shell};

const STANDARD_INPUT: &str = "-";

pub async fn push(shell: &Shell, flags: &Push) -> Result<(), Diagnostics> {
    let (name, bytes) = read(&flags.file)?;
    let state = State::from_json(&bytes, name).map_err(|damaged| damaged.help("Nothing was pushed."))?;
    let access = Access { locking: Some(&flags.locking), ..Access::reading(&flags.reading) };
    let session = shell.open(access).await?;
    let store = store_of(&session, &flags.reading.variables, flags.unit.as_deref()).await?;
    let workspace = &*session.context.workspace;

    let lock = store.lock(workspace, "state-push").await?;
    let (mut problems, mut rescue) = (Diagnostics::default(), None);
    let whereabouts = Whereabouts { unit: flags.unit.as_deref(), is_named: true, ..session.whereabouts(workspace) };
    if let Some((state, bytes)) = problems.keep(successor(&*store, workspace, state, bytes, flags.force).await) {
        let written = problems.keep(store.write(workspace, &bytes).await);
        // Any other file is still there to be pushed again.
        if written.is_none() && flags.file == STANDARD_INPUT {
            rescue = Some(Rescue::keep(shell, &whereabouts, &state));
        }
    }
    let kept_lock = problems.keep(store.unlock(workspace, &lock).await).is_none().then_some(lock.as_str());
    problems.extend(whereabouts.advice(shell, rescue, &store.place(workspace), kept_lock));
    problems.or_ok(())?;
    shell.terminal.say(&format!("Pushed {name} to {}.", store.place(workspace)));
    Ok(())
}

/// What messages call the file, and its content.
fn read(file: &str) -> Result<(&str, Vec<u8>), Diagnostic> {
    if file != STANDARD_INPUT {
        return Ok((file, disk::read(file.as_ref()).map_err(|error| disk::cannot_read(file.as_ref(), &error))?));
    }
    let (name, mut bytes) = ("standard input", Vec::new());
    std::io::stdin().read_to_end(&mut bytes).map_err(|error| disk::cannot_read(name.as_ref(), &error))?;
    Ok((name, bytes))
}

/// What to write. As in OpenTofu, anything may replace a state that is empty.
async fn successor(
    store: &dyn StateStore,
    workspace: &str,
    mut state: State,
    bytes: Vec<u8>,
    is_forced: bool,
) -> Result<(State, Vec<u8>), Diagnostic> {
    let place = store.place(workspace);
    let stored = store.read(workspace).await?.filter(|bytes| !bytes.is_empty());
    let stored = match stored.map(|bytes| State::from_json(&bytes, &place)).transpose() {
        Err(damaged) if !is_forced => return Err(damaged.help("`-force` replaces it all the same.")),
        stored => stored.ok().flatten().unwrap_or_default(),
    };
    if let Succession::Conflict(cause) = succession(&stored, &state) {
        if !is_forced && !stored.is_empty() {
            return Err(Diagnostic::error("Cannot push the state").detail(format!("{place} holds {cause}.")).help(
                "`-force` replaces it, and loses whatever only it records. Keep a copy from `yuba state pull` first.",
            ));
        }
        // A serial is never used twice, or a plan made from the replaced state would pass for fresh.
        if stored.lineage == state.lineage {
            state.serial = stored.serial.saturating_add(1);
            return state.to_json().map(|bytes| (state, bytes));
        }
    }
    // OpenTofu reads no statefile with a byte order mark.
    Ok((state, bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).into()))
}
