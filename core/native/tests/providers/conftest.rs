//! examples/conftest, with the real `conftest`.

use crate::project::{Project, assert_has};

const CHECKED: &str = "'-policy-command=conftest test -'";

fn example() -> Project {
    let project = Project::new(include_str!("../../../../examples/conftest/main.tf"));
    project.write("policy/private.rego", include_str!("../../../../examples/conftest/policy/private.rego"));
    project.write("policy/naive.rego", include_str!("../../../../examples/conftest/policy/naive.rego"));
    // conftest looks for its plugins under HOME.
    let home = project.path("").display().to_string();
    project.with("PATH", &std::env::var("PATH").unwrap()).with("HOME", &home)
}

#[test]
fn an_unknown_is_undecided_at_plan_and_decided_after_binding() {
    let project = example();
    let naive = project.ok("plan -unknown=public '-policy-command=conftest test --no-color --namespace naive -'");
    assert_has(&naive, "1 passed, 0 warnings");
    let planned = project.ok(&format!("plan -unknown=public -out=p {CHECKED}"));
    assert_has(&planned, "WARN - - main - terraform_data.database is undecided");
    project.fails("apply -var=public=true p", "This plan needs a policy command");
    project.fails(&format!("apply -var=public=true {CHECKED} p"), "terraform_data.database is public");
    assert_has(&project.ok(&format!("apply -var=public=false {CHECKED} p")), "1 added");
}

#[test]
fn an_unknown_that_no_binding_will_settle_is_refused() {
    let project = example();
    project.write("main.tf", project.read("main.tf").replace("= var.public", "= uuid() == \"\""));
    project.fails(&format!("plan -var=public=false {CHECKED}"), "is still undecided");
}
