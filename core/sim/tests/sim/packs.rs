//! The pack format: loading piecemeal, sharing repeated structure, and damage.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use async_trait::async_trait;
use futures::executor::block_on;
use serde_json::json;
use yuba_engine::{AttributeSchema, BlockSchema, Mode, Nested, Nesting, Schema};
use yuba_sim::pack::{Capture, Model};
use yuba_sim::{MemoryPacks, Packs, Sandbox};
use yuba_value::Type;

use crate::support::*;

fn block(names: impl IntoIterator<Item = String>, blocks: &[(&str, Arc<BlockSchema>)]) -> Arc<BlockSchema> {
    let attribute = |name: String| {
        let computed = name == "id" || name == "arn";
        (name.into(), AttributeSchema { optional: true, computed, ..AttributeSchema::new(Type::String) })
    };
    let list =
        |block: &Arc<BlockSchema>| Nested { nesting: Nesting::List, block: block.clone(), min_items: 0, max_items: 0 };
    let blocks = blocks.iter().map(|(name, block)| ((*name).into(), list(block))).collect();
    Arc::new(BlockSchema::new(names.into_iter().map(attribute).collect(), blocks))
}

fn capture(types: impl IntoIterator<Item = (String, Arc<BlockSchema>, serde_json::Value)>) -> Capture {
    let model = |(ty, block, facts): (String, _, _)| {
        let facts = serde_json::from_value(facts).unwrap();
        ((Mode::Managed, ty.into()), Model { schema: Schema { version: 0, block }, facts })
    };
    let (source, types) = ("hashicorp/toy".parse().unwrap(), types.into_iter().map(model).collect());
    Capture {
        source,
        version: "1.0.0".into(),
        config: Schema::default(),
        meta: None,
        functions: BTreeMap::new(),
        types,
    }
}

fn with(packs: Rc<dyn Packs>, config: &str) -> Sandbox {
    let mut sandbox = Sandbox::new(packs);
    sandbox.files.insert("main.tf".into(), config.into());
    sandbox
}

/// Counts the reads of each file, and fails while it is offline.
#[derive(Default)]
struct Server {
    packs: MemoryPacks,
    reads: RefCell<BTreeMap<String, usize>>,
    is_offline: RefCell<bool>,
}

#[async_trait(?Send)]
impl Packs for Server {
    async fn read(&self, path: &str) -> Result<Option<Vec<u8>>, String> {
        *self.reads.borrow_mut().entry(path.into()).or_default() += 1;
        if self.is_offline.take() { Err("offline".into()) } else { self.packs.read(path).await }
    }
}

#[test]
fn only_the_parts_in_use_are_loaded_and_only_once() {
    let ty = |n| (format!("toy_t{n}"), block((0..100).map(|a| format!("a{n}_{a}")), &[]), json!({}));
    let server = Rc::new(Server { packs: capture((0..100).map(ty)).to_files().unwrap(), ..Server::default() });
    assert!(server.packs.0.len() > 10);
    let mut sandbox = with(server.clone(), "resource \"toy_t50\" \"a\" {\n  count = 3\n}\n");
    assert_eq!(run(&mut sandbox, "apply").len(), 3);
    assert_eq!(run(&mut sandbox, "plan"), [""; 0]);
    assert_eq!(Vec::from_iter(server.reads.borrow().values().copied()), [1, 1]);
}

#[test]
fn a_failed_download_is_tried_again() {
    let server = Rc::new(Server { packs: shipped_packs(), ..Server::default() });
    let mut sandbox = with(server.clone(), VPC.trim_start_matches("-- main.tf --"));
    server.is_offline.replace(true);
    assert_eq!(error(&mut sandbox, "plan").summary, "Cannot load a pack");
    assert_eq!(run(&mut sandbox, "plan"), ["create aws_vpc.main"]);
}

#[test]
fn repeated_structure_is_stored_and_loaded_once() {
    let leaf = block(["text".into()], &[]);
    let tree = (0..12).fold(leaf, |inner, _| block([], &[("and", inner.clone()), ("or", inner)]));
    let packs = capture([("toy_rule".into(), tree, json!({}))]).to_files().unwrap();
    assert!(packs.0.values().map(Vec::len).sum::<usize>() < 1000);
    let context = with(Rc::new(packs), "").context().base;
    let source = "hashicorp/toy".parse().unwrap();
    let provider = block_on(context.providers.start(&context.folder, &source, &Default::default())).unwrap();
    let root = block_on(provider.schema(Mode::Managed, "toy_rule")).unwrap().unwrap().block;
    assert!(Arc::ptr_eq(&root.blocks["and"].block, &root.blocks["or"].block));
}

