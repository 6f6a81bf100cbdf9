//! Maps, sets, blocks, unknowns and secrets.

use serde_json::json;

use super::{Lab, live_tags, tag};

#[cfg(test)]
fn vpc(tags: &str, watched: &str) -> Lab {
    Lab::new("aws_vpc.a", &format!("tags = {tags}\nlifecycle {{ ignore_drift = {watched} }}")).applied()
}

#[test]
fn a_map_merges_by_key_and_removing_one_is_an_edit() {
    for watched in ["[tags]", "all"] {
        let mut lab = vpc(r#"{ a = "1", b = "1", c = "1", d = "1" }"#, watched);
        lab.set(r#"tags={ a = "x", b = "x", c = "x", e = "x" }"#);
        lab.says("plan", &["No changes.", r#"kept tags["d"] = null"#, r#"kept tags["e"] = "x""#]);
        lab.edit(r#"b = "1", c = "1""#, r#"b = "2", f = "2""#);
        lab.ok("apply");
        assert_eq!(lab.live()["tags"], json!({"a": "x", "b": "2", "e": "x", "f": "2"}));
        assert_eq!(lab.live()["tags_all"], lab.live()["tags"]);
        lab.is_settled();
    }
}

#[test]
fn one_key_leaves_the_others_alone_and_keeps_its_record_in_a_wider_path() {
    let mut lab = vpc(r#"{ a = "1", b = "1" }"#, r#"[tags["a"], tags.new]"#);
    lab.set(r#"tags={ a = "x", b = "x", new = "x", other = "x" }"#);
    lab.ok("apply");
    assert_eq!(lab.live()["tags"], json!({"a": "x", "b": "1", "new": "x"}));
    lab.edit(r#"[tags["a"], tags.new]"#, "[tags]");
    lab.edit(r#"a = "1""#, r#"a = "2""#);
    lab.ok("apply");
    assert_eq!(lab.live()["tags"], json!({"a": "2", "b": "1", "new": "x"}));
}

#[test]
fn all_tells_of_no_default() {
    let mut lab = Lab::group("", "all").applied();
    let shown = lab.shown("plan");
    assert!(shown.starts_with("No changes.") && !shown.contains("baseline"), "{shown}");
}

#[test]
fn a_set_of_blocks_merges_by_element() {
    let mut lab = Lab::group(&(tag("a", "1") + &tag("b", "1")), "[tag]").applied();
    lab.set(&live_tags([("a", "1"), ("b", "1"), ("c", "x")]));
    lab.is_settled();
    lab.edit(&tag("b", "1"), &tag("d", "1"));
    lab.ok("apply");
    let keys: Vec<_> = lab.live()["tag"].as_array().unwrap().iter().map(|tag| tag["key"].clone()).collect();
    assert_eq!(keys, ["a", "c", "d"]);
}

#[test]
fn an_edit_to_a_set_is_not_told_as_drift() {
    let mut lab = Lab::group("enabled_metrics = [\"a\"]", "[enabled_metrics]").applied();
    lab.edit("[\"a\"]", "[\"b\"]");
    assert!(!lab.shown("plan").contains("kept"));
    lab.set("enabled_metrics=[\"a\",\"x\"]");
    lab.says("plan", &[r#"kept "x" in enabled_metrics, added outside"#]);
    lab.ok("apply");
    lab.set("enabled_metrics=[]");
    lab.says("plan", &["No changes.", r#"kept "b" out of enabled_metrics, removed outside"#]);
}

#[test]
fn list_blocks_pair_up_by_their_other_attributes() {
    let disk = |name: &str, device: &str| {
        format!("block_device_mappings {{\ndevice_name = {name:?}\nvirtual_name = {device:?}\n}}\n")
    };
    let watched = "lifecycle { ignore_drift = [block_device_mappings[*].virtual_name] }";
    let mut lab = Lab::new("aws_launch_template.a", &(disk("a", "1") + &disk("b", "2") + watched)).applied();
    lab.set(r#"block_device_mappings[1].virtual_name="x""#);
    lab.says("plan", &["No changes.", r#"kept block_device_mappings[1].virtual_name = "x""#]);
    lab.write(&(disk("b", "2") + &disk("c", "3") + &disk("a", "4") + watched));
    lab.ok("apply");
    let live = lab.live()["block_device_mappings"].clone();
    assert_eq!([0, 1, 2].map(|index| live[index]["virtual_name"].clone()), ["x", "3", "4"]);
    lab.is_settled();
}

#[test]
fn a_lone_block_keeps_its_drift_when_its_other_attributes_are_edited() {
    for watched in ["metadata_options[*]", "metadata_options[0]"] {
        let block = "metadata_options {\nhttp_tokens = \"optional\"\nhttp_put_response_hop_limit = 1\n}";
        let body = format!("{block}\nlifecycle {{ ignore_drift = [{watched}.http_put_response_hop_limit] }}");
        let mut lab = Lab::new("aws_launch_template.a", &body).applied();
        lab.set("metadata_options[0].http_put_response_hop_limit=5");
        lab.edit("optional", "required");
        lab.ok("apply");
        let live = &lab.live()["metadata_options"][0];
        assert_eq!((&live["http_tokens"], &live["http_put_response_hop_limit"]), (&json!("required"), &json!(5)));
    }
}

#[test]
fn an_unknown_is_an_edit_even_if_it_turns_out_as_recorded() {
    let source = |input: &str| format!("resource \"terraform_data\" \"n\" {{ input = {input} }}");
    let mut lab = Lab::scaled();
    lab.file("other.tf", &source("2"));
    lab.edit("= 2", "= terraform_data.n.output");
    lab.says("apply", &["desired_capacity = 9 -> (known after apply"]);
    assert_eq!((lab.recorded(), &lab.live()["desired_capacity"]), (json!(2), &json!(2)));

    for tags in ["{ a = terraform_data.n.output.a }", "terraform_data.n.output"] {
        let mut lab = vpc(r#"{ a = "1" }"#, "[tags]");
        lab.set(r#"tags={ a = "x", b = "x" }"#);
        lab.file("other.tf", &source(r#"{ a = "1" }"#));
        lab.edit(r#"{ a = "1" }"#, tags);
        lab.ok("apply");
        assert_eq!(lab.live()["tags"], json!({"a": "1", "b": "x"}), "{tags}");
    }

    for (watched, old) in [("[tag[*].value]", "\"1\""), ("[tag[*].value]", "\"k\""), ("[tag]", "\"1\"")] {
        let mut lab = Lab::group(&(tag("k", "1") + &tag("l", "2")), watched).applied();
        lab.set(&live_tags([("k", "x"), ("l", "y")]));
        lab.file("other.tf", &source(old));
        lab.edit(old, "terraform_data.n.output");
        lab.ok("apply");
        let live = lab.live()["tag"].to_string();
        assert!(live.contains(r#""value":"1""#) && live.contains(r#""value":"y""#), "{watched} {old}: {live}");
    }
}

#[test]
fn secrets_stay_marked_in_the_record_and_hidden_in_the_note() {
    for (tags, path) in
        [(r#"{ pin = sensitive("hush1") }"#, r#"tags["pin"]"#), (r#"sensitive({ hushkey = "hush1" })"#, "tags")]
    {
        let mut lab = vpc(tags, "[tags]");
        assert!(lab.stored()["ignore_drift"]["paths"][0]["sensitive_paths"].is_array());
        lab.set(if path == "tags" { r#"tags={ hushnew = "hush2" }"# } else { r#"tags.pin="hush2""# });
        lab.says("plan", &["No changes.", &format!("kept {path} = (sensitive value)")]);
        let shown = lab.shown("plan");
        assert!(!shown.contains("hush") && shown.matches("kept").count() == 1, "{shown}");
    }
}

#[test]
fn the_elements_of_a_sensitive_set_are_hidden() {
    let mut lab = Lab::group("enabled_metrics = [sensitive(\"hush1\")]", "[enabled_metrics]").applied();
    lab.set("enabled_metrics=[\"hush2\"]");
    let shown = lab.shown("plan");
    assert!(!shown.contains("hush") && shown.contains("kept enabled_metrics = (sensitive value)"), "{shown}");
}

#[test]
fn all_records_no_write_only_attribute() {
    let body = "name = \"p\"\ntype = \"SecureString\"\nvalue_wo = \"hush\"\nvalue_wo_version = 1\nlifecycle { ignore_drift = all }";
    let mut lab = Lab::new("aws_ssm_parameter.a", body).applied();
    let record = lab.stored()["ignore_drift"].to_string();
    assert!(record.contains("\"value_wo_version\"") && !record.contains("\"value_wo\""), "{record}");
    lab.is_settled();
    lab.edit("version = 1", "version = 2");
    lab.says("apply", &["value_wo_version = 1 -> 2"]);
    assert!(!lab.stored().to_string().contains("hush"));
}
