//! Reads the command line. OpenTofu's flags are Go's, so they are respelled before clap sees them.

pub mod grammar;
mod state_grammar;
mod unsupported;
mod values;

use clap::error::ErrorKind;
use clap::{Arg, ArgAction, CommandFactory, FromArgMatches};
use yuba_lang::Diagnostic;

use crate::machine::setting;
use grammar::Line;

pub use values::{Variables, switch};

pub enum Request {
    Run(Box<Line>),
    Help(String),
    /// A command is missing; this is the help that lists them.
    Incomplete(String),
}

pub fn parse(words: Vec<String>) -> Result<Request, Diagnostic> {
    let mut root = Line::command();
    let respelled = respell(&root, words)?;
    match root.try_get_matches_from_mut(respelled).and_then(|matches| Line::from_arg_matches(&matches)) {
        Ok(line) => Ok(Request::Run(Box::new(line))),
        Err(error) => {
            let text = with_single_dashes(&error.to_string());
            match error.kind() {
                ErrorKind::DisplayHelp => Ok(Request::Help(text)),
                ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => Ok(Request::Incomplete(text)),
                _ => {
                    let cause = text.trim_start_matches("error: ").split("\n\nFor more").next().unwrap_or_default();
                    Err(Diagnostic::error("Invalid command line").detail(cause).help("`-help` describes each command."))
                }
            }
        }
    }
}

pub fn write_completions(shell: clap_complete::Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Line::command(), "yuba", &mut script);
    script
}

fn with_single_dashes(text: &str) -> String {
    let respell = |line: &str| match line.strip_prefix("      --") {
        Some(flag) => format!("  -{}", flag.replacen(" <", "=<", 1)),
        None => line.replace("-h, --help", "-help").replace(" --", " -").replace("'--", "'-"),
    };
    text.split_inclusive('\n').map(respell).collect()
}

/// Gives every flag as `--name` or `--name=value`, with those of `TF_CLI_ARGS` put right after the command.
fn respell(root: &clap::Command, mut pending: Vec<String>) -> Result<Vec<String>, Diagnostic> {
    pending.reverse();
    let (mut command, mut path) = (root, String::new());
    let mut words = vec!["yuba".to_owned()];
    while let Some(word) = pending.pop() {
        let flag = word.strip_prefix("--").or_else(|| word.strip_prefix('-')).filter(|_| word != "-");
        match flag {
            Some("") => words.extend([word].into_iter().chain(pending.drain(..).rev())),
            Some("h" | "help") if command.has_subcommands() && pending.iter().any(|next| !next.starts_with('-')) => {
                pending.insert(0, word);
            }
            Some("h" | "help") => return Ok(help_for(&path)),
            Some("v" | "version") if path.is_empty() => pending.push("version".into()),
            Some(flag) => {
                let (name, value) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
                let known = || command.get_arguments().chain(root.get_arguments());
                let argument = known().find(|argument| argument.get_long() == Some(name)).ok_or_else(|| {
                    unsupported::flag(&path, name).unwrap_or_else(|| unknown_flag(&path, name, known()))
                })?;
                push_flag(&mut words, argument, name, value, &mut pending)?;
            }
            None if !command.has_subcommands() => words.push(word),
            None if word == "help" => {
                pending.insert(0, "-help".into());
            }
            None => {
                let parent = path.clone();
                command = command.find_subcommand(&word).ok_or_else(|| unknown_command(command, &parent, &word))?;
                path = format!("{parent} {}", command.get_name()).trim_start().into();
                words.push(word);
                if !command.has_subcommands() {
                    for name in ["TF_CLI_ARGS".to_owned(), format!("TF_CLI_ARGS_{}", path.replace([' ', '-'], "_"))] {
                        pending.extend(words_in(&name)?.into_iter().rev());
                    }
                }
            }
        }
    }
    Ok(words)
}

fn help_for(path: &str) -> Vec<String> {
    format!("yuba {path} --help").split_whitespace().map(String::from).collect()
}

fn push_flag(
    words: &mut Vec<String>,
    argument: &Arg,
    name: &str,
    value: Option<&str>,
    pending: &mut Vec<String>,
) -> Result<(), Diagnostic> {
    let invalid = |detail: String| Diagnostic::error("Invalid command line").detail(detail);
    let long = format!("--{name}");
    if matches!(argument.get_action(), ArgAction::SetTrue) {
        let is_on = value.map_or(Ok(true), switch).map_err(|advice| invalid(format!("For `-{name}`, {advice}.")))?;
        words.retain(|earlier| *earlier != long);
        words.extend(is_on.then_some(long));
        return Ok(());
    }
    // A switch that is on by default never takes the next word either.
    let is_switch = argument.get_value_names().is_some_and(|names| names == ["BOOL"]);
    let value = value.map(String::from).or_else(|| if is_switch { Some("true".into()) } else { pending.pop() });
    let value = value.ok_or_else(|| invalid(format!("`-{name}` needs a value, as in `-{name}=VALUE`.")))?;
    words.push(format!("{long}={value}"));
    Ok(())
}

fn words_in(variable: &str) -> Result<Vec<String>, Diagnostic> {
    shlex::split(&setting(variable).unwrap_or_default()).ok_or_else(|| {
        Diagnostic::error("Invalid command line").detail(format!("A quotation in {variable} is not closed."))
    })
}

fn unknown_flag<'a>(path: &str, name: &str, known: impl Iterator<Item = &'a Arg>) -> Diagnostic {
    let command = format!("yuba {path}");
    Diagnostic::error("Unknown flag")
        .detail(format!("`{}` has no flag `-{name}`.", command.trim_end()))
        .help(format!("`{} -help` lists its flags.", command.trim_end()))
        .suggest(&format!("-{name}"), known.filter_map(Arg::get_long).map(|long| format!("-{long}")))
}

fn unknown_command(parent: &clap::Command, parent_path: &str, name: &str) -> Diagnostic {
    let path = format!("{parent_path} {name}");
    unsupported::command(path.trim_start()).unwrap_or_else(|| {
        let names: Vec<_> = parent.get_subcommands().map(clap::Command::get_name).collect();
        Diagnostic::error("Unknown command")
            .detail(format!("There is no command `{}`.", path.trim_start()))
            .help(format!("Choose from {}.", names.join(", ")))
            .suggest(name, names)
    })
}
