//! What the utility providers do only in the simulation. The conformance cases hold the rest against the real ones.

use crate::support::{after, attributes, edit, error, run};

const FILE: &str = r#"-- main.tf --
resource "local_file" "note" {
  filename = "out/note.txt"
  content  = "eggs"
}
-- $ apply --
"#;

#[test]
fn a_file_lies_in_the_cloud_and_drifts_there() {
    let mut sandbox = after(FILE);
    assert_eq!(Vec::from_iter(sandbox.files.keys()), ["main.tf"]);
    for step in ["sim rm local_file.note", "sim set local_file.note 'content=\"ham\"'"] {
        run(&mut sandbox, step);
        assert_eq!(run(&mut sandbox, "apply"), ["create local_file.note"]);
        assert_eq!(sandbox.cloud().objects().count(), 1);
        assert_eq!(attributes(&sandbox, "local_file.note")["content"], "eggs");
    }
}

#[test]
fn objects_with_the_same_id_stay_apart() {
    let mut sandbox =
        after("-- main.tf --\nresource \"random_password\" \"p\" {\ncount = 2\nlength = 16\n}\n-- $ apply --\n");
    let result = |index| attributes(&sandbox, &format!("random_password.p[{index}]"))["result"].clone();
    assert_ne!(result(0), result(1));
    run(&mut sandbox, "sim set random_password.p[1] length=3");
    assert_eq!(run(&mut sandbox, "plan"), ["delete+create random_password.p[1]"]);
}

#[test]
fn an_object_made_from_its_import_id_can_be_tampered_with() {
    let mut sandbox = after(
        r#"-- main.tf --
import {
  to = random_integer.n
  id = "3,1,5"
}
resource "random_integer" "n" {
  min = 1
  max = 5
}
-- $ apply --
-- $ sim set random_integer.n max=9 --
"#,
    );
    assert_eq!(run(&mut sandbox, "plan"), ["delete+create random_integer.n"]);
}

#[test]
fn a_rotation_comes_due_on_the_clouds_clock() {
    let mut sandbox =
        after("-- main.tf --\nresource \"time_rotating\" \"r\" { rotation_minutes = 1 }\n-- $ apply --\n");
    for _ in 0..2 {
        assert!(run(&mut sandbox, "apply").is_empty());
    }
    assert_eq!(run(&mut sandbox, "apply"), ["create time_rotating.r"]);
    assert_eq!(sandbox.cloud().objects().count(), 1);
}

#[test]
fn a_key_says_that_it_is_not_real() {
    let sandbox = after("-- main.tf --\nresource \"tls_private_key\" \"k\" { algorithm = \"RSA\" }\n-- $ apply --\n");
    let pem = attributes(&sandbox, "tls_private_key.k")["private_key_pem"].to_string();
    assert!(pem.contains("BEGIN RSA PRIVATE KEY") && pem.contains("NOT+REAL"), "{pem}");
}

#[test]
fn commands_and_huge_values_are_refused() {
    let mut sandbox = after("-- main.tf --\ndata \"local_command\" \"c\" { command = \"date\" }\n");
    assert!(format!("{:?}", error(&mut sandbox, "plan")).contains("`local_command` runs a program"));
    edit(&mut sandbox, "main.tf", "data \"local_command\"", "resource \"random_string\"");
    edit(&mut sandbox, "main.tf", "command = \"date\"", "length = 1e12");
    assert!(format!("{:?}", error(&mut sandbox, "apply")).contains("is above 100000"));
}
