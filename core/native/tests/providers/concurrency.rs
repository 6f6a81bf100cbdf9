//! Calls overlap, Ctrl-C stops them, and a run leaves nothing behind.

use rustix::process::{Signal, kill_process};
use serde_json::Value;

use crate::mirror::{assert_nothing_runs, initialised, instances, processes, providers, time_package, with_script};
use crate::project::assert_has;
use crate::running::{HELD, Running, address};

/// The most operations that were under way together.
fn peak(messages: &[Value]) -> i32 {
    let under_way = messages.iter().scan(0, |count, message| {
        *count += i32::from(message["type"] == "apply_start") - i32::from(message["type"] == "apply_complete");
        Some(*count)
    });
    under_way.max().unwrap()
}

#[test]
fn a_provider_answers_while_its_earlier_calls_are_under_way() {
    let project = initialised(
        r#"
resource "time_sleep" "held" {
  count           = 2
  create_duration = "1h"
}
resource "time_sleep" "first" { create_duration = "1s" }
resource "time_sleep" "second" {
  create_duration = "1ms"
  depends_on      = [time_sleep.first]
}
"#,
    );
    let mut running = Running::apply(&project, "-parallelism=3");
    running.wait_for("apply_complete", "time_sleep.second");
    assert_eq!(running.of_kind("apply_start").map(address).last(), Some("time_sleep.second"));
    assert_eq!(peak(&running.messages), 3, "{}", running.transcript());
}

#[test]
fn parallelism_bounds_the_operations_under_way() {
    for limit in [1, 2] {
        let project = initialised("resource \"time_sleep\" \"a\" {\n  count = 5\n  create_duration = \"200ms\"\n}\n");
        let mut running = Running::apply(&project, &format!("-parallelism={limit}"));
        assert!(running.finish().success(), "{}", running.transcript());
        assert_eq!(running.of_kind("apply_complete").count(), 5);
        assert!(peak(&running.messages) <= limit, "{}", running.transcript());
    }
}

#[test]
fn ctrl_c_stops_a_long_operation_and_saves() {
    let project = initialised(HELD);
    let mut running = Running::held(&project);
    running.press_ctrl_c();
    assert_eq!(running.finish().code(), Some(1));
    assert_has(&running.transcript(), "Interrupted");
    // The provider was asked to stop, and lived to say so.
    assert_has(&running.transcript(), "context canceled");
    assert_eq!(processes(&project), []);
    assert_eq!(project.names("tmp"), [""; 0]);

    let state = project.json("state pull");
    assert_eq!((instances(&state, "time_sleep.first").len(), instances(&state, "local_file.done").len()), (1, 1));
    assert!(!project.path("after.txt").exists());
    project.ok("apply -auto-approve -var hold=1ms");
    project.ok("plan -detailed-exitcode -var hold=1ms");
}

#[test]
fn a_second_ctrl_c_leaves_no_provider_behind() {
    let project = initialised(HELD);
    let mut running = Running::held(&project);
    // A provider that is suspended cannot answer the request to stop.
    for id in providers(&project, "time") {
        kill_process(id, Signal::STOP).unwrap();
    }
    running.press_ctrl_c();
    running.wait_until(|running| running.transcript().contains("Another Ctrl-C"));
    running.press_ctrl_c();
    assert_eq!(running.finish().code(), Some(1));
    assert_nothing_runs(&project);
}

#[test]
fn the_socket_is_private_and_nothing_outlasts_a_command() {
    let script = format!(
        "stat -c '%a %n' \"$PLUGIN_UNIX_SOCKET_DIR\" >>folders\nexec '{}'/terraform-provider-*",
        time_package().display()
    );
    let main = r#"resource "time_sleep" "a" { create_duration = "1ms" }"#;
    let project = with_script(main, "registry.opentofu.org/hashicorp/time", &script);
    for line in ["validate", "plan", "apply -auto-approve", "show", "destroy -auto-approve"] {
        project.ok(line);
        assert_eq!((processes(&project), project.names("tmp")), (vec![], vec![]), "after {line}");
    }
    let (folders, private) = (project.read("folders"), format!("700 {}/", project.path("tmp").display()));
    assert!(folders.lines().count() >= 4 && folders.lines().all(|line| line.starts_with(&private)), "{folders}");
}

#[test]
fn independent_units_overlap_up_to_parallelism() {
    for limit in [1, 2] {
        let project = crate::project::Project::empty();
        for unit in ["a", "b", "c"] {
            let sleep = "resource \"time_sleep\" \"a\" { create_duration = \"1s\" }";
            project.write(&format!("{unit}/main.tf"), sleep);
            project.ok(&format!("-chdir={unit} init -plugin-dir='{}'", crate::mirror::mirror()));
        }
        let printed = project.ok(&format!("stack apply -auto-approve -json -parallelism={limit}"));
        let messages: Vec<Value> = printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert_eq!(peak(&messages), limit, "{printed}");
    }
}
