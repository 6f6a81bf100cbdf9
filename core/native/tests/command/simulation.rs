//! `-simulate` and `sim`.

use std::net::TcpListener;

use crate::project::{GREETING, Project, actions, assert_has};

const NETWORK: &str = r#"
resource "aws_vpc" "main" {
  cidr_block = "10.0.0.0/16"
  tags       = { Name = "main" }
}
output "id" { value = aws_vpc.main.id }
"#;

fn simulated(main: &str) -> Project {
    Project::new(main).with("YUBA_SIMULATE", "1")
}

#[test]
fn simulated_and_real_state_never_mix() {
    let project = Project::applied(GREETING);
    let real = project.read("terraform.tfstate");
    assert_eq!(actions(&project.plan("-simulate")), ["terraform_data.a create"]);
    project.fails("apply test.plan", "simulated providers");
    project.ok("plan -out=real.plan");
    project.fails("-simulate apply real.plan", "real infrastructure");
    assert!(!project.path(".yuba").exists());
    project.ok("-simulate apply test.plan");
    project.ok("apply -simulate -auto-approve -state=terraform.tfstate -var word=simulated");
    assert_eq!(project.ok("output -simulate -raw word"), "simulated");
    assert_eq!(project.read("terraform.tfstate"), real);
    project.ok("workspace new -simulate dev");
    assert_eq!(project.ok("workspace list"), "* default\n");
    project.with("YUBA_SIMULATE", "yes").fails("plan", "YUBA_SIMULATE");
}

#[test]
fn a_configured_backend_is_never_contacted() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let address = listener.local_addr().unwrap();
    let project =
        simulated(&format!("{NETWORK}terraform {{\n backend \"http\" {{ address = \"http://{address}/s\" }}\n}}"));
    assert_has(&project.ok("init"), "hashicorp/aws: simulated");
    project.ok("apply -auto-approve");
    project.run("plan -detailed-exitcode").exits(0);
    assert!(listener.accept().is_err());
    assert_eq!(project.names(""), [".yuba", "main.tf"]);
}

#[test]
fn everyone_gets_the_same_ids() {
    let id = || {
        let project = simulated(NETWORK);
        project.ok("apply -auto-approve");
        project.ok("output -raw id")
    };
    assert!(id().starts_with("vpc-"));
    assert_eq!(id(), id());
}

#[test]
fn the_cloud_can_be_changed_behind_the_planners_back() {
    let project = simulated(NETWORK);
    project.ok("sim fail aws_vpc.main");
    project.fails("apply -auto-approve", "aws_vpc.main");
    project.ok("apply -auto-approve");
    project.ok("sim set aws_vpc.main 'tags={Name=\"drifted\"}'");
    assert_eq!(actions(&project.plan("")), ["aws_vpc.main update"]);
    assert_eq!(actions(&project.plan("-refresh=false")), [""; 0]);
    project.ok("apply -refresh-only -auto-approve");
    assert_has(&project.ok("state show aws_vpc.main"), "drifted");
    project.ok("sim rm aws_vpc.main");
    assert_eq!(actions(&project.plan("")), ["aws_vpc.main create"]);
    project.fails("sim rm aws_vpc.main", "No such simulated object");
}

#[test]
fn a_neighbours_simulated_state_can_be_read() {
    let project = Project::empty().with("YUBA_SIMULATE", "1");
    project.write("up/main.tf", GREETING);
    project.write(
        "down/main.tf",
        r#"data "terraform_remote_state" "up" {
          backend = "local"
          config  = { path = "../up/terraform.tfstate" }
        }
        output "word" { value = data.terraform_remote_state.up.outputs.word }"#,
    );
    project.ok("-chdir=up apply -auto-approve");
    project.ok("-chdir=down apply -auto-approve");
    assert_eq!(project.ok("-chdir=down output -raw word"), "hello");
}

#[test]
fn a_write_only_value_reaches_no_file_or_screen() {
    let project = simulated(
        r#"variable "password" { ephemeral = true }
        resource "aws_db_instance" "main" {
          instance_class      = "db.t3.micro"
          engine              = "postgres"
          username            = "app"
          allocated_storage   = 20
          password_wo         = var.password
          password_wo_version = 1
        }"#,
    );
    let mut seen = project.ok("plan -out=p -var password=correct-horse");
    assert_has(&seen, "(write-only attribute)");
    seen += &project.answering("apply p", "correct-horse\n").exits(0).stdout;
    seen.extend(["show -json p", "show -json", "state pull"].map(|line| project.ok(line)));
    seen.extend(["p", ".yuba/cloud.json"].map(|file| project.read(file)));
    assert!(!seen.contains("correct-horse"));
}
