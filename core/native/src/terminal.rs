//! Everything that the command prints or asks.

use std::cell::RefCell;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use rustix::termios::{LocalModes, OptionalActions, tcgetattr, tcsetattr};
use serde::Serialize;
use yuba_engine::{Config, Schemas};
use yuba_lang::eval::Machine;
use yuba_lang::{Diagnostic, Diagnostics};
use yuba_report::json::Message;
use yuba_report::view::{self, DiagnosticView};
use yuba_report::{Color, Secrets, text};

use crate::machine::Computer;
use crate::{Ending, Exit};

/// What standard output is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Voice {
    /// People. Warnings go there too.
    Prose,
    /// One result for a program to read. Diagnostics go to standard error.
    Data,
    /// A JSON message on each line, diagnostics included.
    Messages,
}

pub struct Terminal {
    pub voice: Voice,
    /// Of standard output.
    pub color: Color,
    pub compacts_warnings: bool,
    aside_color: Color,
    /// What the source lines in diagnostics must not give away is worked out from these, when there is one to show.
    known: RefCell<Option<(Rc<Config>, Schemas)>>,
    write_failure: RefCell<Option<io::Error>>,
    /// Goes out before anything else does.
    queued: RefCell<String>,
}

impl Terminal {
    pub fn new(voice: Voice, allows_color: bool) -> Terminal {
        let color = |choice| if allows_color && choice != ColorChoice::Never { Color::On } else { Color::Off };
        Terminal {
            voice,
            color: color(AutoStream::choice(&io::stdout())),
            aside_color: color(AutoStream::choice(&io::stderr())),
            compacts_warnings: false,
            known: RefCell::default(),
            write_failure: RefCell::default(),
            queued: RefCell::default(),
        }
    }

    pub fn speaks_json(&self) -> bool {
        self.voice == Voice::Messages
    }

    pub fn greet(&self) {
        if self.speaks_json() {
            self.send(Message::version());
        }
    }

    /// A failure to print never stops the work: an apply must go on to save its state.
    fn write(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        let mut out = BufWriter::new(io::stdout().lock());
        let queued = out.write_all(self.queued.take().as_bytes());
        match queued.and_then(|()| write(&mut out)).and_then(|()| out.flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => drop(self.write_failure.replace(Some(error))),
            _ => {}
        }
    }

    pub fn print(&self, text: impl AsRef<[u8]>) {
        self.write(|out| out.write_all(text.as_ref()));
    }

    /// Holds `text` until the next print or [`Terminal::flush`], so that a burst of lines takes one write.
    pub fn queue(&self, text: &str) {
        const MOST_BYTES: usize = 8 << 10;
        self.queued.borrow_mut().push_str(text);
        if self.queued.borrow().len() > MOST_BYTES {
            self.flush();
        }
    }

    pub fn flush(&self) {
        if !self.queued.borrow().is_empty() {
            self.print("");
        }
    }

    /// To standard error.
    pub fn print_aside(&self, text: &str) {
        self.flush();
        io::stderr().write_all(text.as_bytes()).ok();
    }

    /// One line, or one message. It may hold names that users chose.
    pub fn say(&self, line: &str) {
        if self.speaks_json() {
            self.send(Message::log(line.trim()));
        } else {
            self.print(format!("{}\n", text::printable(line)));
        }
    }

    pub fn send(&self, message: Message) {
        self.send_all([message]);
    }

    pub fn send_all(&self, messages: impl IntoIterator<Item = Message>) {
        let now = Computer.now();
        self.write(|out| messages.into_iter().try_for_each(|message| writeln!(out, "{}", message.line(now))));
    }

    pub fn print_json(&self, value: &impl Serialize) {
        self.write(|out| serde_json::to_writer(&mut *out, value).map_err(io::Error::from).and_then(|()| writeln!(out)));
    }

    pub fn print_indented_json(&self, value: &impl Serialize) {
        self.write(|out| {
            serde_json::to_writer_pretty(&mut *out, value).map_err(io::Error::from).and_then(|()| writeln!(out))
        });
    }

    /// From now on, diagnostics are about this configuration.
    pub fn learn(&self, config: &Rc<Config>, schemas: &Schemas) {
        self.known.replace(Some((config.clone(), schemas.clone())));
    }

