//! `kill -9` at seeded moments of an apply loses nothing that finished a second before.

use std::os::unix::process::ExitStatusExt;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::{Duration, SystemTime};

use rustix::process::Signal;
use serde_json::Value;
use yuba_lang::functions::format_rfc3339;

use crate::mirror::{STATE, assert_nothing_runs, initialised, instances, providers, take_turn};
use crate::project::Project;
use crate::running::{Running, address};

const MOMENTS: u64 = 50;
const AT_ONCE: usize = 8;
const STEPS: usize = 6;
const DURABLE_WITHIN: Duration = Duration::from_secs(1);

/// A chain of sleeps, each followed by a file. A new `generation` replaces them all.
/// `time_sleep.held` keeps a run alive until it is killed, however late that is.
fn configuration() -> String {
    let step = |step: usize| {
        let earlier = step.checked_sub(1).map(|earlier| format!("local_file.step{earlier}")).unwrap_or_default();
        format!(
            r#"
resource "time_sleep" "step{step}" {{
  create_duration  = var.is_slow ? "300ms" : "1ms"
  destroy_duration = "100ms"
  triggers         = {{ generation = var.generation }}
  depends_on       = [{earlier}]
}}
resource "local_file" "step{step}" {{
  filename   = "step{step}.txt"
  content    = var.generation
  depends_on = [time_sleep.step{step}]
}}
"#
        )
    };
    let head = r#"
variable "generation" { default = "new" }
variable "is_slow" { default = false }
resource "time_sleep" "held" {
  create_duration = var.is_slow ? "1h" : "1ms"
  triggers        = { generation = var.generation }
}
"#;
    head.to_owned() + &String::from_iter((0..STEPS).map(step))
}

fn generation<'a>(state: &'a Value, resource: &str) -> Option<&'a str> {
    let attributes = &instances(state, resource).first()?["attributes"];
    attributes["content"].as_str().or(attributes["triggers"]["generation"].as_str())
}

/// As `-json` writes a time, so that the two compare as text.
fn timestamp(time: SystemTime) -> String {
    let time = time.duration_since(SystemTime::UNIX_EPOCH).unwrap();
    format!("{}.{:06}Z", format_rfc3339(time).trim_end_matches('Z'), time.subsec_micros())
}

/// A moment is a number of finished operations and then a delay, so load does not crowd them all into the start.
fn wait_for_moment(project: &Project, running: &mut Running, seed: u64, operations: usize) {
    let mut random = fastrand::Rng::with_seed(seed);
    if seed.is_multiple_of(5) {
        // While providers start, or during the plan.
        return thread::sleep(Duration::from_millis(random.u64(..400)));
    }
    let finished = random.usize(1..=operations);
    running.wait_until(|running| running.of_kind("apply_complete").count() >= finished);
    running.wait_for("apply_start", "time_sleep.held");
    assert!(!providers(project, "time").is_empty(), "a provider that is left over would go unseen");
    thread::sleep(Duration::from_millis(random.u64(..1500)));
}

/// Answers how many operations had to be in the state.
fn kill_and_recover(seed: u64) -> usize {
    let project = initialised(&configuration());
    let earlier = (seed % 2 == 1).then(|| {
        project.ok("apply -auto-approve -var generation=old -backup=-");
        project.read(STATE)
    });

    let mut running = Running::apply(&project, "-var is_slow=true");
    wait_for_moment(&project, &mut running, seed, STEPS * if earlier.is_some() { 4 } else { 2 });
    let killed_at = SystemTime::now();
    running.kill();
    assert_eq!(running.finish().signal(), Some(Signal::KILL.as_raw()), "{}", running.transcript());
    assert_nothing_runs(&project);

    let pulled = project.ok("state pull");
    let state = if pulled.trim().is_empty() { Value::Null } else { serde_json::from_str(&pulled).unwrap() };
    let cutoff = timestamp(killed_at - DURABLE_WITHIN);
    let is_due = |message: &&Value| *message["@timestamp"].as_str().unwrap() <= *cutoff;
    let due = Vec::from_iter(running.of_kind("apply_complete").filter(is_due));
    for message in &due {
        let stored = generation(&state, address(message));
        let is_kept = if message["hook"]["action"] == "delete" { stored != Some("old") } else { stored == Some("new") };
        assert!(is_kept, "lost at {}: {message}\n{}", timestamp(killed_at), running.transcript());
    }
    // The backup is made before the first write, so the earlier state is always in one of the two files.
    if let Some(earlier) = earlier.filter(|earlier| *earlier != project.read(STATE)) {
        assert_eq!(project.read("terraform.tfstate.backup"), earlier);
    }

    project.ok("apply -auto-approve");
    project.ok("plan -detailed-exitcode");
    (0..STEPS).for_each(|step| assert_eq!(project.read(&format!("step{step}.txt")), "new"));
    due.len()
}

#[test]
fn a_killed_apply_keeps_what_finished_and_the_next_converges() {
    let (_turn, next) = (take_turn(), AtomicU64::new(0));
    let work = || {
        let seeds = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|seed| *seed < MOMENTS);
        // The thread's name puts the seed in a failure's message.
        let run = |seed| thread::Builder::new().name(format!("seed {seed}")).spawn(move || kill_and_recover(seed));
        Vec::from_iter(seeds.map(|seed| run(seed).unwrap().join().expect("a seed failed")))
    };
    let due: Vec<_> = thread::scope(|scope| {
        let workers = [(); AT_ONCE].map(|()| scope.spawn(work));
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    let telling = due.iter().filter(|count| **count > 0).count();
    println!("{telling} of {MOMENTS} kills had operations to keep: {} in all", due.iter().sum::<usize>());
    assert!(telling >= 20, "too few kills came a second after an operation: {due:?}");
}
