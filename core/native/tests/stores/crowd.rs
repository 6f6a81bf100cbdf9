//! Twenty applies at once lose no update.

use crate::kind::Kind;
use crate::mirror::{instances, take_turn};
use crate::project::{Project, answer};
use crate::relay::one_at_a_time;

const RUNS: usize = 20;

/// Each run, from a folder of its own, makes one instance and leaves the others as it found them.
const MAIN: &str = r#"
variable "maker" {}
resource "terraform_data" "a" {
  count = 20
  input = var.maker
}
"#;

fn apply_at_once(kind: Kind) {
    let (_turn, home) = (take_turn(), Project::empty());
    let mut store = kind.set_up(&home);
    if kind == Kind::S3 {
        // Unlike S3, moto checks `If-None-Match` and puts in two steps, so two requests at once can both win.
        store.reach_through(&one_at_a_time(store.address()));
    }
    let projects: Vec<_> = (0..RUNS).map(|_| store.initialised(MAIN)).collect();
    let start = |(index, project): (usize, &Project)| {
        let line =
            format!("apply -auto-approve -lock-timeout=10m -var maker=run-{index} -target=terraform_data.a[{index}]");
        project.command(&line).spawn().unwrap()
    };
    let started: Vec<_> = projects.iter().enumerate().map(start).collect();
    let ended: Vec<_> = started.into_iter().map(|run| answer(run, "")).collect();

    let state = projects[0].json("state pull");
    let made = instances(&state, "terraform_data.a").iter();
    let makers: Vec<_> = made.map(|instance| instance["attributes"]["output"]["value"].as_str().unwrap()).collect();
    let errors: String = ended.iter().map(|ran| ran.stderr.as_str()).collect();
    assert_eq!(makers, (0..RUNS).map(|index| format!("run-{index}")).collect::<Vec<_>>(), "{errors}");
    assert!(ended.iter().all(|ran| ran.code == Some(0)), "{errors}");
    // No lock is left.
    projects[0].ok("plan -var maker=nobody");
}

#[test]
fn on_local() {
    apply_at_once(Kind::Local);
}

#[test]
fn on_http() {
    apply_at_once(Kind::Http);
}

#[test]
fn on_s3() {
    apply_at_once(Kind::S3);
}

#[test]
fn on_pg() {
    apply_at_once(Kind::Pg);
}

#[test]
fn on_the_example() {
    apply_at_once(Kind::Example);
}
