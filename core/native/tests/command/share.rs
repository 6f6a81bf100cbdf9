//! `share`

use yuba_sim::Link;

use crate::project::{GREETING, Project, assert_has};

fn read(address: &str) -> Link {
    Link::read(address.trim_end().split_once('#').unwrap().1).unwrap()
}

#[test]
fn it_prints_a_link_to_the_files_and_the_proposals() {
    let (project, other_script) = (Project::new(GREETING), "\u{feff}# сеть\r\n-- $ plan --");
    project.write("net/main.tf", other_script);
    project.write("net/user_data.sh", "echo");
    let ran = project.run("share -proposals=ignore-drift -url=https://yuba.example/play/#old").exits(0);
    assert!(ran.stdout.starts_with("https://yuba.example/play/#share=1.") && ran.stdout.lines().count() == 1);
    let link = read(&ran.stdout);
    assert_eq!(Vec::from_iter(link.files.keys()), ["main.tf", "net/main.tf", "net/user_data.sh"]);
    assert_eq!(link.files["net/main.tf"], other_script);
    assert_eq!(link.proposals.to_string(), "ignore-drift");
    assert_has(&ran.stderr, "The link holds whatever was typed");
    assert_has(&ran.stderr, "the configuration and net/user_data.sh");
    assert_eq!(Vec::from_iter(read(&project.ok("-chdir=net share")).files.keys()), ["main.tf", "user_data.sh"]);
}

#[test]
fn it_leaves_out_states_plans_hidden_files_and_ephemeral_values() {
    let main = format!("{GREETING}variable \"token\" {{\n  ephemeral = true\n  default = \"\"\n}}\n");
    let project = Project::applied(&main).with("TF_VAR_word", "canary");
    project.ok("plan -out=saved");
    project.write("plan.json", project.ok("show -json saved"));
    project.write(".env", "canary");
    project.write("terraform.tfvars", "token = \"canary\"\nword = \"kept\"\n");
    std::os::unix::fs::symlink(project.path(".env"), project.path("linked.txt")).unwrap();
    let ran = project.run("share").exits(0);
    let link = read(&ran.stdout);
    assert_eq!(Vec::from_iter(link.files.keys()), ["main.tf", "terraform.tfvars"]);
    assert!(!format!("{link:?}").contains("canary") && link.files["terraform.tfvars"].contains("word = \"kept\""));
    for told in [".env (hidden)", "terraform.tfstate (state)", "plan.json (a state", "linked.txt (not", "var.token"] {
        assert_has(&ran.stderr, &format!("Left out: {told}"));
    }
}

#[test]
fn it_refuses_an_empty_folder_and_a_huge_one() {
    Project::empty().fails("share", "No configuration");
    // One of the two is cut in the middle of a character.
    for start in ["", "a"] {
        let project = Project::new(GREETING);
        project.write("notes.txt", format!("{start}{}", "é".repeat(5 << 20)));
        project.fails("share", "at most 8 MB unpacked");
    }
}
