//! One file for each command.

mod apply;
mod console;
mod coupled;
mod graph;
mod init;
mod output;
mod plan;
mod provider;
mod saved_backend;
mod scenario;
mod serve;
mod share;
mod show;
mod sim;
mod stack;
mod state;
mod state_move;
mod state_push;
mod store_check;
mod validate;
mod why;
mod workspace;

use std::rc::Rc;

use yuba_engine::OPENTOFU_VERSION;

use crate::arguments::grammar::{Command, Line, StackCommand, StoreCommand};
use crate::arguments::write_completions;
use crate::session::Shell;
use crate::terminal::{Terminal, Voice};
use crate::{Ending, Exit};

pub fn voice_of(command: &Command) -> Voice {
    let messages_if = |json| if json { Voice::Messages } else { Voice::Prose };
    match command {
        Command::Init(flags) => messages_if(flags.format.json),
        Command::Plan(flags) => messages_if(flags.running.json),
        Command::Apply(flags) | Command::Destroy(flags) => messages_if(flags.running.json),
        Command::Stack(StackCommand::Plan(flags)) => messages_if(flags.running.json),
        Command::Stack(StackCommand::Apply(flags) | StackCommand::Destroy(flags)) => messages_if(flags.running.json),
        Command::Validate(flags) if !flags.format.json => Voice::Prose,
        _ => Voice::Data,
    }
}

pub async fn run(line: Line, terminal: Rc<Terminal>) -> Ending {
    let shell = &Shell::new(&line.global, terminal)?;
    match line.command {
        Command::Init(flags) => init::run(shell, &flags).await,
        Command::Validate(flags) => validate::run(shell, &flags).await,
        Command::Plan(flags) => plan::run(shell, &flags).await,
        Command::Apply(flags) => apply::run(shell, &flags).await,
        Command::Destroy(mut flags) => {
            flags.aim.destroy = true;
            apply::run(shell, &flags).await
        }
        Command::Show(flags) => show::run(shell, &flags).await,
        Command::Output(flags) => output::run(shell, &flags).await,
        Command::Console(flags) => console::run(shell, &flags).await,
        Command::Graph(flags) => graph::run(shell, &flags).await,
        Command::Serve(flags) => serve::run(shell, &flags),
        Command::Share(flags) => share::run(shell, &flags),
        Command::Scenario(command) => scenario::run(shell, &command).await,
        Command::Why(flags) => why::run(shell, &flags).await,
        Command::State(command) => state::run(shell, &command).await,
        Command::Workspace(command) => workspace::run(shell, &command).await,
        Command::ForceUnlock(flags) => state::force_unlock(shell, &flags).await,
        Command::Store(StoreCommand::Check(variables)) => store_check::run(shell, &variables).await,
        Command::Stack(StackCommand::Plan(flags)) => stack::plan(shell, &flags).await,
        Command::Stack(StackCommand::Apply(flags)) => stack::apply(shell, &flags).await,
        Command::Stack(StackCommand::Destroy(mut flags)) => {
            flags.aim.destroy = true;
            stack::apply(shell, &flags).await
        }
        Command::Sim(command) => sim::run(shell, command).await,
        Command::Provider(command) => provider::run(shell, &command).await,
        Command::Version(format) => version(&shell.terminal, format.json),
        Command::Completions { shell: kind } => {
            shell.terminal.print(write_completions(kind));
            Ok(Exit::Success)
        }
    }
}

fn version(terminal: &Terminal, as_json: bool) -> Ending {
    use std::env::consts::{ARCH, OS};
    let architecture = match ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        other => other,
    };
    let platform = format!("{}_{architecture}", if OS == "macos" { "darwin" } else { OS });
    let own = env!("CARGO_PKG_VERSION");
    if as_json {
        terminal.print_indented_json(&serde_json::json!({
            "yuba_version": own,
            "terraform_version": OPENTOFU_VERSION,
            "platform": platform,
            "provider_selections": {},
        }));
    } else {
        // Terragrunt takes the first two words for the engine's kind and version.
        terminal.say(&format!("OpenTofu v{OPENTOFU_VERSION} compatible: Yuba v{own}\non {platform}"));
    }
    Ok(Exit::Success)
}
