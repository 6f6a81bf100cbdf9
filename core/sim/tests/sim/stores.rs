//! The stand-ins for state stores: their names, a colleague's lock, and the proposal `store-plugins`.

use futures::executor::block_on;
use yuba_engine::{PlanOptions, Proposal, Proposals};
use yuba_sim::{Lock, Step};

use crate::support::{VPC, after, attempt, error, line, run};

#[test]
fn a_held_lock_refuses_every_run_until_it_is_forced_with_its_id() {
    let mut sandbox = after(&format!("{VPC}-- $ sim lock --\n"));
    let lock = sandbox.locks()["local/terraform.tfstate"].clone();
    for step in ["plan", "apply", "destroy", "stack apply", "plan -lock=true", "sim lock"] {
        let refusal = error(&mut sandbox, step);
        assert_eq!(refusal.summary, Lock::REFUSAL, "{step}");
        for fact in ["colleague@laptop", "apply", "2026-01-01 09:00:00 UTC", &lock.id] {
            assert!(refusal.detail.contains(fact), "{step}: {refusal:?}");
        }
    }
    assert_eq!(sandbox.cloud().objects().count(), 0);

    assert_eq!(error(&mut sandbox, "force-unlock 1234").summary, "Wrong lock id");
    assert_eq!(run(&mut sandbox, "apply -lock=false"), ["create aws_vpc.main"]);
    assert_eq!(sandbox.locks()["local/terraform.tfstate"], lock);

    run(&mut sandbox, &format!("force-unlock {}", lock.id));
    assert_eq!(run(&mut sandbox, "destroy"), ["delete aws_vpc.main"]);
    assert_eq!(error(&mut sandbox, &format!("force-unlock {}", lock.id)).summary, "The state is not locked");
}

#[test]
fn a_lock_that_is_taken_after_the_plan_refuses_its_apply() {
    let mut sandbox = after(VPC);
    let plan = block_on(sandbox.plan(&PlanOptions::default()));
    run(&mut sandbox, "sim lock");
    let outcome = block_on(sandbox.apply(&plan, drop));
    assert!(outcome.all_diagnostics().iter().any(|found| found.summary == Lock::REFUSAL));
    assert_eq!(sandbox.cloud().objects().count(), 0);
}

#[test]
fn a_lock_is_on_one_unit() {
    let unit = |name| format!("-- {name}/main.tf --\nresource \"terraform_data\" \"{name}\" {{}}\n");
    let mut sandbox = after(&format!("{}{}-- $ sim lock net -id=a1 --\n", unit("app"), unit("net")));
    assert_eq!(run(&mut sandbox, "-chdir=app plan"), ["create terraform_data.app"]);
    assert_eq!(error(&mut sandbox, "-chdir=net plan").summary, Lock::REFUSAL);
    assert_eq!(error(&mut sandbox, "-chdir=app force-unlock a1").summary, "The state is not locked");
    assert_eq!(error(&mut sandbox, "sim lock").summary, "No such unit");
    run(&mut sandbox, "-chdir=net force-unlock -force a1");
    assert_eq!(run(&mut sandbox, "stack apply").len(), 2);
}

#[test]
fn a_lock_is_saved_with_the_world_and_a_world_without_one_is_saved_as_before() {
    let (locked, free) = (after(&format!("{VPC}-- $ sim lock --\n")), after(VPC).save());
    assert_eq!(locked.save(), after(&format!("{VPC}-- $ sim lock --\n")).save());
    assert!(!free.contains("locks"), "{free}");
    let mut other = after(VPC);
    other.restore(&locked.save()).unwrap();
    assert_eq!(other.locks(), locked.locks());
    assert_eq!(error(&mut other, "plan").summary, Lock::REFUSAL);
    other.restore(&free).unwrap();
    assert_eq!(run(&mut other, "plan"), ["create aws_vpc.main"]);
}

#[test]
fn lock_steps_are_written_as_they_are_read_and_malformed_ones_are_refused() {
    for text in ["sim lock", "sim lock ./-a -id=x-1", "force-unlock a1", "-chdir=net force-unlock -expect-error a1"] {
        let step: Step = format!("$ {text}").parse().unwrap();
        assert_eq!(step.to_string().parse::<Step>().unwrap(), step);
    }
    for text in ["sim lock a b", "sim lock -id=", "sim lock -who=x", "sim lock ..", "force-unlock", "force-unlock a b"]
    {
        assert!(format!("$ {text}").parse::<Step>().is_err(), "{text}");
    }
    let mut sandbox = after(&format!("{VPC}-- $ sim lock -id=a1 --\n"));
    for (text, is_unexpected) in [("force-unlock b2", true), ("force-unlock -expect-error b2", false)] {
        assert_eq!(
            attempt(&mut sandbox, text).fails_unexpectedly(&format!("$ {text}").parse().unwrap()),
            is_unexpected
        );
    }
}

#[test]
fn a_statefile_is_named_without_credentials() {
    for (backend, name) in [
        (
            r#""http" { address = "https://me:hunter2@state.example:8443/app?token=hunter2" }"#,
            "state.example%3A8443/app",
        ),
        (r#""http" { address = "https://me:hunter2?x@state.example/app" }"#, "http/terraform.tfstate"),
        (r#""http" { address = "https://state.example/app#hunter2" }"#, "http/state.example/app"),
        (r#""pg" { conn_str = "postgres://me:hunter2@db.example/state" }"#, "pg/terraform.tfstate"),
    ] {
        let sandbox = after(&format!("{VPC}terraform {{\n  backend {backend}\n}}\n-- $ apply --\n"));
        let names = String::from_iter(sandbox.statefiles().into_keys());
        assert!(names.ends_with(name) && !names.contains("hunter2"), "{names}");
    }
}

#[test]
fn without_the_proposal_only_opentofus_backends_are_known() {
    let with = |name| after(&format!("-- main.tf --\nterraform {{\n  backend \"{name}\" {{}}\n}}\n"));
    run(&mut with("gcs"), "plan -proposals=none");
    run(&mut with("obs"), "plan -proposals=store-plugins");
    let refusal = error(&mut with("obs"), "plan -proposals=none");
    assert_eq!((refusal.summary.as_str(), line(&refusal)), ("Unknown backend", 2));
    assert!(refusal.help.contains("`store-plugins`"));
}

#[test]
fn stored_lists_of_proposals_keep_their_meaning() {
    let read = |json: &str| serde_json::from_str::<Proposals>(json).unwrap();
    let all_there_were = r#"["unknown-inputs","enabled-shorthand","ignore-drift","coupled-attributes"]"#;
    assert_eq!(read(all_there_were), Proposals::default());
    assert_eq!(read("[]").to_string(), "none");
    assert_eq!(read(r#"["ignore-drift"]"#).to_string(), "ignore-drift");
    for bits in 0..1 << Proposal::ALL.len() {
        let chosen = Proposal::ALL.into_iter().enumerate().filter(|(index, _)| bits >> index & 1 == 1);
        let chosen: Proposals = chosen.map(|(_, proposal)| proposal).collect();
        assert_eq!(read(&serde_json::to_string(&chosen).unwrap()), chosen);
    }
}
