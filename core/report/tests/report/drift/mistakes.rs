//! What `ignore_drift` refuses.

use super::{Lab, live_tags, tag};

#[test]
fn a_path_has_to_name_something_that_is_configured_and_stored() {
    for (watched, message) in [
        ("[desired_capacty]", "Did you mean `desired_capacity`?"),
        ("[tag[*].valu]", "Did you mean `value`?"),
        ("[tag[0].value]", "Name the set"),
        ("[launch_template.id]", "Write `[*]`"),
        ("[max_size.a]", "does not lead into a number"),
        ("[termination_policies[1 + 1]]", "has to be written out"),
        ("[arn]", "Only the provider decides"),
        ("[max_size]\nignore_changes = [max_size]", "Ignored in two ways"),
        ("[launch_template[*].id]\nignore_changes = [launch_template[0]]", "Ignored in two ways"),
        ("[launch_template]\nignore_changes = [launch_template[0].id]", "Ignored in two ways"),
        ("all\nignore_changes = [max_size]", "Ignored in two ways"),
        ("[max_size]\nignore_changes = all", "Ignored in two ways"),
    ] {
        // With no instance to plan, only validation can find it.
        Lab::group("count = 0", watched).says("plan", &["Error", message]);
    }
    Lab::group("", "[launch_template[*].id]\nignore_changes = [launch_template[0].version]").ok("plan");
    let body = "name = \"p\"\ntype = \"String\"\nvalue = \"v\"\nlifecycle { ignore_drift = [value_wo] }";
    Lab::new("aws_ssm_parameter.a", body).says("plan", &["Error", "is write-only"]);
}

#[test]
fn a_data_source_has_no_drift() {
    let mut lab = Lab::group("", "[]");
    lab.file("data.tf", "data \"aws_region\" \"r\" {\nlifecycle { ignore_drift = all }\n}");
    lab.says("plan", &["has no argument `ignore_drift`"]);
}

#[test]
fn with_the_proposal_off_it_is_an_unknown_argument() {
    Lab::group("count = 0", "[]")
        .says("plan -proposals=none", &["Unknown argument", "Add `ignore-drift` to `-proposals`"]);
}

#[test]
fn blocks_that_cannot_be_told_apart() {
    Lab::group(&(tag("a", "1") + &tag("a", "2")), "[tag[*].value]").says("plan", &["Cannot tell blocks apart"]);
    let mut lab = Lab::group(&tag("a", "1"), "[tag[*].value]").applied();
    lab.set(&live_tags([("a", "x"), ("a", "y")]));
    lab.says("plan", &["Cannot tell blocks apart", "aws_autoscaling_group.a.tag"]);
    lab.ok("plan -replace=aws_autoscaling_group.a");
    lab.ok("destroy");
}
