//! An `apply -json` that a test follows while it runs.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};

use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::Value;

use crate::mirror::PATIENCE;
use crate::project::Project;

/// `time_sleep.held` lasts for an hour unless `hold` is set. The others finish meanwhile, but for `after`.
pub const HELD: &str = r#"
variable "hold" { default = "1h" }
resource "time_sleep" "held" { create_duration = var.hold }
resource "time_sleep" "first" { create_duration = "200ms" }
resource "local_file" "done" {
  filename = "done.txt"
  content  = time_sleep.first.id
}
resource "local_file" "after" {
  filename = "after.txt"
  content  = time_sleep.held.id
}
"#;

pub struct Running {
    child: Child,
    lines: Receiver<String>,
    pub messages: Vec<Value>,
}

impl Running {
    pub fn apply(project: &Project, flags: &str) -> Running {
        let mut command = project.command(&format!("apply -auto-approve -json {flags}"));
        let mut child = command.stderr(Stdio::inherit()).process_group(0).spawn().unwrap();
        let (stdout, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), channel());
        std::thread::spawn(move || stdout.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Running { child, lines, messages: Vec::new() }
    }

    /// Applies [`HELD`] until only `time_sleep.held` is under way.
    pub fn held(project: &Project) -> Running {
        let mut running = Running::apply(project, "");
        running.wait_for("apply_start", "time_sleep.held");
        running.wait_for("apply_complete", "local_file.done");
        running
    }

    /// False once the output has ended.
    fn read(&mut self) -> bool {
        match self.lines.recv_timeout(PATIENCE) {
            Ok(line) => self.messages.push(serde_json::from_str(&line).expect(&line)),
            Err(RecvTimeoutError::Disconnected) => return false,
            Err(RecvTimeoutError::Timeout) => panic!("the apply hangs after:\n{}", self.transcript()),
        }
        true
    }

    #[track_caller]
    pub fn wait_until(&mut self, is_reached: impl Fn(&Running) -> bool) {
        while !is_reached(self) {
            assert!(self.read(), "the apply ended early:\n{}", self.transcript());
        }
    }

    #[track_caller]
    pub fn wait_for(&mut self, kind: &str, resource: &str) {
        self.wait_until(|running| running.of_kind(kind).any(|message| address(message) == resource));
    }

    pub fn of_kind(&self, kind: &str) -> impl Iterator<Item = &Value> {
        self.messages.iter().filter(move |message| message["type"] == kind)
    }

    /// A terminal signals the whole process group.
    pub fn press_ctrl_c(&self) {
        kill_process_group(Pid::from_child(&self.child), Signal::INT).unwrap();
    }

    /// `kill -9`, for Yuba alone.
    pub fn kill(&mut self) {
        self.child.kill().unwrap();
    }

    pub fn finish(&mut self) -> ExitStatus {
        while self.read() {}
        self.child.wait().unwrap()
    }

    /// Each message's text, with the detail of a diagnostic.
    pub fn transcript(&self) -> String {
        let line = |message: &Value| {
            let parts = [&message["@timestamp"], &message["@message"], &message["diagnostic"]["detail"]];
            Vec::from_iter(parts.into_iter().filter_map(Value::as_str)).join(" ") + "\n"
        };
        self.messages.iter().map(line).collect()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

pub fn address(message: &Value) -> &str {
    message["hook"]["resource"]["addr"].as_str().unwrap_or_default()
}
