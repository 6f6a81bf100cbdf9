//! `sim set`, `sim rm` and `sim fail`. They only ever touch `.yuba/`, so they need no `-simulate`.

use std::sync::Arc;
use std::time::Duration;

use yuba_sim::Tampering;

use crate::arguments::grammar::SimCommand;
use crate::session::Shell;
use crate::simulation::Simulation;
use crate::store::{Backup, DiskStores};
use crate::{Ending, Exit};

pub async fn run(shell: &Shell, command: SimCommand) -> Ending {
    let (tampering, deed) = match command {
        SimCommand::Set { address, changes } => {
            let assignments = changes.iter().map(|change| change.parse()).collect::<Result<_, _>>()?;
            (Tampering::Set(address.parse()?, assignments), format!("Changed {address} in the simulated cloud."))
        }
        SimCommand::Rm { address } => {
            (Tampering::Remove(address.parse()?), format!("Deleted {address} from the simulated cloud."))
        }
        SimCommand::Fail { address } => (
            Tampering::Fail(address.parse()?),
            format!("The next operation on {address} will fail, whether that object exists yet or not."),
        ),
    };
    let patience = Some(Duration::ZERO);
    let stores = DiskStores::new(shell, Backup::Off, patience, Arc::default())?;
    let simulation = Simulation::open(&shell.folder, &stores).await?;
    simulation.providers().tamper(&tampering).await?;
    simulation.save()?;
    shell.terminal.say(&deed);
    Ok(Exit::Success)
}
