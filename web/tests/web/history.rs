//! A project's history, written as a scenario.

use serde_json::json;
use yuba_web::Project;

#[test]
fn the_history_is_a_scenario_with_the_edits_between_its_steps() {
    let step = |files, deed| {
        let proposals = yuba_engine::Proposals::default();
        json!({"caption": "", "files": files, "variables": {"n": "1"}, "unknown": [], "proposals": proposals, "deed": deed})
    };
    let cloud = |edit| json!({"Cloud": {"place": ".:aws_vpc.main", "edit": edit}});
    let steps = [
        step(json!({"a.tf": "# one\n", "b.tf": ""}), json!({"Command": ["apply"]})),
        step(json!({}), cloud("Fail")),
        step(json!({}), cloud("CancelFailure")),
        step(json!({"b.tf": null}), json!({"Apply": {"n": "it's"}})),
    ];
    let project = Project {
        files: [("a.tf".into(), "# two\n".into())].into(),
        history: serde_json::from_value(json!({"start": "", "steps": steps})).unwrap(),
        ..Project::default()
    };
    assert_eq!(
        project.scenario().unwrap().to_string(),
        "-- a.tf --\n# one\n-- b.tf --\n-- $ apply --\n-- $ rm b.tf --\n-- $ stack apply \"-var=n=it's\" --\n-- a.tf --\n# two\n"
    );
}
