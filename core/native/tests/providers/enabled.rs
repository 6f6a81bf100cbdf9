//! The shorthands with real providers, whose schemas decide what `if` and `enabled` mean.

use crate::mirror::{STATE, initialised};
use crate::project::{actions, assert_has};

const MAIN: &str = r#"
variable "on" {
  type    = bool
  default = true
}
resource "random_password" "key" {
  if     = var.on
  length = 12
}
resource "local_file" "note" {
  enabled  = random_password.key
  filename = "note.txt"
  content  = "there"
}
data "local_file" "note" {
  if       = local_file.note
  filename = local_file.note.filename
}
output "note" { value = coalesce(data.local_file.note, { content = "absent" }).content }
"#;

#[test]
fn one_condition_switches_a_chain_of_real_objects() {
    let project = initialised(MAIN);
    project.fails("plan -proposals=none", "enabled-shorthand");
    project.ok("apply -auto-approve");
    assert_eq!(project.ok("output -raw note"), "there");
    project.ok("plan -detailed-exitcode");

    let applied = project.read(STATE);
    project.write(STATE, applied.replace("\"file_permission\"", "\"enabled\": true, \"file_permission\""));
    project.fails("plan -var=on=false", "A shorthand would destroy an object");
    project.write(STATE, applied);

    assert_eq!(actions(&project.plan("-var=on=false")).len(), 2);
    assert_has(&project.ok("show test.plan"), "Proposal enabled-shorthand: `enabled` is false");
    project.ok("apply test.plan");
    assert!(!project.path("note.txt").exists());
    assert_eq!((&*project.ok("output -raw note"), &*project.ok("state list")), ("absent", ""));
}
