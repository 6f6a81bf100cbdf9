//! A PostgreSQL server of the test's own, on a loopback port.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, geteuid, kill_process};
use tokio::net::TcpSocket;

use crate::project::{Project, Ran};

const MISSING: &str = "PostgreSQL is not on PATH. Run these tests with `./dev test`";
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Postgres {
    server: Option<Child>,
    folder: tempfile::TempDir,
    log: PathBuf,
    /// Bound but never listening: the server can share the port, and no other test is given it, even between restarts.
    reservation: TcpSocket,
}

impl Postgres {
    pub const USER: &str = "keeper";
    pub const PASSWORD: &str = "pg-secret-7c41";
    pub const DATABASE: &str = "postgres";

    pub fn start(project: &Project) -> Postgres {
        let reservation = TcpSocket::new_v4().unwrap();
        reservation.set_reuseaddr(true).unwrap();
        reservation.bind(([127, 0, 0, 1], 0).into()).unwrap();
        // Root's own temporary folder may be closed to the server's user.
        let folder = if owner().is_some() { tempfile::tempdir_in("/tmp") } else { tempfile::tempdir() }.unwrap();
        chown(folder.path(), owner(), owner()).unwrap();
        let mut postgres = Postgres { server: None, folder, log: project.path("postgres.log"), reservation };

        postgres.put("password", Self::PASSWORD);
        let mut initdb = postgres.command("initdb");
        initdb.args(["--pgdata=data", "--no-sync", "--no-locale", "--encoding=UTF8", "--auth=scram-sha-256"]);
        initdb.args(["--pwfile=password", "--username", Self::USER]);
        Ran::from(initdb.output().expect(MISSING)).exits(0);
        postgres.restart();
        postgres
    }

    pub fn port(&self) -> u16 {
        self.reservation.local_addr().unwrap().port()
    }

    /// A URL, with the password.
    pub fn url(&self) -> String {
        let (user, password, database) = (Self::USER, Self::PASSWORD, Self::DATABASE);
        format!("postgres://{user}:{password}@127.0.0.1:{}/{database}?sslmode=disable", self.port())
    }

    /// The rows of a query that must succeed, one a line, with `|` between columns.
    #[track_caller]
    pub fn query(&self, sql: &str) -> String {
        self.psql(sql).exits(0).stdout.trim_end().to_owned()
    }

    /// Writes a file that only the server may read. Those under `data/` are its configuration.
    pub fn put(&self, name: &str, content: &str) {
        let path = self.folder.path().join(name);
        fs::write(&path, content).unwrap();
        fs::set_permissions(&path, Permissions::from_mode(0o600)).unwrap();
        chown(&path, owner(), owner()).unwrap();
    }

    /// Stops as a crash would: connections drop, and what was not committed is lost.
    pub fn stop(&mut self) {
        if let Some(mut server) = self.server.take() {
            kill_process(Pid::from_child(&server), Signal::QUIT).ok();
            server.wait().ok();
        }
    }

    /// Starts again, with the same data and port.
    pub fn restart(&mut self) {
        self.stop();
        let mut command = self.command("postgres");
        command.args(["-D", "data", "-h", "127.0.0.1", "-p", &self.port().to_string()]);
        command.args(["--unix_socket_directories=", "--fsync=off", "--shared_buffers=16MB"]);
        command.stdout(Stdio::null()).stderr(File::create(&self.log).unwrap());
        self.server = Some(command.spawn().expect(MISSING));

        let started = Instant::now();
        loop {
            let ended = self.server.as_mut().unwrap().try_wait().unwrap().is_some();
            let log = fs::read_to_string(&self.log).unwrap();
            if ended {
                self.server = None;
            }
            assert!(!ended && started.elapsed() < PATIENCE, "PostgreSQL did not start:\n{log}");
            if log.contains("ready to accept connections") {
                return;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    fn psql(&self, sql: &str) -> Ran {
        let mut command = self.command("psql");
        command.args(["--no-psqlrc", "--no-align", "--tuples-only", "--quiet", "--command", sql, &self.url()]);
        command.output().expect(MISSING).into()
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).stdin(Stdio::null());
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("LC_ALL", "C");
        if let Some(id) = owner() {
            command.uid(id).gid(id);
        }
        command
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.stop();
    }
}

/// PostgreSQL refuses to run as root, so root runs it as `nobody`.
fn owner() -> Option<u32> {
    geteuid().is_root().then_some(65534)
}
