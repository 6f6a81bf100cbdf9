//! `why`

use crate::project::{Project, assert_has};

const MAIN: &str = r#"
variable "range" { default = "a" }
resource "terraform_data" "network" { triggers_replace = var.range }
resource "terraform_data" "server" { input = terraform_data.network.id }
"#;

#[test]
fn it_explains_a_new_plan_or_a_saved_one() {
    let project = Project::applied(MAIN);
    let chain = project.ok("why -var=range=b terraform_data.server.input");
    assert_has(&chain, "terraform_data.network must be replaced");
    assert_has(&chain, "var.range is an input, given from outside the configuration. (root cause)");
    assert_has(&chain, "main.tf:3");
    project.ok("plan -var=range=b -out=p");
    assert_eq!(project.ok("why -plan=p terraform_data.server.input"), chain);
    assert_has(&project.ok("why -var=range=b -affects var.range"), "terraform_data.server will be updated");
    assert_has(&project.ok("why -unknown=range terraform_data.network"), "var.range is an unknown input");
    assert_has(&project.ok("why terraform_data.server"), "stays as it is");
    project.fails("why terraform_data.sever", "Did you mean `terraform_data.server`?");
}

#[test]
fn it_crosses_the_units_of_a_stack() {
    let project = Project::empty();
    project.write("net/terragrunt.hcl", "");
    project.write("net/main.tf", format!("{MAIN}output \"id\" {{ value = terraform_data.network.id }}"));
    let link = "dependency \"net\" { config_path = \"../net\" }\ninputs = { id = dependency.net.outputs.id }";
    project.write("app/terragrunt.hcl", link);
    project.write("app/main.tf", "variable \"id\" {}\nresource \"terraform_data\" \"server\" { input = var.id }");
    let chain = project.ok("why app:terraform_data.server.input");
    assert_has(&chain, "var.id comes from output.id of the unit net.");
    assert_has(&chain, "net/main.tf:3");
    project.fails("why terraform_data.server", "`app:terraform_data.server`");
}
