//! The local statefile: its layout, lock, backup and rescue.

use std::fs::{self, File};
use std::os::unix::fs::{MetadataExt, symlink};
use std::process::Child;

use rustix::fs::{FlockOperation, fcntl_lock};
use rustix::process::{Pid, Signal, kill_process};

use crate::project::{GREETING, Project, answer, assert_has};

const PROMPT: &str = "Enter a value: ";
const STATE: &str = "terraform.tfstate";

fn open(project: &Project) -> File {
    File::options().read(true).write(true).open(project.path(STATE)).unwrap()
}

/// Locks as OpenTofu does.
fn try_lock(file: &File) -> bool {
    fcntl_lock(file, FlockOperation::NonBlockingLockExclusive).is_ok()
}

fn interrupt(child: &Child) {
    kill_process(Pid::from_child(child), Signal::INT).unwrap();
}

#[test]
fn a_plan_leaves_nothing_behind() {
    let project = Project::new("terraform {\n  backend \"local\" { path = \"deep/er/s.tfstate\" }\n}\n");
    project.ok("plan");
    assert_eq!(project.names(""), ["main.tf"]);
    project.ok("apply");
    assert_eq!(project.names("deep/er"), ["s.tfstate"]);
}

#[test]
fn the_previous_state_is_kept_and_all_is_private() {
    let project = Project::applied(GREETING);
    let first = project.read(STATE);
    project.ok("plan -var word=second -out=p");
    project.ok("apply p");
    assert_eq!(project.read("terraform.tfstate.backup"), first);
    assert_eq!(project.names(""), ["main.tf", "p", STATE, "terraform.tfstate.backup"]);
    for name in ["p", STATE, "terraform.tfstate.backup"] {
        assert_eq!(fs::metadata(project.path(name)).unwrap().mode() & 0o777, 0o600, "{name}");
    }
    project.ok("apply -auto-approve -var word=third -backup=-");
    assert_eq!(project.read("terraform.tfstate.backup"), first);
}

#[test]
fn a_first_apply_that_saves_twice_leaves_no_backup() {
    let project = Project::new("resource \"terraform_data\" \"a\" { count = 3000 }");
    let apply = project.start_until("apply -auto-approve", "Creation complete");
    // Its output fills the pipe meanwhile, so a save falls due with work still to do.
    std::thread::sleep(std::time::Duration::from_millis(500));
    answer(apply, "").exits(0);
    assert!(project.json("state pull")["serial"].as_u64().unwrap() > 1);
    assert_eq!(project.names(""), ["main.tf", STATE]);
}

#[test]
fn the_next_save_removes_the_draft_of_a_killed_run() {
    let project = Project::new(GREETING);
    project.write(".terraform.tfstate.yuba-draft-a1B2c3", "a secret");
    project.write(".other.tfstate.yuba-draft-a1B2c3", "under way");
    project.ok("apply -auto-approve");
    assert_eq!(project.names(""), [".other.tfstate.yuba-draft-a1B2c3", "main.tf", STATE]);
}

#[test]
fn a_posix_lock_keeps_yuba_out() {
    let project = Project::applied(GREETING);
    let file = open(&project);
    assert!(try_lock(&file));
    project.fails("plan", "The state is locked");
    project.fails("state rm terraform_data.a -lock-timeout=200ms", "The state is locked");
    project.fails("force-unlock -force id", "End the process");
    project.ok("plan -lock=false");
    project.ok("output");
    let waiting = project.start_until("plan -json -lock-timeout=5m", "\n");
    drop(file);
    answer(waiting, "").exits(0);
    project.fails("force-unlock -force id", "not locked");
}

#[test]
fn yuba_keeps_its_lock_when_the_configuration_reads_the_statefile() {
    let project = Project::applied(GREETING);
    project.write("more.tf", "output \"size\" { value = length(file(\"terraform.tfstate\")) > 0 }");
    let holder = project.start_until("apply", PROMPT);
    assert!(!try_lock(&open(&project)));
    project.fails("plan", "for OperationTypeApply");
    answer(holder, "yes\n").exits(0);
    assert!(try_lock(&open(&project)));
    assert!(!project.path(".terraform.tfstate.lock.info").exists());
}

/// An OpenTofu that waits for the lock goes on with the handle that it opened first.
#[test]
fn a_handle_from_before_an_apply_sees_the_new_state() {
    let project = Project::applied(GREETING);
    let early = open(&project);
    project.ok("apply -auto-approve -var word=new");
    assert_eq!(early.metadata().unwrap().ino(), fs::metadata(project.path(STATE)).unwrap().ino());
    assert_has(&std::io::read_to_string(early).unwrap(), "\"new\"");
}

