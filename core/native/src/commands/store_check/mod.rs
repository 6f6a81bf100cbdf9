//! `store check`: holds the configured store to the contract, on a state of its own.

mod sample;
mod trial;

use std::sync::atomic::Ordering;

use yuba_lang::Diagnostic;
use yuba_lang::eval::Machine;

use crate::arguments::Variables;
use crate::arguments::grammar::Locking;
use crate::machine::Computer;
use crate::session::{Access, Shell};
use crate::store::{Backup, DEFAULT_WORKSPACE};
use crate::{Ending, Exit};
use trial::{Check, Trial, Verdict};

pub async fn run(shell: &Shell, variables: &Variables) -> Ending {
    if shell.is_simulated {
        return Err(Diagnostic::error("Cannot check a store in a simulation")
            .detail("A simulation never contacts a store, so a pass would say nothing about it.")
            .help("Run it without `-simulate` and YUBA_SIMULATE.")
            .into());
    }
    let locking = Locking::default();
    let session = shell.open(Access { locking: Some(&locking), backup: Backup::Off, ..Access::default() }).await?;
    // A changed backend is no obstacle: a store is best checked before a state moves into it.
    let own = session.own_backend(&*session.load_quietly(&variables.inputs())?);
    let backend = session.backends.standing(&own)?.now.backend()?;
    let (stores, folder) = (&session.stores, own.folder_for(&backend));
    let clients = [stores.open_apart(folder, &backend).await?, stores.open_apart(folder, &backend).await?];

    let mut random = [0; 8];
    Computer.fill_random(&mut random);
    let mark = format!("yuba-check-{:016x}", u64::from_le_bytes(random));
    let has_workspaces = backend.kind != "http" || backend.has_provider();
    let workspace = if has_workspaces { mark.clone() } else { DEFAULT_WORKSPACE.into() };
    let place = clients[0].place(&workspace);
    let layout = stores.layout(folder, &backend).ok();
    let mut trial = Trial::new(clients, workspace, mark);
    if !has_workspaces && trial.finds_state().await? {
        return Err(Diagnostic::error("The address holds a state")
            .detail(format!("The http backend has no workspaces, so the check would overwrite {place}."))
            .help("Run it in a folder whose `address` and lock addresses are those of a scratch state.")
            .into());
    }
    // The local store makes these on the way to a workspace, and deleting the workspace leaves them.
    let workspaces = layout.as_ref().and_then(|layout| layout.workspaces.as_deref());
    let made: Vec<_> = workspaces.iter().flat_map(|path| path.ancestors()).take_while(|path| !path.exists()).collect();

    let terminal = &shell.terminal;
    terminal.say(&format!("Checking the {} store at {place}", backend.kind));
    if layout.is_some() {
        terminal.say("Both clients are in this process, so the locks are not tried against another.");
    }
    let is_interrupted = || session.context.interrupt.load(Ordering::Relaxed);
    let (mut passed, mut failed, mut skipped) = (0, 0, 0);
    for check in Check::ALL.into_iter().take_while(|_| !is_interrupted()) {
        let (count, word, reason) = match trial.judge(check).await {
            Verdict::Passed => (&mut passed, "ok", String::new()),
            Verdict::Failed(reason) => (&mut failed, "FAILED", format!(": {reason}")),
            Verdict::Skipped(reason) => (&mut skipped, "skipped", format!(": {reason}")),
        };
        *count += 1;
        terminal.say(&format!("  {word:<8} {}{reason}", check.name()));
    }
    let leftovers = trial.clean_up().await;
    for path in made {
        std::fs::remove_dir(path).ok();
    }
    terminal.say(&format!("{passed} passed, {failed} failed, {skipped} skipped."));

    let cut_short = (passed + failed + skipped < Check::ALL.len())
        .then(|| Diagnostic::error("Interrupted").detail("The remaining checks were not run."));
    let problems: Vec<_> = cut_short.into_iter().chain(leftovers).collect();
    if !problems.is_empty() {
        return Err(problems.into_iter().collect());
    }
    Ok(if failed == 0 { Exit::Success } else { Exit::Failure })
}
