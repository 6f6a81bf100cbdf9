//! `state` and `workspace`.

use crate::project::{GREETING, Project, assert_has};

fn mixed() -> Project {
    let project = Project::new(
        r#"
        resource "terraform_data" "one" { input = terraform_data.many[0].id }
        resource "terraform_data" "many" { count = 2 }
        module "m" { source = "./m" }
        "#,
    );
    project.write("m/main.tf", "resource \"terraform_data\" \"inner\" { input = \"deep\" }");
    project.ok("apply -auto-approve");
    project
}

fn listed(project: &Project, flags: &str) -> String {
    project.ok(&format!("state list {flags}")).replace("terraform_data.", "").trim().replace('\n', " ")
}

#[test]
fn list_show_and_pull() {
    let project = mixed();
    assert_eq!(listed(&project, ""), "many[0] many[1] one module.m.inner");
    assert_eq!(listed(&project, "module.m terraform_data.many"), "many[0] many[1] module.m.inner");
    let pulled = project.json("state pull");
    let mut resources = pulled["resources"].as_array().unwrap().iter();
    let id = &resources.find(|resource| resource["name"] == "one").unwrap()["instances"][0]["attributes"]["id"];
    assert_eq!(listed(&project, &format!("-id={id}")), "one");
    assert_has(&project.ok("state show module.m.terraform_data.inner"), "\"deep\"");
    project.fails("state show terraform_data.oen", "Did you mean `terraform_data.one`?");
    project.fails("state list module.nope", "Not in the state");
    Project::new(GREETING).fails("state list", "No state");
}

#[test]
fn mv_takes_instances_resources_and_modules() {
    let project = mixed();
    let before = project.read("terraform.tfstate");
    assert_has(&project.ok("state mv -dry-run module.m module.n"), "Would move");
    for (addresses, cause) in [
        ("terraform_data.one terraform_data.many[1]", "already holds"),
        ("terraform_data.many terraform_data.one", "already holds"),
        ("terraform_data.many terraform_data.x[0]", "without a key"),
        ("terraform_data.one other_type.one", "different types"),
        ("module.m terraform_data.x", "only become a module"),
        ("terraform_data.nope terraform_data.x", "Not in the state"),
    ] {
        project.fails(&format!("state mv {addresses}"), cause);
    }
    assert_eq!(project.read("terraform.tfstate"), before);
    project.ok("state mv -backup=kept terraform_data.many terraform_data.lots");
    assert_eq!(project.read("kept"), before);
    assert!(!project.read("terraform.tfstate").contains("terraform_data.many"));
    project.ok("state mv terraform_data.one terraform_data.lots[2]");
    project.ok("state mv module.m 'module.n[\"k\"]'");
    assert_eq!(listed(&project, ""), "lots[0] lots[1] lots[2] module.n[\"k\"].inner");
}

#[test]
fn rm_forgets_all_or_nothing() {
    let project = mixed();
    project.fails("state rm module.m terraform_data.nope", "Not in the state");
    project.ok("state rm -dry-run terraform_data.one");
    project.ok("state rm terraform_data.many[1] module.m");
    assert_eq!(listed(&project, ""), "many[0] one");
    assert_eq!(project.names("").iter().filter(|name| name.ends_with(".backup")).count(), 1);
}

#[test]
fn workspaces_have_their_own_states() {
    let project = Project::applied(&format!("{GREETING}output \"space\" {{ value = terraform.workspace }}"));
    project.ok("plan -out=p");
    project.ok("workspace new dev");
    assert_eq!(project.ok("workspace list"), "  default\n* dev\n");
    assert_eq!(project.read(".terraform/environment"), "dev");
    project.fails("apply p", "workspace `default`");
    project.ok("apply -auto-approve");
    assert_eq!(project.ok("output -raw -state=terraform.tfstate.d/dev/terraform.tfstate space"), "dev");
    project.fails("workspace new dev", "exists");
    project.fails("workspace new ../up", "Invalid workspace name");
    project.fails("workspace delete dev", "is selected");
    project.fails("workspace select dve", "Did you mean `dev`?");
    project.ok("workspace select default");
    assert_eq!(project.ok("output -raw space"), "default");
    project.fails("workspace delete dev", "-force");
    project.ok("workspace delete -force dev");
    project.ok("workspace select -or-create next");
    assert_eq!(project.names("terraform.tfstate.d"), ["next"]);
    project.ok("workspace new -state=terraform.tfstate copy");
    assert_eq!(project.ok("state list"), "terraform_data.a\n");
    let project = project.with("TF_WORKSPACE", "next");
    assert_eq!(project.ok("workspace show"), "next\n");
    project.fails("workspace select default", "TF_WORKSPACE");
    project.with("TF_WORKSPACE", "..").fails("plan", "Invalid workspace name");
}

#[test]
fn workspace_dir_is_honoured() {
    let project = Project::new("terraform {\n  backend \"local\" { workspace_dir = \"spaces\" }\n}\n");
    project.ok("workspace new dev");
    assert_eq!(project.names("spaces/dev"), ["terraform.tfstate"]);
}