#[test]
fn facts_work_at_any_depth_and_a_guess_is_flagged() {
    let rule = block(["port", "note", "arn"].map(String::from), &[]);
    let facts = json!({
        "legacy": true, "guess": true, "defaults": {"rule.note": "none"}, "replaces": {"rule.port": "always"},
        "unknown_on_update": {"rule.arn": ["note"]}, "values": {"rule.arn": "{id}/{hex:8}", "id": "{id}x{hex:4}"},
    });
    let packs = capture([("toy_wall".into(), block(["id".into()], &[("rule", rule)]), facts)]).to_files().unwrap();
    let mut sandbox = with(Rc::new(packs), "resource \"toy_wall\" \"a\" {\n  rule {\n    port = 1\n  }\n}\n");
    assert!(attempt(&mut sandbox, "apply").plan.unwrap().units[0].plan.guessed_types.contains("toy_wall"));
    let first = attributes(&sandbox, "toy_wall.a");
    assert_eq!(first["rule"][0]["note"], "none");
    edit(&mut sandbox, "main.tf", "port = 1", "port = 1\n    note = \"new\"");
    assert_eq!(run(&mut sandbox, "apply"), ["update toy_wall.a"]);
    assert_ne!(attributes(&sandbox, "toy_wall.a")["rule"][0]["arn"], first["rule"][0]["arn"]);
    edit(&mut sandbox, "main.tf", "port = 1", "port = 2");
    let plan = attempt(&mut sandbox, "plan").plan.unwrap();
    assert_eq!(plan.units[0].plan.changes[0].replace_paths[0].to_string(), ".rule[0].port");
}

#[test]
fn facts_that_do_not_fit_the_schema_are_refused() {
    for facts in [json!({"replaces": {"di": "always"}}), json!({"defaults": {"id": []}})] {
        let refused = capture([("toy_a".into(), block(["id".into()], &[]), facts)]).to_files().unwrap_err();
        assert!(refused.detail.starts_with("For toy_a"));
    }
}

#[test]
fn a_damaged_file_is_an_error_that_names_it() {
    let damages: [fn(&mut Vec<u8>); 4] =
        [Vec::clear, |bytes| bytes.truncate(200), |bytes| bytes[100] ^= 1, |bytes| *bytes = b"<html>".to_vec()];
    let server = Rc::new(Server { packs: shipped_packs(), ..Server::default() });
    run(&mut with(server.clone(), VPC.trim_start_matches("-- main.tf --")), "plan");
    assert_eq!(server.reads.borrow().len(), 2);
    for path in server.reads.take().into_keys() {
        for damage in damages {
            let mut packs = shipped_packs();
            damage(packs.0.get_mut(&path).unwrap());
            let found = error(&mut with(Rc::new(packs), "resource \"aws_vpc\" \"a\" {}"), "plan");
            assert!(found.summary == "Damaged pack" && found.detail.contains(&path), "{found:?}");
        }
    }
}

#[test]
fn what_has_no_pack_is_said_so() {
    let found = error(&mut after("-- main.tf --\nresource \"google_project\" \"a\" {}\n"), "plan");
    assert!(found.summary == "No pack for this provider" && found.detail.contains("hashicorp/google"), "{found:?}");
    assert!(error(&mut after("-- main.tf --\nresource \"aws_vcp\" \"a\" {}\n"), "plan").help.contains("`aws_vpc`"));
}

#[test]
fn any_ten_aws_types_take_at_most_300_kb() {
    let mut packs = shipped_packs().0;
    let index = packs.remove("hashicorp/aws/index.pack").unwrap().len();
    let mut parts =
        Vec::from_iter(packs.iter().filter(|(path, _)| path.contains("/aws/")).map(|(_, bytes)| bytes.len()));
    parts.sort();
    assert!(parts.len() > 10 && index + parts.iter().rev().take(10).sum::<usize>() <= 300_000);
}

#[test]
fn replacement_can_depend_on_the_kind_of_change() {
    let facts = json!({"legacy": true, "replaces": {"key": {"unless": ["set"]}, "rule": "within"}});
    let wall = block(["id".into(), "key".into()], &[("rule", block(["port".into()], &[]))]);
    let packs = capture([("toy_wall".into(), wall, facts)]).to_files().unwrap();
    let mut sandbox = with(Rc::new(packs), "resource \"toy_wall\" \"a\" {\n  key = null\n  rule { port = 1 }\n}\n");
    run(&mut sandbox, "apply");
    for (old, new, action) in [("null", "7", "update"), ("7", "8", "delete+create"), ("1", "2", "delete+create")] {
        edit(&mut sandbox, "main.tf", old, new);
        assert_eq!(run(&mut sandbox, "apply"), [format!("{action} toy_wall.a")]);
    }
}
