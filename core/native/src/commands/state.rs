//! `state list`, `show`, `mv`, `rm` and `pull`, and `force-unlock`.

use std::rc::Rc;

use yuba_engine::stack::{self, StackContext};
use yuba_engine::{Config, InstanceAddr, Object, OwnBackend, State, StateStore, Statefile, Target};
use yuba_lang::eval::Machine;
use yuba_lang::{Diagnostic, Diagnostics};
use yuba_report::{text, view};

use super::state_move::move_instances;
use super::state_push::push;
use crate::arguments::Variables;
use crate::arguments::grammar::{Editing, ForceUnlock, Locking, Reading, StateCommand};
use crate::machine::Computer;
use crate::session::{Access, Session, Shell};
use crate::store::Backup;
use crate::{Ending, Exit};

pub async fn run(shell: &Shell, command: &StateCommand) -> Ending {
    match command {
        StateCommand::List { addresses, id, reading } => list(shell, addresses, id.as_deref(), reading).await?,
        StateCommand::Show { address, reading } => show(shell, address.parse()?, reading).await?,
        StateCommand::Push(flags) => push(shell, flags).await?,
        StateCommand::Pull { reading, unit } => {
            let session = shell.open(Access::reading(reading)).await?;
            let store = store_of(&session, &reading.variables, unit.as_deref()).await?;
            let state = Statefile::open(store, &session.context.workspace).await?.state();
            if !state.lineage.is_empty() {
                shell.terminal.print([state.to_json()?.trim_ascii_end(), b"\n"].concat());
            }
        }
        StateCommand::Mv { from, to, editing } => {
            let (from, to, verb) = (from.parse()?, to.parse()?, if editing.dry_run { "Would move" } else { "Moved" });
            let describe = |(old, new): (InstanceAddr, InstanceAddr)| format!("{verb} {old} to {new}");
            edit(shell, editing, |state| Ok(move_instances(state, &from, &to)?.into_iter().map(describe).collect()))
                .await?;
        }
        StateCommand::Rm { addresses, editing } => {
            let verb = if editing.dry_run { "Would remove" } else { "Removed" };
            let remove = |state: &mut State| {
                let doomed = matching(state, addresses)?;
                doomed.iter().for_each(|address| drop(state.instances.remove(address)));
                Ok(doomed.iter().map(|address| format!("{verb} {address}")).collect())
            };
            edit(shell, editing, remove).await?;
        }
    }
    Ok(Exit::Success)
}

async fn open<'a>(shell: &'a Shell, flags: &'a Reading) -> Result<(Session<'a>, Rc<Config>), Diagnostics> {
    let session = shell.open(Access::reading(flags)).await?;
    let config = session.load_quietly(&flags.variables.inputs())?;
    Ok((session, config))
}

/// That of this folder, or of a `unit` of the stack below it.
fn backend_of(session: &Session, variables: &Variables, unit: Option<&str>) -> Result<OwnBackend, Diagnostics> {
    let Some(unit) = unit else { return Ok(session.own_backend(&*session.load_quietly(&variables.inputs())?)) };
    let (units, _) =
        stack::find(&StackContext::new(session.context.clone(), session.backends.clone()), &variables.inputs());
    let folder = &session.context.folder;
    let Some(found) = units.iter().find(|found| folder.absolute(&found.path) == folder.absolute(unit)) else {
        let unknown = Diagnostic::error("Unknown unit").detail(format!("The stack in this folder has no unit {unit}."));
        return Err(unknown.suggest(unit, units.iter().map(|found| &found.path)).into());
    };
    found.backend.block.clone().map(|_| found.backend.clone())
}

pub async fn store_of(
    session: &Session<'_>,
    variables: &Variables,
    unit: Option<&str>,
) -> Result<Rc<dyn StateStore>, Diagnostics> {
    session.store_of(&backend_of(session, variables, unit)?).await
}

fn existing(statefile: &Statefile) -> Result<Rc<State>, Diagnostic> {
    Some(statefile.state()).filter(|state| **state != State::default()).ok_or_else(|| {
        Diagnostic::error("No state")
            .detail(format!("Nothing has been saved in {}.", statefile.place()))
            .help("Apply first, or name a statefile with `-state`. A simulated state needs `-simulate`.")
    })
}

async fn read(session: &Session<'_>, config: &Config) -> Result<Rc<State>, Diagnostics> {
    Ok(existing(&Statefile::open(session.store(config).await?, &session.context.workspace).await?)?)
}

