//! `-policy-command`: a program that reads the plan JSON, and refuses the plan by not exiting with 0.

use std::io::{self, Read, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::rc::Rc;

use yuba_engine::{Checker, Config, Context, Plan};
use yuba_lang::Diagnostic;
use yuba_value::Str;

use crate::terminal::Terminal;

pub struct PolicyCommand {
    text: String,
    words: Vec<String>,
    terminal: Rc<Terminal>,
}

impl PolicyCommand {
    /// Unless `text` is a file's path, it is split into words as a shell would, with nothing expanded.
    pub fn new(text: &str, terminal: Rc<Terminal>) -> Result<PolicyCommand, Diagnostic> {
        let words = if Path::new(text).is_file() { Some(vec![text.into()]) } else { shlex::split(text) };
        let words = words.filter(|words| !words.is_empty()).ok_or_else(|| {
            Diagnostic::error("Invalid command line").detail("`-policy-command` is empty, or has an open quotation.")
        })?;
        Ok(PolicyCommand { text: text.into(), words, terminal })
    }

    /// Answers both of the program's streams as one.
    fn run(&self, input: &[u8], unit: &str) -> io::Result<(ExitStatus, String)> {
        let (mut reader, writer) = io::pipe()?;
        let mut child = Command::new(&self.words[0])
            .args(&self.words[1..])
            .env("YUBA_UNIT", unit)
            .stdin(Stdio::piped())
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .spawn()?;
        let (stdin, mut output) = (child.stdin.take(), Vec::new());
        let read = std::thread::scope(|scope| {
            // On a thread, since either pipe may fill up. A program may decide without reading to the end.
            scope.spawn(move || stdin.map(|mut stdin| stdin.write_all(input)));
            reader.read_to_end(&mut output)
        });
        let status = child.wait()?;
        read.map(|_| (status, without_colours(String::from_utf8_lossy(&output).trim())))
    }
}

/// Some checkers colour their output even in a pipe, and the terminal would show the codes as text.
fn without_colours(text: &str) -> String {
    let mut parts = text.split("\u{1b}[");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |plain, part| {
        plain + part.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').strip_prefix('m').unwrap_or(part)
    })
}

impl Checker for PolicyCommand {
    /// Without the arguments, which may hold a token.
    fn name(&self) -> Str {
        self.words[0].as_str().into()
    }

    fn check(&self, context: &Context, plan: &Plan, config: &Config) -> Result<(), Diagnostic> {
        let unit = if context.folder.label.is_empty() { "." } else { &context.folder.label };
        let json = yuba_report::json::plan(plan, config)?;
        let run = serde_json::to_vec(&json).map_err(io::Error::from).and_then(|input| self.run(&input, unit));
        let (status, output) = run.map_err(|error| {
            Diagnostic::error("Cannot run the policy command")
                .detail(format!("`{}`: {error}.", self.text))
                .help("Give a program on PATH, or its path. No shell is involved.")
        })?;
        let subject = if unit == "." { "the plan".into() } else { format!("the plan of {unit}") };
        let output = if output.is_empty() { output } else { format!("\n{output}") };
        if !status.success() {
            let detail = format!("`{}` did not accept {subject} ({status}).{output}", self.name());
            return Err(Diagnostic::error("The policy command refused the plan").detail(detail));
        }
        self.terminal.say(&format!("The policy command accepts {subject}.{output}"));
        Ok(())
    }
}
