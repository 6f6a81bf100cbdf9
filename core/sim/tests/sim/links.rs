//! Projects in links.

use std::collections::BTreeSet;

use serde_json::json;
use yuba_sim::{Link, is_same_world};

use crate::support::after;

const DECLARATION: &str = "variable \"token\" { ephemeral = true }\n";

fn link(files: &[(&str, &str)]) -> Link {
    Link { files: files.iter().map(|(path, text)| (path.to_string(), text.to_string())).collect(), ..Link::default() }
}

fn text(link: &Link) -> String {
    link.clone().write(BTreeSet::new()).unwrap().text
}

fn received(link: &Link) -> Link {
    Link::read(&text(link)).unwrap()
}

fn refusal(fragment: &str) -> String {
    Link::read(fragment).unwrap_err().summary.to_string()
}

#[test]
fn a_link_of_version_1_keeps_opening() {
    let stored = "share=1.eJytkLtOAzEQRX8FXVoTidYNQvkESrRCk_UssfB6LHvCEq3878hOeKRIg6hsea7PPZoVjsuYfVIvERYOBpMPXGBXzOTj\
        RidY3N7oIqgGkwTHucA-I7JiMHin7Gl3_tEQ9y13iG9RlthzLXVIRTPTDIuiFBgGKUuSQqHD_GuUzHcu-6lT976o5GNjFqWssIBB\
        UU4tvmKkL-PxmrFEbia__S7EhkuFwcAxu0bZyjxTdM2LUgpHDLWaa51_q3js3J-N_XvBNsihX1KgkWFBmx0M2Hltr0_cj0S6h0Vq\
        k4-UuZRTfzeqdagGi-TgzuvnwOPZ8GFjT0RJHF-aK-z3-usnm27E5Q";
    let link = Link::read(stored).unwrap();
    assert_eq!((link.files["main.tf"].as_str(), link.variables["n"].as_str()), ("# two", "1"));
    assert_eq!((link.selection.as_deref(), link.proposals.to_string().as_str()), (Some("?.:a.b"), "ignore-drift"));
    assert_eq!((link.history.steps.len(), link.history.files_after(1)["main.tf"].as_str()), (3, "# one"));
    assert_eq!(received(&link), link);
}

#[test]
fn a_link_that_is_cut_or_changed_anywhere_is_refused() {
    let sent = link(&[("main.tf", "resource \"terraform_data\" \"a\" {}")]);
    let whole = text(&sent);
    for end in 0..whole.len() {
        assert_eq!(refusal(&whole[..end]), "The link is cut off or damaged", "at {end}");
    }
    for index in "share=1.".len()..whole.len() {
        let changed = format!(
            "{}{}{}",
            &whole[..index],
            if &whole[index..=index] == "A" { "B" } else { "A" },
            &whole[index + 1..]
        );
        assert!(Link::read(&changed).ok().is_none_or(|link| link == sent), "at {index}");
    }
    assert_eq!(refusal(&whole.replacen("=1.", "=2.", 1)), "The link is from a newer Yuba");
}

#[test]
fn an_ephemeral_value_is_left_out_wherever_it_was_given() {
    let mut sent = link(&[
        ("main.tf", DECLARATION),
        ("half.tf", "variable \"typing\" {\n  ephemeral = true\n  default = "),
        ("b.tf.json", r#"{"variable": [{"other": {"ephemeral": true}}]}"#),
        ("a.auto.tfvars", "\u{feff}token = <<E\r\ncanary\r\nE\r\nother = (\"canary\")\r\nplain = \"kept\"\r\n"),
        ("a.tfvars.json", r#"{"token": {"a": "canary"}, "other": "canary", "plain": "kept"}"#),
        ("a.tfvars.bak", "token = \"canary\""),
        ("broken.tfvars", "token = \"canary"),
        ("twice.tfvars", "token = \"canary\"\ntoken = \"canary\"\n"),
        ("named.txt", "token = \"canary\""),
    ]);
    sent.variables = [("token", "canary"), ("typing", "canary"), ("gone", "canary"), ("plain", "kept")]
        .map(|(name, value)| (name.into(), value.into()))
        .into();
    let step = |deed| {
        let files = json!({"old.tf": "variable \"gone\" { ephemeral = true }", "old.tfvars": "token = \"canary\""});
        let (variables, proposals) = (json!({"token": "canary"}), &sent.proposals);
        json!({"caption": "", "files": files, "variables": variables, "unknown": [], "proposals": proposals, "deed": deed})
    };
    let words = ["apply", "-var=token=canary", "-var", "other=canary", "-var=plain=kept", "-var-file", "named.txt"];
    let steps = [step(json!({"Command": words})), step(json!({"Apply": {"token": "canary"}}))];
    sent.history.steps = serde_json::from_value(json!(steps)).unwrap();

    let got = received(&sent);
    let all = format!("{got:#?}");
    assert!(!all.contains("canary"), "{all}");
    assert_eq!(all.matches("kept").count(), 4, "{all}");
    assert_eq!(
        got.files["a.auto.tfvars"].trim_start_matches('\u{feff}'),
        "token = \"left out of the link\"\n# other is ephemeral, and was left out of the link.\nplain = \"kept\"\r\n"
    );
    let json: serde_json::Value = serde_json::from_str(&got.files["a.tfvars.json"]).unwrap();
    assert_eq!(json, json!({"other": "left out of the link", "plain": "kept"}));
}

#[test]
fn the_hash_of_an_ephemeral_value_is_left_out_too() {
    let resource = "resource \"aws_ssm_parameter\" \"a\" {\nname = \"a\"\ntype = \"SecureString\"\n\
                    value_wo = var.token\nvalue_wo_version = 1\n}\n";
    let world_with = |token: &str| {
        let mut sandbox = after(&format!("-- main.tf --\n{DECLARATION}{resource}-- $ apply -var=token={token} --\n"));
        let sent = Link { files: sandbox.files.clone(), world: sandbox.save(), ..Link::default() };
        let got = received(&sent).world;
        sandbox.restore(&got).unwrap();
        assert!(crate::support::run(&mut sandbox, "plan -var=token=x").is_empty());
        (sent.world, got)
    };
    let (one, other) = (world_with("one"), world_with("other"));
    assert_ne!(one.0, other.0);
    assert_eq!(one.1, other.1);
    assert!(is_same_world(&other.0, &one.1) && !is_same_world(&other.0, &one.0));
}

#[test]
fn an_ephemeral_value_in_a_comment_is_left_out() {
    for comment in [
        "# token = \"canary\"",
        "//token=\"canary\"\r",
        "/* token = \"canary\" */",
        "# token = <<E\n# canary\n\n# E",
        "token = \"new\" # was canary",
        "# was canary\ntoken = \"new\"",
    ] {
        let file = format!("# On tokens, kept\na = (\"kept\")\nh = <<E\nkept\nE\n{comment}\nb = \"kept\"\n");
        let json = r#"{"//": "token = canary"}"#;
        let files = [("main.tf", DECLARATION), ("a.tfvars", &file), ("b.tfvars", comment), ("c.tfvars.json", json)];
        let got = received(&link(&files));
        let all = format!("{got:#?}");
        assert!(!all.contains("canary") && all.matches("kept").count() == 4, "{all}");
        let source = yuba_lang::Source::new("a.tfvars", got.files["a.tfvars"].as_str());
        assert!(!yuba_lang::syntax::parse_file(&source).1.has_errors(), "{all}");
    }
}