pub fn not_in_state(state: &State, address: &str) -> Diagnostic {
    Diagnostic::error("Not in the state")
        .detail(format!("The state holds nothing at {address}."))
        .help("`yuba state list` shows what it holds.")
        .suggest(address, state.instances.keys().map(InstanceAddr::to_string))
}

/// Each address must stand for some instance.
fn matching(state: &State, addresses: &[String]) -> Result<Vec<InstanceAddr>, Diagnostic> {
    let mut found = std::collections::BTreeSet::new();
    for text in addresses {
        let target: Target = text.parse()?;
        let mut within = state.instances.keys().filter(|address| target.contains(address)).peekable();
        within.peek().ok_or_else(|| not_in_state(state, text))?;
        found.extend(within);
    }
    Ok(found.into_iter().cloned().collect())
}

async fn list(shell: &Shell, addresses: &[String], id: Option<&str>, flags: &Reading) -> Result<(), Diagnostics> {
    let (session, config) = open(shell, flags).await?;
    let state = read(&session, &config).await?;
    let mut listed =
        if addresses.is_empty() { state.instances.keys().cloned().collect() } else { matching(&state, addresses)? };
    if let Some(id) = id {
        let has_id = |object: &Object| {
            serde_json::from_str::<serde_json::Value>(&object.attributes).is_ok_and(|attributes| attributes["id"] == id)
        };
        listed.retain(|address| state.object(address, None).is_some_and(has_id));
    }
    shell.terminal.print(listed.iter().map(|address| format!("{address}\n")).collect::<String>());
    Ok(())
}

async fn show(shell: &Shell, address: InstanceAddr, flags: &Reading) -> Result<(), Diagnostics> {
    let (session, config) = open(shell, flags).await?;
    let state = read(&session, &config).await?;
    let instance = state.instances.get(&address).ok_or_else(|| not_in_state(&state, &address.to_string()))?;
    let alone = State { instances: [(address, instance.clone())].into(), ..State::default() };
    let schemas = yuba_engine::schemas_of(&session.context, &config, &alone).await?;
    for object in view::state(&alone, &schemas).instances {
        shell.terminal.print(text::instance(&object, shell.terminal.color));
    }
    Ok(())
}

/// `change` answers a line for each thing that it did.
async fn edit(
    shell: &Shell,
    flags: &Editing,
    change: impl FnOnce(&mut State) -> Result<Vec<String>, Diagnostic>,
) -> Result<(), Diagnostics> {
    // An edit by hand keeps a backup of its own, which the next apply does not replace.
    let backup = Backup::Suffix(format!(".{}.backup", Computer.now().as_millis())).or_flag(flags.backup.as_deref());
    let session = shell
        .open(Access { locking: Some(&flags.locking), backup, edits_by_hand: true, ..Access::reading(&flags.reading) })
        .await?;
    let config = session.load_quietly(&flags.reading.variables.inputs())?;
    let work = async |statefile: &Statefile| {
        let mut state = State::clone(&*existing(statefile)?);
        let deeds = change(&mut state)?;
        if !flags.dry_run {
            statefile.save(state, &Computer).await?;
        }
        Ok(deeds)
    };
    shell.terminal.say(&session.with_statefile(&config, "state edit", work).await?.join("\n"));
    Ok(())
}

pub async fn force_unlock(shell: &Shell, flags: &ForceUnlock) -> Ending {
    let locking = Locking::default();
    let session = shell.open(Access { locking: Some(&locking), ..Access::default() }).await?;
    let (own, backends) = (backend_of(&session, &flags.variables, flags.unit.as_deref())?, &session.backends);
    let standing = backends.standing(&own)?;
    let mut stores = vec![backends.open_settled(&own, &standing.now).await?];
    // A migration that was cut short leaves locks in the earlier backend too.
    if let Some(earlier) = backends.left_behind(&own, &standing, &*stores[0]).await {
        stores.extend(backends.open_settled(&own, &earlier).await);
    }
    let (workspace, interrupt) = (&session.context.workspace, &session.context.interrupt);
    if !flags.force {
        let places = Vec::from_iter(stores.iter().map(|store| store.place(workspace))).join(" or ");
        shell.terminal.confirm(&format!("Unlock {places}, even if a run still uses it?"), interrupt)?;
    }
    let mut refusals = Vec::new();
    for store in &stores {
        refusals.extend(store.unlock(workspace, &flags.id).await.err());
    }
    if refusals.len() == stores.len() {
        return Err(refusals.into_iter().collect());
    }
    shell.terminal.say("The state is unlocked.");
    Ok(Exit::Success)
}