#[test]
fn a_killed_run_blocks_nothing() {
    let project = Project::new(GREETING);
    let mut holder = project.start_until("apply", PROMPT);
    holder.kill().unwrap();
    holder.wait().unwrap();
    project.ok("apply -auto-approve");
    assert_eq!(project.names(""), ["main.tf", STATE]);
}

#[test]
fn ctrl_c_at_the_question_cancels() {
    let project = Project::new(GREETING);
    let mut asking = project.start_until("apply", PROMPT);
    let _keyboard = asking.stdin.take();
    interrupt(&asking);
    assert_eq!(asking.wait().unwrap().code(), Some(1));
    assert_eq!(project.names(""), ["main.tf"]);
}

/// The progress lines overfill the pipe, so the apply cannot end until they are read.
fn stalled_apply() -> (Project, Child) {
    let name = "n".repeat(1000);
    let project = Project::new(&format!("resource \"terraform_data\" \"{name}\" {{ count = 300 }}"));
    project.ok("plan -out=p");
    let applying = project.start_until("apply p", "complete after");
    (project, applying)
}

#[test]
fn a_second_ctrl_c_exits_at_once() {
    let (project, mut applying) = stalled_apply();
    // Signals that arrive together count as one, so keep pressing.
    while applying.try_wait().unwrap().is_none() {
        interrupt(&applying);
        std::thread::yield_now();
    }
    assert_eq!(applying.wait().unwrap().code(), Some(1));
    assert!(project.path(".terraform.tfstate.lock.info").exists(), "it ended in the orderly way");
    project.ok("apply -auto-approve");
}

#[test]
fn ctrl_c_in_an_apply_saves_what_is_done() {
    let (project, applying) = stalled_apply();
    interrupt(&applying);
    let rest = answer(applying, "").exits(1).stdout;
    let saved = project.ok("state list").lines().count();
    assert_eq!(saved, 1 + rest.matches("complete after").count());
    assert!(saved < 300);
    project.ok("apply -auto-approve");
    assert_eq!(project.ok("state list").lines().count(), 300);
}

#[test]
fn a_state_that_cannot_be_saved_is_rescued() {
    let project = Project::applied(GREETING);
    let before = project.read(STATE);
    project.write("errored.tfstate", "from an earlier run");
    project.fails("apply -auto-approve -var word=new -backup=missing/backup", "The state was not saved");
    assert_eq!((project.read(STATE), project.read("errored.tfstate").as_str()), (before, "from an earlier run"));
    let rescued = project.names("").into_iter().find(|name| name.starts_with("errored-")).unwrap();
    assert_eq!(project.ok(&format!("output -raw -state={rescued} word")), "new");
}

#[test]
fn a_plan_warns_of_a_rescued_state_until_it_is_pushed() {
    let project = Project::applied(GREETING);
    project.fails("apply -auto-approve -var word=new -backup=missing/backup", "The state was not saved");
    assert!(project.ok("plan").contains("yuba state push errored.tfstate"));
    project.ok("state push errored.tfstate");
    assert!(!project.ok("plan").contains("errored.tfstate"));
}

#[test]
fn a_linked_statefile_stays_linked() {
    let project = Project::applied(GREETING);
    fs::rename(project.path(STATE), project.path("real")).unwrap();
    symlink("real", project.path(STATE)).unwrap();
    for (flags, word) in [("", "locked"), ("-lock=false", "unlocked")] {
        project.ok(&format!("apply -auto-approve -var word={word} {flags}"));
        assert!(project.path(STATE).is_symlink());
        assert_eq!(project.ok("output -raw -state=real word"), word);
    }
}

#[test]
fn a_damaged_statefile_is_left_alone() {
    let project = Project::new(GREETING);
    project.write(STATE, "{\"version\": 4, \"resou");
    project.fails("apply -auto-approve", STATE);
    assert_eq!(project.read(STATE), "{\"version\": 4, \"resou");
}

#[test]
fn the_state_goes_where_it_is_told() {
    let project = Project::new(GREETING).with("TF_DATA_DIR", "data");
    project.ok("apply -auto-approve -state=flag.tfstate");
    project.write("backend.tf", "terraform {\n  backend \"local\" {}\n}\n");
    project.write("data/terraform.tfstate", r#"{"backend": {"type": "local", "config": {"path": "tofu.tfstate"}}}"#);
    project.ok("apply -auto-approve");
    project.write("settings", "path = \"init.tfstate\"");
    project.fails("init -backend-config=paht=x", "Did you mean `path`?");
    project.fails("init -backend-config=settings", "The backend has changed");
    project.ok("init -reconfigure -backend-config=settings");
    project.ok("apply -auto-approve");
    let statefiles: Vec<_> = project.names("").into_iter().filter(|name| name.contains("tfstate")).collect();
    assert_eq!(statefiles, ["flag.tfstate", "init.tfstate", "tofu.tfstate"]);
}
