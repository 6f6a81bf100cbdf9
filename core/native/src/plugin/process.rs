//! A plugin's process, which never outlives the command.

use std::cell::RefCell;
use std::fs::Permissions;
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use futures::channel::oneshot;
use rustix::process::{Pid, Signal, kill_process_group};
use tempfile::TempDir;

use super::log::Log;

/// Tells a plugin that it was not started by hand. It is no secret.
const COOKIE: &str = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";

/// A socket's whole path must fit in about a hundred bytes.
const LONGEST_TEMPORARY_FOLDER: usize = 60;

const LONGEST_HANDSHAKE: u64 = 4096;

pub struct Process {
    child: RefCell<Child>,
    pub log: Log,
    log_reader: JoinHandle<io::Result<u64>>,
}

/// What it takes to connect to a new process.
pub struct Greeting {
    /// The first line that it prints; empty if it ends without one.
    pub line: oneshot::Receiver<String>,
    pub socket_folder: TempDir,
}

impl Process {
    /// On Linux the process is killed when the calling thread ends, so call this from the thread that runs the command.
    pub fn spawn(program: &Path, folder: Option<&Path>) -> io::Result<(Process, Greeting)> {
        let socket_folder = private_folder()?;
        let (log, (errors, errors_end), (output, output_end)) = (Log::default(), io::pipe()?, io::pipe()?);
        // A plugin stalls once a pipe is full, so both are read to their ends.
        let mut kept = log.clone();
        let log_reader = thread::Builder::new().spawn(move || io::copy(&mut &errors, &mut kept))?;
        let (mut kept, (sender, line)) = (log.clone(), oneshot::channel());
        thread::Builder::new().spawn(move || {
            let (mut output, mut line) = (BufReader::new(output), Vec::new());
            output.by_ref().take(LONGEST_HANDSHAKE).read_until(b'\n', &mut line)?;
            sender.send(String::from_utf8_lossy(&line).into_owned()).ok();
            io::copy(&mut output, &mut kept)
        })?;

        let mut command = Command::new(program);
        if let Some(folder) = folder {
            command.current_dir(folder);
        }
        command.env("TF_PLUGIN_MAGIC_COOKIE", COOKIE).env("PLUGIN_PROTOCOL_VERSIONS", "5,6");
        command.env("PLUGIN_UNIX_SOCKET_DIR", socket_folder.path()).env_remove("PLUGIN_CLIENT_CERT");
        // Tracing is on by default. It is slow, and may hold secrets that an error would then show.
        command.env("TF_LOG_SDK", "off").env("TF_LOG_PROVIDER", "off");
        // In a group of its own, it does not get the terminal's Ctrl-C.
        command.stdin(Stdio::null()).stdout(output_end).stderr(errors_end).process_group(0);
        #[cfg(target_os = "linux")]
        die_with_this_thread(&mut command);
        Ok((Process { child: RefCell::new(command.spawn()?), log, log_reader }, Greeting { line, socket_folder }))
    }

    pub fn exit_status(&self) -> Option<ExitStatus> {
        self.child.borrow_mut().try_wait().ok().flatten()
    }

    /// Gives a process that may be dying a moment to do so, and to have its last words read.
    pub async fn last_words(&self) {
        let deadline = Instant::now() + Duration::from_secs(1);
        while !(self.exit_status().is_some() && self.log_reader.is_finished()) && Instant::now() < deadline {
            futures_timer::Delay::new(Duration::from_millis(5)).await;
        }
    }

    /// Blocks until the process ends by itself, for at most `patience`.
    pub fn linger(&self, patience: Duration) {
        let deadline = Instant::now() + patience;
        while self.exit_status().is_none() && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(1));
        }
    }

    pub fn kill(&self) {
        // Once it has been waited for, its number may be another's.
        if self.exit_status().is_none() {
            let mut child = self.child.borrow_mut();
            kill_process_group(Pid::from_child(&child), Signal::KILL).ok();
            child.kill().and_then(|()| child.wait()).ok();
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

fn private_folder() -> io::Result<TempDir> {
    let usual = std::env::temp_dir();
    let fits = usual.is_absolute() && usual.to_str().is_some_and(|path| path.len() <= LONGEST_TEMPORARY_FOLDER);
    let parent = if fits { &usual } else { Path::new("/tmp") };
    tempfile::Builder::new().prefix("yuba-").permissions(Permissions::from_mode(0o700)).tempdir_in(parent)
}

#[cfg(target_os = "linux")]
fn die_with_this_thread(command: &mut Command) {
    use rustix::process::{getpid, getppid, set_parent_process_death_signal};

    let parent = getpid();
    let arrange = move || {
        set_parent_process_death_signal(Some(Signal::KILL))?;
        // The parent may have died just before that.
        if getppid() == Some(parent) { Ok(()) } else { Err(rustix::io::Errno::SRCH.into()) }
    };
    // SAFETY: between fork and exec, `arrange` only makes system calls. It neither allocates nor locks.
    unsafe { command.pre_exec(arrange) };
}
