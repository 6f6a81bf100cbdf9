//! The example in `examples/three-tier`.

use std::cell::RefCell;
use std::rc::Rc;

use futures::executor::block_on;
use yuba_engine::stack::{Link, Progress, Receiver};
use yuba_value::CauseKind;

use crate::project::*;

#[test]
fn the_first_plan_knows_the_range_and_not_the_id() {
    let plan = Project::three_tier().plan();
    assert_eq!(paths(&plan), ["net", "db", "app"]);
    assert_eq!(planned(&plan, "db", "terraform_data.database", "input"), "10.0.1.0/24".into());
    assert!(!planned(&plan, "db", "terraform_data.database", "triggers_replace").is_known());

    let origin = plan.unit("db").unwrap().plan.variables["network_id"].origin();
    assert_eq!(origin.causes()[0].kind, CauseKind::Upstream { unit: "net".into(), output: "id".into() });
    assert!(origin.is_from_outside());
    for unit in &plan.units {
        assert!(!format!("{:?}", unit.plan).contains("MOCK"));
    }
}

#[test]
fn links_say_which_output_feeds_which_variable() {
    let link = |output: &str, variable: &str| Link {
        unit: "net".into(),
        output: Some(output.into()),
        to: Some(Receiver::Variable(variable.into())),
    };
    assert_eq!(
        Project::three_tier().plan().unit("db").unwrap().links,
        [link("cidr", "cidr"), link("id", "network_id")]
    );
}

#[test]
fn after_an_apply_the_plan_is_empty() {
    let project = Project::three_tier();
    project.converge();
    assert!(!project.plan().has_changes());
    let statefiles: Vec<_> = project.0.statefiles().into_keys().collect();
    assert_eq!(statefiles, ["local/state/app.tfstate", "local/state/db.tfstate", "local/state/net.tfstate"]);
}

#[test]
fn another_range_plans_three_replacements() {
    let mut project = Project::three_tier();
    project.converge();
    project.set_env("CIDR", "10.9.0.0/16");
    let plan = project.plan();
    assert_eq!(
        actions(&plan),
        [
            "net terraform_data.network delete+create",
            "db terraform_data.database delete+create",
            "app terraform_data.server delete+create"
        ]
    );
    project.apply(&plan);
    assert!(!project.plan().has_changes());
}

#[test]
fn events_name_their_unit() {
    let project = Project::three_tier();
    let seen = Rc::new(RefCell::new(Vec::new()));
    let log = seen.clone();
    block_on(project.0.apply(&project.plan(), move |event| {
        log.borrow_mut().push(match event.progress {
            Progress::Instance(instance) => format!("{} {}", event.unit, instance.address),
            other => format!("{} {other:?}", event.unit),
        });
    }));
    seen.borrow_mut().dedup();
    let start = ["net Applying", "net terraform_data.network", "net Applied", "db Replanning", "db Applying"];
    assert_eq!(seen.borrow()[..5], start);
}

#[test]
fn destroy_goes_in_reverse_and_can_be_repeated() {
    let project = Project::three_tier();
    project.converge();
    let plan = project.plan_destroy();
    assert_eq!(actions(&plan).len(), 3);
    let outcome = project.apply(&plan);
    assert_eq!(outcome.units.iter().map(|unit| unit.path.as_str()).collect::<Vec<_>>(), ["app", "db", "net"]);
    assert!(outcome.units.iter().all(|unit| unit.state.instances.is_empty()));

    let again = project.plan_destroy();
    assert!(!again.has_changes());
    project.apply(&again);
}
