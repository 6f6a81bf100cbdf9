//! `scenario`

mod check;
mod render;
mod trial;

use crate::Ending;
use crate::arguments::grammar::ScenarioCommand;
use crate::session::Shell;

pub async fn run(shell: &Shell, command: &ScenarioCommand) -> Ending {
    match command {
        ScenarioCommand::Check(flags) => check::run(shell, flags).await,
        ScenarioCommand::Render(flags) => render::run(shell, flags).await,
    }
}
