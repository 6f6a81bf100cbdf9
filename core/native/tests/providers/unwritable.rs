//! A state that the disk does not take leaves the old one whole, and is rescued.

use rustix::process::{Pid, Resource, Rlimit, prlimit};
use serde_json::Value;

use crate::mirror::{STATE, assert_nothing_runs, initialised};
use crate::project::{Project, answer, assert_has};

const LIMIT: u64 = 20_000;

/// `length` pads a duration with zeros. Changing it is a single operation, which changes the size of the state.
const MAIN: &str = r#"
variable "length" { type = number }
resource "time_sleep" "a" {
  create_duration  = "1ms"
  destroy_duration = format("%0${var.length}dms", 1)
}
"#;

/// Applies one length, and then another with a limit on the size of files. Answers standard error too.
fn apply_past_the_limit(old: u64, new: u64) -> (Project, String) {
    let project = initialised(MAIN);
    project.ok(&format!("apply -auto-approve -var length={old}"));
    let before = project.read(STATE);
    let asking = project.start_until(&format!("apply -var length={new}"), "Enter a value: ");
    let limit = Rlimit { current: Some(LIMIT), maximum: Some(LIMIT) };
    prlimit(Some(Pid::from_child(&asking)), Resource::Fsize, limit).unwrap();
    let error = answer(asking, "yes\n").exits(1).stderr;
    assert_has(&error, "The state was not saved");
    assert_nothing_runs(&project);
    assert_eq!(project.read(STATE), before);
    assert!(!project.names("").iter().any(|name| name.contains("draft")), "{:?}", project.names(""));
    (project, error)
}

#[test]
fn with_no_room_for_the_backup_the_state_goes_to_a_rescue_file() {
    let (project, error) = apply_past_the_limit(LIMIT, 8);
    assert_has(&error, "errored.tfstate");
    project.write(STATE, project.read("errored.tfstate"));
    project.ok("plan -detailed-exitcode -var length=8");
}

#[test]
fn with_no_room_for_any_file_the_state_is_printed() {
    let (project, error) = apply_past_the_limit(8, LIMIT);
    let state: Value = serde_json::Deserializer::from_str(&error).into_iter().next().unwrap().unwrap();
    project.write(STATE, state.to_string());
    project.ok(&format!("plan -detailed-exitcode -var length={LIMIT}"));
}
