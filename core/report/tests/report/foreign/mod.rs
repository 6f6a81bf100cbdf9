//! The viewer of plans that were made elsewhere. `secrets.json` is what OpenTofu 1.11.5's `show -json` printed for
//! `secrets.case`, with `note.txt` deleted by `rm`.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use yuba_report::view::{self, StackView, foreign_plan};
use yuba_report::{Color, text};

use crate::play;

const SECRETS: &str = include_str!("secrets.json");

#[cfg(test)]
fn viewed(json: &str) -> StackView {
    foreign_plan("plan.json", json).unwrap()
}

#[cfg(test)]
fn refusal(json: &str) -> String {
    let problem = foreign_plan("plan.json", json).unwrap_err();
    assert_eq!(problem.summary, "Cannot read plan.json as a plan");
    problem.detail.to_string()
}

fn edges(StackView { graph, .. }: &StackView) -> BTreeSet<String> {
    let name = |node: usize| &graph.nodes[node].address;
    let arrow = |is_unknown| if is_unknown { "~>" } else { "->" };
    graph.edges.iter().map(|edge| format!("{} {} {}", name(edge.from), arrow(edge.is_unknown), name(edge.to))).collect()
}

#[test]
fn a_real_plan_reads_as_a_diff_and_a_graph() {
    let view = viewed(SECRETS);
    let edges = Vec::from_iter(edges(&view)).join("\n");
    let shown = format!("{}\n{edges}", text::plan(&view.units[0].plan, Color::Off));
    insta::assert_snapshot!(shown);
}

#[test]
fn no_secret_is_anywhere_in_the_view() {
    let plan: Value = serde_json::from_str(SECRETS).unwrap();
    let password = plan["output_changes"]["password"]["before"].to_string();
    let view = serde_json::to_string(&viewed(SECRETS)).unwrap();
    // The view may hold a text in quotes and escaped, so look for what escaping leaves alone.
    let plain = password.split(|character: char| "\"\\$%".contains(character)).max_by_key(|part| part.len()).unwrap();
    assert!(SECRETS.contains("hush") && plain.len() > 5);
    assert!(!view.contains("hush") && !view.contains(plain) && !view.contains("$2a$"), "{view}");
}

#[test]
fn opentofus_json_gives_the_changes_that_yuba_plans() {
    let cases = [
        (include_str!("../recorded/changes.case"), include_str!("../recorded/changes.json")),
        (include_str!("../recorded/destroy.case"), include_str!("../recorded/destroy.json")),
        (include_str!("../recorded/modules.case"), include_str!("../recorded/modules.json")),
    ];
    let headlines = |view: &StackView| -> BTreeSet<String> {
        view.units[0].plan.changes.iter().map(|change| format!("{} {}", change.address, change.headline)).collect()
    };
    for (scenario, json) in cases {
        let (ours, theirs) = (view::stack(&play(scenario).1), viewed(json));
        assert_eq!(theirs.summary, ours.summary);
        assert_eq!(headlines(&theirs), headlines(&ours));
    }
}

#[test]
fn a_stack_has_a_lane_for_each_unit_and_keeps_its_deferred_changes() {
    let (_, stack) = play(
        r#"
-- main.tf --
variable "size" { type = number }
resource "terraform_data" "many" { count = var.size }
-- $ plan -unknown=size --
"#,
    );
    let unit = yuba_report::json::plan(&stack.units[0].plan, &stack.units[0].config).unwrap();
    let unit: Value = serde_json::from_str(&serde_json::to_string(&unit).unwrap()).unwrap();
    let view = viewed(&json!({ "units": { "a": unit, "b": unit } }).to_string());
    assert_eq!(view.graph.lanes.iter().map(|lane| &lane.path).collect::<Vec<_>>(), ["a", "b"]);
    let [deferred] = &view.units[1].plan.deferred[..] else { panic!("{view:#?}") };
    assert_eq!(deferred.reason, view::DeferralReason::InstanceCountUnknown);
    assert!(deferred.change.address.starts_with("terraform_data.many"));
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    let pretty = serde_json::to_string_pretty(&serde_json::from_str::<Value>(SECRETS).unwrap()).unwrap();
    assert_eq!(viewed(&format!("\u{feff}{}\r\n", pretty.replace('\n', "\r\n"))), viewed(SECRETS));
}

#[test]
fn other_files_are_refused_with_the_cause() {
    assert_eq!(refusal(&SECRETS[..900]), "It is cut off at line 1, column 900.");
    assert_eq!(refusal("Plan: 1 to add"), "It is not JSON at line 1, column 1.");
    assert!(refusal(r#"{"resource_changes": "hush"}"#).starts_with("It is JSON, but not that of a plan, at line 1"));
    assert!(refusal("{\"@level\":\"info\"}\n{\"@level\":\"info\"}").contains("the log that `plan -json` prints"));
    for json in [r#"{"format_version": "1.0", "values": {}}"#, r#"{"units": {}}"#] {
        assert!(refusal(json).contains("It may be a state"));
    }
    assert!(refusal(r#"{"format_version": "2.0", "planned_values": {}}"#).contains("not 1.x"));
    assert!(refusal(&SECRETS.replace(r#"["update"]"#, r#"["melt"]"#)).contains("melt"));
}

#[test]
fn no_part_of_the_wrong_type_causes_a_panic() {
    fn spoil(value: &mut Value, random: &mut fastrand::Rng) {
        let parts: Vec<&mut Value> = match value {
            Value::Array(items) => items.iter_mut().collect(),
            Value::Object(entries) => entries.values_mut().collect(),
            _ => Vec::new(),
        };
        match random.choice(parts).filter(|_| random.u8(..8) > 0) {
            Some(part) => spoil(part, random),
            None => *value = random.choice([json!(null), json!(true), json!(-1), json!("[\""), json!([{}])]).unwrap(),
        }
    }
    let (plan, mut random): (Value, _) = (serde_json::from_str(SECRETS).unwrap(), fastrand::Rng::with_seed(1));
    let is_read = |_: &usize| {
        let mut plan = plan.clone();
        let key = random.choice(["resource_changes", "output_changes", "configuration"]).unwrap();
        spoil(&mut plan[key], &mut random);
        foreign_plan("plan.json", &plan.to_string()).is_ok()
    };
    assert!((1..200).contains(&(0..200).filter(is_read).count()));
}

#[test]
fn a_text_that_contains_an_old_or_new_secret_is_hidden() {
    let update = |name: &str, [before, after]: [Value; 2], marks: Value| {
        let change = json!({"actions": ["update"], "before": {"input": before}, "after": {"input": after},
            "before_sensitive": {"input": marks}, "after_sensitive": {"input": marks}});
        json!({"address": format!("terraform_data.{name}"), "mode": "managed", "type": "terraform_data",
            "name": name, "change": change})
    };
    let changes = [
        update("a", [json!(["canary-old", "canary-older", "short"]), json!(["canary\"<new"])], json!(true)),
        update("old", [json!("é://u:canary-oldest@h"), Value::Null], json!(false)),
        update("new", [Value::Null, json!("u:canary\"<new")], json!(false)),
        update("encoded", [Value::Null, json!(r#"{"pw":"canary\"\u003cnew"}"#)], json!(false)),
        update("plain", [json!("a shortcut"), json!("a detour")], json!(false)),
    ];
    let plan = json!({"format_version": "1.2", "planned_values": {}, "resource_changes": changes});
    let view = serde_json::to_string(&viewed(&plan.to_string())).unwrap();
    assert!(!view.contains("canary") && view.contains("a shortcut"), "{view}");
}
