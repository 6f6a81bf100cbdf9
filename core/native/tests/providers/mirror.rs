//! Projects that use the installed providers, and the processes that those leave.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rustix::process::Pid;
use serde_json::Value;

use crate::project::Project;

/// Only a fault takes this long. It turns a hang into a failure.
pub const PATIENCE: Duration = Duration::from_secs(120);

pub const STATE: &str = "terraform.tfstate";

pub fn mirror() -> String {
    std::env::var("PLUGINS").expect("PLUGINS does not name a folder of providers. Run these tests with `./dev test`")
}

/// A project with a temporary folder of its own, `tmp`, that has not seen `init`.
pub fn isolated(main: &str) -> Project {
    let project = Project::new(main);
    let temporary = project.path("tmp");
    fs::create_dir(&temporary).unwrap();
    project
        .with("TMPDIR", temporary.to_str().unwrap())
        .with("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"))
        .with("PATH", &std::env::var("PATH").unwrap())
}

pub fn initialised(main: &str) -> Project {
    let project = isolated(main);
    project.ok(&format!("init -plugin-dir='{}'", mirror()));
    project
}

/// The folder that holds the time provider's program. Its name is the platform, such as `linux_amd64`.
pub fn time_package() -> PathBuf {
    let only = |folder: &Path| fs::read_dir(folder).unwrap().next().unwrap().unwrap().path();
    only(&only(&Path::new(&mirror()).join("registry.opentofu.org/hashicorp/time")))
}

/// A project whose one provider is a shell script.
pub fn with_script(main: &str, source: &str, script: &str) -> Project {
    let (project, name) = (isolated(main), source.rsplit('/').next().unwrap());
    let platform = time_package().file_name().unwrap().display().to_string();
    let program = format!("mirror/{source}/1.0.0/{platform}/terraform-provider-{name}_v1.0.0");
    project.write(&program, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(project.path(&program), Permissions::from_mode(0o755)).unwrap();
    project.ok("init -plugin-dir=mirror");
    project
}

/// The tests that fill a small machine take turns.
pub fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The live processes that work in the project's folder, with their programs' names.
pub fn processes(project: &Project) -> Vec<(Pid, String)> {
    let folder = fs::canonicalize(project.path("")).unwrap();
    let describe = |entry: fs::DirEntry| {
        let id = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        fs::read_link(entry.path().join("cwd")).ok().filter(|current| current.starts_with(&folder))?;
        let program = fs::read_link(entry.path().join("exe")).ok()?;
        Some((id, program.file_name()?.to_string_lossy().into_owned()))
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(describe).collect()
}

pub fn providers(project: &Project, name: &str) -> Vec<Pid> {
    let prefix = format!("terraform-provider-{name}");
    processes(project).into_iter().filter(|(_, program)| program.starts_with(&prefix)).map(|(id, _)| id).collect()
}

/// A signal takes a moment to end a process, so this waits for that.
#[track_caller]
pub fn assert_nothing_runs(project: &Project) {
    let ended = eventually(|| processes(project).is_empty().then_some(()));
    assert!(ended.is_some(), "still running: {:?}", processes(project));
}

pub fn eventually<T>(mut look: impl FnMut() -> Option<T>) -> Option<T> {
    let started = Instant::now();
    loop {
        match look() {
            None if started.elapsed() < PATIENCE => std::thread::sleep(Duration::from_millis(20)),
            found => return found,
        }
    }
}

/// The statefile's instances of `TYPE.NAME`.
pub fn instances<'a>(state: &'a Value, resource: &str) -> &'a [Value] {
    let (kind, name) = resource.split_once('.').unwrap();
    let mut resources = state["resources"].as_array().into_iter().flatten();
    let found = resources.find(|resource| resource["type"] == kind && resource["name"] == name);
    found.map_or(&[], |resource| resource["instances"].as_array().unwrap())
}
