//! A sensitive output stays hidden in the units that take it, although their statefiles do not flag it.

use std::rc::Rc;

use futures::executor::block_on;
use yuba_engine::{Goal, PlanOptions};
use yuba_report::view;
use yuba_sim::{MemoryPacks, Sandbox};

const DOWN: &str = r#"
variable "v" {}
resource "terraform_data" "open" { input = "in-the-open" }
output "v" { value = var.v }
"#;
const TAKERS: &str = r#"
resource "terraform_data" "plain" { input = "user:${var.v}" }
resource "terraform_data" "derived" { input = { key = upper(var.v) } }
output "derived" { value = upper(var.v) }
"#;

fn rotate(sandbox: &mut Sandbox, secret: &str) {
    sandbox.files.insert("a/main.tf".into(), format!("output \"v\" {{\nvalue = \"{secret}\"\nsensitive = true\n}}"));
}

/// Looks at the plan, and at each state before and after it is applied.
#[track_caller]
fn apply_unseen(sandbox: &Sandbox, goal: Goal) {
    let plan = block_on(sandbox.plan(&PlanOptions { goal, ..PlanOptions::default() }));
    let states = || {
        let units = block_on(sandbox.states()).0.into_iter();
        units.map(|unit| view::state(&plan.concealed_state(&unit.path, &unit.state), &unit.schemas)).collect::<Vec<_>>()
    };
    let before = states();
    assert!(block_on(sandbox.apply(&plan, drop)).succeeded());
    let shown = format!("{:#?}", (view::stack(&plan), before, states())).to_lowercase();
    assert!(!shown.contains("hunter"), "{shown}");
    assert!(shown.contains("in-the-open"));
}

#[test]
fn through_creates_updates_deletes_and_a_second_hop() {
    let mut sandbox = Sandbox::new(Rc::new(MemoryPacks::default()));
    for (unit, upstream) in [("b", "a"), ("c", "b")] {
        let link = format!("dependency \"up\" {{ config_path = \"../{upstream}\" }}");
        let files = [("terragrunt.hcl", link + "\ninputs = { v = dependency.up.outputs.v }"), ("main.tf", DOWN.into())];
        let files = files.into_iter().chain([("takers.tf", TAKERS.into())]);
        sandbox.files.extend(files.map(|(name, text)| (format!("{unit}/{name}"), text)));
    }
    for secret in ["hunter2", "hunter2", "hunter3"] {
        rotate(&mut sandbox, secret);
        apply_unseen(&sandbox, Goal::Converge);
    }
    let stored = sandbox.statefiles().into_values().find(|text| text.contains("HUNTER3")).unwrap();
    assert!(!stored.contains("\"sensitive\": true") && !stored.contains("get_attr"), "{stored}");

    sandbox.files.remove("b/takers.tf");
    apply_unseen(&sandbox, Goal::Converge);
    apply_unseen(&sandbox, Goal::Destroy);
}
