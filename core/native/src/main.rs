//! The `yuba` command: flags, files, state stores and the terminal, plugged into the engine.

mod arguments;
mod backend;
mod capture;
mod commands;
mod data_folder;
mod disk;
mod gather;
mod machine;
mod plugin;
mod policy_command;
mod progress;
mod rescue;
mod saved;
mod session;
mod simulation;
mod store;
mod terminal;

use std::process::ExitCode;
use std::rc::Rc;

use yuba_lang::{Diagnostic, Diagnostics};

use arguments::Request;
use terminal::{Terminal, Voice};

/// A plan makes millions of small values, on which the system's allocator spends a third of the time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Parsing and evaluation recurse as deeply as the language's limits allow. Pages that are never touched cost nothing.
const STACK_BYTES: usize = 256 << 20;

/// OpenTofu's exit codes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Success = 0,
    /// The cause has been shown.
    Failure = 1,
    /// Only with `-detailed-exitcode`.
    Changes = 2,
}

/// How a command ends. The diagnostics of a failure are still to be shown.
type Ending = Result<Exit, Diagnostics>;

/// For plain data that the command has no more use for: the exit frees it far sooner than a drop would.
fn leave_to_exit<T>(data: T) {
    std::mem::forget(data);
}

fn main() -> ExitCode {
    let core = std::thread::Builder::new().name("core".into()).stack_size(STACK_BYTES).spawn(run);
    let exit = match core {
        Ok(core) => core.join().unwrap_or(Exit::Failure),
        Err(error) => Terminal::new(Voice::Prose, false)
            .finish(Err(Diagnostic::error("Cannot start a thread").detail(format!("{error}.")).into())),
    };
    ExitCode::from(exit as u8)
}

fn run() -> Exit {
    let words: Result<Vec<_>, _> = std::env::args_os().skip(1).map(|word| word.into_string()).collect();
    let words = words.map_err(|word| {
        Diagnostic::error("Invalid command line").detail(format!("An argument of {} bytes is not UTF-8.", word.len()))
    });
    let allows_color = !words.iter().flatten().any(|word| word == "-no-color");
    let plain = || Terminal::new(Voice::Prose, allows_color);
    match words.and_then(arguments::parse) {
        Ok(Request::Run(line)) => {
            let mut terminal = Terminal::new(commands::voice_of(&line.command), !line.global.no_color);
            terminal.compacts_warnings = line.global.compact_warnings;
            let terminal = Rc::new(terminal);
            terminal.greet();
            let ending = futures::executor::block_on(commands::run(*line, terminal.clone()));
            terminal.finish(ending)
        }
        Ok(Request::Help(text)) => {
            let terminal = plain();
            terminal.print(&text);
            terminal.finish(Ok(Exit::Success))
        }
        Ok(Request::Incomplete(text)) => {
            plain().print_aside(&text);
            Exit::Failure
        }
        Err(diagnostic) => plain().finish(Err(diagnostic.into())),
    }
}
