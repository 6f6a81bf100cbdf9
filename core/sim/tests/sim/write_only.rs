//! A write-only password reaches the cloud as a fingerprint, and nothing else keeps it.

use crate::support::*;

const DATABASE: &str = r#"-- main.tf --
variable "password" {
  type      = string
  ephemeral = true
}
resource "aws_db_instance" "db" {
  engine              = "mysql"
  instance_class      = "db.t3.micro"
  username            = "admin"
  password_wo         = var.password
  password_wo_version = 1
}
"#;

fn fingerprint(sandbox: &yuba_sim::Sandbox) -> String {
    object(sandbox, "aws_db_instance.db").fingerprints["password_wo"].clone()
}

#[test]
fn the_password_is_in_no_plan_state_or_cloud() {
    let mut sandbox = after(DATABASE);
    sandbox.variables.insert("password".into(), "canary-4711".into());
    let played = attempt(&mut sandbox, "apply");
    assert!(played.outcome.unwrap().succeeded());
    let stack = played.plan.unwrap();
    let plan = &stack.units[0].plan;
    assert_eq!(plan.changes[0].write_only, [yuba_value::Path::attribute("password_wo")]);
    let saved_plan = String::from_utf8_lossy(&stack.to_bytes().unwrap()).into_owned();
    let statefile = sandbox.statefiles()["local/terraform.tfstate"].clone();
    for text in [saved_plan, format!("{plan:?}"), statefile, sandbox.save()] {
        assert!(text.contains("db.t3.micro") && !text.contains("canary"), "{text}");
    }
    assert_eq!(fingerprint(&sandbox).len(), 6);
    assert!(!sandbox.statefiles().values().any(|text| text.contains(&fingerprint(&sandbox))));
}

#[test]
fn a_new_password_is_sent_only_with_a_new_version() {
    let mut sandbox = after(&format!("{DATABASE}-- $ apply -var=password=first --\n"));
    let first = fingerprint(&sandbox);
    assert_eq!(run(&mut sandbox, "apply -var=password=second"), [""; 0]);
    edit(&mut sandbox, "main.tf", "micro", "small");
    assert_eq!(run(&mut sandbox, "apply -var=password=second"), ["update aws_db_instance.db"]);
    assert_eq!(fingerprint(&sandbox), first);
    edit(&mut sandbox, "main.tf", "version = 1", "version = 2");
    run(&mut sandbox, "apply -var=password=second");
    assert_ne!(fingerprint(&sandbox), first);
    edit(&mut sandbox, "main.tf", "version = 2", "version = 3");
    run(&mut sandbox, "apply -var=password=first");
    assert_eq!(fingerprint(&sandbox), first);
}

#[test]
fn it_cannot_be_put_into_the_cloud_by_hand() {
    let mut sandbox = after(&format!("{DATABASE}-- $ apply -var=password=first --\n"));
    assert!(error(&mut sandbox, "sim set aws_db_instance.db password_wo=1").detail.contains("write-only"));
}