    pub fn redact(&self, diagnostics: &[Diagnostic]) -> Vec<DiagnosticView> {
        if diagnostics.is_empty() {
            return Vec::new();
        }
        let known = self.known.borrow();
        let secrets = known.as_ref().map(|(config, schemas)| Secrets::new(config, schemas));
        view::diagnostics(diagnostics, &secrets.unwrap_or_default())
    }

    pub fn report(&self, diagnostics: &[Diagnostic]) {
        self.report_views(self.redact(diagnostics));
    }

    pub fn report_views(&self, views: Vec<DiagnosticView>) {
        if self.speaks_json() {
            return self.send_all(views.iter().map(Message::diagnostic));
        }
        let (errors, warnings): (Vec<_>, Vec<_>) = views.into_iter().partition(|view| view.is_error);
        let is_compact = self.compacts_warnings && errors.is_empty();
        let describe = |color| if is_compact { one_line_each(&warnings) } else { text::diagnostics(&warnings, color) };
        match self.voice {
            _ if warnings.is_empty() => {}
            Voice::Prose => self.print(format!("\n{}", describe(self.color))),
            _ => self.print_aside(&describe(self.aside_color)),
        }
        if !errors.is_empty() {
            self.print_aside(&format!("\n{}", text::diagnostics(&errors, self.aside_color)));
        }
    }

    pub fn finish(&self, ending: Ending) -> Exit {
        let exit = ending.unwrap_or_else(|diagnostics| {
            self.report(&diagnostics);
            Exit::Failure
        });
        self.flush();
        let Some(error) = self.write_failure.take() else { return exit };
        let lost = Diagnostic::error("Cannot print the result").detail(format!("Standard output: {error}."));
        self.print_aside(&text::diagnostics(&self.redact(&[lost]), self.aside_color));
        Exit::Failure
    }

    /// `None` at the end of the input, or on Ctrl-C.
    pub fn ask(&self, question: &str, is_secret: bool, interrupt: &AtomicBool) -> Option<String> {
        let usual = tcgetattr(io::stdin()).ok().filter(|_| is_secret && io::stdin().is_terminal());
        if let Some(mut quiet) = usual.clone() {
            quiet.local_modes.remove(LocalModes::ECHO);
            tcsetattr(io::stdin(), OptionalActions::Now, &quiet).ok();
        }
        self.print(format!("\n{}\n\n  Enter a value: ", text::printable(question)));
        let answer = read_line(interrupt);
        if let Some(usual) = usual {
            tcsetattr(io::stdin(), OptionalActions::Now, &usual).ok();
        }
        self.print("\n");
        answer
    }

    /// Succeeds only on the answer `yes`.
    pub fn confirm(&self, question: &str, interrupt: &AtomicBool) -> Result<(), Diagnostics> {
        let cancelled = Diagnostic::error("Cancelled");
        match self.ask(&format!("{question}\n  Only `yes` approves."), false, interrupt) {
            Some(answer) if answer.trim() == "yes" => Ok(()),
            Some(_) => Err(cancelled.detail("The answer was not `yes`, so nothing was changed.").into()),
            None => Err(cancelled.detail("There was no answer, so nothing was changed.").into()),
        }
    }
}

/// Reads on another thread, since a read that waits for a key does not return on Ctrl-C.
fn read_line(interrupt: &AtomicBool) -> Option<String> {
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || sender.send(io::stdin().lines().next())).ok()?;
    while !interrupt.load(Ordering::Relaxed) {
        match receiver.recv_timeout(Duration::from_millis(50)) {
            Err(RecvTimeoutError::Timeout) => {}
            answer => return answer.ok()??.ok(),
        }
    }
    None
}

fn one_line_each(warnings: &[DiagnosticView]) -> String {
    let line = |warning: &DiagnosticView| match &warning.place {
        Some(place) => format!("- {} ({}:{})\n", warning.summary, place.file, place.line),
        None => format!("- {}\n", warning.summary),
    };
    text::printable(&format!("Warnings:\n{}\n", warnings.iter().map(line).collect::<String>())).into_owned()
}
